"""Costly fields, such as basin maps, shown coarse at once and then refined a block at a time."""

import functools
import math
from collections import OrderedDict, deque
from dataclasses import dataclass

import numpy as np
from PIL import Image

from irongall.core.marks import Field
from irongall.core.page import Size
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.brushes import TileCache
from irongall.paint.fields import field_tile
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
    pixels: Array
    todo: deque[tuple[int, int, int]]  # coarseness, first column and width of each block


class ProgressiveTiles:
    """Supplies one picture's tiles, with costly fields coarse until they are refined.

    Never paint and refine at the same time.
    """

    def __init__(self, size: Size) -> None:
        self._plain = TileCache.for_page(size)
        self._first = 1 << max(round(math.log(size.width * size.height / _FIRST_SAMPLES, 4)), 0)
        self._refinements: OrderedDict[tuple[Field, Tile], _Refinement] = OrderedDict()
        self._shown: list[_Refinement] = []

    def for_next_picture(self) -> TileCache:
        while len(self._refinements) > len(self._shown) + _SPARE_TILES:
            self._refinements.popitem(last=False)
        self._shown = []
        return self._plain._replace(field_tile=self._tile)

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

    def _tile(self, field: Field, tile: Tile) -> Array:
        if field.coarse() is None:
            return self._plain.field_tile(field, tile)
        refinement = self._refinements.pop((field, tile), None)
        if refinement is None:
            pixels = np.empty((tile.height, tile.width), np.uint32)
            refinement = _Refinement(
                field, tile, pixels, deque(_blocks(tile.width, self._first // 2))
            )
            _sample(refinement, self._first, 0, tile.width)
        self._refinements[field, tile] = refinement
        self._shown.append(refinement)
        return refinement.pixels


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
    part = refinement.tile._replace(left=refinement.tile.left + left, width=width)
    coarse_field = refinement.field.coarse()
    assert coarse_field
    if coarseness <= 1:
        pixels = field_tile(coarse_field if coarseness else refinement.field, part)
    else:
        pixels = _enlarged(coarse_field, part, coarseness)
    refinement.pixels[:, left : left + width] = pixels


def _enlarged(field: Field, tile: Tile, factor: int) -> Array:
    """A tile sampled on a coarser grid and scaled up, with a border so that blocks blend."""
    left, top = tile.left // factor - 1, tile.top // factor - 1
    columns, rows = tile.width // factor + 4, tile.height // factor + 4
    coarse = field_tile(field, Tile(left, top, columns, rows, tile.scale / factor))
    x, y = tile.left / factor - left, tile.top / factor - top
    # As CMYK, the four channels are blended each by itself, as premultiplied ones should be.
    image = Image.frombytes("CMYK", (columns, rows), coarse.tobytes()).resize(
        (tile.width, tile.height),
        Image.Resampling.BILINEAR,
        (x, y, x + tile.width / factor, y + tile.height / factor),
    )
    return np.frombuffer(image.tobytes(), np.uint32).reshape(tile.height, tile.width)
