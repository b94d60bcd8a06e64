"""A cyanotype: paper brushed with a solution that turns blue wherever the light reaches it."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from irongall.core import color
from irongall.core.lengths import Millimeters
from irongall.core.marks import Strokes
from irongall.core.medium import Ground, Surface
from irongall.core.page import Pair
from irongall.core.settings import Color, setting
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES, load, maximum, minimum, store
from irongall.paint.filters import blur, blur_reach
from irongall.paint.media.base import PaintedMedium, SheetTile, amount, columns, length, rows
from irongall.paint.textures.noise import Octave, Patch, deviation, noise
from irongall.paint.textures.screening import clamped, rank, screened, softness
from irongall.paint.textures.stocks import clouds, tooth

_USUAL_BORDER = 0.019  # Of the page's shorter side.
# Over how many borders the coating comes to an end, and how many that end wavers by. The brush goes
# across, so its strokes end raggedly at the sides and run straighter at the top and the foot.
_SIDE, _TOP = (1.1, 0.36), (0.53, 0.18)
_WIDEST_EDGE = 12.0  # Millimeters. A wider border has the edge of one this wide.
_BRISTLES = (Octave(0.12, 0.55, stretch=45), Octave(0.5, 0.5, stretch=25))
_SWEEPS = (Octave(1.6, 0.5, stretch=25), Octave(9.0, 0.85, stretch=6))  # Each pass of the brush.
# Where the things that cast the shadows did not lie flat.
_LIFT = (Octave(12.0, 0.5), Octave(35.0, 0.85))
# Thin Prussian blue is greener than thick, so a shadow takes less from red than from blue.
_SHADOW = (0.97, 1.0, 1.0)
_THINNING = (0.8, 1.2, 1.6)  # And so does a thin coat.
_GRAIN = 0.3  # How much the tooth shows in a half shadow.


class _Edge(NamedTuple):
    """Where the coating ends, in widths of the ramp over which it does."""

    inside: Floats  # (1, columns or rows) how far inside each is
    waver: float


class Sunprint(PaintedMedium):
    """A cyanotype: the marks are shadows, left pale in a blue coating with a brushed edge."""

    usual_stock: ClassVar = "rough"
    coats: ClassVar = True

    color: Color = setting(
        "#0f3a74", "The coating. Under a dark theme it is the paper's color.", fixed=True
    )
    border: Millimeters | None = length(
        None, "The bare paper around it; by default 2% of the page.", 500
    )
    softness: Millimeters = length(
        0.28, "How far light creeps under the edges of a shadow.", most=0.8
    )
    mottle: float = amount("How uneven the coating is.")

    def colors(self, absorption: Floats, ground: Ground) -> Floats:
        """The shadow that each color casts, in all three planes. The main ink's is full."""
        full = max(float(ground.absorption(color.rgb(ground.inks[0])).mean()), 0.2)
        shadow = (absorption[:, 0] + absorption[:, 1] + absorption[:, 2]) / (3 * full)
        return np.repeat(shadow.clip(0, 1)[:, None], 3, axis=1)

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        """The coating needs much light, so even a faint mark keeps it pale."""
        opacity, own = lines.opacity, lines.color.clip(0, 1)
        return lines._replace(opacity=opacity * (1.6 - 0.6 * opacity), color=own * (2 - own))

    def coating(self, ground: Ground) -> str:
        """On a dark paper it is the bare sheet that has to be printed, in the main ink."""
        return ground.inks[0] if ground.limit else self.color

    def reach(self, per_mm: float) -> int:
        return blur_reach(self.softness * per_mm)

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        ground, none = tile.ground, np.zeros(3, np.float32)
        own = ground.absorption(color.rgb(self.coating(ground)))
        bare, blue = (own, none) if ground.limit else (none, own)
        sharp = ink[0]
        soft, coating = (
            blur(sharp, tile.pixels(self.softness)),
            tile.texture(_coating, self.border, self.mottle),
        )
        # It fades in a small picture, or fine lines would glitter in a film.
        grain = _GRAIN * min(tile.patch.per_mm / 12, 1) ** 2
        absorbed = np.empty((3, *sharp.shape), np.float32)
        _expose(absorbed, sharp, soft, coating, bare, blue, grain, tile.margin)
        return absorbed


