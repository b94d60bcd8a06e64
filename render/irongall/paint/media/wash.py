"""Watercolor, after the effects that Curtis and others describe (1997)."""

import math
from typing import ClassVar

import numpy as np

from irongall.core.lengths import Millimeters
from irongall.core.marks import Strokes
from irongall.core.medium import Ground, Surface
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES, load, maximum, minimum, spread, sqrt, store
from irongall.paint.filters import blur, blur_reach
from irongall.paint.media.base import (
    PaintedMedium,
    SheetTile,
    amount,
    columns,
    length,
    rows,
    wander_reach,
)
from irongall.paint.textures.noise import Octave, Patch, noise
from irongall.paint.textures.screening import clamped, rank, screened
from irongall.paint.textures.stocks import tooth

_RIM, _DRAIN = 0.17, 0.42  # Millimeters: a rim's width, and how far pigment flows to it.
_DILUTED = 0.86  # The share of its ink's absorption that one coat has.
_GREEN_PASSED = 0.4  # Real blues and violets let more green through than a screen's do.
_FLOW = (Octave(1.1, 0.25), Octave(3.5, 0.55), Octave(12.0, 0.8))
_FRINGE = (Octave(12.0), Octave(2.6, 0.16), Octave(0.7, 0.06), Octave(0.22, 0.028))
_FRINGE_WIDTH = 0.035  # In that noise's own units. Coarse pixels widen it, and make it fainter.
_GAPS = (Octave(3.2, 0.98), Octave(0.5, 0.2))
_PIGMENT = (Octave(0.09, 0.9), Octave(0.2, 0.45))
_RIM_GAIN, _GRAIN_GAIN, _FLOW_GAIN, _EDGE_GAIN = 1.25, 0.13, 0.1, 12.0
_LONE_EDGE = 9.0
_GAPPED = 0.22  # The share of an edge along which two washes fail to meet.


class Wash(PaintedMedium):
    """Watercolor: pigment dries dark at its rims, settles in the tooth, and blooms."""

    glazes: ClassVar = True
    spares_blank_paper: ClassVar = True
    usual_stock: ClassVar = "rough"

    wander: Millimeters = length(0.06, "How far the edge of a wash strays.", most=0.4)
    rim: float = amount("How much pigment gathers at the edges.")
    granulation: float = amount("How much pigment settles in the paper's hollows.")
    blooms: float = amount("How unevenly it dries, with pale blooms that have dark fringes.", 2)

    def colors(self, absorption: Floats, ground: Ground) -> Floats:
        return absorption * np.float32(_DILUTED)

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        if ground.limit:
            return lines
        red, green, blue = lines.color.T
        passed = _GREEN_PASSED * np.maximum(np.minimum(red, green) - np.maximum(blue, 0), 0)
        return lines._replace(color=np.stack([red, green - passed, blue], axis=1))

    def reach(self, per_mm: float) -> int:
        blurs = blur_reach(_RIM * per_mm) + blur_reach(_DRAIN * per_mm)
        return wander_reach(self._wander, per_mm) + blurs + 3

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        ink = tile.wandering(ink, self._wander)
        step, wet = _steps(ink)
        # Across a whole edge the steps add up to its contrast, however many pixels that takes.
        near = blur(step, tile.pixels(_RIM))
        drying = _drying(near, wet, 2.5 * tile.pixels(_RIM))
        around = blur(drying[1:], tile.pixels(_DRAIN))
        gains = (
            _RIM_GAIN * self.rim,
            _GRAIN_GAIN * self.granulation,
            min(tile.pixels(self.wander) * 1.2, 1),
        )
        _settle(ink, step, drying, around, tile.texture(_paper, self.blooms), gains, tile.margin)
        return ink

    @property
    def _wander(self) -> Octave:
        return Octave(0.7, self.wander)


def _paper(patch: Patch, blooms: float) -> Floats:
    """The tooth, gaps between washes, and what warm and cool washes gain as they dry."""
    planes = np.stack(
        [
            tooth(patch) + noise(patch, "pigment", _PIGMENT),
            noise(patch, "gaps", _GAPS),
            patch.zeros(),
            patch.zeros(),
        ]
    )
    for plane, name in zip(planes[2:], ("warm", "cool"), strict=True):
        flow, front = noise(patch, f"{name} flow", _FLOW), noise(patch, f"{name} front", _FRINGE)
        _bloom(plane, flow, front, blooms, math.hypot(_FRINGE_WIDTH, 0.06 / patch.per_mm))
    return planes


