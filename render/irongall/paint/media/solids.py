"""Strokes for a press, which prints ink or nothing."""

import math

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.jit import kernel

BROAD = 0.8  # Millimeters. A wider stroke keeps its width, and is left for a screen to lighten.


def solid(lines: Strokes, millimeters: float) -> Strokes:
    """Faint strokes as finer solid ones of the same tone. `millimeters` is a page unit."""
    made = lines._replace(width=np.empty_like(lines.width), opacity=np.empty_like(lines.opacity))
    _narrow(lines, millimeters, made)
    return made


@kernel
def _narrow(given: Strokes, millimeters: float, made: Strokes) -> None:
    starts, point, width, opacity = given.starts, given.point, given.width, given.opacity
    for stroke in range(len(starts) - 1):
        first, last = np.uint64(starts[stroke]), np.uint64(starts[stroke + 1] - 1)
        span = abs(point[last, 0] - point[first, 0]) + abs(point[last, 1] - point[first, 1])
        for i in range(first, last + np.uint64(1)):
            # A dot's area goes as the square of its width, and a line's as its width.
            roundness = width[i] / (span + width[i] + 1e-30) if last - first == 1 else 0.0
            share = opacity[i] + (math.sqrt(opacity[i]) - opacity[i]) * roundness
            broadness = (width[i] * millimeters * (1 / BROAD)) ** 4
            narrowed = 1 / (1 + broadness)
            made.width[i] = width[i] * (1 + (share - 1) * narrowed)
            made.opacity[i] = opacity[i] / max(1 + (opacity[i] - 1) * narrowed, 1e-6)
