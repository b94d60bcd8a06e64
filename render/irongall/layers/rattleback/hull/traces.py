"""What the body leaves on its table: the track of its contact, and a spiral of its heading."""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.layers.engraving.lines import Lines, around, joined, lines

_ARROW = 0.24  # A new arrowhead's length, as a share of the spiral's breadth.
_ARROWS_APART = 0.5  # Seconds.
_BARBS = np.linspace(-1, 1, 9)[:, None]  # An arrowhead is a fan of strokes.
_SLOWEST = 0.6  # Radians a second, below which an arrowhead shrinks away.


class Trail(NamedTuple):
    """The body's contact and heading at recent steps, oldest first, up to the present."""

    time: Floats
    contact: Floats  # (moments, 2)
    heading: Floats  # of the port side, in radians, unwrapped
    is_reversed: Array
    youth: Floats  # from 0, about to be forgotten, to 1


def track(trail: Trail, width: float, *, is_reversed: bool) -> Lines:
    """The track of the contact, either before or after the reversal."""
    rows = np.column_stack([trail.contact, trail.youth, trail.is_reversed])
    x, y, youth, reversal = _rounded(_rounded(rows)).T
    whole = lines(np.column_stack([x, y, np.zeros_like(x)]), width * youth)
    return whole.where((reversal > 0.5) == is_reversed)


def spiral(trail: Trail, inner: float, outer: float, width: float, *, is_reversed: bool) -> Lines:
    """A spiral of the heading, which drifts outward as it ages. A reversal is a hairpin bend."""
    radius = outer + (inner - outer) * trail.youth
    weight = np.sqrt(trail.youth)
    is_mine = trail.is_reversed == is_reversed
    line = lines(around(trail.heading, radius), width * weight).where(is_mine)

    # Arrowheads belong to moments, and so stay where they were laid. One more leads the way.
    first, last = trail.time[[0, -1]]
    laid = _ARROWS_APART * np.arange(first // _ARROWS_APART + 1, last / _ARROWS_APART)
    times = np.append(laid, last)
    spin = np.gradient(trail.heading, trail.time)
    heading, radius, weight, spin, mine = (
        np.interp(times, trail.time, each)[:, None, None]
        for each in (trail.heading, radius, weight, spin, is_mine)
    )
    size = _ARROW * (outer - inner) * weight * (spin / _SLOWEST).clip(-1, 1)
    back = np.array([0, 1]) * size
    lag = back * (0.8 + 0.2 * np.abs(_BARBS)) / radius
    fans = around(heading - lag, radius + 0.26 * back * _BARBS)
    is_shown = mine.ravel() > 0.5
    return joined([line, lines(fans[is_shown], 0.55 * width * weight[is_shown])])


def _rounded(rows: Floats) -> Floats:
    """Round a polyline by Chaikin's corner cutting, which keeps both ends."""
    step = np.diff(rows, axis=0) / 4
    cut = np.stack([rows[:-1] + step, rows[1:] - step], axis=1).reshape(-1, rows.shape[1])
    return np.vstack([rows[:1], cut, rows[-1:]])
