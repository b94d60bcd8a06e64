"""Light on a dark ground, as a camera records it."""

import math
from collections.abc import Callable
from typing import ClassVar, NamedTuple

import numpy as np

from irongall.core.lengths import Millimeters
from irongall.core.marks import Strokes, strokes
from irongall.core.medium import Ground, Surface
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import load, store
from irongall.paint.filters import blur, blur_reach
from irongall.paint.media.base import PaintedMedium, SheetTile, amount, columns, length, rows
from irongall.paint.textures.splines import add_enlarged
from irongall.paint.tiles import Tile

# The bloom is worked out at one small size, whatever the picture's, so it is the same in all.
_OVERVIEW_SCALE, _OVERVIEW_PIXELS, _OVERVIEW_BORDER = 256.0, 200_000, 0.06
_RINGS = ((0.1, 0.17), (0.35, 0.18), (1.0, 0.18), (3.0, 0.14))  # Relative radius, and weight.
_WHITE = 0.1  # Every light has some of every color, so that enough of it is white.
_POINT = 0.25  # Millimeters. A smaller dot is left as it is, and one twice this is wholly a star.
_DIMMED = 0.72  # What a star loses of its plain disc, in exchange for these discs:
# The size, opacity and whiteness of each.
_STAR = ((0.4, 1.0, 1.0), (0.68, 0.6, 0.35), (1.45, 0.11, 0.0), (2.1, 0.045, 0.0))
_HALO = 0.5  # The share of a mark's light that is spread by `softness`.


class _Bloom(NamedTuple):
    light: Floats  # three planes
    tile: Tile


class Glow(PaintedMedium):
    """Light, for dark papers: it adds up, blooms, and rolls off to white."""

    glazes: ClassVar = True

    exposure: float = setting(
        0.0, "Higher brightens faint marks.", unit="stops", ge=-4, le=4, fixed=True
    )
    softness: Millimeters = length(0.2, "How soft the edge of a light is.", most=0.8)
    radius: Millimeters = length(6.0, "How far bright parts bloom.", most=100, least=0.5)
    bloom: float = amount("How strongly they bloom.", most=4)

    def colors(self, absorption: Floats, ground: Ground) -> Floats:
        brightest = np.maximum(np.maximum(absorption[:, 0], absorption[:, 1]), absorption[:, 2])
        return absorption + np.float32(_WHITE) * (brightest[:, None] - absorption)

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        gain = np.float32(2**self.exposure)
        lines = lines._replace(opacity=lines.opacity * gain / (1 + lines.opacity * (gain - 1)))
        is_dots = 2 * (len(lines.starts) - 1) == len(lines.point) and np.array_equal(
            lines.point[::2], lines.point[1::2]
        )
        return _as_stars(lines, surface.millimeters) if is_dots else lines

    def reach(self, per_mm: float) -> int:
        return blur_reach(self.softness * per_mm)

    def overview(self, paint: Callable[[Tile], Floats], surface: Surface) -> _Bloom:
        page = surface.page.outset(_OVERVIEW_BORDER)
        scale = min(_OVERVIEW_SCALE, math.sqrt(_OVERVIEW_PIXELS / (page.width * page.height)))
        left, top = math.floor(page.left * scale), math.floor(page.top * scale)
        width, height = (math.ceil(side * scale) + 1 for side in page[2:])
        tile = Tile(left, top, width, height, scale)
        # Where marks have piled up to white there is more light than shows, and it blooms.
        shown = paint(tile)[:3].clip(0, 1)
        light, done = shown / (1 - 0.7 * shown), 0.0
        total = np.zeros_like(light)
        for share, weight in _RINGS:
            sigma = min(share * self.radius / surface.millimeters, 1.0) * scale
            light, done = blur(light, math.sqrt(sigma**2 - done**2)), sigma
            total += np.float32(weight * self.bloom) * light
        return _Bloom(total / (1 + total), tile)

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        (light, small), patch = tile.overview, tile.patch
        per_mm = small.scale / patch.surface.millimeters
        x, y = patch.x * per_mm - small.left - 0.5, patch.y * per_mm - small.top - 0.5
        bloom = np.zeros((3, *ink.shape[1:]), np.float32)
        for total, plane in zip(bloom, light, strict=True):
            add_enlarged(total, plane, x, y, 1.0, False)
        _shine(bloom, ink, blur(ink[:3], tile.pixels(self.softness)), tile.margin)
        return bloom


def _as_stars(dots: Strokes, millimeters: float) -> Strokes:
    """Dots as a lens shows points of light: a large one is a white core in a halo of its color."""
    share = ((dots.width * millimeters - _POINT) / _POINT).clip(0, 1)
    share *= (4 * dots.opacity - 0.4).clip(0, 1)  # A faint one is haze.
    large = np.flatnonzero(share)
    colors = np.broadcast_to(dots.color, (len(dots.point), 3))
    own, seen = colors[large], (share * dots.opacity)[large]
    parts = [(dots.point, dots.width, dots.opacity * (1 - _DIMMED * share), colors)]
    for size, opacity, whiteness in _STAR:
        color = own + whiteness * (own.max(axis=1, keepdims=True) - own)
        parts.append((dots.point[large], size * dots.width[large], opacity * seen, color))
    point, width, opacities, color = map(np.concatenate, zip(*parts, strict=True))
    return strokes(np.arange(0, len(point) + 1, 2), point, width, opacities, color)


@kernel
def _shine(bloom: Floats, sharp: Floats, soft: Floats, margin: int) -> None:
    for channel in range(3):
        for row in rows(bloom, margin):
            for x in columns(bloom, margin):
                at = (channel, row, x)
                own = (1 - _HALO) * load(sharp, at) + _HALO * load(soft, at)
                store(bloom, at, own + (1 - own) * load(bloom, at))
