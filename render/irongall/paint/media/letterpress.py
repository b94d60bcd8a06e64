"""Stiff ink, pressed into the sheet from a raised plate."""

import math

import numpy as np

from irongall.core.lengths import Millimeters
from irongall.core.marks import Strokes
from irongall.core.medium import Ground, Surface
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import load, maximum, minimum, store
from irongall.paint.filters import blur_reach, rim_flow, strength
from irongall.paint.media.base import (
    PaintedMedium,
    SheetTile,
    amount,
    columns,
    length,
    rows,
    wander_reach,
)
from irongall.paint.media.solids import solid
from irongall.paint.textures.noise import Octave, Patch, deviation, noise
from irongall.paint.textures.screening import clamped, rank, screened, softness
from irongall.paint.textures.stocks import clouds, facing_light, tooth, tooth_seen

_WANDER = Octave(0.16, 0.011)
_TOOTH, _STIPPLE = 0.55, (Octave(0.075, 0.835),)  # Ink breaks on the tooth, and more finely too.
_SHOULDER = 0.165  # Millimeters over which the sheet slopes down into a mark.
_PLATE_BEVEL, _PLATE_CORNER, _PLATE_DEPTH = 0.55, 3.0, 2.2  # The last is in bites.
_PLATE_TONE = 0.012  # The film of ink that wiping leaves.
_LIGHT = 0.3  # What a slope of 1 takes from the brightness.
# From these absorptions on, a pure color and a gray print solid. Paler ones break into specks.
_SOLID_COLOR, _SOLID_GRAY = 0.66, 0.88
_STARVED, _SQUEEZED = 0.04, 1.1


class Letterpress(PaintedMedium):
    """A relief print: the sheet is bitten, and ink is squeezed to the edges and starved between."""

    bite: Millimeters = length(0.13, "How deep the marks are pressed into the sheet.", most=0.4)
    squeeze: float = amount("How much ink is pushed out to the edges of a mark.")
    starve: float = amount("How much of the paper's tooth shows through solid ink.", most=6)
    plate_mark: bool = setting(True, "Press the plate's edge into the sheet, if there is a plate.")

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        return solid(lines, surface.millimeters)

    def reach(self, per_mm: float) -> int:
        return wander_reach(_WANDER, per_mm) + 2 * blur_reach(_SHOULDER * per_mm) + 1

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        ink = tile.wandering(ink, _WANDER)
        inked = strength(ink)
        depth, rim = rim_flow(inked, tile.pixels(_SHOULDER))
        # The same shadow is a loss of light on a light paper, and a loss of ink on a dark one.
        relief = min(tile.ground.relief, 1) * (-0.15 if tile.ground.limit else 1)
        paper = tile.texture(_paper, self.starve, self.bite if self.plate_mark else 0.0)
        gains = (_SQUEEZED * self.squeeze, _LIGHT * tile.pixels(self.bite), relief)
        _press(ink, inked, depth, rim, paper, gains, softness(0.3, _seen(tile.patch)), tile.margin)
        return ink


def _paper(patch: Patch, starve: float, plate_bite: float) -> Floats:
    """The tooth, how much of it is left bare, and the plate's shading."""
    starved = _STARVED * starve * np.maximum(1 + 0.9 * clouds(patch), 0)
    height = _TOOTH * tooth(patch) + noise(patch, "stipple", _STIPPLE)
    return np.stack([height / _seen(patch), starved, _plate_mark(patch, plate_bite)])


def _seen(patch: Patch) -> float:
    return math.hypot(_TOOTH * tooth_seen(patch), deviation(_STIPPLE, patch.per_mm))


def _plate_mark(patch: Patch, bite: float) -> Floats:
    """The shading of a plate's bevelled edge, and the faint tone within it."""
    if not (patch.surface.plate and bite):
        return patch.zeros()
    left, top, width, height = (side * patch.surface.millimeters for side in patch.surface.plate)
    x, y = patch.x - (left + width / 2), patch.y - (top + height / 2)
    # From the rectangle that the corners' centers make.
    past_x = np.maximum(np.abs(x) - (width / 2 - _PLATE_CORNER), 1e-3).astype(np.float32)
    past_y = np.maximum(np.abs(y) - (height / 2 - _PLATE_CORNER), 1e-3).astype(np.float32)[:, None]
    past, bevel = np.sqrt(past_x**2 + past_y**2), math.hypot(_PLATE_BEVEL, 0.7 / patch.per_mm)
    across = ((past - _PLATE_CORNER) / bevel).clip(-1, 1)
    slope = (1 - across**2) ** 2 * (_PLATE_DEPTH * bite * 0.94 / bevel)
    side_x, side_y = np.sign(x).astype(np.float32), np.sign(y).astype(np.float32)[:, None]
    toward_light = (0.6 * side_x * past_x + 0.8 * side_y * past_y) / past
    is_edge = past > 2e-3
    return is_edge * slope * (0.04 - 0.5 * _LIGHT * toward_light) + _PLATE_TONE * (1 - across) / 2


@kernel
def _press(
    ink: Floats,
    inked: Floats,
    depth: Floats,
    rim: Floats,
    paper: Floats,
    gains: tuple[float, float, float],
    soft: float,
    margin: int,
) -> None:
    squeeze, bite, relief = gains
    for row in rows(ink, margin):
        for x in columns(ink, margin):
            red, green, blue = (
                load(ink, (0, row, x)),
                load(ink, (1, row, x)),
                load(ink, (2, row, x)),
            )
            most = maximum(maximum(red, green), maximum(blue, 1e-4))
            grayness = clamped(minimum(minimum(red, green), blue) / most)
            tone = minimum(most / (_SOLID_COLOR + (_SOLID_GRAY - _SOLID_COLOR) * grayness), 1)
            missing = load(paper, (1, row, x)) - squeeze * load(rim, (row, x))
            # The lowest of the tooth is the last to be reached.
            reached = screened(
                tone * clamped(1 - missing), rank(0 - load(paper, (0, row, x))), soft
            )
            # A hairline takes more pressure than a broad area, and so it breaks less.
            beside = minimum(load(inked, (row, x - 1)), load(inked, (row, x + 1)))
            least = minimum(minimum(load(inked, (row - 1, x)), load(inked, (row + 1, x))), beside)
            breaks = 0.2 + 0.6 * clamped(least / (load(inked, (row, x)) + 1e-4))
            gain = clamped(1 - missing) + breaks * (reached / tone - clamped(1 - missing))
            gain *= maximum(1 - 0.3 * missing, 1)
            shadow = relief * (bite * facing_light(depth, row, x) + load(paper, (2, row, x)))
            for channel, own in enumerate((red, green, blue)):
                printed = own * gain
                store(ink, (channel, row, x), printed + (1 - printed) * shadow)
