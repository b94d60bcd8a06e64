"""Inks strokes in cells of four by two pixels.

A slanting line wastes fewer lanes on such a cell than on a row of eight pixels, and a cell's planes
lie together in memory. Each segment is cut into strips, which are rows of cells. One loop then runs
through the cells of many strips, with no branch that the CPU could guess wrongly.
"""

from typing import NamedTuple

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, maximum, minimum, prefetch, store
from irongall.paint.canvas import CELL_HEIGHT, CELL_WIDTH, Ink
from irongall.paint.ink import coverage, strips
from irongall.paint.ink.batches import Batch, Choice, Color, color_of, empty_batch, take_batch
from irongall.paint.ink.strips import Strips
from irongall.paint.tiles import BAND_HEIGHT, Runs, Tile

_CHUNK = 128  # Cells whose ink is found before any is laid, which keeps both loops short.
ACROSS = (np.arange(LANES) % CELL_WIDTH).astype(np.float32)
DOWN = (np.arange(LANES) // CELL_WIDTH).astype(np.float32)


class _Sheet(NamedTuple):
    """The cells of a tile, numbered row by row."""

    ink: Floats  # For each cell in turn: its alpha, and then any three premultiplied colors.
    stroke: Integers  # the latest that inked each
    given: Floats  # (cells, lanes) the alpha that this stroke gave
    across: Floats  # (columns, lanes) the x of each pixel, from the left of a strip


class _Chunk(NamedTuple):
    """The ink for some cells, in the order in which it is laid."""

    alpha: Floats
    place: Integers  # (cells, 2) the cell, and the segment's place in its batch


def ink_in_cells(strokes: Strokes, runs: Runs, chosen: Integers, tile: Tile) -> Ink:
    """The chosen runs, laid in that order. Each covers those before it."""
    assert tile.height <= BAND_HEIGHT, "There is room for no more strips."
    return Ink(_lay_strokes(strokes, runs, chosen, tile), strokes.color[0], 0)


@kernel
def _lay_strokes(strokes: Strokes, runs: Runs, chosen: Integers, tile: Tile) -> Floats:
    cells = blank_cells(strokes, tile)
    rows, columns, planes, _ = cells.shape
    has_joints = len(strokes.point) > 2 * (len(strokes.starts) - 1)
    sheet = _blank_sheet(cells, has_joints)
    batch, listed = empty_batch(), strips.no_strips()
    chunk = _Chunk(np.empty((_CHUNK, LANES), np.float32), np.empty((_CHUNK, 2), np.uint32))
    colors = np.empty((len(batch.owners), 3), np.float32)
    taken = 0
    while taken < len(chosen):
        taken, count = take_batch(batch, strokes, runs, chosen, taken, tile)
        for i in range(np.uint64(count if planes > 1 else 0)):
            colors[i, 0], colors[i, 1], colors[i, 2] = color_of(strokes.color, batch.owners[i, 1])
        stop = strips.cut(listed, batch, count, tile, rows, columns)
        at = np.uint64(0), np.uint64(0)
        while at[0] < stop:
            if strokes.pointed:
                at, found = _find_ink(chunk, sheet, planes, listed, at, stop, batch, strokes)
            else:
                at, found = _find_ink(chunk, sheet, planes, listed, at, stop, batch, None)
            # With its choices written out, each is compiled into a loop of its own.
            if has_joints and planes > 1:
                _deposit(sheet, 4, chunk, found, colors, batch.owners, True)
            elif has_joints:
                _deposit(sheet, 1, chunk, found, colors, batch.owners, True)
            elif planes > 1:
                _deposit(sheet, 4, chunk, found, colors, batch.owners, None)
            else:
                _deposit(sheet, 1, chunk, found, colors, batch.owners, None)
    return cells


@inline
def blank_cells(strokes: Strokes, tile: Tile) -> Floats:
    """The planes of an `Ink`. The cells of a row come in pairs, which a canvas takes together."""
    rows, columns = -(-tile.height // CELL_HEIGHT), -(-tile.width // LANES) * (LANES // CELL_WIDTH)
    return np.zeros((rows, columns, 1 if len(strokes.color) == 1 else 4, LANES), np.float32)


@inline
def cover_cell(ink: Floats, planes: int, cell: int, color: Color, alpha: Lanes) -> None:
    """Lay a color over one of some cells, which are given as one row of numbers."""
    levels = (np.float32(1), *color)
    for plane in range(planes):
        place = ((np.int64(cell) * planes + plane) * LANES,)
        beneath = load(ink, place)
        store(ink, place, beneath + (levels[plane] - beneath) * alpha)


@inline
def _blank_sheet(cells: Floats, has_joints: bool) -> _Sheet:
    rows, columns = cells.shape[:2]
    count = rows * columns * has_joints
    stroke, given = np.empty(count, np.int32), np.empty((count, LANES), np.float32)
    across = np.empty((columns, LANES), np.float32)
    for cell in range(count):
        stroke[cell] = -1
    for column in range(columns):
        store(across, (column, 0), load(ACROSS, (0,)) + CELL_WIDTH * column)
    return _Sheet(cells.reshape(cells.size), stroke, given, across)


@inline
def _find_ink(
    chunk: _Chunk,
    sheet: _Sheet,
    planes: int,
    listed: Strips,
    at: tuple[np.uint64, np.uint64],
    stop: np.uint64,
    batch: Batch,
    if_pointed: Strokes | None,
) -> tuple[tuple[np.uint64, np.uint64], np.uint64]:
    """Fill a chunk, from a strip and a step along it. Returns where it ended, and its length.

    It is given the strokes only if they are pointed.
    """
    (strip, step), found, one = at, np.uint64(0), np.uint64(1)
    while strip < stop and found < np.uint64(_CHUNK):
        i = np.uint64(listed.numbers[strips.SEGMENT, strip])
        cell = np.int64(listed.numbers[strips.FIRST_CELL, strip] + step)
        prefetch(sheet.ink, (cell * planes * LANES,))
        prefetch(sheet.ink, (cell * planes * LANES + 2 * LANES,))
        prefetch(sheet.given, (cell, 0))
        # Whole pixels are summed first, which is exact, so that any tile gives the same bits.
        x = load(sheet.across, (step, 0)) + listed.corner[0, strip]
        y = load(DOWN, (0,)) + listed.corner[1, strip]
        x, y = x + batch.single[coverage.X_FRACTION, i], y + batch.single[coverage.Y_FRACTION, i]
        segment = coverage.segment_in(batch.single, i)
        if if_pointed is None:
            alpha = coverage.alpha_at(segment, None, x, y)
        else:
            stroke = np.uint64(batch.owners[i, 0])
            is_straight = if_pointed.starts[stroke + one] - if_pointed.starts[stroke] == 2
            alpha = coverage.alpha_at(segment, np.float32(if_pointed.pointed * is_straight), x, y)
        store(chunk.alpha, (found, 0), alpha)
        chunk.place[found, 0], chunk.place[found, 1] = cell, i
        ends = np.uint64(step >= listed.numbers[strips.LAST_STEP, strip])
        strip, step, found = strip + ends, (step + one) & (ends - one), found + one
    return (strip, step), found


@inline
def _deposit(
    sheet: _Sheet,
    planes: int,
    chunk: _Chunk,
    count: np.uint64,
    colors: Floats,
    owners: Integers,
    has_joints: Choice,
) -> None:
    for n in range(count):
        cell, i, alpha = chunk.place[n, 0], chunk.place[n, 1], load(chunk.alpha, (n, 0))
        if has_joints is not None:
            alpha = _not_yet_given(sheet, cell, owners[i, 0], alpha)
        cover_cell(sheet.ink, planes, cell, (colors[i, 0], colors[i, 1], colors[i, 2]), alpha)


@inline
def _not_yet_given(sheet: _Sheet, cell: int, stroke: int, alpha: Lanes) -> Lanes:
    """What brings a stroke's ink on a cell up to `alpha`, so that its joints are inked once."""
    # Strokes come in rising order, so this is 1 for the same one, and else 0 or less.
    most = np.float32(sheet.stroke[cell] + 1 - stroke)
    before = maximum(minimum(load(sheet.given, (cell, 0)), most), 0)
    sheet.stroke[cell], alpha = stroke, maximum(alpha, before)
    store(sheet.given, (cell, 0), alpha)
    return (alpha - before) / maximum(1 - before, 1e-9)
