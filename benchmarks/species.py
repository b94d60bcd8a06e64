"""The dipole sums per core: eight species against one, and how the cost grows with the count."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np

from benchmarks.timing import at_most, best_times, note
from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.sims.dipoles.altered_law import Alteration
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.species import Matrix
from irongall.sims.dipoles.sums import Magnets, tree_sums
from irongall.sims.far_field import Reach
from irongall.sims.region import Region

COUNTS = (10_000, 100_000, 1_000_000)
LAW = Law(clamp=2.0, repulsion_range=1.5, inverse_square=False)  # The defaults.
EIGHT = Alteration(Matrix().filled(8, seed=1).scales(), (1.0, 1.0, 1.0, 1.0, 1.0, 1.0), 0.0)
SAMPLES = 100


def run() -> Iterator[bool]:
    for shape in ("even", "clustered"):
        clouds = [_cloud(shape, count) for count in COUNTS]
        with Workers(1) as alone:
            jobs = [
                partial(tree_sums, cloud, LAW, Reach(0.5), alone, alteration)
                for cloud in clouds
                for alteration in (None, EIGHT)
            ]
            times = best_times(10, *jobs)
            ones, eights = times[::2], times[1::2]
            for cloud, job, one, eight in zip(clouds, jobs[1::2], ones, eights, strict=True):
                field, force = _errors(job(), cloud)
                figures = f"{one * 1e3:.0f} ms; eight {eight * 1e3:.0f} ms"
                note(
                    f"{len(cloud.position):,} {shape}",
                    f"{figures}, error {field:.2%} and {force:.2%}",
                )
        worst = max(eight / one for one, eight in zip(ones, eights, strict=True))
        yield at_most(f"{shape.capitalize()}: eight species over one, at worst", worst, 2)
        growth = max(many / few for each in (ones, eights) for few, many in pairwise(each))
        yield at_most(f"{shape.capitalize()}: ten times the count, at worst", growth, 14)


def _cloud(shape: str, count: int) -> Magnets:
    position = Region.of_area(count, 1, is_round=True).scatter(1, count)
    if shape == "clustered":  # Gaussian clumps of 500, about three times as dense at their hearts.
        offset = np.random.default_rng(1).normal(0, 5, (count, 2))
        position = position[np.arange(count) // 500] + offset
    species = (np.arange(count) % 8).astype(np.uint8)
    return Magnets(position, chance.directions(1, "moment", count), species)


def _errors(found: Floats, magnets: Magnets) -> Floats:
    """RMS error over RMS value of field and force, at a sample of targets."""
    position, s, species, _ = magnets
    targets, truth = np.arange(SAMPLES) * (len(s) // SAMPLES + 1) % len(s), []
    for i in targets:
        distance = np.linalg.norm(position[i] - position, axis=1, keepdims=True)
        distance[i] = np.inf
        u, r, m = (position[i] - position) / distance, np.maximum(distance, LAW.clamp), s[i]
        s_u, m_u = (s * u).sum(axis=1, keepdims=True), (u @ m)[:, None]
        force = 3 * (s_u * m + m_u * s + ((s @ m)[:, None] - 5 * m_u * s_u) * u) / r**4
        torque, pull, _ = EIGHT.scales[:, species, species[i]]
        truth.append([torque @ ((3 * s_u * u - s) / r**3), pull @ force])
    exact = np.swapaxes(truth, 0, 1)
    return np.sqrt(
        ((found[:2, targets] - exact) ** 2).sum(axis=(1, 2)) / (exact**2).sum(axis=(1, 2))
    )
