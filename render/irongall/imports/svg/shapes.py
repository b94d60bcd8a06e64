"""Walks an SVG's tree as a browser does, and lists each shape with its paint and its clip."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar
from xml.etree.ElementTree import Element

import numpy as np
import shapely
import svgelements

from irongall.core.page import Box
from irongall.imports.pen_strokes import MAX_POINTS
from irongall.imports.svg import outlines, units
from irongall.imports.svg.document import TOO_DETAILED, Document, Unusable
from irongall.imports.svg.markers import marker_places
from irongall.imports.svg.outlines import Region, Segments, box_region, polylines
from irongall.imports.svg.paints import paint_of
from irongall.imports.svg.styles import INITIAL, Cascade, Rgba, Style
from irongall.imports.svg.units import Units
from irongall.kernels.arrays import Floats

Value = TypeVar("Value")

_WINDOW = Units(1000.0, 1000.0)  # Stands in for the browser's, if the file gives no size.
_MOST_WORK = 10 * MAX_POINTS  # Elements and segments visited, with clips and masks.
_GROUPS = ("g", "a", "switch", "use", "svg")
_NOT_DRAWN = {
    "text": "its text is left out. Convert any text to paths",
    "image": "its images are left out. Trace them as paths",
    "foreignObject": "its HTML is left out",
}
_ANIMATIONS = ("animate", "animateTransform", "animateMotion", "set")
_LUMINANCE = (0.2125, 0.7154, 0.0721)
_LEAST_MASK = 0.1  # What a mask must let through for a shape to count as showing.


class Painted(NamedTuple):
    """One shape as it is painted on the page."""

    segments: Segments
    matrix: Floats  # from its own coordinates to the page's
    style: Style
    fill: Rgba | None
    stroke: Rgba | None
    width: float  # of the stroke, in its own coordinates
    dashes: tuple[float, ...]  # the offset, and then the lengths; or nothing
    clip: Region | None


class _Context(NamedTuple):
    """What an element takes from those around it."""

    style: Style
    units: Units
    matrix: Floats
    clip: Region | None = None
    opacity: float = 1.0
    entered: tuple[Element, ...] = ()  # so that a reference to one of them is not followed
    is_geometry: bool = False  # Only the bare outlines are wanted, for a clip or a bounding box.

    def clipped(self, region: Region) -> "_Context":
        clip = region if self.clip is None else shapely.intersection(self.clip, region)
        return self._replace(clip=clip)

    def moved(self, matrix: Floats) -> "_Context":
        return self._replace(matrix=self.matrix @ matrix)


class Page:
    """A document's painted `shapes`, lowest first, and its `box` if it states a size."""

    def __init__(self, document: Document) -> None:
        self._document, self._cascade, self._work = document, Cascade(document), 0
        if any(each.tag in _ANIMATIONS for each in document.root.iter()):
            document.notice("it is drawn without its animation")
        self.box = self._page_box(self._cascade.style_in_place(document.root))
        self.shapes = list(self._visit(document.root, _Context(INITIAL, _WINDOW, np.eye(3))))

    def _page_box(self, style: Style) -> Box | None:
        view = units.view_box(style.get("viewBox", ""))
        width, height = (
            self._read(style, side, Units(0, 0).x, 0.0) for side in ("width", "height")
        )
        if view:  # A side that is left to the window follows the viewBox.
            width = width or (height * view.width / view.height if height else view.width)
            height = height or width * view.height / view.width
        return Box(0.0, 0.0, width, height) if width > 0 and height > 0 else None

    def _visit(self, element: Element, outer: _Context) -> Iterator[Painted]:
        self._spend(1)
        style = self._cascade.style(element, outer.style)
        if style.get("display") == "none" or element in outer.entered or not _is_offered(element):
            return
        if element.tag in _NOT_DRAWN and style["visibility"] == "visible":
            self._document.notice(_NOT_DRAWN[element.tag])
        if element.tag not in (*_GROUPS, *outlines.SHAPES):
            return
        if style.get("filter", "none") != "none" or "mix-blend-mode" in style:
            self._document.notice("it is drawn without its filters and blending")
        context = self._entering(element, style, outer)
        context = context.moved(self._transform(element, context))
        yield from self._content(element, self._cut(element, context))

    def _entering(self, element: Element, style: Style, outer: _Context) -> _Context:
        em = self._read(style, "font-size", outer.units.font_size, outer.units.em, quietly=True)
        opacity = min(max(self._read(style, "opacity", units.share, 1.0), 0.0), 1.0)
        return outer._replace(
            style=style | {"font-size": repr(em)},
            units=outer.units._replace(em=em),
            opacity=outer.opacity * opacity,
            entered=(*outer.entered, element),
        )

    def _content(self, element: Element, context: _Context) -> Iterator[Painted]:
        if element.tag in outlines.SHAPES:
            yield from self._shape(element, context)
        elif element.tag == "use":
            yield from self._use(element, context)
        elif element is self._document.root:
            yield from self._viewport(element, context, self.box)
        elif element.tag == "svg":
            yield from self._viewport(element, context, self._box(context.style, context.units))
        elif element.tag == "switch":
            drawable = (*_GROUPS, *outlines.SHAPES, *_NOT_DRAWN)
            for child in [each for each in element if each.tag in drawable and _is_offered(each)][
                :1
            ]:
                yield from self._visit(child, context)
        else:
            yield from self._children(element, context)

    def _children(self, element: Element, context: _Context) -> Iterator[Painted]:
        for child in element:
            yield from self._visit(child, context)

    def _use(self, element: Element, context: _Context) -> Iterator[Painted]:
        used = self._document.linked(element)
        if used is None or used in context.entered:
            return
        if used.tag not in ("symbol", "svg"):
            yield from self._visit(used, context)
            return
        style = self._cascade.style(used, context.style)
        style |= {
            side: context.style[side] for side in ("width", "height") if side in context.style
        }
        inner = self._entering(used, style, context)
        has_no_size = self.box is None and not {"width", "height", "viewBox"} & style.keys()
        yield from self._viewport(
            used, inner, None if has_no_size else self._box(style, inner.units)
        )

    def _viewport(self, element: Element, context: _Context, port: Box | None) -> Iterator[Painted]:
        """The children of an <svg>, a <symbol> or a <marker>, fitted to a box and cut off at it."""
        if port:
            if min(port[2:]) <= 0:
                return
            overflows = context.style.get("overflow") in ("visible", "auto")
            if element is self._document.root or not overflows:
                context = context.clipped(box_region(port, context.matrix))
            view = units.view_box(context.style.get("viewBox", "")) or port._replace(left=0, top=0)
            context = context.moved(
                units.fitting(view, port, element.get("preserveAspectRatio", ""))
            )
            context = context._replace(units=Units(view.width, view.height, context.units.em))
        yield from self._children(element, context)

    def _shape(self, element: Element, context: _Context) -> Iterator[Painted]:
        style, path = context.style, svgelements.Path()
        try:
            outlines.read_shape(element.tag, style, context.units, path)
        except (ValueError, TypeError, AttributeError, IndexError):  # svgelements raises any.
            self._document.notice(f"a <{element.tag}> has a fault, and is drawn only up to it")
        segments = [each for each in path if each.end is not None]
        self._spend(len(segments))
        if style["visibility"] != "visible" or not segments:
            return
        if not isinstance(segments[0], svgelements.Move):
            return
        fill, stroke = (self._paint(name, context) for name in ("fill", "stroke"))
        width = self._read(style, "stroke-width", context.units.size, 1.0)
        fill, stroke = None if element.tag == "line" else fill, stroke if width > 0 else None
        if fill or stroke or context.is_geometry:
            dashes = self._read(style, "stroke-dasharray", lambda text: _dashes(text, context), ())
            yield Painted(
                segments, context.matrix, style, fill, stroke, width, dashes, context.clip
            )
        if element.tag in ("path", "line", "polyline", "polygon") and not context.is_geometry:
            yield from self._markers(segments, width, context)

    def _paint(self, name: str, context: _Context) -> Rgba | None:
        color = paint_of(context.style[name], context.style, self._document, self._cascade)
        own = min(self._read(context.style, f"{name}-opacity", units.share, 1.0), 1.0)
        alpha = color[3] * own * context.opacity if color else 0.0
        return (*color[:3], alpha) if color and alpha > 0 else None

    def _markers(self, segments: Segments, width: float, context: _Context) -> Iterator[Painted]:
        if all(context.style[f"marker-{which}"] == "none" for which in ("start", "mid", "end")):
            return
        for which, x, y, heading in marker_places(segments):
            marker = self._referred(context, f"marker-{which}", "marker")
            if marker is None:
                continue
            style = self._cascade.style_in_place(marker)
            style |= {f"--context-{name}": context.style[name] for name in ("fill", "stroke")}
            turns = {"auto": heading, "auto-start-reverse": heading + math.pi * (which == "start")}
            orient = style.get("orient", "0")
            turn = (
                turns[orient] if orient in turns else self._read(style, "orient", units.angle, 0.0)
            )
            scale = 1.0 if style.get("markerUnits") == "userSpaceOnUse" else width
            sides = (
                self._read(style, f"marker{side}", context.units.size, 3.0)
                for side in ("Width", "Height")
            )
            port = Box(0.0, 0.0, *sides)
            view = units.view_box(style.get("viewBox", ""))
            fit = (
                units.fitting(view, port, marker.get("preserveAspectRatio", ""))
                if view
                else np.eye(3)
            )
            tip = fit @ [
                *(self._read(style, name, context.units.size, 0.0) for name in ("refX", "refY")),
                1,
            ]
            placing = units.shift(x, y) @ units.rotation(turn) @ units.affine(scale, 0, 0, scale)
            inner = self._entering(marker, style, context).moved(placing @ units.shift(*-tip[:2]))
            yield from self._viewport(marker, inner, port)

    def _transform(self, element: Element, context: _Context) -> Floats:
        style, matrix = context.style, np.eye(3)
        if any(name in style for name in ("rotate", "scale", "translate")):
            self._document.notice(
                "CSS's rotate, scale and translate are not followed. Use transform"
            )
        if "transform" in style:
            box = Box(0.0, 0.0, context.units.width, context.units.height)
            if style.get("transform-box", "view-box") != "view-box":
                box = self._bounds(element, context)
            within = Units(box.width, box.height, context.units.em)
            x, y = self._read(style, "transform-origin", within.origin, (0.0, 0.0))
            matrix = self._read(style, "transform", within.transform, matrix)
            matrix = units.about(matrix, box.left + x, box.top + y)
        if element.tag == "use":
            return matrix @ units.shift(*self._box(style, context.units)[:2])
        return matrix

    def _cut(self, element: Element, context: _Context) -> _Context:
        """The context with an element's clip and mask applied."""
        for name, tag in (("clip-path", "clipPath"), ("mask", "mask")):
            if (cutter := self._referred(context, name, tag)) is not None:
                inner = self._entering(cutter, self._cascade.style_in_place(cutter), context)
                inner = inner._replace(clip=None, opacity=1.0, is_geometry=tag == "clipPath")
                find = self._clip_region if tag == "clipPath" else self._mask_region
                context = context.clipped(
                    find(cutter, inner, lambda c=context: self._bounds(element, c))
                )
        return context

    def _clip_region(self, clip: Element, context: _Context, bounds: Callable[[], Box]) -> Region:
        inner = context.moved(self._transform(clip, context))
        if clip.get("clipPathUnits") == "objectBoundingBox":
            inner = inner.moved(units.onto(bounds()))
        members = [each for each in clip if each.tag in (*outlines.SHAPES, "use", "text")]
        shapes = [shape for each in members for shape in self._visit(each, inner)]
        region = shapely.union_all([_area(each, each.style["clip-rule"]) for each in shapes])
        if (outer := self._referred(context, "clip-path", "clipPath")) is not None:
            entered = self._entering(outer, self._cascade.style_in_place(outer), context)
            return shapely.intersection(region, self._clip_region(outer, entered, bounds))
        return region

    def _mask_region(self, mask: Element, context: _Context, bounds: Callable[[], Box]) -> Region:
        """Where a mask lets something through. A mask that fades counts as one that does not."""
        box, region = bounds(), shapely.Polygon()
        in_box = mask.get("maskContentUnits") == "objectBoundingBox"
        by_alpha = context.style.get("mask-type") == "alpha"
        for shape in self._children(mask, context.moved(units.onto(box)) if in_box else context):
            for paint, area in ((shape.fill, _fill_area), (shape.stroke, _stroke_area)):
                if paint:
                    light = 1.0 if by_alpha else float(np.dot(paint[:3], _LUMINANCE))
                    if light * paint[3] >= _LEAST_MASK:
                        region = shapely.union(region, area(shape))
                    elif paint[3] > 1 - _LEAST_MASK:
                        region = shapely.difference(region, area(shape))
        usual = {"x": "-10%", "y": "-10%", "width": "120%", "height": "120%"} | mask.attrib
        if mask.get("maskUnits") == "userSpaceOnUse":
            limit = box_region(self._box(usual, context.units), context.matrix)
        else:
            limit = box_region(self._box(usual, Units(1, 1)), context.matrix @ units.onto(box))
        return shapely.intersection(region, limit)

    def _referred(self, context: _Context, name: str, tag: str) -> Element | None:
        """The element of some kind that a property refers to."""
        written = context.style.get(name, "none")
        if written != "none" and not written.startswith("url("):
            self._document.notice(f"{name}: {written[:60]} is not followed. Use a <{tag}>")
        found = self._document.find(written) if written.startswith("url(") else None
        return (
            found
            if found is not None and found.tag == tag and found not in context.entered
            else None
        )

    def _bounds(self, element: Element, context: _Context) -> Box:
        """The box around an element's outlines, in its own coordinates."""
        bare = context._replace(matrix=np.eye(3), clip=None, is_geometry=True)
        shapes = self._content(element, bare)
        return outlines.bounds([line for each in shapes for line in polylines(*each[:2])])

    def _box(self, style: Style, within: Units) -> Box:
        """The box that x, y, width and height give. It fills its viewport by default."""
        return Box(
            self._read(style, "x", within.x, 0.0),
            self._read(style, "y", within.y, 0.0),
            self._read(style, "width", within.x, within.width),
            self._read(style, "height", within.y, within.height),
        )

    def _read(
        self,
        style: Style,
        name: str,
        parse: Callable[[str], Value],
        default: Value,
        *,
        quietly: bool = False,
    ) -> Value:
        """A property's value. One that cannot be read gets a notice, and takes the default."""
        try:
            return default if style.get(name, "auto") == "auto" else parse(style[name])
        except ValueError:
            if not quietly:
                self._document.notice(f'{name}="{style[name][:60]}" is not understood')
            return default

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise Unusable(TOO_DETAILED)


