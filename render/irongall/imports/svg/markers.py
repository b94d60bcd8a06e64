"""Where a path's markers, such as arrowheads, are placed."""

import cmath
from collections.abc import Iterator
from typing import Any

import svgelements

from irongall.imports.svg.outlines import Segments

_NEAR_END = 1e-4  # The share of a segment over which its direction at an end is taken.


def marker_places(segments: Segments) -> Iterator[tuple[str, float, float, float]]:
    """For each vertex: "start", "mid" or "end", its x and y, and the path's heading in radians."""
    start = 0
    for index, segment in enumerate(segments):
        start = index if isinstance(segment, svgelements.Move) else start
        arriving, leaving = segment, next(iter(segments[index + 1 : index + 2]), None)
        if isinstance(segment, svgelements.Close):
            leaving = segments[start + 1]
        elif start == index:
            arriving = _closing(segments, start)
        heading = _direction(arriving, 1 - _NEAR_END) + _direction(leaving, 0.0)
        which = "start" if index == 0 else "end" if index == len(segments) - 1 else "mid"
        yield which, segment.end.x, segment.end.y, cmath.phase(heading)


def _closing(segments: Segments, start: int) -> Any:
    """The segment that closes the subpath which begins at an index, if any does."""
    ends = (s for s in segments[start + 1 :] if isinstance(s, svgelements.Move | svgelements.Close))
    return next(ends, None)


def _direction(segment: Any, place: float) -> complex:
    if segment is None or isinstance(segment, svgelements.Move):
        return 0j
    step = complex(*segment.point(place + _NEAR_END)) - complex(*segment.point(place))
    return step / abs(step) if step else 0j
