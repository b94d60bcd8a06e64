"""The traces' bounds a little way ahead, so that a picture can widen before a trace gets there."""

from dataclasses import dataclass

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.sims.rattleback.stepping import BOUNDS, LATEST_TIME, STEPS_PER_SECOND, take_step

_STEPS = 60  # Two rocks of the paper's body, so that no single one shows.


@dataclass(frozen=True, eq=False)
class TraceBounds:
    """The sampler "bounds": the least and greatest value in each column of the traces."""

    constants: Floats
    state: Floats
    time: float

    def __call__(self) -> Floats:
        """The bounds since the launch, averaged over the steps to come."""
        state, bounds = self.state.copy(), np.tile(self.state[BOUNDS], (_STEPS, 1))
        for step in range(_STEPS):
            if not take_step(self.constants, step, state):
                break  # The run itself will say so, if it gets that far.
            bounds[step:] = state[BOUNDS]
        share = (self.time - self.state[LATEST_TIME]) * STEPS_PER_SECOND
        ahead = (np.arange(1, _STEPS + 1) - share) / (_STEPS - 1)
        weights = np.maximum(ahead * (1 - ahead), 0)
        return np.average(bounds, axis=0, weights=weights).reshape(2, -1)
