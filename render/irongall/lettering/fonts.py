"""Font files, opened with HarfBuzz, since cairo cannot load one."""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import fontpkg_eb_garamond
import numpy as np
import uharfbuzz

from irongall.core.marks import CURVE, LINE, MOVE, Outline


class Font:
    """A TrueType or OpenType font. Raises ValueError for any other file."""

    def __init__(self, name: str, content: bytes, weight: int | None = None) -> None:
        face = uharfbuzz.Face(content)
        if not face.glyph_count:
            raise ValueError(f"{name} is not a TrueType or OpenType font")
        self.name = name
        self.has_small_caps = "smcp" in face.get_language_feature_tags("GSUB")
        self._em = face.upem
        self._contours: dict[int, Outline] = {}
        self._font = uharfbuzz.Font(face)
        if weight:
            self._font.set_variations({"wght": weight})

    def lacks(self, text: str) -> str | None:
        """The first character of a text that the font has no glyph for, if there is one."""
        for glyph in self._shaped(text, {}).glyph_infos:
            if glyph.codepoint == 0:
                # A cluster may be a letter and its accents, of which any can be the missing one.
                rest = text[glyph.cluster :]
                return next((c for c in rest if not self._font.get_nominal_glyph(ord(c))), rest[0])
        return None

    def glyphs(self, text: str, features: dict[str, bool]) -> list["Glyph"]:
        buffer = self._shaped(text, features)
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

    def _shaped(self, text: str, features: dict[str, bool]) -> Any:
        buffer = uharfbuzz.Buffer()
        buffer.add_codepoints([ord(character) for character in text or " "])
        buffer.language = "en"  # Or the machine's locale would pick the letter forms.
        buffer.guess_segment_properties()
        uharfbuzz.shape(self._font, buffer, features)
        return buffer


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
def garamond(*, italic: bool = False, heavy: bool = False) -> Font:
    """EB Garamond, by Georg Duffner and Octavio Pardo, under the SIL Open Font License."""
    return Font("EB Garamond", garamond_file(italic=italic).read_bytes(), 800 if heavy else None)


def garamond_file(*, italic: bool = False) -> Path:
    name = "EBGaramond-Italic[wght].ttf" if italic else "EBGaramond[wght].ttf"
    return fontpkg_eb_garamond.ROOT / "files" / name
