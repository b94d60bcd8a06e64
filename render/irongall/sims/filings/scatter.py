"""Where filings lie, and the ambient flow at each."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.exact import cos_sin
from irongall.kernels.jit import kernel

_JITTER = 1.5  # In cells. More than one hides the lattice; a plain random scatter would clot.
_WAVES = 6


class Lattice(NamedTuple):
    """The grid that filings are jittered from, so that neighbours are known by their indices."""

    width: float
    height: float
    count: int  # type: ignore[assignment]

    @property
    def spacing(self) -> float:
        return math.sqrt(self.width * self.height / self.count)

    @property
    def columns(self) -> int:
        return min(max(round(self.width / self.spacing), 1), self.count)

    def scatter(self, seed: int) -> Floats:
        """(count, 2) positions. Rows slope by one cell, so any count fills the sheet evenly."""
        number, columns = np.arange(self.count), self.columns
        cell = np.stack([(number % columns + 0.5) / columns, (number + 0.5) / self.count], axis=1)
        shake = np.stack([chance.uniform(seed, axis, self.count) - 0.5 for axis in "xy"], axis=1)
        share = np.abs(cell + _JITTER * shake * (1 / columns, columns / self.count))
        return (np.minimum(share, 2 - share) - 0.5) * (self.width, self.height)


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
