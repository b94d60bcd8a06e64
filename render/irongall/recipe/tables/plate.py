"""The `[plate]` table."""

import math
from collections.abc import Mapping
from itertools import accumulate
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator

from irongall.core.animation import smooth
from irongall.core.errors import SettingError
from irongall.core.settings import MAX_TIME, Section, ShortForm, rivals, setting
from irongall.core.snapshot import Threshold
from irongall.lettering.blocks import FontFile, Text
from irongall.lettering.fonts import Font, garamond

FADE = 1.6  # Seconds of film over which a note appears, or leaves.


def _keys_to_show(value: object) -> object:
    if isinstance(value, bool):
        return ("seed",) if value else ()
    return (value,) if isinstance(value, str) else value


class Note(Section):
    """One of `plate.notes`. Plain text is a note that is always there."""

    short_form: ClassVar = ShortForm(str, "text")
    displaces: ClassVar = rivals("above", "below")

    text: Text = setting("", "What it says.")
    time: float | None = setting(
        None, "When it begins to appear.", unit="s", ge=0, le=MAX_TIME, fixed=True
    )
    when: str | None = setting(None, "A measure that it waits for.")
    above: float | None = setting(None, "It appears once that measure rises to this.", fixed=True)
    below: float | None = setting(None, "It appears once that measure falls to this.", fixed=True)
    until: float | None = setting(
        None, "When it has left again.", unit="s", ge=0, le=MAX_TIME, fixed=True
    )
    numbered: bool = setting(True, "Whether it has a numeral.")

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"text": "A note."}

    def check(self) -> None:
        levels = (self.above is not None) + (self.below is not None)
        if not self.text:
            raise SettingError((), 'this note says nothing. Give it text = "...".')
        if levels != bool(self.when):
            cure = 'Write both a measure and one level, as in when = "magnetized", above = 0.1.'
            raise SettingError((), f"this note cannot tell when to appear. {cure}")
        if self.until is not None and self.until <= (self.time or 0):
            raise SettingError(("until",), "the note would leave before it appears. Raise this.")

    def threshold(self) -> Threshold | None:
        level = self.below if self.above is None else self.above
        if self.when and level is not None:
            return Threshold(self.when, level, rising=self.above is not None)
        return None

    def opacity(self, time: float, crossings: Mapping[Threshold, float], speed: float) -> float:
        """How far it has appeared, from 0 to 1. With a time and a measure, it waits for both."""
        cues = [] if self.time is None else [self.time]
        if threshold := self.threshold():
            cues.append(crossings.get(threshold, time))
        since = time - max(cues, default=-math.inf)
        left = math.inf if self.until is None else self.until - time
        return smooth(min(max(min(since, left) / (FADE * speed), 0), 1))


class Plate(Section):
    """Sets the picture like a plate in an old textbook. `plate = false` takes it away."""

    number: Text = setting("", "Its number. A whole one is set in roman numerals.")
    label: Text = setting("Plate", "The word before the number.")
    title: Text = setting("", "Set in small caps, over two rules.")
    colophon: Annotated[tuple[str, ...], BeforeValidator(_keys_to_show)] = setting(
        (), "true prints the seed; a list of keys prints their values too.", max_length=50
    )
    margin: float = setting(0.06, "A share of the page's shorter side.", ge=0, le=0.4, fixed=True)
    border: Literal["double", "single", "none"] = setting("double", "The rules around the picture.")
    gutter: float = setting(
        0.31, "The notes' column, in the same shares.", ge=0.05, le=2, fixed=True
    )
    text_size: float = setting(1.0, "Scales all the type.", ge=0.1, le=5, fixed=True)
    notes: tuple[Note, ...] = setting((), "Text, or tables as below.", max_length=50)
    numbered: bool = setting(True, "Whether the notes have numerals.")
    font: FontFile | None = setting(None, "A font file, in place of EB Garamond.")
    italic_font: FontFile | None = setting(None, "One for the notes, if not the same.")

    def thresholds(self) -> set[Threshold]:
        return {threshold for note in self.notes if (threshold := note.threshold())}

    def numerals(self) -> list[str]:
        """What stands before each note. Those with no numeral are not counted."""
        counted = [self.numbered and note.numbered for note in self.notes]
        counts = zip(counted, accumulate(counted), strict=True)
        return [f"{roman(count)}." if is_counted else "" for is_counted, count in counts]

    def fonts(self) -> tuple[Font, Font]:
        """The upright font and the italic one."""
        upright = self.font.opened(("plate", "font")) if self.font else garamond()
        if self.italic_font:
            return upright, self.italic_font.opened(("plate", "italic_font"))
        return upright, upright if self.font else garamond(italic=True)

    def heading(self) -> str:
        """The label and the number, such as "Plate IV.", or nothing if there is no number."""
        number = self.number
        if number.isdecimal() and 0 < int(number) < 4000:
            number = roman(int(number)).upper()
        return f"{self.label} {number}.".strip() if number else ""


def roman(number: int) -> str:
    numerals = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l"}
    numerals |= {40: "xl", 10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
    written = ""
    for worth, letters in numerals.items():
        times, number = divmod(number, worth)
        written += letters * times
    return written
