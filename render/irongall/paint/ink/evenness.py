"""Whether a mark's colors are even enough for either kernel to give the same picture.

In `patches` a pixel takes the color of the first patch over it, which may be that of a segment
some eight pixels back. In `cells` it takes those of the segments that cover it.
"""

import math

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES

# Bounds on the change of color over eight pixels, at worst and on average, and on how much one
# stroke's whole change can show. The average pixel looks back only half so far.
_WORST, _MEAN, _LEAP = 12 / 255, 0.75 / 255, 4 / 255


def is_evenly_colored(strokes: Strokes, scale: float) -> bool:
    """Whether its strokes each have almost one color, at so many pixels to a page unit."""
    return len(strokes.color) == 1 or _shifts_little(strokes, scale)


@kernel
def _shifts_little(strokes: Strokes, scale: float) -> bool:
    starts, point, color, total = strokes.starts, strokes.point, strokes.color, 0.0
    for stroke in range(len(starts) - 1):
        first, last = np.uint64(starts[stroke]), np.uint64(starts[stroke + 1] - 1)
        change = opacity = np.float32(0)
        for i in range(first + np.uint64(1), last + np.uint64(1)):
            red, green = abs(color[i, 0] - color[first, 0]), abs(color[i, 1] - color[first, 1])
            change = max(change, max(red, green, abs(color[i, 2] - color[first, 2])))
            opacity = max(opacity, strokes.opacity[i])
        dx, dy = point[last, 0] - point[first, 0], point[last, 1] - point[first, 1]
        shift = change * LANES / max(math.sqrt(dx * dx + dy * dy) * scale, LANES)
        if shift > _WORST or change * max(opacity, strokes.opacity[first]) > _LEAP:
            return False
        total += float(shift)
    return total <= _MEAN * (len(starts) - 1)
