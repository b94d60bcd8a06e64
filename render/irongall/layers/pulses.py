"""Ink that runs along a layer's lines, in pulses that repeat exactly."""

import numpy as np

from irongall.core.marks import Mark, Strokes
from irongall.core.settings import MAX_TIME, Section, setting
from irongall.kernels.arrays import Floats
from irongall.layers.layer import Layer, Scene
from irongall.layers.mapped.vertices import segment_lengths, subdivided

_PIECES = 24  # That a pulse is drawn in, at least.
_TAIL, _HEAD = 2.0, 0.5  # A pulse is t^TAIL (1 - t)^HEAD from its tail to its head,
_MEAN = 16 / 105  # and this is its mean.
# Pulses by which lines are out of step, for each page unit that they are apart.
_SCATTER = (43.7, 61.3)


class Pulses(Section):
    """Swellings that run along each line. They go on while the simulation is held."""

    period: float = setting(
        2.0,
        "From one pulse to the next.",
        unit="s of film",
        ge=0.01,
        le=MAX_TIME,
        fixed=True,
        usual=(0.5, 8),
    )
    length: float = setting(
        0.2,
        "The same, along a line.",
        unit="shares of the page",
        ge=0.005,
        le=100,
        fixed=True,
        usual=(0.02, 1),
    )
    depth: float = setting(0.7, "From even lines (0) to bare between the pulses (1).", ge=0, le=1)
    backward: bool = setting(False, "Run against the flow.")

    def along(self, lines: Strokes, scene: Scene) -> Strokes:
        """Strokes with the same ink in all, gathered into pulses."""
        window, period = scene.page.outset(1.0), self.period
        if scene.loop_length:
            period = scene.loop_length / max(round(scene.loop_length / period), 1)
        lines = subdivided(lines, segment_lengths(lines, window) * (_PIECES / self.length))
        ends, counts = lines.starts[1:] - 1, np.diff(lines.starts)
        travelled = np.append(0, np.hypot(*np.diff(lines.point, axis=0).T).cumsum())
        # Counted back from a line's end, which moves less from frame to frame than its source does.
        origin = travelled[ends] / self.length + lines.point[ends] @ np.array(_SCATTER)
        place = travelled / self.length - np.repeat(origin, counts)
        t: Floats = ((-place if self.backward else place) - scene.film_time / period % 1) % 1
        swelling = 1 + self.depth * (t**_TAIL * (1 - t) ** _HEAD / _MEAN - 1)
        return lines._replace(width=(lines.width * swelling).astype(np.float32))


class Pulsing(Layer):
    """A layer of long lines, along which ink may run."""

    pulses: Pulses | None = setting(None, "Ink that runs along the lines, for a living still.")

    def draw_finished(self, scene: Scene) -> list[Mark]:
        marks = super().draw_finished(scene)
        if not self.pulses:
            return marks
        return [
            self.pulses.along(each, scene)
            if isinstance(each, Strokes) and len(each.point)
            else each
            for each in marks
        ]
