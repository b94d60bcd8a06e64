"""Elementary functions with the same bits on every CPU, of single numbers or of arrays.

Inside a kernel they take single numbers.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import extending

from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import Function, kernel


def _also_in_kernels(of_one: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        extending.overload(function, strict=False)(lambda *_: lambda *numbers: of_one(*numbers))
        return function

    return register


@_also_in_kernels(exact.cos_sin)
def cos_sin(angle: Any) -> tuple[Any, Any]:
    """The cosine and the sine of an angle in radians."""
    if np.ndim(angle) == 0:
        return exact.cos_sin(float(angle))
    cosine, sine = exact.unit_vectors(_flat(angle)).T
    return cosine.reshape(np.shape(angle)), sine.reshape(np.shape(angle))


@_also_in_kernels(exact.exp)
def exp(x: Any) -> Any:
    """e to the power x."""
    return _exps(_flat(x)).reshape(np.shape(x)) if np.ndim(x) else exact.exp(float(x))


@_also_in_kernels(exact.log)
def log(x: Any) -> Any:
    """The natural logarithm of x, which must be above 0."""
    return _logs(_flat(x)).reshape(np.shape(x)) if np.ndim(x) else exact.log(float(x))


@_also_in_kernels(exact.atan2)
def atan2(y: Any, x: Any) -> Any:
    """The angle of (x, y), from -pi to pi."""
    if np.ndim(y) == np.ndim(x) == 0:
        return exact.atan2(float(y), float(x))
    y, x = np.broadcast_arrays(y, x)
    return _angles(_flat(y), _flat(x)).reshape(x.shape)


def _flat(values: Any) -> Floats:
    return np.array(values, np.float64).ravel()


@kernel
def _exps(values: Floats) -> Floats:
    return np.array([exact.exp(each) for each in values])


@kernel
def _logs(values: Floats) -> Floats:
    return np.array([exact.log(each) for each in values])


@kernel
def _angles(y: Floats, x: Floats) -> Floats:
    return np.array([exact.atan2(y[i], x[i]) for i in range(len(x))])
