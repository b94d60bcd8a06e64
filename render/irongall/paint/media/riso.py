"""A stencil duplicator's print: a few see-through inks, each through a screen of its own."""

import functools
import math
from typing import ClassVar, Literal

import numpy as np

from irongall.core import color
from irongall.core.lengths import Millimeters
from irongall.core.marks import Strokes
from irongall.core.medium import Ground, Surface
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, absolute, load, maximum, minimum, store
from irongall.paint.ink_amounts import in_threes, separator
from irongall.paint.media.base import (
    PaintedMedium,
    SheetTile,
    amount,
    columns,
    length,
    rows,
    wander_reach,
)
from irongall.paint.media.solids import BROAD, solid
from irongall.paint.textures import screens
from irongall.paint.textures.noise import Octave, Patch, deviation, noise
from irongall.paint.textures.screening import CONTINUOUS, clamped, rank, screened, softness

# The way that each drum slips.
_SLIPS = (
    (0, 0),
    (0.85, -0.5),
    (-0.6, 0.8),
    (0.3, 0.95),
    (-0.95, -0.3),
    (0.5, 0.5),
    (-0.3, -0.9),
    (0.9, 0.2),
)
_MOST_FROM_A_THEME = 6
_WANDER = Octave(0.085, 0.024)  # Ink spreads unevenly from the stencil into the paper.
_ONE_HUE = 0.97  # The least cosine between a fine line's hue and that of an ink it prints in.
_SPECKS = (Octave(0.06, 0.95), Octave(0.16, 0.3))
_CLOUDS = (Octave(1.6, 0.7), Octave(6.0, 0.7))
_STARVED, _MOTTLE = 0.022, 0.035
_RAGGED = 0.07  # How far specks move a dot's threshold.
_COARSEST, _SHARPEST = 2.9, 5.5  # Pixels from dot to dot, between which the dots fade in.


class Riso(PaintedMedium):
    """A risograph: the theme's inks, each screened, slightly out of register, and overprinted."""

    glazes: ClassVar = True
    is_a_press: ClassVar = True

    screen: Literal["dots", "grain"] = setting("dots", "How a pale tone is broken up.")
    pitch: Millimeters = length(
        0.59, "From one dot to the next; 0.59 is 43 to an inch.", 5, least=0.1
    )
    slip: Millimeters = length(
        0.2, "How far each ink after the first is out of register.", most=1.5
    )
    starve: float = amount("How speckled and mottled solid ink is.", most=5)

    def colors(self, absorption: Floats, ground: Ground) -> Floats:
        inks = _drum_inks(ground)
        return in_threes(separator(inks).amounts(absorption), len(inks))

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        """A fine line prints solid and in one ink, since two would slip apart."""
        own, tint = _in_one_ink(lines.color, np.array(_drum_inks(ground), np.float32))
        is_fine = lines.width * np.float32(surface.millimeters) < BROAD
        if not is_fine.all():
            own, tint = np.where(is_fine[:, None], own, lines.color), np.where(is_fine, tint, 1)
        return solid(lines._replace(color=own, opacity=lines.opacity * tint), surface.millimeters)

    def refill(self, absorption: Floats, ground: Ground) -> Floats:
        own, tint = _in_one_ink(absorption, np.array(_drum_inks(ground), np.float32))
        return own * tint[:, None]

    def reach(self, per_mm: float) -> int:
        return wander_reach(_WANDER, per_mm) + math.ceil(self.slip * per_mm) + 2

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        absorbed = np.zeros((3, *ink.shape[1:]), np.float32)
        wandered = functools.cache(lambda first: tile.wandering(ink[first:], _WANDER))
        for drum, own in enumerate(_drum_inks(tile.ground)[: len(ink) - 1]):
            if ink[drum].max() > 0:
                amounts = wandered(drum - drum % 3)[drum % 3]
                slip = tuple(round(tile.pixels(self.slip * way)) for way in _SLIPS[drum])
                screen, sharpness = tile.texture(
                    _screen, drum, self.screen, self.pitch, self.starve
                )
                _print_drum(absorbed, amounts, own, slip, screen, sharpness, tile.margin)
        return absorbed


@functools.lru_cache(maxsize=8)
def _drum_inks(ground: Ground) -> tuple[tuple[float, ...], ...]:
    """The absorption of each ink that is named, or else of the theme's first distinct ones."""
    inks = ground.named or color.distinct(ground.inks, ground.paper)[:_MOST_FROM_A_THEME]
    absorptions = ground.absorption(np.array([color.rgb(ink) for ink in inks or ground.inks[:1]]))
    return tuple(map(tuple, absorptions.tolist()))


