"""The sampler "field": what the filings feel, at any point."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.lanes import table
from irongall.sims.filings.turning import Bars, feel_at


@dataclass(frozen=True)
class BarField:
    """The magnets as plain numbers, so that they can be a key."""

    columns: tuple[tuple[float, ...], ...]  # each array of Bars, flattened

    @classmethod
    def of(cls, bars: Bars) -> Self:
        return cls(tuple(tuple(each.ravel().tolist()) for each in bars))

    def __call__(self, position: Floats) -> Floats:
        """(n, 2) positions to (n, 2) B."""
        poles, *others = (np.array(each, np.float64) for each in self.columns)
        field = feel_at(table(position.T), Bars(poles.reshape(-1, 2, 2), *others))
        return np.array(field[:, : len(position)].T, np.float64, order="C")
