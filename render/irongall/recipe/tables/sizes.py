"""Sizes in pixels and frame rates as people write them."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from irongall.core.lengths import BY, NUMBER, PAPERS, UNIT
from irongall.core.page import Size
from irongall.recipe.text import is_ambiguous

SCREENS = {
    "720p": Size(1280, 720),
    "1080p": Size(1920, 1080),
    "1440p": Size(2560, 1440),
    "4k": Size(3840, 2160),
    "square": Size(1080, 1080),
    "vertical": Size(1080, 1920),
}


def parse_size(value: object) -> Size:
    """A size in pixels, from "1920x1080", [1920, 1080] or "1080p"."""
    if isinstance(value, list | tuple):
        if any(map(is_ambiguous, value)):
            raise ValueError("has a point that could mark thousands. Write whole numbers with none")
        value = "x".join(str(side).removesuffix(".0") for side in value)
    word = str(value).strip().lower()
    match = re.fullmatch(rf"([0-9]{{1,9}})\s*{BY}\s*([0-9]{{1,9}})\s*(px)?", word)
    if match and int(match[1]) and int(match[2]):
        return Size(int(match[1]), int(match[2]))
    if word not in SCREENS:
        cure = f'Write width and height in pixels, as "1920x1080", or one of {", ".join(SCREENS)}'
        if word.capitalize() in PAPERS or re.search(rf"\d\s*{UNIT}$", word):
            cure = "For a poster on such a sheet, give it as --paper or poster.paper"
        raise ValueError(f"is not a size in pixels. {cure}")
    return SCREENS[word]


def shrunk(size: Size, long_side: int) -> Size:
    """A size of the same shape, with so many pixels along its longer side."""
    return Size(*(max(round(side * long_side / max(size)), 1) for side in size))


def parse_rate(value: object) -> object:
    """Frames per second, from a number or from "30000/1001"."""
    match = re.fullmatch(rf"{NUMBER}/{NUMBER}", value) if isinstance(value, str) else None
    return float(match[1]) / float(match[2]) if match and float(match[2]) else value


def parse_crop(value: object) -> tuple[int, ...]:
    """Left, top, width and height, from a list of them, "X,Y,W,H", "X,Y,WxH" or "WxH+X+Y"."""
    word = ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    word = re.sub(r"\s", "", word.lower())
    whole = "([0-9]{1,9})"
    if match := re.fullmatch(rf"{whole}{BY}{whole}\+{whole}\+{whole}", word):
        word = f"{match[3]},{match[4]},{match[1]},{match[2]}"
    match = re.fullmatch(rf"{whole},{whole},{whole}(?:,|{BY}){whole}", word)
    if not match or not int(match[3]) or not int(match[4]):
        cure = 'Write LEFT,TOP,WIDTHxHEIGHT in pixels, as "900,1200,800x600"'
        raise ValueError(f"is not a region. {cure}")
    return tuple(map(int, match.groups()))


PixelSize = Annotated[Size, BeforeValidator(parse_size)]
Rate = Annotated[float, BeforeValidator(parse_rate)]
Region = Annotated[tuple[int, int, int, int], BeforeValidator(parse_crop)]
