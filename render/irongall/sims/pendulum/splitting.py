"""A quicker way to follow bobs for a map, in steps four times as long as RK4's.

The motion is split into kicks by the pull and drifts against friction, each of which is exact.
Their lengths are those of the fourth-order method SRKN6b (Blanes and Moan, Journal of Computational
and Applied Mathematics 142, 2002). It takes six pulls where RK4 takes sixteen.
"""

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.kernels.lanes import Lanes
from irongall.sims.pendulum.table import Bob

KICK, DRIFT, SLOWING = range(3)  # Columns of a table of stages.

_B1, _B2, _B3 = 0.0829844064174052, 0.396309801498368, -0.0390563049223486
_A1, _A2 = 0.245298957184271, 0.604872665711080
# A last kick, as long as the first, is given at the start of the next step.
_KICKS = (_B1, _B2, _B3, 1 - 2 * (_B1 + _B2 + _B3), _B3, _B2)
_DRIFTS = (_A1, _A2, 0.5 - _A1 - _A2, 0.5 - _A1 - _A2, _A2, _A1)


def stages_of(step: float, friction: float) -> Floats:
    """For each stage: its kick's time, how far a unit speed drifts, and the share of it left."""
    rows = []
    for kick, drift in zip(_KICKS, _DRIFTS, strict=True):
        e_folds = friction * drift * step
        slowing = exact.exp(-e_folds)
        mean_speed = (1 - slowing) / e_folds if abs(e_folds) > 1e-6 else 1 - e_folds / 2
        rows.append((kick * step, drift * step * mean_speed, slowing))
    return np.array(rows)


@inline
def kicked(bob: Bob, pull_x: Lanes, pull_y: Lanes, time: Lanes) -> Bob:
    return Bob(bob.x, bob.y, bob.u + pull_x * time, bob.v + pull_y * time)


@inline
def drifted(bob: Bob, drift: float, slowing: float) -> Bob:
    return Bob(bob.x + bob.u * drift, bob.y + bob.v * drift, bob.u * slowing, bob.v * slowing)
