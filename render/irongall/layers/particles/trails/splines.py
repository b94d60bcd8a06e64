"""Smooth curves through samples of the past (Catmull and Rom, 1974).

The slope at a sample is that of the chord between its two neighbours, or at the present that of the
last chord. A new sample is born at the present with that very slope, so no curve ever jumps.
"""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, store

_PIECES = np.arange(float(LANES))  # In double precision, which a stored PDF's numbers depend on.


class Detail(NamedTuple):
    """How finely a curve is cut into chords."""

    tolerance: float  # world units by which a chord may miss its curve
    most_pieces: int  # between two samples


class Splines(NamedTuple):
    """A polyline for each particle, with the blended values and the age at each vertex."""

    starts: Integers  # as in Strokes
    value: Floats  # (channels, vertices)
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
    # The share of the chord between its neighbours that is the slope at each end of a span.
    spans, shares = ages[:-1] - ages[1:], np.empty((samples - 1, 2))
    pieces, starts = np.empty((samples - 1, count), np.uint8), np.ones(count + 1, np.int64)
    for sample in range(first, samples - 1):
        before, after = max(sample - 1, 0), min(sample + 2, samples - 1)
        shares[sample, 0] = spans[sample] / (ages[before] - ages[sample + 1])
        shares[sample, 1] = spans[sample] / (ages[sample] - ages[after])
        for i in range(np.uint64(count)):
            pieces[sample, i] = _pieces(history, shares, sample, i, detail)
            starts[i + np.uint64(1)] += pieces[sample, i]
    starts[0] = 0
    for i in range(count):
        starts[i + 1] += starts[i]

    # Eight vertices are found at once. Those past the end of a span are overwritten by the next.
    value = np.empty((channels, starts[-1] + LANES), np.float32)
    age, vertex = np.empty(starts[-1] + LANES, np.float32), 0
    for i in range(np.uint64(count)):
        for sample in range(first, samples - 1):
            at = np.uint64(sample)
            cut = max(ages[at] - oldest, 0.0) / spans[at]
            begin, stop = int(sample != first), int(pieces[at, i]) + 1
            for piece in range(begin, stop, LANES):
                t = cut + (1 - cut) * (load(_PIECES, (0,)) + piece) / (stop - 1)
                place = vertex + piece - begin
                store(age, (place,), ages[at] - t * spans[at])
                for channel in range(np.uint64(channels)):
                    chord, leaving, arriving = _swerves(history, shares, sample, i, channel)
                    along = chord + (1 - t) * ((1 - t) * leaving - t * arriving)
                    store(value, (channel, place), history[at, i, channel] + t * along)
            vertex += stop - begin
    return Splines(starts, value[:, :vertex], age[:vertex])


@inline
def _swerves(
    history: Floats, shares: Floats, sample: int, i: int, channel: int
) -> tuple[float, float, float]:
    """The change from a sample to the next, and how far the tangent at each departs from it."""
    before, after = np.uint64(max(sample - 1, 0)), np.uint64(min(sample + 2, len(history) - 1))
    at = np.uint64(sample)
    start, end = history[at, i, channel], history[at + np.uint64(1), i, channel]
    leaving = (end - history[before, i, channel]) * shares[at, 0]
    arriving = (history[after, i, channel] - start) * shares[at, 1]
    return end - start, leaving - (end - start), arriving - (end - start)


@inline
def _pieces(history: Floats, shares: Floats, sample: int, i: int, detail: Detail) -> int:
    """How many chords keep within tolerance. The gap falls as their number squared."""
    dx, leaving_x, arriving_x = _swerves(history, shares, sample, i, 0)
    dy, leaving_y, arriving_y = _swerves(history, shares, sample, i, 1)
    leaving, arriving = leaving_x * dy - leaving_y * dx, arriving_x * dy - arriving_y * dx
    bend = max(abs(2 * leaving + arriving), abs(leaving + 2 * arriving))
    gap = bend / (4 * math.sqrt(dx * dx + dy * dy) + 1e-30)
    return int(min(math.sqrt(gap / detail.tolerance) + 1, detail.most_pieces))