def _is_offered(element: Element) -> bool:
    """Whether a browser that reads English meets an element's conditions."""
    languages = element.get("systemLanguage", "en").split(",")
    is_english = any(each.strip().partition("-")[0] == "en" for each in languages)
    return is_english and "requiredExtensions" not in element.attrib


def _dashes(written: str, context: _Context) -> tuple[float, ...]:
    if written == "none":
        return ()
    lengths = [context.units.size(each) for each in written.replace(",", " ").split()]
    if not lengths or min(lengths) < 0 or not sum(lengths):
        return ()
    return context.units.size(context.style["stroke-dashoffset"]), *lengths, *lengths


def _area(shape: Painted, rule: str) -> Region:
    return _within_clip(shape, outlines.filled_region(polylines(*shape[:2]), rule))


def _fill_area(shape: Painted) -> Region:
    return _area(shape, shape.style["fill-rule"])


def _stroke_area(shape: Painted) -> Region:
    own = shapely.MultiLineString(polylines(shape.segments, np.eye(3))).buffer(shape.width / 2)
    return _within_clip(shape, shapely.transform(own, lambda p: units.transformed(shape.matrix, p)))


def _within_clip(shape: Painted, region: Any) -> Region:
    return region if shape.clip is None else shapely.intersection(region, shape.clip)
