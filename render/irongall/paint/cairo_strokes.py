"""Strokes drawn by cairo itself: slow, and the reference that the ink kernel is tested against."""

from __future__ import annotations

import math
from itertools import pairwise

import cairo
import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Bytes, Floats, Integers
from irongall.paint.canvas import padded
from irongall.paint.pixels import to_planes
from irongall.paint.tiles import Tile

_THINNEST = 0.5  # Pixels. cairo loses finer lines, so they are widened and made paler to match.
_SPINDLE_VERTICES = 9


def cairo_tile(strokes: Strokes, chosen: Integers, tile: Tile) -> Bytes:
    """The chosen strokes on a tile, as planes."""
    pixels = np.zeros((tile.height, padded(tile.width)), np.uint32)
    surface = cairo.ImageSurface.create_for_data(
        pixels.data, cairo.FORMAT_ARGB32, tile.width, tile.height, pixels.strides[0]
    )
    context = cairo.Context(surface)
    context.translate(-tile.left, -tile.top)
    _stroke(context, strokes, chosen, tile.scale)
    surface.finish()
    return to_planes(pixels)


def _stroke(
    context: cairo.Context[cairo.ImageSurface], strokes: Strokes, chosen: Integers, scale: float
) -> None:
    """Draw the chosen strokes on a context whose units are pixels."""
    context.set_line_cap(cairo.LINE_CAP_ROUND)
    context.set_line_join(cairo.LINE_JOIN_ROUND)
    context.set_tolerance(0.01)
    colors = np.broadcast_to(strokes.color, (len(strokes.point), 3))
    for stroke in chosen:
        vertices = slice(strokes.starts[stroke], strokes.starts[stroke + 1])
        point, true_width = strokes.point[vertices] * scale, strokes.width[vertices] * scale
        ink = np.column_stack([colors[vertices], strokes.opacity[vertices]])
        if strokes.pointed and len(point) == 2:
            point, true_width, ink = (
                np.linspace(ends[0], ends[1], _SPINDLE_VERTICES)
                for ends in (point, true_width, ink)
            )
            true_width *= 1 - strokes.pointed * np.linspace(-1, 1, _SPINDLE_VERTICES) ** 2
            ink[:, :3] = ink[:, :3].mean(axis=0)
        width = np.maximum(true_width, _THINNEST)
        ink[:, 3] *= true_width / width
        if (width == width[0]).all() and (ink == ink[0]).all():
            context.set_source_rgba(*ink[0])
            context.set_line_width(width[0])
            for x, y in point:
                context.line_to(x, y)
            context.stroke()
        else:
            _fill_varying(context, point, width / 2, ink)


def _fill_varying(
    context: cairo.Context[cairo.ImageSurface], point: Floats, radius: Floats, ink: Floats
) -> None:
    """Fill the whole outline once, from a source on which each segment has laid its own ink."""
    segments = list(pairwise(range(len(point))))
    margin = radius.max() + 2
    corner, far_corner = np.floor(point.min(axis=0) - margin), np.ceil(point.max(axis=0) + margin)
    context.save()
    context.rectangle(*corner, *(far_corner - corner))
    context.clip()
    context.push_group()
    context.set_operator(cairo.OPERATOR_SOURCE)
    # Round ends first, then square ones on top, so that no segment's end hides its neighbour.
    for cap in (cairo.LINE_CAP_ROUND, cairo.LINE_CAP_BUTT):
        context.set_line_cap(cap)
        for i, j in segments:
            shading = cairo.LinearGradient(*point[i], *point[j])
            red, green, blue = (ink[i, :3] + ink[j, :3]) / 2
            shading.add_color_stop_rgba(0, red, green, blue, ink[i, 3])
            shading.add_color_stop_rgba(1, red, green, blue, ink[j, 3])
            context.set_source(shading)
            context.set_line_width(2 * max(radius[i], radius[j]) + 3)
            context.move_to(*point[i])
            context.line_to(*point[j])
            context.stroke()
    context.pop_group_to_source()
    for i, j in segments:
        heading = math.atan2(point[j, 1] - point[i, 1], point[j, 0] - point[i, 0])
        one_side, other_side = heading + math.pi / 2, heading - math.pi / 2
        context.new_sub_path()
        context.arc(point[i, 0], point[i, 1], radius[i], one_side, other_side)
        context.arc(point[j, 0], point[j, 1], radius[j], other_side, one_side)
        context.close_path()
    context.fill()
    context.restore()
