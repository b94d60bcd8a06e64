"""Each particle as a short stroke along its moment, longer and heavier with speed."""

from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark, strokes
from irongall.core.settings import setting
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.particles.coloring import Colored, KeepsInks

_WIDTH = 0.18  # Spacings, at a weight of 1.
_POINTED = 0.95  # Full points would be too fine to print.


class Segments(Colored):
    """A stroke along each moment."""

    needs: ClassVar = ("position", "velocity", "moment")
    heading: ClassVar = "moment"

    length: float = setting(1.3, "A resting stroke's length.", unit="spacings", ge=0, le=100)
    stretch: float = setting(1.2, "The length that speed can add.", unit="spacings", ge=0, le=100)
    fast: float = setting(
        0.1, "The speed that adds half of it.", unit="spacings per step", ge=1e-6, le=100
    )
    width: float = setting(1.0, "Line weight. Lines scale with the spacing.", ge=0, le=50)
    taper: float = setting(1.0, "From blunt ends (0) to pointed ones (1).", ge=0, le=1)
    color: InkColor = setting("ink", "The ink of a resting stroke.")
    fast_color: InkColor = setting("pale", "The ink that speed turns it to.")
    opacity: float = setting(0.85, "How much one stroke hides.", ge=0, le=1)

    def draw(self, scene: Scene) -> list[Mark]:
        snapshot, view = scene.snapshot, scene.view
        speed = np.hypot(*snapshot["velocity"].T) / scene.spacing
        speed_share = speed**2 / (speed**2 + self.fast**2)
        half_length = (self.length + self.stretch * speed_share) * scene.spacing / 2
        middle = view.points(snapshot["position"])
        half = view.vectors(snapshot["moment"] * half_length[:, None])

        width = (1 + speed_share / 2) * (self.width * _WIDTH * scene.spacing * view.scale)
        # Eased, to keep slow strokes from turning muddy.
        color_share = speed_share * speed_share * (3 - 2 * speed_share)
        lines = strokes(
            starts=2 * np.arange(len(middle) + 1),
            point=np.hstack([middle - half, middle + half]).reshape(-1, 2),
            width=np.repeat(width, 2),
            opacity=self.opacity,
        )._replace(pointed=_POINTED * self.taper)
        if self.color_array:
            colors = self.colors(snapshot[self.color_array], scene)
            return self.tinted(lines, np.repeat(colors, 2, axis=0), scene)
        return scene.inks.lay(lines, self.fast_color, self.color, np.repeat(1 - color_share, 2))


class SegmentsInTrueInks(KeepsInks, Segments, revision=2):
    """A stroke along each moment."""
