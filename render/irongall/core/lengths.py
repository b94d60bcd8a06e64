"""Lengths and paper sizes as people write them."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from irongall.core.sheet import MM_PER_INCH


def _series(letter: str, short: int, long: int) -> dict[str, tuple[float, float]]:
    """The paper sizes of one ISO 216 series. Each is the last one halved, and rounded down."""
    sizes: dict[str, tuple[float, float]] = {}
    for number in range(7):
        sizes[f"{letter}{number}"] = (short, long)
        short, long = long // 2, short
    return sizes


# Portrait width and height in millimeters.
PAPERS = {
    **_series("A", 841, 1189),
    **_series("B", 1000, 1414),
    "Letter": (215.9, 279.4),
    "Legal": (215.9, 355.6),
    "Tabloid": (279.4, 431.8),
}
_UNITS = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": MM_PER_INCH, "pt": MM_PER_INCH / 72}
NUMBER = r"\s*([0-9]{1,6}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})\s*"
UNIT = r'(mm|cm|m|in|pt|inch|inches|")'
BY = "[x×*]"


def parse_paper(value: object) -> str:
    """A paper's name or measure, in its one spelling."""
    word = str(value).strip().lower()
    if word.capitalize() in PAPERS:
        return word.capitalize()
    match = re.fullmatch(rf"{NUMBER}{UNIT}?\s*{BY}{NUMBER}{UNIT}", word)
    has_area = match and float(match[1]) and float(match[3])
    if not match or not has_area or _unit(match[2] or match[4]) != _unit(match[4]):
        names = "A0 to A6, B0 to B6, Letter, Legal or Tabloid"
        measure = 'a measure, as "50x70cm" or "18x24in"'
        raise ValueError(f"is not a paper size. Write {names}; or {measure}")
    width, height = (f"{float(side):.6f}".rstrip("0").rstrip(".") for side in (match[1], match[3]))
    return f"{width}x{height}{_unit(match[4])}"


def paper_millimeters(paper: str) -> tuple[float, float]:
    """The width and height of a paper that `parse_paper` gave."""
    if paper in PAPERS:
        return PAPERS[paper]
    width, height, unit = re.findall(r"(.+)x([0-9.]+)(.+)", paper)[0]
    return float(width) * _UNITS[unit], float(height) * _UNITS[unit]


def parse_length(value: object) -> object:
    """Millimeters, from a number of them or from "0.125in"."""
    match = re.fullmatch(rf"{NUMBER}{UNIT}\s*", value.lower()) if isinstance(value, str) else None
    return round(float(match[1]) * _UNITS[_unit(match[2])], 6) if match else value


def _unit(word: str) -> str:
    return word if word in _UNITS else "in"


PaperName = Annotated[str, BeforeValidator(parse_paper)]
Millimeters = Annotated[float, BeforeValidator(parse_length)]
