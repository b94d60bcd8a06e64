"""Keeping marks on one side of an edge.

A stroke narrows so as just to touch the edge, and ends there, as one drawn up to a ruler does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import shapely

from irongall.core.marks import Field, Mark, Outline, Shape, Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Floats
from irongall.layers.mapped.drives import each_mark
from irongall.layers.mapped.fields import AlteredField, pixel_centers
from irongall.layers.mapped.vertices import segment_lengths, subdivided, without_blanks
from irongall.maps.edges import distances
from irongall.maps.grid import Grid
from irongall.maps.outlines import area_within, outline_of_area, traced

_STEP = 1 / 4000  # Page units along a stroke that is near the edge.
_SHAPE_CELLS = 256  # Across a shape that the edge runs through.
_CHORDS = 8


class ExactEdge(Protocol):
    """A shape whose edge is known exactly. Equal ones must hash alike."""

    def distances(self, points: Floats) -> Floats:
        """How far each of some points lies outside it."""


@dataclass(frozen=True, eq=False)
class Boundary:
    """An edge on the page, of which marks are kept on one side."""

    edges: Grid | ExactEdge
    clearance: float
    keeps_inside: bool = False
    strength: float = 1.0  # Below 1, marks on the other side are only thinned.

    def room(self, points: Floats) -> Floats:
        """How far each of some points is on the side that is kept."""
        edges = self.edges
        outside = distances(edges, points) if isinstance(edges, Grid) else edges.distances(points)
        return outside * (-1 if self.keeps_inside else 1) - self.clearance

    def __call__(self, rgba: Floats, points: Floats, pixel: float) -> Floats:
        """What is kept of a field's pixels."""
        lost = np.clip(0.5 - self.room(points) / pixel, 0, 1)
        return rgba * (1 - self.strength * lost)[:, None]

    @property
    def _identity(self) -> tuple[Any, ...]:
        edges = self.edges
        edge = (id(edges.values), edges.to_cells) if isinstance(edges, Grid) else edges
        return edge, self.clearance, self.keeps_inside, self.strength

    def __hash__(self) -> int:  # So that a film paints an unchanging field only once.
        return hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Boundary) and self._identity == other._identity


def cut(marks: Sequence[Mark], boundary: Boundary, window: Box) -> list[Mark]:
    """The parts of some marks that a boundary keeps. Only what is in the window need be right."""

    def change(mark: Mark) -> Mark:
        if isinstance(mark, Strokes):
            return _cut_strokes(mark, boundary, window)
        if isinstance(mark, Shape):
            return _cut_shape(mark, boundary, window)
        assert isinstance(mark, Field)
        return AlteredField(mark, boundary)

    kept = each_mark(marks, change)
    return [each for each in kept if not isinstance(each, Shape) or each.opacity]


def _cut_strokes(lines: Strokes, boundary: Boundary, window: Box) -> Strokes:
    room, lengths = boundary.room(lines.point), segment_lengths(lines, window)
    slack = np.abs(room) - lines.width / 2
    is_near = slack + np.roll(slack, -1) < lengths
    lines = subdivided(lines, is_near * lengths / _STEP)
    fitting = np.clip(2 * boundary.room(lines.point), 0, lines.width)
    width = fitting + (lines.width - fitting) * (1 - boundary.strength)
    return without_blanks(lines._replace(width=width.astype(np.float32)))


def _cut_shape(shape: Shape, boundary: Boundary, window: Box) -> Shape:
    left, top, right, bottom = shape.outline.bounds
    box = Box(left, top, right - left, bottom - top).outset(1e-3).overlap(window.outset(0.01))
    if box is None:
        return shape
    cells = round(_SHAPE_CELLS * (1 + 4 * max(box.width, box.height)))
    cell = max(box.width, box.height) / cells
    x, y = (start + cell * np.arange(side / cell + 2) for start, side in (box[::2], box[1::2]))
    room = boundary.room(pixel_centers(x, y)).reshape(len(y), len(x))
    if room.min() > 0:
        return shape
    if room.max() <= 0 or boundary.strength < 0.5:
        return shape._replace(opacity=shape.opacity * (1 - boundary.strength * (room.max() <= 0)))
    kept = area_within([each * cell + box[:2] for each in traced(room, 0.0)])
    area = shapely.intersection(area_within(shape.outline.polygons(_CHORDS)), kept)
    outline: Outline | None = outline_of_area(area)
    return shape._replace(outline=outline) if outline else shape._replace(opacity=0.0)
