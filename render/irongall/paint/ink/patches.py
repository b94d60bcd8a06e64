"""Inks strokes in patches, which are eight pixels wide and a few rows high.

A stroke's patches are gathered in a plane of their own, and then deposited, so that its joints are
inked once. The first patch over a pixel gives it its color.
"""

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import (
    LANES,
    Lanes,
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
from irongall.paint.canvas import COVER, GLAZE, Ink, glazed
from irongall.paint.ink import coverage
from irongall.paint.ink.batches import (
    BATCH_ROOM,
    Batch,
    Choice,
    Color,
    color_of,
    empty_batch,
    take_batch,
)
from irongall.paint.ink.coverage import REACH, RUN_X, RUN_Y, Y_FRACTION, X, Y
from irongall.paint.tiles import Runs, Tile

# The planes of a tile's float buffer. A single ink that covers needs only the first two.
_PENDING = 0  # the stroke being laid, gathered so that its joints are inked once
_CLEAR = 1  # the share of what lies beneath that still shows
_RED = 2  # then green and blue, premultiplied

# Rows of a table of where segments lie. Over a patch, an axis strays by _SWAY from its middle.
_LEFT, _RIGHT, _TOP, _BOTTOM, _SLOPE, _SWAY = range(6)
# Columns of a table of patches. _SEGMENT is a place in the batch.
_COLUMN, _FIRST_ROW, _STOP_ROW, _VERTEX, _SEGMENT, _STROKE = range(6)


def ink_in_patches(
    strokes: Strokes, runs: Runs, chosen: Integers, tile: Tile, blend: int = COVER
) -> Ink:
    """The chosen runs, laid in that order. Each covers those before it, unless they glaze."""
    plane_count = _RED if len(strokes.color) == 1 and blend != GLAZE else _RED + 3
    # The spare columns take the lanes that run past either edge.
    planes = np.zeros((plane_count, tile.height, tile.width + 2 * LANES), np.float32)
    planes[_CLEAR] = 1
    _lay_strokes(planes, strokes, runs, chosen, tile, blend == GLAZE or None)
    return Ink(planes[_CLEAR:], strokes.color[0], LANES)


@kernel
def _lay_strokes(
    planes: Floats, strokes: Strokes, runs: Runs, chosen: Integers, tile: Tile, glazes: Choice
) -> None:
    batch, extents = empty_batch(), np.empty((_SWAY + 1, BATCH_ROOM))
    batch_patches = BATCH_ROOM * _most_patches(tile)
    patches = np.empty((2 * batch_patches, 6), np.int64)
    taken = pending = 0  # Runs; and patches of a stroke that the last batch did not finish.
    while taken < len(chosen):
        taken, count = take_batch(batch, strokes, runs, chosen, taken, tile)
        if pending + batch_patches > len(patches):
            patches = np.concatenate((patches, patches))
        listed = _list_patches(patches, pending, batch, extents, count, tile)
        pending = _ink_patches(planes, patches, pending, listed, batch, strokes, tile, glazes)
    _deposit_pending(planes, patches, 0, pending, strokes.color, glazes)


@inline
def _most_patches(tile: Tile) -> int:
    """That one segment can have."""
    return tile.width // LANES + 3


@inline
def _find_extents(extents: Floats, table: Floats, count: int) -> None:
    for i in range(0, count, LANES):
        x, y, reach = load(table, (X, i)), load(table, (Y, i)), load(table, (REACH, i))
        run_x, run_y = load(table, (RUN_X, i)), load(table, (RUN_Y, i))
        # Only the stretch of its axis within reach of eight columns can ink them.
        is_steep = absolute(run_x) < LANES / 2
        slope = where(is_steep, 0, run_y / run_x)
        sway = where(is_steep, np.inf, absolute(slope) * (LANES / 2 - 0.5 + reach))
        store(extents, (_LEFT, i), floor(x + minimum(run_x, 0) - reach + 0.5))
        store(extents, (_RIGHT, i), x + maximum(run_x, 0) + reach - 0.5)
        store(extents, (_TOP, i), y + minimum(run_y, 0))
        store(extents, (_BOTTOM, i), y + maximum(run_y, 0))
        store(extents, (_SLOPE, i), slope)
        store(extents, (_SWAY, i), sway)


@inline
def _list_patches(
    patches: Integers, listed: int, batch: Batch, extents: Floats, count: int, tile: Tile
) -> int:
    """Add the patches of a batch to those already listed. Returns how many there now are.

    They are counted from each segment's own left end, so they fall alike in every tile.
    """
    table, _, owners = batch
    _find_extents(extents, table, count)
    for i in range(np.uint64(count)):
        left, right = extents[_LEFT, i], min(extents[_RIGHT, i], tile.left + tile.width)
        if left <= tile.left - LANES:
            left += LANES * np.floor((tile.left - left) / LANES)
            left = left if left > tile.left - LANES else tile.left  # From absurdly far away.
        while left < right:
            middle = table[Y, i] + (left + LANES / 2 - table[X, i]) * extents[_SLOPE, i]
            top = max(middle - extents[_SWAY, i], extents[_TOP, i]) - table[REACH, i]
            bottom = min(middle + extents[_SWAY, i], extents[_BOTTOM, i]) + table[REACH, i]
            at = np.uint64(listed)
            patches[at, _COLUMN], patches[at, _SEGMENT] = int(left) - tile.left + LANES, i
            patches[at, _FIRST_ROW], patches[at, _STOP_ROW] = _row(top, tile), _row(bottom, tile)
            patches[at, _STROKE], patches[at, _VERTEX] = owners[i, 0], owners[i, 1]
            left, listed = left + LANES, listed + 1
    return listed


@inline
def _row(y: float, tile: Tile) -> int:
    """The tile's first row whose centers lie below y."""
    return int(min(max(y + 0.5 - tile.top, 0.0), tile.height))


@inline
def _ink_patches(
    planes: Floats,
    patches: Integers,
    pending: int,
    listed: int,
    batch: Batch,
    strokes: Strokes,
    tile: Tile,
    glazes: Choice,
) -> int:
    """Ink the patches after those that are pending. The last stroke's are left so, and counted."""
    table, single, _ = batch
    first = 0  # of the pending ones
    for patch in range(pending, listed):
        at = np.uint64(patch)
        stroke, i = np.uint64(patches[at, _STROKE]), np.uint64(patches[at, _SEGMENT])
        if first < patch and patches[np.uint64(first), _STROKE] != patches[at, _STROKE]:
            _deposit_pending(planes, patches, first, patch, strokes.color, glazes)
            first = patch
        column, rows = patches[at, _COLUMN], range(patches[at, _FIRST_ROW], patches[at, _STOP_ROW])
        segment, fraction = coverage.segment_in(single, i), single[Y_FRACTION, i]
        x = lane_numbers() + (column + tile.left - LANES + 0.5 - table[X, i])
        # From the whole pixel in which it starts, which is exact in any tile.
        y = spread(np.float32(patches[at, _FIRST_ROW] + tile.top - np.floor(table[Y, i])))
        if strokes.starts[stroke + np.uint64(1)] - strokes.starts[stroke] == 2:  # It has no joints.
            ink, first = color_of(strokes.color, patches[at, _VERTEX]), patch + 1
            for row in rows:
                alpha, y = coverage.alpha_at(segment, strokes.pointed, x, y + fraction), y + 1
                _deposit(planes, row, column, alpha, ink, glazes)
            continue
        for row in rows:
            place = (_PENDING, row, column)
            alpha, y = coverage.alpha_at(segment, None, x, y + fraction), y + 1
            # The greater of the two. Said so, LLVM uses a masked store, which is slow on AMD.
            store(planes, place, load(planes, place) + maximum(alpha - load(planes, place), 0))
    for patch in range(listed - first if first else 0):
        for field in range(patches.shape[1]):
            patches[patch, field] = patches[first + patch, field]
    return listed - first


@inline
def _deposit_pending(
    planes: Floats, patches: Integers, first: int, stop: int, color: Floats, glazes: Choice
) -> None:
    """Deposit some patches of the pending plane, and clear them."""
    for patch in range(np.uint64(first), np.uint64(stop)):
        column, ink = patches[patch, _COLUMN], color_of(color, patches[patch, _VERTEX])
        for row in range(patches[patch, _FIRST_ROW], patches[patch, _STOP_ROW]):
            _deposit(planes, row, column, load(planes, (_PENDING, row, column)), ink, glazes)
            store(planes, (_PENDING, row, column), spread(np.float32(0)))


@inline
def _deposit(
    planes: Floats, row: int, column: int, alpha: Lanes, color: Color, glazes: Choice
) -> None:
    clear = load(planes, (_CLEAR, row, column)) * (1 - alpha)
    # Flushed to zero well before it turns subnormal, which is slow on some CPUs.
    store(planes, (_CLEAR, row, column), where(clear > 1e-6, clear, 0))
    if len(planes) > _RED:
        for channel in range(3):
            place = (_RED + channel, row, column)
            beneath = load(planes, place)
            if glazes is None:
                store(planes, place, beneath + (color[channel] - beneath) * alpha)
            else:
                store(planes, place, glazed(beneath, color[channel] * alpha, color[channel]))
