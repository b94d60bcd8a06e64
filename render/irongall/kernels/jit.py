"""The decorators that compile kernels, and where compiled code is kept.

There is no `fastmath`, so numba neither reorders nor fuses arithmetic and a kernel gives the same
bits on every CPU. Kernels are serial and release the GIL; `Workers` runs them on threads.
"""

import atexit
import functools
import hashlib
import linecache
import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event, serialize

from irongall.kernels.code_cache import CheckedCache, QuickCache

Function = TypeVar("Function", bound=Callable[..., Any])

_TEMPORARY_PREFIX = "irongall-kernels-"  # Of a cache folder that lasts for one run.
_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(
    r"^ *(?:from (irongall[\w.]*) import (\([^)]*\)|.*)|import (irongall[\w.]*))", re.M
)
# The numpy error model drops the zero check before each division.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function on its first call, and keep the machine code on disk."""
    return compiled(function, checks_bounds=False, cache=True)


def compiled(function: Function, *, checks_bounds: bool, cache: bool) -> Function:
    """`kernel`, with the choices that users' code has."""
    dispatcher = numba.njit(**_OPTIONS, boundscheck=checks_bounds or None)(function)
    path = Path(function.__code__.co_filename)
    if cache and path.is_file():  # A notebook's cell may use values from any other.
        if path.is_relative_to(_PACKAGE):
            dispatcher._cache = QuickCache(function, _cache_root() / _sources_hash(path))
        else:
            dispatcher._cache = CheckedCache(function, _cache_root() / _plugin_hash(path))
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Mark a part of a kernel, which is compiled into its callers and not callable from Python."""
    dispatcher = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    return cast(Function, dispatcher)


@functools.cache
def _cache_root() -> Path:
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("irongall"))
    try:
        root.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=root).close()
    except OSError:
        root = Path(tempfile.mkdtemp(prefix=_TEMPORARY_PREFIX))
        atexit.register(shutil.rmtree, root, ignore_errors=True)
    return root


@functools.cache
def _sources_hash(path: Path) -> str:
    """The cache's key for the kernels in a file: a hash of it and of all that it imports of ours.

    numba looks only at the kernel's own file, and would miss an edit to a function or a constant
    that is compiled in from another.
    """
    reached, waiting = {path}, [path]
    while waiting:
        found = _imported_by(waiting.pop()) - reached
        reached |= found
        waiting += found
    versions = sys.implementation.cache_tag, numba.__version__, numba.config.CPU_NAME
    digest = hashlib.sha256(f"{path.name} {versions}".encode())
    digest.update("".join(map(_source, sorted(reached))).encode())
    return f"kernels-{digest.hexdigest()[:16]}"


def _plugin_hash(path: Path) -> str:
    """The same for a user's file, which may be edited and run again in one process."""
    linecache.checkcache(str(path))
    ours = _sources_hash(_PACKAGE / "kernels" / "exact.py")
    text = "".join([ours, *linecache.getlines(str(path))])
    return f"kernels-{hashlib.sha256(text.encode()).hexdigest()[:16]}"


@functools.cache
def _imported_by(path: Path) -> set[Path]:
    """The files of irongall that a file imports. Parsing it properly would slow every start."""
    modules: list[str] = []
    for package, names, whole in _IMPORT.findall(_source(path)):
        modules += [package or whole, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return {_files_by_module()[each] for each in modules if each in _files_by_module()}


@functools.cache
def _files_by_module() -> dict[str, Path]:
    files = {path.relative_to(_PACKAGE.parent): path for path in _PACKAGE.rglob("*.py")}
    names = (".".join(each.with_suffix("").parts).removesuffix(".__init__") for each in files)
    return dict(zip(names, files.values(), strict=True))


@functools.cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8")


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the one pause that has no progress bar. Loading from the cache does not fire it."""

    said = False

    def on_start(self, _: Any) -> None:
        if not self.said:
            self.said = True
            later = "Later runs skip this."
            if _cache_root().name.startswith(_TEMPORARY_PREFIX):
                later = "To keep them, set NUMBA_CACHE_DIR to a folder that you can write to."
            logging.getLogger("irongall").info("Compiling kernels for this machine. %s", later)

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

# A kernel that returns looks up its result's class through this function, and crashes if Ctrl-C
# is raised inside it. A cached call runs no Python, so there is then nowhere for that to happen.
serialize._numba_unpickle = functools.cache(serialize._numba_unpickle)
