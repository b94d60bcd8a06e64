"""A pass's marks, with their colors changed to the absorptions that its medium paints."""

from dataclasses import dataclass, replace

import numpy as np

from irongall.core.marks import Clipped, Field, Mark, Shape, Strokes
from irongall.core.medium import Ground, Surface
from irongall.kernels.arrays import Floats
from irongall.paint.media.base import PaintedMedium

_AS_PAPER = 0.02  # An ink that absorbs no more than this is there to hide what is beneath.


def absorbing(mark: Mark, medium: PaintedMedium, ground: Ground, surface: Surface) -> Mark:
    match mark:
        case Clipped():
            inner = [absorbing(each, medium, ground, surface) for each in mark.marks]
            return Clipped(mark.box, inner)
        case Shape():
            filled = medium.refill(ground.absorption(mark.color[None]), ground)
            return mark._replace(color=medium.colors(filled, ground)[0])
        case Strokes():
            lines = mark._replace(color=ground.absorption(mark.color))
            hides = len(lines.color) == 1 and lines.color.max() <= _AS_PAPER
            lines = lines if hides else medium.restroke(lines, ground, surface)
            glazes = (medium.glazes or lines.overprints) and not hides
            return lines._replace(color=medium.colors(lines.color, ground), overprints=glazes)
    assert isinstance(mark, Field)
    return AbsorbingField(mark, medium, ground)


@dataclass(frozen=True)
class AbsorbingField(Field):
    """A field of color, as a medium paints it."""

    field: Field
    medium: PaintedMedium
    ground: Ground
    is_rough: bool = False  # whether its quick approximation will do

    def coarse(self) -> Field | None:
        coarse = None if self.is_rough else self.field.coarse()
        return coarse and replace(self, field=coarse)

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        field = (self.is_rough and self.field.coarse()) or self.field
        rgba = field.sample(x, y, pixel).reshape(-1, 4)
        alpha = rgba[:, 3:]
        absorption = self.ground.absorption(rgba[:, :3] / np.maximum(alpha, 1e-6))
        painted = self.medium.colors(absorption, self.ground) * alpha
        return np.hstack([painted, alpha]).reshape(len(y), len(x), -1)
