"""One cache for all that is derived from maps, bounded by its bytes.

A count would not do. A step reads up to sixteen maps in turn, while one whose grade is animated
gives a large new result each time.
"""

import functools
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import is_dataclass
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_BYTES = 480 << 20
_LEAST_BYTES = 1 << 20  # That a result counts for, since its key may hold more than it does.

_lock = threading.Lock()
_kept: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()


def cached(function: Function) -> Function:
    """Keep a function's results, until those of all such functions take too much memory."""

    @functools.wraps(function)
    def with_cache(*arguments: Hashable) -> Any:
        key = (function, arguments)
        with _lock:
            if key in _kept:
                _kept.move_to_end(key)
                return _kept[key][0]
        result = function(*arguments)
        with _lock:
            result, _ = _kept.setdefault(key, (result, max(_bytes_in(result), _LEAST_BYTES)))
            while len(_kept) > 1 and sum(size for _, size in _kept.values()) > _MOST_BYTES:
                _kept.popitem(last=False)
        return result

    return cast(Function, with_cache)


def _bytes_in(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if is_dataclass(value):
        value = tuple(vars(value).values())
    return sum(map(_bytes_in, value)) if isinstance(value, tuple) else 0
