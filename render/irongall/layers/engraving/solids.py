"""The one kind of solid from which everything is built: a slice of an ellipsoid or a cylinder."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from irongall.kernels.arrays import Floats
from irongall.layers.engraving.sight import Vector

# A solid hides as if a little smaller, so that the chords of a curve on its own surface show.
_SKIN, _END_SKIN = 1.5e-3, 1e-5


def vector(numbers: ArrayLike) -> Vector:
    x, y, z = np.asarray(numbers, np.float64).tolist()
    return x, y, z


@dataclass(frozen=True)
class Solid:
    """A slice of an ellipsoid or a cylinder, placed in the world.

    In its own coordinates it is x² + y² + bulge z² <= 1, with z from `low` to `high`.
    """

    origin: Vector
    axes: tuple[Vector, ...]  # its own three unit vectors, in the world
    bulge: float  # 1 for an ellipsoid, 0 for a cylinder
    low: float
    high: float
    tone: float = 0.0  # how dark its material is, from 0 to 1

    @functools.cached_property
    def matrix(self) -> Floats:
        return np.array(self.axes)

    @functools.cached_property
    def inverse(self) -> Floats:
        return np.linalg.inv(self.matrix)

    @functools.cached_property
    def row(self) -> Floats:
        """The solid as a row of `table`."""
        grown = 1 + _SKIN
        ends = (self.low + _END_SKIN) * grown, (self.high - _END_SKIN) * grown
        return np.array([*(grown * self.inverse.T).flat, *self.origin, self.bulge, *ends])

    def world(self, own: Floats) -> Floats:
        """Points in the solid's own coordinates, as world positions."""
        return own @ self.matrix + self.origin

    def own(self, world: ArrayLike) -> Floats:
        """World positions, in the solid's own coordinates."""
        return (np.asarray(world) - self.origin) @ self.inverse

    def normals(self, own: Floats) -> Floats:
        """Outward unit vectors in the world, at points of its curved side."""
        normal = (own * (1, 1, self.bulge)) @ self.inverse.T
        return normal / np.sqrt((normal * normal).sum(axis=-1, keepdims=True))

    def radius_at(self, height: Floats | float) -> Floats:
        return np.sqrt(np.maximum(1 - self.bulge * np.square(height), 0))


def ellipsoid(
    center: ArrayLike, axes: Floats, low: float = -1.0, high: float = 1.0, tone: float = 0.0
) -> Solid:
    """An ellipsoid whose semi-axes are the rows of `axes`, sliced across the last."""
    return Solid(vector(center), tuple(map(vector, axes)), 1.0, low, high, tone)


def ball(center: ArrayLike, radius: float, tone: float = 0.0) -> Solid:
    return ellipsoid(center, radius * np.eye(3), tone=tone)


def rod(start: ArrayLike, end: ArrayLike, radius: float, tone: float = 0.0) -> Solid:
    along = np.subtract(end, start)
    axes = (*(radius * square_to(along)), along)
    return Solid(vector(start), tuple(map(vector, axes)), 0.0, 0.0, 1.0, tone)


def bead(center: ArrayLike, half: ArrayLike, radius: float, bore: float, tone: float) -> Solid:
    """A swelling on a rod of radius `bore`, which reaches `half` each way from its center."""
    reach = float(np.sqrt(1 - (bore / radius) ** 2))
    along = np.asarray(half) / reach
    return ellipsoid(center, np.vstack([radius * square_to(along), along]), -reach, reach, tone)


def square_to(direction: Floats) -> Floats:
    """(2, 3) unit vectors at right angles to it. The first is level; the second never dips."""
    x, y, z = (direction / np.linalg.norm(direction)).tolist()
    level = float(np.hypot(x, y))
    cosine, sine = (x / level, y / level) if level > 1e-12 else (1.0, 0.0)
    return np.array([[-sine, cosine, 0], [-z * cosine, -z * sine, level]])


def table(solids: Sequence[Solid]) -> Floats:
    """The solids as rows of numbers, which the kernels of `sight` take."""
    return np.array([solid.row for solid in solids]).reshape(-1, 15)
