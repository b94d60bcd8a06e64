"""What solids hide from a point, be it an eye or a lamp.

Each solid is a row of `solids.table`, and is met in its own coordinates. There it is the part of
the unit sphere or cylinder that lies between two heights.
"""

import math

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel

Vector = tuple[float, float, float]

_BULGE, _LOW, _HIGH = 12, 13, 14  # Columns, after the nine of a matrix and three of an origin.
_MOST_EDGES = 12  # Along one segment: its ends, four pairs of roots, and two planes.
_LEAST_SPAN = 1e-9


@kernel
def first_hiding(point: Floats, eye: Vector, solids: Floats) -> Integers:
    """For each of (n, 3) points, the first listed solid that hides it, or -1."""
    found = np.full(len(point), -1)
    for index in range(len(solids) - 1, -1, -1):
        solid = solids[index]
        own_eye = _local(solid, eye)
        for i in range(len(point)):
            if _hides(solid, own_eye, _local(solid, (point[i, 0], point[i, 1], point[i, 2]))):
                found[i] = index
    return found


@kernel
def hidden_spans(starts: Integers, point: Floats, eye: Vector, solids: Floats) -> Floats:
    """(n, 2) stretches of polylines that are hidden. They may overlap, and come in no order.

    A place along a polyline is a vertex's number, plus a share of the way to the next.
    """
    spans = [(0.0, 0.0) for _ in range(0)]
    edges = np.empty(_MOST_EDGES)
    for index in range(len(solids)):
        solid = solids[index]
        own_eye = _local(solid, eye)
        for line in range(len(starts) - 1):
            first = starts[line]
            end = _local(solid, (point[first, 0], point[first, 1], point[first, 2]))
            for i in range(first + 1, starts[line + 1]):
                start, end = end, _local(solid, (point[i, 0], point[i, 1], point[i, 2]))
                if _is_surely_visible(solid, own_eye, start, end):
                    continue
                enters, leaves = _hidden_part(solid, own_eye, start, end, edges)
                if leaves - enters > _LEAST_SPAN:
                    spans.append((i - 1 + enters, i - 1 + leaves))
    result = np.empty((len(spans), 2))
    for i in range(len(spans)):
        result[i, 0], result[i, 1] = spans[i]
    return result


@inline
def _is_surely_visible(solid: Floats, eye: Vector, start: Vector, end: Vector) -> bool:
    """Whether every line of sight misses the solid, by a quick test that settles most segments."""
    if min(eye[2], start[2], end[2]) > solid[_HIGH] or max(eye[2], start[2], end[2]) < solid[_LOW]:
        return True
    a, b, c = _grazing(solid[_BULGE], eye, _minus(start, eye), _minus(end, start))
    peaks_within = 0 < b < -a and b * b > a * c
    return c < 0 and a + 2 * b + c < 0 and not peaks_within


@inline
def _hidden_part(
    solid: Floats, eye: Vector, start: Vector, end: Vector, edges: Floats
) -> tuple[float, float]:
    """The shares of a segment between which a solid hides it.

    A convex solid hides one stretch. That can end only where the line of sight grazes its side or a
    rim, or where the segment pierces it; so try between all such places.
    """
    bulge, sight, along = solid[_BULGE], _minus(start, eye), _minus(end, start)
    edges[0], edges[1] = 0.0, 1.0
    count = _add_roots(edges, 2, _grazing(bulge, eye, sight, along))
    piercing = _dot(bulge, along, along), _dot(bulge, start, along), _dot(bulge, start, start) - 1
    count = _add_roots(edges, count, piercing)
    for height in (solid[_LOW], solid[_HIGH]):
        count = _add(edges, count, (height - start[2]) / along[2])
        u, v = _on_plane(eye, sight, height), _on_plane(eye, along, height)
        rim = bulge * height * height - 1
        count = _add_roots(edges, count, (_dot(rim, v, v), _dot(rim, u, v), _dot(rim, u, u)))

    enters, leaves = 1.0, 0.0
    for i in range(count - 1):
        s = (edges[i] + edges[i + 1]) / 2
        middle = (start[0] + s * along[0], start[1] + s * along[1], start[2] + s * along[2])
        if _hides(solid, eye, middle):
            enters, leaves = min(enters, edges[i]), edges[i + 1]
    return enters, leaves


@inline
def _hides(solid: Floats, eye: Vector, point: Vector) -> bool:
    bulge, ray = solid[_BULGE], _minus(eye, point)
    a, b, c = _dot(bulge, ray, ray), _dot(bulge, point, ray), _dot(bulge, point, point) - 1
    if b * b < a * c or (a == 0 and c > 0):
        return False
    root = math.sqrt(b * b - a * c)
    near, far = ((-b - root) / a, (-b + root) / a) if a else (0.0, 1.0)
    low, high = (solid[_LOW] - point[2]) / ray[2], (solid[_HIGH] - point[2]) / ray[2]
    return max(near, min(low, high), 0.0) < min(far, max(low, high), 1.0)


@inline
def _grazing(bulge: float, eye: Vector, sight: Vector, along: Vector) -> Vector:
    """a, b and c of a s² + 2 b s + c, which is positive where sight + s along meets the side."""
    outside, u, v = _dot(bulge, eye, eye) - 1, _dot(bulge, eye, sight), _dot(bulge, eye, along)
    return (
        v * v - outside * _dot(bulge, along, along),
        u * v - outside * _dot(bulge, sight, along),
        u * u - outside * _dot(bulge, sight, sight),
    )


@inline
def _on_plane(eye: Vector, sight: Vector, height: float) -> Vector:
    """Where a line of sight meets a level plane, in homogeneous coordinates."""
    rise = height - eye[2]
    return eye[0] * sight[2] + rise * sight[0], eye[1] * sight[2] + rise * sight[1], sight[2]


@inline
def _add_roots(edges: Floats, count: int, quadratic: Vector) -> int:
    a, b, c = quadratic
    if b * b < a * c:
        return count
    q = -b - math.copysign(math.sqrt(b * b - a * c), b)
    return _add(edges, _add(edges, count, q / a), c / q)


@inline
def _add(edges: Floats, count: int, edge: float) -> int:
    """Insert an edge in order, unless it is off the segment or not a number. Returns the count."""
    if not 0 < edge < 1:
        return count
    place = count
    while edges[place - 1] > edge:
        edges[place] = edges[place - 1]
        place -= 1
    edges[place] = edge
    return count + 1


@inline
def _local(solid: Floats, point: Vector) -> Vector:
    x, y, z = point[0] - solid[9], point[1] - solid[10], point[2] - solid[11]
    return (
        solid[0] * x + solid[1] * y + solid[2] * z,
        solid[3] * x + solid[4] * y + solid[5] * z,
        solid[6] * x + solid[7] * y + solid[8] * z,
    )


@inline
def _dot(weight_of_z: float, u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + weight_of_z * u[2] * v[2]


@inline
def _minus(u: Vector, v: Vector) -> Vector:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]
