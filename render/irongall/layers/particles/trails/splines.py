"""Smooth curves through samples of the past (Catmull and Rom, 1974).

The slope at a sample is that of the chord between its two neighbours, or at the present that of the
last chord. A new sample is born at the present with that very slope, so no curve ever jumps.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, in_double, lane, load, minimum, sqrt, store


class Detail(NamedTuple):
    """How finely a curve is cut into chords."""

    tolerance: float  # world units by which a chord may miss its curve
    most_pieces: int  # between two samples


class Splines(NamedTuple):
    """A polyline for each particle, with the blended values and the age at each vertex."""

    starts: Integers  # as in Strokes
    value: Floats  # (vertices, channels)
    age: Floats  # (vertices,)


def splines(samples: Sequence[Floats], ages: Floats, oldest: float, detail: Detail) -> Splines:
    """Curves through samples of (particles, channels) values, of which the first two are x and y.

    Ages fall to 0, and each curve begins exactly at the age `oldest`.
    """
    # A particle's channels share the lanes, whose spare ones run past the last particle.
    room = np.zeros(len(samples) * samples[0].size + LANES, np.float32)
    history = np.stack(samples, out=room[:-LANES].reshape(len(samples), *samples[0].shape))
    return _splines(history, ages, oldest, detail)


@kernel
def _splines(history: Floats, ages: Floats, oldest: float, detail: Detail) -> Splines:
    samples, count, channels = history.shape
    first = 0
    while ages[first + 1] >= oldest:
        first += 1
    pieces, starts = np.empty((samples - 1, count + LANES), np.uint8), np.ones(count + 1, np.int64)
    for sample in range(first, samples - 1):
        _count_pieces(pieces, history, ages, sample, detail)
        for i in range(np.uint64(count)):
            starts[i + np.uint64(1)] += pieces[sample, i]
    starts[0] = 0
    for i in range(count):
        starts[i + 1] += starts[i]

    value = np.empty((starts[-1] + LANES, channels), np.float32)
    age, vertex = np.empty(starts[-1], np.float32), np.uint64(0)
    for i in range(np.uint64(count)):
        for sample in range(first, samples - 1):
            at = np.uint64(sample)
            span = ages[at] - ages[at + np.uint64(1)]
            cut, stop = max(ages[at] - oldest, 0.0) / span, np.int64(pieces[at, i])
            start, chord, leaving, arriving = _span(history, ages, sample, i)
            for piece in range(int(sample != first), stop + 1):
                t = cut + (1 - cut) * piece / stop
                along = chord + (1 - t) * ((1 - t) * leaving - t * arriving)
                store(value, (vertex, 0), start + t * along)
                age[vertex], vertex = ages[at] - t * span, vertex + np.uint64(1)
    return Splines(starts, value[: starts[-1]], age)


@inline
def _span(history: Floats, ages: Floats, sample: int, i: int) -> tuple[Lanes, ...]:
    """A sample, the change to the next, and how far the tangent at each departs from that."""
    before, after = max(sample - 1, 0), min(sample + 2, len(history) - 1)
    start, end = load(history, (sample, i, 0)), load(history, (sample + 1, i, 0))
    span, chord = ages[sample] - ages[sample + 1], in_double(end - start)
    # The order of these operations shows in the numbers of stored PDFs.
    leaving = in_double(end - load(history, (before, i, 0))) * span
    arriving = in_double(load(history, (after, i, 0)) - start) * span
    leaving /= ages[before] - ages[sample + 1]
    arriving /= ages[sample] - ages[after]
    return in_double(start), chord, leaving - chord, arriving - chord


@inline
def _count_pieces(
    pieces: Integers, history: Floats, ages: Floats, sample: int, detail: Detail
) -> None:
    """How many chords keep each span within tolerance. The gap falls as their number squared."""
    count = history.shape[1]
    bends, squares = np.zeros(count + LANES), np.zeros(count + LANES)
    for i in range(np.uint64(count)):
        _, chord, leaves, arrives = _span(history, ages, sample, i)
        dx, dy = lane(chord, 0), lane(chord, 1)
        leaving = lane(leaves, 0) * dy - lane(leaves, 1) * dx
        arriving = lane(arrives, 0) * dy - lane(arrives, 1) * dx
        bends[i] = max(abs(2 * leaving + arriving), abs(leaving + 2 * arriving))
        squares[i] = dx * dx + dy * dy
    for first in range(0, count, LANES):
        gap = load(bends, (first,)) / (4 * sqrt(load(squares, (first,))) + 1e-30)
        wanted = sqrt(gap / detail.tolerance) + 1
        store(pieces, (sample, first), minimum(wanted, detail.most_pieces))
