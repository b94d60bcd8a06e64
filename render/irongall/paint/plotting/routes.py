"""Polylines joined and ordered so that the pen travels little."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import inline, kernel

_ROUNDS, _LONGEST_REVERSED = 3, 1500  # The second is in lines.


class Polylines(NamedTuple):
    """Lines on the page, with no width or color."""

    starts: Integers  # as in Strokes
    point: Floats

    @classmethod
    def joining(cls, parts: Sequence["Polylines"]) -> "Polylines":
        lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        return cls(np.cumsum(lengths), np.vstack([part.point for part in parts]))


def ordered(lines: Polylines, gap: float, *, is_shortened: bool = True) -> Iterator[Floats]:
    """The lines in the order to plot them. The pen stays down across a small gap.

    It always goes on to the nearest end that is left, and that route is then shortened.
    """
    starts, point = lines
    if not len(point):
        return
    ends = np.stack([point[starts[:-1]], point[starts[1:] - 1]], axis=1).reshape(-1, 2)
    run: list[Floats] = []
    tour = _tour(ends)
    if is_shortened:
        _shorten(tour, ends)
    for end in tour.tolist():
        line = point[starts[end // 2] : starts[end // 2 + 1]][:: -1 if end % 2 else 1]
        if run and math.dist(run[-1][-1], line[0]) > gap:
            yield np.vstack(run)
            run = []
        run.append(line)
    yield np.vstack(run)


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
def _shorten(tour: Integers, ends: Floats) -> None:
    """Draw stretches of a tour backward, wherever that saves travel (2-opt)."""
    enters, leaves = ends[tour], ends[tour ^ 1]
    for _ in range(_ROUNDS):
        for first in range(1, len(tour)):
            before = _apart(leaves, first - 1, enters, first)
            for last in range(
                first, min(first + _LONGEST_REVERSED, len(tour) - 1) if before else 0
            ):
                dx, dy = (
                    leaves[last, 0] - leaves[first - 1, 0],
                    leaves[last, 1] - leaves[first - 1, 1],
                )
                ex, ey = (
                    enters[last + 1, 0] - enters[first, 0],
                    enters[last + 1, 1] - enters[first, 1],
                )
                # Most gains have a new move that is shorter than the first old one.
                if min(dx * dx + dy * dy, ex * ex + ey * ey) < before * before:
                    after = _apart(leaves, last, enters, last + 1)
                    if math.hypot(dx, dy) + math.hypot(ex, ey) < before + after - 1e-12:
                        _reverse(tour, enters, leaves, first, last)
                        before = math.hypot(dx, dy)


@inline
def _apart(these: Floats, i: int, those: Floats, j: int) -> float:
    return math.hypot(these[i, 0] - those[j, 0], these[i, 1] - those[j, 1])


@inline
def _reverse(tour: Integers, enters: Floats, leaves: Floats, first: int, last: int) -> None:
    while first <= last:
        tour[first], tour[last] = tour[last] ^ 1, tour[first] ^ 1
        for axis in range(2):
            ends = leaves[last, axis], enters[last, axis], leaves[first, axis], enters[first, axis]
            enters[first, axis], leaves[first, axis], enters[last, axis], leaves[last, axis] = ends
        first, last = first + 1, last - 1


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
