"""Fast arithmetic for users' code: compiled functions, and the search for neighbours."""

import functools
import math
from collections.abc import Callable
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from irongall.core import checks
from irongall.kernels.arrays import Integers
from irongall.kernels.jit import Function, compiled
from irongall.kernels.neighbors import close_pairs
from irongall.kernels.workers import Workers

_MOST_PAIRS = 200_000_000


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(*, checks_bounds: bool = ..., cache: bool = ...) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, *, checks_bounds: bool = True, cache: bool = False) -> Any:
    """Compile a function of numbers and arrays with numba, so that it rounds alike on any CPU.

    Unless it `checks_bounds`, it is faster, and an index out of range may crash the program. With
    `cache`, the machine code is kept on disk until the function's own file changes.
    """
    compiler = functools.partial(compiled, checks_bounds=checks_bounds, cache=cache)
    return compiler if function is None else compiler(function)


def neighbors(point: ArrayLike, reach: float, *, most: int = 32) -> Integers:
    """The (pairs, 2) indices of (n, 2) points that are within reach of each other.

    Each pair is given once, in the same order on any machine. Each point brings in at `most` so
    many pairs, which bounds memory where points pile up. Raises ValueError.
    """
    found = checks.points(point, "point")
    if not (isinstance(reach, int | float | np.number) and 0 <= reach < math.inf):
        raise ValueError(f"reach must be one finite number, at least 0, and not {reach!r:.40}.")
    limit = _MOST_PAIRS // max(len(found), 4096)
    if not (isinstance(most, int | np.integer) and 1 <= most <= limit):
        raise ValueError(f"most must be a whole number from 1 to {limit:,}, and not {most!r:.40}.")
    if len(found) < 2:
        return np.empty((0, 2), np.int32)
    return close_pairs(found, float(reach), int(most), Workers(1))
