"""A picture as plain paths and images: what `paint` makes for `formats` to write as PDF or SVG.

Coordinates are whole numbers, GRID to the page's shorter side, with y down.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from irongall.core.page import Box
from irongall.kernels.arrays import Bytes

GRID = 200_000  # A step is four thousandths of a millimeter on an A0 sheet.


class InkPath(NamedTuple):
    """A polygon to fill, or if it has a width a line to stroke, with round ends and joints."""

    color: int  # 0xRRGGBB
    alpha: int  # 0 to 255
    width: int
    coordinates: tuple[int, ...]  # x, y, x, y ...


class InkPaths(NamedTuple):
    """The paths of one `Strokes` mark, and whether they multiply with what is beneath."""

    pieces: Iterable[InkPath]
    overprints: bool


class FilledPath(NamedTuple):
    """Closed contours, as in an Outline."""

    color: int
    alpha: int
    verbs: tuple[int, ...]
    coordinates: tuple[int, ...]


class Picture(NamedTuple):
    """A raster image on the page, which is made a band at a time."""

    box: Box  # in pixels of the page
    bands: Callable[[], Iterator[Bytes]]  # (rows, width, 3 or 4), from the top
    has_alpha: bool


class Group(NamedTuple):
    """Paths and images that show only within a box."""

    clip: Box
    members: Iterable["Drawn"]


Drawn = InkPaths | FilledPath | Picture | Group
