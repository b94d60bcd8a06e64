"""Fields whose pixels a map alters."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from irongall.core.marks import Field
from irongall.kernels.arrays import Floats


def pixel_centers(x: Floats, y: Floats) -> Floats:
    """The (len(y) * len(x), 2) points of a field's pixels, row by row."""
    return np.dstack(np.meshgrid(x, y)).reshape(-1, 2)


@dataclass(frozen=True)
class AlteredField(Field):
    """Another field, whose (n, 4) premultiplied colors go through a function."""

    field: Field
    alter: Callable[[Floats, Floats, float], Floats]  # given their points and the pixel's size too

    def coarse(self) -> Field | None:
        coarse = self.field.coarse()
        return coarse and replace(self, field=coarse)

    def unhatched(self) -> Field:
        return replace(self, field=self.field.unhatched())

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        rgba = self.field.sample(x, y, pixel)
        altered = self.alter(rgba.reshape(-1, 4), pixel_centers(x, y), pixel)
        return altered.astype(np.float32).reshape(rgba.shape)
