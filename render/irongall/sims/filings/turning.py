"""How each filing turns, and what it remembers."""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, maximum, minimum, spread, sqrt, store, where

# The filings are single-precision tables with a column for each. Rows of the one that never
# changes: where each lies, and the ambient flow there at phase 0 and a quarter period later.
X, Y, FLOW_X, FLOW_Y, LATER_FLOW_X, LATER_FLOW_Y = range(6)
# Rows of the iron's state.
ALONG_X, ALONG_Y, MAGNETIZATION, INFLUENCE = range(4)
ORDER = 4  # From revision 2 on.

_POLE_SOFTENING = 0.15  # The poles lie a little under the sheet.
_FEELS_MAGNET = 0.14  # Above this influence a filing is magnetized, and no longer drifts.
_STIFFENING = 0.88  # A fully magnetized filing turns at 0.12 of the rate.
_TINY = 1e-12

_Pull = tuple[Lanes, Lanes, Lanes]  # A rate, and the x and y of the vector that it multiplies.


class Bars(NamedTuple):
    """The magnets during one step, a row for each."""

    poles: Floats  # (magnets, 2, 2) north, then south
    separation: Floats
    strength: Floats
    radius: Floats  # within which it magnetizes
    magnetizing: Floats  # the magnetization that it gives in this step, at most


class Rates(NamedTuple):
    """Shares of the way to turn in one step, and the phase of the ambient flow."""

    turning: float
    drift: float
    flow_cosine: float
    flow_sine: float


@kernel
def turn(
    sheet: Floats, before: Floats, after: Floats, bars: Bars, rates: Rates, start: int, stop: int
) -> None:
    """Advance filings start to stop - 1 by one step, from `before` into `after`.

    A filing is overdamped, so it turns at a rate proportional to the sine of its angle from the
    field. The influence is |B| / (1 + |B|), with the strength counted in B.
    """
    for i in range(start, stop, LANES):
        freedom, field, flow = _feel(sheet, before, after, bars, rates, i)
        x, y = load(before, (ALONG_X, i)), load(before, (ALONG_Y, i))
        tangent = freedom * (
            field[0] * _sine_to_nearer_end(x, y, field[1], field[2])
            + flow[0] * _sine_to_nearer_end(x, y, flow[1], flow[2])
        )
        _store_direction(after, i, x - tangent * y, y + tangent * x)


@kernel
def relax(
    sheet: Floats, before: Floats, after: Floats, bars: Bars, rates: Rates, start: int, stop: int
) -> None:
    """The same step for revision 2, in which a filing stands for a pinch of them.

    Their order tensor Q = S (cos 2a, sin 2a) relaxes toward the field's, at the rate at which one
    filing would turn. A field across them lowers the order S before it turns the angle a. That is
    linear, so neighbours never part along a seam, as they do when each turns the nearer way.
    """
    for i in range(start, stop, LANES):
        freedom, field, flow = _feel(sheet, before, after, bars, rates, i)
        x, y, order = (
            load(before, (ALONG_X, i)),
            load(before, (ALONG_Y, i)),
            load(before, (ORDER, i)),
        )
        cosine, sine = order * (x * x - y * y), order * 2 * x * y
        cosine_change = sine_change = spread(np.float32(0))
        for rate, toward_x, toward_y in (field, flow):
            length = sqrt(toward_x * toward_x + toward_y * toward_y)
            per_length = 1 / (length + _TINY)
            own_cosine = (toward_x * toward_x - toward_y * toward_y) * per_length
            cosine_change += rate * (own_cosine - length * cosine)
            sine_change += rate * (2 * toward_x * toward_y * per_length - length * sine)
        cosine, sine = cosine + freedom * cosine_change, sine + freedom * sine_change
        store(after, (ORDER, i), _store_axis(after, i, cosine, sine, x, y))


@kernel
def lean(iron: Floats, axes: Floats, rate: float, start: int, stop: int) -> None:
    """Turn filings in place toward a table of easy axes, each as fast as its axis is strong.

    As in `relax`, it is their order tensor that relaxes, and in revision 1 its order is always 1.
    """
    for i in range(start, stop, LANES):
        x, y = load(iron, (ALONG_X, i)), load(iron, (ALONG_Y, i))
        easy_cosine, easy_sine = rate * load(axes, (0, i)), rate * load(axes, (1, i))
        order = load(iron, (ORDER, i)) if len(iron) > ORDER else spread(np.float32(1))
        # An implicit step, which no strength can make overshoot.
        shrink = 1 / (1 + sqrt(easy_cosine * easy_cosine + easy_sine * easy_sine))
        cosine = (order * (x * x - y * y) + easy_cosine) * shrink
        sine = (order * 2 * x * y + easy_sine) * shrink
        order = _store_axis(iron, i, cosine, sine, x, y)
        if len(iron) > ORDER:
            store(iron, (ORDER, i), order)


