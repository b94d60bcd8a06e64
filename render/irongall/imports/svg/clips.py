"""The regions of the page that an element's clip and mask let through."""

from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from irongall.core.page import Box
from irongall.imports.svg import outlines, units
from irongall.imports.svg.context import Context, Painted
from irongall.imports.svg.outlines import Region, box_region, polylines
from irongall.imports.svg.units import Units

Visit = Callable[[Element, Context], Iterator[Painted]]
Bounds = Callable[[], Box]

_LUMINANCE = (0.2125, 0.7154, 0.0721)
_LEAST_MASK = 0.1  # What a mask must let through for a shape to count as showing.
_USUAL_MASK_BOX = {"x": "-10%", "y": "-10%", "width": "120%", "height": "120%"}


def cut(context: Context, visit: Visit, bounds: Bounds) -> Context:
    """An element's context with its clip and its mask applied.

    `visit` lists what an element paints, and `bounds` gives this one's bounding box.
    """
    for name, tag, region in (("clip-path", "clipPath", _clip), ("mask", "mask", _mask)):
        if (cutter := context.referred(name, tag)) is not None:
            inner = context.entering_definition(cutter)
            inner = inner._replace(clip=None, opacity=1.0, is_geometry=tag == "clipPath")
            context = context.clipped(region(cutter, inner, visit, bounds))
    return context


def _clip(clip: Element, context: Context, visit: Visit, bounds: Bounds) -> Region:
    inner = context.transformed(bounds)
    if clip.get("clipPathUnits") == "objectBoundingBox":
        inner = inner.moved(units.onto(bounds()))
    members = [each for each in clip if each.tag in (*outlines.SHAPES, "use", "text")]
    shapes = [shape for each in members for shape in visit(each, inner)]
    region = shapely.union_all([_inside(each, "clip-rule") for each in shapes])
    if (outer := context.referred("clip-path", "clipPath")) is None:
        return region
    return region & _clip(outer, context.entering_definition(outer), visit, bounds)


def _mask(mask: Element, context: Context, visit: Visit, bounds: Bounds) -> Region:
    """Where a mask lets something through. A mask that fades counts as one that does not."""
    onto_box, region = units.onto(bounds()), shapely.Polygon()
    in_box = mask.get("maskContentUnits") == "objectBoundingBox"
    inner = context.moved(onto_box) if in_box else context
    by_alpha = context.style.get("mask-type") == "alpha"
    filled = partial(_inside, rule="fill-rule")
    for shape in (shape for child in mask for shape in visit(child, inner)):
        for paint, area in ((shape.fill, filled), (shape.stroke, _stroked)):
            if paint:
                light = 1.0 if by_alpha else float(np.dot(paint[:3], _LUMINANCE))
                if light * paint[3] >= _LEAST_MASK:
                    region |= area(shape)
                elif paint[3] > 1 - _LEAST_MASK:
                    region -= area(shape)
    limit = context._replace(style=_USUAL_MASK_BOX | mask.attrib)
    if mask.get("maskUnits") != "userSpaceOnUse":
        limit = limit._replace(units=Units(1, 1)).moved(onto_box)
    return region & box_region(limit.box(), limit.matrix)


def _inside(shape: Painted, rule: str) -> Region:
    lines = polylines(shape.segments, shape.matrix)
    return _within_clip(shape, outlines.filled_region(lines, shape.style[rule]))


def _stroked(shape: Painted) -> Region:
    own = shapely.MultiLineString(polylines(shape.segments, np.eye(3))).buffer(shape.width / 2)
    return _within_clip(shape, shapely.transform(own, partial(units.transformed, shape.matrix)))


def _within_clip(shape: Painted, region: Region) -> Region:
    return region if shape.clip is None else region & shape.clip
