#!/usr/bin/env python3
"""Times the fused attention kernel beside PyTorch's FlashAttention-2 and cuDNN kernels.

It needs PyTorch and a built preset. The gate does not need it.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

# As in tests/perf/attention_perf.cpp.
BATCH, HEADS, TOKENS = 4, 16, 4096
SHAPES = {"128": (128, False), "128_causal": (128, True), "64": (64, False)}
PEERS = {"FlashAttention-2": SDPBackend.FLASH_ATTENTION, "cuDNN": SDPBackend.CUDNN_ATTENTION}

# As in the gate's cold mode.
WARM_UP_SECONDS = 0.010
SAMPLING_SECONDS = 0.050
FEWEST_SAMPLES = 10
HOLD_CYCLES = 400_000
# These kernels are limited by power, so each side starts from an idle card.
REST_SECONDS = 0.3


def time_ours(program: Path, name: str) -> float:
    """The median seconds of one benchmark, in a process of its own."""
    command = [str(program), f"--benchmark_filter=^{name}/", "--benchmark_format=json"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if not run.stdout.startswith("{"):
        sys.exit(f"{program} gave no result for {name}: {run.stderr.strip()}")
    rows = [row for row in json.loads(run.stdout)["benchmarks"] if row["run_type"] == "iteration"]
    if rows[0].get("error_occurred"):
        sys.exit(f"{name}: {rows[0]['error_message']}")
    return statistics.median(float(row["real_time"]) for row in rows) * 1e-6


def time_peer(backend: SDPBackend, width: int, causal: bool) -> float:
    """The median seconds of one peer, with L2 evicted by reading and the stream held while work is queued."""
    q, k, v = torch.empty(3, BATCH, HEADS, TOKENS, width, dtype=torch.half, device="cuda").uniform_(-2, 2)
    eviction_data = torch.zeros(2 * torch.cuda.get_device_properties(0).L2_cache_size // 4, device="cuda")
    start, stop = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)

    def sample() -> float:
        eviction_data.sum()
        torch.cuda._sleep(HOLD_CYCLES)
        start.record()
        scaled_dot_product_attention(q, k, v, is_causal=causal)
        stop.record()
        stop.synchronize()
        return float(start.elapsed_time(stop)) * 1e-3

    def sample_for(seconds: float, fewest: int) -> list[float]:
        samples: list[float] = []
        deadline = time.monotonic() + seconds
        while len(samples) < fewest or time.monotonic() < deadline:
            samples.append(sample())
        return samples

    with sdpa_kernel(backend):
        sample()  # loads the kernel
        time.sleep(REST_SECONDS)
        sample_for(WARM_UP_SECONDS, 1)
        return statistics.median(sample_for(SAMPLING_SECONDS, FEWEST_SAMPLES))


def compare(program: Path, variant: str, shape: str, rounds: int) -> str:
    """Times each side in turn, and gives the medians over the rounds."""
    width, causal = SHAPES[shape]
    teraflop = (2 if causal else 4) * BATCH * HEADS * TOKENS**2 * width / 1e12
    name = f"attention/{variant}/{shape}"
    ours: list[float] = []
    theirs: dict[str, list[float]] = {peer: [] for peer in PEERS}
    for _ in range(rounds):
        ours.append(time_ours(program, name))
        for peer, backend in PEERS.items():
            theirs[peer].append(time_peer(backend, width, causal))

    parts = [f"{name}: {teraflop / statistics.median(ours):.0f} TFLOP/s"]
    for peer, seconds in theirs.items():
        ratio = statistics.median(their / our for their, our in zip(seconds, ours, strict=True))
        parts.append(f"{ratio:.2f} of {peer} ({teraflop / statistics.median(seconds):.0f})")
    return ", ".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", help="a built GPU preset, such as h100")
    parser.add_argument("--variant", choices=["mma", "wgmma"], default="wgmma")
    parser.add_argument("--shape", choices=SHAPES, action="append", help="may be repeated; the default is all")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    program = Path(__file__).resolve().parents[1] / "build" / arguments.preset / "bin" / "attention_perf"
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not program.exists():
        parser.error(f"{program} is missing; build the {arguments.preset} preset first")
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}")
    for shape in arguments.shape or SHAPES:
        print(compare(program, arguments.variant, shape, arguments.rounds), flush=True)


if __name__ == "__main__":
    main()
