"""Polylines in space, and the cutting of them where solids hide them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats, Integers
from irongall.layers.engraving.sight import Vector, hidden_spans
from irongall.layers.engraving.solids import Solid, table

_LEAST_SPAN = 1e-7  # Of a segment. A shorter piece or gap is only rounding.


class Lines(NamedTuple):
    """Polylines in space, with a width at each vertex."""

    starts: Integers  # as in Strokes
    point: Floats  # (vertices, 3)
    width: Floats  # (vertices,) in page units

    def seen(self, eye: Vector, solids: Sequence[Solid]) -> "Lines":
        """The parts that no solid hides."""
        # The step from each line to the next counts as hidden, which keeps them apart.
        steps = self.starts[:, None] + np.array([-1.0, 0.0])
        return self._pieces(_union(np.vstack([self._spans(eye, solids), steps])).ravel()[1:-1])

    def hidden(self, eye: Vector, solids: Sequence[Solid]) -> "Lines":
        """The parts that a solid hides. From a lamp, these are the shadows."""
        return self._pieces(_union(self._spans(eye, solids)).ravel())

    def where(self, is_kept: Array) -> "Lines":
        """Only the segments that begin at these vertices."""
        is_kept = is_kept.copy()
        is_kept[self.starts[1:] - 1] = False
        return self._pieces(np.flatnonzero(np.diff(is_kept, prepend=False)).astype(np.float64))

    def inked(self) -> "Lines":
        """The lines without their stretches of no width, which a pen would draw all the same."""
        return self.where(self.width + np.roll(self.width, -1) > 0)

    def _spans(self, eye: Vector, solids: Sequence[Solid]) -> Floats:
        return hidden_spans(self.starts, self.point, eye, table(solids))

    def _pieces(self, ends: Floats) -> "Lines":
        """The pieces from each even one of these places to the next. See `hidden_spans`."""
        spans = ends.reshape(-1, 2)
        begin, end = spans[spans[:, 1] - spans[:, 0] > _LEAST_SPAN].T
        counts = (np.ceil(end) - np.floor(begin)).astype(np.int64) + 1
        starts = np.concatenate([[0], np.cumsum(counts)])
        place = np.arange(starts[-1]) + np.repeat(np.floor(begin) - starts[:-1], counts)
        place[starts[:-1]], place[starts[1:] - 1] = begin, end
        before = place.astype(np.int64)
        after, share = np.minimum(before + 1, len(self.point) - 1), place - before
        point, width = self.point.take(before, axis=0), self.width[before]
        return Lines(
            starts,
            point + share[:, None] * (self.point.take(after, axis=0) - point),
            width + share * (self.width[after] - width),
        )


def lines(point: Floats, width: Floats | float) -> Lines:
    """Lines from (lines, vertices, 3) points, or one from (vertices, 3). The width is broadcast."""
    vertices = point.shape[-2]
    return Lines(
        np.arange(0, point.size // 3 + 1, vertices),
        np.array(point, np.float64, order="C").reshape(-1, 3),
        np.full(point.shape[:-1], width, np.float64).ravel(),
    )


def joined(parts: Iterable[Lines]) -> Lines:
    starts, points, widths = zip(lines(np.empty((0, 2, 3)), 0), *parts, strict=True)
    counts = np.concatenate([[0], *(each[1:] - each[:-1] for each in starts)])
    return Lines(np.cumsum(counts), np.vstack(points), np.concatenate(widths))


def around(angle: Floats, radius: Floats | float, height: Floats | float = 0.0) -> Floats:
    """(..., 3) points from cylindrical coordinates, which are broadcast."""
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    point = np.empty((*np.broadcast(x, height).shape, 3))
    point[..., 0], point[..., 1], point[..., 2] = x, y, height
    return point


def full_turn(pieces: int) -> Floats:
    """The angles that cut a circle into so many pieces, with both 0 and 2 pi."""
    return np.arange(pieces + 1) * (2 * np.pi / pieces)


def evenly(count: int) -> Floats:
    """(count, 1) middles of equal parts of the range from -1 to 1."""
    return (2 * np.arange(count)[:, None] + 1) / count - 1


def _union(spans: Floats) -> Floats:
    """The same stretches, in order, with those that overlap or touch made one."""
    if not len(spans):
        return spans
    begin, end = np.sort(spans, axis=0, kind="stable").T
    is_gap = begin[1:] > end[:-1] + _LEAST_SPAN
    return np.stack([begin[np.append(True, is_gap)], end[np.append(is_gap, True)]], axis=1)
