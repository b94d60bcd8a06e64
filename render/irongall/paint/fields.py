"""Fields, sampled on a tile."""

from typing import Any

import numpy as np

from irongall.core.marks import Field
from irongall.kernels.arrays import Array
from irongall.paint.canvas import blank
from irongall.paint.pixels import rounded
from irongall.paint.tiles import Tile


def field_tile(field: Field, tile: Tile, dtype: Any) -> Array:
    """A field on one tile, as planes of floats or of bytes."""
    x = (np.arange(tile.left, tile.left + tile.width) + 0.5) / tile.scale
    y = (np.arange(tile.top, tile.top + tile.height) + 0.5) / tile.scale
    colors = np.moveaxis(field.sample(x, y, 1 / tile.scale), 2, 0)
    planes = blank(tile, dtype, len(colors) - 1)
    if dtype == np.uint8:
        return rounded(np.ascontiguousarray(colors, np.float32), tile, planes)
    planes[..., : tile.width] = colors
    return planes
