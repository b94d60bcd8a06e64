"""Lines for a pen, and what is left of them when parts are taken out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irongall.core.page import Box
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import kernel


class Gaps(NamedTuple):
    """Stretches to leave out. Each is part of a segment, which is known by its first vertex."""

    segment: Integers
    begins: Floats  # as shares of the segment
    ends: Floats

    @classmethod
    def whole(cls, segments: Integers) -> "Gaps":
        return cls(segments, np.zeros(len(segments)), np.ones(len(segments)))

    @classmethod
    def joining(cls, parts: Sequence["Gaps"]) -> "Gaps":
        segment, begins, ends = (np.concatenate(column) for column in zip(*parts, strict=True))
        return cls(segment, begins, ends)


class Lines(NamedTuple):
    """Polylines in page units. Each has a pen, and a height in the pile of marks."""

    starts: Integers  # as in Strokes
    point: Floats
    pen: Integers
    height: Integers

    @classmethod
    def of(
        cls, lines: Sequence[Floats] | Floats, pen: Integers | int, height: Integers | int
    ) -> "Lines":
        """From a list of (vertices, 2) arrays, or from one (lines, vertices, 2) array."""
        starts = np.cumsum([0, *map(len, lines)])
        point = np.concatenate(lines, dtype=float) if len(lines) else np.empty((0, 2))
        return cls(starts, point, np.full(len(lines), pen), np.full(len(lines), height))

    @classmethod
    def joining(cls, parts: Sequence["Lines"]) -> "Lines":
        parts = [cls.of([], 0, 0), *parts]
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        _, *columns = zip(*parts, strict=True)
        return cls(np.cumsum(lengths), *map(np.concatenate, columns))

    @property
    def segments(self) -> Integers:
        """Every vertex but the last of each line."""
        return np.delete(np.arange(len(self.point)), self.starts[1:] - 1)

    def line_of(self, vertices: Integers) -> Integers:
        return np.searchsorted(self.starts, vertices, "right") - 1

    def only(self, is_chosen: Array) -> "Lines":
        lengths = np.diff(self.starts)
        starts, point = (
            np.cumsum([0, *lengths[is_chosen]]),
            self.point[np.repeat(is_chosen, lengths)],
        )
        return Lines(starts, point, self.pen[is_chosen], self.height[is_chosen])

    def without(self, gaps: Gaps) -> "Lines":
        order = np.lexsort((gaps.begins, gaps.segment))
        in_order = Gaps(gaps.segment[order].astype(np.int64), gaps.begins[order], gaps.ends[order])
        starts, point, source = _cut(
            self.starts.astype(np.int64), np.array(self.point, float), in_order
        )
        return Lines(starts, point, self.pen[source], self.height[source])

    def within(self, box: Box) -> "Lines":
        """The parts in a box, by Liang and Barsky's method."""
        low, segments = np.array(box[:2]), self.segments
        is_out = ~((self.point >= low) & (self.point <= low + box[2:])).all(axis=1)
        segments = segments[is_out[segments] | is_out[segments + 1]]
        start = self.point[segments]
        run = self.point[segments + 1] - start
        with np.errstate(all="ignore"):  # A segment along an edge gives NaN, which is passed over.
            one, other = (low - start) / run, (low + box[2:] - start) / run
            enters = np.fmax.reduce(np.minimum(one, other), axis=1, initial=0.0).clip(0, 1)
            leaves = np.fmin.reduce(np.maximum(one, other), axis=1, initial=1.0).clip(0, 1)
        before, after = Gaps(segments, 0 * enters, enters), Gaps(segments, leaves, 0 * leaves + 1)
        return self.without(Gaps.joining([before, after]))


@kernel
def _cut(starts: Integers, point: Floats, gaps: Gaps) -> tuple[Integers, Floats, Integers]:
    """The starts and points of what lies between sorted gaps, and the line that each is from."""
    most = len(starts) + len(gaps.segment)
    cuts, source, kept = (
        np.empty(most, np.int64),
        np.empty(most, np.int64),
        np.empty((len(point) + 2 * most, 2)),
    )
    count = used = gap = 0
    for line in range(len(starts) - 1):
        is_down = False
        for i in range(starts[line], starts[line + 1] - 1):
            done = 0.0
            while True:
                has_gap = gap < len(gaps.segment) and gaps.segment[gap] == i
                until = gaps.begins[gap] if has_gap else 1.0
                if until > done:
                    if not is_down:
                        cuts[count], source[count], count = used, line, count + 1
                    for share in (done, until):
                        if share == until or not is_down:
                            for axis in range(2):
                                kept[used, axis] = (
                                    point[i, axis] * (1 - share) + point[i + 1, axis] * share
                                )
                            used += 1
                    done, is_down = until, True
                if not has_gap:
                    break
                if gaps.ends[gap] > done:
                    done, is_down = gaps.ends[gap], False
                gap += 1
    cuts[count] = used
    return cuts[: count + 1], kept[:used], source[:count]
