"""Turns a picture's marks into the lines that pens would draw, and the covers that hide them."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import shapely

from irongall.core import color
from irongall.core.marks import Clipped, Field, Mark, Outline, Shape, Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.workers import Workers
from irongall.lettering.hershey import Unwritable
from irongall.maps.outlines import area_within
from irongall.paint.plotting.filling import hatched, hatched_map, rings, side_passes
from irongall.paint.plotting.hiding import Covers
from irongall.paint.plotting.lines import Gaps, Lines
from irongall.paint.plotting.single_strokes import in_single_strokes
from irongall.paint.separating.ink_set import InkSet

_NO_PEN = -1
_AS_PAPER = 0.1  # In OKLab. What is nearer than this to the paper is not drawn.
# Opacities: the least of a whole stroke, of a part of one, and of a cover.
_FAINTEST, _FADED, _OPAQUE = 0.05, 0.02, 0.85
_FINEST = 2e-5  # Page units. A stroke that is no wider has faded away.
_WIDE = 1.5  # Pen widths, from which a mark is more than one line.
_CHORDS = 6  # For each curve of a letter.
_SPINDLE = np.linspace(0, 1, 5)  # The vertices that a pointed stroke's swelling needs.
_COVER_CELLS = 200  # Across the grid on which a map hides lines.


class Manner(NamedTuple):
    """How a plot is drawn."""

    pen: float  # its width, in page units
    has_weight: bool = False
    hatches: bool = False
    has_single_strokes: bool = False
    inks_hide: bool = True  # whether a solid ink hides another, as the paper's color always does
    changes_pens: bool = False  # whether a line does where its color changes, or takes its mean


class Tracer:
    """Collects the lines and covers of marks, which must be added from the lowest up."""

    def __init__(self, inks: InkSet, manner: Manner, workers: Workers) -> None:
        self._inks, self._manner, self._workers = inks, manner, workers
        self._lines: list[Lines] = []
        self._covers = [Covers(np.empty(0, object), np.empty(0, np.int64))]
        self._height = 0
        self.unwritten: list[str] = []  # lines of type that had to stay outlines

    def add(self, marks: Iterable[Mark], box: Box) -> None:
        for mark in marks:
            self._height += 1
            if isinstance(mark, Clipped):
                self.add(mark.marks if mark.box.overlap(box) else (), mark.box.overlap(box) or box)
                continue
            traced: Iterable[Lines] = ()
            if isinstance(mark, Strokes) and len(mark.point):
                traced = self._strokes(self._by_pen(mark) if self._manner.changes_pens else mark)
            elif isinstance(mark, Shape) and mark.opacity > _FAINTEST:
                traced = [self._shape(mark)]
            elif isinstance(mark, Field) and not mark.is_opaque:
                traced = self._map(mark, box)
            self._lines += [each.only(each.pen != _NO_PEN).within(box) for each in traced]

    def lines(self) -> Lines:
        return Lines.joining(self._lines)

    def covers(self) -> Covers:
        return Covers(*map(np.concatenate, zip(*self._covers, strict=True)))

    def _by_pen(self, strokes: Strokes) -> Strokes:
        """The same lines, cut wherever another pen takes over. Each piece has a single color."""
        if len(strokes.color) == 1:
            return strokes
        pens = self._pens(strokes.color)
        is_cut = np.append(False, pens[1:] != pens[:-1])
        is_cut[strokes.starts[:-1]] = is_cut[strokes.starts[1:] - 1] = False
        vertex = np.repeat(np.arange(len(pens)), 1 + is_cut)  # A cut ends one piece and begins one.
        firsts = np.union1d(strokes.starts[:-1], np.flatnonzero(is_cut))
        starts = np.append(firsts + np.cumsum(is_cut)[firsts], len(vertex))
        return strokes._replace(
            starts=starts,
            point=strokes.point[vertex],
            width=strokes.width[vertex],
            opacity=strokes.opacity[vertex],
            color=np.repeat(strokes.color[firsts], np.diff(starts), axis=0),
        )

    def _strokes(self, strokes: Strokes) -> list[Lines]:
        manner, first, lengths = self._manner, strokes.starts[:-1], np.diff(strokes.starts)
        colors = np.broadcast_to(strokes.color, (len(strokes.point), 3))
        pens = self._pens(np.add.reduceat(colors, first, dtype=float) / lengths[:, None])
        width, opacity = (
            np.maximum.reduceat(each, first) for each in (strokes.width, strokes.opacity)
        )
        can_hide = (opacity >= _OPAQUE) & (manner.inks_hide | (pens == _NO_PEN))
        pens[(opacity <= _FAINTEST) | (width <= _FINEST)] = _NO_PEN

        is_dot = (lengths == 2) & (strokes.point[first] == strokes.point[first + 1]).all(axis=1)
        is_disc = is_dot & (width > _WIDE * manner.pen)
        # Discs lie on each other, but the lines of one mark are all of a piece.
        heights = self._height + is_dot * np.arange(len(first))
        self._height = int(heights.max())
        center, hides = strokes.point[first], is_disc & can_hide
        self._cover(shapely.buffer(shapely.points(center[hides]), width[hides] / 2), heights[hides])
        circles, disc = rings(center[is_disc], width[is_disc], manner.pen, is_filled=manner.hatches)
        discs = Lines.of(circles, pens[is_disc][disc], heights[is_disc][disc])

        lines = Lines(strokes.starts, strokes.point, np.where(is_disc, _NO_PEN, pens), heights)
        segments = lines.segments
        own = lines.line_of(segments)
        if self._lines:
            self._cover_with_segments(
                strokes, segments[(can_hide & ~is_dot)[own]], int(heights.min())
            )
        is_faded = np.maximum(strokes.opacity[segments], strokes.opacity[segments + 1]) < _FADED
        middle = lines.without(Gaps.whole(segments[is_faded]))
        if not manner.has_weight:
            return [discs, middle]
        return [discs, middle, *side_passes(*_with_weights(lines, strokes, is_dot), manner.pen)]

    def _cover_with_segments(self, strokes: Strokes, segments: Integers, height: int) -> None:
        width = (
            (strokes.width[segments] + strokes.width[segments + 1]) / 2 * (1 - strokes.pointed / 3)
        )
        is_solid = np.minimum(strokes.opacity[segments], strokes.opacity[segments + 1]) >= _OPAQUE
        hides = is_solid & (width > _WIDE * self._manner.pen)
        ends = np.stack(
            [strokes.point[segments[hides]], strokes.point[segments[hides] + 1]], axis=1
        )
        self._cover(
            shapely.buffer(shapely.linestrings(ends), width[hides] / 2, quad_segs=3), height
        )

    def _shape(self, shape: Shape) -> Lines:
        manner, outline, (pen,) = self._manner, shape.outline, self._pens(shape.color[None])
        if outline.wording and manner.has_single_strokes:
            try:
                return Lines.of(in_single_strokes(outline), pen, self._height)
            except Unwritable:
                self.unwritten.append(outline.wording.text)
        if (rule := _as_rule(outline, _WIDE * manner.pen)) is not None:
            return Lines.of([rule], pen, self._height)
        contours = [np.vstack([each, each[:1]]) for each in outline.polygons(_CHORDS)]
        polygon = area_within(contours)
        if shape.opacity >= _OPAQUE and (manner.inks_hide or pen == _NO_PEN):
            self._cover(np.array([polygon]), self._height)
        if manner.hatches and pen != _NO_PEN:
            contours += hatched(polygon, shape.opacity, manner.pen, pen)
        return Lines.of(contours, pen, self._height)

    def _map(self, field: Field, box: Box) -> Iterable[Lines]:
        if self._lines:
            self._cover(np.array([_where_opaque(field, box)]), self._height)
        if not self._manner.hatches:
            return ()
        return hatched_map(field, box, self._inks, self._manner.pen, self._height, self._workers)

    def _cover(self, polygons: Array, height: Integers | int) -> None:
        self._covers.append(Covers(polygons, np.full(len(polygons), height)))

    def _pens(self, srgb: Floats) -> Integers:
        from_paper = color.srgb_to_oklab(srgb) - color.to_oklab(self._inks.ground.paper)
        shows = np.linalg.norm(from_paper, axis=1) > _AS_PAPER
        return np.where(shows, self._inks.nearest(srgb)[0], _NO_PEN)


def _with_weights(lines: Lines, strokes: Strokes, is_dot: Array) -> tuple[Lines, Floats]:
    """Lines, and a width for each vertex that has its stroke's tone in solid ink."""
    lengths = np.diff(lines.starts)
    width = strokes.width * strokes.opacity * np.repeat(~is_dot & (lines.pen != _NO_PEN), lengths)
    if not (strokes.pointed and (lengths == 2).all()):
        return lines, width
    shares = _SPINDLE[:, None]
    point = lines.point[::2, None] * (1 - shares) + lines.point[1::2, None] * shares
    width = width[::2, None] * (1 - _SPINDLE) + width[1::2, None] * _SPINDLE
    swelling = 1 - strokes.pointed * (2 * _SPINDLE - 1) ** 2
    return Lines.of(point, lines.pen, lines.height), (width * swelling).ravel()


def _as_rule(outline: Outline, widest: float) -> Floats | None:
    """The middle line of an outline, if it is an upright or level bar no wider than this."""
    left, top, right, bottom = outline.bounds
    if len(outline.verbs) != 4 or min(right - left, bottom - top) > widest:
        return None
    inset = min(right - left, bottom - top) / 2
    return np.array([[left + inset, top + inset], [right - inset, bottom - inset]])


def _where_opaque(field: Field, box: Box) -> Any:
    """The area that a field hides, to the nearest cell of a coarse grid."""
    cell = max(box.width, box.height) / _COVER_CELLS
    x, y = (
        (np.arange(np.floor(start / cell), (start + side) / cell) + 0.5) * cell
        for start, side in ((box.left, box.width), (box.top, box.height))
    )
    is_opaque = (field.coarse() or field).sample(x, y, cell)[..., 3] >= _OPAQUE
    row, edge = np.nonzero(np.diff(is_opaque, prepend=False, append=False))
    left, right = (x[0] + (edge[side::2] - 0.5) * cell for side in (0, 1))
    return shapely.union_all(
        shapely.box(left, y[row[::2]] - 0.51 * cell, right, y[row[::2]] + 0.51 * cell)
    )
