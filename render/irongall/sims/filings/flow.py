"""The ambient flow at each filing."""

import math

import numpy as np

from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.exact import cos_sin
from irongall.kernels.jit import kernel

_WAVES = 6


def ambient_flow(seed: int, position: Floats, wavelength: float) -> Floats:
    """The (4, count) flow: the mean of some shear waves at phase 0, and a quarter period later."""
    wavenumber = 2 * math.pi / wavelength * (0.5 + chance.uniform(seed, "flow scale", _WAVES))
    phase = 2 * math.pi * chance.uniform(seed, "flow phase", _WAVES)
    return _sum_waves(position, chance.directions(seed, "flow", _WAVES), wavenumber, phase)


@kernel
def _sum_waves(position: Floats, heading: Floats, wavenumber: Floats, phase: Floats) -> Floats:
    flow = np.zeros((4, len(position)))
    for i in range(len(position)):
        for wave in range(len(phase)):
            along = position[i, 0] * heading[wave, 0] + position[i, 1] * heading[wave, 1]
            for quarter, swing in enumerate(cos_sin(along * wavenumber[wave] + phase[wave])):
                flow[2 * quarter, i] -= swing * heading[wave, 1] / len(phase)
                flow[2 * quarter + 1, i] += swing * heading[wave, 0] / len(phase)
    return flow
