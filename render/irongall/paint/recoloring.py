"""Marks in other colors, or in other channels than red, green and blue."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from irongall.core.marks import Clipped, Field, Mark, Shape, Strokes
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel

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
        rgba = np.require(field.sample(x, y, pixel), None, ("C", "W")).reshape(-1, 4)
        colors = np.require(self.recolor(_straight(rgba)), None, ("C", "W"))
        planes = np.empty((colors.shape[1] + 1, len(colors)), np.result_type(colors, rgba))
        _premultiply(colors, rgba, planes)
        return planes.T.reshape(len(y), len(x), -1)


@kernel
def _straight(rgba: Floats) -> Floats:
    """The (n, 3) colors of premultiplied ones."""
    colors = np.empty((len(rgba), 3), rgba.dtype)
    for i in range(len(rgba)):
        alpha = max(rgba[i, 3], rgba.dtype.type(1e-6))
        colors[i, 0], colors[i, 1] = rgba[i, 0] / alpha, rgba[i, 1] / alpha
        colors[i, 2] = rgba[i, 2] / alpha
    return colors


@kernel
def _premultiply(colors: Floats, rgba: Floats, planes: Floats) -> None:
    """Fill planes with colors of any number of channels, and with the alphas of others."""
    channels = colors.shape[1]
    for i in range(len(colors)):
        planes[channels, i] = rgba[i, 3]
    for channel in range(channels):
        for i in range(len(colors)):
            planes[channel, i] = colors[i, channel] * planes[channels, i]
