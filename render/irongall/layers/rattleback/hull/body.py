"""The half-ellipsoid: how it lies, and the lines that are its own."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.layers.engraving.engraver import Engraver
from irongall.layers.engraving.lines import Lines, around, evenly, full_turn, joined, lines
from irongall.layers.engraving.solids import Solid, ellipsoid

_STEEPEST = math.radians(50)  # No tilt is exaggerated past this.
_TONE = 0.6
_INLAY = np.array([0.965, 0.8, 1.0])  # The deck within its border, as a share of each axis.


class Poses(NamedTuple):
    """The body at some moments, resting on the table."""

    semi_axes: Floats  # (moments, 3, 3), a row for each
    middle: Floats  # (moments, 3) of the deck
    contact: Floats  # (moments, 2)

    def last(self) -> Solid:
        """The body's solid at the last of these moments."""
        return ellipsoid(self.middle[-1], self.semi_axes[-1], high=0.0, tone=_TONE)


def posed(attitude: Floats, center: Floats, hull: Floats, exaggeration: float) -> Poses:
    """The body's poses, each tipped further the way that it leans, and set down to just touch."""
    axes = _axes(attitude)
    x, y, z = axes[:, 2].T
    lean = np.hypot(x, y)
    tilt = np.arctan2(lean, z)
    spare_tilt = np.maximum(_STEEPEST - tilt, 1e-9)
    half = spare_tilt * np.tanh((exaggeration - 1) * tilt / spare_tilt) / 2
    sine = np.sin(half) / np.maximum(lean, 1e-300)
    axes = axes @ _axes(np.column_stack([np.cos(half), -y * sine, x * sine, np.zeros_like(x)]))

    semi_axes = hull[:3, None] * axes
    rise = semi_axes[..., 2:]
    height = np.linalg.norm(rise, axis=1)
    middle = (center + hull[3] * axes[:, 2])[:, :2]
    contact = middle - (rise * semi_axes[..., :2]).sum(axis=1) / height
    return Poses(semi_axes, np.hstack([middle, height]), contact)


def _axes(attitude: Floats) -> Floats:
    """(n, 3, 3) turned axes as rows, from (n, 4) unit quaternions with the scalar first."""
    w, x, y, z = attitude.T
    halves = [
        [0.5 - y * y - z * z, x * y + w * z, x * z - w * y],
        [x * y - w * z, 0.5 - x * x - z * z, y * z + w * x],
        [x * z + w * y, y * z - w * x, 0.5 - x * x - y * y],
    ]
    return 2 * np.moveaxis(np.array(halves), 2, 0)


def figure(engraver: Engraver, body: Solid) -> Lines:
    """The body's lines: ribs from gunwale to gunwale, crossed by waterlines, and a grained deck."""
    length, _, depth = np.linalg.norm(body.matrix, axis=1).tolist()
    station = evenly(engraver.count(2 * length))
    ribs = around(np.linspace(np.pi, 2 * np.pi, 41), np.sqrt(1 - station**2), station)
    latitude = np.pi / 4 * (evenly(engraver.count(2 * depth)) - 1)
    waterlines = around(full_turn(128), np.cos(latitude), np.sin(latitude))
    return joined(
        [
            engraver.outlines(body, weight=1.3),
            engraver.hatch(body, waterlines),
            engraver.hatch(body, np.roll(ribs, 1, axis=-1), is_crossing=True),
            _deck(engraver, body),
        ]
    )


def _deck(engraver: Engraver, body: Solid) -> Lines:
    """The deck's grain and border. Its tone changes as it tips to and from the light."""
    beam, normal = math.hypot(*body.axes[1]), body.matrix[2] / math.hypot(*body.axes[2])
    x, row = np.linspace(-1, 1, 161), 1.5 * evenly(engraver.count(3 * beam))
    knot = np.exp(-(((x - 0.3) / 0.22) ** 2)) * np.tanh(4 * (row - 0.15)) * np.exp(-(row**2))
    y = row + 0.17 * knot + 0.07 * np.sin(4 * x + 2 * row) + 0.02 * np.sin(11 * x - 3 * row)
    rings = 0.75 + 0.45 * np.sin(17 * row + 1.5 * x) * np.sin(7 * row + 1)
    tipping = float(normal @ engraver.light - engraver.light[2])
    cover = 0.45 + 0.5 * tipping if engraver.is_on_dark else 0.29 - 0.5 * tipping
    # Each line dwindles to nothing as it nears the border.
    inside = (9 * (1 - x * x - y * y)).clip(0, 1)
    grain = np.stack(np.broadcast_arrays(x, y, 0.0), axis=-1) * _INLAY
    border = around(full_turn(240), 1.0) * _INLAY
    return joined(
        [
            engraver.swelling(body.world(grain), max(cover, 0.05) * rings * inside),
            lines(body.world(border), engraver.hair),
        ]
    )
