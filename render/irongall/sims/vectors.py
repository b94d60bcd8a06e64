"""Sums over (n, 2) vectors, taken in a fixed order so that they round alike on every CPU."""

import math

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.exact import ordered_sum


def dot(first: Floats, second: Floats) -> Floats:
    return first[:, 0] * second[:, 0] + first[:, 1] * second[:, 1]


def squares(vectors: Floats) -> Floats:
    """The squared length of each vector."""
    return dot(vectors, vectors)


def mean(vectors: Floats) -> Floats:
    return vectors.cumsum(axis=0)[-1] / len(vectors)


def centered(vectors: Floats) -> Floats:
    return vectors - mean(vectors)


def rms(values: Floats) -> float:
    """The root mean square of numbers, or of vectors' lengths. A blow-up makes it inf or NaN."""
    with np.errstate(over="ignore", invalid="ignore"):
        return math.sqrt(ordered_sum(values * values) / len(values))


def farthest_candidate(candidates: Floats, taken: Floats, radii: Floats | None = None) -> Floats:
    """The candidate that lies farthest from the places taken, or from discs about them."""
    dx, dy = np.moveaxis(candidates[:, None] - taken, 2, 0)
    gaps = dx * dx + dy * dy if radii is None else np.sqrt(dx * dx + dy * dy) - radii
    return candidates[np.argmax(gaps.min(axis=1, initial=np.inf))]
