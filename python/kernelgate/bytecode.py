"""Keeps the shared packages' bytecode where Python may write none.

Many an image has none either, and each of the gate's processes would compile PyTorch anew.
"""

from __future__ import annotations

import contextlib
import hashlib
import marshal
import os
import site
import sys
import sysconfig
import tempfile
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Any

VARIABLE = "KERNELGATE_BYTECODE"


def keep_in(folder: Path) -> None:
    """It is found by the source's own bytes, so it is never stale, and every source is still opened."""
    shared = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    prefixes = tuple(f"{each}/" for each in shared)
    compile_source = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, source: Any, path: Any, /, *args: Any, **options: Any) -> Any:
        if options or not isinstance(source, bytes) or not str(path).startswith(prefixes):
            return compile_source(loader, source, path, *args, **options)
        key = MAGIC_NUMBER + repr((path, sys.flags.optimize)).encode() + source
        file = folder / hashlib.sha256(key).hexdigest()
        with contextlib.suppress(OSError, EOFError, ValueError):
            return marshal.loads(file.read_bytes())
        code = compile_source(loader, source, path, *args)
        with contextlib.suppress(OSError):  # it only saves time
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
                marshal.dump(code, draft)
            os.replace(draft.name, file)
        return code

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]
