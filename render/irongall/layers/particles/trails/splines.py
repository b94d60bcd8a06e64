"""Smooth curves through samples of the past (Catmull and Rom, 1974).

The slope at a sample is that of the chord between its two neighbours, or at the present that of the
last chord. A new sample is born at the present with that very slope, so no curve ever jumps.
"""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel


class Detail(NamedTuple):
    """How finely a curve is cut into chords."""

    tolerance: float  # world units by which a chord may miss its curve
    most_pieces: int  # between two samples


class Splines(NamedTuple):
    """A polyline for each particle, with the blended values and the age at each vertex."""

    starts: Integers  # as in Strokes
    value: Floats  # (vertices, channels)
    age: Floats  # (vertices,)


@kernel
def splines(history: Floats, ages: Floats, oldest: float, detail: Detail) -> Splines:
    """Curves through (samples, particles, channels) values, of which the first two are x and y.

    Ages fall to 0, and each curve begins exactly at the age `oldest`.
    """
    samples, count, channels = history.shape
    first = 0
    while ages[first + 1] >= oldest:
        first += 1
    pieces = np.empty((count, samples - 1), np.uint8)
    starts = np.zeros(count + 1, np.int64)
    for i in range(count):
        starts[i + 1] = starts[i] + 1
        for sample in range(first, samples - 1):
            pieces[i, sample] = _pieces(history, ages, sample, i, detail)
            starts[i + 1] += pieces[i, sample]

    value, age = np.empty((starts[-1], channels), np.float32), np.empty(starts[-1], np.float32)
    vertex = 0
    for i in range(count):
        for sample in range(first, samples - 1):
            span = ages[sample] - ages[sample + 1]
            cut = max(ages[sample] - oldest, 0.0) / span
            begin, stop = int(sample != first), int(pieces[i, sample]) + 1
            for channel in range(np.uint64(channels)):
                chord, leaving, arriving = _swerves(history, ages, sample, i, channel)
                for piece in range(begin, stop):
                    t, at = cut + (1 - cut) * piece / (stop - 1), np.uint64(vertex + piece - begin)
                    along = chord + (1 - t) * ((1 - t) * leaving - t * arriving)
                    value[at, channel] = history[sample, i, channel] + t * along
                    age[at] = ages[sample] - t * span
            vertex += stop - begin
    return Splines(starts, value, age)


@inline
def _swerves(
    history: Floats, ages: Floats, sample: int, i: int, channel: int
) -> tuple[float, float, float]:
    """The change from a sample to the next, and how far the tangent at each departs from it."""
    before, after = max(sample - 1, 0), min(sample + 2, len(ages) - 1)
    start, end = history[sample, i, channel], history[sample + 1, i, channel]
    span, chord = ages[sample] - ages[sample + 1], end - start
    leaving = (end - history[before, i, channel]) * span / (ages[before] - ages[sample + 1])
    arriving = (history[after, i, channel] - start) * span / (ages[sample] - ages[after])
    return chord, leaving - chord, arriving - chord


@inline
def _pieces(history: Floats, ages: Floats, sample: int, i: int, detail: Detail) -> int:
    """How many chords keep within tolerance. The gap falls as their number squared."""
    dx, leaving_x, arriving_x = _swerves(history, ages, sample, i, 0)
    dy, leaving_y, arriving_y = _swerves(history, ages, sample, i, 1)
    leaving, arriving = leaving_x * dy - leaving_y * dx, arriving_x * dy - arriving_y * dx
    bend = max(abs(2 * leaving + arriving), abs(leaving + 2 * arriving))
    gap = bend / (4 * math.sqrt(dx * dx + dy * dy) + 1e-30)
    return int(min(math.sqrt(gap / detail.tolerance) + 1, detail.most_pieces))
