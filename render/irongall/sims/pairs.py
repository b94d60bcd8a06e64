"""What sums over pairs share: tables of sources, and distances from them to eight targets."""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.kernels.lanes import LANES, Lanes, sqrt, store, where

X, Y = range(2)  # The first rows of any table of sources, which has a column for each.

# Closer than this, two particles count as coincident: 1 / r^4 would overflow single precision.
COINCIDENT = 1e-8

BATCH = 256  # Sources whose distances stay in the fastest cache.


@inline
def distance_scratch(sources: Floats) -> Floats:
    """An empty buffer for `find_inverse_distances` to fill."""
    return np.empty((BATCH, LANES), sources.dtype)


@inline
def find_inverse_distances(
    x: Lanes, y: Lanes, sources: Floats, batch: range, softening: float, found: Floats
) -> None:
    """Fill `found` with 1 / sqrt(distance^2 + softening^2) for a batch; 0 where points coincide.

    A root and a division take long to finish. In a loop of their own many are under way at once,
    which makes the whole sum a third faster.
    """
    floor = softening * softening
    for row, j in enumerate(batch):
        dx, dy = x - sources[X, j], y - sources[Y, j]
        square = dx * dx + dy * dy
        inverse = 1 / sqrt(square + floor)
        store(found, (row, 0), where(square > COINCIDENT * COINCIDENT, inverse, 0))


@inline
def batch_from(first: int, count: int) -> range:
    """The indices of the batch of sources that begins at `first`."""
    return range(np.uint64(first), np.uint64(min(first + BATCH, count)))