def _coating(patch: Patch, border: float | None, mottle: float) -> Floats:
    """Four planes: the share that is coated, how thinly, how soft shadows are, and the tooth."""
    surface = patch.surface
    border = _USUAL_BORDER * surface.millimeters if border is None else border
    width, height = (side * surface.millimeters for side in surface.page[2:])
    sides = _edge(patch.x, width, border, _SIDE, patch.per_mm)
    ends = _edge(patch.y, height, border, _TOP, patch.per_mm)
    kinds = {"bristles": _BRISTLES, "sweeps": _SWEEPS, "lift": _LIFT}
    planes = np.stack([*(noise(patch, *kind) for kind in kinds.items()), tooth(patch)])
    seen = deviation(_BRISTLES, patch.per_mm)
    gains = (mottle, 1 / math.hypot(seen, 0.3), softness(0.3, seen / deviation(_BRISTLES)))
    _brush(planes, clouds(patch), sides, ends, gains)
    return planes


def _edge(at: Floats, side: float, border: float, shape: Pair, per_mm: float) -> _Edge:
    """The coating's two edges along one side of the sheet, for places in millimeters."""
    if not border:
        return _Edge(np.full((1, len(at)), 1e3, np.float32), 0.0)
    ramp, waver = (share * min(border, _WIDEST_EDGE) for share in shape)
    ramp = math.hypot(ramp, 1.2 / per_mm)
    inside = (np.minimum(at, side - at) - border) / ramp
    return _Edge(inside.astype(np.float32)[None], waver / ramp)


@kernel
def _brush(
    planes: Floats,
    cloud: Floats,
    sides: _Edge,
    ends: _Edge,
    gains: tuple[float, float, float],
) -> None:
    """Turn planes of bristles, sweeps and lift into those that `_coating` gives."""
    mottle, per_deviation, soft = gains
    for row in range(len(cloud)):
        for x in range(0, cloud.shape[1], LANES):
            bristle, sweep = load(planes, (0, row, x)), load(planes, (1, row, x))
            peak, lift = load(planes, (3, row, x)), load(planes, (2, row, x))
            across = 0.5 + load(sides.inside, (0, x)) + sides.waver * sweep
            down = 0.5 + ends.inside[0, row] + ends.waver * sweep
            loaded = clamped(across) * clamped(down)
            coated = screened(loaded, rank((bristle - 0.3 * peak) * per_deviation), soft)
            uneven = (
                0.01 * load(cloud, (row, x))
                + 0.014 * sweep
                + 0.022 * lift
                + 0.009 * bristle
                + 0.013 * peak
            )
            # The brush is nearly dry at the ends of its strokes.
            ending = clamped(1.15 - 0.65 * minimum(across, down))
            dry = ending * ending * (0.42 + 0.1 * bristle)
            store(planes, (0, row, x), coated)
            store(planes, (1, row, x), mottle * maximum(0.05 + uneven, 0) + dry)
            store(planes, (2, row, x), clamped(0.38 + 0.12 * lift))


@kernel
def _expose(
    absorbed: Floats,
    sharp: Floats,
    soft: Floats,
    coating: Floats,
    bare: Floats,
    blue: Floats,
    grain: float,
    margin: int,
) -> None:
    for row in rows(absorbed, margin):
        for x in columns(absorbed, margin):
            coated, thin = load(coating, (0, row, x)), load(coating, (1, row, x))
            shadow = load(sharp, (row, x))
            shadow += (load(soft, (row, x)) - shadow) * load(coating, (2, row, x))
            # Half-lit paper takes the color on its peaks first.
            shadow += grain * load(coating, (3, row, x)) * shadow * (1 - shadow)
            for channel in range(3):
                lit = maximum(1 - _SHADOW[channel] * shadow, 0)
                formed = coated * (1 - _THINNING[channel] * thin) * lit
                own = bare[channel] + (blue[channel] - bare[channel]) * formed
                store(absorbed, (channel, row, x), own)
