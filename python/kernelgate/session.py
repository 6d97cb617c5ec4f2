"""The benchmarks of one process, and its result file."""

from __future__ import annotations

import ctypes
import fcntl
import functools
import gc
import json
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field

from kernelgate import turns
from kernelgate.driver import Device
from kernelgate.timer import Timer, Work, time_once
from kernelgate.triton_notes import Notes, noting

# gate/model/run.hpp and trace_log.hpp have these too.
MODE = "from Python"
SKIP_PREFIX = "declared skip: "
RANGE_PREFIX = "one launch of "
SINGLE_LAUNCHES = "KERNELGATE_SINGLE_LAUNCHES"
LAUNCH_LOCK = "KERNELGATE_LAUNCH_LOCK"


def plain(text: str) -> str:
    """Without what UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


@dataclass
class Benchmark:
    case: str  # the test or the file that makes it
    source: str  # file:line
    seconds: list[float] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)
    extra_info: dict[str, object] = field(default_factory=dict)
    error: str = ""

    def rows(self, name: str) -> Iterator[dict[str, object]]:
        """As Google Benchmark writes them, with each sample as a repetition."""
        label = {"kernelgate": 1, "mode": MODE, "source": self.source, **self.notes.as_json()}
        row = {"name": name, "run_type": "iteration", "time_unit": "s"}
        first = {key: value for key, value in self.extra_info.items() if type(value) in (int, float)}
        first.update(row, label=json.dumps(label))
        if self.error:
            yield {**first, "error_occurred": True, "error_message": plain(self.error)}
            return
        for index, seconds in enumerate(self.seconds):
            yield {**(row if index else first), "real_time": seconds}


class LaunchLock:
    """Lets the two sides start together. Each makes its single launches only while the other waits, or has ended."""

    def __init__(self, file: str) -> None:
        self._file = open(file, "wb")  # noqa: SIM115 (it is held until the process ends)
        fcntl.flock(self._file, fcntl.LOCK_SH)
        os.register_at_fork(after_in_child=self._file.close)  # a child may outlive it

    def take_the_card(self) -> None:
        if not self._file.closed:
            fcntl.flock(self._file, fcntl.LOCK_UN)
            fcntl.flock(self._file, fcntl.LOCK_EX)


class Session:
    def __init__(self, out: str, is_survey: bool = False) -> None:
        self.benchmarks: dict[str, Benchmark] = {}
        self.case = ""  # the test that is running, or the file that is being read
        self.test_source = ""  # empty outside a test
        self.is_measuring = False
        self._out = out and os.path.abspath(out)
        self._is_survey = is_survey
        # A process that a test starts is no part of the turns.
        self._setting = os.environ.pop(turns.VARIABLE, "")
        self._turns = turns.Turns(int(self._setting)) if self._setting.isdigit() else None
        self._lock = LaunchLock(file) if (file := os.environ.pop(LAUNCH_LOCK, "")) else None

    @property
    def takes_turns(self) -> bool:
        return self._turns is not None

    def add(self, name: str, source: str) -> tuple[str, Benchmark]:
        name = unique = " ".join(plain(name).splitlines())
        count = 1
        while unique in self.benchmarks:
            count += 1
            unique = f"{name} ({count})"
        self.benchmarks[unique] = Benchmark(self.case, source)
        return unique, self.benchmarks[unique]

    def measure(self, name: str, source: str, work: Work) -> Benchmark:
        name, benchmark = self.add(name, source)
        self.is_measuring = True
        try:
            if work.is_repeatable:
                work.once()  # this compiles and autotunes
                with noting(benchmark.notes):
                    work.once()
                benchmark.seconds = self._sample(name, work)
            else:
                benchmark.seconds = [self._sample_once(name, work)]
        except BaseException as error:
            benchmark.error = f"{type(error).__name__}: {error}"  # it stands even if the test catches it
            raise
        finally:
            self.is_measuring = False
        return benchmark

    def _sample_once(self, name: str, work: Work) -> float:
        once = functools.cache(lambda: time_once(work))
        if self._turns is not None:
            self._turns.sample(name, once)  # its first turn gives the time, and the others repeat that
        return once()

    def _sample(self, name: str, work: Work) -> list[float]:
        with ExitStack() as resources:
            if SINGLE_LAUNCHES in os.environ:
                if self._lock is not None:
                    self._lock.take_the_card()
                call_singly(name, work, Device.find(resources))
                return [time_once(work)]
            if gc.isenabled():
                gc.disable()
                resources.callback(gc.enable)
            sample = Timer(work, Device.find(resources)).sample
            if self._turns is not None:
                return self._turns.sample(name, sample)
            return turns.sample_for(sample, 0.01, 2, 20) if self._is_survey else turns.sample_alone(sample)

    def write(self) -> None:
        if self._setting == turns.ANNOUNCE:
            print(*(f"\n{turns.ANNOUNCEMENT}{name}" for name in self.benchmarks), sep="", flush=True)
        if not self._out:
            return
        libraries = {name: getattr(sys.modules.get(name), "__version__", "") for name in ("torch", "triton", "cupy")}
        context = {name: str(version) for name, version in libraries.items() if version}
        rows = [row for name, benchmark in self.benchmarks.items() for row in benchmark.rows(name)]
        with open(self._out, "w", encoding="utf-8") as file:
            json.dump({"context": context, "benchmarks": rows}, file)


def call_singly(name: str, work: Work, device: Device | None) -> None:
    """A few calls, prepared as samples are. Under the tracer each is a range, so that it can count what one does."""
    tracer = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"]) if "KERNELGATE_TRACE_FOLDER" in os.environ else None
    for _ in range(12):
        work.setup()
        if device is not None:
            device.evict_cache()
            device.synchronize()
        if tracer is not None:
            tracer.kernelgate_push_range((RANGE_PREFIX + name).encode())
        work.call()
        if tracer is not None:
            tracer.kernelgate_pop_range()
        work.teardown()


current: Session | None = None
