"""The sampler "field": what the filings feel, at any point."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.lanes import table
from irongall.sims.filings.turning import Bars, field_at


@dataclass(frozen=True)
class BarField:
    """The magnets' field at any points. It holds plain numbers, so that it can be a cache key."""

    columns: tuple[tuple[float, ...], ...]  # each array of Bars, flattened

    @classmethod
    def of(cls, bars: Bars) -> Self:
        return cls(tuple(tuple(each.ravel().tolist()) for each in bars))

    def __call__(self, position: Floats) -> Floats:
        """The (n, 2) field B at (n, 2) positions."""
        poles, *others = (np.array(each, np.float64) for each in self.columns)
        field = field_at(table(position.T), Bars(poles.reshape(-1, 2, 2), *others))
        return np.array(field[:, : len(position)].T, np.float64, order="C")
