"""A run's measures at every step."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from irongall.core.snapshot import Legend
from irongall.kernels.arrays import Floats

MAX_CHARTED_STEPS = 1_000_000


@dataclass(frozen=True, eq=False)
class History:
    """The value of each measure at each step of a run, and how to chart them."""

    time: Floats
    values: Mapping[str, Floats]  # NaN where a measure has none
    legends: Mapping[str, Legend]
    charted: tuple[str, ...]  # by default


def envelope(x: Floats, y: Floats, columns: int) -> tuple[Floats, Floats]:
    """Thin a curve to its least and greatest sample in each column, so that no peak is lost."""
    each = -(-len(y) // columns)
    if each <= 2:
        return x, y
    padded = np.pad(y, (0, -len(y) % each), mode="edge").reshape(-1, each)
    is_gap = np.isnan(padded)
    ends = np.where(is_gap, np.inf, padded).argmin(1), np.where(is_gap, -np.inf, padded).argmax(1)
    kept = np.add(ends, each * np.arange(len(padded))).clip(0, len(y) - 1)
    kept = np.union1d(kept, [0, len(y) - 1])
    return x[kept], y[kept]
