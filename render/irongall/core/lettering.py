"""Text as outlines, shaped by HarfBuzz, since cairo cannot load a font file."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import fontpkg_eb_garamond
import numpy as np
import uharfbuzz

from irongall.core.marks import CURVE, LINE, MOVE, Outline

_FAKE_SMALL_CAPS = 0.8  # The size of capitals that stand in where a font has no small ones.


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
        """The first character that it cannot set."""
        for glyph in self._shaped(text, {}).glyph_infos:
            if glyph.codepoint == 0:
                # A cluster may be a letter and its accents, of which any can be the missing one.
                rest = text[glyph.cluster :]
                return next((c for c in rest if not self._font.get_nominal_glyph(ord(c))), rest[0])
        return None

    def glyphs(self, text: str, features: dict[str, bool]) -> list["_Glyph"]:
        buffer = self._shaped(text, features)
        return [
            _Glyph(info.codepoint, *(each / self._em for each in place.position[:3]))
            for info, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
        ]

    def contours(self, glyph: int) -> Outline:
        """In ems, with y up."""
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


class _Glyph(NamedTuple):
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


@dataclass(frozen=True)
class Type:
    """A font at a size, in page units."""

    font: Font
    size: float
    small_caps: bool = False
    tracking: float = 0.0  # extra ems between letters
    old_style: bool = False  # figures, which suit prose; alone, their 1 reads as I

    def lacks(self, text: str) -> str | None:
        return self.font.lacks(text.upper() if self._fakes_small_caps else text) if text else None

    @property
    def _fakes_small_caps(self) -> bool:
        return self.small_caps and not self.font.has_small_caps

    def width(self, text: str) -> float:
        glyphs, size = self._set(text)
        return size * (sum(each.advance + self.tracking for each in glyphs) - self.tracking)

    def outline(self, text: str, x: float, baseline: float, align: float = 0.0) -> Outline | None:
        """One line, with x at its left (align 0), middle (0.5) or right (1). None if blank."""
        glyphs, size = self._set(text)
        x -= align * self.width(text)
        verbs: list[int] = []
        points = []
        for glyph in glyphs:
            contours = self.font.contours(glyph.number)
            verbs += contours.verbs
            offset = np.array([glyph.x_offset, glyph.y_offset])
            points.append((contours.point + offset) * (size, -size) + (x, baseline))
            x += size * (glyph.advance + self.tracking)
        return Outline(tuple(verbs), np.vstack(points)) if verbs else None

    def wrap(self, text: str, measure: float) -> list[str]:
        """Lines no wider than `measure`, unless a single word is. A newline always breaks."""
        lines: list[str] = []
        for paragraph in text.splitlines():
            line = ""
            for word in filter(None, paragraph.split(" ")):
                longer = f"{line} {word}" if line else word
                if line and self.width(longer) > measure:
                    lines.append(line)
                    longer = word
                line = longer
            lines.append(line)
        return lines

    def _set(self, text: str) -> tuple[list[_Glyph], float]:
        if self._fakes_small_caps:
            return self.font.glyphs(text.upper(), {"liga": False}), self.size * _FAKE_SMALL_CAPS
        features = {
            "smcp": self.small_caps,
            "liga": not self.tracking,
            "onum" if self.old_style else "lnum": True,
        }
        return self.font.glyphs(text, features), self.size
