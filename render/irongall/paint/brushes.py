"""A brush paints one mark on any tile. What all tiles share is done once, as it is made."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import cairo

from irongall.core.marks import Clipped, Field, Mark, Outline, Shape, Strokes
from irongall.core.page import Box, Size
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.cairo_strokes import stroke_with_cairo
from irongall.paint.fields import field_tile
from irongall.paint.ink import ink_tile
from irongall.paint.pixels import surface_over
from irongall.paint.shapes import Stencil, pixel_bounds, stencil
from irongall.paint.tiles import StrokeIndex, Tile

Painter = Literal["ink", "cairo"]
Brush = Callable[["cairo.Context[cairo.ImageSurface]", Tile], None]

_FIELDS_KEPT, _OUTLINES_KEPT = 3, 40  # For each tile of a page.


class TileCache(NamedTuple):
    """Where tiles of fields and outlines come from. A film keeps those that do not change."""

    field_tile: Callable[[Field, Tile], Array] = field_tile
    stencil: Callable[[Outline, Tile], Stencil] = stencil

    @classmethod
    def for_page(cls, size: Size) -> TileCache:
        """A cache that keeps the latest few results for each tile of a page."""
        whole = Tile(0, 0, *size, 1.0)
        tiles = whole.band_count * len(whole.tiles_of_band(0))
        return cls(
            functools.lru_cache(_FIELDS_KEPT * tiles)(field_tile),
            functools.lru_cache(_OUTLINES_KEPT * tiles)(stencil),
        )


@dataclass(frozen=True)
class Brushes:
    """Makes the brush for each mark of one picture."""

    whole: Tile
    painter: Painter
    workers: Workers
    cache: TileCache

    def for_mark(self, mark: Mark) -> Brush:
        match mark:
            case Strokes():
                return self._strokes_brush(mark)
            case Shape():
                return self._shape_brush(mark)
            case Clipped():
                return self._clipped_brush(mark)
        return lambda context, tile: _composite(context, self.cache.field_tile(mark, tile), tile)

    def _strokes_brush(self, strokes: Strokes) -> Brush:
        index = StrokeIndex(strokes, self.whole, self.workers)

        def brush(context: cairo.Context[cairo.ImageSurface], tile: Tile) -> None:
            if not len(chosen := index.touching(tile)):
                return
            if self.painter == "ink":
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

    def _shape_brush(self, shape: Shape) -> Brush:
        left, top, right, bottom = pixel_bounds(shape.outline, self.whole.scale)

        def brush(context: cairo.Context[cairo.ImageSurface], tile: Tile) -> None:
            across = left < tile.left + tile.width and right > tile.left
            if across and top < tile.top + tile.height and bottom > tile.top:
                red, green, blue = shape.color
                context.set_source_rgba(red, green, blue, shape.opacity)
                context.mask_surface(*self.cache.stencil(shape.outline, tile))

        return brush

    def _clipped_brush(self, clipped: Clipped) -> Brush:
        inner = [self.for_mark(mark) for mark in clipped.marks]
        # On whole pixels cairo clips for free, and a border's gap hides the rounding.
        box = Box(*(round(side * self.whole.scale) for side in clipped.box))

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
