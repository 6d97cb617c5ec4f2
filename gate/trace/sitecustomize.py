"""Makes a base commit import its own code, where an editable install points to the change's checkout.

Python runs this file at its start, because kernelgate puts its folder on the base's PYTHONPATH.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from collections.abc import Sequence
from types import ModuleType

CHANGE = os.path.join(os.path.realpath(os.environ["KERNELGATE_CHANGES_CHECKOUT"]), "")
BASE = os.environ["KERNELGATE_BASES_CHECKOUT"]


def twin_of(path: str) -> str:
    """What is in no commit, such as a virtual environment, has no counterpart and stays."""
    real = os.path.join(os.path.realpath(path), "")
    counterpart = os.path.normpath(os.path.join(BASE, real[len(CHANGE) :]))
    return counterpart if real.startswith(CHANGE) and os.path.exists(counterpart) else path


class BasesFinder:
    """Some installs name no folder in sys.path, but add a finder that knows where each package is."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        others = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        found = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if found is None or found.origin is None or not found.has_location or twin_of(found.origin) == found.origin:
            return found
        return importlib.util.spec_from_file_location(name, twin_of(found.origin))


def run_the_file_that_this_one_hides() -> None:
    here = os.path.dirname(__file__)
    hidden = importlib.machinery.PathFinder.find_spec(__name__, [folder for folder in sys.path if folder != here])
    if hidden is not None and hidden.loader is not None:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


run_the_file_that_this_one_hides()
sys.path[:] = map(twin_of, sys.path)
sys.meta_path.insert(0, BasesFinder())
