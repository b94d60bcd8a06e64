"""A brush paints one mark on any tile. What all tiles share is done once, as it is made."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from irongall.core.marks import Clipped, Field, Mark, Outline, Shape, Strokes
from irongall.core.page import Box, Size
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.workers import Workers
from irongall.paint.cairo_strokes import cairo_tile
from irongall.paint.canvas import COVER, GLAZE, MULTIPLY, Canvas, Ink
from irongall.paint.fields import field_tile
from irongall.paint.ink.cells import ink_in_cells
from irongall.paint.ink.dots import are_dots, ink_dots
from irongall.paint.ink.evenness import is_evenly_colored
from irongall.paint.ink.patches import ink_in_patches
from irongall.paint.shapes import Stencil, pixel_bounds, stencil
from irongall.paint.tiles import StrokeIndex, Tile

Painter = Literal["ink", "cairo"]
Brush = Callable[[Canvas, Tile], None]
"""Paints on a part of a canvas."""

_FIELDS_KEPT, _OUTLINES_KEPT = 3, 40  # For each tile of a page.
_OVERVIEW_TILES = 10  # A medium may paint a small picture of the page too.


def _make(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)


class TileCache(NamedTuple):
    """Where tiles of fields, outlines and textures come from. A film keeps the unchanging ones."""

    field_tile: Callable[[Field, Tile, Any], Array] = field_tile
    stencil: Callable[[Outline, Tile], Stencil] = stencil
    texture: Callable[..., Any] = _make  # from the function that makes it, and its arguments

    @classmethod
    def for_page(cls, size: Size) -> TileCache:
        """A cache that keeps the latest few results for each tile of a page."""
        whole = Tile(0, 0, *size, 1.0)
        tiles = whole.band_count * len(whole.tiles_of_band(0)) + _OVERVIEW_TILES
        return cls(
            functools.lru_cache(_FIELDS_KEPT * tiles)(field_tile),
            functools.lru_cache(_OUTLINES_KEPT * tiles)(stencil),
            functools.cache(_make),  # No texture changes in the course of a film.
        )


@dataclass(frozen=True)
class Brushes:
    """Makes the brush for each mark of one picture."""

    whole: Tile
    painter: Painter
    workers: Workers
    cache: TileCache
    dtype: Any = np.float32  # of the canvas
    margin: int = 0  # pixels that the canvas has around each tile
    overprint: int = MULTIPLY  # how strokes that overprint are laid
    fill: int = COVER  # and how fields and shapes are. A shape with no color always covers

    def for_mark(self, mark: Mark) -> Brush:
        match mark:
            case Strokes():
                return self._strokes_brush(mark)
            case Shape():
                return self._shape_brush(mark)
            case Clipped():
                return self.clipping(mark.box, [self.for_mark(each) for each in mark.marks])
        planes = self.planes_of(mark)
        return lambda canvas, part: canvas.lay(planes(part), part, self.fill)

    def planes_of(self, mark: Mark) -> Callable[[Tile], Array]:
        """For a mark that fills every tile: what gives its planes, which must not be changed."""
        assert isinstance(mark, Field)
        return lambda tile: self.cache.field_tile(mark, tile, self.dtype)

    def _strokes_brush(self, strokes: Strokes) -> Brush:
        index = StrokeIndex(strokes, self.whole, self.workers, self.margin)
        blend = self.overprint if strokes.overprints else COVER
        parts = [
            (first, strokes._replace(color=color))
            for first, color in _in_threes(strokes.color)
            if blend != GLAZE or color.any()
        ]
        ink_in = self._kernel_for(strokes, blend)

        def brush(canvas: Canvas, part: Tile) -> None:
            if not (touching := index.touching(part, canvas.tile)):
                return
            inked, chosen = touching
            for first, lines in parts:
                if self.painter == "ink":
                    canvas.lay_ink(ink_in(lines, index.runs, chosen, inked), inked, blend, first)
                else:
                    whole_strokes = np.unique(index.runs.stroke[chosen])
                    canvas.lay(cairo_tile(lines, whole_strokes, part), part, blend, first)

        return brush

    def _kernel_for(self, strokes: Strokes, blend: int) -> Callable[..., Ink]:
        """The quickest that gives the same picture. A medium, or more bits, could show a change."""
        is_plain = self.painter == "ink" and self.dtype == np.uint8 and blend != GLAZE
        if is_plain and are_dots(strokes):
            return ink_dots
        if is_plain and is_evenly_colored(strokes, self.whole.scale):
            return ink_in_cells
        return functools.partial(ink_in_patches, blend=blend)

    def _shape_brush(self, shape: Shape) -> Brush:
        left, top, right, bottom = pixel_bounds(shape.outline, self.whole.scale)
        colors, blend = (
            list(_in_threes(shape.color)),
            self.fill if shape.color.max() > 0.02 else COVER,
        )

        def brush(canvas: Canvas, part: Tile) -> None:
            across = left < part.left + part.width and right > part.left
            if across and top < part.top + part.height and bottom > part.top:
                clear, place = self.cache.stencil(shape.outline, part)
                if shape.opacity < 1:
                    clear = 1 - (255 - clear) * np.float32(shape.opacity / 255)
                for first, color in colors:
                    canvas.lay_ink(Ink(clear, color, 0), place, blend, first)

        return brush

    def clipping(self, within: Box, inner: Sequence[Brush]) -> Brush:
        """A brush that lets others paint only within a box in page units."""
        # On whole pixels clipping is free, and a border's gap hides the rounding.
        box = Box(*(round(side * self.whole.scale) for side in within))

        def brush(canvas: Canvas, part: Tile) -> None:
            if inside := part.within(box):
                for each in inner:
                    each(canvas, inside)

        return brush


def _in_threes(colors: Floats) -> Iterator[tuple[int, Floats]]:
    """Channels three at a time, each with the number of its first. A medium may have more."""
    for first in range(0, colors.shape[-1], 3):
        yield first, np.ascontiguousarray(colors[..., first : first + 3], np.float32)
