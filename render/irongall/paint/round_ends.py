"""The correction that gives a stroke with round ends its true amount of ink."""

import math

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline


@inline
def area_correction(
    point: Floats, width: Floats, first: int, last: int, pointed: float, scale: float
) -> float:
    """A stroke's true area over the area that the ink kernels give it.

    The two differ at the round ends, where a hairline is smeared half a pixel too far. Left alone,
    short fine strokes would make a small picture darker than a large one.
    """
    area = excess = 0.0
    for i in range(first, last):
        dx, dy = point[i + 1, 0] - point[i, 0], point[i + 1, 1] - point[i, 1]
        area += math.sqrt(dx * dx + dy * dy) * (width[i] + width[i + 1]) / 2 * scale * scale
    area *= 1 - pointed * (1 / 3)
    for end in (first, last):
        radius = width[end] * scale / 2 * (1 - pointed)
        area += math.pi / 2 * radius * radius
        thin = min(radius, 0.5)
        excess += math.pi * thin * (0.25 + thin * thin * (1 / 3) - thin / 2)
    return area / (area + excess) if area > 0 else 0.0
