"""Leapfrog motion of the dipoles, with one step as the unit of time."""

import math
from typing import NamedTuple

from irongall.kernels.arrays import Floats
from irongall.kernels.exact import cos_sin
from irongall.kernels.jit import kernel


class Motion(NamedTuple):
    """The arrays that a step moves."""

    position: Floats  # (count, 2)
    velocity: Floats  # (count, 2)
    moment: Floats  # (count, 2) unit vectors
    spin: Floats  # (count,) radians per step, anticlockwise


class Pulls(NamedTuple):
    """The sums at each dipole's present position, each (count, 2) and at unit strength."""

    field: Floats
    force: Floats
    push: Floats


class Rates(NamedTuple):
    """The settings that a step uses, under their names in the recipe."""

    permeability: float
    repulsion: float
    swim: float
    drag: float
    torque: float
    spin_drag: float


@kernel
def kick_and_drift(motion: Motion, pulls: Pulls, rates: Rates, start: int, stop: int) -> None:
    """Advance dipoles start to stop - 1 by one step, in place.

    velocity = (velocity + permeability F + repulsion push + swim m) (1 - drag)
    spin     = (spin + torque (m x B)) (1 - spin_drag)
    """
    position, velocity, moment, spin = motion
    for i in range(start, stop):
        for axis in range(2):
            kick = (
                rates.permeability * pulls.force[i, axis]
                + rates.repulsion * pulls.push[i, axis]
                + rates.swim * moment[i, axis]
            )
            velocity[i, axis] = (velocity[i, axis] + kick) * (1 - rates.drag)
            position[i, axis] += velocity[i, axis]

        mx, my = moment[i, 0], moment[i, 1]
        twist = mx * pulls.field[i, 1] - my * pulls.field[i, 0]
        spin[i] = (spin[i] + rates.torque * twist) * (1 - rates.spin_drag)
        cosine, sine = cos_sin(spin[i])
        mx, my = cosine * mx - sine * my, sine * mx + cosine * my
        length = math.sqrt(mx * mx + my * my)  # Or rounding would build up over the steps.
        moment[i, 0], moment[i, 1] = mx / length, my / length
