"""Marks in other colors, or in other channels than red, green and blue."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from irongall.core.marks import Clipped, Field, Mark, Shape, Strokes
from irongall.kernels.arrays import Floats

Recolor = Callable[[Floats], Floats]
"""Gives (n, channels) for (n, 3) sRGB colors. Equal ones must hash alike, to be cached."""


def recolored(mark: Mark, recolor: Recolor) -> Mark:
    match mark:
        case Clipped():
            return Clipped(mark.box, [recolored(each, recolor) for each in mark.marks])
        case Shape():
            return mark._replace(color=recolor(mark.color[None])[0])
        case Strokes():
            return mark._replace(color=np.ascontiguousarray(recolor(mark.color), np.float32))
    assert isinstance(mark, Field)
    return RecoloredField(mark, recolor)


@dataclass(frozen=True)
class RecoloredField(Field):
    """Another field, with each color changed."""

    field: Field
    recolor: Recolor
    is_rough: bool = False  # whether its quick approximation will do

    def coarse(self) -> Field | None:
        coarse = None if self.is_rough else self.field.coarse()
        return coarse and replace(self, field=coarse)

    def unhatched(self) -> Field:
        return replace(self, field=self.field.unhatched())

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        field = (self.is_rough and self.field.coarse()) or self.field
        rgba = field.sample(x, y, pixel).reshape(-1, 4)
        alpha = rgba[:, 3:]
        colors = self.recolor(rgba[:, :3] / np.maximum(alpha, 1e-6)) * alpha
        return np.hstack([colors, alpha]).reshape(len(y), len(x), -1)
