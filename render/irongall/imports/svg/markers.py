"""Where a path's markers, such as arrowheads, are placed."""

import cmath
import math
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
import svgelements

from irongall.core.page import Box
from irongall.imports.svg import units
from irongall.imports.svg.context import Context
from irongall.imports.svg.outlines import Segments

_NEAR_END = 1e-4  # The share of a segment over which its direction at an end is taken.


def markers_of(
    segments: Segments, width: float, context: Context
) -> Iterator[tuple[Element, Context, Box]]:
    """Each marker on a path of some stroke width, with the context and the box to draw it in."""
    if all(context.style[f"marker-{which}"] == "none" for which in ("start", "mid", "end")):
        return
    paints = {f"--context-{name}": context.style[name] for name in ("fill", "stroke")}
    for which, x, y, heading in _places(segments):
        marker = context.referred(f"marker-{which}", "marker")
        if marker is None:
            continue
        inner = context.entering(marker, context.cascade.style_in_place(marker) | paints)
        size = inner.units.size
        port = Box(0, 0, *(inner.read(each, size, 3.0) for each in ("markerWidth", "markerHeight")))
        tip = np.array([inner.read("refX", size, 0.0), inner.read("refY", size, 0.0), 1])
        if view := units.view_box(inner.style.get("viewBox", "")):
            tip = units.fitting(view, port, marker.get("preserveAspectRatio", "")) @ tip
        scale = 1.0 if inner.style.get("markerUnits") == "userSpaceOnUse" else width
        turn = units.rotation(_turn(inner, which, heading))
        placing = units.shift(x, y) @ turn @ units.affine(scale, 0, 0, scale)
        yield marker, inner.moved(placing @ units.shift(*-tip[:2])), port


def _turn(marker: Context, which: str, heading: float) -> float:
    if marker.style.get("orient") == "auto-start-reverse":
        return heading + math.pi * (which == "start")
    if marker.style.get("orient") == "auto":
        return heading
    return marker.read("orient", units.angle, 0.0)


def _places(segments: Segments) -> Iterator[tuple[str, float, float, float]]:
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
