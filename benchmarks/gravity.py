"""The pull on unsoftened masses, spread evenly and in clusters, against pytreegrav and REBOUND."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
import pytreegrav
import rebound

from benchmarks.timing import at_least, at_most, best_times, note, race
from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.sims.far_field import Reach
from irongall.sims.gravity.law import Law
from irongall.sims.gravity.sums import tree_sums
from irongall.sims.gravity.system import Gravity
from irongall.sims.region import Region

ROUNDS = {10_000: 40, 100_000: 12, 1_000_000: 2}
SAMPLE = 4000  # Targets at which the error is taken.
LAW = Law(clamp=0.0, softening=0.0)
ANGLES = (0.6, 0.5, 0.45, 0.425, 0.4, 0.375, 0.35, 0.325, 0.3, 0.25, 0.2)


def even(count: int) -> Floats:
    return Region.of_area(count, 1, is_round=True).scatter(1, count)


def clustered(count: int) -> Floats:
    """Forty knots of unequal size, each with the profile of a Plummer sphere seen on the sky."""
    knot = np.arange(count) % 40
    centers = even(40) * np.sqrt(count / 40)
    sizes = np.sqrt(count) * 0.002 * 10 ** chance.uniform(1, "size", 40)
    within = 0.99 * chance.uniform(1, "within", count)
    radius = sizes[knot] * np.sqrt(within / (1 - within))
    return centers[knot] + radius[:, None] * chance.directions(1, "way", count)


def run() -> Iterator[bool]:
    peer(even(2000))  # Compiles it.
    with Workers(1) as one:
        for cloud in (even, clustered):
            clouds = {count: cloud(count) for count in ROUNDS}
            for count, position in clouds.items():
                print(f" {count:,}, {cloud.__name__}")
                yield at_least(
                    "Per core, at no more than its error", lead(position, one), 8, aim=15
                )
            reach = Reach(Gravity().opening_angle)
            jobs = (partial(tree_sums, each, LAW, reach, one) for each in clouds.values())
            times = dict(zip(clouds, best_times(8, *jobs), strict=True))
            for few, many in pairwise(times):
                yield at_most(f"Time for {many:,} over {few:,}", times[many] / times[few], 14)


def peer(position: Floats) -> Floats:
    in_space, mass = np.pad(position, ((0, 0), (0, 1))), np.ones(len(position))
    found = pytreegrav.Accel(
        in_space, mass, theta=0.7, method="tree", quadrupole=True, parallel=False
    )
    return found[:, :2]


def lead(position: Floats, workers: Workers) -> float:
    """The peer's time over irongall's, at the widest opening angle that is no less accurate."""
    targets = np.random.default_rng(1).choice(len(position), SAMPLE, replace=False)
    truth = direct_sum(position, targets)

    def error(force: Floats) -> float:
        """The RMS of each target's relative error."""
        return np.sqrt((((force[targets] - truth) ** 2).sum(1) / (truth**2).sum(1)).mean())

    def tree(angle: float) -> Floats:
        return tree_sums(position, LAW, Reach(angle), workers).force

    theirs, default = error(peer(position)), Gravity().opening_angle
    angle = next(angle for angle in ANGLES if error(tree(angle)) <= theirs)
    jobs = partial(peer, position), partial(tree, angle), partial(tree, default)
    peer_time, matched, usual = race(ROUNDS[len(position)], *jobs)
    for what, seconds, miss in (
        ("pytreegrav", peer_time, theirs),
        (f"irongall at opening angle {angle}", matched, error(tree(angle))),
        (f"irongall at the default, {default}", usual, error(tree(default))),
    ):
        note(what, f"{seconds * 1e3:.1f} ms; error {miss:.3%}")
    if len(position) == 100_000:
        simulation = rebound_simulation(position)
        seconds, ours = race(3, lambda: simulation.steps(1), partial(tree, angle))
        pull = np.array([(each.m, each.ax, each.ay) for each in simulation.particles])
        miss = error(pull[np.argsort(pull[:, 0]), 1:])
        figures = f"{seconds * 1e3:.1f} ms; error {miss:.3%}; {seconds / ours:.0f}x irongall's time"
        note(f"REBOUND {rebound.__version__}, a step", figures)
    return peer_time / matched


def rebound_simulation(position: Floats) -> rebound.Simulation:
    """Its tree has no quadrupoles. A step of no length only finds the forces."""
    simulation = rebound.Simulation()
    simulation.root_size = 2.1 * np.abs(position).max()
    simulation.gravity, simulation.integrator = "tree", "leapfrog"
    simulation.opening_angle2, simulation.dt = 0.5**2, 1e-300
    for number, (x, y) in enumerate(position.tolist()):
        simulation.add(m=1 + 1e-14 * number, x=x, y=y)  # The mass tells them apart afterward.
    return simulation


def direct_sum(position: Floats, targets: np.ndarray) -> Floats:
    """The peer's own sum over all pairs, so that the truth owes nothing to irongall."""
    in_space = np.pad(position, ((0, 0), (0, 1)))
    found = pytreegrav.AccelTarget(
        in_space[targets], in_space, np.ones(len(position)), method="bruteforce", parallel=False
    )
    return found[:, :2]
