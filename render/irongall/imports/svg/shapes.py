"""Walks an SVG's tree as a browser does, and lists each shape with its paint and its clip."""

from collections.abc import Iterator
from functools import partial
from xml.etree.ElementTree import Element

import numpy as np
import shapely
import svgelements

from irongall.core.page import Box
from irongall.imports.pen_strokes import MAX_POINTS
from irongall.imports.svg import outlines, units
from irongall.imports.svg.clips import cut
from irongall.imports.svg.context import OPAQUE, Context, Painted
from irongall.imports.svg.document import TOO_DETAILED, Document, Unusable
from irongall.imports.svg.markers import markers_of
from irongall.imports.svg.outlines import Segments, box_region, polylines
from irongall.imports.svg.paints import paint_of
from irongall.imports.svg.styles import INITIAL, Cascade, Rgba, color_of
from irongall.imports.svg.units import Units

_WINDOW = Units(1000.0, 1000.0)  # Stands in for the browser's, if the file gives no size.
_MOST_WORK = 10 * MAX_POINTS  # Elements and segments visited, with clips and masks.
_CLIP_PER_WORK = 25  # Points of a clip, which cost as much to apply as one segment does.
_DRAWN = ("g", "a", "switch", "use", "svg", *outlines.SHAPES)
_NOT_DRAWN = {
    "text": "its text is left out. Convert any text to paths",
    "image": "its images are left out. Trace them as paths",
    "foreignObject": "its HTML is left out",
}
_ANIMATIONS = ("animate", "animateTransform", "animateMotion", "set")
_SIDES = ("width", "height")
_SOLID: tuple[float, ...] = ()


