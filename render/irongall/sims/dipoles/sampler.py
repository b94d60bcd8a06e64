"""The sampler "field": the magnetic field anywhere in or around the cloud."""

from dataclasses import dataclass

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.lanes import LANES
from irongall.kernels.workers import Workers
from irongall.sims.dipoles.altered_law import Alteration
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.outside import add_magnets
from irongall.sims.dipoles.sums import Magnets, tree_sums
from irongall.sims.far_field import Reach

_SOFTENING = 1.5  # Spacings. With less, each magnet would have small loops of its own.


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
