"""SVG's basic shapes and paths as polylines, and the areas that those enclose."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import shapely
import svgelements

from irongall.core.page import Box
from irongall.imports.pen_strokes import MAX_POINTS
from irongall.imports.svg.document import TOO_DETAILED, Unusable
from irongall.imports.svg.styles import Style
from irongall.imports.svg.units import Units, transformed
from irongall.kernels.arrays import Floats

SHAPES = ("path", "rect", "circle", "ellipse", "line", "polyline", "polygon")
CHORDS_PER_CURVE, _FEWEST_CHORDS = 24, 3
_MOST_CROSSINGS = 3000

Segments = list[Any]  # of svgelements
Region = Any  # An area, as a geometry of shapely's.


def read_shape(tag: str, style: Style, units: Units, path: Any) -> None:
    """Add a shape's segments to a path. After a ValueError, it holds those before the fault."""

    def xs(*names: str) -> list[float]:
        return [units.x(style.get(name, "0")) for name in names]

    def ys(*names: str) -> list[float]:
        return [units.y(style.get(name, "0")) for name in names]

    def radii() -> list[float]:
        """Either of rx and ry stands in for the other."""
        given = [(name, read) for name, read in (("rx", units.x), ("ry", units.y))]
        found = [read(style[name]) for name, read in given if style.get(name, "auto") != "auto"]
        return (2 * [each for each in found if each >= 0] or [0.0, 0.0])[:2]

    if tag == "path":
        path.parse(style.get("d", "").removeprefix("path(").strip("\"')").replace("none", ""))
    elif tag == "line":
        path.parse("M{!r},{!r}L{!r},{!r}".format(*xs("x1"), *ys("y1"), *xs("x2"), *ys("y2")))
    elif tag in ("polyline", "polygon"):
        kind = svgelements.Polygon if tag == "polygon" else svgelements.Polyline
        path.extend(kind(points=style.get("points", "")).segments())
    elif tag == "rect":
        (x, width), (y, height), (rx, ry) = xs("x", "width"), ys("y", "height"), radii()
        if min(width, height) > 0:
            rx, ry = min(rx, width / 2), min(ry, height / 2)
            path.extend(svgelements.Rect(x, y, width, height, rx, ry).segments())
    else:
        rx, ry = [units.size(style.get("r", "0"))] * 2 if tag == "circle" else radii()
        if min(rx, ry) > 0:
            path.extend(svgelements.Ellipse(*xs("cx"), *ys("cy"), rx, ry).segments())


def chords_for(paths: Iterable[Segments]) -> int:
    """How many chords each curve of a drawing may have, if it is to keep within MAX_POINTS."""
    segments = [segment for path in paths for segment in path]
    curves = sum(isinstance(segment, svgelements.Curve) for segment in segments)
    chords = min(CHORDS_PER_CURVE, 1 + (MAX_POINTS - len(segments)) // max(curves, 1))
    if chords < _FEWEST_CHORDS:
        raise Unusable(TOO_DETAILED)
    return chords


def polylines(segments: Segments, matrix: Floats, chords: int = CHORDS_PER_CURVE) -> list[Floats]:
    """A path's subpaths as (n, 2) points. They are transformed last, so that arcs stay true."""
    subpaths: list[list[tuple[float, float]]] = []
    for segment in segments:
        if isinstance(segment, svgelements.Move):
            subpaths.append([])
        is_curved = isinstance(segment, svgelements.Curve)
        points = [segment.point(i / chords) for i in range(1, chords)] if is_curved else []
        subpaths[-1] += [(float(point.x), float(point.y)) for point in (*points, segment.end)]
    lines = [transformed(matrix, np.array(each)) for each in subpaths if len(each) > 1]
    if not all(np.isfinite(line).all() for line in lines):
        raise ValueError("A coordinate is not finite.")
    return lines


def closed(line: Floats) -> Floats:
    return line if (line[0] == line[-1]).all() else np.vstack([line, line[:1]])


def bounds(lines: Sequence[Floats]) -> Box:
    """The box around some polylines; an empty one if there are none."""
    points = np.vstack(lines) if lines else np.zeros((1, 2))
    return Box(*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist())


def box_region(box: Box, matrix: Floats) -> Region:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * box[2:] + box[:2]
    return shapely.convex_hull(shapely.multipoints(transformed(matrix, corners)))


def filled_region(lines: Sequence[Floats], rule: str) -> Region:
    """The area that a fill covers, under the rule "nonzero" or "evenodd"."""
    rings = [closed(line) for line in lines if len(line) > 2]
    if not rings:
        return shapely.Polygon()
    edges = np.vstack([np.hstack([ring[:-1], ring[1:]]) for ring in rings])
    if _count_crossings(edges) > _MOST_CROSSINGS:
        raise Unusable("a clip or a mask in it crosses itself too often. Simplify it")
    crossed = shapely.union_all([shapely.LineString(ring) for ring in rings])
    faces = shapely.get_parts(shapely.polygonize([crossed]))
    inner_points = shapely.get_coordinates(shapely.point_on_surface(faces))
    turns = np.array([_winding(edges, x, y) for x, y in inner_points.tolist()], int)
    return shapely.union_all(faces[(turns % 2 if rule == "evenodd" else turns) != 0])


def _count_crossings(edges: Floats) -> int:
    """About how often (n, 4) edges cross, judged from some of them."""
    lines, stride = shapely.linestrings(edges.reshape(-1, 2, 2)), len(edges) // 50 + 1
    return int(shapely.STRtree(lines).query(lines[::stride], "crosses").shape[1] * stride // 2)


def _winding(edges: Floats, x: float, y: float) -> int:
    """How many times (n, 4) edges go round a point."""
    x0, y0, x1, y1 = edges[(edges[:, 1] <= y) != (edges[:, 3] <= y)].T
    is_to_the_right = x0 + (y - y0) / (y1 - y0) * (x1 - x0) > x
    return int(np.sign(y1 - y0)[is_to_the_right].sum())
