"""The page, and how a simulation's world is placed on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irongall.core.arrays import Floats


class Size(NamedTuple):
    """In pixels."""

    width: int
    height: int


class Box(NamedTuple):
    """A rectangle in page units."""

    left: float
    top: float
    width: float
    height: float


def page_box(size: Size) -> Box:
    return Box(0.0, 0.0, size.width / min(size), size.height / min(size))


class Extent(NamedTuple):
    """The part of its world, about the origin, that a system asks to have shown."""

    width: float
    height: float
    spacing: float  # The usual gap between particles. Strokes are sized by it.


@dataclass(frozen=True)
class View:
    """Maps the world (y up) to the page (y down)."""

    frame: Box  # where on the page the picture goes
    center: tuple[float, float]  # the world point in the middle of the frame
    scale: float  # page units per world unit
    turn: tuple[float, float]  # cosine and sine of the picture's anticlockwise turn

    def vectors(self, vector: Floats) -> Floats:
        """(n, 2) world vectors as page vectors."""
        cosine, sine = self.turn[0] * self.scale, self.turn[1] * self.scale
        x, y = vector.T
        return np.stack([cosine * x - sine * y, -(sine * x + cosine * y)], axis=1)

    def points(self, position: Floats) -> Floats:
        """(n, 2) world positions as page points."""
        left, top, width, height = self.frame
        middle = np.array([left + width / 2, top + height / 2])
        return self.vectors(position - np.array(self.center)) + middle
