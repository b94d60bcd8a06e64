"""The lines that model a solid: its outlines, its hatching and its shadow.

Hatching is laid out on the solid, so it moves with it. Only its weight follows the light.
"""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.layers.engraving.lines import Lines, around, evenly, full_turn, joined, lines
from irongall.layers.engraving.projection import Projection
from irongall.layers.engraving.sight import Vector
from irongall.layers.engraving.solids import Solid, square_to, vector

_LAMP = (-0.62, -0.3, 0.85)  # To the right, away and up: over the viewer's left shoulder.
_LAMP_DISTANCE = 30  # Times that of the eye.
_SLANT = -30.0  # Degrees from x. From the usual side, lines at this angle cross most shadows.
_MOST_LINES = 2000
_LEAST_PIECES, _MOST_PIECES = 64, 360  # Of a circle. With fewer, its chords sink into the solid.
_HAIR = 0.17  # The finest outline, in pitches.


@dataclass(frozen=True)
class Engraver:
    """Makes the outlines, hatching and shadows of solids, for one projection and its light."""

    projection: Projection
    pitch: float  # from one hatched line to the next, in world units
    weight: float  # scales every line
    is_on_dark: bool  # then the ink stands for light, not for shade

    @property
    def hair(self) -> float:
        """The width of a fine line, in page units."""
        return _HAIR * self.weight * self.pitch * self.projection.scale

    @functools.cached_property
    def light(self) -> Floats:
        """A unit vector toward the lamp, which goes round with the camera."""
        x, y, _ = self.projection.axes[0]
        light = np.array(_LAMP) @ np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])
        return light / np.linalg.norm(light)

    @property
    def lamp(self) -> Vector:
        return vector(_LAMP_DISTANCE * self.projection.distance * self.light)

    def figure(self, solid: Solid) -> Lines:
        """All of a solid's own lines, hidden or not."""
        return joined([self.outlines(solid), self.side(solid)])

    def outlines(self, solid: Solid, weight: float = 1.0) -> Lines:
        """A solid's rims and silhouette, heavier away from the light."""
        turn = self._turn(solid)
        ends = [end for end in (solid.low, solid.high) if solid.radius_at(end) > 0]
        curves = [around(turn, solid.radius_at(end), end) for end in ends]
        curves += list(silhouette(solid, self.projection.eye, len(turn)))
        hair = weight * self.hair
        return joined(
            lines(solid.world(own), hair * (1.9 - 1.2 * (solid.normals(own) @ self.light)))
            for own in curves
        )

    def side(self, solid: Solid) -> Lines:
        """A side's hatching: along a cylinder, or round an ellipsoid and crossed in deep shade."""
        girth, _, length = np.linalg.norm(solid.matrix, axis=1).tolist()
        meridians = full_turn(self.count(2 * math.pi * girth, least=12))[:-1, None]
        if not solid.bulge:
            return self.hatch(solid, around(meridians, 1.0, np.array([solid.low, solid.high])))
        low, high = math.asin(solid.low), math.asin(solid.high)
        latitude = np.linspace(low, high, math.ceil((high - low) / math.tau * _LEAST_PIECES) + 1)
        across = around(meridians, np.cos(latitude), np.sin(latitude))
        pace = np.hypot(girth * np.sin(latitude), length * np.cos(latitude)).mean()
        count = self.count((high - low) * pace)
        latitude = (high + low + (high - low) * evenly(count)) / 2
        rings = around(self._turn(solid), np.cos(latitude), np.sin(latitude))
        return joined([self.hatch(solid, rings), self.hatch(solid, across, is_crossing=True)])

    def hatch(self, solid: Solid, own: Floats, *, is_crossing: bool = False) -> Lines:
        """Hatched lines through (lines, vertices, 3) points of a side, in its own coordinates."""
        point, normal = solid.world(own), solid.normals(own)
        cover = self.cover(normal, solid.tone)
        is_facing = ((self.projection.eye - point) * normal).sum(axis=-1) > 0
        return self.swelling(point, is_facing * (0.9 * (cover - 0.36) if is_crossing else cover))

    def cover(self, normal: Floats, tone: float) -> Floats:
        """The share of a surface that ink should cover. Less than none is a highlight."""
        lit = normal @ self.light
        if self.is_on_dark:
            return (0.17 + 0.42 * lit * np.abs(lit) + 0.12 * lit) * (1 - 0.2 * tone)
        # Light comes back off the table, so the deepest shade lies short of the far edge.
        return 0.44 + 0.4 * tone - 0.66 * np.maximum(lit, 0.2 * lit) - 0.5 * np.minimum(lit, 0) ** 2

    def swelling(self, point: Floats, cover: Floats) -> Lines:
        """Lines through (lines, vertices, 3) points, inking the share `cover` of their gaps."""
        across, along = np.array(np.gradient(self.projection.points(point), axis=(0, 1)))
        area = np.abs(across[..., 0] * along[..., 1] - across[..., 1] * along[..., 0])
        gap = area / np.maximum(np.hypot(along[..., 0], along[..., 1]), 1e-300)
        return lines(point, self.weight * gap * cover.clip(0, 0.8)).inked()

    def ruling(self, radius: float, height: float = 0.0, angle: float = _SLANT) -> Floats:
        """(lines, 2, 3) chords of a level disc."""
        bearing = np.arccos(evenly(self.count(2 * radius)))
        return around(math.radians(angle + 90) + bearing * (-1, 1), radius, height)

    def shadow(self, chords: Floats, solids: Sequence[Solid], cover: float) -> Lines:
        """The parts of a ruling that the solids shade."""
        return self.swelling(chords, np.array(cover)).hidden(self.lamp, solids)

    def glow(self, chords: Floats, solids: Sequence[Solid], cover: float) -> Lines:
        """The parts of a ruling that no solid shades, which on dark paper is how a shadow shows."""
        return self.swelling(chords, np.array(cover)).seen(self.lamp, solids)

    def count(self, length: float, least: int = 3) -> int:
        """How many hatched lines cross a length."""
        return min(max(round(length / self.pitch), least), _MOST_LINES)

    def _turn(self, solid: Solid) -> Floats:
        pieces = 30 * math.sqrt(math.hypot(*solid.axes[0]) / self.pitch)
        return full_turn(min(max(round(pieces), _LEAST_PIECES), _MOST_PIECES))


def silhouette(solid: Solid, eye: Vector, vertices: int) -> Floats:
    """(curves, vertices, 3) points, in its own coordinates, where sight grazes a solid's side."""
    toward = solid.own(eye) * (1, 1, solid.bulge)
    far = float(np.linalg.norm(toward))
    if far <= 1:
        return np.empty((0, 2, 3))
    center, radius = toward / far**2, math.sqrt(1 - 1 / far**2)
    level, rising = radius * square_to(toward)
    sides = np.array([1, -1])[:, None, None] * level
    if not solid.bulge:
        return center + sides + np.array([[0, 0, solid.low], [0, 0, solid.high]])
    ends = (np.array([solid.low, solid.high]) - center[2]) / max(rising[2], 1e-12)
    low, high = np.arcsin(ends.clip(-1, 1))
    if low == high:
        return np.empty((0, 2, 3))
    angle = np.linspace(low, high, vertices // 2 + 1)[:, None]
    return center + np.cos(angle) * sides + np.sin(angle) * rising
