"""Operations on a pixel's neighbourhood.

Each adds in a fixed order, so a pixel does not depend on its tile, as long as the tile's margin is
at least the operation's reach.
"""

import functools
import math

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES, absolute, load, maximum, spread, store

_FINEST_BLUR = 0.62  # Pixels. A finer blur is left out, as the pixel itself has done as much.
_WIDEST_STAGE = 6.0  # A wider blur is a narrow one and then a sparse one, so it costs little more.
_CUT = 2.3  # Standard deviations.


def blur(planes: Floats, sigma: float) -> Floats:
    """A Gaussian blur of a plane or of several. If it is too fine to see, these are returned."""
    for weights, stride in _stages(sigma):
        result = np.empty_like(planes)
        for index in np.ndindex(planes.shape[:-2]):
            _convolve(planes[index], weights, stride, result[index])
        planes = result
    return planes


def blur_reach(sigma: float) -> int:
    return sum((len(weights) - 1) * stride for weights, stride in _stages(sigma))


def rim_flow(amount: Floats, sigma: float) -> tuple[Floats, Floats]:
    """A blur of some ink, and the share that each pixel gains as ink flows out to its edges.

    Between two inked pixels it flows to the one with less around it, so none is made or lost, and a
    picture too small to show the rims has the same tone. The reach is twice the blur's.
    """
    around = blur(amount, sigma)
    if around is amount:
        return around, np.zeros_like(amount)
    gain = blur(amount * around, sigma)
    gain -= around * around
    return around, gain


@functools.lru_cache(maxsize=64)
def _stages(sigma: float) -> tuple[tuple[Floats, int], ...]:
    """The weights from the middle outward, and the pixels between them, for each pass."""
    if sigma < _FINEST_BLUR:
        return ()
    stride = int(sigma / 2.5) if sigma > _WIDEST_STAGE else 1
    first = 0.7 * stride if stride > 1 else 0.0
    spread = math.sqrt(sigma * sigma - first * first) / stride
    weights = np.exp(-0.5 * (np.arange(max(int(_CUT * spread), 1) + 1) / spread) ** 2)
    weights /= 2 * weights.sum() - weights[0]
    return *_stages(first), (weights.astype(np.float32), stride)


@kernel
def _convolve(plane: Floats, weights: Floats, stride: int, result: Floats) -> None:
    height, width = plane.shape
    reach = (len(weights) - 1) * stride
    line = np.zeros((1, width + 2 * reach), np.float32)
    for row in range(height):
        for x in range(0, width, LANES):
            store(line, (0, reach + x), weights[0] * load(plane, (row, x)))
        for tap in range(1, len(weights)):
            above, below = max(row - tap * stride, 0), min(row + tap * stride, height - 1)
            weight = weights[tap]
            for x in range(0, width, LANES):
                pair = load(plane, (above, x)) + load(plane, (below, x))
                store(line, (0, reach + x), load(line, (0, reach + x)) + weight * pair)
        for x in range(0, width, LANES):
            store(result, (row, x), weights[0] * load(line, (0, reach + x)))
        for tap in range(1, len(weights)):
            before, after, weight = reach - tap * stride, reach + tap * stride, weights[tap]
            for x in range(0, width, LANES):
                pair = load(line, (0, before + x)) + load(line, (0, after + x))
                store(result, (row, x), load(result, (row, x)) + weight * pair)


@kernel
def strength(ink: Floats) -> Floats:
    """The mean absorption of the first three planes, and never less than 0."""
    result = np.empty(ink.shape[1:], np.float32)
    for row in range(ink.shape[1]):
        for x in range(0, ink.shape[2], LANES):
            total = load(ink, (0, row, x)) + load(ink, (1, row, x)) + load(ink, (2, row, x))
            store(result, (row, x), maximum(total * (1 / 3), 0))
    return result


def displaced(ink: Floats, shift: Floats, reach: int) -> Floats:
    """The first three planes, each pixel taken from `shift` away: across, and then down.

    No shift may be longer than the reach. Within that of the edge, the result is meaningless.
    """
    return _slide(_slide(ink, shift[0], reach, (0, 1)), shift[1], reach, (1, 0))


@kernel
def _slide(ink: Floats, shift: Floats, reach: int, way: tuple[int, int]) -> Floats:
    _, height, width = ink.shape
    down, across = way
    result = np.zeros((3, height, width), np.float32)
    for row in range(reach * down, height - reach * down):
        for x in range(reach * across, width - reach * across - LANES + 1, LANES):
            wanted = load(shift, (row, x))
            red = green = blue = spread(np.float32(0))
            for step in range(-reach, reach + 1):
                weight = maximum(1 - absolute(wanted - step), 0)
                y, column = row + step * down, x + step * across
                red += weight * load(ink, (0, y, column))
                green += weight * load(ink, (1, y, column))
                blue += weight * load(ink, (2, y, column))
            for channel, value in enumerate((red, green, blue)):
                store(result, (channel, row, x), value)
    return result
