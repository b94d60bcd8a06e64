"""Neighbours that meet lose some of their closing speed, as clouds of gas do.

Spiral arms stir a disc until it is too hot to make more. Cooling lets it go on making them.
"""

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import prefetch
from irongall.kernels.quadtree import order_along_curve
from irongall.kernels.workers import Workers

_REACH = 3.0  # Spacings. Stars further apart than this do not meet.
_AHEAD = 16  # Stars. They lie scattered in memory, so each is asked for this early.


def cool(position: Floats, velocity: Floats, share: float, workers: Workers) -> None:
    """Take a share off the closing speed of neighbours, in place.

    Each star meets the next along the tree's curve, which is a close neighbour.
    """
    _slow_approaches(position, velocity, order_along_curve(position, workers), share)


@kernel
def _slow_approaches(position: Floats, velocity: Floats, order: Integers, share: float) -> None:
    """Slow each pair that is next in `order` and closing.

    Impulses are equal, opposite and along the pair's line, so angular momentum is kept too.
    """
    for place in range(1, len(order)):
        i, j = np.uint64(order[place - 1]), np.uint64(order[place])
        later = (order[min(place + _AHEAD, len(order) - 1)], 0)
        prefetch(position, later)
        prefetch(velocity, later)
        dx, dy = position[j, 0] - position[i, 0], position[j, 1] - position[i, 1]
        square = dx * dx + dy * dy
        closing = (velocity[i, 0] - velocity[j, 0]) * dx + (velocity[i, 1] - velocity[j, 1]) * dy
        if closing > 0 and 0 < square < _REACH * _REACH:
            impulse = share * closing / (2 * square)
            for axis, along in enumerate((dx, dy)):
                velocity[i, axis] -= impulse * along
                velocity[j, axis] += impulse * along
