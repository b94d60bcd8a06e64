"""Small charts on a card in a corner of the picture."""

import math
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike

from irongall.core import color
from irongall.core.marks import Mark, Outline, Shape
from irongall.core.memory import EVERY_STEP, Memory
from irongall.core.page import Box
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.layers.charts.scales import power_of_ten
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.layers.primitives import polylines
from irongall.lettering.fonts import garamond
from irongall.lettering.shaping import Type

Corner = Literal["top-left", "top-right", "bottom-left", "bottom-right"]

_EM, _INSET = 0.0165, 0.022  # Page units, at a size of 1.
_RULE = 0.045  # Ems.
_TICK_STRIDES = (0.2, 1, 2, 5, 10, 20, 50, 100, 200)  # Seconds.


class _Card:
    """Collects marks in ems, from its top left corner."""

    def __init__(
        self, scene: Scene, corner: Corner, size: float, ems: tuple[float, float], title: str
    ) -> None:
        frame, (width, height) = scene.view.frame, ems
        # A chart of many bars shrinks, so that it never leaves the picture.
        self._em = min(size * _EM, 0.9 * frame.width / width, 0.9 * frame.height / height)
        spare = np.array([frame.width, frame.height]) - self._em * np.array(ems)
        inset = np.minimum(_INSET, spare / 2)
        is_far_side = ["right" in corner, "bottom" in corner]
        self._origin = np.array(frame[:2]) + np.where(is_far_side, spare - inset, inset)
        self._ink = scene.inks.rgb("ink")
        self.marks: list[Mark] = []
        self.fill(Box(0, 0, width, height), scene.paper_color)
        self.line([(0, 0), (width, 0), (width, height), (0, height), (0, 0)])
        self.write(title, width / 2, 1.6, 0.5, small_caps=True)

    def place(self, points: ArrayLike) -> Floats:
        return self._origin + self._em * np.array(points, np.float64)

    def fill(self, box: Box, ink: str) -> None:
        left, top = self.place(box[:2])
        placed = Box(left, top, self._em * box.width, self._em * box.height)
        self.marks.append(Shape(Outline.of_box(placed), color.rgb(ink)))

    def line(self, points: ArrayLike, weight: float = 1.0, ink: Floats | None = None) -> None:
        rgb = self._ink if ink is None else ink
        self.marks.append(polylines(self.place(points)[None], weight * _RULE * self._em, rgb))

    def write(
        self, text: str, x: float, baseline: float, align: float, *, small_caps: bool = False
    ) -> None:
        if small_caps:
            face = Type(garamond(), self._em, small_caps=True, tracking=0.05)
        else:
            face = Type(garamond(), 0.9 * self._em)
        x, baseline = self.place((x, baseline)).tolist()
        if outline := face.outline(text, x, baseline, align):
            self.marks.append(Shape(outline, self._ink))


class Shares(Layer):
    """A bar for each basin's share of the table, with a tick at an even share."""

    needs: ClassVar = ()
    needs_samplers: ClassVar = ("basins",)

    corner: Corner = setting("bottom-right", "Where the chart lies.")
    size: float = setting(1.0, "Scales it.", ge=0.1, le=10)

    def draw(self, scene: Scene) -> list[Mark]:
        shares = scene.snapshot.samplers["basins"].shares().tolist()
        if not shares:
            return []
        top, row, left, bottom = 2.5, 1.3, 1.0, 2.5 + 1.3 * len(shares)
        card = _Card(scene, self.corner, self.size, (13.5, bottom + 0.6), "Shares of the table")
        scale = 8.6 / max(*shares, 0.5)
        inks = scene.inks.series(len(shares))
        for index, share in enumerate(shares):
            card.fill(Box(left, top + row * index, share * scale, 0.85), inks[index])
            card.write(f"{share:.1%}", 12.6, top + row * index + 0.7, 1.0)
        card.line([(left, top - 0.3), (left, bottom - 0.15)])
        even = left + scale / len(shares)
        card.line([(even, top - 0.3), (even, bottom - 0.15)], 0.5)
        return card.marks


class Separation(Layer):
    """The gap between the first bob and its twin against time, on a logarithmic scale."""

    needs: ClassVar = ("bob", "twin")
    memory_settings: ClassVar = ()

    corner: Corner = setting("bottom-right", "Where the chart lies.")
    size: float = setting(1.0, "Scales it.", ge=0.1, le=10)
    duration: float = setting(30.0, "The time that it spans.", unit="s", ge=1, le=600, fixed=True)
    smallest: int = setting(-5, "The power of ten at its foot.", ge=-16, le=0)
    color: InkColor = setting("twin", "The ink of the curve.")

    def memory(self) -> Memory:
        return Memory(self.duration, EVERY_STEP)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> float:
        return _gap(snapshot)

    def draw(self, scene: Scene) -> list[Mark]:
        time, plot, largest = scene.snapshot.time, Box(3.0, 2.6, 13.0, 7.0), 1
        card = _Card(scene, self.corner, self.size, (17.3, 11.6), "Distance between the twins")
        begins, foot = max(time - self.duration, 0.0), plot.top + plot.height
        decades = largest - self.smallest

        def place(when: Floats | float, decade: Floats | float) -> Floats:
            x = plot.left + plot.width * (np.asarray(when) - begins) / self.duration
            y = foot - plot.height * (np.asarray(decade) - self.smallest) / decades
            return np.stack(np.broadcast_arrays(x, y), axis=-1)

        card.line([plot[:2], (plot.left, foot), (plot.left + plot.width, foot)])
        for decade in range(0, self.smallest - 1, -max(decades // 3, 1)):
            x, y = place(begins, decade).tolist()
            card.line([(x, y), (x - 0.3, y)])
            card.write(power_of_ten(decade) if decade else "1", x - 0.5, y + 0.25, 1.0)
        stride = next(each for each in _TICK_STRIDES if self.duration / each <= 4)
        for tick in range(math.ceil(begins / stride), int((begins + self.duration) / stride) + 1):
            x, y = place(tick * stride, self.smallest).tolist()
            card.line([(x, y), (x, y + 0.3)])
            card.write(f"{tick * stride:g}{'' if tick else ' s'}", x, y + 1.25, 0.5)

        lived = [each for each in scene.past if each.age < time + 1e-6]
        ages, gaps = np.array([*lived, (0.0, _gap(scene.snapshot))]).T
        curve = place(time - ages, np.log10(np.clip(gaps, 10.0**self.smallest, 10.0**largest)))
        card.line(np.vstack([curve, curve[-1:]]), 1.8, scene.inks.rgb(self.color))
        return card.marks


def _gap(snapshot: Snapshot) -> float:
    return float(np.linalg.norm(snapshot["bob"][:1, :2] - snapshot["twin"][:1, :2]))
