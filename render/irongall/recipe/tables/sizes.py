"""Sizes, lengths and rates as people write them."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from irongall.core.page import Size
from irongall.core.sheet import MM_PER_INCH
from irongall.recipe.text import is_ambiguous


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
SCREENS = {
    "720p": Size(1280, 720),
    "1080p": Size(1920, 1080),
    "1440p": Size(2560, 1440),
    "4k": Size(3840, 2160),
    "square": Size(1080, 1080),
    "vertical": Size(1080, 1920),
}
_UNITS = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": MM_PER_INCH, "pt": MM_PER_INCH / 72}
_NUMBER = r"\s*([0-9]{1,6}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})\s*"
_UNIT = r'(mm|cm|m|in|pt|inch|inches|")'
_BY = "[x×*]"


def parse_size(value: object) -> Size:
    """A size in pixels, from "1920x1080", [1920, 1080] or "1080p"."""
    if isinstance(value, list | tuple):
        if any(map(is_ambiguous, value)):
            raise ValueError("has a point that could mark thousands. Write whole numbers with none")
        value = "x".join(str(side).removesuffix(".0") for side in value)
    word = str(value).strip().lower()
    match = re.fullmatch(rf"([0-9]{{1,9}})\s*{_BY}\s*([0-9]{{1,9}})\s*(px)?", word)
    if match and int(match[1]) and int(match[2]):
        return Size(int(match[1]), int(match[2]))
    if word not in SCREENS:
        cure = f'Write width and height in pixels, as "1920x1080", or one of {", ".join(SCREENS)}'
        if word.capitalize() in PAPERS or re.search(rf"\d\s*{_UNIT}$", word):
            cure = "For a poster on such a sheet, give it as --paper or poster.paper"
        raise ValueError(f"is not a size in pixels. {cure}")
    return SCREENS[word]


def shrunk(size: Size, long_side: int) -> Size:
    """A size of the same shape, with so many pixels along its longer side."""
    return Size(*(max(round(side * long_side / max(size)), 1) for side in size))


def parse_paper(value: object) -> str:
    """A paper's name or measure, in its one spelling."""
    word = str(value).strip().lower()
    if word.capitalize() in PAPERS:
        return word.capitalize()
    match = re.fullmatch(rf"{_NUMBER}{_UNIT}?\s*{_BY}{_NUMBER}{_UNIT}", word)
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
    match = re.fullmatch(rf"{_NUMBER}{_UNIT}\s*", value.lower()) if isinstance(value, str) else None
    return round(float(match[1]) * _UNITS[_unit(match[2])], 6) if match else value


def parse_rate(value: object) -> object:
    """Frames per second, from a number or from "30000/1001"."""
    match = re.fullmatch(rf"{_NUMBER}/{_NUMBER}", value) if isinstance(value, str) else None
    return float(match[1]) / float(match[2]) if match and float(match[2]) else value


def parse_crop(value: object) -> tuple[int, ...]:
    """Left, top, width and height, from a list of them, "X,Y,W,H", "X,Y,WxH" or "WxH+X+Y"."""
    word = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    word = re.sub(r"\s", "", word.lower())
    whole = "([0-9]{1,9})"
    if match := re.fullmatch(rf"{whole}{_BY}{whole}\+{whole}\+{whole}", word):
        word = f"{match[3]},{match[4]},{match[1]},{match[2]}"
    match = re.fullmatch(rf"{whole},{whole},{whole}(?:,|{_BY}){whole}", word)
    if not match or not int(match[3]) or not int(match[4]):
        cure = 'Write LEFT,TOP,WIDTHxHEIGHT in pixels, as "900,1200,800x600"'
        raise ValueError(f"is not a region. {cure}")
    return tuple(map(int, match.groups()))


def _unit(word: str) -> str:
    return word if word in _UNITS else "in"


PixelSize = Annotated[Size, BeforeValidator(parse_size)]
PaperName = Annotated[str, BeforeValidator(parse_paper)]
Millimeters = Annotated[float, BeforeValidator(parse_length)]
Rate = Annotated[float, BeforeValidator(parse_rate)]
Region = Annotated[tuple[int, int, int, int], BeforeValidator(parse_crop)]
