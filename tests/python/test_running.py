"""Scripts and pytest runs, with a stand-in for Triton."""

import json
import marshal
import os
import subprocess
import sys

import pytest

TRITON = {
    "triton/__init__.py": "from triton import testing\nfrom triton.runtime import autotuner, jit",
    "triton/testing.py": """
_quantile = None
def _summarize_statistics(times, quantiles, return_mode): return [min(times)] * len(quantiles) if quantiles else 1.5
def do_bench(fn, warmup=25, rep=100, grad_to_none=None, quantiles=None, return_mode="mean"): return fn()
do_bench_cudagraph = do_bench
""",
    "triton/runtime/jit.py": """
class JITFunction:
    def __init__(self, source): self.cache_key, self.__name__ = source, "kernel"
    def run(self): pass
""",
    "triton/runtime/autotuner.py": """
import triton.testing
class Autotuner:
    keys, nargs, best_config = ["n"], {"n": 1}, None
    def __init__(self, fn, times): self.fn, self.times = fn, times
    def _bench(self, *, config): return triton.testing.do_bench(lambda: self.times[config])
    def run(self):
        self.best_config = self.best_config or min(self.times, key=lambda config: self._bench(config=config))
""",
}


@pytest.fixture
def run(tmp_path):
    """Returns the exit code, and each benchmark's first row."""

    def in_a_project(files, *arguments, **variables):
        for name, text in {**TRITON, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        command = [sys.executable, "-B", "-m", *arguments]
        code = subprocess.run(command, cwd=tmp_path, env={**os.environ, **variables}).returncode
        result = tmp_path / "out.json"
        rows = json.loads(result.read_text())["benchmarks"] if result.exists() else []
        return code, {row["name"]: row for row in rows if "label" in row}

    return in_a_project


def test_a_scripts_calls_are_named_by_their_arguments(run):
    script = """
import sys
assert not {"triton", "torch", "cupy", "pytest"} & set(sys.modules)
from triton.testing import do_bench
def timed(fn, path): return do_bench(fn, quantiles=[0.5, 0.2])
def measure(size, provider): median, low = timed(lambda: 0, "/tmp/differs")
for size in (2, 1): measure(size, sys.argv[1])
do_bench(int), do_bench(int)
"""
    code, rows = run({"bench.py": script}, "kernelgate", "--out", "out.json", "bench.py", "--own")
    assert (code, list(rows)) == (
        0,
        [
            "bench.py::timed[size=2,provider=--own]",
            "bench.py::timed[size=1,provider=--own]",
            "bench.py",
            "bench.py (2)",
        ],
    )


def test_a_script_that_fails_leaves_no_result(run):
    script = "import triton\ntriton.testing.do_bench(int)\nraise SystemExit(4)"
    assert run({"bench.py": script}, "kernelgate", "--out", "out.json", "bench.py") == (4, {})


def test_a_kernel_is_tuned_once_and_that_is_no_benchmark(run, tmp_path):
    def choice(source, times):
        script = f"""
import triton
kernel = triton.autotuner.Autotuner(triton.jit.JITFunction({source!r}), {times})
kernel.run()
triton.testing.do_bench(lambda: kernel.run())
"""
        arguments = ("kernelgate", "--out", "out.json", "bench.py")
        _, rows = run({"bench.py": script}, *arguments, KERNELGATE_AUTOTUNING=str(tmp_path / "tuned"))
        assert list(rows) == ["bench.py"]
        return json.loads(rows["bench.py"]["label"])["autotuned"]["kernel"]

    assert choice("old", {"warps: 4": 1.0, "warps: 8": 1.1}) == "warps: 4"
    assert choice("old", {"warps: 4": 1.1, "warps: 8": 1.0}) == "warps: 4"
    assert choice("new", {"warps: 4": 1.1, "warps: 8": 1.0}) == "warps: 8"


TESTS = """
import pytest, triton
def test_plain(benchmark):
    benchmark.extra_info["bytes"] = 8
    assert benchmark(dict, function=1) == {"function": 1}
def test_pedantic(benchmark):
    assert benchmark.pedantic(list.pop, setup=lambda: (([5],), {}), rounds=3) == 5
def test_once(benchmark):
    calls = [7]
    assert benchmark.pedantic(calls.pop) == 7
@pytest.mark.parametrize("file", [__file__])
def test_path(benchmark, file): benchmark(int)
def test_wrong(benchmark): assert benchmark(int) == 1
def test_skipped(benchmark): pytest.skip("needs FP8")
def test_twice():
    for _ in range(2): triton.testing.do_bench(int)
"""


@pytest.mark.parametrize(
    "others", [["--benchmark-skip"], ["-p", "no:benchmark"]], ids=["with pytest-benchmark", "without"]
)
def test_only_a_test_that_passes_gives_a_time(run, others, tmp_path, monkeypatch):
    monkeypatch.setenv("KERNELGATE_OWN_CHECKOUT", str(tmp_path))
    code, rows = run({"test_a.py": TESTS}, "pytest", "-p", "kernelgate.plugin", "--kernelgate-out=out.json", *others)
    outcomes = {name.partition("::")[2]: row.get("error_message", "timed").split("\n")[0] for name, row in rows.items()}
    assert (code, outcomes) == (
        1,
        {
            "test_plain": "timed",
            "test_pedantic": "timed",
            "test_once": "timed",
            "test_path[test_a.py]": "timed",
            "test_wrong": "its test failed: assert 0 == 1",
            "test_skipped": "declared skip: needs FP8",
            "test_twice": "timed",
            "test_twice (2)": "timed",
        },
    )
    assert rows["test_a.py::test_plain"]["bytes"] == 8


def test_outside_the_gate_the_fixture_calls_the_function_once(run):
    tests = "def test_once(benchmark):\n    calls = []\n    benchmark(calls.append, 1)\n    assert calls == [1]"
    assert run({"test_a.py": tests}, "pytest", "-p", "kernelgate.plugin", "-p", "no:benchmark") == (0, {})


def test_two_sides_that_start_together_make_their_single_launches_apart(run, tmp_path):
    script = """
import sys, time, pathlib
from triton.testing import do_bench
def note():
    with open("calls", "a") as file: file.write(sys.argv[1])
    time.sleep(0.01)
pathlib.Path(sys.argv[1]).touch()
while not all(map(pathlib.Path.exists, map(pathlib.Path, "ab"))): time.sleep(0.01)
do_bench(note)
"""
    assert run({"bench.py": script}, "kernelgate", "--help")[0] == 0
    variables = {**os.environ, "KERNELGATE_SINGLE_LAUNCHES": "1", "KERNELGATE_LAUNCH_LOCK": str(tmp_path / "lock")}
    command = [sys.executable, "-B", "-m", "kernelgate", "bench.py"]
    sides = [subprocess.Popen([*command, side], cwd=tmp_path, env=variables) for side in "ab"]
    assert [side.wait(60) for side in sides] == [0, 0]
    # Each warms up with two calls first.
    assert (tmp_path / "calls").read_text()[4:] in ("a" * 13 + "b" * 13, "b" * 13 + "a" * 13)


def test_only_the_shared_packages_bytecode_is_kept_and_it_is_never_stale(run, tmp_path):
    script = """
import site, sys
sys.path.append(site.getusersitepackages())
import own, shared
sys.exit(shared.VALUE)
"""
    module = f"user/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages/shared.py"
    variables = {"PYTHONUSERBASE": str(tmp_path / "user"), "KERNELGATE_BYTECODE": str(tmp_path / "kept")}

    def exit_code_with(value):
        files = {"bench.py": script, "own.py": "", module: f"VALUE = {value}"}
        return run(files, "kernelgate", "bench.py", **variables)[0]

    def kept(name):
        return [file for file in (tmp_path / "kept").iterdir() if name in file.read_bytes()]

    assert exit_code_with(5) == 5
    (first,) = kept(b"/shared.py")
    assert not kept(b"/own.py")
    assert exit_code_with(6) == 6
    first.write_bytes(marshal.dumps(compile("VALUE = 7", "", "exec")))  # to show that it is used
    assert exit_code_with(5) == 7
    first.write_bytes(b"")
    assert exit_code_with(5) == 5
