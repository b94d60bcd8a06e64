"""Bar magnets as in a textbook figure: an outline, a hatched north half, and N and S."""

from typing import ClassVar

import numpy as np

from irongall.core import color
from irongall.core.marks import Mark, Outline, Shape, strokes
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.lettering.fonts import garamond
from irongall.lettering.shaping import Type

_HATCHES = 9
_CAP_HEIGHT = 0.65  # Ems.


class BarMagnets(Layer):
    """Each magnet as a bar on top of the filings."""

    needs: ClassVar = ("poles", "contact")

    breadth: float = setting(
        0.24, "A bar's breadth over the distance between its poles.", ge=0.02, le=2
    )
    width: float = setting(1.0, "Line weight. Lines scale with the bar.", ge=0, le=20)
    color: InkColor = setting("ink", "The ink of the outline and the letters.")
    north_color: InkColor = setting("accent", "The ink of the north half's hatching.")

    def draw(self, scene: Scene) -> list[Mark]:
        bars = zip(scene.snapshot["poles"], scene.snapshot["contact"].tolist(), strict=True)
        return [mark for poles, contact in bars for mark in self._bar(poles, contact, scene)]

    def _bar(self, poles: Floats, opacity: float, scene: Scene) -> list[Mark]:
        north, south = scene.view.points(poles)
        along = north - south
        across = np.array([-along[1], along[0]]) * self.breadth
        breadth, end = float(np.hypot(*across)), 0.5 + self.breadth / 2

        def place(*points: tuple[float, float]) -> Floats:
            """Page points, from shares of the pole separation along and of the breadth across."""
            return (north + south) / 2 + np.array(points) @ np.array([along, across])

        def lines(paths: list[Floats], weight: float, ink: str) -> Mark:
            starts, width = np.cumsum([0, *map(len, paths)]), weight * self.width * breadth
            return strokes(starts, np.vstack(paths), width, opacity, scene.inks.rgb(ink))

        corners = place((end, 0.5), (-end, 0.5), (-end, -0.5), (end, -0.5), (end, 0.5))
        hatched = max(0.5 - self.breadth / 2, 0.0)
        levels = (np.arange(_HATCHES) + 0.5) / _HATCHES - 0.5
        hatching = [place((0, level), (hatched, level)) for level in levels]
        marks = [
            Shape(Outline.of_polygons(corners), color.rgb(scene.paper_color), opacity),
            lines(hatching, 0.04, self.north_color),
            lines([corners, place((0, -0.5), (0, 0.5))], 0.035, self.color),
        ]
        face = Type(garamond(), 0.72 * breadth)
        for letter, (x, y) in (("N", north), ("S", south)):
            if outline := face.outline(letter, x, y + _CAP_HEIGHT * face.size / 2, align=0.5):
                marks.append(Shape(outline, scene.inks.rgb(self.color), opacity))
        return marks
