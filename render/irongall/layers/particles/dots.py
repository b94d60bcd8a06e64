"""Each particle as a round dot."""

import functools
from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark, strokes
from irongall.core.settings import setting
from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.particles.coloring import Colored, KeepsInks

_RAREST = 2e-3  # The largest dots are as one in five hundred would be: under five times the mean.


class Dots(Colored):
    """A dot for each particle: from beads that touch to a stipple of stars."""

    needs: ClassVar = ("position",)

    size: float = setting(0.5, "A dot's diameter.", unit="spacings", ge=0, le=100, usual=(0.05, 2))
    variety: float = setting(0.0, "From all alike (0) to a few large, as stars (1).", ge=0, le=1)
    color: InkColor = setting("ink", "The ink of a dot.")
    opacity: float = setting(0.9, "How much one dot hides.", ge=0, le=1)

    def draw(self, scene: Scene) -> list[Mark]:
        center = scene.view.points(scene.snapshot["position"])
        size = np.full(len(center), self.size * scene.spacing * scene.view.scale, np.float32)
        if self.variety:
            size *= _magnitudes(len(center), self.variety)
        starts = 2 * np.arange(len(center) + 1)
        dots = strokes(starts, np.repeat(center, 2, axis=0), np.repeat(size, 2), self.opacity)
        if not self.color_array:
            return [scene.inks.lay_one(dots, self.color)]
        colors = self.colors(scene.snapshot[self.color_array], scene)
        return self.tinted(dots, np.repeat(colors, 2, axis=0), scene)


class DotsInTrueInks(KeepsInks, Dots, revision=2):
    """A dot for each particle: from beads that touch to a stipple of stars."""


@functools.lru_cache(maxsize=2)
def _magnitudes(count: int, variety: float) -> Floats:
    magnitude = (chance.uniform(0, "dot size", count) + _RAREST) ** (-variety / 3)
    return magnitude / np.sqrt(np.mean(magnitude**2))  # The same ink in all.
