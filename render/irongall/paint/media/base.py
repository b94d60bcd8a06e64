"""What every medium provides, and what it is given.

A medium turns the absorption that a pass's marks would have into the absorption that they do have.
To keep the same tone at any size, it may do anything to a stroke, which knows nothing of pixels,
but to pixels only three kinds of thing: what is linear in the ink, what moves ink without making
or losing any, and what varies with a texture whose mean has no effect.
"""

import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from irongall.core.marks import Strokes
from irongall.core.medium import Ground, Medium, Surface
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.kernels.lanes import LANES
from irongall.paint.filters import displaced
from irongall.paint.textures.noise import Octave, Patch, noise
from irongall.paint.tiles import Tile

Texture = TypeVar("Texture")

# The pixels by which an edge must wander to be worth the cost: in a small picture, and in one with
# so many pixels to a millimeter that it will be seen close.
_LEAST_SHIFTS, _CLOSE = (0.4, 0.12), 6.0
_MOST_DEVIATIONS = 2.5  # An edge wanders no further.


def length(default: float | None, help: str, most: float, least: float = 0.0) -> Any:
    """Declare a medium's setting in millimeters."""
    return setting(default, help, unit="mm", ge=least, le=most, fixed=True)


def amount(help: str, most: float = 3.0) -> Any:
    """Declare a medium's setting that is 1 as usual, and 0 for none."""
    return setting(1.0, help, ge=0, le=most, fixed=True)


class SheetTile(NamedTuple):
    """One tile of the sheet with its margin, as a medium sees it."""

    patch: Patch
    margin: int
    ground: Ground
    kept: Callable[..., Any]  # calls a function, or gives what it gave before
    overview: Any  # whatever the medium's `overview` gave

    def texture(self, make: Callable[..., Texture], *arguments: Any) -> Texture:
        """make(patch, *arguments), which a film works out only once. Do not change it."""
        return self.kept(make, self.patch, *arguments)

    def pixels(self, millimeters: float) -> float:
        return millimeters * self.patch.per_mm

    def wandering(self, ink: Floats, wander: Octave) -> Floats:
        """Three planes of ink, with their edges moved about by noise."""
        reach = wander_reach(wander, self.patch.per_mm)
        return displaced(ink, self.texture(_shifts, wander), reach) if reach else ink[:3]


class PaintedMedium(Medium):
    """A medium, with the methods that paint it. Each does nothing unless it is overridden."""

    glazes: ClassVar[bool] = False  # whether strokes add up where they cross, or cover each other
    spares_blank_paper: ClassVar[bool] = False  # so that a tile with no ink can be skipped

    def colors(self, absorption: Floats, ground: Ground) -> Floats:
        """What to paint for (n, 3) absorptions: the planes that `print` gets, in threes."""
        return absorption

    def restroke(self, lines: Strokes, ground: Ground, surface: Surface) -> Strokes:
        """Strokes as this medium lays them. Their colors are absorptions, before `colors`."""
        return lines

    def refill(self, absorption: Floats, ground: Ground) -> Floats:
        """(n, 3) absorptions of type, shapes or a map's hatching as it lays them."""
        return absorption

    def coating(self, ground: Ground) -> str | None:
        """The one color that it prints, whatever the marks' own, if it `coats` the sheet."""
        return None

    def reach(self, per_mm: float) -> int:
        """The farthest in pixels that `print` looks from a pixel."""
        return 0

    def overview(self, paint: Callable[[Tile], Floats], surface: Surface) -> Any:
        """What it needs of the pass from beyond that reach. `paint` gives any tile's planes."""
        return None

    def print(self, ink: Floats, tile: SheetTile) -> Floats:
        """Three planes of absorption, from the painted planes. The margin may hold anything."""
        return ink[:3]


class NoMedium(PaintedMedium):
    """No medium: marks are crisp and flat."""

    everywhere: bool = setting(False, "In `style.medium`: take away the layers' own media too.")

    @property
    def overrules_layers(self) -> bool:
        return self.everywhere


def wander_reach(wander: Octave, per_mm: float) -> int:
    shift = wander.seen(per_mm) * per_mm
    return math.ceil(_MOST_DEVIATIONS * shift) if shift > _LEAST_SHIFTS[per_mm >= _CLOSE] else 0


@inline
def rows(planes: Floats, margin: int) -> range:
    """The rows that lie inside a margin."""
    return range(margin, planes.shape[-2] - margin)


@inline
def columns(planes: Floats, margin: int) -> range:
    """The first column of each set of lanes inside a margin."""
    return range(margin, planes.shape[-1] - margin - LANES, LANES)


def _shifts(patch: Patch, wander: Octave) -> Floats:
    most = _MOST_DEVIATIONS * wander.seen(patch.per_mm)
    shifts = np.stack([noise(patch, f"wander {way}", [wander]) for way in ("across", "down")])
    return shifts.clip(-most, most, shifts) * np.float32(patch.per_mm)
