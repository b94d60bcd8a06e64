"""The regions of the page that an element's clip and mask let through."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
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
_IN_A_CLIP = (*outlines.SHAPES, "use", "text")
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
    region = _content(clip, inner, visit)
    if (outer := context.referred("clip-path", "clipPath")) is None:
        return region
    return region & _clip(outer, context.entering_definition(outer), visit, bounds)


def _mask(mask: Element, context: Context, visit: Visit, bounds: Bounds) -> Region:
    onto_box = units.onto(bounds())
    in_box = mask.get("maskContentUnits") == "objectBoundingBox"
    limit = context._replace(style=_USUAL_MASK_BOX | mask.attrib)
    if mask.get("maskUnits") != "userSpaceOnUse":
        limit = limit._replace(units=Units(1, 1)).moved(onto_box)
    region = _content(mask, context.moved(onto_box) if in_box else context, visit)
    return region & box_region(limit.box(), limit.matrix)


def _content(cutter: Element, context: Context, visit: Visit) -> Region:
    """What the children of a clip or a mask let through. It is found once, however often used."""
    key = (cutter, context.units)
    if key not in context.regions:
        own = context._replace(matrix=np.eye(3))
        members = [each for each in cutter if cutter.tag == "mask" or each.tag in _IN_A_CLIP]
        shapes = [shape for each in members for shape in visit(each, own)]
        if cutter.tag == "mask":
            context.regions[key] = _lit(shapes, context.style.get("mask-type") == "alpha")
        else:
            context.regions[key] = shapely.union_all([_inside(s, "clip-rule") for s in shapes])
    moved = shapely.transform(context.regions[key], partial(units.transformed, context.matrix))
    return shapely.make_valid(moved)


def _lit(shapes: list[Painted], by_alpha: bool) -> Region:
    """Where a mask's shapes leave it light. A mask that fades counts as one that does not."""
    areas, filled = [], partial(_inside, rule="fill-rule")
    for shape in shapes:
        for paint, area in ((shape.fill, filled), (shape.stroke, _stroked)):
            if paint:
                light = 1.0 if by_alpha else float(np.dot(paint[:3], _LUMINANCE))
                is_light = light * paint[3] >= _LEAST_MASK
                if is_light or paint[3] > 1 - _LEAST_MASK:
                    areas.append((is_light, area(shape)))
    region = shapely.Polygon()
    for is_light, run in groupby(areas, key=itemgetter(0)):
        together = shapely.union_all([each for _, each in run])
        region = region | together if is_light else region - together
    return region


def _inside(shape: Painted, rule: str) -> Region:
    lines = polylines(shape.segments, shape.matrix)
    return _within_clip(shape, outlines.filled_region(lines, shape.style[rule]))


def _stroked(shape: Painted) -> Region:
    own = shapely.MultiLineString(polylines(shape.segments, np.eye(3))).buffer(shape.width / 2)
    return _within_clip(shape, shapely.transform(own, partial(units.transformed, shape.matrix)))


def _within_clip(shape: Painted, region: Region) -> Region:
    return region if shape.clip is None else region & shape.clip
