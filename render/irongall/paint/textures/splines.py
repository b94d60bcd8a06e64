"""Grids enlarged smoothly, by cubic B-splines.

These are nearly round, so the grid's rows and columns leave no trace.
"""

import math

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, store


@kernel
def add_enlarged(
    total: Floats, grid: Floats, x: Floats, y: Floats, weight: float, is_noise: bool
) -> None:
    """Add a grid's values at places given in cells. Past its edge, the edge's own are used.

    `total` is (len(y), len(x)), in whole lanes. Noise is scaled to keep its variance everywhere.
    """
    columns, across = _taps(x, grid.shape[1], is_noise)
    rows, down = _taps(y, grid.shape[0], is_noise)
    first = rows[0, 0]
    lines = np.empty((rows[-1, 3] + 1 - first, len(x)), np.float32)
    for row in range(len(lines)):
        cells, line = grid[first + row], lines[row]
        for column in range(np.uint64(len(x))):
            value = np.float32(0)
            for tap in range(4):
                value += across[column, tap] * cells[columns[column, tap]]
            line[column] = value
    for row in range(len(y)):
        for column in range(0, len(x), LANES):
            value_here = load(total, (row, column))
            for tap in range(4):
                value_here += (
                    weight * down[row, tap] * load(lines, (rows[row, tap] - first, column))
                )
            store(total, (row, column), value_here)


@inline
def _taps(places: Floats, count: int, is_noise: bool) -> tuple[Integers, Floats]:
    """For each place, the four cells around it and their weights."""
    cells, weights = np.empty((len(places), 4), np.uint32), np.empty((len(places), 4), np.float32)
    for i in range(len(places)):
        whole = math.floor(places[i])
        t = places[i] - whole
        s = 1 - t
        spline = (s * s * s, 4 - 3 * t * t * (1 + s), 4 - 3 * s * s * (1 + t), t * t * t)
        power = spline[0] ** 2 + spline[1] ** 2 + spline[2] ** 2 + spline[3] ** 2
        scale = 1 / math.sqrt(power) if is_noise else 1 / 6
        for tap in range(4):
            cells[i, tap] = min(max(whole - 1 + tap, 0), count - 1)
            weights[i, tap] = spline[tap] * scale
    return cells, weights
