"""Compiled kernels on disk. A file that is damaged, or cannot be written, only costs a compile."""

import hashlib
import pickle
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching, serialize
from numba.core.runtime import rtsys

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class CheckedCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache for one function, with files of ours. Its own are run without a check."""

    def __init__(self, function: Any, folder: Path) -> None:
        self._name, self._py_func, self._cache_path = function.__qualname__, function, str(folder)
        self._impl = _Compiled(function)
        self._cache_file = _Files(folder, function.__name__)
        self.enable()


class QuickCache(CheckedCache):
    """The same for our own kernels, which need nothing of numba's but its allocator to run.

    One that hashed strings or used `prange` would need more.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all that it can compile, and scipy: a fifth of a short command.
        rtsys.initialize(context)
        return self._load_overload(signature, context)


class _Compiled(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """How numba packs and unpacks compiled code, without its search for a folder."""

    def __init__(self, function: Any) -> None:
        self._lineno, self._locator = function.__code__.co_firstlineno, self

    def ensure_cache_path(self) -> None:
        pass


class _Files:
    """One file for each signature, which begins with the checksum of the rest."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    def load(self, key: Any) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, packed = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(packed).digest():
            return None
        stored_key, compiled = pickle.loads(packed)
        return compiled if stored_key == key else None

    def save(self, key: Any, compiled: Any) -> None:
        packed, staged = serialize.dumps((key, compiled)), self._folder / secrets.token_hex(8)
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            staged.write_bytes(hashlib.sha256(packed).digest() + packed)
            staged.replace(self._path(key))
        with suppress(OSError):
            staged.unlink()

    def _path(self, key: Any) -> Path:
        return self._folder / f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"
