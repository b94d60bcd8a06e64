"""All that pulls on the stars and their halos at one time."""

from typing import NamedTuple

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.sims.far_field import Reach
from irongall.sims.gravity.halos import Halos, halo_pulls
from irongall.sims.gravity.law import Law
from irongall.sims.gravity.settings import GravitySettings
from irongall.sims.gravity.sums import Pulls, exact_sums, tree_sums


class Forces(NamedTuple):
    """The pulls on the stars and the halos, and their potential energy."""

    force: Floats  # (count, 2) the sum of -u / r^2 over the stars
    acceleration: Floats  # (count, 2) with the halos' pull
    halo_acceleration: Floats  # (halos, 2)
    potential_energy: Floats  # (1,) of the whole


def find_forces(
    sim: GravitySettings, position: Floats, halos: Halos, halo_position: Floats, workers: Workers
) -> Forces:
    force, potential = _between_stars(sim, position / sim.scale, workers)
    on_stars, on_halos, halo_energy = halo_pulls(halos, halo_position, position)
    strength = sim.gravity * sim.scale * sim.scale  # Newton's constant, with lengths in spacings.
    star_energy = sim.gravity * sim.scale * exact.ordered_sum(potential) / 2
    return Forces(
        force,
        sim.gravity * force + strength * on_stars,
        strength * on_halos,
        np.array([star_energy + strength * halo_energy]),
    )


def _between_stars(sim: GravitySettings, position: Floats, workers: Workers) -> Pulls:
    law = Law(0.0, sim.clamp) if sim.core == "plummer" else Law(sim.clamp, 0.0)
    if sim.far_field == "exact":
        return exact_sums(position, law, workers)
    reach = Reach.of(sim.far_field, sim.opening_angle, sim.approximation_range / sim.scale)
    return tree_sums(position, law, reach, workers)
