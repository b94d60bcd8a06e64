"""The samplers: the magnetic field anywhere in or around the cloud, and its magnetization."""

from dataclasses import dataclass

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES
from irongall.kernels.workers import Workers
from irongall.maps.grid import Grid
from irongall.sims.dipoles.altered_law import Alteration
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.outside import add_magnets
from irongall.sims.dipoles.sums import Magnets, tree_sums
from irongall.sims.far_field import Reach

_SOFTENING = 1.5  # Spacings. With less, each magnet would have small loops of its own.
_CELL, _MOST_CELLS = 0.5, 2048


@dataclass(frozen=True, eq=False)
class CloudField:
    """The magnetic field at any points, from the cloud and from outside it.

    It uses the true law with a Plummer core, since a clamped field jumps at every magnet.
    """

    position: Floats
    moment: Floats
    scale: float
    clamp: float
    magnets: Floats
    uniform: Floats

    def __call__(self, points: Floats) -> Floats:
        softening, count = max(self.clamp, _SOFTENING / self.scale), len(self.position)
        # The points join the cloud, as magnets of no strength.
        zeros = np.zeros((len(points), 2))
        position = np.vstack([self.position, points]) / self.scale
        with_points = Magnets(position, np.vstack([self.moment, zeros]), felt=count)
        softened = Alteration(np.ones((3, 1, LANES)), (1.0, 1.0, 1.0, 1.0, 1.0, 1.0), softening)
        with Workers(1) as one_thread:
            sums = tree_sums(
                with_points, Law(softening, 0.0, False), Reach(0.5), one_thread, softened
            )
        field = sums[0, count:] + self.uniform
        add_magnets(np.array(points, float), zeros, self.magnets, 1.0, field, zeros.copy())
        return field


@dataclass(frozen=True, eq=False)
class Magnetization:
    """The moment in a unit of area at any points. Away from all magnets it is zero."""

    position: Floats
    moment: Floats

    def __call__(self, points: Floats) -> Floats:
        margin = 4 * _SOFTENING
        low = np.maximum(self.position.min(axis=0) - margin, points.min(axis=0) - 2 * margin)
        high = np.minimum(self.position.max(axis=0) + margin, points.max(axis=0) + 2 * margin)
        cell = max(_CELL, (high - low).max() / _MOST_CELLS)
        low = np.floor(low / cell) * cell  # So that cells stay put as the cloud spreads.
        columns, rows = np.maximum((high - low) / cell + 2, 2).astype(int).tolist()
        to_cells = (1 / cell, 0.0, -low[0] / cell, 0.0, 1 / cell, -low[1] / cell)
        values = _deposited((self.position - low) / cell, self.moment / cell**2, rows, columns)
        grid = Grid(values, to_cells).blurred(_SOFTENING).padded(1, "constant")
        return grid.at(points).astype(np.float64)


@kernel
def _deposited(place: Floats, moment: Floats, rows: int, columns: int) -> Floats:
    """Each moment shared among the four cells around its column and row."""
    total = np.zeros((rows, columns, 2), np.float32)
    for i in range(len(place)):
        x, y = place[i, 0], place[i, 1]
        if 0 <= x < columns - 1 and 0 <= y < rows - 1:
            for row in range(int(y), int(y) + 2):
                for column in range(int(x), int(x) + 2):
                    share = (1 - abs(x - column)) * (1 - abs(y - row))
                    total[row, column, 0] += share * moment[i, 0]
                    total[row, column, 1] += share * moment[i, 1]
    return total
