"""How much ink a stroke's segment puts on a pixel: the share of the pixel's area that it covers.

Segments are worked out eight at a time, in a table with a column for each. Lengths are in pixels.
"""

from typing import Any

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.kernels.lanes import (
    LANES,
    Lanes,
    floor,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    where,
)

# The rows that say where a segment lies. No pixel center beyond REACH of its axis is touched.
X, Y, RUN_X, RUN_Y, LENGTH, REACH = range(6)
# Those that only `work_out` reads. Until it has run, lengths are in page units.
_END_X, _END_Y, _WIDTH, _END_WIDTH, _INK, _INK_GAIN = range(6, 12)
ROWS = 12
# The rows of the second table, which is in single precision. A gain is from start to end.
_ALONG_X, _ALONG_Y, _LENGTH, _PER_LENGTH, _RADIUS, _RADIUS_GAIN, _OPACITY, _OPACITY_GAIN = range(8)
X_FRACTION, Y_FRACTION = 8, 9  # From its start to the center of the pixel that holds it.
SINGLE_ROWS = 10


@inline
def note_segment(table: Floats, column: int, strokes: Strokes, vertex: int, weight: float) -> None:
    """Copy in the segment from a vertex, in page units, for `work_out` to finish."""
    i, j, at = np.uint64(vertex), np.uint64(vertex + 1), np.uint64(column)
    table[X, at], table[Y, at] = strokes.point[i, 0], strokes.point[i, 1]
    table[_END_X, at], table[_END_Y, at] = strokes.point[j, 0], strokes.point[j, 1]
    table[_WIDTH, at], table[_END_WIDTH, at] = strokes.width[i], strokes.width[j]
    table[_INK, at] = strokes.opacity[i] * weight
    table[_INK_GAIN, at] = (strokes.opacity[j] - strokes.opacity[i]) * weight


@inline
def work_out(table: Floats, single: Floats, count: int, scale: float) -> None:
    """Finish the first columns of a table, and fill those of the one in single precision."""
    for i in range(0, count, LANES):
        x, y = load(table, (X, i)), load(table, (Y, i))
        dx, dy = (load(table, (_END_X, i)) - x) * scale, (load(table, (_END_Y, i)) - y) * scale
        x, y, length = x * scale, y * scale, sqrt(dx * dx + dy * dy)
        along_x = where(length > 1e-6, dx / length, 1)
        along_y, length = where(length > 1e-6, dy / length, 0), maximum(length, 1e-6)
        radius = load(table, (_WIDTH, i)) * scale * 0.5
        end_radius = load(table, (_END_WIDTH, i)) * scale * 0.5
        store(table, (X, i), x)
        store(table, (Y, i), y)
        store(table, (RUN_X, i), along_x * length)
        store(table, (RUN_Y, i), along_y * length)
        store(table, (LENGTH, i), length)
        store(table, (REACH, i), maximum(radius, end_radius) + 0.5)
        store(single, (_ALONG_X, i), along_x)
        store(single, (_ALONG_Y, i), along_y)
        store(single, (_LENGTH, i), length)
        store(single, (_PER_LENGTH, i), 1 / length)
        store(single, (_RADIUS, i), radius)
        store(single, (_RADIUS_GAIN, i), end_radius - radius)
        store(single, (_OPACITY, i), load(table, (_INK, i)))
        store(single, (_OPACITY_GAIN, i), load(table, (_INK_GAIN, i)))
        store(single, (X_FRACTION, i), 0.5 - (x - floor(x)))
        store(single, (Y_FRACTION, i), 0.5 - (y - floor(y)))


@inline
def segment_in(single: Floats, i: np.uint64) -> tuple[float, ...]:
    """What `alpha_at` needs of one column."""
    axis = single[_ALONG_X, i], single[_ALONG_Y, i], single[_LENGTH, i], single[_PER_LENGTH, i]
    radius = single[_RADIUS, i], single[_RADIUS_GAIN, i]
    return (*axis, *radius, single[_OPACITY, i], single[_OPACITY_GAIN, i])


@inline
def alpha_at(segment: tuple[float, ...], pointed: Any, x: Lanes, y: Lanes) -> Lanes:
    """The ink on pixels whose centers are (x, y) from the segment's start.

    `pointed` is that of `Strokes`, or None to leave it out of the compiled code.
    """
    along_x, along_y, length, per_length, first_radius, radius_gain, opacity, opacity_gain = segment
    ahead, aside = x * along_x + y * along_y, x * along_y - y * along_x
    nearest = minimum(maximum(ahead, 0), length)
    beyond = ahead - nearest
    distance = sqrt(aside * aside + beyond * beyond)
    share = nearest * per_length
    radius = first_radius + share * radius_gain
    if pointed is not None:
        radius *= 1 - (share - 0.5) * (share - 0.5) * (4 * pointed)
    return covered(radius, distance) * (opacity + share * opacity_gain)


@inline
def covered(radius: Lanes, distance: Lanes) -> Lanes:
    """The overlap of a unit pixel with a band 2 radius wide, whose middle is `distance` away."""
    return minimum(maximum(radius + 0.5 - distance, 0), minimum(radius + radius, 1))
