"""Paints a page of marks, a band of tiles at a time. cairo composites each tile."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import cairo
import numpy as np

from irongall.core.arrays import Array
from irongall.core.marks import Clipped, Field, Mark, Outline, Shape, Strokes
from irongall.core.page import Box, Size
from irongall.core.workers import Workers
from irongall.paint.cairo_strokes import stroke_with_cairo
from irongall.paint.fields import field_tile
from irongall.paint.ink import ink_tile
from irongall.paint.pixels import surface_over
from irongall.paint.shapes import Stencil, pixel_bounds, stencil
from irongall.paint.tiles import BAND_HEIGHT, StrokeIndex, Tile

Painter = Literal["ink", "cairo"]
_Brush = Callable[["cairo.Context[cairo.ImageSurface]", Tile], None]

_FIELDS_KEPT, _OUTLINES_KEPT = 3, 40  # For each tile of a page.


class Reuse(NamedTuple):
    """Where tiles of fields and outlines come from. A film keeps those that do not change."""

    field_tile: Callable[[Field, Tile], Array] = field_tile
    stencil: Callable[[Outline, Tile], Stencil] = stencil

    @classmethod
    def for_page(cls, size: Size) -> Reuse:
        whole = Tile(0, 0, *size, 1.0)
        tiles = whole.band_count * len(whole.tiles_of_band(0))
        return cls(
            functools.lru_cache(_FIELDS_KEPT * tiles)(field_tile),
            functools.lru_cache(_OUTLINES_KEPT * tiles)(stencil),
        )


class Raster:
    """One picture at one size. Bands may be painted in any order, on any threads."""

    def __init__(
        self,
        marks: Sequence[Mark],
        size: Size,
        painter: Painter = "ink",
        workers: Workers | None = None,
        reuse: Reuse | None = None,
        window: Box | None = None,
    ) -> None:
        """`size` is the page's. A `window` of whole pixels may be a part of it, or exceed it."""
        left, top, width, height = map(int, window or (0, 0, *size))
        self._whole = Tile(left, top, width, height, float(min(size)))
        self.size, self.bands = Size(width, height), range(self._whole.band_count)
        self._painter = painter
        self._workers, self._reuse = workers or Workers(1), reuse or Reuse()
        # A field at the very bottom is copied, which is quicker than compositing it.
        self._ground = marks[0] if marks and isinstance(marks[0], Field) else None
        self._brushes: list[list[_Brush]] = [[] for _ in self.bands]
        for mark in marks[1 if self._ground else 0 :]:
            brush = self._brush(mark)
            for band in self._bands_of(mark):
                self._brushes[band].append(brush)

    def band(self, band: int) -> Array:
        """(rows, width) premultiplied ARGB32 pixels, as cairo keeps them."""
        rows = np.empty((self._whole.tiles_of_band(band)[0].height, self.size.width), np.uint32)
        self._paint_band(band, rows)
        return rows

    def whole(self) -> Array:
        pixels = np.empty((self.size.height, self.size.width), np.uint32)

        def paint(top: int, bottom: int) -> None:
            self._paint_band(top // BAND_HEIGHT, pixels[top:bottom])

        self._workers.split(paint, self.size.height, BAND_HEIGHT)
        return pixels

    def crop(self, box: Box) -> Array:
        """The pixels in a box of whole ones, if there is no window, at the cost of those alone."""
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
        pixels[:] = self._reuse.field_tile(self._ground, tile) if self._ground else 0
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

    def _brush(self, mark: Mark) -> _Brush:
        """Do once what all tiles share, and return what paints the mark on one of them."""
        match mark:
            case Strokes():
                return self._strokes_brush(mark)
            case Shape():
                return self._shape_brush(mark)
            case Clipped():
                return self._clipped_brush(mark)
        return lambda context, tile: _composite(context, self._reuse.field_tile(mark, tile), tile)

    def _strokes_brush(self, strokes: Strokes) -> _Brush:
        index = StrokeIndex(strokes, self._whole, self._workers)

        def brush(context: cairo.Context[cairo.ImageSurface], tile: Tile) -> None:
            if not len(chosen := index.touching(tile)):
                return
            if self._painter == "ink":
                context.set_source_surface(surface_over(ink_tile(strokes, chosen, tile)), *tile[:2])
            else:
                context.push_group()
                stroke_with_cairo(context, strokes, chosen, tile.scale)
                context.pop_group_to_source()
            if strokes.overprints:
                context.set_operator(cairo.OPERATOR_MULTIPLY)
            context.paint()
            context.set_operator(cairo.OPERATOR_OVER)

        return brush

    def _shape_brush(self, shape: Shape) -> _Brush:
        left, top, right, bottom = pixel_bounds(shape.outline, self._whole.scale)

        def brush(context: cairo.Context[cairo.ImageSurface], tile: Tile) -> None:
            across = left < tile.left + tile.width and right > tile.left
            if across and top < tile.top + tile.height and bottom > tile.top:
                red, green, blue = shape.color
                context.set_source_rgba(red, green, blue, shape.opacity)
                context.mask_surface(*self._reuse.stencil(shape.outline, tile))

        return brush

    def _clipped_brush(self, clipped: Clipped) -> _Brush:
        inner = [self._brush(mark) for mark in clipped.marks]
        # On whole pixels cairo clips for free, and a border's gap hides the rounding.
        box = Box(*(round(side * self._whole.scale) for side in clipped.box))

        def brush(context: cairo.Context[cairo.ImageSurface], tile: Tile) -> None:
            if part := tile.within(box):
                context.save()
                context.rectangle(*box)
                context.clip()
                for each in inner:
                    each(context, part)
                context.restore()

        return brush


def _composite(context: cairo.Context[cairo.ImageSurface], pixels: Array, tile: Tile) -> None:
    context.set_source_surface(surface_over(pixels), tile.left, tile.top)
    context.paint()
