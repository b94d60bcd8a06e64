"""Paints a sheet that is printed in a medium: each pass by itself, and then all on the paper."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from irongall.core.marks import Clipped, Mark, Pass, Printed, Shape, Strokes
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES, load, maximum, minimum, store
from irongall.paint.brushes import Brushes
from irongall.paint.canvas import COVER, GLAZE, Canvas, blank, glazed
from irongall.paint.media.absorbing import absorbing
from irongall.paint.media.base import PaintedMedium, SheetTile, columns, rows
from irongall.paint.recoloring import RecoloredField, recolored
from irongall.paint.textures.noise import Patch
from irongall.paint.tiles import Tile

_LEAST_MARGIN = 2  # For slopes, which look at the next pixel.


class PageBrushes(Brushes):
    """Brushes for every kind of mark, a printed sheet included."""

    def planes_of(self, mark: Mark) -> Callable[[Tile], Array]:
        return _Printer(mark, self).planes if isinstance(mark, Printed) else super().planes_of(mark)


class _Printer:
    """Paints the tiles of one printed sheet."""

    def __init__(self, sheet: Printed, brushes: Brushes) -> None:
        _keep_freed_memory()
        per_mm = brushes.whole.scale / sheet.surface.millimeters
        reaches = (_medium_of(each).reach(per_mm) for each in sheet.passes)
        self._sheet, self._margin = sheet, max(_LEAST_MARGIN, *reaches)
        self._paper = sheet.paper and brushes.planes_of(sheet.paper)
        brushes = replace(brushes, margin=brushes.margin + self._margin, overprint=GLAZE)
        self._passes = [_PassPainter(each, sheet, brushes) for each in sheet.passes]

    def planes(self, tile: Tile) -> Floats:
        margin, ground = self._margin, self._sheet.ground
        first, *others = (each.print(tile, margin) for each in self._passes)
        absorbed = first[0]
        for more, hidden in others:
            _overprint(absorbed, more, hidden, margin)
        paper = self._paper(tile) if self._paper else blank(tile, np.float32)
        return _on_paper(paper, absorbed, margin, ground.rgb, ground.limit)


class _PassPainter:
    """Paints the tiles of one pass."""

    def __init__(self, own: Pass, sheet: Printed, brushes: Brushes) -> None:
        self._medium, self._sheet = _medium_of(own), sheet
        self._brushes = brushes = replace(brushes, fill=GLAZE if self._medium.glazes else COVER)
        ground, surface = sheet.ground, sheet.surface
        marks = [absorbing(mark, self._medium, ground, surface) for mark in own.marks]
        self._colors = self._medium.colors(np.zeros((1, 3), np.float32), ground).shape[1]
        if self._colors > 3 and not any(map(_uses_more_than_three, marks)):
            self._colors, marks = (
                3,
                [recolored(mark, lambda colors: colors[:, :3]) for mark in marks],
            )
        self._paint = _painter(marks, brushes, self._colors)
        self._overview = self._medium.overview(lambda whole: self._roughly(marks, whole), surface)

    def print(self, tile: Tile, margin: int) -> tuple[Floats, Floats]:
        """Its absorption on a tile with a margin, and the share of earlier passes that it hides."""
        tile = tile.outset(margin)
        ink, sheet, brushes = self._paint(tile), self._sheet, self._brushes
        if self._medium.spares_blank_paper and not ink.view(np.uint32).max():
            return ink[:3], ink[-1]
        patch = Patch.of(tile, sheet.surface)
        seen = SheetTile(patch, margin, sheet.ground, brushes.cache.texture, self._overview)
        return self._medium.print(ink, seen), ink[-1]

    def _roughly(self, marks: Sequence[Mark], whole: Tile) -> Floats:
        """The marks at a scale of their own, with costly fields approximated."""
        brushes = replace(self._brushes, whole=whole, margin=0)
        paint = _painter(list(map(_rough, marks)), brushes, self._colors)
        planes = blank(whole, np.float32, self._colors)
        for band in range(whole.band_count):
            for tile in whole.tiles_of_band(band):
                place = planes[:, tile.top - whole.top :, tile.left - whole.left :]
                place[:, : tile.height, : tile.width] = paint(tile)[..., : tile.width]
        return planes


@functools.cache
def _keep_freed_memory() -> None:
    """Free one large block, after which glibc keeps that much for reuse.

    Otherwise it hands each tile's planes back to the system, and spends a third of the time getting
    them again.
    """
    np.empty(31 << 20, np.uint8)


def _medium_of(own: Pass) -> PaintedMedium:
    assert isinstance(own.medium, PaintedMedium)
    return own.medium


def _painter(marks: Sequence[Mark], brushes: Brushes, colors: int) -> Callable[[Tile], Floats]:
    own = [brushes.for_mark(mark) for mark in marks]

    def paint(tile: Tile) -> Floats:
        canvas = Canvas(blank(tile, np.float32, colors), tile)
        for brush in own:
            brush(canvas, tile)
        return canvas.planes

    return paint


def _uses_more_than_three(mark: Mark) -> bool:
    if isinstance(mark, Clipped):
        return any(map(_uses_more_than_three, mark.marks))
    return not isinstance(mark, Strokes | Shape) or bool(mark.color[..., 3:].max(initial=0))


def _rough(mark: Mark) -> Mark:
    if isinstance(mark, Clipped):
        return Clipped(mark.box, list(map(_rough, mark.marks)))
    return replace(mark, is_rough=True) if isinstance(mark, RecoloredField) else mark


@kernel
def _overprint(total: Floats, absorbed: Floats, hidden: Floats, margin: int) -> None:
    for row in rows(total, margin):
        for x in columns(total, margin):
            shows = 1 - load(hidden, (row, x))
            for channel in range(3):
                at = (channel, row, x)
                own = load(absorbed, at)
                store(total, at, glazed(load(total, at) * shows, own, own))


@kernel
def _on_paper(paper: Floats, absorbed: Floats, margin: int, color: Floats, limit: float) -> Floats:
    """The paper, with its light absorbed.

    Where there is none, the ink is as clear as it can be and still look right on the paper's color.
    """
    result = np.empty_like(paper)
    for row in range(paper.shape[1]):
        for x in range(0, paper.shape[2] - LANES, LANES):
            red = minimum(load(absorbed, (0, margin + row, margin + x)), 1)
            green = minimum(load(absorbed, (1, margin + row, margin + x)), 1)
            blue = minimum(load(absorbed, (2, margin + row, margin + x)), 1)
            alpha, there = maximum(maximum(red, green), maximum(blue, 0)), load(paper, (3, row, x))
            for channel, share in enumerate((red, green, blue)):
                own = load(paper, (channel, row, x))
                alone = alpha * color[channel] + share * (limit - color[channel])
                lit = own + share * (limit * there - own) + (1 - there) * alone
                store(result, (channel, row, x), lit)
            store(result, (3, row, x), there + (1 - there) * alpha)
    return result
