"""A figure's marks, carried from a page of its own to its place on the real one."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from irongall.core.marks import Clipped, DerivedField, Field, Mark, Outline, Shape, Strokes
from irongall.core.page import Box, Pair
from irongall.kernels.arrays import Floats
from irongall.layers.mapped.cutting import Boundary, cut
from irongall.layers.mapped.vertices import within


@dataclass(frozen=True)
class Frame:
    """A rectangle on the page, or the circle that fits in it."""

    box: Box
    is_round: bool = False

    @property
    def middle(self) -> Pair:
        return self.box.left + self.box.width / 2, self.box.top + self.box.height / 2

    def distances(self, points: Floats) -> Floats:
        """How far each of some points lies outside it. That is negative within it."""
        x, y = (np.abs(points[:, axis] - middle) for axis, middle in enumerate(self.middle))
        if self.is_round:
            return np.sqrt(x * x + y * y) - self.box.width / 2
        return np.maximum(x - self.box.width / 2, y - self.box.height / 2)


@dataclass(frozen=True)
class Placement:
    """Where a figure goes. It is drawn on a `page` of its own, which is then scaled and moved."""

    frame: Frame  # in which it shows
    page: Box
    scale: float  # the real page's units in one of that page's
    corner: Pair  # where that page's top left goes
    magnified: float = 1.0
    opacity: float = 1.0
    bleed: float = 0.0  # by which a frame at the page's edge has been grown

    @classmethod
    def whole(cls, page: Box) -> Self:
        return cls(Frame(page), page, 1.0, (0.0, 0.0))

    def put(self, marks: Sequence[Mark]) -> list[Mark]:
        """Some marks in their place, and kept within its frame."""
        box, (left, top) = self.frame.box, self.corner
        if self.magnified > 1:  # Most of them are out of sight.
            seen = Box(*(side / self.scale for side in (box.left - left, box.top - top, *box[2:])))
            marks = [_within(mark, seen) for mark in marks]
        moved = [self._moved(mark) for mark in marks]
        if self.frame.is_round:
            moved = cut(moved, Boundary(self.frame, 0.0, keeps_inside=True), box)
        return [Clipped(box, moved)] if moved else []

    def _moved(self, mark: Mark) -> Mark:
        scale, (left, top), opacity = self.scale, self.corner, self.opacity
        match mark:
            case Strokes():
                point = mark.point * scale
                point[:, 0] += left
                point[:, 1] += top
                finer, paler = mark.width * np.float32(scale), mark.opacity * np.float32(opacity)
                return mark._replace(point=point, width=finer, opacity=paler)
            case Shape():
                outline = _moved_outline(mark.outline, scale, self.corner)
                return Shape(outline, mark.color, mark.opacity * opacity)
            case Clipped():
                x, y, width, height = (side * scale for side in mark.box)
                return Clipped(
                    Box(left + x, top + y, width, height), [*map(self._moved, mark.marks)]
                )
        assert isinstance(mark, Field)
        return _MovedField(mark, scale, self.corner, opacity)


def _within(mark: Mark, box: Box) -> Mark:
    if isinstance(mark, Clipped):
        return Clipped(mark.box, [_within(each, box) for each in mark.marks])
    return within(mark, box) if isinstance(mark, Strokes) else mark


@functools.lru_cache(maxsize=256)  # A film rasterizes an outline once, if it is the same one.
def _moved_outline(outline: Outline, scale: float, corner: Pair) -> Outline:
    if wording := outline.wording:
        start = (wording.start[0] * scale, wording.start[1] * scale)
        wording = wording._replace(
            start=start, width=wording.width * scale, size=wording.size * scale
        )
    return Outline(outline.verbs, outline.point * scale + corner, wording)


@dataclass(frozen=True)
class _MovedField(DerivedField):
    scale: float
    corner: Pair
    opacity: float

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        # Fields number their pixels from their own corner, so that must lie between two.
        left, top = (round(side / pixel) * pixel for side in self.corner)
        own = (x - left) / self.scale, (y - top) / self.scale, pixel / self.scale
        return self.field.sample(*own) * np.float32(self.opacity)
