"""The route that a hand takes over a line drawing."""

import functools
import math
from bisect import bisect_right
from itertools import accumulate
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from irongall.imports.pen_strokes import MAX_POINTS, PenStrokes, Vertex, ranges

_LIFTED_PACE = 3.0  # A hand crosses the gap between strokes this much faster.


def _checked(strokes: PenStrokes) -> PenStrokes:
    if any(not stroke or len(stroke) % 2 or max(map(abs, stroke)) > 1e9 for stroke in strokes):
        raise ValueError("is not a drawing. Give each stroke as whole numbers: x, y, x, y ...")
    if sum(map(len, strokes)) > 2 * MAX_POINTS:
        raise ValueError(f"has too many points. Use at most {MAX_POINTS:,}")
    return strokes


Points = Annotated[PenStrokes, AfterValidator(_checked)]


class Route(NamedTuple):
    """A drawing's strokes joined into one timed path, centered on the origin."""

    vertices: list[Vertex]
    is_down: list[bool]  # from each vertex to the next
    progress: list[float]  # the share of the whole time at each vertex
    width: float
    height: float
    length: float  # with lifts counted at their pace

    def at(self, share: float) -> tuple[float, float, bool]:
        """The hand's x and y, and whether it is down, at a share of the whole time."""
        following = bisect_right(self.progress, share)
        if following in (0, len(self.progress)):
            return *self.vertices[max(following - 1, 0)], False
        (x, y), (next_x, next_y) = self.vertices[following - 1 : following + 1]
        begins, ends = self.progress[following - 1 : following + 1]
        leg_share = (share - begins) / (ends - begins)
        return (
            x + (next_x - x) * leg_share,
            y + (next_y - y) * leg_share,
            self.is_down[following - 1],
        )


@functools.lru_cache(maxsize=64)
def route_of(strokes: PenStrokes) -> Route:
    vertices: list[Vertex] = []
    is_down: list[bool] = []
    for stroke in strokes:
        points = list(zip(stroke[::2], stroke[1::2], strict=True))
        if len(points) == 1:  # A dot is a stroke that goes nowhere.
            points *= 2
        vertices += points
        is_down += [True] * (len(points) - 1) + [False]
    (left, right), (bottom, top) = ranges(vertices)
    dwell = max(right - left, top - bottom, 1) / 50  # A dot takes as long as a stroke this long.

    def time(leg: int) -> float:
        (x, y), (next_x, next_y) = vertices[leg : leg + 2]
        length = math.sqrt((next_x - x) * (next_x - x) + (next_y - y) * (next_y - y))
        return (length or dwell) if is_down[leg] else length / _LIFTED_PACE

    elapsed = list(accumulate(map(time, range(len(vertices) - 1)), initial=0.0))
    centered = [(x - (left + right) / 2, y - (bottom + top) / 2) for x, y in vertices]
    progress = [each / elapsed[-1] for each in elapsed]
    return Route(centered, is_down, progress, right - left, top - bottom, elapsed[-1])
