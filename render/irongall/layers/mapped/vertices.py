"""Strokes with more vertices, or with fewer."""

import math

import numpy as np

from irongall.core.marks import Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import kernel

_MOST_ADDED = 4_000_000  # Vertices. Beyond that, the pieces are longer.
_MOST_PIECES = 4096
_SPINDLE = 6  # Pieces that a pointed stroke needs, once it has more than one.


def segment_lengths(lines: Strokes, window: Box) -> Floats:
    """For each vertex, the length of the segment that leaves it; or 0 if none does in a window."""
    left, top, width, height = map(float, window)
    lengths = _lengths_within(lines.point, left, top, left + width, top + height)
    lengths[lines.starts[1:] - 1] = 0
    return lengths


@kernel
def _lengths_within(point: Floats, left: float, top: float, right: float, bottom: float) -> Floats:
    lengths = np.zeros(max(len(point), 1))
    for i in range(len(point) - 1):
        x, y, next_x, next_y = point[i, 0], point[i, 1], point[i + 1, 0], point[i + 1, 1]
        is_seen = (max(x, next_x) >= left) & (min(x, next_x) <= right)
        is_seen &= (max(y, next_y) >= top) & (min(y, next_y) <= bottom)
        lengths[i] = math.sqrt((next_x - x) ** 2 + (next_y - y) ** 2) * is_seen
    return lengths


def subdivided(lines: Strokes, wanted: Floats) -> Strokes:
    """The same strokes, with the segment that leaves each vertex in about so many pieces."""
    added = np.minimum(wanted, _MOST_PIECES)
    pieces = 1 + (added * min(_MOST_ADDED / max(added.sum(), 1), 1)).astype(np.int64)
    if not (pieces > 1).any():
        return lines
    is_spindle = np.zeros(len(pieces), bool)
    if lines.pointed:
        firsts = lines.starts[:-1][np.diff(lines.starts) == 2]
        is_spindle[firsts] = pieces[firsts] > 1
        pieces[is_spindle] = np.maximum(pieces[is_spindle], _SPINDLE)
    firsts = np.append(0, pieces.cumsum())
    old, share = _places_between(firsts)

    def blended(values: Array) -> Array:
        rows = _blended(values.reshape(len(values), -1), old, share)
        return rows.reshape(-1, *values.shape[1:])

    width = blended(lines.width)
    if lines.pointed:
        is_tapered = is_spindle | np.roll(is_spindle, 1)
        width = width * (1 - lines.pointed * is_tapered.take(old) * (2 * share - 1) ** 2)
    return lines._replace(
        starts=firsts[lines.starts],
        point=blended(lines.point),
        width=width.astype(np.float32, copy=False),
        opacity=blended(lines.opacity),
        color=blended(lines.color) if len(lines.color) > 1 else lines.color,
    )


@kernel
def _places_between(firsts: Integers) -> tuple[Integers, Floats]:
    """For each new vertex: the old one before it, and its share of the way to the next."""
    old, share = np.empty(firsts[-1], np.int64), np.empty(firsts[-1], np.float32)
    for vertex in range(len(firsts) - 1):
        first, count = firsts[vertex], firsts[vertex + 1] - firsts[vertex]
        for piece in range(count):
            old[np.uint64(first + piece)], share[np.uint64(first + piece)] = vertex, piece / count
    return old, share


@kernel
def _blended(values: Floats, old: Integers, share: Floats) -> Floats:
    blended = np.empty((len(old), values.shape[1]), values.dtype)
    for channel in range(np.uint64(values.shape[1])):
        for i in range(np.uint64(len(old))):
            start = values[np.uint64(old[i]), channel]
            end = values[np.uint64(min(old[i] + 1, len(values) - 1)), channel]
            blended[i, channel] = start + (end - start) * share[i]
    return blended


def without_blanks(lines: Strokes) -> Strokes:
    """The strokes without their segments that leave no ink, and parted where those were."""
    is_wide, is_seen = lines.width > 0, lines.opacity > 0
    return _only(lines, (is_wide[:-1] | is_wide[1:]) & (is_seen[:-1] | is_seen[1:]))


def within(lines: Strokes, box: Box) -> Strokes:
    """The strokes without their segments that cannot touch a box."""
    if not len(lines.point):
        return lines
    left, top, width, height = box.outset(float(lines.width.max()))
    x, y = lines.point.T
    sides = (x < left, x > left + width, y < top, y > top + height)
    return _only(lines, ~np.logical_or.reduce([beyond[:-1] & beyond[1:] for beyond in sides]))


def _only(lines: Strokes, segments: Array) -> Strokes:
    """The strokes with just some of their segments, and parted where the others were."""
    leaves = np.append(segments, False)
    leaves[lines.starts[1:] - 1] = False
    if np.count_nonzero(leaves) == len(leaves) - (len(lines.starts) - 1) > 0:
        return lines
    arrives = np.roll(leaves, 1)
    kept = np.flatnonzero(leaves | arrives)
    starts: Integers = np.append(np.flatnonzero(~arrives[kept]), len(kept))
    color = lines.color.take(kept, 0) if len(lines.color) > 1 and len(kept) else lines.color[:1]
    arrays = (each.take(kept, 0) for each in (lines.point, lines.width, lines.opacity))
    return Strokes(starts, *arrays, color, lines.pointed, lines.overprints)  # type: ignore[call-arg, arg-type]
