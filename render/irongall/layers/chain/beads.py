"""A chain as it is now: beads on their links, and the fingers that touch it."""

from typing import ClassVar

import numpy as np

from irongall.core import color
from irongall.core.marks import Mark
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.layers.primitives import circles, dots, polylines

_LINK, _RULE = 0.0011, 0.0007  # Page units, at a weight of 1.
_GLINT, _GLINT_OFFSET = 0.26, (-0.17, -0.19)  # Of a bead's diameter.
_RIDGES = 7


class Beads(Layer):
    """Beads and links. A finger is drawn as its print, in rings."""

    needs: ClassVar = ("position", "link", "fingers")

    size: float = setting(0.72, "A bead's diameter.", unit="spacings", ge=0, le=100, usual=(0.2, 2))
    width: float = setting(1.0, "The weight of the links.", ge=0, le=50, usual=(0, 4))
    color: InkColor = setting("ink", "The ink of the chain.")
    marked: int = setting(0, "So many beads take the second ink, to show the spin.", ge=0, le=100)
    second_color: InkColor = setting("accent", "The ink of those, and of fingers.")

    def draw(self, scene: Scene) -> list[Mark]:
        bead = scene.view.points(scene.snapshot["position"])
        size = self.size * scene.spacing * scene.view.scale
        ink, second = scene.inks.rgb(self.color), scene.inks.rgb(self.second_color)
        paper = color.rgb(scene.paper_color)
        inks = np.tile(ink, (len(bead), 1))
        inks[np.linspace(0, len(bead), self.marked, endpoint=False).astype(int)] = second
        # Each bead is followed by its own glint, so that in a pile the next one covers both.
        spots = np.stack([bead, bead + size * np.array(_GLINT_OFFSET)], axis=1).reshape(-1, 2)
        colors = np.stack([inks, (inks + paper) / 2], axis=1).reshape(-1, 3)
        return [
            *self._fingers(scene, size / 2, second, paper),
            polylines(np.vstack([bead, bead[:1]])[None], self.width * _LINK, ink),
            dots(spots, np.tile([size, size * _GLINT], len(bead)), colors),
        ]

    def _fingers(self, scene: Scene, margin: float, ink: Floats, paper: Floats) -> list[Mark]:
        """The fingers' marks, each smaller by the margin so that beads rest on its edge."""
        discs = scene.snapshot["fingers"]
        discs = discs[discs[:, 2] > 0]
        if not len(discs):
            return []
        center, radius = scene.view.points(discs[:, :2]), discs[:, 2] * scene.view.scale
        diameter = 2 * np.maximum(radius - margin, radius / 2)
        ridges = np.sqrt(np.arange(1, _RIDGES + 1) / _RIDGES)  # They close up, as on a dome.
        rings = (circles(center, diameter * ridge, _RULE, ink) for ridge in ridges)
        return [dots(center, diameter, paper), *rings]
