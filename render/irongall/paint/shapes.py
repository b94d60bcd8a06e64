"""Outlines filled by cairo."""

import math
from typing import NamedTuple

import cairo

from irongall.core.marks import CURVE, MOVE, Outline
from irongall.paint.tiles import Tile


class Stencil(NamedTuple):
    """An outline's coverage of part of a tile, and where that part lies on the page."""

    mask: cairo.ImageSurface
    left: int
    top: int


def pixel_bounds(outline: Outline, scale: float) -> tuple[int, int, int, int]:
    """The left, top, right and bottom of the pixels that an outline may touch."""
    left, top, right, bottom = outline.bounds
    return (
        math.floor(left * scale),
        math.floor(top * scale),
        math.ceil(right * scale) + 1,
        math.ceil(bottom * scale) + 1,
    )


def stencil(outline: Outline, tile: Tile) -> Stencil:
    """An outline's coverage of a tile, which its bounds must overlap."""
    left, top, right, bottom = pixel_bounds(outline, tile.scale)
    left, top = max(left, tile.left), max(top, tile.top)
    right, bottom = min(right, tile.left + tile.width), min(bottom, tile.top + tile.height)
    mask = cairo.ImageSurface(cairo.FORMAT_A8, right - left, bottom - top)
    context = cairo.Context(mask)
    context.set_tolerance(0.02)
    # cairo's fixed point wraps beyond eight million pixels.
    points = iter((outline.point * tile.scale - (left, top)).clip(-4e6, 4e6).tolist())
    for verb in outline.verbs:
        if verb == CURVE:
            context.curve_to(*next(points), *next(points), *next(points))
        else:
            (context.move_to if verb == MOVE else context.line_to)(*next(points))
    context.fill()
    return Stencil(mask, left, top)
