"""Paints a page of marks, a band of tiles at a time."""

from collections.abc import Sequence

import numpy as np

from irongall.core.marks import Clipped, Field, Mark, Printed, Shape
from irongall.core.page import Box, Size
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.brushes import Brush, Painter, TileCache
from irongall.paint.canvas import Canvas, blank
from irongall.paint.media.printing import PageBrushes
from irongall.paint.pixels import PIXEL_TYPES, pack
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
        depth: int = 8,
    ) -> None:
        """Prepare the marks of a page of some `size` for painting, at 8 or 16 bits a channel.

        A `window` of whole pixels may be a part of the page, or exceed it.
        """
        left, top, width, height = map(int, window or (0, 0, *size))
        self._whole = Tile(left, top, width, height, float(min(size)))
        self.size, self.bands = Size(width, height), range(self._whole.band_count)
        self._workers, self._pixel_type = workers or Workers(1), PIXEL_TYPES[depth]
        self._dtype = np.float32 if depth > 8 or _has_medium(marks) else np.uint8
        brushes = PageBrushes(
            self._whole, painter, self._workers, cache or TileCache(), self._dtype
        )
        # What fills the page at the very bottom is taken as it is, which is quicker than laying it.
        has_background = bool(marks) and isinstance(marks[0], Field | Printed)
        self._background = brushes.planes_of(marks[0]) if has_background else None
        self._brushes: list[list[Brush]] = [[] for _ in self.bands]
        for mark in marks[has_background:]:
            brush = brushes.for_mark(mark)
            for band in self._bands_of(mark):
                self._brushes[band].append(brush)

    def band(self, band: int) -> Array:
        """Paint one band, as (rows, width) pixels."""
        rows = self._whole.tiles_of_band(band)[0]._replace(width=self.size.width)
        return self.crop(Box(*rows[:4]))

    def whole(self) -> Array:
        """Paint all the bands, as one array of pixels."""
        pixels = np.empty((self.size.height, self.size.width), self._pixel_type)

        def paint(band: int, _: int) -> None:
            for tile in self._whole.tiles_of_band(band):
                pack(self._planes(band, tile), tile, pixels, self._whole)

        self._workers.split(paint, len(self.bands), 1)
        return pixels

    def crop(self, box: Box) -> Array:
        """Paint a box of whole pixels within the window, at the cost of those alone."""
        window = Tile(int(box.left), int(box.top), int(box.width), int(box.height), 1.0)
        pixels = np.empty((window.height, window.width), self._pixel_type)
        for band in self._bands_between(window.top, window.top + window.height - 1):
            for part in filter(None, (t.within(box) for t in self._whole.tiles_of_band(band))):
                pack(self._planes(band, part), part, pixels, window)
        return pixels

    def _planes(self, band: int, tile: Tile) -> Array:
        if not self._background:
            planes = blank(tile, self._dtype)
        elif self._brushes[band]:
            planes = self._background(tile).copy()
        else:
            return self._background(tile)
        for brush in self._brushes[band]:
            brush(Canvas(planes, tile), tile)
        return planes

    def _bands_of(self, mark: Mark) -> range:
        if not isinstance(mark, Shape):
            return self.bands
        _, top, _, bottom = pixel_bounds(mark.outline, self._whole.scale)
        return self._bands_between(top, bottom)

    def _bands_between(self, top: int, bottom: int) -> range:
        first, last = ((row - self._whole.top) // BAND_HEIGHT for row in (top, bottom))
        return self.bands[max(first, 0) : max(last + 1, 0)]


def _has_medium(marks: Sequence[Mark]) -> bool:
    return any(
        _has_medium(mark.marks) if isinstance(mark, Clipped) else isinstance(mark, Printed)
        for mark in marks
    )
