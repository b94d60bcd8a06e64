"""A word as pen strokes, in the single-line script that Allen Hershey drew for the US Navy."""

import functools
import re
import unicodedata
from itertools import pairwise
from typing import Any

from HersheyFonts import HersheyFonts

from irongall.core.errors import SettingError, describe
from irongall.imports.pen_strokes import PenStrokes, Vertex, rounded

# In the font's units, y runs down from 0 at the top of an "x"; capitals reach -12.
_LINE_HEIGHT = 34
_ACCENTS: dict[str, list[list[Vertex]]] = {
    "\u0300": [[(-1, -7), (2, -4)]],
    "\u0301": [[(0, -4), (4, -7)]],
    "\u0302": [[(-2, -4), (2, -7), (4, -4)]],
    "\u0303": [[(-3, -4), (-1, -6), (2, -4), (5, -6)]],
    "\u0308": [[(-1, -5)], [(4, -5)]],
    "\u030a": [[(1, -7), (-1, -5), (1, -3), (3, -5), (1, -7)]],
    "\u030c": [[(-1, -7), (1, -4), (5, -7)]],
    "\u0337": [[(-4, 0), (4, -3)]],
    "\u0338": [[(-5, 11), (5, -2)]],
    "\u0327": [[(-1, 9), (0, 12), (-3, 14)]],
}
_PLAIN = str.maketrans("‘’“”–—\u00a0\t", "''\"\"--  ") | str.maketrans(
    {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ø": "o\u0338", "Ø": "O\u0338"}
    | {"ł": "l\u0337", "Ł": "L\u0337"}
)


def trace_word(text: str) -> PenStrokes:
    """The pen strokes of a text, with its lines centered.

    Raises SettingError for a character that the script cannot write.
    """
    strokes: list[list[Vertex]] = []
    for row, line in enumerate(text.translate(_PLAIN).strip().splitlines()):
        written, width = _write_line(line.strip())
        strokes += [[(x - width / 2, y + row * _LINE_HEIGHT) for x, y in each] for each in written]
    if not strokes:
        raise SettingError(("word",), "this is blank. Give it something to write.")
    return rounded([_rounded_corners(stroke) for stroke in strokes])


def _write_line(line: str) -> tuple[list[list[Vertex]], float]:
    strokes: list[list[Vertex]] = []
    pen = 0.0
    for written in re.findall(r".[\u0300-\u036f]*", unicodedata.normalize("NFD", line)):
        letter, *accents = list(written)
        if letter not in _glyphs() or not letter.isprintable() or set(accents) - _ACCENTS.keys():
            character = unicodedata.normalize("NFC", written)[0 if letter not in _glyphs() else -1]
            cure = "It knows A to Z, common accents, digits and punctuation. Draw this as an SVG."
            raise SettingError(("word",), f"the hand cannot write {describe(character)}. {cure}")
        glyph = _glyphs()[letter]
        own = glyph.strokes[1:] if accents and letter in "ij" else glyph.strokes
        for accent in accents:
            rise = 11 if letter.isupper() and accent < "\u0327" else 0
            own = own + [[(x, y - rise) for x, y in mark] for mark in _ACCENTS[accent]]
        strokes += [[(x - glyph.left_offset + pen, y) for x, y in stroke] for stroke in own]
        pen += glyph.char_width
    return strokes, pen


def _rounded_corners(stroke: list[Vertex]) -> list[Vertex]:
    """Chaikin's corner cutting, since the font's curves are coarse polygons."""
    cuts = [
        (x + (next_x - x) * share, y + (next_y - y) * share)
        for (x, y), (next_x, next_y) in pairwise(stroke)
        for share in (0.2, 0.8)
    ]
    return [stroke[0], *cuts[1:-1], stroke[-1]]


@functools.cache
def _glyphs() -> dict[str, Any]:
    font = HersheyFonts()
    font.load_default_font("scripts")
    return dict(font.all_glyphs)
