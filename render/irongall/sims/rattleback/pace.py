"""How long an inner step may be.

Friction damps slip at up to 100,000 times a second while the contact sticks, and hardly at all
while it slides. Too long a step does not blow up: it chatters, and gives a plausible wrong answer.
"""

import math

from irongall.kernels.jit import inline
from irongall.sims.rattleback.laws import COULOMB, VISCOUS, Model, Response, Stance
from irongall.sims.rattleback.vectors import cross, dot, times

STABLE = 2.4  # A step times a rate of decay. RK4 is stable up to 2.78.
_SLIP_LOST = 0.5  # The share of the slip that friction may take in one step.


@inline
def mobility(model: Model, stance: Stance) -> float:
    """The most that a unit of friction can accelerate the contact: a 2 x 2 eigenvalue."""
    east, north = cross(stance.contact, stance.frame[0]), cross(stance.contact, stance.frame[1])
    turned = times(model.inverse_inertia, east)
    a, b, d = dot(east, turned), dot(north, turned), dot(north, times(model.inverse_inertia, north))
    rim = stance.up * model.patch_radius
    drilling = dot(rim, times(model.inverse_inertia, rim))
    return 1 / model.mass + (a + d + math.sqrt((a - d) * (a - d) + 4 * b * b)) / 2 + drilling


@inline
def steps_a_second(model: Model, response: Response, mobility: float) -> float:
    """How many inner steps a second the contact now needs."""
    needed = 0.0
    if model.law == COULOMB:
        braking = model.friction * abs(response.normal) * mobility
        needed = braking / (STABLE * model.creep + _SLIP_LOST * response.slip)
    elif model.law == VISCOUS:
        needed = model.viscosity * mobility / STABLE
    return max(needed, 1 / model.longest_step)
