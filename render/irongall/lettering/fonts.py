"""Font files, opened with HarfBuzz, since cairo cannot load one."""

import functools
import io
from pathlib import Path
from typing import Any, NamedTuple

import fontpkg_eb_garamond
import numpy as np
import uharfbuzz

from irongall.core.marks import CURVE, LINE, MOVE, Outline
from irongall.lettering.runs import Run

_WEB_FONTS = (b"wOFF", b"wOF2")
_MOST_UNPACKED = 256 << 20


class Font:
    """A TrueType, OpenType or web font. Raises ValueError for any other file."""

    def __init__(self, name: str, content: bytes, weight: int | None = None) -> None:
        face = uharfbuzz.Face(_unpacked(content) if content.startswith(_WEB_FONTS) else content)
        if not face.glyph_count:
            raise ValueError(f"{name} is not a TrueType or OpenType font, or a WOFF of one")
        self.name = name
        self.has_small_caps = "smcp" in face.get_language_feature_tags("GSUB")
        self.has_weights = any(axis.tag == "wght" for axis in face.axis_infos)
        self._em = face.upem
        self._contours: dict[int, Outline] = {}
        self._font = uharfbuzz.Font(face)
        self.is_italic = self._font.get_style_value(uharfbuzz.StyleTag.SLANT_ANGLE) != 0
        if weight:
            self._font.set_variations({"wght": weight})

    def lacks(self, text: str) -> str | None:
        """The first character of a text that the font has no glyph for, if there is one."""
        for glyph in self._shaped(Run(text), {}, None).glyph_infos:
            if glyph.codepoint == 0:
                # A cluster may be a letter and its accents, of which any can be the missing one.
                rest = text[glyph.cluster :]
                return next((c for c in rest if not self._font.get_nominal_glyph(ord(c))), rest[0])
        return None

    def glyphs(self, run: Run, features: dict[str, bool]) -> list["Glyph"]:
        """The glyphs of a run, from left to right."""
        buffer = self._shaped(run, features, "rtl" if run.is_right_to_left else "ltr")
        return [
            Glyph(info.codepoint, *(each / self._em for each in place.position[:3]))
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        ]

    def contours(self, glyph: int) -> Outline:
        """The outline of a glyph, in ems, with y up."""
        if glyph not in self._contours:
            pen = _Pen()
            self._font.draw_glyph_with_pen(glyph, pen)
            points = np.array(pen.points).reshape(-1, 2) / self._em
            self._contours[glyph] = Outline(tuple(pen.verbs), points)
        return self._contours[glyph]

    def _shaped(self, run: Run, features: dict[str, bool], direction: str | None) -> Any:
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(character) for character in run.text or " "])
        buffer.language = "en"  # Or the machine's locale would pick the letter forms.
        buffer.guess_segment_properties()
        buffer.direction = direction or buffer.direction
        uharfbuzz.shape(self._font, buffer, features)
        return buffer


def _unpacked(packed: bytes) -> bytes:
    """The plain font inside a WOFF or WOFF2 file, or nothing if that is damaged."""
    from fontTools.ttLib import TTFont

    if int.from_bytes(packed[16:20]) > _MOST_UNPACKED:  # Its size, as both formats state it.
        return b""
    try:
        font, plain = TTFont(io.BytesIO(packed), recalcBBoxes=False), io.BytesIO()
        font.flavor = None
        font.save(plain)
    except Exception:  # fontTools and its decompressors raise almost any.
        return b""
    return plain.getvalue()


class Glyph(NamedTuple):
    """One glyph of shaped text: its number in the font, and its offsets and advance in ems."""

    number: int
    x_offset: float
    y_offset: float
    advance: float


class _Pen:
    """Collects a glyph's contours as lines and cubics. HarfBuzz dictates the method names."""

    def __init__(self) -> None:
        self.verbs: list[int] = []
        self.points: list[Any] = []

    def _add(self, verb: int, *points: Any) -> None:
        self.verbs.append(verb)
        self.points += points

    def moveTo(self, point: Any) -> None:
        self._add(MOVE, point)

    def lineTo(self, point: Any) -> None:
        self._add(LINE, point)

    def curveTo(self, *points: Any) -> None:
        self._add(CURVE, *points)

    def qCurveTo(self, control: Any, end: Any) -> None:
        pull = 2 * np.array(control)
        self._add(CURVE, (self.points[-1] + pull) / 3, (end + pull) / 3, end)

    def closePath(self) -> None:
        pass


@functools.cache
def garamond(*, italic: bool = False, weight: int | None = None) -> Font:
    """EB Garamond, by Georg Duffner and Octavio Pardo, under the SIL Open Font License."""
    return Font("EB Garamond", garamond_file(italic=italic).read_bytes(), weight)


def garamond_file(*, italic: bool = False) -> Path:
    name = "EBGaramond-Italic[wght].ttf" if italic else "EBGaramond[wght].ttf"
    return fontpkg_eb_garamond.ROOT / "files" / name
