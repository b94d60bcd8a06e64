"""Ellipses and boxes about the origin: where particles start, and the walls that hold them."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel


class Region(NamedTuple):
    """An ellipse or a box, centered on the origin."""

    half_width: float
    half_height: float
    is_round: bool

    @classmethod
    def of_area(cls, area: float, aspect: float, *, is_round: bool) -> "Region":
        half_height = math.sqrt(area / aspect / (math.pi if is_round else 4))
        return cls(half_height * aspect, half_height, is_round)

    def scatter(self, seed: int, count: int, hole: float = 0.0) -> Floats:
        """(count, 2) positions, evenly likely anywhere inside. A round one may have a hole."""
        if self.is_round:
            draws = chance.uniform(seed, "radius", count)
            radius = np.sqrt(hole * hole + (1 - hole * hole) * draws)
            unit = chance.directions(seed, "bearing", count) * radius[:, None]
        else:
            unit = np.stack([2 * chance.uniform(seed, axis, count) - 1 for axis in "xy"], axis=1)
        return unit * np.array([self.half_width, self.half_height])


def enclosure(inner: Region, factor: float, *, is_round: bool) -> Region:
    """The least circle or box around a region, made `factor` times as large."""
    width, height = inner.half_width * factor, inner.half_height * factor
    if not is_round:
        return Region(width, height, is_round)
    radius = max(width, height) if inner.is_round else math.sqrt(width * width + height * height)
    return Region(radius, radius, is_round)


@kernel
def confine(position: Floats, velocity: Floats, wall: Region) -> None:
    """Put strays back on a circular or box wall, and mirror their outward velocity."""
    for i in range(len(position)):
        if wall.is_round:
            x, y = position[i, 0], position[i, 1]
            radius = math.sqrt(x * x + y * y)
            if radius > wall.half_width:
                normal_x, normal_y = x / radius, y / radius
                outward = max(velocity[i, 0] * normal_x + velocity[i, 1] * normal_y, 0.0)
                for axis, normal in enumerate((normal_x, normal_y)):
                    position[i, axis] = wall.half_width * normal
                    velocity[i, axis] -= 2 * outward * normal
        else:
            for axis, limit in enumerate((wall.half_width, wall.half_height)):
                if abs(position[i, axis]) > limit:
                    position[i, axis] = math.copysign(limit, position[i, axis])
                    velocity[i, axis] = -math.copysign(velocity[i, axis], position[i, axis])