def _screen(
    patch: Patch, drum: int, kind: str, usual_pitch: float, starve: float
) -> tuple[Floats, tuple[float, float]]:
    """A drum's thresholds and the share of its ink that prints; then its softness and contrast."""
    (angle, scale), per_mm = screens.SCREENS[drum], patch.per_mm
    if kind == "dots":
        thresholds, pixels = (
            screens.dots(patch, angle, scale * usual_pitch),
            scale * usual_pitch * per_mm,
        )
        contrast = min(max((pixels - _COARSEST) / (_SHARPEST - _COARSEST), 0.0), 1.0)
        sharpness = min(2.6 / pixels, CONTINUOUS), contrast
    else:
        cell = usual_pitch / 4
        thresholds = screens.grain(patch, f"grain {drum}", cell)
        sharpness = softness(min(0.3 / (cell * per_mm), 0.3), Octave(cell).seen(per_mm)), 1.0
    seen = deviation(_SPECKS, per_mm)
    planes = np.stack([thresholds, noise(patch, f"specks {drum}", _SPECKS) / seen])
    _wear(planes, noise(patch, f"mottle {drum}", _CLOUDS), (starve, softness(0.0, seen), seen))
    return planes, sharpness


@kernel
def _in_one_ink(absorption: Floats, inks: Floats) -> tuple[Floats, Floats]:
    """For each color, the ink of nearly its hue and a tint of that; or else the color itself and 1.

    Hues are compared as optical densities, in which a deeper shade of an ink is that ink.
    """
    own, tint = absorption.copy(), np.ones(len(absorption), np.float32)
    hues = np.empty((len(inks), 3))
    for ink in range(len(inks)):
        hues[ink, 0], hues[ink, 1], hues[ink, 2] = _hue(inks[ink])
    for i in range(len(absorption)):
        red, green, blue = _hue(absorption[i])
        best, closest = -1, _ONE_HUE
        for ink in range(len(inks)):
            likeness = red * hues[ink, 0] + green * hues[ink, 1] + blue * hues[ink, 2]
            if likeness > closest:
                best, closest = ink, likeness
        if best >= 0:
            match = power = 0.0
            for channel in range(3):
                match += absorption[i, channel] * inks[best, channel]
                power += inks[best, channel] ** 2
                own[i, channel] = inks[best, channel]
            tint[i] = min(max(match / power, 0.0), 1.0)
    return own, tint


@inline
def _hue(absorption: Floats) -> tuple[float, float, float]:
    """A color's optical densities, near enough, as a unit vector."""
    red, green, blue = _density(absorption[0]), _density(absorption[1]), _density(absorption[2])
    scale = 1 / math.sqrt(red * red + green * green + blue * blue + 1e-12)
    return red * scale, green * scale, blue * scale


@inline
def _density(absorption: float) -> float:
    share = min(max(absorption, 0.0), 1.0)
    return share / (1 - 0.7 * share)


@kernel
def _wear(planes: Floats, mottle: Floats, starving: tuple[float, float, float]) -> None:
    """Turn planes of thresholds and specks into ragged thresholds and the share that prints."""
    starve, soft, seen = starving
    for row in range(len(mottle)):
        for x in range(0, mottle.shape[1], LANES):
            speck, cloud = load(planes, (1, row, x)), load(mottle, (row, x))
            # Folded back at 0 and 1, the thresholds stay evenly spread.
            ragged = load(planes, (0, row, x)) + _RAGGED * speck
            store(planes, (0, row, x), 1 - absolute(1 - absolute(ragged)))
            bare = screened(clamped(_STARVED * starve * (1 + 0.6 * cloud)), rank(speck), soft)
            thin = _MOTTLE * starve * (1.2 + 0.5 * cloud + 0.7 * speck * seen)
            store(planes, (1, row, x), (1 - bare) * (1 - thin))


@kernel
def _print_drum(
    absorbed: Floats,
    amounts: Floats,
    ink: tuple[float, ...],
    slip: tuple[int, ...],
    screen: Floats,
    sharpness: tuple[float, float],
    margin: int,
) -> None:
    soft, contrast = sharpness
    for row in rows(absorbed, margin):
        for column in columns(absorbed, margin):
            y, x = row - slip[1], column - slip[0]
            wanted = load(amounts, (y, x))
            # Only the tone that a pixel shares with its neighbours is screened. Edges stay whole.
            beside = minimum(load(amounts, (y, x - 1)), load(amounts, (y, x + 1)))
            tone = minimum(load(amounts, (y - 1, x)), load(amounts, (y + 1, x)))
            tone = minimum(minimum(tone, beside), wanted)
            dots = screened(tone, load(screen, (0, row, column)), soft)
            spare = (1 - wanted) / maximum(1 - tone, 1e-4)
            printed = (wanted + contrast * (dots - tone) * spare) * load(screen, (1, row, column))
            for channel in range(3):
                at = (channel, row, column)
                beneath = load(absorbed, at)
                store(absorbed, at, beneath + (1 - beneath) * printed * ink[channel])
