"""The curved fibres that lie in a paper's surface, in every direction.

A few hundred shapes are drawn once for each resolution, and stamped at hashed places.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from irongall.core.marks import strokes
from irongall.kernels import chance
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import kernel
from irongall.kernels.workers import Workers
from irongall.paint.ink.patches import ink_in_patches
from irongall.paint.textures.noise import Patch, hashed
from irongall.paint.tiles import StrokeIndex, Tile

_SHAPES, _VERTICES = 256, 7
_SHORTEST, _LONGEST, _WIDTH = 0.9, 3.2, 0.065  # Millimeters.
_CELL = 2.0  # The side of the squares that each hold the same number of fibres.
_COARSEST = 1.5  # Pixels to a millimeter. Below this, fibres are only their average.


class _Stamps(NamedTuple):
    """Shapes as lists of pixels: shape i is entries starts[i] to starts[i + 1] - 1."""

    starts: Integers
    offset: Integers  # (entries, 2) down and across, from the fibre's middle
    cover: Floats
    area: float  # of one fibre, in pixels, on average


def fibres(patch: Patch, per_square_mm: float) -> Floats:
    """How many fibres cover each pixel. A sparser sheet has some of a denser one's."""
    per_cell, per_mm = round(per_square_mm * _CELL * _CELL), patch.per_mm
    if per_mm < _COARSEST:
        return patch.zeros() + np.float32(mean_cover(per_square_mm))
    total, reach = patch.zeros(), _LONGEST / 2 + 2 / per_mm
    x, y = (each[[0, -1]] + np.array([-reach, reach + _CELL]) for each in (patch.x, patch.y))
    cells = tuple(math.floor(each / _CELL) for each in (*x, *y))
    place = (patch.left, patch.top, _CELL * per_mm)
    _stamp(total, _stamps(per_mm), cells, place, per_cell, patch.salt("fibres"))
    return total


def mean_cover(per_square_mm: float) -> float:
    return per_square_mm * _stamps(12.0).area / 12**2


@functools.lru_cache(maxsize=8)
def _stamps(per_mm: float) -> _Stamps:
    length, bend, wiggle, weight = chance.uniform(0, "fibres", 4 * _SHAPES).reshape(4, -1, 1)
    along = np.linspace(-1, 1, _VERTICES)
    heading = np.pi * np.arange(_SHAPES)[:, None] / _SHAPES
    heading = heading + 1.6 * (bend - 0.5) * along + 2 * (wiggle - 0.5) * along**2
    step = (_SHORTEST + (_LONGEST - _SHORTEST) * length**1.5) / (_VERTICES - 1)
    points = np.cumsum(np.stack([np.cos(heading), np.sin(heading)], -1) * step[..., None], axis=1)
    points -= points[:, _VERTICES // 2, None]
    widths = _WIDTH * (0.6 + 0.8 * weight) * (1 - 0.7 * along**2)
    lines = strokes(np.arange(_SHAPES + 1) * _VERTICES, points.reshape(-1, 2), widths.ravel(), 1.0)

    reach = math.ceil(_LONGEST / 2 * per_mm) + 1
    offsets, covers = [], []
    tile = Tile(0, 0, 0, 0, per_mm).outset(reach)
    runs = StrokeIndex(lines, tile, Workers(1)).runs
    for shape in range(_SHAPES):
        chosen = np.flatnonzero(runs.stroke == shape).astype(np.int32)
        ink = ink_in_patches(lines, runs, chosen, tile)
        cover = 1 - ink.planes[0, :, ink.inset : ink.inset + 2 * reach]
        offsets.append(np.argwhere(cover).astype(np.int32) - reach)
        covers.append(cover[cover != 0])
    starts, cover = np.cumsum([0, *map(len, covers)]), np.concatenate(covers)
    offset = np.ascontiguousarray(np.concatenate(offsets))
    return _Stamps(starts, offset, cover, float(cover.sum(dtype=float)) / _SHAPES)


@kernel
def _stamp(
    total: Floats,
    stamps: _Stamps,
    cells: tuple[int, ...],
    place: tuple[int, int, float],
    per_cell: int,
    salt: int,
) -> None:
    left, top, cell_pixels = place
    height, width = np.uint64(total.shape[0]), np.uint64(total.shape[1])
    for cell_y in range(cells[2], cells[3]):
        for cell_x in range(cells[0], cells[1]):
            for number in range(per_cell):
                bits = np.int64(hashed(cell_x, cell_y, salt + 7919 * number))
                x = math.floor((cell_x + (bits & 4095) / 4096) * cell_pixels) - left
                y = math.floor((cell_y + (bits >> 12 & 4095) / 4096) * cell_pixels) - top
                shape = bits >> 24
                for i in range(
                    np.uint64(stamps.starts[shape]), np.uint64(stamps.starts[shape + 1])
                ):
                    row, column = (
                        np.uint64(y + stamps.offset[i, 0]),
                        np.uint64(x + stamps.offset[i, 1]),
                    )
                    if row < height and column < width:  # Unsigned, so that is both edges.
                        total[row, column] += stamps.cover[i]
