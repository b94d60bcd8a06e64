"""Scattering particles as densely as some weights say."""

import numpy as np

from irongall.kernels.arrays import Array, Floats, Integers
from irongall.sims.region import Region

_SIDE = 1024
_FULL = 4096  # Weights are whole numbers, which add up alike in any order.


def cell_centers(region: Region) -> Floats:
    """The (rows, columns, 2) middles of fine cells over a region's box, from the bottom left."""
    cells = (max(round(_SIDE * each / max(region[:2])), 1) for each in region[:2])
    x, y = ((2 * np.arange(count) + 1) / count - 1 for count in cells)
    return np.dstack(np.meshgrid(x * region.half_width, y * region.half_height))


def is_within(region: Region, points: Floats, hole: float = 0.0) -> Array:
    """Whether each of some points in a region's box is in the region, and not in its hole."""
    x, y = points[..., 0] / region.half_width, points[..., 1] / region.half_height
    square = x * x + y * y
    return (square >= hole * hole) & ((square <= 1) | (not region.is_round))


def as_weights(shares: Floats) -> Integers:
    return np.rint(shares * _FULL).astype(np.int64)


def gathered(even: Floats, weights: Integers, region: Region) -> Floats:
    """Points that are even over a region's box, moved so that they are as dense as its weights.

    Each keeps its share of the weight below it, and within its row the share to its left
    (Rosenblatt, 1952). So the scatter stays free of clots, and neighbours stay neighbours.
    """
    rows, columns = weights.shape
    before = np.concatenate([[0], weights.cumsum()])
    across, up = np.clip(even / region[:2] / 2 + 0.5, 0, 1 - 1e-9).T
    y = _place_of(up * before[-1], before[::columns])
    row = y.astype(np.int64)
    first, last = before[row * columns], before[(row + 1) * columns]
    x = _place_of(np.minimum(first + across * (last - first), last - 1e-3), before) - row * columns
    return (np.stack([x / columns, y / rows], axis=1) * 2 - 1) * region[:2]


def _place_of(total: Floats, before: Integers) -> Floats:
    """The fractional index at which a running sum reaches each total."""
    index = np.searchsorted(before, total.astype(np.int64), side="right") - 1
    return (total - before[index]) / (before[index + 1] - before[index]) + index
