"""A line of type in single strokes, in the place of its outline."""

import unicodedata

import numpy as np

from irongall.core.marks import Outline
from irongall.kernels.arrays import Floats
from irongall.lettering.hershey import BASELINE, CAP_HEIGHT, write_line

_CAPITAL = 0.64  # A capital's height, in ems.
_SMALL_CAPS, _SUPERSCRIPT, _SLANT = 0.74, 0.62, 0.2
_WIDEST = 1.1  # Letters are stretched by no more than this to fill their line, and then spaced.
_STAND_INS = {"−": "-", "×": "x", "…": "...", "\u2009": " ", "\u202f": " "}
_RAISED = {"·": (".", 1.0, 6.0), "°": ("o", 0.5, 14.0)}  # Each as a letter, its size and its rise.


def in_single_strokes(outline: Outline) -> list[Floats]:
    """The strokes of what an outline says. Raises Unwritable if the font lacks a letter."""
    wording = outline.wording
    assert wording
    letters, widths = [], []
    for character in unicodedata.normalize("NFC", wording.text):
        letter, size, rise = _as_written(character, is_small_caps=wording.is_small_caps)
        strokes, width = write_line(_STAND_INS.get(letter, letter), "futural")
        letters.append(
            [(np.array(each, float) - (0, BASELINE)) * size - (0, rise) for each in strokes]
        )
        widths.append(width * size)
    unit = _CAPITAL * wording.size / CAP_HEIGHT
    across = min(wording.width / sum(widths), _WIDEST * unit)
    spare = (wording.width - across * sum(widths)) / len(widths)
    lefts = np.cumsum([0, *widths]) * across + (np.arange(len(widths) + 1) + 0.5) * spare
    shape = np.array([[across, 0], [-_SLANT * unit * wording.is_italic, unit]])
    start = outline.point[0] + wording.start
    return [
        np.vstack([each, each[-1:]])[: max(len(each), 2)] @ shape + start + (left, 0)
        for strokes, left in zip(letters, lefts, strict=False)
        for each in strokes
    ]


def _as_written(character: str, *, is_small_caps: bool) -> tuple[str, float, float]:
    """The letter that stands for a character, with its size and how far it is raised."""
    if unicodedata.decomposition(character).startswith("<super>"):
        return unicodedata.normalize("NFKC", character), _SUPERSCRIPT, CAP_HEIGHT / 2
    if is_small_caps and character.islower():
        return character.upper(), _SMALL_CAPS, 0.0
    return _RAISED.get(character, (character, 1.0, 0.0))
