"""Letters as single strokes, in the fonts that Allen Hershey drew for the US Navy.

In their units y runs down. Capitals reach from -12 to the baseline at 9.
"""

import functools
import re
import unicodedata
from typing import Any, Literal

from HersheyFonts import HersheyFonts

Vertex = tuple[float, float]
Face = Literal["scripts", "futural"]  # A joined script, and a plain upright one.

BASELINE, CAP_HEIGHT = 9, 21

_X_TOP = {"scripts": 0, "futural": -5}  # Where an "x" ends, from which accents are measured.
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


class Unwritable(Exception):
    """A character that the fonts do not have."""

    def __init__(self, character: str) -> None:
        self.character = character


def write_line(line: str, face: Face) -> tuple[list[list[Vertex]], float]:
    """The strokes of one line of text from x = 0, and its width. Raises Unwritable."""
    glyphs, pen = _glyphs(face), 0.0
    strokes: list[list[Vertex]] = []
    for written in re.findall(
        r".[\u0300-\u036f]*", unicodedata.normalize("NFD", line.translate(_PLAIN))
    ):
        letter, *accents = list(written)
        if letter not in glyphs or not letter.isprintable() or set(accents) - _ACCENTS.keys():
            raise Unwritable(
                unicodedata.normalize("NFC", written)[0 if letter not in glyphs else -1]
            )
        glyph = glyphs[letter]
        own = glyph.strokes[1:] if accents and letter in "ij" else glyph.strokes
        for accent in accents:
            rise = (11 if letter.isupper() else -_X_TOP[face]) if accent < "\u0327" else 0
            own = own + [[(x, y - rise) for x, y in mark] for mark in _ACCENTS[accent]]
        strokes += [[(x - glyph.left_offset + pen, y) for x, y in stroke] for stroke in own]
        pen += glyph.char_width
    return strokes, pen


@functools.cache
def _glyphs(face: Face) -> dict[str, Any]:
    font = HersheyFonts()
    font.load_default_font(face)
    return dict(font.all_glyphs)
