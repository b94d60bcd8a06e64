"""The page, and how a simulation's world is placed on it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel

Pair = tuple[float, float]


class Size(NamedTuple):
    """A width and a height in pixels."""

    width: int
    height: int


class Box(NamedTuple):
    """A rectangle in page units."""

    left: float
    top: float
    width: float
    height: float

    def outset(self, by: float) -> "Box":
        return Box(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    def overlap(self, other: "Box") -> "Box | None":
        left, top = max(self.left, other.left), max(self.top, other.top)
        width = min(self.left + self.width, other.left + other.width) - left
        height = min(self.top + self.height, other.top + other.height) - top
        return Box(left, top, width, height) if min(width, height) > 0 else None


def page_box(size: Size) -> Box:
    """The whole of a page of this size, in page units."""
    return Box(0.0, 0.0, size.width / min(size), size.height / min(size))


def bled(frame: Box, page: Box, bleed: float) -> Box:
    """A frame, grown by the bleed on each side where it reaches the edge of the page."""
    gaps = (
        frame.left,
        frame.top,
        page.width - frame.left - frame.width,
        page.height - frame.top - frame.height,
    )
    left, top, right, bottom = (bleed if gap < 1e-9 else 0.0 for gap in gaps)
    return Box(
        frame.left - left,
        frame.top - top,
        frame.width + (left + right),
        frame.height + (top + bottom),
    )


class Extent(NamedTuple):
    """The part of its world, about the origin, that a system asks to have shown."""

    width: float
    height: float
    spacing: float  # The usual gap between particles. Strokes are sized by it.
    has_edge: bool = False  # If the picture ends at this rectangle, a plate's border hugs it.
    wraps: bool = False  # Whether a particle that leaves by one side comes back by the other.


@dataclass(frozen=True)
class View:
    """Maps the world (y up) to the page (y down)."""

    frame: Box  # where on the page the picture goes
    center: Pair  # the world point in the middle of the frame
    scale: float  # page units per world unit
    turn: Pair  # cosine and sine of the picture's anticlockwise turn

    def vectors(self, vector: Floats) -> Floats:
        """(n, 2) world vectors as page vectors."""
        return self._map(vector, (0.0, 0.0), (0.0, 0.0))

    def points(self, position: Floats) -> Floats:
        """(n, 2) world positions as page points."""
        left, top, width, height = self.frame
        return self._map(position, self.center, (left + width / 2, top + height / 2))

    def world(self, point: Floats) -> Floats:
        """(n, 2) page points as world positions: the reverse of `points`."""
        left, top, width, height = self.frame
        x = (point[:, 0] - (left + width / 2)) / self.scale
        y = (top + height / 2 - point[:, 1]) / self.scale
        (cosine, sine), (center_x, center_y) = self.turn, self.center
        return np.stack([center_x + (cosine * x + sine * y), center_y + (cosine * y - sine * x)], 1)

    def _map(self, world: Floats, origin: Pair, middle: Pair) -> Floats:
        turn = (self.turn[0] * self.scale, self.turn[1] * self.scale)
        x, y = world.T if world.dtype == np.float32 else np.asarray(world, np.float64).T
        return _to_page(x, y, (float(origin[0]), float(origin[1])), turn, middle)


@kernel
def _to_page(world_x: Floats, world_y: Floats, origin: Pair, turn: Pair, middle: Pair) -> Floats:
    page = np.empty((len(world_x), 2))
    for i in range(len(world_x)):
        x, y = world_x[i] - origin[0], world_y[i] - origin[1]
        page[i, 0] = middle[0] + (turn[0] * x - turn[1] * y)
        page[i, 1] = middle[1] - (turn[1] * x + turn[0] * y)
    return page
