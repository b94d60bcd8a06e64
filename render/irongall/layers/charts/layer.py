"""The charts' parameters, and the curves on them."""

import functools
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import BeforeValidator

from irongall.core import color
from irongall.core.history import History, envelope
from irongall.core.marks import Mark
from irongall.core.page import Box
from irongall.core.settings import MAX_TIME, setting
from irongall.core.snapshot import Legend
from irongall.kernels.arrays import Floats
from irongall.layers.charts.panels import RULE, Panel, Panels
from irongall.layers.inks import InkColor
from irongall.layers.layer import Charted, Layer, Scene
from irongall.layers.primitives import dots, polylines

EM = 0.0185  # Page units, at a size of 1.
_COLUMNS = 2500  # Of a curve: finer than a line is wide, on any sheet.
_INSET = 0.022
_TIME = Legend("time", "s")

Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: (v,) if isinstance(v, str) else v)]


class Chart(Layer):
    """Measures against time, beside the picture. What is still to come is faint."""

    needs: ClassVar = ()

    measures: Names = setting(
        (), "Which to chart. By default the system's own choice.", max_length=24
    )
    side: Literal["auto", "left", "right", "top", "bottom"] = setting(
        "auto", 'Where they go; "auto" is the right of a wide frame and the foot of a tall one.'
    )
    share: float = setting(
        0.45,
        "How much of the frame they take; all, if nothing else is drawn.",
        ge=0.1,
        le=0.9,
        fixed=True,
    )
    until: float | None = setting(
        None,
        "The end of the time axis. By default the film's or the poster's.",
        unit="s",
        gt=0,
        le=MAX_TIME,
        fixed=True,
    )
    size: float = setting(1.0, "Scales the type.", ge=0.2, le=5, fixed=True)
    width: float = setting(1.0, "Line weight.", ge=0, le=20)
    color: InkColor = setting("ink", "The ink of the curves.")
    future: float = setting(0.2, "How much a curve hides ahead of the playhead.", ge=0, le=1)
    playhead_color: InkColor = setting("accent", "The ink of the playhead.")

    def charts(self, end: float) -> Charted:
        return Charted(self.measures, self.until or end)

    def divide(self, frame: Box, *, is_alone: bool) -> tuple[Box, Box]:
        if is_alone:
            return frame, frame
        left, top, width, height = frame
        auto_side = "right" if width > height else "bottom"
        side = auto_side if self.side == "auto" else self.side
        first = self.share if side in ("left", "top") else 1 - self.share
        if side in ("left", "right"):
            cut = first * width
            parts = Box(left, top, cut, height), Box(left + cut, top, width - cut, height)
        else:
            cut = first * height
            parts = Box(left, top, width, cut), Box(left, top + cut, width, height - cut)
        return parts if side in ("left", "top") else parts[::-1]

    def draw(self, scene: Scene) -> list[Mark]:
        histories = tuple(history for history, _ in scene.histories)
        names = self.measures or histories[0].charted
        panels, curves = _lay_out(histories, names, scene.view.frame, self.size * EM, self.until)
        time, weight = scene.snapshot.time, self.width * 1.5 * RULE * panels.em
        marks = panels.axis_marks(scene.inks.rgb("ink"))
        for panel, runs in zip(panels.panels, curves, strict=True):
            for (x, y), (_, ink) in zip(runs, scene.histories, strict=True):
                rgb = color.rgb(ink) if ink else scene.inks.rgb(self.color)
                marks += self._curve(panel, x, y, time, weight, rgb)
            if time < panel.x.high:
                marks += self._playhead(panel, runs, time, weight, scene)
        return marks

    def _curve(
        self, panel: Panel, x: Floats, y: Floats, time: float, weight: float, ink: Floats
    ) -> list[Mark]:
        if time >= x[-1]:
            return [panel.curve(x, y, weight, 1.0, ink)]
        cut, now = int(np.searchsorted(x, time)), np.interp(time, x, y)
        x, y = np.insert(x, cut, time), np.insert(y, cut, now)
        ahead = panel.curve(x[cut:], y[cut:], weight, self.future, ink)
        return [ahead, panel.curve(x[: cut + 1], y[: cut + 1], weight, 1.0, ink)]

    def _playhead(
        self,
        panel: Panel,
        runs: list[tuple[Floats, Floats]],
        time: float,
        weight: float,
        scene: Scene,
    ) -> list[Mark]:
        ink = scene.inks.rgb(self.playhead_color)
        rule = panel.points(time, np.array([panel.y.low, panel.y.high]))
        values = np.array([np.interp(time, x, y) for x, y in runs])
        points = panel.points(time, values[np.isfinite(values)])
        return [polylines(rule[None], 0.7 * weight, ink), dots(points, 5 * weight, ink)]


@functools.lru_cache(maxsize=4)
def _lay_out(
    histories: tuple[History, ...],
    names: tuple[str, ...],
    frame: Box,
    em: float,
    until: float | None,
) -> tuple[Panels, list[list[tuple[Floats, Floats]]]]:
    """The panels and the curves on each, which are the same for every frame of a film."""
    time, legends = histories[0].time, histories[0].legends
    count = max(int(np.searchsorted(time, until or np.inf, side="right")), 2)
    lacking = np.full(count, np.nan)

    def curve(run: History, name: str) -> tuple[Floats, Floats]:
        return envelope(time[:count], run.values.get(name, lacking)[:count], _COLUMNS)

    curves = [[curve(run, name) for run in histories] for name in names]
    series = [
        (legends.get(name, Legend(name)), np.concatenate([y for _, y in runs]))
        for name, runs in zip(names, curves, strict=True)
    ]
    inset = min(_INSET, frame.width / 10, frame.height / 10)
    return Panels(frame.outset(-inset), em, time[:count], _TIME, series), curves
