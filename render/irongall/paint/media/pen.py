"""Iron gall ink from a dip pen."""

import functools
from typing import ClassVar

import numpy as np

from irongall.core.lengths import Millimeters
from irongall.core.marks import Strokes
from irongall.core.medium import Ground, Surface
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import load, maximum, minimum, store, where
from irongall.paint.filters import blur, blur_reach, rim_flow, strength
from irongall.paint.media import nib
from irongall.paint.media.base import (
    PaintedMedium,
    SheetTile,
    amount,
    columns,
    length,
    rows,
    wander_reach,
)
from irongall.paint.textures.fibres import fibres, mean_cover
from irongall.paint.textures.noise import Octave, Patch
from irongall.paint.textures.stocks import clouds, tooth, tooth_seen

_WANDER = Octave(0.13, 0.02)
_RIM, _HALO = 0.13, 0.4  # Millimeters.
_FINEST_HALO = 2.0  # Pixels.
_THIRSTY = 1.0  # The fibres to a square millimeter that draw ink along.
_WICKING, _RIM_GAIN, _TOOTH_GAIN, _MOTTLE = 2.3, 3.8, 0.62, 0.025
_DEEPEST = (0.945, 0.955, 0.965)  # However much ink there is, it is not quite black.
_STAIN = (0.02, 0.05, 0.1)  # The brown halo that the acid leaves, for red, green and blue.

_flow_table = functools.lru_cache(maxsize=2)(nib.flow_table)


class Pen(PaintedMedium):
    """Iron gall ink, which feathers along fibres, darkens at its rim and is sepia where thin."""

    glazes: ClassVar = True
    spares_blank_paper: ClassVar = True

    feather: Millimeters = length(0.17, "How far ink creeps along the paper's fibres.", most=0.6)
    rim: float = amount("How much darker a stroke dries at its edge and where lines join.")
    sepia: float = amount("How brown a black ink is where it lies thin.", most=1.6)
    dry: float = amount("How often, and how far, the nib runs dry along a line.")

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        drawn = lines._replace(
            width=np.empty_like(lines.width),
            opacity=np.empty_like(lines.opacity),
            color=np.empty((len(lines.point), 3), np.float32),
        )
        own = nib.Nib(surface.millimeters, self.sepia, self.dry, bool(ground.limit))
        nib.draw(lines, own, _flow_table(surface.seed % 2**32), drawn)
        return drawn

    def refill(self, absorption: Floats, ground: Ground) -> Floats:
        return nib.fill(absorption, nib.Nib(0.0, self.sepia, 0.0, bool(ground.limit)))

    def reach(self, per_mm: float) -> int:
        widest = max(blur_reach(self.feather * per_mm), blur_reach(_HALO * per_mm))
        blurs = max(widest, 2 * blur_reach(_RIM * per_mm))
        return wander_reach(_WANDER, per_mm) + blurs

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        ink = tile.wandering(ink, _WANDER)
        wet = strength(ink)
        _, rim = rim_flow(wet, tile.pixels(_RIM))
        crept = blur(ink, tile.pixels(self.feather))
        gains = (mean_cover(_THIRSTY), _RIM_GAIN * self.rim)
        # Only a print shows the halo apart from its stroke.
        halo = blur(wet, tile.pixels(_HALO)) if tile.pixels(_HALO) > _FINEST_HALO else wet
        _dry(ink, crept, wet, rim, halo, tile.texture(_paper), gains, tile.margin)
        return ink


def _paper(patch: Patch) -> Floats:
    # The tooth fades sooner than it must, or a fine line would glitter as it moved.
    return np.stack([tooth(patch) * tooth_seen(patch) ** 2, fibres(patch, _THIRSTY), clouds(patch)])


@kernel
def _dry(
    ink: Floats,
    crept: Floats,
    wet: Floats,
    rim: Floats,
    halo: Floats,
    paper: Floats,
    gains: tuple[float, float],
    margin: int,
) -> None:
    mean_fibre, rim_gain = gains
    for row in rows(ink, margin):
        for x in columns(ink, margin):
            height, fibre = load(paper, (0, row, x)), load(paper, (1, row, x))
            bare = 1 - load(wet, (row, x))
            # A full nib floods the tooth, and a dry one inks only its peaks.
            skipping = _TOOTH_GAIN * height * maximum(bare - 0.2, 0)
            gain = rim_gain * load(rim, (row, x)) + skipping + _MOTTLE * load(paper, (2, row, x))
            for channel in range(3):
                own, near = load(ink, (channel, row, x)), load(crept, (channel, row, x))
                # Fibres draw ink out of a line, whose edge gives up what they take on average.
                wicked = _WICKING * (near - own) * where(near > own, fibre, mean_fibre)
                stain = _STAIN[channel] * (load(halo, (row, x)) - 0.5 * own)
                dried = minimum(own * maximum(1 + gain, 0) + wicked + stain, 1)
                store(ink, (channel, row, x), _DEEPEST[channel] * dried)
