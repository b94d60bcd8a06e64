"""A basin map for a moving camera.

Sampled afresh for every frame, detail finer than a pixel would shimmer. Here samples stay fixed in
the world, on lattices that halve from one level to the next, and each frame is blended from the two
levels nearest its own pixels. Blocks of a lattice are kept, so a zoom pays for each level once.
"""

import math
from functools import partial

import numpy as np

from irongall.core.cache import SharedCache
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.layers.pendulum.basin.areas import Areas
from irongall.layers.pendulum.basin.sampling import BasinShader

_BLOCK = 64
_WHITE = np.iinfo(np.uint16).max
# The part of each doubling over which one level gives way to the next. A level costs the square
# of how early it comes in.
_FADE_FROM, _FADE_TO = 0.25, 0.7
_PIECE = 256  # Columns resampled at once, so that a turned band's box stays small.
_AREAS = Areas(0, 0, 8 * _BLOCK, 8 * _BLOCK)

_latest_areas = SharedCache(48)  # Enough for the two levels across a wide frame.


def blocks_for(pixels: int) -> int:
    """How many blocks to keep for frames of so many pixels: both levels, and their edges."""
    return 8 * pixels // (_BLOCK * _BLOCK) + 64


def resample(shader: BasinShader, world: Floats, pixel: float, blocks: SharedCache) -> Floats:
    """(rows, columns, 4) colors at (rows, columns, 2) world points that are `pixel` apart."""
    finer = math.floor(math.log2(pixel))
    coarseness = min(max((math.log2(pixel) - finer - _FADE_FROM) / (_FADE_TO - _FADE_FROM), 0), 1)
    colors = np.zeros((*world.shape[:2], 4), np.float32)
    for level, weight in ((finer, 1 - coarseness), (finer + 1, coarseness)):
        for left in range(0, world.shape[1], _PIECE) if weight else ():
            texels = world[:, left : left + _PIECE] / 2.0**level - 0.5
            first = np.floor(texels.min(axis=(0, 1)) / _BLOCK).astype(np.int64)
            last = np.floor((texels.max(axis=(0, 1)) + 1) / _BLOCK).astype(np.int64)
            across, down = range(first[0], last[0] + 1), range(first[1], last[1] + 1)
            wanted = [(shader, level, i, j) for j in down for i in across]
            found = iter(blocks.get_all(wanted, _block))
            patch = np.vstack([np.hstack([next(found) for _ in across]) for _ in down])
            _add_bilinear(colors, left, patch, texels - first * _BLOCK, weight / _WHITE)
    return colors


def _block(key: tuple[BasinShader, int, int, int]) -> Floats:
    shader, level, *place = key
    columns, rows = (each * _BLOCK + np.arange(_BLOCK) for each in place)
    grid = partial(shader.grid, pixel=2.0**level, to_world=lambda point: point)
    if shader.wants_large_batches:
        colors = _AREAS.cut(grid, columns, rows, _latest_areas, (shader, level))
    else:
        colors = grid(columns, rows)
    return np.rint(colors * _WHITE).astype(np.uint16)


@kernel
def _add_bilinear(colors: Floats, left: int, patch: Floats, texels: Floats, weight: float) -> None:
    for row in range(texels.shape[0]):
        for column in range(texels.shape[1]):
            x, y = texels[row, column, 0], texels[row, column, 1]
            i, j = min(int(x), patch.shape[1] - 2), min(int(y), patch.shape[0] - 2)
            right, down, below = x - i, y - j, j + 1
            for channel in range(4):
                upper = patch[j, i, channel] * (1 - right) + patch[j, i + 1, channel] * right
                lower = patch[below, i, channel] * (1 - right)
                lower += patch[below, i + 1, channel] * right
                colors[row, left + column, channel] += weight * (upper * (1 - down) + lower * down)
