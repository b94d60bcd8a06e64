"""A poster's geometry: its trimmed page, and what is printed around it."""

import math
from typing import NamedTuple

from irongall.core.page import Box, Size

MM_PER_INCH = 25.4


class Sheet(NamedTuple):
    """A poster's trimmed page, with its bleed, slug and crop.

    Lengths are in pixels, from the top left corner of the trimmed page.
    """

    trim: Size
    millimeters: tuple[float, float]  # of the trimmed page, exactly
    dpi: float
    bleed: int = 0
    slug: int = 0  # beyond the bleed, for crop marks
    crop: Box | None = None

    @property
    def bled(self) -> Box:
        """The trimmed page with its bleed."""
        return self.outset(self.bleed)

    @property
    def window(self) -> Box:
        """What the file shows."""
        return self.crop or self.outset(self.bleed + self.slug)

    @property
    def size(self) -> Size:
        return Size(int(self.window.width), int(self.window.height))

    @property
    def pixel(self) -> tuple[float, float]:
        """A pixel's sides in millimeters, such that whole pixels fill the page exactly."""
        return self.millimeters[0] / self.trim.width, self.millimeters[1] / self.trim.height

    def outset(self, pixels: int) -> Box:
        """The trimmed page, grown by some pixels on every side."""
        return Box(0, 0, *self.trim).outset(pixels)


def pixels_in(millimeters: float, dpi: float) -> int:
    return math.floor(millimeters / MM_PER_INCH * dpi + 0.5)
