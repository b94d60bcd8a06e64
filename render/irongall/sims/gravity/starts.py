"""The three starts. Each has its center of mass at rest at the origin, unless a map scatters it."""

import math
from typing import NamedTuple

import numpy as np

from irongall.core.page import Extent
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.sims.collisions import collide
from irongall.sims.gravity.discs import RIM, circling, scatter_disc, stirred
from irongall.sims.gravity.forces import find_forces
from irongall.sims.gravity.settings import GravitySettings
from irongall.sims.region import Region
from irongall.sims.vectors import centered

_APART = 1.3  # Two discs start this many times the sum of their radii apart.
_SEPARATION_ROUNDS = 6  # Rounds that clear the overlaps of a random scatter of hard discs.


class Motion(NamedTuple):
    """The positions and velocities of the stars and the halos."""

    position: Floats  # (count, 2)
    velocity: Floats
    halo_position: Floats  # (halos, 2)
    halo_velocity: Floats

    def shifted(self, place: Floats, drift: Floats) -> "Motion":
        shifts = (place, drift, place, drift)
        return Motion(*(array + shift for array, shift in zip(self, shifts, strict=True)))


def first_motion(sim: GravitySettings, seed: int, workers: Workers) -> Motion:
    if sim.start == "collapse":
        return _cloud(sim, seed, workers)
    if sim.start == "collision":
        return _collision(sim, seed, workers)
    return _disc(sim, seed, "disc", sim.count, sim.spin, workers)


def start_extent(sim: GravitySettings) -> Extent:
    """The part of the world that a start needs to play out."""
    radii = [sim.radius_of(count) for count in sim.disc_counts]
    spacing = radii[0] / math.sqrt(sim.disc_counts[0] / math.pi) / sim.spread
    width, height = {"disc": (2.9, 2.9), "collapse": (2.2, 2.2), "collision": (3.6, 2.6)}[sim.start]
    return Extent(width * sum(radii), height * sum(radii), spacing)


def start_region(sim: GravitySettings) -> Region:
    if sim.start == "collision":
        width, height, *_ = start_extent(sim)
        return Region(width / 2, height / 2, is_round=False)
    radius = sim.radius_of(sim.count)
    return Region(radius, radius, is_round=True)


def _cloud(sim: GravitySettings, seed: int, workers: Workers) -> Motion:
    radius = sim.radius_of(sim.count)
    position = _placed(sim, start_region(sim).scatter(seed, sim.count), seed, workers)
    # As a solid body, at the rate that would hold the rim in orbit about the whole mass.
    turn_rate = sim.scale * math.sqrt(sim.gravity * sim.count / radius) / radius
    velocity = sim.swirl * turn_rate * np.stack([-position[:, 1], position[:, 0]], axis=1)
    return Motion(position, velocity, np.zeros((0, 2)), np.zeros((0, 2)))


def _disc(
    sim: GravitySettings, seed: int, name: str, count: int, spin: float, workers: Workers
) -> Motion:
    position = scatter_disc(seed, name, count, sim.arms, sim.arm_contrast)
    position[:, 1] *= math.copysign(1, spin)  # So that the arms trail.
    position = _placed(sim, position * (RIM * sim.radius_of(count)), seed, workers)
    halos = sim.halos_of([count])
    at_rest = np.zeros((len(halos.mass), 2))
    acceleration = find_forces(sim, position, halos, at_rest, workers).acceleration
    velocity = stirred(spin * circling(position, acceleration), seed, name, sim.dispersion)
    return Motion(position, centered(velocity), at_rest, at_rest.copy())


def _collision(sim: GravitySettings, seed: int, workers: Workers) -> Motion:
    counts = sim.disc_counts
    distance = _APART * (sim.radius_of(counts[0]) + sim.radius_of(counts[1]))
    escape = sim.scale * math.sqrt(2 * sim.gravity * sim.count * (1 + sim.halo) / distance)
    # Of the second as seen from the first. A positive impact sends it round anticlockwise.
    place = np.array([distance, 0.0])
    drift = sim.approach * escape * np.array([-math.sqrt(1 - sim.impact * sim.impact), sim.impact])
    first = _disc(sim, seed, "disc", counts[0], sim.spin, workers)
    second = _disc(sim, seed, "companion", counts[1], sim.companion_spin, workers)
    share = counts[1] / sim.count
    first = first.shifted(-share * place, -share * drift)
    second = second.shifted((1 - share) * place, (1 - share) * drift)
    return Motion(*(np.concatenate(pair) for pair in zip(first, second, strict=True)))


def _placed(sim: GravitySettings, position: Floats, seed: int, workers: Workers) -> Floats:
    """Some stars, or those that the maps scatter instead, ready to start."""
    if sim.starts_by_maps:
        position = sim.scattered(seed, sim.count)
    if sim.core == "collide":
        for _ in range(_SEPARATION_ROUNDS):
            collide(position, np.zeros_like(position), sim.core_size, workers)
    return position if sim.starts_by_maps else centered(position)
