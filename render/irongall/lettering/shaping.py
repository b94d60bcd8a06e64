"""Lines of text in a font, as outlines on the page."""

from dataclasses import dataclass

import numpy as np

from irongall.core.marks import Outline
from irongall.lettering.fonts import Font, Glyph

_FAKE_SMALL_CAPS = 0.8  # The size of capitals that stand in where a font has no small ones.


@dataclass(frozen=True)
class Type:
    """A font at a size, in page units."""

    font: Font
    size: float
    small_caps: bool = False
    tracking: float = 0.0  # extra ems between letters
    old_style: bool = False  # figures, which suit prose; alone, their 1 reads as I

    def lacks(self, text: str) -> str | None:
        """The first character of a text that the font has no glyph for, if there is one."""
        return self.font.lacks(text.upper() if self._fakes_small_caps else text) if text else None

    @property
    def _fakes_small_caps(self) -> bool:
        return self.small_caps and not self.font.has_small_caps

    def width(self, text: str) -> float:
        glyphs, size = self._shape(text)
        return size * (sum(each.advance + self.tracking for each in glyphs) - self.tracking)

    def outline(self, text: str, x: float, baseline: float, align: float = 0.0) -> Outline | None:
        """The outline of one line of text, or None if it is blank.

        x is at its left (align 0), middle (0.5) or right (1).
        """
        glyphs, size = self._shape(text)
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

    def wrap(self, text: str, max_width: float) -> list[str]:
        """Break text into lines no wider than `max_width`, unless a single word is.

        A newline always breaks.
        """
        lines: list[str] = []
        for paragraph in text.splitlines():
            line = ""
            for word in filter(None, paragraph.split(" ")):
                longer = f"{line} {word}" if line else word
                if line and self.width(longer) > max_width:
                    lines.append(line)
                    longer = word
                line = longer
            lines.append(line)
        return lines

    def _shape(self, text: str) -> tuple[list[Glyph], float]:
        if self._fakes_small_caps:
            return self.font.glyphs(text.upper(), {"liga": False}), self.size * _FAKE_SMALL_CAPS
        features = {
            "smcp": self.small_caps,
            "liga": not self.tracking,
            "onum" if self.old_style else "lnum": True,
        }
        return self.font.glyphs(text, features), self.size
