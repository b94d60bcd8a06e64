"""A quicker way to follow bobs for a map: each takes the longest step that its place allows.

With g = friction / 2, the scaled place q = r exp(g t) obeys q'' = exp(g t) (pull + g^2 r), which
has no velocity in it. So a Nystrom method applies, and this is Albrecht's, which is of the
sixth order and has five stages.
"""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, sqrt, store
from irongall.sims.pendulum.table import (
    Bob,
    Table,
    X,
    Y,
    load_bob,
    store_bob,
    surroundings,
    toward_magnet,
)

STAGES = 5  # They are a quarter of a step apart.
WEIGHTS = np.array(
    [
        [0, 0, 0, 0, 0],
        [1 / 32, 0, 0, 0, 0],
        [-1 / 24, 1 / 6, 0, 0, 0],
        [3 / 32, 1 / 8, 1 / 16, 0, 0],
        [0, 3 / 7, -1 / 14, 1 / 7, 0],
        [7 / 90, 24 / 90, 6 / 90, 8 / 90, 0],
        [7 / 90, 32 / 90, 12 / 90, 32 / 90, 7 / 90],
    ]
)
"""Of each stage's acceleration: in the place at each stage, then in the last place and speed."""

# A step is so many radians of the fastest motion nearby. That is a swing of the whole pendulum, a
# swing in a magnet's well, or a pass by the nearest magnet. These give the fewest wrong fates.
RADIANS, SLOW_WEIGHT, WELL_WEIGHT = 0.48, 8.0, 0.5

# Rows of the work table, which has a column for each bob.
STEP, ENERGY, _GROWTH, _SHRINKAGE, _GROWN, _SHRUNK, _RATE_X, _RATE_Y = range(8)
_FASTEST_SQUARED, _STAGE_X, _STAGE_Y, _PULL_X, _PULL_Y, _PUSHES = range(8, 14)
WORK_ROWS = _PUSHES + 2 * STAGES


@inline
def adaptive_step(table: Table, weights: Floats, bobs: Floats, work: Floats) -> None:
    """Move some bobs on, and leave each one's step and its energy before that in `work`.

    Each stage goes through all the bobs, since one bob's stages must wait for one another.
    """
    for i in range(0, bobs.shape[1], LANES):
        _first_stage(table, load_bob(bobs, i), work, i)
    for i in range(0, bobs.shape[1], LANES):
        _choose_step(table, work, i)
    _stage(table, weights, bobs, work, 1)  # Written out, so that each has its sums unrolled.
    _stage(table, weights, bobs, work, 2)
    _stage(table, weights, bobs, work, 3)
    _stage(table, weights, bobs, work, 4)
    for i in range(0, bobs.shape[1], LANES):
        step, shrunk, g = load(work, (STEP, i)), load(work, (_SHRUNK, i)), table.friction / 2
        x, y = _scaled_place(weights, bobs, work, i, STAGES, 1.0)
        push_x, push_y = _weighted_pushes(weights, STAGES + 1, work, i)
        u = load(work, (_RATE_X, i)) + step * push_x - g * x
        v = load(work, (_RATE_Y, i)) + step * push_y - g * y
        store_bob(bobs, i, Bob(x * shrunk, y * shrunk, u * shrunk, v * shrunk))


