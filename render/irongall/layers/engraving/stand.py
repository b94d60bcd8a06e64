"""A round, turned board with a scale of degrees, whose top is the plane z = 0."""

import math

import numpy as np

from irongall.core.orbit import USUAL_ORBIT
from irongall.kernels.arrays import Floats
from irongall.layers.engraving.engraver import Engraver
from irongall.layers.engraving.lines import Lines, around, full_turn, joined, lines
from irongall.layers.engraving.solids import Solid, bead, rod

# In radii of the board.
_LIP, _WAIST, _FOOT = 0.03, 0.055, 0.105  # The depth at which each ends.
_GROUND = 1.13  # How far the ground about it is ruled.
_TONE = 0.55
PROFILE = np.array([(1.0, 0.0), (_GROUND, -_FOOT)])


def tiers(radius: float) -> list[Solid]:
    """The solids that make up the board, from the top down."""
    down = np.array([0, 0, -radius])
    lip = _LIP / 2 * down
    return [
        bead(lip, -lip, 1.012 * radius, radius, _TONE),
        rod(_WAIST * down, _LIP * down, 0.985 * radius, 1.0),
        rod(_FOOT * down, _WAIST * down, 1.025 * radius, _TONE),
    ]


def degrees(engraver: Engraver, inner: float, outer: float) -> Lines:
    """A circular scale between two radii, with longer ticks at the fives and tens."""
    turn, degree, band = full_turn(360), np.arange(360), outer - inner
    reach = np.select([degree % 10 == 0, degree % 5 == 0], [1.0, 0.72], 0.45)
    ticks = around(turn[:-1, None], inner + band * reach[:, None] * (0, 1))
    rings = around(turn, inner + band * np.array([[0], [0.45], [1]]))
    return joined(
        [
            lines(ticks, engraver.hair * (0.4 + reach[:, None])),
            lines(rings, engraver.hair * np.array([[2.0], [0.7], [1.5]])),
        ]
    )


def turned_face(engraver: Engraver, inner: float, outer: float) -> Lines:
    """The lathe's rings between two radii, with the sheen that crosses them toward the light."""
    turn = full_turn(240)
    radius = np.linspace(inner, outer, engraver.count(0.62 * (outer - inner)) + 2)[1:-1, None]
    sheen = np.cos(turn - math.atan2(engraver.light[1], engraver.light[0]) - 0.5) ** 4
    cover = 0.06 + 0.2 * (sheen if engraver.is_on_dark else 1 - sheen)
    return engraver.swelling(around(turn, radius), cover)


def ground(engraver: Engraver, radius: float) -> Lines:
    """A ruled patch for the board to stand on, which thins to nothing, and the board's shadow."""
    level = engraver.ruling(_GROUND * radius, -_FOOT * radius, USUAL_ORBIT.azimuth)
    start, end = np.moveaxis(level[::2], 1, 0)
    point: Floats = start[:, None] + np.linspace(0, 1, 49)[:, None] * (end - start)[:, None]
    fading = (_GROUND - np.hypot(point[..., 0], point[..., 1]) / radius) / (_GROUND - 1)
    ruled = lines(point, 1.3 * engraver.hair * fading.clip(0, 1))
    if engraver.is_on_dark:
        return ruled.seen(engraver.lamp, tiers(radius))
    chords = engraver.ruling(2 * radius, -_FOOT * radius)
    return joined([ruled, engraver.shadow(chords, tiers(radius), 0.55)])
