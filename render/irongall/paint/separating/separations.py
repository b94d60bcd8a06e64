"""Paints how much of each ink a page takes, a band at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from irongall.core import color
from irongall.core.marks import Clipped, Mark, Printed, Shape, Strokes
from irongall.core.medium import Surface
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, maximum, minimum, spread, store, where
from irongall.paint.brushes import Brushes
from irongall.paint.canvas import COVER, GLAZE, Canvas, blank
from irongall.paint.ink_amounts import in_threes
from irongall.paint.media.printing import PageBrushes
from irongall.paint.media.solids import solid
from irongall.paint.pixels import CHANNEL_TYPES, rounded
from irongall.paint.recoloring import recolored
from irongall.paint.separating.ink_set import InkSet
from irongall.paint.textures import screens
from irongall.paint.textures.noise import Patch
from irongall.paint.tiles import Tile

Screen = Literal["none", "dots", "grain"]

_SOLID = 0.7  # A pixel beside one with this much ink is at the edge of a solid mark.


class Press(NamedTuple):
    """How separations are made. Lengths are in millimeters."""

    knocks_out: bool  # whether a mark clears the other inks from under it
    trap: float
    screen: Screen
    pitch: float


class Separations:
    """Paints one picture's separations. Bands may be painted in any order, on any threads."""

    def __init__(
        self,
        picture: Sequence[Mark],
        furniture: Sequence[Shape],
        inks: InkSet,
        press: Press,
        surface: Surface,
        brushes: Brushes,
    ) -> None:
        """Prepare a picture with no paper in its marks, or else one that is printed on flat paper.

        `furniture` is laid last and as it is. Its colors are already an amount of each ink.
        """
        self._inks, self._press, self._surface = inks, press, surface
        self._whole, self._channels = brushes.whole, _InThrees(inks)
        self._trap = round(press.trap * brushes.whole.scale / surface.millimeters)
        self._trap = max(self._trap, press.trap > 0)
        self._margin = self._trap + 1
        brushes = replace(brushes, margin=self._margin)
        blend = COVER if press.knocks_out else GLAZE
        in_inks = replace(brushes, overprint=GLAZE, fill=blend)
        self._brushes = [self._brush(mark, in_inks) for mark in picture]
        on_top = replace(brushes, fill=GLAZE)
        widened = (
            each._replace(color=in_threes(each.color[None], len(inks))[0]) for each in furniture
        )
        self._furniture = [on_top.for_mark(each) for each in widened]
        self.bands = range(self._whole.band_count)

    def band(self, band: int, depth: int) -> Array:
        """(inks, rows, width) levels, of which the highest is full ink."""
        tiles = self._whole.tiles_of_band(band)
        return np.concatenate([self._tile(tile, depth) for tile in tiles], axis=2)

    def _tile(self, tile: Tile, depth: int) -> Array:
        around, margin = tile.outset(self._margin), self._margin
        canvas = Canvas(blank(around, np.float32, len(self._inks) + -len(self._inks) % 3), around)
        for brush in self._brushes:
            brush(canvas, around)
        amounts = canvas.planes[: len(self._inks)]
        if self._trap:
            _trap(amounts, self._inks, self._trap)
        for brush in self._furniture:
            brush(canvas, around)
        if self._press.screen != "none":
            self._screen(amounts, Patch.of(around, self._surface))
        levels = rounded(amounts, around, np.empty(amounts.shape, CHANNEL_TYPES[depth]))
        return levels[:, margin:-margin, margin : margin + tile.width]

    def _brush(self, mark: Mark, brushes: Brushes) -> Callable[[Canvas, Tile], None]:
        if isinstance(mark, Clipped):
            return brushes.clipping(mark.box, [self._brush(each, brushes) for each in mark.marks])
        if isinstance(mark, Printed):
            return self._printed_brush(mark, brushes)
        if isinstance(mark, Strokes):
            overprints = not (self._press.knocks_out or self._inks.ground.hides(mark.color))
            mark = mark._replace(overprints=overprints)
            if self._press.screen != "none":
                mark = solid(mark, self._surface.millimeters)
        return brushes.for_mark(recolored(mark, self._channels))

    def _printed_brush(self, sheet: Printed, brushes: Brushes) -> Callable[[Canvas, Tile], None]:
        """A medium makes colors of its own, so its picture is separated a pixel at a time."""
        planes_of = PageBrushes(**vars(brushes)).planes_of(sheet)

        def brush(canvas: Canvas, part: Tile) -> None:
            rgb = planes_of(part)[:3, :, : part.width]
            amounts = self._inks.amounts(rgb.reshape(3, -1).T)
            place = canvas.planes[
                : len(self._inks), part.top - canvas.tile.top :, part.left - canvas.tile.left :
            ]
            place[:, : part.height, : part.width] = amounts.T.reshape(-1, *rgb.shape[1:])

        return brush

    def _screen(self, amounts: Floats, patch: Patch) -> None:
        # The darkest ink, whose dots show most, gets 45 degrees, where the eye finds them least.
        edges = screens.grain(patch, "edges", 0.01)
        for ink, (angle, scale) in zip(self._inks.strongest_first, screens.SCREENS, strict=False):
            if self._press.screen == "dots":
                thresholds = screens.dots(patch, angle, scale * self._press.pitch)
            else:
                thresholds = screens.grain(patch, f"grain {ink}", self._press.pitch / 4)
            amounts[ink] = _halftone(amounts[ink], thresholds, edges)


