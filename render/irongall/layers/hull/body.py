"""The half-ellipsoid: how it lies, and the lines that are its own."""

import math

import numpy as np

from irongall.core.arrays import Floats
from irongall.layers.engraving.burin import Burin
from irongall.layers.engraving.lines import Lines, around, full_turn, joined, lines
from irongall.layers.engraving.solids import Solid, ellipsoid

_STEEPEST = math.radians(50)  # No tilt is exaggerated past this.
_TONE = 0.6
_INLAY = np.array([0.965, 0.8, 1.0])  # The deck within its border, as a share of each axis.


def body_axes(attitude: Floats) -> Floats:
    """From a quaternion with its scalar first, the body's three axes as rows."""
    scalar, *rest = attitude / np.linalg.norm(attitude)
    twist = 2 * np.cross(rest, np.eye(3))
    return np.eye(3) + scalar * twist + np.cross(rest, twist)


def posed(attitude: Floats, center: Floats, hull: Floats, exaggeration: float) -> Solid:
    """Tipped further the way that it leans, and then set down so that it just touches."""
    axes = body_axes(attitude)
    x, y, z = axes[2].tolist()
    if lean := math.hypot(x, y):
        tilt = math.atan2(lean, z)
        room = max(_STEEPEST - tilt, 1e-9)
        half = room * math.tanh((exaggeration - 1) * tilt / room) / 2
        sine = math.sin(half) / lean
        axes = axes @ body_axes(np.array([math.cos(half), -y * sine, x * sine, 0]))
    semi_axes = hull[:3, None] * axes
    x, y, _ = center + hull[3] * axes[2]
    return ellipsoid((x, y, np.linalg.norm(semi_axes[:, 2])), semi_axes, high=0.0, tone=_TONE)


def figure(burin: Burin, body: Solid) -> Lines:
    """Ribs from gunwale to gunwale, crossed by waterlines, under a grained deck."""
    length, _, depth = np.linalg.norm(body.matrix, axis=1).tolist()
    station = _evenly(burin.count(2 * length))
    ribs = around(np.linspace(np.pi, 2 * np.pi, 41), np.sqrt(1 - station**2), station)
    latitude = np.pi / 4 * (_evenly(burin.count(2 * depth)) - 1)
    waterlines = around(full_turn(128), np.cos(latitude), np.sin(latitude))
    return joined(
        [
            burin.outlines(body, weight=1.5),
            burin.hatch(body, waterlines),
            burin.hatch(body, np.roll(ribs, 1, axis=-1), is_crossing=True),
            _deck(burin, body),
        ]
    )


def _deck(burin: Burin, body: Solid) -> Lines:
    """Its tone changes as it tips to and from the light, which shows the least rocking."""
    beam, normal = math.hypot(*body.axes[1]), body.matrix[2] / math.hypot(*body.axes[2])
    x, row = np.linspace(-1, 1, 161), 1.5 * _evenly(burin.count(3 * beam))
    knot = np.exp(-(((x - 0.3) / 0.22) ** 2)) * np.tanh(4 * (row - 0.15)) * np.exp(-(row**2))
    y = row + 0.17 * knot + 0.07 * np.sin(4 * x + 2 * row) + 0.02 * np.sin(11 * x - 3 * row)
    rings = 0.75 + 0.45 * np.sin(17 * row + 1.5 * x) * np.sin(7 * row + 1)
    tipping = float(normal @ burin.light - burin.light[2])
    cover = 0.36 + 0.9 * tipping if burin.is_on_dark else 0.2 - 0.9 * tipping
    # Each line dwindles to nothing as it nears the border.
    inside = (9 * (1 - x * x - y * y)).clip(0, 1)
    grain = np.stack(np.broadcast_arrays(x, y, 0.0), axis=-1) * _INLAY
    border = around(full_turn(240), 1.0) * _INLAY
    return joined(
        [
            burin.swelling(body.world(grain), max(cover, 0.05) * rings * inside),
            lines(body.world(border), burin.hair),
        ]
    )


def _evenly(count: int) -> Floats:
    """(count, 1) middles of equal parts of the range from -1 to 1."""
    return (2 * np.arange(count)[:, None] + 1) / count - 1
