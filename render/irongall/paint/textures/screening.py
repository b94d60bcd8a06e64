"""Tone as solid ink and bare paper. At any resolution, the mean is the tone that was asked."""

from irongall.kernels.jit import inline
from irongall.kernels.lanes import Lanes, maximum, minimum, sqrt

CONTINUOUS = 2.0  # The softness at which a screen leaves tone as it is.


def softness(finest: float, seen: float) -> float:
    """How soft to make a screen, if pixels show only a share `seen` of its texture's deviation."""
    return min(finest + 6.5 * (1 - min(seen, 1.0)) ** 1.5, CONTINUOUS)


@inline
def screened(amount: Lanes, threshold: Lanes, soft: float) -> Lanes:
    """1 where an amount passes its threshold and 0 where not, with a ramp `soft` wide between.

    The ramp is folded back at 0 and at 1. So over evenly spread thresholds, the mean is the amount.
    """
    steepness = 1 / soft
    return (
        _ramp((amount - threshold) * steepness)
        - _ramp((0 - amount - threshold) * steepness)
        + _ramp((amount + threshold - 2) * steepness)
    )


@inline
def rank(normal: Lanes) -> Lanes:
    """The share of standard normal numbers below each, to 0.002: an evenly spread threshold."""
    square = normal * normal
    slope = normal * (0.79 + square * (0.125 + square * 0.02))
    return 0.5 + 0.5 * slope / sqrt(1 + slope * slope)


@inline
def clamped(value: Lanes) -> Lanes:
    return minimum(maximum(value, 0), 1)


@inline
def _ramp(value: Lanes) -> Lanes:
    return clamped(value + 0.5)