@inline
def _stage(table: Table, weights: Floats, bobs: Floats, work: Floats, stage: int) -> None:
    """Find a stage's places, and then their pushes. Short loops keep many roots under way."""
    for i in range(0, bobs.shape[1], LANES):
        shrunk = load(work, (_SHRUNK, i)) * load(work, (_SHRINKAGE, i))
        x, y = _scaled_place(weights, bobs, work, i, stage, stage * 0.25)
        store(work, (_GROWN, i), load(work, (_GROWN, i)) * load(work, (_GROWTH, i)))
        store(work, (_SHRUNK, i), shrunk)
        store(work, (_STAGE_X, i), x * shrunk)
        store(work, (_STAGE_Y, i), y * shrunk)
        store(work, (_PULL_X, i), x * shrunk * -table.restoring)
        store(work, (_PULL_Y, i), y * shrunk * -table.restoring)
    for magnet in range(len(table.magnets)):
        for i in range(0, bobs.shape[1], LANES):
            x, y = load(work, (_STAGE_X, i)), load(work, (_STAGE_Y, i))
            dx, dy, _, strength = toward_magnet(table, magnet, x, y)
            store(work, (_PULL_X, i), load(work, (_PULL_X, i)) + strength * dx)
            store(work, (_PULL_Y, i), load(work, (_PULL_Y, i)) + strength * dy)
    for i in range(0, bobs.shape[1], LANES):
        pulled = load(work, (_PULL_X, i)), load(work, (_PULL_Y, i))
        place = load(work, (_STAGE_X, i)), load(work, (_STAGE_Y, i))
        _store_push(table, work, i, stage, pulled, place, load(work, (_GROWN, i)))


@kernel
def slow_rate_squared(restoring: float, friction: float) -> float:
    """What limits the step far from every magnet."""
    return SLOW_WEIGHT * (restoring + friction * friction) + 1e-6


@inline
def _first_stage(table: Table, bob: Bob, work: Floats, i: int) -> None:
    pull_x, pull_y, potential, stiffness, nearest_squared = surroundings(table, bob.x, bob.y)
    speed_squared, g, one = bob.u * bob.u + bob.v * bob.v, table.friction / 2, bob.x * 0 + 1
    swinging = stiffness * WELL_WEIGHT + slow_rate_squared(table.restoring, table.friction)
    store(work, (_FASTEST_SQUARED, i), swinging + speed_squared / nearest_squared)
    store(work, (ENERGY, i), potential + speed_squared * 0.5)
    store(work, (_RATE_X, i), bob.u + g * bob.x)
    store(work, (_RATE_Y, i), bob.v + g * bob.y)
    store(work, (_GROWN, i), one)
    store(work, (_SHRUNK, i), one)
    _store_push(table, work, i, 0, (pull_x, pull_y), (bob.x, bob.y), one)


@inline
def _choose_step(table: Table, work: Floats, i: int) -> None:
    step = RADIANS / sqrt(load(work, (_FASTEST_SQUARED, i)))
    z = step * (table.friction / 8)  # It is under 0.03, so the series for exp(z) are short.
    even, odd = 1 + z * z * (0.5 + z * z * (1 / 24)), z + z * z * z * (1 / 6)
    store(work, (STEP, i), step)
    store(work, (_GROWTH, i), even + odd)
    store(work, (_SHRINKAGE, i), even - odd)


@inline
def _store_push(
    table: Table,
    work: Floats,
    i: int,
    stage: int,
    pulled: tuple[Lanes, Lanes],
    place: tuple[Lanes, Lanes],
    grown: Lanes,
) -> None:
    """Note a stage's q''."""
    for axis in range(2):
        push = pulled[axis] + place[axis] * (table.friction * table.friction / 4)
        store(work, (_PUSHES + 2 * stage + axis, i), push * grown)


@inline
def _scaled_place(
    weights: Floats, bobs: Floats, work: Floats, i: int, stage: int, share: float
) -> tuple[Lanes, Lanes]:
    """The q that some share of the step leads to, by the stages before one."""
    step = load(work, (STEP, i))
    push_x, push_y = _weighted_pushes(weights, stage, work, i)
    return (
        load(bobs, (X, i)) + step * (load(work, (_RATE_X, i)) * share + step * push_x),
        load(bobs, (Y, i)) + step * (load(work, (_RATE_Y, i)) * share + step * push_y),
    )


@inline
def _weighted_pushes(weights: Floats, row: int, work: Floats, i: int) -> tuple[Lanes, Lanes]:
    x = load(work, (_PUSHES, i)) * weights[row, 0]
    y = load(work, (_PUSHES + 1, i)) * weights[row, 0]
    for stage in range(1, min(row, STAGES)):
        x += load(work, (_PUSHES + 2 * stage, i)) * weights[row, stage]
        y += load(work, (_PUSHES + 2 * stage + 1, i)) * weights[row, stage]
    return x, y
