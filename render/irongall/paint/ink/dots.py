"""Inks round dots in cells. A dot has no axis and no joints, which are most of a stroke's work."""

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import load, spread, sqrt
from irongall.paint.canvas import CELL_HEIGHT, CELL_WIDTH, Ink
from irongall.paint.ink.batches import color_of, fetch_ahead
from irongall.paint.ink.cells import ACROSS, DOWN, blank_cells, cover_cell
from irongall.paint.ink.coverage import covered
from irongall.paint.tiles import Runs, Tile


def are_dots(strokes: Strokes) -> bool:
    """Whether each has two vertices, which are alike in place, width and opacity."""
    is_paired = len(strokes.point) == 2 * (len(strokes.starts) - 1)
    return is_paired and not strokes.pointed and _are_alike_in_pairs(strokes)


def ink_dots(dots: Strokes, runs: Runs, chosen: Integers, tile: Tile) -> Ink:
    """The chosen dots, laid in that order. Each covers those before it."""
    return Ink(_lay_dots(dots, runs, chosen, tile), dots.color[0], 0)


@kernel
def _are_alike_in_pairs(strokes: Strokes) -> bool:
    point, width, opacity = strokes.point, strokes.width, strokes.opacity
    for i in range(0, len(point), 2):
        is_still = (point[i, 0] == point[i + 1, 0]) & (point[i, 1] == point[i + 1, 1])
        if not (is_still & (width[i] == width[i + 1]) & (opacity[i] == opacity[i + 1])):
            return False
    return True


@kernel
def _lay_dots(dots: Strokes, runs: Runs, chosen: Integers, tile: Tile) -> Floats:
    cells = blank_cells(dots, tile)
    (rows, columns, planes, _), ink = cells.shape, cells.reshape(cells.size)
    for taken in range(len(chosen)):
        fetch_ahead(dots, runs, chosen, taken)
        dot = np.uint64(chosen[taken])  # Each is one run.
        i = dot + dot
        x, y = dots.point[i, 0] * tile.scale, dots.point[i, 1] * tile.scale
        radius = np.float32(dots.width[i] * tile.scale * 0.5)
        opacity, color = np.float32(dots.opacity[i] * runs.weight[dot]), color_of(dots.color, i)
        first_row, stop_row = _reached(y - tile.top, float(radius), CELL_HEIGHT, rows)
        first_column, stop_column = _reached(x - tile.left, float(radius), CELL_WIDTH, columns)
        # Whole pixels are summed first, which is exact, so that any tile gives the same bits.
        left = load(ACROSS, (0,)) + (tile.left + first_column * CELL_WIDTH - np.floor(x))
        down = load(DOWN, (0,)) + (tile.top + first_row * CELL_HEIGHT - np.floor(y))
        x_fraction, y_fraction = (
            np.float32(0.5 - (x - np.floor(x))),
            np.float32(0.5 - (y - np.floor(y))),
        )
        for row in range(first_row, stop_row):
            across, dy = left, down + y_fraction
            for cell in range(row * columns + first_column, row * columns + stop_column):
                dx = across + x_fraction
                alpha = covered(spread(radius), sqrt(dx * dx + dy * dy)) * opacity
                if planes > 1:
                    cover_cell(ink, 4, cell, color, alpha)
                else:
                    cover_cell(ink, 1, cell, color, alpha)
                across += CELL_WIDTH
            down += CELL_HEIGHT
    return cells


@inline
def _reached(middle: float, radius: float, side: int, count: int) -> tuple[int, int]:
    """The first of a line of cells that a dot may ink, and the one after the last."""
    reach = radius + 0.01  # With room for rounding.
    first, last = (middle - reach) * (1 / side), (middle + reach) * (1 / side)
    return int(min(max(first, 0.0), count)), int(min(max(last + 1, 0.0), count))
