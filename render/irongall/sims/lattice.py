"""An even scatter of points that shows no pattern."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels import chance
from irongall.kernels.arrays import Floats

_JITTER = 1.5  # In cells. More than one hides the lattice; a plain random scatter would clot.


class Lattice(NamedTuple):
    """The grid that points are jittered from, so that neighbours are known by their indices."""

    width: float
    height: float
    count: int  # type: ignore[assignment]
    covered: float = 1.0  # the share of it over which a map then gathers them

    @property
    def spacing(self) -> float:
        return math.sqrt(self.width * self.height * self.covered / self.count)

    @property
    def columns(self) -> int:
        even = self._replace(covered=1.0).spacing
        return min(max(round(self.width / even), 1), self.count)

    def scatter(self, seed: int) -> Floats:
        """(count, 2) positions. Rows slope by one cell, so any count fills the sheet evenly."""
        number, columns = np.arange(self.count), self.columns
        cell = np.stack([(number % columns + 0.5) / columns, (number + 0.5) / self.count], axis=1)
        shake = np.stack([chance.uniform(seed, axis, self.count) - 0.5 for axis in "xy"], axis=1)
        share = np.abs(cell + _JITTER * shake * (1 / columns, columns / self.count))
        return (np.minimum(share, 2 - share) - 0.5) * (self.width, self.height)
