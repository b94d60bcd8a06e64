"""Lays strokes into a tile of floats.

cairo is slow on many short strokes and loses hairlines and faint ink to 8-bit rounding. Here a
pixel gets the share of its area that a stroke covers, so tone does not depend on the picture's
size. Each pixel is computed from its place on the page alone, so tiles meet without seams.

A batch of segments is worked out, then cut into patches, and then inked. Were each segment taken
through all three, the CPU would learn too late how long each loop is, and would mostly wait.
"""

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import (
    LANES,
    Lanes,
    lane_numbers,
    load,
    maximum,
    prefetch,
    spread,
    store,
    where,
)
from irongall.paint import coverage
from irongall.paint.canvas import COVER, GLAZE, Ink, glazed
from irongall.paint.coverage import BOTTOM, LEFT, REACH, RIGHT, SLOPE, SWAY, TOP, Y_FRACTION, X, Y
from irongall.paint.tiles import RUN_SEGMENTS, Runs, Tile

# The planes of a tile's float buffer. A single ink that covers needs only the first two.
_PENDING = 0  # the stroke being laid, gathered so that its joints are inked once
_CLEAR = 1  # the share of what lies beneath that still shows
_RED = 2  # then green and blue, premultiplied

# Columns of a table of patches, each eight pixels wide. _SEGMENT is a place in the batch.
_COLUMN, _FIRST_ROW, _STOP_ROW, _VERTEX, _SEGMENT, _STROKE = range(6)
_BATCH = 96  # Segments.

_Color = tuple[float, float, float]
_Choice = bool | None  # None for no, which numba compiles by itself and without the test.


def ink_tile(strokes: Strokes, runs: Runs, chosen: Integers, tile: Tile, blend: int = COVER) -> Ink:
    """The chosen runs, laid in that order. Each covers those before it, unless they glaze."""
    plane_count = _RED if len(strokes.color) == 1 and blend != GLAZE else _RED + 3
    # The spare columns take the lanes that run past either edge.
    planes = np.zeros((plane_count, tile.height, tile.width + 2 * LANES), np.float32)
    planes[_CLEAR] = 1
    _lay_strokes(planes, strokes, runs, chosen, tile, blend == GLAZE or None)
    return Ink(planes[_CLEAR:], strokes.color[0], LANES)


@kernel
def _lay_strokes(
    planes: Floats, strokes: Strokes, runs: Runs, chosen: Integers, tile: Tile, glazes: _Choice
) -> None:
    table = np.zeros((coverage.ROWS, _BATCH + RUN_SEGMENTS))
    single, owners = table.astype(np.float32), np.empty((table.shape[1], 2), np.int64)
    batch_patches = len(owners) * _most_patches(tile)
    patches = np.empty((2 * batch_patches, 6), np.int64)
    taken = pending = 0  # Runs; and patches of a stroke that the last batch did not finish.
    while taken < len(chosen):
        taken, count = _take_batch(table, owners, strokes, runs, chosen, taken, tile)
        coverage.work_out(table, single, count, tile.scale)
        if pending + batch_patches > len(patches):
            patches = np.concatenate((patches, patches))
        listed = _list_patches(patches, pending, table, owners, count, tile)
        pending = _ink_patches(
            planes, patches, pending, listed, table, single, strokes, tile, glazes
        )
    _deposit_pending(planes, patches, 0, pending, strokes.color, glazes)


@inline
def _most_patches(tile: Tile) -> int:
    """That one segment can have."""
    return tile.width // LANES + 3


@inline
def _take_batch(
    table: Floats,
    owners: Integers,
    strokes: Strokes,
    runs: Runs,
    chosen: Integers,
    taken: int,
    tile: Tile,
) -> tuple[int, int]:
    """Note the next segments that come near the tile's rows, each with its stroke and its vertex.

    Returns how many runs have now been taken, and how many segments these are.
    """
    top, bottom = (tile.top - 1) / tile.scale, (tile.top + tile.height + 1) / tile.scale
    point, width, count = strokes.point, strokes.width, 0
    while taken < len(chosen) and count < _BATCH:
        _fetch_ahead(strokes, runs, chosen, taken)
        run = np.uint64(chosen[taken])
        stroke = np.uint64(runs.stroke[run])
        for vertex in range(runs.first[run], runs.last[run]):
            i, j = np.uint64(vertex), np.uint64(vertex + 1)
            coverage.note_segment(table, count, strokes, vertex, runs.weight[stroke])
            owners[np.uint64(count), 0], owners[np.uint64(count), 1] = stroke, vertex
            y, next_y, radius = point[i, 1], point[j, 1], max(width[i], width[j]) / 2
            count += (max(y, next_y) + radius > top) & (min(y, next_y) - radius < bottom)
        taken += 1
    return taken, count


