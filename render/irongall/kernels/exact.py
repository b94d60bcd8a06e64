"""Elementary functions built from + - * / and sqrt, which round alike on every CPU.

The C library's versions differ in the last bit from one machine to the next, and chaos turns that
bit into another picture. These are series on a reduced range, good to a few parts in 10^16.
They take single numbers, from Python or inside a kernel.
"""

import math
from typing import Any

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel

# Each constant is split so that a whole multiple of its head is exact.
_QUARTER_TURN_HEAD, _QUARTER_TURN_TAIL = 1.5707963267341256, 6.077100506506192e-11
_LN2_HEAD, _LN2_TAIL = 0.6931471803691238, 1.9082149292705877e-10

# Taylor coefficients, highest power first.
_SINE = tuple((-1) ** n / math.factorial(2 * n + 1) for n in reversed(range(9)))
_COSINE = tuple((-1) ** n / math.factorial(2 * n) for n in reversed(range(9)))
EXPONENTIAL = tuple(1 / math.factorial(n) for n in reversed(range(14)))
ARTANH = tuple(1 / (2 * n + 1) for n in reversed(range(11)))


def ordered_sum(values: Floats) -> float:
    """The sum of values, added in order. numpy's own may group them differently on another CPU."""
    return _added_up(np.require(values, np.float64, ("C", "W")).ravel())


@kernel
def _added_up(values: Floats) -> float:
    total = -0.0  # which changes no value that it is added to, not even its like
    for value in values:
        total += value
    return total


@inline
def polynomial(coefficients: tuple[float, ...], x: Any) -> Any:
    """Evaluate a polynomial, highest power first, at one number or in lanes."""
    total = x * 0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@kernel
def cos_sin(angle: float) -> tuple[float, float]:
    """The unit vector at an angle in radians. Accurate up to about a million radians."""
    quarters = math.floor(angle * (2 / math.pi) + 0.5)
    rest = angle - quarters * _QUARTER_TURN_HEAD - quarters * _QUARTER_TURN_TAIL
    cosine = polynomial(_COSINE, rest * rest)
    sine = rest * polynomial(_SINE, rest * rest)
    if quarters & 1:
        cosine, sine = -sine, cosine
    return (-cosine, -sine) if quarters & 2 else (cosine, sine)


@kernel
def unit_vectors(angles: Floats) -> Floats:
    """`cos_sin` of each angle, as (n, 2)."""
    vectors = np.empty((len(angles), 2))
    for i in range(len(angles)):
        vectors[i, 0], vectors[i, 1] = cos_sin(angles[i])
    return vectors


@kernel
def exp(x: float) -> float:
    """e^x, as 2^n e^rest."""
    x = min(max(x, -800.0), 800.0)
    doublings = math.floor(x / (_LN2_HEAD + _LN2_TAIL) + 0.5)
    rest = x - doublings * _LN2_HEAD - doublings * _LN2_TAIL
    return math.ldexp(polynomial(EXPONENTIAL, rest), doublings)


@kernel
def log(x: float) -> float:
    """ln x for x > 0, from ln m = 2 artanh((m - 1) / (m + 1))."""
    mantissa, doublings = math.frexp(x)
    if mantissa < math.sqrt(0.5):
        mantissa, doublings = 2 * mantissa, doublings - 1
    ratio = (mantissa - 1) / (mantissa + 1)
    rest = 2 * ratio * polynomial(ARTANH, ratio * ratio)
    return doublings * _LN2_HEAD + (doublings * _LN2_TAIL + rest)


@kernel
def atan2(y: float, x: float) -> float:
    """The angle of (x, y) in [-pi, pi]; 0 at the origin."""
    if x == 0 and y == 0:
        return 0.0
    tangent = min(abs(x), abs(y)) / max(abs(x), abs(y))
    for _ in range(2):  # Halving the angle twice makes the series converge fast.
        tangent /= 1 + math.sqrt(1 + tangent * tangent)
    angle = 4 * tangent * polynomial(ARTANH, -tangent * tangent)
    if abs(y) > abs(x):
        angle = math.pi / 2 - angle
    if x < 0:
        angle = math.pi - angle
    return -angle if y < 0 else angle
