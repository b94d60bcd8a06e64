"""Lays strokes into a tile of floats.

cairo is slow on many short strokes and loses hairlines and faint ink to 8-bit rounding. Here a
pixel gets the share of its area that a stroke covers, so tone does not depend on the picture's
size. Each pixel is computed from its place on the page alone, so tiles meet without seams.
"""

import math
from typing import NamedTuple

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
    minimum,
    spread,
    sqrt,
    store,
    where,
)
from irongall.paint.canvas import COVER, GLAZE, Ink, glazed
from irongall.paint.tiles import Tile

# The planes of a tile's float buffer. A single ink that covers needs only the first two.
_PENDING = 0  # the stroke being laid, gathered so that its joints are inked once
_CLEAR = 1  # the share of what lies beneath that still shows
_RED = 2  # then green and blue, premultiplied

# Columns of a table of pending patches, each eight pixels wide, that are not yet deposited.
_COLUMN, _FIRST_ROW, _STOP_ROW, _VERTEX = range(4)

_Color = tuple[float, float, float]
_Glazes = bool | None  # None for no, which numba compiles by itself and without the test.


class _Segment(NamedTuple):
    """One straight piece of a stroke, in pixels of the page."""

    x: float
    y: float
    along_x: float  # unit vector
    along_y: float
    length: float
    radius: float  # at its start
    radius_gain: float  # from start to end
    pointed: float
    opacity: float
    opacity_gain: float
    reach: float  # no pixel center farther from its axis is touched


def ink_tile(strokes: Strokes, chosen: Integers, tile: Tile, blend: int = COVER) -> Ink:
    """The chosen strokes, laid in that order. Each covers those before it, unless they glaze."""
    plane_count = _RED if len(strokes.color) == 1 and blend != GLAZE else _RED + 3
    # The spare columns take the lanes that run past either edge.
    planes = np.zeros((plane_count, tile.height, tile.width + 2 * LANES), np.float32)
    planes[_CLEAR] = 1
    patches = np.empty((_most_patches(strokes, chosen, tile), 4), np.int32)
    _lay_strokes(planes, strokes, chosen, tile, patches, blend == GLAZE or None)
    return Ink(planes[_CLEAR:], strokes.color[0], LANES)


@kernel
def _most_patches(strokes: Strokes, chosen: Integers, tile: Tile) -> int:
    starts, point, width, most = strokes.starts, strokes.point, strokes.width, 0.0
    for stroke in chosen:
        across = 0.0
        for i in range(np.uint64(starts[stroke]), np.uint64(starts[stroke + 1] - 1)):
            j = i + np.uint64(1)
            span = (abs(point[j, 0] - point[i, 0]) + max(width[i], width[j], 0.0)) * tile.scale
            across += (span if span < tile.width else tile.width) + 3 * LANES
        most = max(most, across)
    return int(most) // LANES + 1


@kernel
def _lay_strokes(
    planes: Floats,
    strokes: Strokes,
    chosen: Integers,
    tile: Tile,
    patches: Integers,
    glazes: _Glazes,
) -> None:
    starts, point, width, opacity, color, pointed, _ = strokes
    top, bottom = (tile.top - 1) / tile.scale, (tile.top + tile.height + 1) / tile.scale
    for stroke in chosen:
        first, last = starts[stroke], starts[stroke + 1] - 1
        if last == first + 1:
            weight = _area_correction(point, width, first, last, pointed, tile.scale)
            segment = _segment(point, width, opacity, first, weight, pointed, tile.scale)
            _lay_segment(planes, tile, segment, _color(color, first), glazes)
            continue
        weight, count = _area_correction(point, width, first, last, 0.0, tile.scale), 0
        for vertex in range(first, last):
            i, j = np.uint64(vertex), np.uint64(vertex + 1)
            y, next_y, radius = point[i, 1], point[j, 1], max(width[i], width[j]) / 2
            if max(y, next_y) + radius > top and min(y, next_y) - radius < bottom:
                segment = _segment(point, width, opacity, vertex, weight, 0.0, tile.scale)
                count = _accumulate(planes, tile, segment, vertex, patches, count)
        _deposit_pending(planes, patches, count, color, glazes)


