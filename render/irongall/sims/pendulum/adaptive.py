"""A quicker way to follow bobs for a map: each takes the longest step that its place allows.

With g = friction / 2, the scaled place q = r exp(g t) obeys q'' = exp(g t) (pull + g^2 r), which
has no velocity in it. So a Nystrom method applies, and this is Albrecht's, which is of the
sixth order and has five stages.
"""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, sqrt, store
from irongall.sims.pendulum.table import Bob, Table, X, Y, load_bob, pull, store_bob, surroundings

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
STEP, ENERGY, _GROWTH, _SHRINKAGE, _GROWN, _SHRUNK, _RATE_X, _RATE_Y, _PUSHES = range(9)
WORK_ROWS = _PUSHES + 2 * STAGES


@inline
def adaptive_step(table: Table, weights: Floats, bobs: Floats, work: Floats) -> None:
    """Move some bobs on, and leave each one's step and its energy before that in `work`.

    Each stage goes through all the bobs, since one bob's stages must wait for one another.
    """
    for i in range(0, bobs.shape[1], LANES):
        _begin(table, load_bob(bobs, i), work, i)
    for stage in range(1, STAGES):
        for i in range(0, bobs.shape[1], LANES):
            grown = load(work, (_GROWN, i)) * load(work, (_GROWTH, i))
            shrunk = load(work, (_SHRUNK, i)) * load(work, (_SHRINKAGE, i))
            x, y = _scaled_place(weights, bobs, work, i, stage, stage * 0.25)
            x, y = x * shrunk, y * shrunk
            pull_x, pull_y, _ = pull(table, x, y)
            _store_push(table, work, i, stage, (pull_x, pull_y), (x, y), grown)
            store(work, (_GROWN, i), grown)
            store(work, (_SHRUNK, i), shrunk)
    for i in range(0, bobs.shape[1], LANES):
        step, shrunk, g = load(work, (STEP, i)), load(work, (_SHRUNK, i)), table.friction / 2
        x, y = _scaled_place(weights, bobs, work, i, STAGES, 1.0)
        push_x, push_y = _weighted_pushes(weights, STAGES + 1, work, i)
        u = load(work, (_RATE_X, i)) + step * push_x - g * x
        v = load(work, (_RATE_Y, i)) + step * push_y - g * y
        store_bob(bobs, i, Bob(x * shrunk, y * shrunk, u * shrunk, v * shrunk))


@kernel
def slow_rate_squared(restoring: float, friction: float) -> float:
    """What limits the step far from every magnet."""
    return SLOW_WEIGHT * (restoring + friction * friction) + 1e-6


@inline
def _begin(table: Table, bob: Bob, work: Floats, i: int) -> None:
    """Choose the step, and take the first stage."""
    pull_x, pull_y, potential, stiffness, nearest_squared = surroundings(table, bob.x, bob.y)
    speed_squared, g = bob.u * bob.u + bob.v * bob.v, table.friction / 2
    swinging = stiffness * WELL_WEIGHT + slow_rate_squared(table.restoring, table.friction)
    step = RADIANS / sqrt(swinging + speed_squared / nearest_squared)
    z = step * (g / 4)  # It is under 0.03, so the series for exp(z) and exp(-z) are short.
    even, odd = 1 + z * z * (0.5 + z * z * (1 / 24)), z + z * z * z * (1 / 6)
    one = z * 0 + 1
    found = step, potential + speed_squared * 0.5, even + odd, even - odd, one, one
    for row in range(len(found)):  # They are in the order of the rows.
        store(work, (row, i), found[row])
    store(work, (_RATE_X, i), bob.u + g * bob.x)
    store(work, (_RATE_Y, i), bob.v + g * bob.y)
    _store_push(table, work, i, 0, (pull_x, pull_y), (bob.x, bob.y), one)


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
