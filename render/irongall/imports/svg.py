"""An SVG file, or SVG path data, as pen strokes. Fills and styles are ignored."""

import functools
import io
import math
import re
from typing import Any
from xml.etree import ElementTree

from irongall.core.errors import SettingError
from irongall.core.settings import ReadFile
from irongall.imports.pen_strokes import MAX_POINTS, PenStrokes, Vertex, rounded

MAX_BYTES = 2 << 20

_CHORDS_PER_CURVE, _FEWEST_CHORDS = 24, 3
_PATH_DATA = r"(?is)(?!.*\.svg\s*$)\s*m\s*[-+.\d].*"
_TOO_DETAILED = f"it takes more than {MAX_POINTS:,} points. Simplify it"


def trace_svg(written: str, read_file: ReadFile) -> PenStrokes:
    """The pen strokes of an SVG, given as a file's name or as path data."""
    import svgelements  # Slow to import, and seldom needed.

    is_data = re.fullmatch(_PATH_DATA, written)
    content = b"" if is_data else read_file("svg", written)
    try:
        if is_data:
            shapes = [svgelements.Path(written)]
        else:
            document = svgelements.SVG.parse(io.BytesIO(_tidied(content)), on_error="raise")
            shapes = [each for each in document.elements() if _is_drawn(each, svgelements)]
        segments = [segment for shape in shapes for segment in abs(svgelements.Path(shape))]
        return rounded(_strokes(segments, svgelements))
    # svgelements has no error of its own, and a damaged file can raise almost any.
    except Exception as error:
        cause = str(error) if isinstance(error, _Unusable) else "it is not valid SVG. Check it"
        name = "this path" if is_data else written
        raise SettingError(("svg",), f"cannot draw {name}: {cause}.") from None


class _Unusable(Exception):
    """An SVG that cannot be drawn. The message gives the cause and the cure."""


def _is_drawn(element: Any, svgelements: Any) -> bool:
    if not isinstance(element, svgelements.Shape) or element.values.get("visibility") == "hidden":
        return False
    paints = (element.fill, element.stroke)
    return any(paint is not None and paint.value is not None for paint in paints)


def _tidied(content: bytes) -> bytes:
    """The same drawing, less what svgelements would wrongly draw or trip over."""
    if len(content) > MAX_BYTES:
        raise _Unusable("it is larger than 2 MiB. Simplify it")
    root = ElementTree.fromstring(content)
    if _count_numbers(root) > 6 * MAX_POINTS:
        raise _Unusable(_TOO_DETAILED)
    for element in list(root.iter()):
        namespace, brace, name = element.tag.rpartition("}")
        if name == "symbol":  # Unseen itself, but its content can be used.
            group = ElementTree.Element(f"{namespace}{brace}g", id=element.attrib.pop("id", ""))
            group[:], element[:] = list(element), [group]
        if name in ("symbol", "mask", "marker") or (name == "path" and not element.get("d")):
            element.tag = f"{namespace}{brace}defs"
    return ElementTree.tostring(root)


def _count_numbers(root: ElementTree.Element) -> int:
    """About how many numbers a drawing has once each <use> is expanded.

    The expansion can be exponential.
    """
    by_id = {f"#{each.get('id')}": each for each in root.iter()}

    @functools.cache
    def count(element: ElementTree.Element) -> int:
        links = (value for name, value in element.attrib.items() if name.endswith("href"))
        used = [by_id[link] for link in links if link in by_id]
        own = len(re.findall(r"\d*\.?\d+|[Zz]", element.get("d", "") + element.get("points", "")))
        return 6 + own + sum(map(count, [*element, *used]))

    return count(root)


def _strokes(segments: list[Any], svgelements: Any) -> list[list[Vertex]]:
    curves = sum(isinstance(segment, svgelements.Curve) for segment in segments)
    chords = min(_CHORDS_PER_CURVE, 1 + (MAX_POINTS - len(segments)) // max(curves, 1))
    if chords < _FEWEST_CHORDS:
        raise _Unusable(_TOO_DETAILED)
    strokes: list[list[Vertex]] = []
    for segment in segments:
        if isinstance(segment, svgelements.Move):
            strokes.append([])
        is_curved = isinstance(segment, svgelements.Curve)
        points = [segment.point(i / chords) for i in range(1, chords)] if is_curved else []
        strokes[-1] += [(float(point.x), float(point.y)) for point in (*points, segment.end)]
    strokes = [stroke for stroke in strokes if len(stroke) > 1]
    if not strokes:
        raise _Unusable("it has no paths or shapes. Convert any text to paths")
    if not all(math.isfinite(x + y) for stroke in strokes for x, y in stroke):
        raise ValueError
    return strokes
