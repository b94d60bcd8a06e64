"""What layers make and painters draw.

Marks are in page units: the origin is the top left corner, y runs down, and the page's shorter
side is 1. They know nothing of pixels, so a thumbnail and an A0 print are the same picture.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from irongall.core import checks
from irongall.core.medium import Ground, Medium, Surface
from irongall.core.page import Box
from irongall.kernels.arrays import Floats, Integers

_BLACK = np.zeros(3)


class Strokes(NamedTuple):
    """Polylines with round ends. Each is inked once, and darkens the others where it crosses them.

    Width and opacity run linearly between vertices. A segment takes the mean color of its ends.
    Make them with `strokes`, which gives each array the layout that the kernels are compiled for.
    """

    starts: Integers  # (strokes + 1,) stroke i has vertices starts[i] to starts[i + 1] - 1
    point: Floats  # (vertices, 2)
    width: Floats  # (vertices,)
    opacity: Floats  # (vertices,)
    color: Floats  # (vertices, 3) sRGB from 0 to 1, or (1, 3) for a single ink
    pointed: float = 0.0  # how much of its width a two-vertex stroke loses, smoothly, to each end
    overprints: bool = False  # multiplies with what is beneath, in place of covering it

    def sampled_areas(self, most: int) -> tuple[Integers, Floats]:
        """About so many of its vertices at most, each with the inked area that it stands for."""
        stride = max(len(self.point) // most, 1) | 1
        here = np.arange(0, len(self.point) - 1, stride)
        here = here[~np.isin(here + 1, self.starts)]
        width = self.width[here]
        length = np.linalg.norm(self.point[here + 1] - self.point[here], axis=1) + width
        return here, stride * length * width * self.opacity[here]


def strokes(
    starts: Integers,
    point: Floats,
    width: Floats | float,
    opacity: Floats | float,
    color: Floats = _BLACK,
) -> Strokes:
    """Make `Strokes`, unchecked. Each has two vertices or more; two in one place make a dot."""
    return Strokes(
        np.array(starts, np.int64),
        np.require(point, np.float64, ["C", "W"]),
        np.full(len(point), width, np.float32),
        np.full(len(point), opacity, np.float32),
        np.array(color, np.float32, order="C").reshape(-1, 3),
    )


def checked_strokes(
    starts: ArrayLike,
    point: ArrayLike,
    width: ArrayLike,
    opacity: ArrayLike,
    color: checks.ColorLike = _BLACK,
) -> Strokes:
    """Polylines in page units: stroke i runs through point[starts[i] : starts[i + 1]].

    `width`, `opacity` and `color` are given once, or for each point. Raises ValueError.
    """
    points, firsts = checks.points(point, "point"), checks.numbers(starts, "starts").astype(int)
    count = len(points)
    spans_the_points = firsts.ndim == 1 and [*firsts[:1], *firsts[-1:]] == [0, count]
    if not spans_the_points or (np.diff(firsts) < 2).any():
        raise ValueError(f"starts must rise from 0 to len(point), {count}, by 2 or more at a time.")
    widths = checks.each_or_all(width, "width", count)
    opacities = checks.each_or_all(opacity, "opacity", count, high=1)
    return strokes(firsts, points.copy(), widths, opacities, checks.colors(color, "color", count))


class Field(ABC):
    """A color at every position, such as paper. Equal fields must hash alike, to be cached."""

    is_opaque: ClassVar[bool] = False  # as only the paper is sure to be

    @abstractmethod
    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        """(len(y), len(x), 4) float32 premultiplied sRGBA, for pixels `pixel` wide at x and y."""

    def coarse(self) -> "Field | None":
        """A quicker approximation to show meanwhile, or None if this is quick to sample."""
        return None

    def unhatched(self) -> "Field":
        """The same as even tones, if it is made of lines."""
        return self


@dataclass(frozen=True)
class DerivedField(Field):
    """A field that is made from another."""

    field: Field

    def coarse(self) -> Field | None:
        coarse = self.field.coarse()
        return coarse and replace(self, field=coarse)

    def unhatched(self) -> Field:
        return replace(self, field=self.field.unhatched())


MOVE, LINE, CURVE = range(3)


class Wording(NamedTuple):
    """What an outline says, if it is a line of type. Lengths are in page units."""

    text: str
    start: tuple[float, float]  # of its baseline, from the outline's first point
    width: float
    size: float
    is_small_caps: bool
    is_italic: bool


@dataclass(frozen=True, eq=False)
class Outline:
    """Closed contours. One that is used again, frame after frame, is rasterized only once."""

    verbs: tuple[int, ...]  # MOVE and LINE take one point, and CURVE (a cubic) three
    point: Floats  # (points, 2)
    wording: Wording | None = None

    @functools.cached_property
    def bounds(self) -> list[float]:
        """Its bounding box, as left, top, right and bottom."""
        return [*self.point.min(axis=0).tolist(), *self.point.max(axis=0).tolist()]

    def polygons(self, chords: int) -> list[Floats]:
        """Its contours as polygons, with each curve cut into `chords` straight pieces."""
        contours: list[list[Floats]] = []
        points, t = iter(self.point), (np.arange(1, chords + 1) / chords)[:, None]
        for verb in self.verbs:
            if verb == MOVE:
                contours.append([])
            if verb == CURVE:
                a, b, c, d, s = contours[-1][-1], next(points), next(points), next(points), 1 - t
                contours[-1] += list(s * s * s * a + 3 * s * t * (s * b + t * c) + t * t * t * d)
            else:
                contours[-1].append(next(points))
        return [np.array(each) for each in contours]

    @classmethod
    def of_box(cls, box: Box) -> "Outline":
        corners = np.array([[0, 0], [box.width, 0], [box.width, box.height], [0, box.height]])
        return cls.of_polygons(corners + np.array([box.left, box.top]))

    @classmethod
    def of_polygons(cls, *polygons: Floats) -> "Outline":
        verbs = (LINE if corner else MOVE for each in polygons for corner in range(len(each)))
        return cls(tuple(verbs), np.vstack(polygons))


class Shape(NamedTuple):
    """A filled outline: type, a rule, a solid body."""

    outline: Outline
    color: Floats  # (3,) sRGB
    opacity: float = 1.0


class Clipped(NamedTuple):
    """Marks that show only within a box."""

    box: Box
    marks: Sequence["Mark"]


class Pass(NamedTuple):
    """Marks that are printed together, in one medium."""

    medium: Medium
    marks: Sequence["Mark"]


class Printed(NamedTuple):
    """A whole sheet, with marks printed on it in one medium or more."""

    paper: Field | None  # None if it is transparent
    ground: Ground
    surface: Surface
    passes: Sequence[Pass]

    @property
    def is_opaque(self) -> bool:
        return self.paper is not None


Mark = Strokes | Field | Shape | Clipped | Printed
