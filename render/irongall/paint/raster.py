"""Paints a page of marks, a band of tiles at a time. cairo composites each tile."""

import sys
from collections.abc import Callable, Iterable
from typing import Literal

import cairo
import numpy as np

from irongall.core.arrays import Array, Bytes
from irongall.core.marks import Field, Mark, Strokes
from irongall.core.page import Size
from irongall.core.workers import Workers
from irongall.paint.fields import field_tile
from irongall.paint.ink import ink_tile
from irongall.paint.outlines import stroke_with_cairo
from irongall.paint.tiles import BAND_HEIGHT, StrokeIndex, Tile, band_count, tiles_of_band

Painter = Literal["ink", "cairo"]
FieldPainter = Callable[[Field, Tile], Array]


class Raster:
    """One picture at one size. Bands may be painted in any order, on any threads."""

    def __init__(
        self,
        marks: Iterable[Mark],
        size: Size,
        painter: Painter = "ink",
        workers: Workers | None = None,
        paint_field: FieldPainter = field_tile,
    ) -> None:
        self.size = size
        self.bands = range(band_count(size))
        self._painter = painter
        self._paint_field = paint_field
        self._workers = workers or Workers(1)
        self._marks = [
            StrokeIndex(m, size, self._workers) if isinstance(m, Strokes) else m for m in marks
        ]

    def band(self, band: int) -> Array:
        """(rows, width) premultiplied ARGB32 pixels, as cairo keeps them."""
        tiles = [self._tile(tile) for tile in tiles_of_band(self.size, band)]
        return np.hstack(tiles) if len(tiles) > 1 else tiles[0]

    def whole(self) -> Array:
        pixels = np.empty((self.size.height, self.size.width), np.uint32)

        def paint(top: int, bottom: int) -> None:
            pixels[top:bottom] = self.band(top // BAND_HEIGHT)

        self._workers.split(paint, self.size.height, BAND_HEIGHT)
        return pixels

    def _tile(self, tile: Tile) -> Array:
        pixels = np.zeros((tile.height, tile.width), np.uint32)
        surface = _surface(pixels)
        context = cairo.Context(surface)
        context.translate(-tile.left, -tile.top)

        def composite(layer: Array) -> None:
            context.set_source_surface(_surface(layer), tile.left, tile.top)
            context.paint()

        for mark in self._marks:
            if isinstance(mark, Field):
                composite(self._paint_field(mark, tile))
            elif self._painter == "cairo":
                stroke_with_cairo(context, mark.strokes, mark.touching(tile), tile.scale)
            elif len(chosen := mark.touching(tile)):
                composite(ink_tile(mark.strokes, chosen, tile))
        surface.finish()
        return pixels


def to_rgb(pixels: Array) -> Bytes:
    """(rows, width, 3) from opaque ARGB32 pixels."""
    channels = pixels.view(np.uint8).reshape(*pixels.shape, 4)
    rgb = np.empty((*pixels.shape, 3), np.uint8)
    for target, source in enumerate((2, 1, 0) if sys.byteorder == "little" else (1, 2, 3)):
        rgb[..., target] = channels[..., source]
    return rgb


def _surface(pixels: Array) -> cairo.ImageSurface:
    height, width = pixels.shape
    return cairo.ImageSurface.create_for_data(pixels.data, cairo.FORMAT_ARGB32, width, height)
