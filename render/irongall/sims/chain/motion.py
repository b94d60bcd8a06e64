"""One step: velocity Verlet in substeps, held to the links and clear of the fingers."""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.sims.chain.contact import crossings, push_out
from irongall.sims.chain.links import strain, tighten

_ROUNDS = 16  # Links and fingers undo a little of each other's work, so they take turns.
_GRIPPING_ROUNDS = 8  # The rest are without friction, which could lock a link at a wrong length.
_GOOD_STRAIN, _WORST_STRAIN = 1e-5, 2e-3
_GOOD_DEPTH = 1e-5  # Radii of the ring.


class Law(NamedTuple):
    """The constants of the chain's motion during one step."""

    stiffness: float  # k / m of a spring; 0 for fixed links
    length: float  # of a fixed link; 0 for springs
    friction: float
    drag: float
    damping: float


@kernel
def move(
    position: Floats, velocity: Floats, discs: Floats, law: Law, tick: float, substeps: int
) -> bool:
    """Advance the beads by one step, in place, while the fingers go from discs[0] to discs[1].

    Returns False if it needs more substeps.
    """
    step = tick / substeps
    before, free, bend = np.empty_like(position), np.empty_like(position), np.empty_like(position)
    was, now = discs[0].copy(), discs[0].copy()
    for substep in range(substeps):
        for finger in range(len(now)):
            for column in range(3):
                travel = discs[1, finger, column] - discs[0, finger, column]
                was[finger, column] = now[finger, column]
                now[finger, column] = discs[1, finger, column] - travel * (
                    1 - (substep + 1) / substeps
                )

        _add_bend(position, velocity, law.stiffness * step / 2)
        for i in range(len(position)):
            for axis in range(2):
                before[i, axis] = position[i, axis]
                position[i, axis] += velocity[i, axis] * step
                free[i, axis] = position[i, axis]
        if not _constrain(before, position, was, now, law):
            return False
        for i in range(len(position)):
            for axis in range(2):
                velocity[i, axis] += (position[i, axis] - free[i, axis]) / step
                velocity[i, axis] /= 1 + law.drag * step
                bend[i, axis] = 0.0
        _add_bend(position, velocity, law.stiffness * step / 2)

        if law.damping:  # Joints resist bending. A zigzag's fourth difference is 16.
            _add_bend(velocity, bend, 1.0)
            _add_bend(bend, velocity, -law.damping * step / 16)
    return True


@inline
def _add_bend(of: Floats, to: Floats, factor: float) -> None:
    """Add a multiple of the second difference round the ring. Of positions, that is the springs."""
    for i in range(len(of)):
        for axis in range(2):
            to[i - 1, axis] += factor * (of[i - 2, axis] - 2 * of[i - 1, axis] + of[i, axis])


@inline
def _constrain(before: Floats, after: Floats, was: Floats, now: Floats, law: Law) -> bool:
    """Bring each link to its length, on its own side of each finger. False if that fails."""
    error = 0.0
    for turn in range(_ROUNDS):
        if law.length:
            tighten(before, after, law.length)
        depth, friction = 0.0, law.friction if turn < _GRIPPING_ROUNDS else 0.0
        for finger in range(len(now)):
            if now[finger, 2] > 0:
                depth = max(depth, push_out(before, after, was[finger], now[finger], friction))
        error = strain(after, law.length) if law.length else 0.0
        if error < _GOOD_STRAIN and depth < _GOOD_DEPTH:
            break
    for finger in range(len(now)):
        if now[finger, 2] > 0 and crossings(before, after, was[finger], now[finger]):
            return False
    return error < _WORST_STRAIN
