"""Perspective: from a world with z up, to a picture, which the flat view then lays on the page."""

import math
from dataclasses import dataclass, replace

import numpy as np

from irongall.core.orbit import Orbit
from irongall.core.page import Pair, View
from irongall.kernels.arrays import Floats
from irongall.layers.engraving.lines import around, full_turn
from irongall.layers.engraving.sight import Vector
from irongall.layers.engraving.solids import vector

_FILL = 0.95  # Of the frame, at a zoom of 1.


@dataclass(frozen=True)
class Projection:
    """A camera in perspective, which turns world positions into page points."""

    eye: Vector
    axes: tuple[Vector, ...]  # right, up and forward
    distance: float  # to what it looks at
    focus: float  # page units from the eye to the page
    middle: Pair  # the slopes, right and up, of the line of sight to the picture's origin
    view: View

    @classmethod
    def framing(cls, profile: Floats, orbit: Orbit, view: View) -> "Projection":
        """Fit the frame to a subject that lies within (n, 2) level rings: radius, then height.

        Rings look alike from every side, so the picture keeps its size as the camera goes round.
        """
        radius, height = profile.T
        target = (height.min() + height.max()) / 2
        distance = orbit.distance * float(np.hypot(radius, height - target).max())
        azimuth, elevation = math.radians(orbit.azimuth), math.radians(orbit.elevation)
        right = np.array([math.cos(azimuth), math.sin(azimuth), 0])
        away, zenith = np.array([-right[1], right[0], 0]), np.array([0, 0, 1])
        forward = math.cos(elevation) * away - math.sin(elevation) * zenith
        up = math.sin(elevation) * away + math.cos(elevation) * zenith
        eye, axes = target * zenith - distance * forward, (right, up, forward)
        projection = cls(vector(eye), tuple(map(vector, axes)), distance, 1.0, (0.0, 0.0), view)

        slopes = projection._slopes(around(azimuth + full_turn(72)[:, None], radius, height))
        least, most = slopes.min(axis=0), slopes.max(axis=0)
        focus = _FILL * orbit.zoom * float((view.frame[2:] / (most - least)).min())
        return replace(projection, focus=focus, middle=(0.0, float(least[1] + most[1]) / 2))

    @property
    def scale(self) -> float:
        """Page units per world unit, at the middle of the subject."""
        return self.focus / self.distance

    def points(self, position: Floats) -> Floats:
        """(..., 3) world positions as (..., 2) page points."""
        picture = (self._slopes(position) - self.middle) * (self.focus / self.view.scale)
        return self.view.points(picture).reshape(*position.shape[:-1], 2)

    def on_table(self, point: Floats) -> Floats:
        """Where (n, 2) page points lie on the plane z = 0. The sky is put very far away."""
        slopes = self.view.world(point) * (self.view.scale / self.focus) + self.middle
        right, up, forward = np.array(self.axes)
        ray = forward + slopes[:, :1] * right + slopes[:, 1:] * up
        return self.eye[:2] + ray[:, :2] * (self.eye[2] / np.maximum(-ray[:, 2:], 1e-12))

    def _slopes(self, position: Floats) -> Floats:
        ahead = (position.reshape(-1, 3) - self.eye) @ np.array(self.axes).T
        return ahead[:, :2] / np.maximum(ahead[:, 2:], 1e-3 * self.distance)
