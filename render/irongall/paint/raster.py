"""Paints a page of marks, a band of tiles at a time. cairo composites each tile."""

from collections.abc import Sequence

import cairo
import numpy as np

from irongall.core.marks import Field, Mark, Shape
from irongall.core.page import Box, Size
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.brushes import Brush, Brushes, Painter, TileCache
from irongall.paint.pixels import surface_over
from irongall.paint.shapes import pixel_bounds
from irongall.paint.tiles import BAND_HEIGHT, Tile


class Raster:
    """Paints one picture at one size. Bands may be painted in any order, on any threads."""

    def __init__(
        self,
        marks: Sequence[Mark],
        size: Size,
        painter: Painter = "ink",
        workers: Workers | None = None,
        cache: TileCache | None = None,
        window: Box | None = None,
    ) -> None:
        """Prepare the marks of a page of some `size` for painting.

        A `window` of whole pixels may be a part of the page, or exceed it.
        """
        left, top, width, height = map(int, window or (0, 0, *size))
        self._whole = Tile(left, top, width, height, float(min(size)))
        self.size, self.bands = Size(width, height), range(self._whole.band_count)
        self._workers, self._cache = workers or Workers(1), cache or TileCache()
        # A field at the very bottom is copied, which is quicker than compositing it.
        self._background = marks[0] if marks and isinstance(marks[0], Field) else None
        self._brushes: list[list[Brush]] = [[] for _ in self.bands]
        brushes = Brushes(self._whole, painter, self._workers, self._cache)
        for mark in marks[1 if self._background else 0 :]:
            brush = brushes.for_mark(mark)
            for band in self._bands_of(mark):
                self._brushes[band].append(brush)

    def band(self, band: int) -> Array:
        """Paint one band, as (rows, width) premultiplied ARGB32 pixels like cairo's."""
        rows = np.empty((self._whole.tiles_of_band(band)[0].height, self.size.width), np.uint32)
        self._paint_band(band, rows)
        return rows

    def whole(self) -> Array:
        """Paint all the bands, as one array of pixels."""
        pixels = np.empty((self.size.height, self.size.width), np.uint32)

        def paint(top: int, bottom: int) -> None:
            self._paint_band(top // BAND_HEIGHT, pixels[top:bottom])

        self._workers.split(paint, self.size.height, BAND_HEIGHT)
        return pixels

    def crop(self, box: Box) -> Array:
        """Paint a box of whole pixels, at the cost of those alone. There must be no window."""
        left, top, width, height = map(int, box)
        pixels = np.empty((height, width), np.uint32)
        for band in self.bands[top // BAND_HEIGHT : (top + height - 1) // BAND_HEIGHT + 1]:
            for part in filter(
                None, (tile.within(box) for tile in self._whole.tiles_of_band(band))
            ):
                place = pixels[part.top - top :, part.left - left :]
                self._paint_tile(part, place[: part.height, : part.width])
        return pixels

    def _paint_band(self, band: int, rows: Array) -> None:
        for tile in self._whole.tiles_of_band(band):
            self._paint_tile(tile, rows[:, tile.left - self._whole.left :][:, : tile.width])

    def _paint_tile(self, tile: Tile, place: Array) -> None:
        pixels = place if place.flags.c_contiguous else np.empty(place.shape, np.uint32)
        pixels[:] = self._cache.field_tile(self._background, tile) if self._background else 0
        surface = surface_over(pixels)
        context = cairo.Context(surface)
        context.translate(-tile.left, -tile.top)
        for brush in self._brushes[(tile.top - self._whole.top) // BAND_HEIGHT]:
            brush(context, tile)
        surface.finish()
        if pixels is not place:
            place[:] = pixels

    def _bands_of(self, mark: Mark) -> range:
        if not isinstance(mark, Shape):
            return self.bands
        _, top, _, bottom = pixel_bounds(mark.outline, self._whole.scale)
        top, bottom = top - self._whole.top, bottom - self._whole.top
        return self.bands[max(top // BAND_HEIGHT, 0) : max(bottom // BAND_HEIGHT + 1, 0)]
