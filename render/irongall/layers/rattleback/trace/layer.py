"""The trace of the axis tip or of the contact, in one ink before the reversal and another after."""

from typing import ClassVar, Literal

import numpy as np

from irongall.core.marks import Mark, strokes
from irongall.core.memory import EVERY_STEP, Memory
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.pulses import Pulsing
from irongall.layers.rattleback.trace.curve import smooth_curve

_COLUMNS = {"tip": [1, 2], "table": [3, 4], "hull": [5, 6]}  # Of the array "trace"; 0 is time.
_RADIUS = 1.08  # Of the picture, in spacings.
_LINE = 0.00085  # Page units, at a weight of 1.
_FADING = 0.15  # The last share of its life, over which the line fades away.
_LOOP = 240  # Samples in about one loop of the line.
_FULL_SPEED = 0.02  # Spacings a sample, on a loop that fills the picture.
_TINY = 1e-12


class Trace(Pulsing):
    """The line that a point of the rattleback draws, changing ink at the reversal."""

    needs: ClassVar = ("trace", "reversal_time")
    # It gives a low and a high row that hold all of "trace" so far, and that change smoothly.
    needs_samplers: ClassVar = ("bounds",)
    memory_settings: ClassVar = ()

    of: Literal["tip", "table", "hull"] = setting(
        "tip", "The tip of the axis from above, or the contact point on the table or on the hull."
    )
    radius: float | None = setting(
        None,
        "From the middle of the picture to its edge: in meters, or for the tip in degrees of tilt. "
        "By default the picture widens to hold the trace.",
        ge=1e-9,
        le=90,
        geometric=True,
        usual=(0.01, 8),
    )
    stretch: float | None = setting(
        None,
        "How much y is magnified over x. By default 1; but the trace on the hull, which is a "
        "sliver, is widened to fill the picture.",
        ge=1e-3,
        le=1e4,
        usual=(1, 100),
    )
    duration: float = setting(
        10.0, "How long the line lasts.", unit="s", ge=0.05, le=120, fixed=True, usual=(0.2, 20)
    )
    width: float = setting(1.0, "Line weight.", ge=0, le=50)
    swell: float = setting(0.7, "How much heavier the line is where it is slow.", ge=0, le=1)
    opacity: float = setting(0.95, "How much the line hides.", ge=0, le=1)
    color: InkColor = setting("ink", "The ink before the reversal.")
    reversed_color: InkColor = setting("accent", "The ink after it.")

    def memory(self) -> Memory:
        return Memory(self.duration, EVERY_STEP)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        return snapshot["trace"].copy()

    def draw(self, scene: Scene) -> list[Mark]:
        now, samples = scene.snapshot.time, _samples(scene)
        if len(samples) < 3:
            return []
        times, indices = samples[:, 0], np.arange(len(samples))
        world = self._framed(samples[:, _COLUMNS[self.of]], scene)
        end = float(np.interp(now, times, indices))
        point, places = smooth_curve(scene.view.points(world), end, scene.tolerance)
        time = np.interp(places, indices, times)

        weights = np.interp(places, indices, self._weights(world / scene.spacing))
        width = self.width * _LINE * weights
        opacity = self.opacity * ((1 - (now - time) / self.duration) / _FADING).clip(0, 1)
        reversal = float(scene.snapshot["reversal_time"][0])
        change = int(np.searchsorted(time, reversal)) if reversal >= 0 else len(time)
        parts = ((slice(change + 1), self.color), (slice(change, None), self.reversed_color))
        marks: list[Mark] = []
        for part, ink in parts:
            count = len(time[part])
            if count > 1:
                line = strokes(np.array([0, count]), point[part], width[part], opacity[part])
                marks.append(scene.inks.lay_one(line, ink))
        return marks

    def _framed(self, points: Floats, scene: Scene) -> Floats:
        """The points as world positions, scaled so that the trace fills the default view."""
        middle, half = np.zeros(2), np.ones(2)
        stretch = self.stretch if self.of == "hull" else self.stretch or 1.0
        if self.radius is None or stretch is None:
            low, high = scene.snapshot.samplers["bounds"]()[:, _COLUMNS[self.of]]
            if self.radius is None and self.of == "table":  # The body may wander off.
                middle = (low + high) / 2
            half = np.maximum(np.maximum(high - middle, middle - low), _TINY)
        magnified = np.array([1, stretch or half[0] / half[1]])
        if self.radius is None:
            radius = (half * magnified).max()
        else:
            radius = np.sin(np.radians(self.radius)) if self.of == "tip" else self.radius
        return (points - middle) * magnified * (_RADIUS * scene.spacing / radius)

    def _weights(self, points: Floats) -> Floats:
        """Line weights like a pen's: fine where fast, full at turns, and finer as loops shrink."""
        squared_speed = _slope(points[:, 0]) ** 2 + _slope(points[:, 1]) ** 2
        usual = _trailing_mean(_trailing_mean(squared_speed)) + _TINY
        slowness = 1 / (1 + (squared_speed / usual) ** 2)
        size = np.minimum(0.3 + (usual / _FULL_SPEED**2) ** 0.25, 1.2)
        return size * (1 + self.swell * (2.2 * slowness - 0.9))


def _slope(values: Floats) -> Floats:
    """`np.gradient`, without the set-up that costs more than the work on a short line."""
    first, last = values[1:2] - values[:1], values[-1:] - values[-2:-1]
    return np.concatenate([first, (values[2:] - values[:-2]) / 2, last])


def _trailing_mean(values: Floats) -> Floats:
    totals = values.cumsum()
    totals[_LOOP:] = totals[_LOOP:] - totals[:-_LOOP]
    return totals / np.minimum(np.arange(1, len(values) + 1), _LOOP)


def _samples(scene: Scene) -> Floats:
    """The trace's rows, once each and in order, from the window's start to this step's end."""
    since_launch = scene.snapshot.time + 1e-6
    earlier = [note for age, note in scene.past if age < since_launch]
    samples = np.concatenate([*earlier, scene.snapshot["trace"]])
    latest = np.maximum.accumulate(samples[:, 0])
    return samples[np.diff(latest, prepend=-1) > 0]
