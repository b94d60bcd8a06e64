"""The pendulum's equations, for eight bobs at once in either precision.

r'' = -k r - c r' + sum Gi (mi - r) / (|r - mi|^2 + d^2)^p
U   = k |r|^2 / 2 - sum Gi / (2 (p - 1)) (|r - mi|^2 + d^2)^-(p - 1)
"""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels import exact, lanes
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, absolute, load, minimum, sqrt, store
from irongall.kernels.power import power

# Rows of a table of bobs, which has a column for each.
X, Y, U, V = range(4)

_RADIANS_PER_STEP = 0.36  # Of the fastest swing. The usual table is within this at a step of 0.03.
_FAR = 2.0**100


class Table(NamedTuple):
    """The magnets under the pendulum, and the constants of its equations."""

    magnets: Floats  # (count, 3): x, y and strength
    restoring: float
    friction: float
    height: float
    power: float


class Bob(NamedTuple):
    """The positions and velocities of eight bobs."""

    x: Lanes
    y: Lanes
    u: Lanes  # velocity
    v: Lanes


def longest_step(table: Table) -> float:
    """The step at which RK4 still follows the fastest motion that the table allows."""
    stiffest = 0.0
    for x, y, _ in table.magnets.tolist():
        stiffness = 0.0
        for other_x, other_y, strength in table.magnets.tolist():
            dx, dy = x - other_x, y - other_y
            square = dx * dx + dy * dy + table.height * table.height
            stiffness += abs(strength) * exact.exp(-table.power * exact.log(square))
        stiffest = max(stiffest, stiffness)
    return _RADIANS_PER_STEP / max(math.sqrt(table.restoring + stiffest), table.friction, 1e-9)


@inline
def _falloff(square: Lanes, exponent: float) -> Lanes:
    if exponent == 1.5:
        return 1 / (square * sqrt(square))
    if exponent == 2.5:
        return 1 / (square * square * sqrt(square))
    return power(square, -exponent)


@inline
def toward_magnet(table: Table, i: int, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The way to a magnet, its squared distance, and its pull for each unit of that way."""
    dx, dy = table.magnets[i, 0] - x, table.magnets[i, 1] - y
    square = dx * dx + dy * dy + table.height * table.height
    return dx, dy, square, table.magnets[i, 2] * _falloff(square, table.power)


@inline
def pull(table: Table, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The acceleration of a bob at rest, and its potential energy."""
    pull_x, pull_y, potential, _, _ = surroundings(table, x, y)
    return pull_x, pull_y, potential


@inline
def surroundings(table: Table, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """What `pull` gives, the magnets' stiffness, and the squared distance to the nearest one."""
    pull_x, pull_y, depth = x * -table.restoring, y * -table.restoring, x * 0
    stiffness, nearest_squared = x * 0, x * 0 + _FAR
    for i in range(len(table.magnets)):
        dx, dy, square, strength = toward_magnet(table, i, x, y)
        pull_x += strength * dx
        pull_y += strength * dy
        depth += strength * square
        stiffness += absolute(strength)
        nearest_squared = minimum(nearest_squared, square)
    potential = (x * x + y * y) * (table.restoring / 2) - depth * (0.5 / (table.power - 1))
    return pull_x, pull_y, potential, stiffness, nearest_squared


@inline
def runge_kutta(table: Table, bob: Bob, step: Lanes) -> tuple[Bob, Lanes]:
    """The bob one RK4 step later, and its energy before that step."""
    x, y, u1, v1 = bob
    half, friction = step * 0.5, table.friction
    # The first two places are known at once, and so are the last two, so each pair overlaps.
    a1, b1, potential = pull(table, x, y)
    a2, b2, _ = pull(table, x + half * u1, y + half * v1)
    a1, b1 = a1 - friction * u1, b1 - friction * v1
    u2, v2 = u1 + half * a1, v1 + half * b1
    a2, b2 = a2 - friction * u2, b2 - friction * v2
    u3, v3 = u1 + half * a2, v1 + half * b2
    a3, b3, _ = pull(table, x + half * u2, y + half * v2)
    a4, b4, _ = pull(table, x + step * u3, y + step * v3)
    a3, b3 = a3 - friction * u3, b3 - friction * v3
    u4, v4 = u1 + step * a3, v1 + step * b3
    a4, b4 = a4 - friction * u4, b4 - friction * v4
    sixth = step * (1 / 6)
    later = Bob(
        x + sixth * (u1 + u4 + 2 * (u2 + u3)),
        y + sixth * (v1 + v4 + 2 * (v2 + v3)),
        u1 + sixth * (a1 + a4 + 2 * (a2 + a3)),
        v1 + sixth * (b1 + b4 + 2 * (b2 + b3)),
    )
    return later, potential + (u1 * u1 + v1 * v1) * 0.5


@inline
def load_bob(bobs: Floats, i: int) -> Bob:
    return Bob(load(bobs, (X, i)), load(bobs, (Y, i)), load(bobs, (U, i)), load(bobs, (V, i)))


@inline
def store_bob(bobs: Floats, i: int, bob: Bob) -> None:
    for row in range(len(bob)):
        store(bobs, (row, i), bob[row])


@kernel
def swing(table: Table, bobs: Floats, step: Floats, steps: int, start: int, stop: int) -> None:
    """Move bobs start to stop - 1 in place, each by `steps` of its own (1, bobs) step."""
    for i in range(start, stop, LANES):
        bob = load_bob(bobs, i)
        for _ in range(steps):
            bob, _ = runge_kutta(table, bob, load(step, (0, i)))
        store_bob(bobs, i, bob)


def pull_and_potential(table: Table, position: Floats) -> Floats:
    """The pull's x and y, and the potential, as (3, n), at (n, 2) positions."""
    points = lanes.table(position.T, dtype=np.float64)
    return _pull_and_potential(table, points)[:, : len(position)]


@kernel
def _pull_and_potential(table: Table, points: Floats) -> Floats:
    found = np.empty((3, points.shape[1]))
    for i in range(0, points.shape[1], LANES):
        for row, values in enumerate(pull(table, load(points, (X, i)), load(points, (Y, i)))):
            store(found, (row, i), values)
    return found
