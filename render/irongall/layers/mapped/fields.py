"""Fields whose pixels a map alters."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from irongall.core.marks import DerivedField
from irongall.kernels.arrays import Floats


def pixel_centers(x: Floats, y: Floats) -> Floats:
    """The (len(y) * len(x), 2) points of a field's pixels, row by row."""
    return np.dstack(np.meshgrid(x, y)).reshape(-1, 2)


@dataclass(frozen=True)
class AlteredField(DerivedField):
    """Another field, whose (n, 4) premultiplied colors go through a function."""

    alter: Callable[[Floats, Floats, float], Floats]  # given their points and the pixel's size too

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        rgba = self.field.sample(x, y, pixel)
        altered = self.alter(rgba.reshape(-1, 4), pixel_centers(x, y), pixel)
        return altered.astype(np.float32).reshape(rgba.shape)
