"""Cuts segments into strips: the cells of one row that a segment may ink."""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline
from irongall.kernels.lanes import (
    LANES,
    absolute,
    floor,
    lane_numbers,
    load,
    maximum,
    minimum,
    spread,
    store,
    where,
)
from irongall.paint.canvas import CELL_HEIGHT, CELL_WIDTH
from irongall.paint.ink.batches import BATCH_ROOM, Batch
from irongall.paint.ink.coverage import LENGTH, REACH, RUN_X, RUN_Y, X, Y
from irongall.paint.tiles import BAND_HEIGHT, Tile

_ROOM = BATCH_ROOM * BAND_HEIGHT // CELL_HEIGHT + LANES

SEGMENT, FIRST_CELL, LAST_STEP = range(3)  # The rows of `Strips.numbers`.
# The rows of `Strips.spans`, in cells. A strip's middle moves by _LEAN from one row to the next.
_FIRST_ROW, _ROWS, _MIDDLE, _LEAN, _HALF_WIDTH, _LEFT, _RIGHT = range(7)
_TILE_X, _TILE_Y = 7, 8  # The tile's corner, in whole pixels from the segment's start.


class Strips(NamedTuple):
    """The strips of a batch, with a column for each."""

    numbers: Integers
    corner: Floats  # its first pixel's x and y, in whole pixels from the segment's start
    spans: Floats  # where each segment's strips lie, with a column for each segment


@inline
def no_strips() -> Strips:
    return Strips(
        np.empty((3, _ROOM), np.uint32),
        np.empty((2, _ROOM), np.float32),
        np.empty((_TILE_Y + 1, BATCH_ROOM), np.float32),
    )


@inline
def cut(strips: Strips, batch: Batch, count: int, tile: Tile, rows: int, columns: int) -> np.uint64:
    """List the strips of some segments in a tile of so many cells. Returns how many there are."""
    numbers, corner, spans = strips
    _find_spans(spans, batch.table, count, tile, rows, columns)
    listed = 0
    for i in range(np.uint64(count)):
        down, left_to_do = lane_numbers(), int(spans[_ROWS, i])
        while left_to_do > 0:  # Eight rows at a time.
            row, middle = spans[_FIRST_ROW, i] + down, spans[_MIDDLE, i] + down * spans[_LEAN, i]
            left = maximum(middle - spans[_HALF_WIDTH, i], spans[_LEFT, i])
            right = minimum(middle + spans[_HALF_WIDTH, i], spans[_RIGHT, i])
            left = floor(minimum(left, np.float32(columns - 1)))
            store(numbers, (SEGMENT, listed), spread(np.float32(i)))
            store(numbers, (FIRST_CELL, listed), row * columns + left)
            store(numbers, (LAST_STEP, listed), maximum(right - left, 0))
            store(corner, (0, listed), spans[_TILE_X, i] + left * CELL_WIDTH)
            store(corner, (1, listed), spans[_TILE_Y, i] + row * CELL_HEIGHT)
            listed += min(left_to_do, LANES)
            down, left_to_do = down + LANES, left_to_do - LANES
    return np.uint64(listed)


@inline
def _find_spans(
    spans: Floats, table: Floats, count: int, tile: Tile, rows: int, columns: int
) -> None:
    for i in range(0, count, LANES):
        x, y = load(table, (X, i)) - tile.left, load(table, (Y, i)) - tile.top
        run_x, run_y = load(table, (RUN_X, i)), load(table, (RUN_Y, i))
        length = load(table, (LENGTH, i))
        reach = load(table, (REACH, i)) + (0.01 + 1e-6 * length)  # With room for rounding.
        left = (x + minimum(run_x, 0) - (reach - 0.5)) * (1 / CELL_WIDTH)
        right = (x + maximum(run_x, 0) + (reach - 0.5)) * (1 / CELL_WIDTH)
        top = (y + minimum(run_y, 0) - (reach - 0.5)) * (1 / CELL_HEIGHT)
        bottom = (y + maximum(run_y, 0) + (reach - 0.5)) * (1 / CELL_HEIGHT)
        first = floor(minimum(maximum(top, 0), rows))
        last = floor(minimum(maximum(bottom, -1), rows - 1))
        is_level = absolute(run_y) < 1e-3 * length
        per_y = where(is_level, 0, 1 / run_y)
        lean = run_x * per_y
        half_width = absolute(lean) * ((CELL_HEIGHT - 1) / 2) + absolute(per_y) * length * reach
        middle = x + ((first + 0.5) * CELL_HEIGHT - y) * lean
        store(spans, (_FIRST_ROW, i), first)
        store(spans, (_ROWS, i), where((left < columns) & (right > 0), last + 1 - first, 0))
        store(spans, (_MIDDLE, i), middle * (1 / CELL_WIDTH))
        store(spans, (_LEAN, i), lean * (CELL_HEIGHT / CELL_WIDTH))
        store(spans, (_HALF_WIDTH, i), where(is_level, np.inf, half_width - 0.5) * (1 / CELL_WIDTH))
        store(spans, (_LEFT, i), maximum(left, 0))
        store(spans, (_RIGHT, i), minimum(right, columns - 1))
        store(spans, (_TILE_X, i), tile.left - floor(load(table, (X, i))))
        store(spans, (_TILE_Y, i), tile.top - floor(load(table, (Y, i))))
