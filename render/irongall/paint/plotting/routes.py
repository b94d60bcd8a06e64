"""Polylines cut to the page, then joined and ordered so that the pen travels little."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from irongall.core.page import Box
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import inline, kernel


class Polylines(NamedTuple):
    """Lines on the page, with no width or color."""

    starts: Integers  # as in Strokes
    point: Floats

    @classmethod
    def joining(cls, parts: Sequence["Polylines"]) -> "Polylines":
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        return cls(np.cumsum(lengths), np.vstack([part.point for part in parts]))


def clipped(lines: Polylines, chosen: Array, box: Box) -> Polylines:
    """The parts of the chosen lines that lie in a box."""
    low = np.array(box[:2], float)
    starts, point = lines.starts.astype(np.int64), np.array(lines.point, float)
    return _clip(starts, point, chosen, low, low + box[2:])


def ordered(lines: Polylines, gap: float) -> Iterator[Floats]:
    """The lines in the order to plot them, always going on to the nearest end that is left.

    The pen stays down across a small gap.
    """
    starts, point = lines
    ends = np.stack([point[starts[:-1]], point[starts[1:] - 1]], axis=1).reshape(-1, 2)
    run: list[Floats] = []
    for end in _tour(ends).tolist():
        line = point[starts[end // 2] : starts[end // 2 + 1]][:: -1 if end % 2 else 1]
        if run and math.dist(run[-1][-1], line[0]) > gap:
            yield np.vstack(run)
            run = []
        run.append(line)
    yield np.vstack(run)


@kernel
def _clip(starts: Integers, point: Floats, chosen: Array, low: Floats, high: Floats) -> Polylines:
    """Clip the chosen lines to a box by Liang and Barsky's method, a segment at a time."""
    kept, cuts = np.empty((2 * len(point), 2)), np.empty(len(point) + 1, np.int64)
    used = count = 0
    for line in np.flatnonzero(chosen):
        is_down = False
        for i in range(starts[line], starts[line + 1] - 1):
            enters, leaves = _inside(point, i, low, high)
            if enters <= leaves:
                if not is_down:
                    cuts[count], count = used, count + 1
                for share in (enters, leaves):
                    if share == leaves or not is_down:
                        for axis in range(2):
                            run = point[i + 1, axis] - point[i, axis]
                            kept[used, axis] = point[i, axis] + share * run
                        used += 1
            is_down = enters <= leaves == 1
    cuts[count] = used
    return Polylines(cuts[: count + 1], kept[:used])


@inline
def _inside(point: Floats, i: int, low: Floats, high: Floats) -> tuple[float, float]:
    """The shares of a segment between which it lies in a box."""
    enters, leaves = 0.0, 1.0
    for axis in range(2):
        start, run = point[i, axis], point[i + 1, axis] - point[i, axis]
        if not math.isfinite(run):
            return 1.0, 0.0
        if run:
            one, other = (low[axis] - start) / run, (high[axis] - start) / run
            enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
        elif not low[axis] <= start <= high[axis]:
            return 1.0, 0.0
    return enters, leaves


@kernel
def _tour(ends: Floats) -> Integers:
    """The end at which to begin each line, in order. Line n has ends 2n and 2n + 1.

    The ends are kept in a k-d tree: the middle of each range splits it, on x and y by turns.
    """
    order, unvisited = np.arange(len(ends)), np.zeros(len(ends), np.int64)
    ranges = [(0, len(ends), 0)]
    while ranges:
        first, stop, axis = ranges.pop()
        if first < stop:
            within = order[first:stop]
            order[first:stop] = within[np.argsort(ends[:, axis][within], kind="mergesort")]
            middle = (first + stop) // 2
            unvisited[middle] = stop - first
            ranges += [(first, middle, 1 - axis), (middle + 1, stop, 1 - axis)]
    place, is_done = np.argsort(order), np.zeros(len(ends) // 2, np.bool_)
    tour, here = np.empty(len(is_done), np.int64), np.zeros(2)
    for stage in range(len(tour)):
        tour[stage] = end = _nearest(ends, order, unvisited, is_done, here)
        is_done[end // 2], here = True, ends[end ^ 1]
        for each in (end, end ^ 1):
            first, stop, middle = 0, len(ends), -1
            while middle != place[each]:
                middle = (first + stop) // 2
                unvisited[middle] -= 1
                first, stop = (first, middle) if place[each] < middle else (middle + 1, stop)
    return tour


@kernel
def _nearest(
    ends: Floats, order: Integers, unvisited: Integers, is_done: Array, here: Floats
) -> int:
    best, least = -1, np.inf
    ranges = [(0, len(ends), 0, 0.0)]
    while ranges:
        first, stop, axis, gap = ranges.pop()
        middle = (first + stop) // 2
        if first < stop and gap < least and unvisited[middle]:
            end = order[middle]
            distance = math.hypot(ends[end, 0] - here[0], ends[end, 1] - here[1])
            if distance < least and not is_done[end // 2]:
                best, least = end, distance
            beyond = here[axis] - ends[end, axis]
            lower = (first, middle, 1 - axis, max(beyond, gap))
            upper = (middle + 1, stop, 1 - axis, max(-beyond, gap))
            ranges += [lower, upper] if beyond > 0 else [upper, lower]
    return best
