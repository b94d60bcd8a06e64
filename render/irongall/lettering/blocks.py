"""The keys of a block of text, which a map and a layer share, and its lines as outlines."""

import functools
import unicodedata
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator

from irongall.core.attachment import Attachment
from irongall.core.errors import Key, SettingError, describe
from irongall.core.log import logger
from irongall.core.marks import Outline
from irongall.core.settings import Section, setting
from irongall.lettering.fonts import Font, garamond
from irongall.lettering.shaping import Type

MAX_TEXT = 2000
ALIGNS = {"left": 0.0, "center": 0.5, "right": 1.0}
_MEASURES = 24  # That are tried in filling a frame.
_LEAST_GAIN = 1.04  # In the size of the type, for which one more line is worth having.


def _tidy_text(value: object) -> object:
    if isinstance(value, int | float) and not isinstance(value, bool):
        value = str(value)
    if isinstance(value, str):
        if len(value) > MAX_TEXT:
            raise ValueError(f"is too long. Keep it to {MAX_TEXT:,} characters")
        return unicodedata.normalize("NFC", value).replace("\t", " ").strip()
    return value


Text = Annotated[str, BeforeValidator(_tidy_text)]


class FontFile(Attachment):
    """A font file that a recipe names."""

    what: ClassVar = "font"

    def check(self) -> None:
        try:
            if self._path:
                _font_in(self._path, self.sha256, None)
        except ValueError as error:
            raise SettingError(
                (), f"{error}. Name a .ttf, .otf, .ttc, .woff or .woff2 file."
            ) from None

    def opened(self, key: Key, weight: int | None = None) -> Font:
        return _font_in(self.path(key), self.sha256, weight)


@functools.lru_cache(maxsize=8)
def _font_in(path: Path, _sha256: str, weight: int | None) -> Font:
    font = Font(path.name, path.read_bytes(), weight)
    if weight and not font.has_weights:
        logger.warning(
            "%s has only one weight. For another, name that file as the font.", path.name
        )
    return font


class Lettered(Section):
    """A section with a block of text in it. Its errors name only its own keys."""

    usual_weight: ClassVar[int | None] = None  # of EB Garamond

    text: Text = setting("", r'What it says. "\n" begins another line.')
    font: FontFile | None = setting(None, "A font file, in place of EB Garamond.")
    weight: int | None = setting(
        None, "Of a variable font. EB Garamond has 400 to 800.", ge=1, le=1000, usual=(400, 800)
    )
    italic: bool = setting(False, "Use EB Garamond's italic.")
    small_caps: bool = setting(False, "Set its small letters as small capitals.")
    tracking: float = setting(
        0.0, "More space between letters.", unit="ems", ge=-0.5, le=5, fixed=True, usual=(0, 0.3)
    )
    leading: float = setting(
        1.1, "From one line to the next.", unit="ems", ge=0.1, le=20, fixed=True, usual=(0.8, 2)
    )
    align: Literal["left", "center", "right"] = setting("center", "How its lines are aligned.")

    def lines(self, measure: float | None = None) -> list[Outline]:
        """Its lines, in ems with y down, aligned on x = 0 and with the first baseline at y = 0.

        Given a `measure`, they are broken to be no wider where they can be.
        """
        face, align = self._face(), ALIGNS[self.align]
        outlines = (
            own.outline(line, 0.0, row * self.leading, align)
            for row, (line, own) in enumerate(self._broken(face, measure))
        )
        if lines := list(filter(None, outlines)):
            return lines
        raise SettingError(("text",), "this is blank. Give it something to write.")

    def last_baseline(self, measure: float | None = None) -> float:
        return (len(self._broken(self._face(), measure)) - 1) * self.leading

    def lines_filling(self, aspect: float) -> list[Outline]:
        """Its lines, broken at spaces so that the type is largest in a frame of some shape."""
        face = self._face()
        if len(self.text.splitlines()) > 1:  # Its author has broken it.
            return self.lines()
        whole = face.width(self.text)
        least = max(map(face.width, self.text.split(" ")))
        if " " not in self.text:  # A script with no spaces has its own places to break.
            least = min(least, 1.0)
        best, chosen = 0.0, whole
        for step in range(_MEASURES + 1):
            share = 1 - step / _MEASURES
            measure = least + (whole - least) * share * share + 1e-9
            lines = face.wrap(self.text, measure)
            height = 1 + (len(lines) - 1) * self.leading
            size = min(aspect / max(*map(face.width, lines), 1e-9), 1 / height)
            if size > best * _LEAST_GAIN:
                best, chosen = size, measure
        return self.lines(chosen)

    def _broken(self, face: Type, measure: float | None) -> list[tuple[str, Type]]:
        paragraphs = ((each.strip(), face.for_paragraph(each)) for each in self.text.splitlines())
        return [
            (line, own)
            for each, own in paragraphs
            for line in (own.wrap(each, measure) if each and measure else [each])
        ]

    def _face(self) -> Type:
        if self.font:
            font = self.font.opened(("font",), self.weight)
        else:
            font = garamond(italic=self.italic, weight=self.weight or self.usual_weight)
        if self.italic and not font.is_italic:
            raise SettingError(("italic",), f"{font.name} is upright. Name an italic font file.")
        face = Type(font, 1.0, self.small_caps, self.tracking)
        if missing := face.lacks(" ".join(self.text.splitlines())):
            cure = "Take it out, or name a font that has it with the key font."
            raise SettingError(
                ("text",), f"the font {font.name} has no {describe(missing)}. {cure}"
            )
        return face