class Page:
    """A document's painted `shapes`, lowest first, and its `box` if it states a size."""

    def __init__(self, document: Document) -> None:
        self._document, self._work = document, 0
        if any(each.tag in _ANIMATIONS for each in document.root.iter()):
            document.notice("it is drawn without its animation")
        window = Context(document, Cascade(document), {}, INITIAL, _WINDOW, np.eye(3))
        root = window.entering_definition(document.root)
        self.box = _page_box(root)
        self.shapes = [*_background(root, self.box), *self._visit(document.root, window)]

    def _visit(self, element: Element, outer: Context) -> Iterator[Painted]:
        self._spend(1)
        style = outer.cascade.style(element, outer.style)
        if style.get("display") == "none" or element in outer.entered or not _is_offered(element):
            return
        if element.tag in _NOT_DRAWN and style["visibility"] == "visible":
            self._document.notice(_NOT_DRAWN[element.tag])
        if element.tag not in _DRAWN:
            return
        if (
            style.get("filter", "none") != "none"
            or style.get("mix-blend-mode", "normal") != "normal"
        ):
            self._document.notice("it is drawn without its filters and blending")
        context = outer.entering(element, style)
        if element is self._document.root and self.box:  # It turns about its middle, as HTML does.
            page = Units(self.box.width, self.box.height, context.units.em)
            context = context._replace(
                style={"transform-origin": "center"} | context.style, units=page
            )
        bounds = partial(self._bounds, element, context)
        context = context.transformed(bounds)
        if element.tag == "use":
            context = context.moved(units.shift(*context.box()[:2]))
        yield from self._content(element, cut(context, self._visit, bounds))

    def _content(self, element: Element, context: Context) -> Iterator[Painted]:
        if element.tag in outlines.SHAPES:
            yield from self._shape(element, context)
        elif element.tag == "use":
            yield from self._use(element, context)
        elif element is self._document.root:
            yield from self._viewport(element, context, self.box)
        elif element.tag == "svg":
            yield from self._viewport(element, context, context.box())
        else:
            for child in _first_offered(element) if element.tag == "switch" else element:
                yield from self._visit(child, context)

    def _use(self, element: Element, context: Context) -> Iterator[Painted]:
        used = self._document.linked(element)
        if used is None or used in context.entered:
            return
        if used.tag not in ("symbol", "svg"):
            yield from self._visit(used, context)
            return
        style = context.cascade.style(used, context.style)
        style |= {side: context.style[side] for side in _SIDES if side in context.style}
        if used.tag == "svg" and style.get("display") == "none":
            return
        inner = context.entering(used, style)
        inner = inner.transformed(inner.box)
        has_no_size = self.box is None and not {*_SIDES, "viewBox"} & style.keys()
        yield from self._viewport(used, inner, None if has_no_size else inner.box())

    def _viewport(self, element: Element, context: Context, port: Box | None) -> Iterator[Painted]:
        """The children of an <svg>, a <symbol> or a <marker>, fitted to a box and cut off at it."""
        if port:
            if min(port.width, port.height) <= 0:
                return
            overflows = context.style.get("overflow") in ("visible", "auto")
            if element is self._document.root or not overflows:
                context = context.clipped(box_region(port, context.matrix))
            view = units.view_box(context.style.get("viewBox", "")) or port._replace(left=0, top=0)
            fit = units.fitting(view, port, element.get("preserveAspectRatio", ""))
            within = Units(view.width, view.height, context.units.em)
            context = context.moved(fit)._replace(units=within)
        for child in element:
            yield from self._visit(child, context)

    def _shape(self, element: Element, context: Context) -> Iterator[Painted]:
        style, path = context.style, svgelements.Path()
        try:
            outlines.read_shape(element.tag, style, context.units, path)
        except (ValueError, TypeError, AttributeError, IndexError):  # svgelements raises any.
            self._document.notice(f"a <{element.tag}> has a fault, and is drawn only up to it")
        segments = [each for each in path if each.end is not None]
        self._spend(len(segments) + shapely.get_num_coordinates(context.clip) // _CLIP_PER_WORK)
        if style["visibility"] != "visible" or not segments:
            return
        if not isinstance(segments[0], svgelements.Move):
            return
        width = context.read("stroke-width", context.units.size, 1.0)
        fill = None if element.tag == "line" else _paint("fill", context)
        stroke = _paint("stroke", context) if width > 0 else None
        if fill or stroke or context.is_geometry:
            dash = context.read("stroke-dasharray", partial(_dashes, context, segments), _SOLID)
            is_solid = bool(fill and fill[3] > OPAQUE * context.opacity)
            painted = Painted(
                segments, context.matrix, style, fill, stroke, width, dash, context.clip
            )
            yield painted._replace(groups=context.groups, is_solid=is_solid)
        if element.tag in ("path", "line", "polyline", "polygon") and not context.is_geometry:
            for placed in markers_of(segments, width, context):
                yield from self._viewport(*placed)

    def _bounds(self, element: Element, context: Context) -> Box:
        """The box around an element's outlines, in its own coordinates."""
        bare = context._replace(matrix=np.eye(3), clip=None, is_geometry=True)
        lines = (polylines(each.segments, each.matrix) for each in self._content(element, bare))
        return outlines.bounds([line for each in lines for line in each])

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _MOST_WORK:
            raise Unusable(TOO_DETAILED)


def _page_box(root: Context) -> Box | None:
    width, height = (root.read(side, Units(0, 0, root.units.em).x, 0.0) for side in _SIDES)
    if view := units.view_box(root.style.get("viewBox", "")):  # It settles a side that is left out.
        width = width or (height * view.width / view.height if height else view.width)
        height = height or width * view.height / view.width
    return Box(0.0, 0.0, width, height) if width > 0 and height > 0 else None


def _background(root: Context, page: Box | None) -> Iterator[Painted]:
    """The page's own color, which CSS can give it."""
    written = root.style.get("background-color") or root.style.get("background", "none")
    if page and (color := color_of(written, root.style)) and color[3]:
        segments = list(svgelements.Rect(*page).segments())
        yield Painted(segments, np.eye(3), INITIAL, color, None, 0.0, _SOLID, None)
    elif written not in ("none", "transparent") and not color_of(written, root.style):
        root.document.notice("it is drawn without its background")


def _is_offered(element: Element) -> bool:
    """Whether a browser that reads English meets an element's conditions."""
    languages = element.get("systemLanguage", "en").split(",")
    is_english = any(each.strip().partition("-")[0] == "en" for each in languages)
    return is_english and "requiredExtensions" not in element.attrib


def _first_offered(switch: Element) -> list[Element]:
    return [each for each in switch if each.tag in (*_DRAWN, *_NOT_DRAWN) and _is_offered(each)][:1]


def _paint(name: str, context: Context) -> Rgba | None:
    color = paint_of(context.style[name], context.style, context.document, context.cascade)
    own = min(context.read(f"{name}-opacity", units.share, 1.0), 1.0)
    alpha = color[3] * own * context.opacity if color else 0.0
    return (*color[:3], alpha) if color and alpha > 0 else None


def _dashes(context: Context, segments: Segments, written: str) -> tuple[float, ...]:
    if written == "none":
        return ()
    lengths = [context.units.size(each) for each in written.replace(",", " ").split()]
    if not lengths or min(lengths) < 0 or not sum(lengths):
        return ()
    pattern = (context.units.size(context.style["stroke-dashoffset"]), *lengths, *lengths)
    if (stated := context.read("pathLength", float, 0.0)) <= 0:
        return pattern
    true = float(shapely.MultiLineString(polylines(segments, np.eye(3))).length)
    return tuple(each * true / stated for each in pattern)
