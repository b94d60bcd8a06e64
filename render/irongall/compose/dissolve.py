"""A still that falls in a dissolve or a fade."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irongall.core.marks import Field
from irongall.core.page import Box
from irongall.kernels.arrays import Floats
from irongall.paint.blending import LightSum
from irongall.paint.pixels import to_planes
from irongall.paint.raster import Raster


@dataclass(frozen=True, eq=False)
class Dissolve(Field):
    """Whole pages, each with a weight, added up as a film's frames are. It has only their size."""

    pages: Sequence[tuple[Raster, float]]
    window: Box  # in pixels, that they can paint

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        left, top = (round(each[0] / pixel - 0.5) for each in (x, y))
        colors = np.zeros((len(y), len(x), 4), np.float32)
        if box := self.window.overlap(Box(left, top, len(x), len(y))):
            pictures = [(raster.crop(box), weight) for raster, weight in self.pages]
            light = LightSum(pictures[0][0])
            for pixels, weight in pictures:
                light.add(pixels, weight)
            levels = np.moveaxis(to_planes(light.pixels()), 0, 2)
            place = colors[int(box.top - top) :, int(box.left - left) :]
            place[: len(levels), : levels.shape[1]] = levels / np.iinfo(levels.dtype).max
        return colors
