"""A line drawing as strokes of whole-numbered points, which is how a recipe stores it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

MAX_POINTS = 20_000
_GRID = 5000  # Traced points are rounded to this many steps along a drawing's longer side.

Vertex = tuple[float, float]
PenStrokes = tuple[tuple[int, ...], ...]


def rounded(strokes: Sequence[Sequence[Vertex]]) -> PenStrokes:
    """Scale strokes that were drawn with y down, and round them to whole numbers with y up."""
    (left, right), (top, bottom) = ranges(vertex for stroke in strokes for vertex in stroke)
    scale = _GRID / (max(right - left, bottom - top) or 1.0)

    def flat(stroke: Sequence[Vertex]) -> tuple[int, ...]:
        points = [(round((x - left) * scale), round((bottom - y) * scale)) for x, y in stroke]
        distinct = [points[0], *(point for last, point in pairwise(points) if point != last)]
        return tuple(coordinate for point in distinct for coordinate in point)

    return tuple(map(flat, strokes))


def ranges(vertices: Iterable[Vertex]) -> list[tuple[float, float]]:
    """The least and the greatest value of x, and then of y."""
    return [(min(axis), max(axis)) for axis in zip(*vertices, strict=True)]