@inline
def _segment(
    point: Floats,
    width: Floats,
    opacity: Floats,
    vertex: int,
    weight: float,
    pointed: float,
    scale: float,
) -> _Segment:
    i, j = np.uint64(vertex), np.uint64(vertex + 1)
    dx, dy = (point[j, 0] - point[i, 0]) * scale, (point[j, 1] - point[i, 1]) * scale
    length = math.sqrt(dx * dx + dy * dy)
    along_x, along_y = (dx / length, dy / length) if length > 1e-6 else (1.0, 0.0)
    radius, end_radius = width[i] * scale / 2, width[j] * scale / 2
    return _Segment(
        x=point[i, 0] * scale,
        y=point[i, 1] * scale,
        along_x=along_x,
        along_y=along_y,
        length=max(length, 1e-6),
        radius=radius,
        radius_gain=end_radius - radius,
        pointed=pointed,
        opacity=opacity[i] * weight,
        opacity_gain=(opacity[j] - opacity[i]) * weight,
        reach=max(radius, end_radius) + 0.5,
    )


@inline
def _color(color: Floats, vertex: int) -> _Color:
    i, j = (vertex, vertex + 1) if len(color) > 1 else (0, 0)
    return (
        (color[i, 0] + color[j, 0]) / 2,
        (color[i, 1] + color[j, 1]) / 2,
        (color[i, 2] + color[j, 2]) / 2,
    )


@inline
def _area_correction(
    point: Floats, width: Floats, first: int, last: int, pointed: float, scale: float
) -> float:
    """A stroke's true area over the area that `_alpha` gives it.

    The two differ at the round ends, where a hairline is smeared half a pixel too far. Left alone,
    short fine strokes would make a small picture darker than a large one.
    """
    area = excess = 0.0
    for i in range(first, last):
        dx, dy = point[i + 1, 0] - point[i, 0], point[i + 1, 1] - point[i, 1]
        area += math.sqrt(dx * dx + dy * dy) * (width[i] + width[i + 1]) / 2 * scale * scale
    area *= 1 - pointed / 3
    for end in (first, last):
        radius = width[end] * scale / 2 * (1 - pointed)
        area += math.pi / 2 * radius * radius
        thin = min(radius, 0.5)
        excess += math.pi * thin * (0.25 + thin * thin / 3 - thin / 2)
    return area / (area + excess) if area > 0 else 0.0


@inline
def _alpha(segment: _Segment, x: Lanes, y: Lanes) -> Lanes:
    """The ink on pixels whose centers are (x, y) from the segment's start."""
    ahead = x * segment.along_x + y * segment.along_y
    aside = x * segment.along_y - y * segment.along_x
    nearest = minimum(maximum(ahead, 0), segment.length)
    beyond = ahead - nearest
    distance = sqrt(aside * aside + beyond * beyond)
    share = nearest * (1 / segment.length)
    off_middle = share - 0.5
    radius = (segment.radius + share * segment.radius_gain) * (
        1 - off_middle * off_middle * (4 * segment.pointed)
    )
    # The overlap of a unit pixel with a band 2 radius wide, whose middle is `distance` away.
    covered = minimum(maximum(radius + 0.5 - distance, 0), minimum(radius + radius, 1))
    return covered * (segment.opacity + share * segment.opacity_gain)


@inline
def _lay_segment(
    planes: Floats, tile: Tile, segment: _Segment, color: _Color, glazes: _Glazes
) -> None:
    """Lay a stroke of one segment, which has no joints and so can be deposited at once."""
    left, right = _span(segment, tile)
    while left < right:
        column, first, stop, x, whole_y = _patch(segment, tile, left)
        for row in range(first, stop):
            alpha = _alpha(segment, x, _y_offset(segment, whole_y))
            _deposit(planes, row, column, alpha, color, glazes)
            whole_y += 1
        left += LANES


