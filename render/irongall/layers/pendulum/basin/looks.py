"""How a bob's fate becomes a color: as flat shaded inks, or as an engraving."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from irongall.core import color
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel

_SHADES = 128
_MIDDLE, _SPREAD = 0.14, 0.66  # The lateness that gets an ink's own color, and the range about it.
_GLOW = 0.92  # How far the soonest bobs' ink is thinned toward the light.
_RELIEF = 9.0  # Lines by which a hatching is bent, from the soonest to the latest.


@dataclass(frozen=True)
class Look:
    """The settings that turn a basin and a settling time into a color."""

    inks: tuple[str, ...]  # one for each basin
    light: str
    shading: float
    exposure: float
    opacity: float
    pitch: float  # of an engraving's lines in page units; 0 for flat inks
    keyline: float  # how far the line between basins reaches into each, in page units
    keyline_ink: str
    is_on_dark: bool

    def keyline_color(self) -> Floats:
        return np.append(color.rgb(self.keyline_ink), 1) * self.opacity

    def tone(self, lateness: Floats) -> Floats:
        """Lateness as a tone from 0 (soon) to 1. Its tails are long, so no region is quite flat."""
        x = (lateness - (_MIDDLE + self.exposure)) / _SPREAD
        return 0.5 + (0.5 * self.shading) * x / np.sqrt(1 + x * x)

    def colors(self, basin: Integers, tone: Floats, point: Floats, pixel: float) -> Floats:
        """(n, 4) premultiplied colors of samples at (n, 2) page points."""
        shade = tone
        if self.pitch:  # Its tone is in the weight of line, so it keeps to shades that stand out.
            shade = 0.35 - 0.1 * tone if self.is_on_dark else 0.66 + 0.3 * tone
        colors = _shade(_ramps(self.inks, self.light), basin, shade)
        if self.pitch:
            turns = np.pi * (0.17 + np.arange(len(self.inks)) * _turn(len(self.inks)))
            across = np.stack([np.cos(turns), np.sin(turns)], axis=1) / self.pitch
            _hatch(colors, basin, tone, point, across, pixel / self.pitch)
        colors *= self.opacity
        return colors


def _turn(count: int) -> float:
    """Half-turns between the hatchings of one basin and the next."""
    return 1 / count if count < 5 else (math.sqrt(5) - 1) / 2


@functools.lru_cache(maxsize=8)
def _ramps(inks: tuple[str, ...], light: str) -> Floats:
    """(basins, shades, 3) colors: each ink thinned, as it is, and deepened, on one OKLab arc."""
    share = np.linspace(0, 1, _SHADES)[:, None]
    ramps = []
    for ink in inks:
        own = color.to_oklab(ink)
        thin = own + _GLOW * (color.to_oklab(light) - own)
        # Losing only lightness turns yellows olive. A real ink deepens toward brown.
        deep = own * (0.36, 0.4, 0.25) + (0.02, 0.33 * max(own[2], 0.0), 0.0)
        control = 2 * own - (thin + deep) / 2
        arc = (1 - share) ** 2 * thin + 2 * share * (1 - share) * control + share**2 * deep
        ramps.append(color.from_oklab(arc))
    return np.array(ramps, np.float32)


@kernel
def _shade(ramps: Floats, basin: Integers, shade: Floats) -> Floats:
    colors = np.ones((len(basin), 4), np.float32)
    for i in range(len(basin)):
        place = shade[i] * (_SHADES - 1)
        lower = min(int(place), _SHADES - 2)
        for channel in range(3):
            start, end = ramps[basin[i], lower, channel], ramps[basin[i], lower + 1, channel]
            colors[i, channel] = start + (end - start) * (place - lower)
    return colors


@kernel
def _hatch(
    colors: Floats, basin: Integers, tone: Floats, point: Floats, across: Floats, blur: float
) -> None:
    """Keep only lines that swell and bend with the tone. `blur` is a pixel, in lines."""
    for i in range(len(basin)):
        phase = point[i, 0] * across[basin[i], 0] + point[i, 1] * across[basin[i], 1]
        phase += _RELIEF * tone[i]
        weight = 0.07 + 0.78 * tone[i]
        inked = _ink_up_to(phase + blur / 2, weight) - _ink_up_to(phase - blur / 2, weight)
        covered = inked / blur
        for channel in range(4):
            colors[i, channel] *= covered


@inline
def _ink_up_to(phase: float, weight: float) -> float:
    """The integral of lines that each cover `weight` of their period."""
    lines = np.floor(phase)
    return lines * weight + min(max(phase - lines - (1 - weight) / 2, 0.0), weight)
