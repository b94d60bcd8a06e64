"""A line of text cut into runs of one direction and script, in the order that they are seen."""

import itertools
import unicodedata
from typing import NamedTuple

_FIRST_COMPLEX = (
    "\u0590"  # No earlier script is written from the right, or needs a shaper of its own.
)
_OF_ANY_SCRIPT = ("Zyyy", "Zinh", "Zzzz")
_SIMPLE = ("Latn", "Grek", "Cyrl", "Armn", "Hani", "Hira", "Kana")  # These can share a run.
_RIGHT_TO_LEFT = ("R", "AL", "RLE", "RLO", "RLI", "AN")
# Space between the letters of these would break their joins.
_JOINED = ("Arab", "Syrc", "Nkoo", "Mand", "Mong", "Adlm", "Rohg", "Deva", "Beng", "Guru")


class Run(NamedTuple):
    """Text that is shaped in one piece."""

    text: str
    is_right_to_left: bool = False
    script: str = ""  # as ISO 15924 names it; blank for the simple ones

    @property
    def is_joined(self) -> bool:
        return self.script in _JOINED


def reads_from_the_right(paragraph: str) -> bool:
    """Whether a paragraph's first letter is of a script that runs from right to left."""
    kinds = map(unicodedata.bidirectional, paragraph)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"


def visual_runs(line: str, *, from_the_right: bool) -> list[Run]:
    """The runs of a line from left to right, in a paragraph of some direction."""
    if max(line, default="") < _FIRST_COMPLEX and not from_the_right:
        return [Run(line)]
    scripts = _scripts(line)
    places = _visual_order(line, from_the_right=from_the_right)
    runs = []
    for (level, script), run in itertools.groupby(places, lambda p: (p[1], scripts[p[0]])):
        text = "".join(line[index] for index, _ in sorted(run))
        runs.append(Run(text, level % 2 == 1, script))
    return runs


def _visual_order(line: str, *, from_the_right: bool) -> list[tuple[int, int]]:
    """Each character's index and level, from left to right, by Unicode's annex 9."""
    if not from_the_right and not any(unicodedata.bidirectional(c) in _RIGHT_TO_LEFT for c in line):
        return [(index, 0) for index in range(len(line))]
    from fpdf import bidi, enums  # Slow to import, and seldom needed.

    direction = enums.TextDirection.RTL if from_the_right else enums.TextDirection.LTR
    ordered = bidi.BidiParagraph(line, direction).get_reordered_characters()
    levels = {each.character_index: each.embedding_level for each in ordered}
    places = []
    for index, level in levels.items():
        # The algorithm drops invisible characters, but shaping needs those that join or part.
        dropped = itertools.takewhile(lambda n: n not in levels, range(index + 1, len(line)))
        places += [(each, level) for each in (index, *dropped)]
    return places


def _scripts(line: str) -> list[str]:
    """Each character's script. Spaces, digits and accents take that of the letter before them."""
    from fontTools.unicodedata import script

    own = [script(character) for character in line]
    last = next((each for each in own if each not in _OF_ANY_SCRIPT), "Latn")
    scripts = []
    for each in own:
        last = last if each in _OF_ANY_SCRIPT else each
        scripts.append("" if last in _SIMPLE else last)
    return scripts