@inline
def _accumulate(
    planes: Floats, tile: Tile, segment: _Segment, vertex: int, patches: Integers, count: int
) -> int:
    """Gather a segment into the pending plane, and list its patches. Returns their new count."""
    left, right = _span(segment, tile)
    while left < right:
        column, first, stop, x, whole_y = _patch(segment, tile, left)
        for row in range(first, stop):
            place = (_PENDING, row, column)
            alpha, pending = _alpha(segment, x, _y_offset(segment, whole_y)), load(planes, place)
            # The greater of the two. Said so, LLVM uses a masked store, which is slow on AMD.
            store(planes, place, pending + maximum(alpha - pending, 0))
            whole_y += 1
        patch = np.uint64(count)
        patches[patch, _COLUMN], patches[patch, _VERTEX] = column, vertex
        patches[patch, _FIRST_ROW], patches[patch, _STOP_ROW] = first, stop
        left, count = left + LANES, count + 1
    return count


@inline
def _deposit_pending(
    planes: Floats, patches: Integers, count: int, color: Floats, glazes: _Glazes
) -> None:
    """Deposit the listed patches of the pending plane, and clear them."""
    for patch in range(count):
        column, ink = patches[patch, _COLUMN], _color(color, patches[patch, _VERTEX])
        for row in range(patches[patch, _FIRST_ROW], patches[patch, _STOP_ROW]):
            _deposit(planes, row, column, load(planes, (_PENDING, row, column)), ink, glazes)
            store(planes, (_PENDING, row, column), spread(np.float32(0)))


@inline
def _span(segment: _Segment, tile: Tile) -> tuple[float, float]:
    """The pixels across that a segment can touch.

    Patches are counted from the segment's own left end, so they fall alike in every tile.
    """
    run_x = segment.along_x * segment.length
    left = np.floor(segment.x + min(run_x, 0.0) - segment.reach + 0.5)
    left += LANES * max(np.floor((tile.left - left) / LANES), 0.0)
    if left <= tile.left - LANES:  # Only by rounding, from absurdly far away.
        left = tile.left
    return left, min(segment.x + max(run_x, 0.0) + segment.reach - 0.5, tile.left + tile.width)


@inline
def _patch(segment: _Segment, tile: Tile, left: float) -> tuple[int, int, int, Lanes, Lanes]:
    """Where a segment meets the eight columns of pixels from `left`.

    Returns their column, the rows that the segment can touch, their x from its start, and the first
    row's y from the whole pixel in which it starts.
    """
    run_x, run_y = segment.along_x * segment.length, segment.along_y * segment.length
    top, bottom = segment.y + min(run_y, 0.0), segment.y + max(run_y, 0.0)
    if abs(run_x) >= LANES / 2:  # Only the stretch of the axis within reach can ink them.
        slope = run_y / run_x
        middle = segment.y + (left + LANES / 2 - segment.x) * slope
        half = abs(slope) * (LANES / 2 - 0.5 + segment.reach)
        top, bottom = max(middle - half, top), min(middle + half, bottom)
    first, stop = _row(top - segment.reach, tile), _row(bottom + segment.reach, tile)
    x = lane_numbers() + (left + 0.5 - segment.x)
    whole_y = spread(np.float32(first + tile.top - np.floor(segment.y)))  # Exact in any tile.
    return int(left) - tile.left + LANES, first, stop, x, whole_y


@inline
def _y_offset(segment: _Segment, whole_y: Lanes) -> Lanes:
    """The y of a row's pixel centers, from the segment's start."""
    return whole_y + (0.5 - (segment.y - np.floor(segment.y)))


@inline
def _row(y: float, tile: Tile) -> int:
    """The tile's first row whose centers lie below y."""
    return int(min(max(y + 0.5 - tile.top, 0.0), tile.height))


@inline
def _deposit(
    planes: Floats, row: int, column: int, alpha: Lanes, color: _Color, glazes: _Glazes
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
