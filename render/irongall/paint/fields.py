"""Fields rounded to pixels, with a dither so that slow gradients show no bands."""

import numpy as np

from irongall.core.marks import Field
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel
from irongall.paint.tiles import Tile

# Steps of the R2 sequence (Roberts, 2018) as 16-bit fractions. They spread thresholds evenly.
_DITHER_X, _DITHER_Y = 49471, 37345


def field_tile(field: Field, tile: Tile) -> Array:
    """A field on one tile, as (height, width) premultiplied ARGB32 pixels."""
    x = (np.arange(tile.left, tile.left + tile.width) + 0.5) / tile.scale
    y = (np.arange(tile.top, tile.top + tile.height) + 0.5) / tile.scale
    pixels = np.empty((tile.height, tile.width), np.uint32)
    _dither(field.sample(x, y, 1 / tile.scale), tile, pixels)
    return pixels


@kernel
def _dither(color: Floats, tile: Tile, pixels: Array) -> None:
    for row in range(tile.height):
        for column in range(np.uint64(tile.width)):
            phase = (np.int64(column) + tile.left) * _DITHER_X + (row + tile.top) * _DITHER_Y
            # Kept inside (0, 1), so that a color which is already a whole level stays flat.
            threshold = np.float32(0.01) + np.float32(phase & 0xFFFF) * np.float32(0.98 / 0x10000)
            pixel = 0
            for channel in (3, 0, 1, 2):
                level = int(color[row, column, channel] * np.float32(255) + threshold)
                pixel = pixel << 8 | min(max(level, 0), 255)
            pixels[row, column] = pixel
