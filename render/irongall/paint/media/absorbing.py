"""A pass's marks, with their colors changed to the absorptions that its medium paints."""

from dataclasses import dataclass

import numpy as np

from irongall.core.marks import Clipped, Field, Mark, Shape, Strokes
from irongall.core.medium import Ground, Surface
from irongall.kernels.arrays import Floats
from irongall.paint.media.base import PaintedMedium
from irongall.paint.recoloring import recolored


def absorbing(mark: Mark, medium: PaintedMedium, ground: Ground, surface: Surface) -> Mark:
    match mark:
        case Clipped():
            inner = [absorbing(each, medium, ground, surface) for each in mark.marks]
            return Clipped(mark.box, inner)
        case Shape():
            return recolored(mark, _Absorption(medium, ground, is_line_work=True))
        case Strokes():
            hides, lines = (
                ground.hides(mark.color),
                mark._replace(color=ground.absorption(mark.color)),
            )
            lines = lines if hides else medium.restroke(lines, ground, surface)
            glazes = (medium.glazes or lines.overprints) and not hides
            return lines._replace(color=medium.colors(lines.color, ground), overprints=glazes)
    assert isinstance(mark, Field)
    return recolored(mark, _Absorption(medium, ground, is_line_work=mark.unhatched() != mark))


@dataclass(frozen=True)
class _Absorption:
    """The planes that a medium paints for colors."""

    medium: PaintedMedium
    ground: Ground
    is_line_work: bool

    def __call__(self, srgb: Floats) -> Floats:
        absorption = np.ascontiguousarray(self.ground.absorption(srgb))
        if self.is_line_work:
            absorption = self.medium.refill(absorption, self.ground)
        return self.medium.colors(absorption, self.ground)
