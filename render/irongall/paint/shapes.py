"""Outlines filled by cairo."""

import math
from typing import NamedTuple

import cairo
import numpy as np

from irongall.core.marks import CURVE, MOVE, Outline
from irongall.kernels.arrays import Bytes
from irongall.paint.canvas import blank
from irongall.paint.tiles import Tile


class Stencil(NamedTuple):
    """An outline on the part of a tile that it touches."""

    clear: Bytes  # one plane: the share of each pixel that it leaves uncovered
    part: Tile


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
    part = Tile(left, top, right - left, bottom - top, tile.scale)
    plane = blank(part, np.uint8, colors=0)
    mask = cairo.ImageSurface.create_for_data(
        plane.data, cairo.FORMAT_A8, part.width, part.height, plane.shape[2]
    )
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
    mask.finish()
    return Stencil(np.invert(plane, plane), part)