@inline
def _fetch_ahead(strokes: Strokes, runs: Runs, chosen: Integers, taken: int) -> None:
    """A tile's runs lie scattered in memory, so ask for those that will soon be wanted."""
    later, sooner = (
        chosen[min(taken + 16, len(chosen) - 1)],
        chosen[min(taken + 8, len(chosen) - 1)],
    )
    prefetch(runs.first, (later,))
    prefetch(runs.last, (later,))
    prefetch(runs.stroke, (later,))
    prefetch(runs.weight, (runs.stroke[sooner],))
    prefetch(strokes.starts, (runs.stroke[sooner],))
    first, last = runs.first[sooner], runs.last[sooner]
    for vertex in (first, (first + last) // 2, last):
        prefetch(strokes.point, (vertex, 0))
        prefetch(strokes.color, (vertex * (len(strokes.color) > 1), 0))
        prefetch(strokes.width, (vertex,))
        prefetch(strokes.opacity, (vertex,))


@inline
def _list_patches(
    patches: Integers, listed: int, table: Floats, owners: Integers, count: int, tile: Tile
) -> int:
    """Add the patches of a batch to those already listed. Returns how many there now are.

    They are counted from each segment's own left end, so they fall alike in every tile.
    """
    for i in range(np.uint64(count)):
        left, right = table[LEFT, i], min(table[RIGHT, i], tile.left + tile.width)
        if left <= tile.left - LANES:
            left += LANES * np.floor((tile.left - left) / LANES)
            left = left if left > tile.left - LANES else tile.left  # From absurdly far away.
        while left < right:
            middle = table[Y, i] + (left + LANES / 2 - table[X, i]) * table[SLOPE, i]
            top = max(middle - table[SWAY, i], table[TOP, i]) - table[REACH, i]
            bottom = min(middle + table[SWAY, i], table[BOTTOM, i]) + table[REACH, i]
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
    table: Floats,
    single: Floats,
    strokes: Strokes,
    tile: Tile,
    glazes: _Choice,
) -> int:
    """Ink the patches after those that are pending. The last stroke's are left so, and counted."""
    first = 0  # of the pending ones
    for patch in range(pending, listed):
        at = np.uint64(patch)
        stroke, i = np.uint64(patches[at, _STROKE]), np.uint64(patches[at, _SEGMENT])
        if first < patch and patches[np.uint64(first), _STROKE] != patches[at, _STROKE]:
            _deposit_pending(planes, patches, first, patch, strokes.color, glazes)
            first = patch
        column, rows = patches[at, _COLUMN], range(patches[at, _FIRST_ROW], patches[at, _STOP_ROW])
        segment, fraction = coverage.segment_in(single, int(i)), single[Y_FRACTION, i]
        x = lane_numbers() + (column + tile.left - LANES + 0.5 - table[X, i])
        # From the whole pixel in which it starts, which is exact in any tile.
        y = spread(np.float32(patches[at, _FIRST_ROW] + tile.top - np.floor(table[Y, i])))
        if strokes.starts[stroke + np.uint64(1)] - strokes.starts[stroke] == 2:  # It has no joints.
            ink, first = _color(strokes.color, patches[at, _VERTEX]), patch + 1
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
    planes: Floats, patches: Integers, first: int, stop: int, color: Floats, glazes: _Choice
) -> None:
    """Deposit some patches of the pending plane, and clear them."""
    for patch in range(np.uint64(first), np.uint64(stop)):
        column, ink = patches[patch, _COLUMN], _color(color, patches[patch, _VERTEX])
        for row in range(patches[patch, _FIRST_ROW], patches[patch, _STOP_ROW]):
            _deposit(planes, row, column, load(planes, (_PENDING, row, column)), ink, glazes)
            store(planes, (_PENDING, row, column), spread(np.float32(0)))


@inline
def _color(color: Floats, vertex: int) -> _Color:
    i, j = np.uint64(vertex * (len(color) > 1)), np.uint64((vertex + 1) * (len(color) > 1))
    half = np.float32(0.5)
    return (
        (color[i, 0] + color[j, 0]) * half,
        (color[i, 1] + color[j, 1]) * half,
        (color[i, 2] + color[j, 2]) * half,
    )


@inline
def _deposit(
    planes: Floats, row: int, column: int, alpha: Lanes, color: _Color, glazes: _Choice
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
