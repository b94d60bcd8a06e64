"""How filings gather into chains.

Magnetized slivers attract end to end, so each creeps sideways toward the line of those ahead of it
and behind it, and leaves bare lanes between. This is kept as an offset from where the filing lies,
and nothing else in the simulation depends on it.
"""

from functools import partial

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, maximum, spread, store, where
from irongall.kernels.quadtree import CHUNK
from irongall.kernels.workers import Workers
from irongall.sims.filings.turning import ALONG_X, ALONG_Y, INFLUENCE, MAGNETIZATION, X, Y
from irongall.sims.lattice import Lattice

# All in spacings.
_AHEAD = 4.2  # How far along its axis a filing feels others,
_ASIDE = 0.85  # and how far to the side. Chains end up about twice this apart.
_TETHER = 0.1  # The pull back to where it lies, against 1 for a close neighbour.
_LOOSE_GRIP = 0.8  # How hard the strongest field gathers filings that are not magnetized.

_STENCIL = 4
_NEIGHBOURS = np.array(
    [
        (row, column)
        for row in range(-_STENCIL, _STENCIL + 1)
        for column in range(-_STENCIL, _STENCIL + 1)
        if 0 < row * row + column * column <= _AHEAD * _AHEAD
    ]
)
_NOWHERE = 1e9


def creep(
    sheet: Floats, iron: Floats, offset: Floats, lattice: Lattice, rate: float, workers: Workers
) -> Floats:
    """The table of offsets, in spacings, after a step in which filings go `rate` of the way."""
    count, padding = lattice.count, _STENCIL * (lattice.columns + 1) + LANES
    # Padding columns at both ends stand in for the neighbours that edge filings lack.
    place = np.full((2, count + 2 * padding), _NOWHERE, np.float32)
    place[:, padding:-padding] = (
        sheet[:2, :count] * np.float32(1 / lattice.spacing) + offset[:, :count]
    )
    steps = _NEIGHBOURS[:, 0] * lattice.columns + _NEIGHBOURS[:, 1]
    moved = np.empty_like(offset)
    workers.split(partial(_creep, place, padding, steps, iron, offset, rate, moved), count, CHUNK)
    moved[:, count:] = 0
    return moved


@kernel
def _creep(
    place: Floats,
    padding: int,
    steps: Integers,
    iron: Floats,
    offset: Floats,
    rate: float,
    moved: Floats,
    start: int,
    stop: int,
) -> None:
    for i in range(start, stop, LANES):
        x, y = load(place, (X, padding + i)), load(place, (Y, padding + i))
        along_x, along_y = load(iron, (ALONG_X, i)), load(iron, (ALONG_Y, i))
        pull, total = spread(np.float32(0)), spread(np.float32(1))
        for step in steps:
            dx, dy = (
                load(place, (X, padding + i + step)) - x,
                load(place, (Y, padding + i + step)) - y,
            )
            ahead, aside = dx * along_x + dy * along_y, dy * along_x - dx * along_y
            weight = _bump(ahead, _AHEAD) * _bump(aside, _ASIDE)
            pull += weight * aside
            total += weight

        influence = load(iron, (INFLUENCE, i))
        grip = maximum(_LOOSE_GRIP * influence * influence, load(iron, (MAGNETIZATION, i)))
        sideways = grip * pull / total
        for axis, across in ((X, 0 - along_y), (Y, along_x)):
            # Flushed to zero well before it turns subnormal, which is slow on some CPUs.
            shift = load(offset, (axis, i)) * (1 - rate * _TETHER) + rate * sideways * across
            store(moved, (axis, i), where(shift * shift > 1e-16, shift, 0))


@inline
def _bump(distance: Lanes, reach: float) -> Lanes:
    return maximum(1 - distance * distance * (1 / (reach * reach)), 0)
