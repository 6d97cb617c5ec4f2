"""Follows a pytest run: which cases run, how each ends, and which benchmarks belong to it."""

from __future__ import annotations

import gc
import os
import tempfile
from collections.abc import Generator
from typing import Any

import pytest

from kernelgate.session import SKIP_PREFIX, Session, plain

LONGEST_MESSAGE = 2000
# Other plug-ins must not distribute or shuffle the tests, leave benchmarks out or write into the checkout.
OTHERS_OPTIONS = {
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "randomly_reorganize": False,
    "random_order_enabled": False,
    "benchmark_skip": False,
    "benchmark_autosave": None,
    "benchmark_save": None,
    "benchmark_storage": f"file://{tempfile.gettempdir()}",
}


def name_of(node: pytest.Item | pytest.Collector | pytest.TestReport | pytest.CollectReport) -> str:
    """Its id, without the checkout's path that a parameter may hold, since that differs between the sides."""
    checkout = os.environ.get("KERNELGATE_OWN_CHECKOUT", "")
    return (
        node.nodeid.replace(f"{checkout}/", "").replace(f"{os.path.realpath(checkout)}/", "")
        if checkout
        else node.nodeid
    )


def message_of(report: pytest.TestReport | pytest.CollectReport) -> str:
    if isinstance(report.longrepr, tuple):
        return report.longrepr[2].removeprefix("Skipped: ")
    if hasattr(report, "wasxfail"):
        return f"it is expected to fail: {report.wasxfail}".removesuffix(": ")
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is None:
        # A file that does not import. The error is at the end of a long traceback.
        lines = str(report.longrepr).splitlines()
        first = next((index for index, line in enumerate(lines) if line.startswith("E ")), 0)
        return "\n".join(lines[max(first - 2, 0) :])[-LONGEST_MESSAGE:]
    return f"{crash.message[:LONGEST_MESSAGE]}\nat {crash.path}:{crash.lineno}"


class Cases:
    def __init__(self, session: Session, wanted: dict[str, list[str]] | None = None) -> None:
        """`wanted` has the only cases to run, each with the names of its benchmarks."""
        self.outcomes: dict[str, dict[str, str]] = {}
        self._session = session
        self._wanted = wanted

    def _wanted_files(self, config: pytest.Config) -> list[str]:
        """So that no other test's file is imported, nor its conftest.py."""
        files = dict.fromkeys(config.rootpath / case.partition("::")[0] for case in self._wanted or ())
        return [str(file) for file in files] if all(file.is_file() for file in files) else []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, None, None]:
        options = early_config.known_args_namespace
        options.file_or_dir = self._wanted_files(early_config) or options.file_or_dir
        options.cov_source = None
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, None, None]:
        config.args = self._wanted_files(config) or config.args
        for name, value in OTHERS_OPTIONS.items():
            if hasattr(config.option, name):
                setattr(config.option, name, value)
        yield

    @pytest.hookimpl(optionalhook=True)
    def pytest_timeout_set_timer(self) -> bool | None:
        """The time that a test waits for its turn is not its own."""
        return True if self._session.takes_turns else None

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_benchmark_generate_machine_info(self) -> dict[str, str]:
        """pytest-benchmark would take a second to describe the processor."""
        return {}

    def pytest_sessionfinish(self) -> None:
        if self._wanted is not None:
            gc.freeze()  # or pytest would search all of PyTorch's objects for garbage, several times

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._session.case = name_of(collector)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self._end(report)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._wanted is not None:
            items[:] = [item for item in items if name_of(item) in self._wanted]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        file, line, _ = item.reportinfo()
        self._session.case, self._session.test_source = name_of(item), f"{file}:{(line or 0) + 1}"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not report.passed or report.when == "call":
            self._end(report, "benchmark" in getattr(item, "fixturenames", ()))

    def _end(self, report: pytest.TestReport | pytest.CollectReport, has_the_fixture: bool = False) -> None:
        case = name_of(report)
        if self.outcomes.get(case, {}).get("status") == "failed":
            return  # a later phase or subtest cannot undo that
        message = "" if report.passed else plain(message_of(report))
        self.outcomes[case] = {"name": plain(case), "status": report.outcome, "message": message}
        if report.passed:
            return
        # A test that did not pass gives no time.
        benchmarks = self._session.benchmarks
        for name in (self._wanted or {}).get(case, [case] if has_the_fixture else []):
            if name not in benchmarks:
                self._session.add(name, self._session.test_source)
        for benchmark in benchmarks.values():
            if benchmark.case == case:
                benchmark.error = SKIP_PREFIX + message if report.skipped else f"its test failed: {message}"
