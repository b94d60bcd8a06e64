"""Costly fields, such as basin maps, shown coarse at once and then refined a block at a time."""

import functools
import math
from collections import OrderedDict, deque
from dataclasses import dataclass

import numpy as np
from PIL import Image

from irongall.core.arrays import Array
from irongall.core.marks import Field
from irongall.core.page import Size
from irongall.core.workers import Workers
from irongall.paint.brushes import Reuse
from irongall.paint.fields import field_tile
from irongall.paint.tiles import Tile

_FIRST_SAMPLES = 9_000  # For the whole picture: about as costly as one frame may be.
_BLOCK_SAMPLES = 4096  # Work is dropped between blocks, so this sets how soon.
_FINAL = 0  # A coarseness: the field itself, not its draft.
_SPARE_TILES = 48  # Kept from earlier pictures, so that an undo is quick.


@dataclass
class _Plate:
    """One tile of a costly field, as far as it has got."""

    field: Field
    tile: Tile
    pixels: Array
    todo: deque[tuple[int, int, int]]  # coarseness, first column and width of each block


class Refinery:
    """Supplies one picture's tiles. Never paint and refine at the same time."""

    def __init__(self, size: Size) -> None:
        self._plain = Reuse.for_page(size)
        self._first = 1 << max(round(math.log(size.width * size.height / _FIRST_SAMPLES, 4)), 0)
        self._plates: OrderedDict[tuple[Field, Tile], _Plate] = OrderedDict()
        self._shown: list[_Plate] = []

    def for_next_picture(self) -> Reuse:
        while len(self._plates) > len(self._shown) + _SPARE_TILES:
            self._plates.popitem(last=False)
        self._shown = []
        return self._plain._replace(field_tile=self._tile)

    @property
    def is_finished(self) -> bool:
        return not any(plate.todo for plate in self._shown)

    def refine(self, workers: Workers) -> None:
        """A block for each thread, of the coarsest parts of the last picture."""
        blocks: list[tuple[_Plate, int, int, int]] = []
        while len(blocks) < workers.threads and not self.is_finished:
            plate = max((each for each in self._shown if each.todo), key=lambda p: p.todo[0][0])
            if blocks and blocks[0][1] != plate.todo[0][0]:  # It might be overwritten by the last.
                break
            blocks.append((plate, *plate.todo.popleft()))
        workers.split(lambda index, _: _sample(*blocks[index]), len(blocks), 1)

    def _tile(self, field: Field, tile: Tile) -> Array:
        if field.draft() is None:
            return self._plain.field_tile(field, tile)
        plate = self._plates.pop((field, tile), None)
        if plate is None:
            pixels = np.empty((tile.height, tile.width), np.uint32)
            plate = _Plate(field, tile, pixels, deque(_blocks(tile.width, self._first // 2)))
            _sample(plate, self._first, 0, tile.width)
        self._plates[field, tile] = plate
        self._shown.append(plate)
        return plate.pixels


@functools.lru_cache(maxsize=16)
def _blocks(width: int, coarsest: int) -> tuple[tuple[int, int, int], ...]:
    levels = [1 << level for level in reversed(range(coarsest.bit_length()))]
    spans = {level: max(_BLOCK_SAMPLES * level * level // 64, 32) for level in (*levels, _FINAL)}
    return tuple(
        (level, left, min(span, width - left))
        for level, span in spans.items()
        for left in range(0, width, span)
    )


def _sample(plate: _Plate, coarseness: int, left: int, width: int) -> None:
    part = plate.tile._replace(left=plate.tile.left + left, width=width)
    draft = plate.field.draft()
    assert draft
    if coarseness <= 1:
        pixels = field_tile(draft if coarseness else plate.field, part)
    else:
        pixels = _enlarged(draft, part, coarseness)
    plate.pixels[:, left : left + width] = pixels


def _enlarged(field: Field, tile: Tile, factor: int) -> Array:
    """Sampled on a coarser grid, with a border so that blocks blend into their neighbours."""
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
