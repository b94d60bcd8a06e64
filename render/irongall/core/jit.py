"""The decorators that compile kernels, and where compiled code is kept.

There is no `fastmath`, so numba neither reorders nor fuses arithmetic and a kernel gives the same
bits on every CPU. Kernels are serial and release the GIL; `Workers` runs them on threads.
"""

import atexit
import functools
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event

from irongall.core.log import logger

Function = TypeVar("Function", bound=Callable[..., Any])

_PASSING = "irongall-kernels-"  # A cache that lasts for one run.
_PACKAGE = Path(__file__).parent.parent
# The numpy error model drops the zero check before each division.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk."""
    # numba reads this setting as it decorates. Putting it back spares the caller's own kernels.
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_root() / _sources_hash(function.__module__))
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inline(function: Function) -> Function:
    """A part of a kernel: compiled into its callers, and not callable from Python."""
    compiled = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    return cast(Function, compiled)


@functools.cache
def _cache_root() -> Path:
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("irongall"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        root = Path(tempfile.mkdtemp(prefix=_PASSING))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


@functools.cache
def _sources_hash(module: str) -> str:
    """Numba misses edits to a callee in another file, so key on all that a kernel can call."""
    own_package = module.partition(".")[2].partition(".")[0] or "core"
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.CPU_NAME}".encode())
    for package in ("core", own_package):
        digest.update(_kernel_sources(package))
    return f"kernels-{digest.hexdigest()[:16]}"


@functools.cache
def _kernel_sources(package: str) -> bytes:
    sources = (path.read_bytes() for path in sorted((_PACKAGE / package).rglob("*.py")))
    return b"".join(text for text in sources if b"core.jit" in text or b"numba" in text)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the one pause that has no progress bar. Loading from the cache does not fire it."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            later = "Later runs skip this."
            if _cache_root().name.startswith(_PASSING):
                later = "To keep them, set NUMBA_CACHE_DIR to a folder that you can write to."
            logger.info("Compiling kernels for this machine. %s", later)

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
