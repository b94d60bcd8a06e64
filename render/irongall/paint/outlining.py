"""Strokes as paths of one color each, since PDF and SVG cannot vary a line along its length."""

import math
from collections.abc import Iterator

import numpy as np

from irongall.core.marks import Strokes
from irongall.core.page import Box
from irongall.core.paths import GRID, InkPath
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel

_X, _Y, _RADIUS, _RED, _GREEN, _BLUE, _OPACITY = range(7)  # Columns of a table of vertices.
_TONE_STEP = 0.035  # A stroke is cut where its color or opacity has changed by this much.
_NEARLY_OPAQUE = 0.88  # Then the parts may overlap, which hides the cut.
_SPINDLE = 9  # Vertices for a pointed stroke.
_SHARP = 0.94  # The cosine of a turn that needs a round joint.
_ARC_ERROR = 4.0  # Grid steps.
_MOST_CHORDS = 16  # For half a turn.
_VERTICES_AT_ONCE = 20_000
_FARTHEST = 2e9


def pieces(strokes: Strokes, visible: Box) -> Iterator[InkPath]:
    """The paths of the strokes that may touch a box in page units, in drawing order."""
    box, first = np.array(visible, float) * GRID, 0
    while first < len(strokes.starts) - 1:
        stop = int(np.searchsorted(strokes.starts, strokes.starts[first] + _VERTICES_AT_ONCE))
        stop = min(max(stop, first + 1), len(strokes.starts) - 1)
        rows, points = _outline(strokes, box, first, stop)
        flat, start = tuple(points.ravel().tolist()), 0
        for color, alpha, width, end in rows.tolist():
            yield InkPath(color, alpha, width, flat[2 * start : 2 * end])
            start = end
        first = stop


@kernel
def _outline(strokes: Strokes, box: Floats, first: int, stop: int) -> tuple[Integers, Integers]:
    """A row of color, alpha, width and end for each piece, and all their points."""
    most = strokes.starts[stop] - strokes.starts[first] + _SPINDLE * (stop - first)
    rows, points = np.empty((most, 4), np.int64), np.empty((4096, 2), np.int32)
    count = used = 0
    for stroke in range(first, stop):
        vertices = _vertices(strokes, stroke)
        if not _may_touch(vertices, box):
            continue
        start = 0
        while start < max(len(vertices) - 1, 1):
            end = _end_of_tone(vertices, start)
            run = vertices[start : end + 1]
            color, alpha = _tone(run)
            if alpha and run[:, _RADIUS].max() >= 0.5:
                while used + (len(run) + 2) * (_MOST_CHORDS + 4) > len(points):
                    points = np.concatenate((points, points))
                is_opaque = alpha >= 255 * _NEARLY_OPAQUE
                caps = (start == 0 or is_opaque, end == len(vertices) - 1 or is_opaque)
                width = round(2 * run[:, _RADIUS].max())
                if (caps[0] and caps[1] and np.ptp(run[:, _RADIUS]) < 0.5) or len(run) == 1:
                    for i in range(max(len(run), 2)):
                        used = _put(points, used, run[i % len(run), _X], run[i % len(run), _Y])
                else:
                    width, used = 0, _side(vertices, start, end, 1, caps[1], points, used)
                    used = _side(vertices, end, start, -1, caps[0], points, used)
                rows[count] = color, alpha, width, used
                count += 1
            start = max(end, 1)
    return rows[:count], points[:used]


@kernel
def _vertices(strokes: Strokes, stroke: int) -> Floats:
    """A stroke's vertices on the grid, none repeated, with any pointed swelling written out."""
    first, stop = strokes.starts[stroke], strokes.starts[stroke + 1]
    table, count = np.empty((stop - first, 7)), 0
    for i in range(first, stop):
        table[count, _X], table[count, _Y] = strokes.point[i, 0] * GRID, strokes.point[i, 1] * GRID
        table[count, _RADIUS] = strokes.width[i] * GRID / 2
        table[count, _OPACITY] = strokes.opacity[i]
        for channel in range(3):
            table[count, _RED + channel] = strokes.color[i % len(strokes.color), channel]
        count += count == 0 or _length(table, count - 1, count) > 0.5
    if not (strokes.pointed and stop - first == count == 2):
        return table[:count]
    spindle = np.empty((_SPINDLE, 7))
    for i in range(_SPINDLE):
        share = i / (_SPINDLE - 1)
        for column in range(7):
            part = 0.5 if column >= _RED else share
            spindle[i, column] = table[0, column] + part * (table[1, column] - table[0, column])
        spindle[i, _RADIUS] *= 1 - strokes.pointed * (2 * share - 1) ** 2
    return spindle


