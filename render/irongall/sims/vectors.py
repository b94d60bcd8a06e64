"""Sums over (n, 2) vectors, taken in a fixed order so that they round alike on every CPU."""

import math

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.exact import ordered_sum


def dot(first: Floats, second: Floats) -> Floats:
    return first[:, 0] * second[:, 0] + first[:, 1] * second[:, 1]


def squares(vectors: Floats) -> Floats:
    return dot(vectors, vectors)


def mean(vectors: Floats) -> Floats:
    return vectors.cumsum(axis=0)[-1] / len(vectors)


def centered(vectors: Floats) -> Floats:
    return vectors - mean(vectors)


def rms(values: Floats) -> float:
    """Of numbers, or of the lengths of vectors. After a blow-up it is infinite or NaN."""
    with np.errstate(over="ignore", invalid="ignore"):
        return math.sqrt(ordered_sum(values * values) / len(values))


def loneliest(tries: Floats, taken: Floats, radii: Floats | None = None) -> Floats:
    """Which of some places lies farthest from those taken, or from discs about them."""
    dx, dy = np.moveaxis(tries[:, None] - taken, 2, 0)
    gaps = dx * dx + dy * dy if radii is None else np.sqrt(dx * dx + dy * dy) - radii
    return tries[np.argmax(gaps.min(axis=1, initial=np.inf))]
