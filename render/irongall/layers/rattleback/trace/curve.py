"""Evenly timed samples as a curve with about as many vertices as its page needs."""

import numpy as np

from irongall.kernels.arrays import Floats

_LONGEST_CHORD = 8  # In samples. Ink varies along the line, even where it runs straight.
_MOST_PIECES = 32  # Between two samples.


def smooth_curve(points: Floats, end: float, tolerance: float) -> tuple[Floats, Floats]:
    """Vertices on a cubic through three or more points, and the fractional index of each.

    It stops at the index `end`, and its chords keep within `tolerance` of the cubic.
    """
    # Carrying the parabola on past each end gives the end pieces their tangents.
    before, after = (3 * (each[0] - each[1]) + each[2] for each in (points, points[::-1]))
    padded = np.vstack([before, points, after])
    bend = np.hypot(*np.diff(padded, 2, axis=0).T)
    # A chord misses its arc by an eighth of the bend times its span squared. Aim at half of that.
    wanted = np.sqrt(np.maximum(bend[1:], bend[:-1]) / (4 * tolerance))
    density = wanted.clip(1 / _LONGEST_CHORD, _MOST_PIECES)
    counted, indices = np.append(0, density.cumsum()), np.arange(len(points))
    places = np.interp(np.arange(np.interp(end, indices, counted)), counted, indices)
    places = np.append(places if len(places) else 0, end)

    piece = np.minimum(places.astype(np.intp), len(points) - 2)
    t = (places - piece)[:, None]
    a, b, c, d = (padded.take(piece + offset, axis=0) for offset in range(4))
    swerve = (2 - t) * (a - 2 * b + c) + (1 + t) * (b - 2 * c + d)
    return b + t * (c - b) - t * (1 - t) / 6 * swerve, places