@inline
def _length(vertices: Floats, i: int, j: int) -> float:
    return math.hypot(vertices[j, _X] - vertices[i, _X], vertices[j, _Y] - vertices[i, _Y])


@inline
def _may_touch(vertices: Floats, box: Floats) -> bool:
    reach = vertices[:, _RADIUS].max()
    for axis in range(2):
        low, high = box[axis] - reach, box[axis] + box[2 + axis] + reach
        if not (vertices[:, axis].max() > low and vertices[:, axis].min() < high):
            return False
    return True


@inline
def _end_of_tone(vertices: Floats, start: int) -> int:
    for end in range(start + 2, len(vertices)):
        for column in range(_RED, _OPACITY + 1):
            if abs(vertices[end, column] - vertices[start, column]) > _TONE_STEP:
                return end - 1
    return len(vertices) - 1


@inline
def _tone(run: Floats) -> tuple[int, int]:
    color = 0
    for column in range(_RED, _OPACITY + 1):
        color = color << 8 | min(max(round(255 * run[:, column].mean()), 0), 255)
    return color >> 8, color & 255


@kernel
def _side(
    vertices: Floats, first: int, last: int, step: int, is_capped: bool, points: Integers, used: int
) -> int:
    """Add the points of one edge of a stroke, and of its end cap. Returns their new count."""
    for i in range(first, last + step, step):
        x, y, radius = vertices[i, _X], vertices[i, _Y], vertices[i, _RADIUS]
        before, after = _heading(vertices, i - step, i), _heading(vertices, i, i + step)
        if np.isnan(before):
            before = after
        elif np.isnan(after):
            after = before
        turn = (after - before + math.pi) % (2 * math.pi) - math.pi
        if i == last and is_capped:
            used = _arc(points, used, x, y, radius, before - math.pi / 2, math.pi)
        elif math.cos(turn) > _SHARP:
            mitre = radius / math.cos(turn / 2)
            used = _arc(points, used, x, y, mitre, before + (turn - math.pi) / 2, 0.0)
        elif i in (first, last):
            heading = after if i == first else before
            used = _arc(points, used, x, y, radius, heading - math.pi / 2, 0.0)
        elif turn > 0:
            used = _arc(points, used, x, y, radius, before - math.pi / 2, turn)
        else:  # On the inside, going by way of the vertex keeps the overlap filled.
            used = _arc(points, used, x, y, radius, before - math.pi / 2, 0.0)
            used = _put(points, used, x, y)
            used = _arc(points, used, x, y, radius, after - math.pi / 2, 0.0)
    return used


@inline
def _heading(vertices: Floats, i: int, j: int) -> float:
    if min(i, j) < 0 or max(i, j) >= len(vertices):
        return np.nan
    return math.atan2(vertices[j, _Y] - vertices[i, _Y], vertices[j, _X] - vertices[i, _X])


@kernel
def _arc(
    points: Integers, used: int, x: float, y: float, radius: float, start: float, sweep: float
) -> int:
    chords = min(math.ceil(sweep * math.sqrt(radius / (8 * _ARC_ERROR))), _MOST_CHORDS)
    for chord in range(chords + 1):
        angle = start + sweep * chord / max(chords, 1)
        used = _put(points, used, x + radius * math.cos(angle), y + radius * math.sin(angle))
    return used


@inline
def _put(points: Integers, used: int, x: float, y: float) -> int:
    points[used, 0] = np.rint(min(max(x, -_FARTHEST), _FARTHEST))
    points[used, 1] = np.rint(min(max(y, -_FARTHEST), _FARTHEST))
    return used + 1
