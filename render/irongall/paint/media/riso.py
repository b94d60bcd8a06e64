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
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES, absolute, load, maximum, minimum, store
from irongall.paint.media.base import (
    PaintedMedium,
    SheetTile,
    amount,
    columns,
    length,
    rows,
)
from irongall.paint.media.screening import CONTINUOUS, clamped, rank, screened, softness
from irongall.paint.media.solids import solid
from irongall.paint.separation import separator
from irongall.paint.textures.noise import Octave, Patch, deviation, noise, waves
from irongall.paint.textures.stocks import clouds

# For each drum: its screen's angle and relative pitch, and the way that it slips. The first three
# are 30 degrees apart, and the rest are finer, so that no two beat against each other.
_DRUMS = (
    (45, 1.0, (0.0, 0.0)),
    (15, 1.0, (0.85, -0.5)),
    (75, 1.0, (-0.6, 0.8)),
    (30, 0.62, (0.3, 0.95)),
    (60, 0.62, (-0.95, -0.3)),
    (0, 0.62, (0.5, 0.5)),
)
_ALIKE = 0.09  # In OKLab. Inks nearer than this share a drum.
_SPECKS = (Octave(0.06, 0.95), Octave(0.16, 0.3))
_STARVED, _MOTTLE = 0.022, 0.035
_RAGGED = 0.07  # How far specks move a dot's threshold.
_COARSEST, _SHARPEST = 2.9, 5.5  # Pixels from dot to dot, between which the dots fade in.


class Riso(PaintedMedium):
    """A risograph: the theme's inks, each screened, slightly out of register, and overprinted."""

    glazes: ClassVar = True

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
        return separator(inks).amounts(absorption)[:, : 3 if len(inks) <= 3 else 6]

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        return solid(lines, surface.millimeters)

    def reach(self, per_mm: float) -> int:
        return math.ceil(self.slip * per_mm) + 2

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        absorbed = np.zeros((3, *ink.shape[1:]), np.float32)
        for drum, own in enumerate(_drum_inks(tile.ground)):
            if ink[drum].max() > 0:
                slip = tuple(round(tile.pixels(self.slip * way)) for way in _DRUMS[drum][2])
                screen, sharpness = tile.texture(
                    _screen, drum, self.screen, self.pitch, self.starve
                )
                _print_drum(absorbed, ink[drum], own, slip, screen, sharpness, tile.margin)
        return absorbed


@functools.lru_cache(maxsize=8)
def _drum_inks(ground: Ground) -> tuple[tuple[float, ...], ...]:
    """The absorption of each of the theme's first inks that is unlike the paper and the rest."""
    chosen = [ground.inks[0]]
    for ink in ground.inks:
        gaps = (color.to_oklab(ink) - color.to_oklab(each) for each in (ground.paper, *chosen))
        if min(math.hypot(*gap) for gap in gaps) > _ALIKE:
            chosen.append(ink)
    absorptions = ground.absorption(np.array([color.rgb(ink) for ink in chosen[: len(_DRUMS)]]))
    return tuple(map(tuple, absorptions.tolist()))


def _screen(
    patch: Patch, drum: int, kind: str, usual_pitch: float, starve: float
) -> tuple[Floats, tuple[float, float]]:
    """A drum's thresholds and the share of its ink that prints; then its softness and contrast."""
    angle, scale, _ = _DRUMS[drum]
    pitch, per_mm = usual_pitch * scale, patch.per_mm
    specks, seen = noise(patch, f"specks {drum}", _SPECKS), deviation(_SPECKS, per_mm)
    planes = np.empty((2, *specks.shape), np.float32)
    if kind == "dots":
        across, down = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x, y = 2 * np.pi / pitch * patch.x, 2 * np.pi / pitch * patch.y
        spot = waves((y * down, x * across), (y * across, -x * down))
        pixels = pitch * per_mm
        contrast = min(max((pixels - _COARSEST) / (_SHARPEST - _COARSEST), 0.0), 1.0)
        sharpness = min(2.6 / pixels, CONTINUOUS), contrast
    else:
        grain = [Octave(usual_pitch / 4)]
        spot = noise(patch, f"grain {drum}", grain) / deviation(grain, per_mm)
        sharpness = (
            softness(min(0.3 / (grain[0].cell * per_mm), 0.3), deviation(grain, per_mm)),
            1.0,
        )
    mottle = clouds(patch._replace(surface=patch.surface._replace(seed=patch.surface.seed + drum)))
    starving = (starve, softness(0.0, seen), seen)
    _fill_screen(planes, spot, kind == "dots", specks / seen, mottle, starving)
    return planes, sharpness


@kernel
def _fill_screen(
    planes: Floats,
    spot: Floats,
    is_dots: bool,
    specks: Floats,
    mottle: Floats,
    starving: tuple[float, float, float],
) -> None:
    starve, soft, fine = starving
    for row in range(len(spot)):
        for x in range(0, spot.shape[1], LANES):
            value, speck, cloud = (
                load(spot, (row, x)),
                load(specks, (row, x)),
                load(mottle, (row, x)),
            )
            # The share of a sum of two cosines that lies below a value, to 0.004.
            below = 0.5 + value * (0.139 + 0.3 / (absolute(value) + 0.7))
            # Folded back at 0 and 1, the thresholds stay evenly spread.
            ragged = 1 - absolute(1 - absolute(below + _RAGGED * speck))
            store(planes, (0, row, x), ragged if is_dots else rank(value))
            bare = screened(clamped(_STARVED * starve * (1 + 0.6 * cloud)), rank(speck), soft)
            store(
                planes,
                (1, row, x),
                (1 - bare) * (1 - _MOTTLE * starve * (1.2 + 0.5 * cloud + 0.7 * speck * fine)),
            )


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
