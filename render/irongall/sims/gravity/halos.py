"""Unseen mass about each disc, which steadies it so that it grows arms and not clumps.

A halo is a rigid isochrone sphere, whose rotation curve is nearly flat across the disc. It is a
body like the stars: it feels their pull as they feel its, so momentum and energy are conserved.
"""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel


class Halos(NamedTuple):
    """The mass and size of each halo."""

    mass: Floats  # (halos,) in stars
    size: Floats  # (halos,) the radius of the core


@kernel
def halo_pulls(halos: Halos, center: Floats, position: Floats) -> tuple[Floats, Floats, float]:
    """The acceleration of each star and each halo, and their whole energy, at unit strength."""
    on_stars, on_halos, energy = np.zeros(position.shape), np.zeros(center.shape), 0.0
    for halo in range(len(center)):
        x, y, mass, size = center[halo, 0], center[halo, 1], halos.mass[halo], halos.size[halo]
        for i in range(len(position)):
            pull_x, pull_y, potential = _isochrone(position[i, 0] - x, position[i, 1] - y, size)
            for axis, pull in enumerate((pull_x, pull_y)):
                on_stars[i, axis] += mass * pull
                on_halos[halo, axis] -= pull
            energy += mass * potential
        for other in range(halo):
            both = math.sqrt(size * size + halos.size[other] * halos.size[other])
            pull_x, pull_y, potential = _isochrone(center[other, 0] - x, center[other, 1] - y, both)
            for axis, pull in enumerate((pull_x, pull_y)):
                on_halos[other, axis] += mass * pull
                on_halos[halo, axis] -= halos.mass[other] * pull
            energy += mass * halos.mass[other] * potential
    return on_stars, on_halos, energy


@inline
def _isochrone(dx: float, dy: float, size: float) -> tuple[float, float, float]:
    """The pull and the potential, -1 / (size + sqrt(distance^2 + size^2)), of a unit mass."""
    softened = math.sqrt(dx * dx + dy * dy + size * size)
    potential = -1 / (size + softened)
    inward = potential * potential / softened
    return -inward * dx, -inward * dy, potential
