"""Lines of text in a font, as outlines on the page."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from irongall.core.marks import Outline, Wording
from irongall.lettering.fonts import Font, Glyph
from irongall.lettering.runs import reads_from_the_right, visual_runs

_FAKE_SMALL_CAPS = 0.8  # The size of capitals that stand in where a font has no small ones.


class _Placed(NamedTuple):
    """A glyph with its size, its own width and the space after it, in page units."""

    glyph: Glyph
    size: float
    advance: float
    gap: float


@dataclass(frozen=True)
class Type:
    """A font at a size, in page units."""

    font: Font
    size: float
    small_caps: bool = False
    tracking: float = 0.0  # extra ems between letters
    old_style: bool = False  # figures, which suit prose; alone, their 1 reads as I
    from_the_right: bool | None = None  # the paragraph's direction; by default, that of each line

    def lacks(self, text: str) -> str | None:
        """The first character of a text that the font has no glyph for, if there is one."""
        return self.font.lacks(text.upper() if self._fakes_small_caps else text) if text else None

    @property
    def _fakes_small_caps(self) -> bool:
        return self.small_caps and not self.font.has_small_caps

    def width(self, text: str) -> float:
        glyphs = self._shape(text)
        return sum(each.advance + each.gap for each in glyphs) - (glyphs[-1].gap if glyphs else 0.0)

    def outline(self, text: str, x: float, baseline: float, align: float = 0.0) -> Outline | None:
        """The outline of one line of text, or None if it is blank.

        x is at its left (align 0), middle (0.5) or right (1).
        """
        width = self.width(text)
        x = left = x - align * width
        verbs: list[int] = []
        points = []
        for glyph, size, advance, gap in self._shape(text):
            contours = self.font.contours(glyph.number)
            verbs += contours.verbs
            offset = np.array([glyph.x_offset, glyph.y_offset])
            points.append((contours.point + offset) * (size, -size) + (x, baseline))
            x += advance + gap
        if not verbs:
            return None
        point = np.vstack(points)
        start = (left - point[0, 0], baseline - point[0, 1])
        wording = Wording(text, start, width, self.size, self.small_caps, self.font.is_italic)
        return Outline(tuple(verbs), point, wording)

    def wrap(self, text: str, max_width: float) -> list[str]:
        """Break text into lines no wider than `max_width`, unless it has no place to break.

        A newline always breaks, and then spaces do. Only where those are not enough, as in Japanese
        or Thai, does it take all the places that Unicode's annex 14 allows.
        """
        lines: list[str] = []
        for paragraph in text.splitlines():
            face = self.for_paragraph(paragraph)
            pieces = [f"{word} " for word in paragraph.split(" ") if word]
            if any(face.width(piece[:-1]) > max_width for piece in pieces):
                pieces = _unbreakable_pieces("".join(pieces))
            line = ""
            for piece in pieces:
                if line and face.width(_ended(line + piece)) > max_width:
                    lines.append(_ended(line))
                    line = ""
                line += piece
            lines.append(_ended(line))
        return lines

    def for_paragraph(self, paragraph: str) -> "Type":
        """The same type, for lines that all take the direction of one paragraph."""
        return replace(self, from_the_right=reads_from_the_right(paragraph))

    def _shape(self, text: str) -> list[_Placed]:
        from_the_right = (
            reads_from_the_right(text) if self.from_the_right is None else self.from_the_right
        )
        placed = []
        for run in visual_runs(text, from_the_right=from_the_right):
            tracking, size = 0.0 if run.is_joined else self.tracking, self.size
            features = {
                "smcp": self.small_caps,
                "liga": not tracking,
                "onum" if self.old_style else "lnum": True,
            }
            if self._fakes_small_caps:
                run, size = run._replace(text=run.text.upper()), size * _FAKE_SMALL_CAPS
                features = {"liga": run.is_joined}
            for glyph in self.font.glyphs(run, features):
                placed.append(_Placed(glyph, size, size * glyph.advance, size * tracking))
        return placed


def _unbreakable_pieces(paragraph: str) -> list[str]:
    from icu4py.breakers import LineBreaker  # Large, and seldom needed.

    return list(LineBreaker(paragraph, "en"))


def _ended(line: str) -> str:
    """A line as it is set. A soft hyphen shows only at its end."""
    return re.sub("\u00ad$", "-", line.rstrip(" "))
