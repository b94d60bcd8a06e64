"""Strokes with more vertices, or with fewer."""

import numpy as np

from irongall.core.marks import Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Array, Floats, Integers

_MOST_ADDED = 4_000_000  # Vertices. Beyond that, the pieces are longer.
_MOST_PIECES = 4096
_SPINDLE = 6  # Pieces that a pointed stroke needs, once it has more than one.


def segment_lengths(lines: Strokes, window: Box) -> Floats:
    """For each vertex, the length of the segment that leaves it; or 0 if none does in a window."""
    here, following = lines.point[:-1], lines.point[1:]
    low, high = np.array(window[:2]), np.add(window[:2], window[2:])
    is_out = ((here < low) & (following < low)) | ((here > high) & (following > high))
    step = following - here
    lengths = np.append(np.hypot(step[:, 0], step[:, 1]) * ~(is_out[:, 0] | is_out[:, 1]), 0.0)
    lengths[lines.starts[1:] - 1] = 0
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
    firsts, old = np.append(0, pieces.cumsum()), np.repeat(np.arange(len(pieces)), pieces)
    share = ((np.arange(len(old)) - firsts[old]) / pieces[old]).astype(np.float32)

    def blended(values: Array) -> Array:
        start, end = values[old], values[np.minimum(old + 1, len(values) - 1)]
        return start + (end - start) * share.reshape(-1, *[1] * (values.ndim - 1))

    ends_a_spindle = np.roll(is_spindle, 1)
    taper = lines.pointed * (is_spindle | ends_a_spindle)[old] * (2 * share - 1) ** 2
    return lines._replace(
        starts=firsts[lines.starts],
        point=blended(lines.point),
        width=(blended(lines.width) * (1 - taper)).astype(np.float32),
        opacity=blended(lines.opacity),
        color=blended(lines.color) if len(lines.color) > 1 else lines.color,
    )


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
    arrives = np.roll(leaves, 1)
    kept = np.flatnonzero(leaves | arrives)
    starts: Integers = np.append(np.flatnonzero(~arrives[kept]), len(kept))
    color = lines.color[kept] if len(lines.color) > 1 and len(kept) else lines.color[:1]
    arrays = (each[kept] for each in (lines.point, lines.width, lines.opacity))
    return Strokes(starts, *arrays, color, lines.pointed, lines.overprints)  # type: ignore[call-arg, arg-type]
