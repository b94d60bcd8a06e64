"""Round numbers for an axis."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_PADDING = 0.06
_LEAST_SPAN = 1e-4  # Of the values. A narrower range would only magnify rounding error.


class Scale(NamedTuple):
    """The range of an axis, with its ticks and their labels."""

    low: float
    high: float
    ticks: tuple[float, ...]
    labels: tuple[str, ...]
    factor: str  # by which the labels are to be multiplied, such as "10⁻⁵"; or blank

    def share(self, values: Floats | float) -> Floats:
        """How far along the axis values lie, from 0 at `low` to 1 at `high`."""
        return (np.asarray(values) - self.low) / (self.high - self.low)


def scale_over(values: Floats, most_ticks: int, *, padded: bool) -> Scale:
    """A scale that spans the finite values, with ticks at round numbers."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    size = max(abs(low), abs(high))
    if high - low <= _LEAST_SPAN * size or size < 1e-100:
        half = size / 100 if size >= 1e-100 else 1.0
        low, high = (low + high) / 2 - half, (low + high) / 2 + half
    margin = _PADDING * (high - low) * padded
    low, high = low - margin, high + margin

    steps = _round_steps((high - low) / max(most_ticks, 2))
    multiples = {each: _multiples(low, high, each) for each in steps}
    step = next(each for each in steps if len(multiples[each]) >= 2)
    ticks = tuple(step * each for each in multiples[step])
    power = math.floor(math.log10(max(map(abs, ticks))) + 1e-9)
    power = 0 if -3 < power < 5 else power
    digits = max(power - math.floor(math.log10(step) + 1e-9), 0)
    labels = tuple(f"{tick / 10.0**power + 0.0:.{digits}f}".replace("-", "−") for tick in ticks)
    return Scale(low, high, ticks, labels, power_of_ten(power) if power else "")


def power_of_ten(power: int) -> str:
    return f"10{str(power).translate(_SUPERSCRIPTS)}"


def _round_steps(least: float) -> list[float]:
    """The first round step that is no less than `least`, and then finer ones to fall back on."""
    decade = 10.0 ** math.floor(math.log10(least))
    steps = [decade * each for each in (10, 5, 2, 1, 0.5, 0.2)]
    return steps[max(index for index, step in enumerate(steps) if step >= least * 0.999) :]


def _multiples(low: float, high: float, step: float) -> range:
    return range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