@kernel
def _bloom(gain: Floats, flow: Floats, front: Floats, blooms: float, fringe: float) -> None:
    """Water that runs back into a drying wash carries its pigment out to a fringed front."""
    for row in range(len(gain)):
        for x in range(0, gain.shape[1], LANES):
            current = load(flow, (row, x))
            inside = load(front, (row, x)) - 0.85
            depth, outside = maximum(inside, 0), minimum(inside, 0)
            emptied = depth / (depth + 0.24)
            # Sharp on the side that the water came from, and fading on the other.
            heaped = (_FRINGE_WIDTH / fringe) / (
                1 + (depth * depth * 4 + outside * outside * 0.12) * (1 / fringe**2)
            )
            # In places the front has melted away.
            sharp = clamped(0.65 - 0.4 * current)
            own = _FLOW_GAIN * current + 0.3 * sharp * heaped - 0.5 * emptied
            store(gain, (row, x), blooms * own)


@kernel
def _steps(ink: Floats) -> tuple[Floats, Floats]:
    """How much the color changes from pixel to pixel, and the square root of the pigment."""
    step, wet = np.zeros(ink.shape[1:], np.float32), np.zeros(ink.shape[1:], np.float32)
    for row in rows(ink, 1):
        for x in columns(ink, 1):
            square = total = spread(np.float32(0))
            for c in range(3):
                down = load(ink, (c, row + 1, x)) - load(ink, (c, row - 1, x))
                across = load(ink, (c, row, x + 1)) - load(ink, (c, row, x - 1))
                square += down * down + across * across
                total += load(ink, (c, row, x))
            store(step, (row, x), sqrt(square * (1 / 12)))
            store(wet, (row, x), sqrt(maximum(total * (1 / 3), 0)))
    return step, wet


@kernel
def _drying(near: Floats, wet: Floats, contrast: float) -> Floats:
    """Three planes: how fast each place dries, from 0 to 1; its wetness; and their product."""
    planes = np.empty((3, *near.shape), np.float32)
    for row in range(len(near)):
        for x in range(0, near.shape[1], LANES):
            edge = contrast * load(near, (row, x))
            rate, own = edge / (edge + 0.15), load(wet, (row, x))
            store(planes, (0, row, x), rate)
            store(planes, (1, row, x), own)
            store(planes, (2, row, x), rate * own)
    return planes


@kernel
def _settle(
    ink: Floats,
    step: Floats,
    drying: Floats,
    around: Floats,
    paper: Floats,
    gains: tuple[float, float, float],
    margin: int,
) -> None:
    rim_gain, grain_gain, gap_gain = gains
    for row in rows(ink, margin):
        for x in columns(ink, margin):
            rate, wet = load(drying, (0, row, x)), load(drying, (1, row, x))
            # Between two wet places, pigment flows to the one that dries faster.
            inflow = (rate * load(around, (0, row, x)) - load(around, (1, row, x))) / (wet + 0.02)
            red, green, blue = (
                load(ink, (0, row, x)),
                load(ink, (1, row, x)),
                load(ink, (2, row, x)),
            )
            # Neighbouring washes dry apart, so each has blooms of its own.
            warmth = clamped(0.5 + 1.2 * (blue - red) / (wet * wet + 1e-4))
            warm, cool = load(paper, (2, row, x)), load(paper, (3, row, x))
            # Black, as in type and rules, is laid thick and does not run.
            grayness = clamped(minimum(minimum(red, green), blue) / (wet * wet + 1e-4))
            runs = 1 - 0.8 * grayness * grayness * grayness
            gain = 1 + runs * (cool + (warm - cool) * warmth) + rim_gain * inflow
            # In places two washes overlap, and in others they leave a sliver of paper.
            beside = minimum(load(drying, (1, row, x - 2)), load(drying, (1, row, x + 2)))
            driest = minimum(
                minimum(load(drying, (1, row - 2, x)), load(drying, (1, row + 2, x))), beside
            )
            edge = (
                gap_gain
                * minimum(_EDGE_GAIN * load(step, (row, x)) * rate, 1)
                * clamped(8 * driest - 3)
            )
            # Only a lone edge, and not a fringe of narrow bands.
            crowding = load(around, (1, row, x)) / (load(around, (0, row, x)) + 1e-4)
            edge *= runs * clamped(_LONE_EDGE * (rate - crowding))
            gap = screened(spread(np.float32(_GAPPED)), rank(load(paper, (1, row, x))), 0.25)
            gain *= 1 + edge * (_GAPPED - gap) * (1 / (1 - _GAPPED))
            settled = 0 - grain_gain * load(paper, (0, row, x))
            for channel, own in enumerate((red, green, blue)):
                coat = own * gain
                store(ink, (channel, row, x), coat * (1 + settled * maximum(1 - coat, 0)))
