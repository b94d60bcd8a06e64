"""Weights for streamlines that leave no scraps, and no patches darker than others."""

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats
from irongall.layers.field_lines.tracing import SAMPLES_PER_GAP, STEP, Streamlines
from irongall.maps.grid import Grid

_REACH = 0.55  # Gaps over which the ink is averaged.
_ROUNDS = 3
_MOST = 1.7
_CONFLATION = 0.5  # Pixels, fitted to how the painter spreads an edge.
_TIP = 0.6  # Below 1, it blunts the lines' tapers.


def without_scraps(lines: Streamlines, shortest: float) -> Streamlines:
    """The lines with no weight under some length in gaps, and all of it at half as long again."""
    counts = np.diff(lines.starts)
    share = np.clip(2 * (STEP * counts / shortest - 1), 0, 1)
    return lines._replace(weight=lines.weight * np.repeat(share, counts))


def with_full_tone(lines: Strokes, gap: float, pixel: float, even: float) -> Strokes:
    """Even lines, widened if they are so close that several share each pixel.

    A painter takes those to overlap by chance, and so would leave a small picture too pale.
    """
    covered = np.minimum(lines.width / gap, 1)
    sharing = 1 + np.maximum(_CONFLATION * pixel / gap + covered - 1, 0)
    wanted = sharing * (1 - (1 - np.minimum(covered, 0.97)) ** (1 / sharing))
    added = even * np.maximum(wanted - covered, 0) * gap
    return lines._replace(width=(lines.width + added).astype(np.float32))


def evenly_inked(lines: Streamlines, shape: tuple[int, int]) -> Floats:
    """A weight for each vertex, greater where the lines are further apart, within a field's grid.

    Lines of weight 1 that were exactly a gap apart would have the same ink.
    """
    rows, columns = (2 * each for each in shape)
    cells = 2.0 * SAMPLES_PER_GAP
    column, row = np.rint(lines.point * cells).astype(np.int64).T
    index = row.clip(0, rows - 1) * columns + column.clip(0, columns - 1)
    grid = Grid(np.empty((0, 0, 1), np.float32), (cells, 0.0, 0.0, 0.0, cells, 0.0))
    weight = tapered = lines.weight**_TIP
    for _ in range(_ROUNDS):
        ink = np.bincount(index, weight * (STEP * cells * cells), rows * columns)
        around = grid.holding(ink.reshape(rows, columns)).blurred(_REACH).at(lines.point)[:, 0]
        weight = np.minimum(weight / np.maximum(around, 1e-6), _MOST * tapered)
    return weight
