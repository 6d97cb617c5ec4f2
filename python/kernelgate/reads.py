"""Records the files that the interpreter opens, runs or only looks for. kernelgate sees what others open."""

from __future__ import annotations

import contextlib
import os
import pathlib
import sys
from collections.abc import Callable
from typing import Any

from kernelgate import bytecode
from kernelgate.session import plain


class Noting:
    """Stands in for os.stat and its like, which Python does not audit."""

    def __init__(self, function: Callable[..., object], paths: set[str]) -> None:
        self._function, self._paths = function, paths
        self.__name__ = function.__name__

    def __call__(self, path: object, *args: object, **kwargs: object) -> object:
        note(path, self._paths)
        return self._function(path, *args, **kwargs)


def note(path: object, paths: set[str]) -> None:
    if isinstance(path, (str, bytes, os.PathLike)):
        with contextlib.suppress(OSError):  # the working folder may be gone
            paths.add(os.path.abspath(os.fsdecode(path)))


def without_bytecode(paths: set[str]) -> list[str]:
    """The cache may lie in the checkout, but is no part of it."""
    folder = os.environ.get(bytecode.VARIABLE)
    return sorted(plain(path) for path in list(paths) if folder not in (path, os.path.dirname(path)))


class Reads:
    def __init__(self) -> None:
        self._opened: set[str] = set()
        self._sought: set[str] = set()
        sys.addaudithook(self._audit)
        for name in ("stat", "lstat", "access"):
            function = getattr(os, name)
            noting = Noting(function, self._sought)
            setattr(os, name, noting)
            for abilities in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                if function in abilities:
                    abilities.add(noting)
        if accessor := getattr(pathlib, "_NormalAccessor", None):  # before Python 3.11
            accessor.stat = os.stat

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            note(arguments[0], self._opened)
        elif event in ("os.listdir", "os.scandir"):
            note(arguments[0], self._sought)
        elif event == "exec":  # of a module whose compiled form was cached, too
            note(getattr(arguments[0], "co_filename", None), self._opened)

    def as_json(self) -> dict[str, list[str]]:
        for module in list(sys.modules.values()):
            file = getattr(module, "__dict__", {}).get("__file__")
            # A compiled module may look for any file, so it must show as opened by another.
            if isinstance(file, str) and file.endswith(".py"):
                note(file, self._opened)
        return {"opened": without_bytecode(self._opened), "sought": without_bytecode(self._sought)}
