"""An SVG file, or SVG path data, as pen strokes. Fills and styles are ignored."""

import functools
import io
import math
import re
from typing import Any
from xml.etree import ElementTree

from irongall.core.errors import SettingError
from irongall.core.settings import ReadFile
from irongall.sims.filings.drawing import MAX_POINTS, Strokes, Vertex, rounded

MAX_BYTES = 2 << 20

_CHORDS_PER_CURVE = 24
_PATH_DATA = r"\s*[Mm][\s\d.,eE+\-MmZzLlHhVvCcSsQqTtAa]*\d[\sZz]*"
_TOO_DETAILED = f"it has more than {MAX_POINTS:,} parts. Simplify it"


def trace_svg(written: str, read_file: ReadFile) -> Strokes:
    import svgelements  # Slow to import, and seldom needed.

    is_data = re.fullmatch(_PATH_DATA, written)
    content = b"" if is_data else read_file("svg", written)
    try:
        if is_data:
            paths = [svgelements.Path(written)]
        else:
            _check_size(content)
            elements = svgelements.SVG.parse(io.BytesIO(content), on_error="raise").elements()
            paths = [
                abs(svgelements.Path(each)) for each in elements if _is_drawn(each, svgelements)
            ]
        return rounded(_strokes([segment for path in paths for segment in path], svgelements))
    # svgelements has no error of its own, and a damaged file can raise almost any.
    except Exception as error:
        cause = (
            str(error) if isinstance(error, _Unusable) else "it is not valid SVG. Export it again"
        )
        name = "this path" if is_data else written
        raise SettingError(("svg",), f"cannot draw {name}: {cause}.") from None


class _Unusable(Exception):
    """Its message is the cause and the cure."""


def _is_drawn(element: Any, svgelements: Any) -> bool:
    return isinstance(element, svgelements.Shape) and element.values.get("visibility") != "hidden"


def _check_size(content: bytes) -> None:
    """Count elements as they will be once each <use> is expanded, which can be exponential."""
    if len(content) > MAX_BYTES:
        raise _Unusable("it is larger than 2 MiB. Simplify it")
    root = ElementTree.fromstring(content)
    by_id = {f"#{each.get('id')}": each for each in root.iter()}

    @functools.cache
    def size(element: ElementTree.Element) -> int:
        links = (value for name, value in element.attrib.items() if name.endswith("href"))
        used = [by_id[link] for link in links if link in by_id]
        return 1 + len(element.get("d", "")) // 100 + sum(map(size, [*element, *used]))

    if size(root) > MAX_POINTS:
        raise _Unusable(_TOO_DETAILED)


def _strokes(segments: list[Any], svgelements: Any) -> list[list[Vertex]]:
    if len(segments) > MAX_POINTS:
        raise _Unusable(_TOO_DETAILED)
    chords = min(_CHORDS_PER_CURVE, MAX_POINTS // max(len(segments), 1))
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