@inline
def _store_axis(iron: Floats, i: int, cosine: Lanes, sine: Lanes, x: Lanes, y: Lanes) -> Lanes:
    """Store an old direction, projected on an order tensor's axis. Returns the order."""
    order = sqrt(cosine * cosine + sine * sine)
    along_x, along_y = (order + cosine) * x + sine * y, sine * x + (order - cosine) * y
    _store_direction(iron, i, along_x + _TINY * x, along_y + _TINY * y)
    return order


@inline
def _feel(
    sheet: Floats, before: Floats, after: Floats, bars: Bars, rates: Rates, i: int
) -> tuple[Lanes, _Pull, _Pull]:
    """Magnetize eight filings. Returns their freedom to turn, and the field's and flow's pulls."""
    field_x, field_y, magnetizing = _sum_bars(bars, load(sheet, (X, i)), load(sheet, (Y, i)))
    field = sqrt(field_x * field_x + field_y * field_y)
    saturation = 1 / (1 + field)
    influence, magnetization = field * saturation, load(before, (MAGNETIZATION, i))
    gained = where(influence > _FEELS_MAGNET, magnetizing * influence, 0)
    store(after, (MAGNETIZATION, i), minimum(magnetization + gained, 1))
    store(after, (INFLUENCE, i), influence)

    cosine, sine = rates.flow_cosine, rates.flow_sine
    flow_x = load(sheet, (FLOW_X, i)) * cosine + load(sheet, (LATER_FLOW_X, i)) * sine
    flow_y = load(sheet, (FLOW_Y, i)) * cosine + load(sheet, (LATER_FLOW_Y, i)) * sine
    adrift = maximum(1 - influence * (1 / _FEELS_MAGNET), 0)
    return (
        1 - _STIFFENING * magnetization,
        (rates.turning * saturation, field_x, field_y),
        (rates.drift * adrift, flow_x, flow_y),
    )


@inline
def _store_direction(iron: Floats, i: int, x: Lanes, y: Lanes) -> None:
    per_length = 1 / sqrt(x * x + y * y)
    store(iron, (ALONG_X, i), x * per_length)
    store(iron, (ALONG_Y, i), y * per_length)


@kernel
def field_at(places: Floats, bars: Bars) -> Floats:
    """The field at a table of X and Y, as another such table."""
    field = np.empty_like(places)
    for i in range(0, places.shape[1], LANES):
        field_x, field_y, _ = _sum_bars(bars, load(places, (X, i)), load(places, (Y, i)))
        store(field, (X, i), field_x)
        store(field, (Y, i), field_y)
    return field


@inline
def _sum_bars(bars: Bars, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The field, and the magnetization that full influence would give.

    B = rN / (|rN|^2 + 0.15)^1.5 - rS / (|rS|^2 + 0.15)^1.5, with r in pole separations.
    """
    field_x = field_y = magnetizing = spread(np.float32(0))
    for bar in range(len(bars.strength)):
        north_x, north_y = x - bars.poles[bar, 0, 0], y - bars.poles[bar, 0, 1]
        south_x, south_y = x - bars.poles[bar, 1, 0], y - bars.poles[bar, 1, 1]
        per_separation = 1 / bars.separation[bar]
        north = _pole(north_x * per_separation, north_y * per_separation)
        south = _pole(south_x * per_separation, south_y * per_separation)
        field_x += bars.strength[bar] * (north[0] - south[0])
        field_y += bars.strength[bar] * (north[1] - south[1])

        hand_x, hand_y = (north_x + south_x) * 0.5, (north_y + south_y) * 0.5
        nearness = 1 - sqrt(hand_x * hand_x + hand_y * hand_y) / bars.radius[bar]
        magnetizing += bars.magnetizing[bar] * maximum(nearness, 0)
    return field_x, field_y, magnetizing


@inline
def _pole(x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    square = x * x + y * y + _POLE_SOFTENING
    falloff = 1 / (square * sqrt(square))
    return x * falloff, y * falloff


@inline
def _sine_to_nearer_end(x: Lanes, y: Lanes, toward_x: Lanes, toward_y: Lanes) -> Lanes:
    """The sine of the angle from a unit vector to a line, times the line's length."""
    cross = x * toward_y - y * toward_x
    return where(x * toward_x + y * toward_y < 0, 0 - cross, cross)
