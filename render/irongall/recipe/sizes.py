"""Picture sizes as people write them, and the sizes of paper."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from irongall.core.page import Size

MM_PER_INCH = 25.4

# Portrait width and height in millimeters.
PAPERS: dict[str, tuple[float, float]] = {
    "A0": (841, 1189),
    "A1": (594, 841),
    "A2": (420, 594),
    "A3": (297, 420),
    "A4": (210, 297),
    "A5": (148, 210),
    "A6": (105, 148),
    "Letter": (215.9, 279.4),
    "Tabloid": (279.4, 431.8),
}


def parse_size(value: object) -> Size:
    """From "1920x1080" or [1920, 1080]."""
    if isinstance(value, list | tuple):
        value = "x".join(str(side).removesuffix(".0") for side in value)
    pattern = r"\s*([0-9]{1,9})\s*[x×*]\s*([0-9]{1,9})\s*(px)?\s*"
    match = re.fullmatch(pattern, value, re.IGNORECASE) if isinstance(value, str) else None
    if not match or not int(match[1]) or not int(match[2]):
        raise ValueError('is not a size. Write width and height in pixels, as "1920x1080"')
    return Size(int(match[1]), int(match[2]))


def parse_paper(value: object) -> str:
    word = str(value).strip().capitalize()
    if word not in PAPERS:
        raise ValueError(f"is not a paper size. Choose from: {', '.join(PAPERS)}")
    return word


def paper_pixels(paper: str, dpi: float, *, landscape: bool) -> Size:
    short, long = (round(side / MM_PER_INCH * dpi) for side in PAPERS[paper])
    return Size(long, short) if landscape else Size(short, long)


PixelSize = Annotated[Size, BeforeValidator(parse_size)]
PaperName = Annotated[str, BeforeValidator(parse_paper)]
