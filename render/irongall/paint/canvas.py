"""Planes of color, and how one mark is laid over them.

Planes are a (colors + 1, height, width) array: premultiplied colors, then alpha. They hold floats
from 0 to 1, or bytes. The arithmetic is the same, but bytes are rounded at the very steps at which
cairo rounds, which keeps 8-bit pictures with no medium exactly as they were released.
"""

from typing import Any, NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import (
    LANES,
    Lanes,
    anywhere,
    floor,
    holds_bytes,
    lane_numbers,
    load,
    maximum,
    minimum,
    store,
    where,
)
from irongall.paint.tiles import Tile

# The ways to lay a mark. A glaze adds its absorption to what is there, and hides nothing.
COVER, MULTIPLY, GLAZE = range(3)

CELL_WIDTH, CELL_HEIGHT = 4, 2  # Pixels that fill the lanes.

# Where a mark goes: its top, left, width and height, its first color's plane, and its blend.
_Placing = tuple[int, int, int, int, int, int]
_Place = tuple[int, int, int]  # A plane, a row and a column.


def blank(tile: Tile, dtype: Any, colors: int = 3) -> Array:
    """Transparent planes for a tile."""
    return np.zeros((colors + 1, tile.height, padded(tile.width)), dtype)


def padded(width: int) -> int:
    """A width in whole lanes, with room for the lanes that run past its last pixel."""
    return (width + 2 * LANES - 1) // LANES * LANES


class Ink(NamedTuple):
    """One mark on part of a tile, in a single color or in many.

    As (planes, rows, columns), its first plane is the share of what lies beneath that still shows.
    In cells it is (rows, columns, planes, lanes), and its first plane is its alpha.
    """

    planes: Array  # the first, and then any three colors
    color: Floats  # (3,) the single color, if there is only the one plane
    inset: int  # spare columns on the left


class Canvas(NamedTuple):
    """The planes of a tile that is being painted."""

    planes: Array
    tile: Tile

    def lay(self, planes: Array, part: Tile, blend: int = COVER, first: int = 0) -> None:
        """Lay planes on a part of the tile, with their colors from the plane `first` onward."""
        _lay_planes(self.planes, planes, self._placing(part, first, blend))

    def lay_ink(self, ink: Ink, part: Tile, blend: int = COVER, first: int = 0) -> None:
        _lay_ink(self.planes, ink.planes, ink.color, ink.inset, self._placing(part, first, blend))

    def _placing(self, part: Tile, first: int, blend: int) -> _Placing:
        top, left = part.top - self.tile.top, part.left - self.tile.left
        return top, left, part.width, part.height, first, blend


@kernel
def _lay_ink(canvas: Array, ink: Array, color: Floats, inset: int, placing: _Placing) -> None:
    top, left, width, height, first, blend = placing
    full, is_single = _full(canvas), ink.shape[0 if ink.ndim == 3 else 2] == 1
    for row in range(height):
        for x in range(0, width, LANES):
            clear = where(lane_numbers() < width - x, _read_ink(ink, (0, row, inset + x), 1), 1)
            if not anywhere(clear < 1):
                continue
            alpha = _rounded(canvas, full - full * clear)
            for channel in range(3):
                if is_single:
                    level = full * color[channel] - full * color[channel] * clear
                else:
                    level = _read_ink(ink, (1 + channel, row, inset + x), full)
                    level = where(clear < 1, level, 0)
                place = (first + channel, top + row, left + x)
                _blend(canvas, place, _rounded(canvas, level), alpha, blend)
            _blend_alpha(canvas, (first + 3, top + row, left + x), alpha, blend)


@kernel
def _lay_planes(canvas: Array, planes: Array, placing: _Placing) -> None:
    top, left, width, height, first, blend = placing
    colors, full = len(planes) - 1, _full(canvas)
    for row in range(height):
        for x in range(0, width, LANES):
            is_inside = lane_numbers() < width - x
            alpha = where(is_inside, _read(planes, (colors, row, x), full), 0)
            for channel in range(colors):
                level = where(is_inside, _read(planes, (channel, row, x), full), 0)
                _blend(canvas, (first + channel, top + row, left + x), level, alpha, blend)
            _blend_alpha(canvas, (first + colors, top + row, left + x), alpha, blend)


@inline
def glazed(beneath: Lanes, absorption: Lanes, lightest: Lanes) -> Lanes:
    """One absorption over another. An ink that is lighter than the paper lightens only so far."""
    return maximum(beneath + absorption * (1 - beneath), minimum(minimum(beneath, lightest), 0))


@inline
def _blend(canvas: Array, place: _Place, level: Lanes, alpha: Lanes, blend: int) -> None:
    """Lay one premultiplied channel, in the canvas's own range. With no ink, it changes no bit."""
    beneath, full = load(canvas, place), _full(canvas)
    if blend == GLAZE:
        level = glazed(beneath, level, level)
    else:
        if blend == MULTIPLY:
            bare = full - load(canvas, (len(canvas) - 1, place[1], place[2]))
            level = _product(canvas, level, bare) + _product(canvas, level, beneath)
        level += _product(canvas, beneath, full - alpha)
    store(canvas, place, minimum(level, full) if holds_bytes(canvas) else level)


@inline
def _blend_alpha(canvas: Array, place: _Place, alpha: Lanes, blend: int) -> None:
    """Lay a mark's alpha, if the plane after its colors is the last."""
    if place[0] == len(canvas) - 1 and blend != GLAZE:
        _blend(canvas, place, alpha, alpha, blend)


@inline
def _full(planes: Array) -> np.float32:
    return np.float32(255 if holds_bytes(planes) else 1)


@inline
def _read(planes: Array, place: _Place, full: Any) -> Lanes:
    """Eight values, scaled to run from 0 to `full`."""
    return load(planes, place) * (full / _full(planes))


@inline
def _read_ink(ink: Array, place: _Place, full: Any) -> Lanes:
    """The same from either layout of an `Ink`."""
    if ink.ndim == 3:
        return _read(ink, place, full)
    plane, y, x = place
    row, column = np.uint64(y) // np.uint64(CELL_HEIGHT), np.uint64(x) // np.uint64(CELL_WIDTH)
    lane = y % CELL_HEIGHT * CELL_WIDTH
    left = load(ink, (row, column, plane, lane))
    right = load(ink, (row, column + np.uint64(1), plane, lane - CELL_WIDTH))
    values = where(lane_numbers() < CELL_WIDTH, left, right)
    return (values if plane else 1 - values) * full


@inline
def _product(canvas: Array, first: Lanes, second: Lanes) -> Lanes:
    return _rounded(canvas, first * second * (1 / _full(canvas)))


@inline
def _rounded(canvas: Array, level: Lanes) -> Lanes:
    return floor(level + 0.5) if holds_bytes(canvas) else level