def proof(levels: Array, inks: InkSet) -> Array:
    """(rows, width, 3) levels: separations multiplied in their inks, on white.

    Inks that are lighter than their paper are shown on that, and lighten it.
    """
    ground, own = inks.ground, np.array([color.rgb(each) for each in inks.colors], np.float32)
    takes = inks.absorptions if ground.limit else 1 - own
    paper = ground.rgb if ground.limit else np.ones(3, np.float32)
    shown = np.empty((*levels.shape[1:], 3), levels.dtype)
    _multiply(levels, takes, paper, ground.limit, np.iinfo(levels.dtype).max, shown)
    return shown


@kernel
def _multiply(
    levels: Array, takes: Floats, paper: Floats, limit: float, full: int, shown: Array
) -> None:
    through = np.empty(levels.shape[2], np.float32)
    for row in range(levels.shape[1]):
        for channel in range(3):
            through[:] = full * (paper[channel] - limit)
            for ink in range(len(levels)):
                share, line = np.float32(takes[ink, channel] / full), levels[ink, row]
                for x in range(np.uint64(len(line))):
                    through[x] *= np.float32(1) - share * np.float32(line[x])
            for x in range(np.uint64(len(through))):
                shown[row, x, channel] = min(max(through[x] + full * limit + 0.5, 0.0), full)


@dataclass(frozen=True)
class _InThrees:
    """Colors as amounts of some inks, in as many channels as a canvas has: a multiple of three."""

    inks: InkSet

    def __call__(self, srgb: Floats) -> Floats:
        return in_threes(self.inks.amounts(srgb), len(self.inks))


def _trap(amounts: Floats, inks: InkSet, reach: int) -> None:
    """Spread each ink under the stronger ones beside it, so that a slip shows no paper between."""
    order, stronger = inks.strongest_first, np.zeros_like(amounts[0])
    for ink in order:
        wider = own = amounts[ink].copy()
        for step in range(reach if ink != order[0] else 0):
            wider = _grown(wider, step % 2 == 0)  # By turns a square and a cross: an octagon.
        amounts[ink] = np.maximum(own, np.minimum(wider, own + stronger))
        stronger = np.minimum(stronger + own, 1)


@kernel
def _grown(plane: Floats, is_square: bool) -> Floats:
    """The most of each pixel and its neighbours. The outermost pixels are left at 0."""
    result = np.zeros_like(plane)
    for row in range(1, len(plane) - 1):
        for x in range(1, plane.shape[1] - LANES, LANES):
            most = load(plane, (row, x))
            for down in range(-1, 2):
                for across in range(-1, 2):
                    if is_square or down * across == 0:
                        most = maximum(most, load(plane, (row + down, x + across)))
            store(result, (row, x), most)
    return result


@kernel
def _halftone(amounts: Floats, thresholds: Floats, edges: Floats) -> Floats:
    """Ink or none. Only the tone that a pixel shares with its neighbours goes through the screen.

    The edge of a solid mark is cut at a half, which leaves it smooth. A hairline would vanish so,
    and has fine random thresholds instead.
    """
    result = np.zeros_like(amounts)
    for row in range(1, len(amounts) - 1):
        for x in range(1, amounts.shape[1] - LANES, LANES):
            wanted = load(amounts, (row, x))
            tone = most = wanted
            for down, across in ((0, -1), (0, 1), (-1, 0), (1, 0)):
                beside = load(amounts, (row + down, x + across))
                tone, most = minimum(tone, beside), maximum(most, beside)
            cut = where(most > _SOLID, 0.5, _short_of_the_ends(load(edges, (row, x))))
            in_dot = tone - _short_of_the_ends(load(thresholds, (row, x)))
            on_edge = wanted - tone - (1 - tone) * cut
            store(result, (row, x), where(maximum(in_dot, on_edge) > 0, spread(np.float32(1)), 0))
    return result


@inline
def _short_of_the_ends(threshold: Lanes) -> Lanes:
    """So that a solid has no pinholes, and bare paper no specks."""
    return 0.002 + 0.996 * threshold
