"""Costly fields, such as basin maps, shown coarse at once and then refined a block at a time."""

import functools
import math
from collections import OrderedDict, deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from irongall.core.marks import Field
from irongall.core.page import Size
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.brushes import TileCache
from irongall.paint.canvas import blank
from irongall.paint.fields import field_tile
from irongall.paint.pixels import rounded
from irongall.paint.textures.splines import add_enlarged
from irongall.paint.tiles import Tile

_FIRST_SAMPLES = 9_000  # For the whole picture: about as costly as one frame may be.
_BLOCK_SAMPLES = 4096  # Work is dropped between blocks, so this sets how soon.
_FINAL = 0  # A coarseness: the field itself, not its coarse version.
_SPARE_TILES = 48  # Kept from earlier pictures, so that an undo is quick.


@dataclass
class _Refinement:
    """One tile of a costly field, as far as it has got."""

    field: Field
    tile: Tile
    planes: Array
    todo: deque[tuple[int, int, int]]  # coarseness, first column and width of each block


class ProgressiveTiles:
    """Supplies one picture's tiles, with costly fields coarse until they are refined.

    Never paint and refine at the same time.
    """

    def __init__(self, size: Size) -> None:
        self._plain = TileCache.for_page(size)
        self._first = 1 << max(round(math.log(size.width * size.height / _FIRST_SAMPLES, 4)), 0)
        self._refinements: OrderedDict[tuple[Field, Tile, Any], _Refinement] = OrderedDict()
        self._shown: list[_Refinement] = []
        self._textures: dict[tuple[Any, ...], Any] = {}
        self._earlier_textures = self._textures

    def for_next_picture(self) -> TileCache:
        while len(self._refinements) > len(self._shown) + _SPARE_TILES:
            self._refinements.popitem(last=False)
        self._shown = []
        # Only the last picture's are kept, since each move of a slider may make a page of them.
        self._earlier_textures, self._textures = self._textures or self._earlier_textures, {}
        return self._plain._replace(field_tile=self._tile, texture=self._texture)

    @property
    def is_finished(self) -> bool:
        return not any(refinement.todo for refinement in self._shown)

    def refine(self, workers: Workers) -> None:
        """Refine the coarsest parts of the last picture, by one block for each thread."""
        blocks: list[tuple[_Refinement, int, int, int]] = []
        while len(blocks) < workers.threads and not self.is_finished:
            refinement = max(
                (each for each in self._shown if each.todo), key=lambda p: p.todo[0][0]
            )
            # One coarseness at a time, or a coarser block might overwrite a finer one.
            if blocks and blocks[0][1] != refinement.todo[0][0]:
                break
            blocks.append((refinement, *refinement.todo.popleft()))
        workers.split(lambda index, _: _sample(*blocks[index]), len(blocks), 1)

    def _texture(self, make: Callable[..., Any], *arguments: Any) -> Any:
        key = (make, *arguments)
        if key not in self._textures:
            is_kept = key in self._earlier_textures
            self._textures[key] = self._earlier_textures[key] if is_kept else make(*arguments)
        return self._textures[key]

    def _tile(self, field: Field, tile: Tile, dtype: Any) -> Array:
        if field.coarse() is None:
            return self._plain.field_tile(field, tile, dtype)
        refinement = self._refinements.pop((field, tile, dtype), None)
        if refinement is None:
            planes = _sampled(field, tile, self._first, dtype)
            todo = deque(_blocks(tile.width, self._first // 2))
            refinement = _Refinement(field, tile, planes, todo)
        self._refinements[field, tile, dtype] = refinement
        self._shown.append(refinement)
        return refinement.planes


@functools.lru_cache(maxsize=16)
def _blocks(width: int, coarsest: int) -> tuple[tuple[int, int, int], ...]:
    levels = [1 << level for level in reversed(range(coarsest.bit_length()))]
    spans = {level: max(_BLOCK_SAMPLES * level * level // 64, 32) for level in (*levels, _FINAL)}
    return tuple(
        (level, left, min(span, width - left))
        for level, span in spans.items()
        for left in range(0, width, span)
    )


def _sample(refinement: _Refinement, coarseness: int, left: int, width: int) -> None:
    field, tile, planes = refinement.field, refinement.tile, refinement.planes
    part = tile._replace(left=tile.left + left, width=width)
    planes[..., left : left + width] = _sampled(field, part, coarseness, planes.dtype)[..., :width]


def _sampled(field: Field, tile: Tile, coarseness: int, dtype: Any) -> Array:
    """A tile's planes, from a sample for every so many pixels across and down."""
    own = field if coarseness == _FINAL else field.coarse()
    assert own
    if coarseness <= 1:
        return field_tile(own, tile, dtype)
    # With a border, so that blocks blend.
    left, top = tile.left // coarseness - 2, tile.top // coarseness - 2
    size = tile.width // coarseness + 6, tile.height // coarseness + 6
    coarse = field_tile(own, Tile(left, top, *size, tile.scale / coarseness), np.float32)
    planes = blank(tile, np.float32, len(coarse) - 1)
    x = (tile.left + 0.5 + np.arange(planes.shape[2])) / coarseness - left - 0.5
    y = (tile.top + 0.5 + np.arange(planes.shape[1])) / coarseness - top - 0.5
    for plane, grid in zip(planes, coarse, strict=True):
        add_enlarged(plane, grid, x, y, 1.0, False)
    return rounded(planes, tile, np.zeros(planes.shape, dtype)) if dtype == np.uint8 else planes
