"""An SVG file, or SVG path data, as pen strokes."""

import functools
import re

import numpy as np
import svgelements

from irongall.core.errors import SettingError
from irongall.core.log import logger
from irongall.core.settings import ReadFile
from irongall.imports.pen_strokes import MAX_POINTS, PenStrokes, rounded
from irongall.imports.svg.document import TOO_DETAILED, Document, Unusable
from irongall.imports.svg.outlines import chords_for, polylines
from irongall.imports.svg.shapes import Page
from irongall.imports.svg.visibility import Picture
from irongall.kernels.arrays import Floats

_PATH_DATA = r"(?is)(?!.*\.svgz?\s*$)\s*m\s*[-+.\d].*"
_WHITE, _GRAY = 1.0, 0.53
_MOST_NOTICES = 6


def trace_svg(written: str, read_file: ReadFile) -> PenStrokes:
    """The pen strokes of an SVG, given as a file's name or as path data."""
    is_data = re.fullmatch(_PATH_DATA, written)
    content = b"" if is_data else read_file("svg", written)
    try:
        lines, notices = (_lines_of_data(written), []) if is_data else _lines_of_file(content)
        for notice in notices:
            logger.warning("In %s, %s.", written, notice)
        strokes = rounded([line.tolist() for line in lines])
        if sum(map(len, strokes)) > 2 * MAX_POINTS:
            raise Unusable(TOO_DETAILED)
        return strokes
    # svgelements has no error of its own, and a damaged file can raise almost any.
    except Exception as error:
        cause = str(error) if isinstance(error, Unusable) else "it is not valid SVG. Check it"
        name = "this path" if is_data else written
        raise SettingError(("svg",), f"cannot draw {name}: {cause}.") from None


def _lines_of_data(data: str) -> list[Floats]:
    segments = list(svgelements.Path(data))
    if lines := polylines(segments, np.eye(3), chords_for([segments])):
        return lines
    raise Unusable("it goes nowhere. Add a line, as in M 0 0 L 5 5")


@functools.lru_cache(maxsize=8)  # The preview reads a recipe anew at every change.
def _lines_of_file(content: bytes) -> tuple[list[Floats], list[str]]:
    """What shows on a white page, or else what was most likely meant to; and any notices."""
    document = Document(content)
    page = Page(document)
    picture = Picture(page.shapes, page.box)
    lines = picture.visible_lines(_WHITE)
    if not lines:
        lines = picture.visible_lines(_GRAY) or picture.visible_lines(None)
        if lines:
            document.notice("nothing in it stands out from the page, so its outlines are drawn")
    elif _has_white(page) and _length(picture.visible_lines(_GRAY)) > 1.05 * _length(lines):
        document.notice("what is white on the white page is left out. Color it if it should show")
    notices = list(document.notices)
    if len(notices) > _MOST_NOTICES + 1:
        notices[_MOST_NOTICES:] = [f"{len(notices) - _MOST_NOTICES} more things are not followed"]
    if not lines:
        why = notices or ["it has no paths or shapes that show. Check its page and its colors"]
        raise Unusable("; ".join(why))
    return lines, notices


def _has_white(page: Page) -> bool:
    paints = (paint for shape in page.shapes for paint in (shape.fill, shape.stroke) if paint)
    return any(min(paint[:3]) > 0.95 for paint in paints)


def _length(lines: list[Floats]) -> float:
    return sum(float(np.hypot(*np.diff(line, axis=0).T).sum()) for line in lines)
