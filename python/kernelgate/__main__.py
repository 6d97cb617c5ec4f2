"""python -m kernelgate --out FILE (SCRIPT | -m MODULE) [ARGUMENT...]

Runs a script or a module. Each call of triton.testing.do_bench is a benchmark, and so is each use of pytest's
`benchmark` fixture.
"""

from __future__ import annotations

import argparse
import atexit
import importlib.util
import json
import os
import runpy
import site
import sys
from pathlib import Path

from kernelgate import bytecode, installs, session, triton_hooks
from kernelgate.reads import Reads


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--out", metavar="FILE", default="", help="the result file")
    parser.add_argument("-m", dest="is_module", action="store_true", help="run a module, such as pytest")
    # kernelgate_add_pytest uses these five.
    parser.add_argument("--survey", type=Path, help=argparse.SUPPRESS)  # gets each case, and what was read
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)  # nothing is timed
    parser.add_argument("--checkout", type=Path, help=argparse.SUPPRESS)  # the user's
    parser.add_argument("--cases", type=Path, help=argparse.SUPPRESS)  # the only ones to run
    parser.add_argument("--packages", type=Path, help=argparse.SUPPRESS)  # what INSTALL has installed
    parser.add_argument("target", metavar="SCRIPT")
    parser.add_argument("arguments", metavar="ARGUMENT", nargs=argparse.REMAINDER)
    return parser.parse_args()


def use_packages(packages: Path) -> None:
    site.addsitedir(str(packages))  # it is on PYTHONPATH, where its .pth files are not read
    sys.meta_path.insert(0, installs.InstalledFirst(packages))


def run_pytest(options: argparse.Namespace, active: session.Session) -> tuple[int, list[dict[str, str]]]:
    import pytest

    from kernelgate.cases import Cases

    cases = Cases(active, json.loads(options.cases.read_bytes()) if options.cases else None)
    code = int(pytest.main(["-p", "kernelgate.plugin", *options.arguments], plugins=[cases]))
    return code, list(cases.outcomes.values())


def survey(options: argparse.Namespace, active: session.Session) -> int:
    found: dict[str, object] = {}
    if importlib.util.find_spec("pytest") is None:
        found["problem"] = f"{sys.executable} has no pytest"
    elif options.packages and installs.is_for_another_python(options.packages):
        found["problem"] = f"its packages were built for another version of Python than {sys.executable}"
    else:
        reads = Reads()
        found["exit_code"], found["cases"] = run_pytest(options, active)
        found["benchmarks"] = [
            {"name": name, "test": session.plain(each.case)} for name, each in active.benchmarks.items()
        ]
        found["shared_module"] = installs.shared_module(options.checkout, options.packages)
        found["reads"] = reads.as_json()
    options.survey.write_text(json.dumps(found))
    return 0


def run_script(options: argparse.Namespace) -> None:
    sys.argv = [options.target, *options.arguments]
    try:
        if options.is_module:
            runpy.run_module(options.target, run_name="__main__", alter_sys=True)
        else:
            sys.path[0] = os.path.dirname(os.path.realpath(options.target))
            runpy.run_path(options.target, run_name="__main__")
    except SystemExit as exit:
        if exit.code:
            raise


def end_quickly(code: int) -> None:
    """Taking PyTorch apart takes longer than the slices of a pair, and the next pair waits for it."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    os._exit(code)


def main(options: argparse.Namespace) -> int:
    if sys.dont_write_bytecode and (folder := os.environ.get(bytecode.VARIABLE)):
        bytecode.keep_in(Path(folder))
    if options.packages:
        use_packages(options.packages)
    active = session.current = session.Session(options.out, is_survey=options.once or bool(options.survey))
    triton_hooks.install(active)
    if options.survey:
        return survey(options, active)
    code = 0
    if options.is_module and options.target == "pytest":
        code, _ = run_pytest(options, active)
    else:
        run_script(options)
    active.write()
    # The result file tells of the failed cases, and a file may make benchmarks without any test.
    return 0 if (options.cases and code == 1) or ((options.cases or options.once) and code == 5) else code


if __name__ == "__main__":
    options = parse_options()
    code = main(options)
    if (options.cases or options.survey) and session.SINGLE_LAUNCHES not in os.environ:
        end_quickly(code)
    sys.exit(code)
