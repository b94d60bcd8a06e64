"""Where the stars of a disc start, and how fast they must circle to stay there."""

import math

import numpy as np

from irongall.kernels import chance, exact
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.sims.vectors import dot, squares

RIM = 1.6  # Where a disc thins to nothing, in radii of an even disc of as many stars.
_WINDING = 2.6  # Radians that an arm trails by as the radius grows e-fold: a pitch of 21 degrees.
_HUB = 0.1  # Of the rim. Inside this the arms straighten into a bar.
_RING = 0.02  # Of the stars: those over which the pull is averaged, to either side in radius.


def scatter_disc(seed: int, name: str, count: int, arms: int, contrast: float) -> Floats:
    """(count, 2) positions in the unit circle, with arms that trail an anticlockwise turn.

    The density falls as (1 - radius)^3, which is near a real disc's exponential but has an end.
    Radii then follow the law of the second least of five even draws.
    """
    draws = chance.uniform(seed, f"{name} radius", 5 * count).reshape(count, 5)
    radius = np.sort(draws, axis=1)[:, 1].copy()
    bearing = 2 * math.pi * chance.uniform(seed, f"{name} bearing", count)
    if arms:
        _gather_into_arms(radius, bearing, arms, contrast)
    bearing += 2 * math.pi * chance.uniform(seed, f"{name} turn", 1)
    return exact.unit_vectors(bearing) * radius[:, None]


@kernel
def _gather_into_arms(radius: Floats, bearing: Floats, arms: int, contrast: float) -> None:
    """Slide stars round their circles toward logarithmic spirals."""
    for i in range(len(radius)):
        lag = _WINDING * exact.log(radius[i] * radius[i] + _HUB * _HUB) / 2
        _, sine = exact.cos_sin(arms * (bearing[i] + lag))
        bearing[i] -= contrast * sine / arms


def circling(position: Floats, acceleration: Floats) -> Floats:
    """The anticlockwise velocity at which each star balances the mean pull on its ring."""
    count = len(position)
    radius = np.sqrt(squares(position))
    order = np.argsort(radius, kind="stable")
    rank = np.arange(count)
    # Rings narrow toward the center and the rim, where the rate changes fast from star to star.
    half = np.clip(np.minimum(rank, rank[::-1]), 8, max(int(_RING * count), 8))
    inner, outer = np.maximum(rank - half, 0), np.minimum(rank + half + 1, count)

    def over_rings(values: Floats) -> Floats:
        running = np.concatenate([[0.0], values[order].cumsum()])
        sums = np.empty(count)
        sums[order] = running[outer] - running[inner]
        return sums

    # By the virial theorem, which a ring then obeys as a whole. A lone star does not turn.
    virial = np.maximum(over_rings(-dot(position, acceleration)), 0)
    turn_rate = np.sqrt(virial / np.maximum(over_rings(radius * radius), 1e-30))
    return np.stack([-position[:, 1], position[:, 0]], axis=1) * turn_rate[:, None]


def stirred(velocity: Floats, seed: int, name: str, dispersion: float) -> Floats:
    """The velocities with a share of each sent in a random direction, at equal kinetic energy."""
    speed = np.sqrt(squares(velocity))[:, None]
    random = speed * chance.directions(seed, f"{name} stir", len(velocity))
    return math.sqrt(1 - dispersion * dispersion) * velocity + dispersion * random
