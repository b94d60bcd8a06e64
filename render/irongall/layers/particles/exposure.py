"""Many moments on one page, each a little smaller, or farther along, than the one after it."""

from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark, strokes
from irongall.core.memory import Memory
from irongall.core.settings import Point, setting
from irongall.core.snapshot import Snapshot, Subject
from irongall.kernels import chance
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel
from irongall.kernels.workers import Workers
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene

MAX_POINTS = 2_000_000  # In all the moments together. It bounds both the past and the marks.
_SAMPLES_PER_MOMENT = 3
_SPARE_TIME = 0.05  # Seconds, since the samples are rounded to whole steps.
_LINE, _DOT = 0.0011, 0.0016  # Page units, at a weight of 1.
_MOST_HALVINGS = 3
_LEAST_TOLERANCE = 6e-5  # Page units. Hairlines hide their corners.


class Exposure(Layer):
    """The present and many earlier moments: of a chain its curve, and of other things a dot each.

    Each moment keeps a fixed age, and so its place on the page. The motion flows through them.
    """

    needs: ClassVar = ()
    memory_settings: ClassVar = ("moments",)

    duration: float = setting(
        4.0, "The oldest moment's age.", unit="s", ge=0.02, le=600, fixed=True, usual=(0.5, 16)
    )
    moments: int = setting(120, "How many are drawn.", ge=2, le=2000, usual=(8, 400))
    shrink: float = setting(0.88, "The share of its size that the oldest has lost.", ge=-4, le=1)
    drift: Point = setting((0.0, 0.0), "How far the oldest has moved, in the world.")
    rotate: float = setting(
        0.0, "How far the oldest has turned.", unit="degrees", ge=-1e5, le=1e5, usual=(-180, 180)
    )
    tilt: float = setting(
        0.0, "Lays each moment back. With `drift`, they stack.", unit="degrees", ge=0, le=90
    )
    centered: bool = setting(False, "Draw each about its own middle, so that nothing wanders off.")
    fade: float = setting(0.0, "The share of its ink that the oldest has lost.", ge=0, le=1)
    width: float = setting(1.0, "Line weight.", ge=0, le=50, usual=(0.2, 4))
    swell: float = setting(0.8, "How much a chain's line thickens where beads crowd.", ge=0, le=3)
    color: InkColor = setting("ink", "The ink of the present.")
    old_color: InkColor = setting("accent", "The ink of the oldest moment.")
    opacity: float = setting(0.92, "How much the present hides.", ge=0, le=1)

    def memory(self) -> Memory:
        samples = _SAMPLES_PER_MOMENT * self.moments
        return Memory((self.duration + _SPARE_TIME) * (1 + 2 / samples), samples + 2)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        return self._kept_points(snapshot)

    def draw(self, scene: Scene) -> list[Mark]:
        oldness = np.linspace(1, 0, self.moments)
        figures = self._points_at_ages(scene, self.duration * oldness)
        if not figures.size:
            return []
        if self.centered:
            figures -= figures.mean(axis=1, keepdims=True)
        if _subject(scene.snapshot).is_loop:
            tolerance = max(scene.tolerance, _LEAST_TOLERANCE) / scene.view.scale
            loops = _smoothed(figures, tolerance, self._most_points(scene.snapshot))
            # Where the moments shrink their lines close up, so they are drawn finer.
            weight = _LINE * np.sqrt(0.35 + 0.65 * (1 - self.shrink * oldness))[:, None]
            weight = weight * _closed(_crowding(loops) ** self.swell) if self.swell else weight
            figures = _closed(loops)
            vertices = figures.shape[1]
        else:
            figures, vertices = np.repeat(figures, 2, axis=1), 2
            weight = np.array(_DOT)

        def at_each_vertex(values: Floats) -> Floats:
            return np.broadcast_to(values.astype(np.float32), figures.shape).ravel()

        age = oldness[:, None]
        lines = strokes(
            np.arange(0, figures.size + 1, vertices),
            scene.view.points(self._placed(figures, age)),
            at_each_vertex(self.width * weight),
            at_each_vertex(self.opacity * (1 - self.fade * age)),
        )
        return scene.inks.lay(lines, self.old_color, self.color, at_each_vertex(1 - age))

    def _most_points(self, snapshot: Snapshot) -> int:
        wanted = len(_subject(snapshot).points) * self.moments
        return int(MAX_POINTS * self.share_of_budget(wanted / MAX_POINTS))

    def _kept_points(self, snapshot: Snapshot) -> Floats:
        """The subject's points at one step, thinned to fit within MAX_POINTS."""
        points, is_loop = _subject(snapshot)
        most = self._most_points(snapshot) // self.moments
        if len(points) > most:
            # A curve is thinned evenly; a cloud at random, since it may be numbered by place.
            within = 0 if is_loop else chance.uniform(0, "exposure", most)
            points = points[((np.arange(most) + within) * (len(points) / most)).astype(int)]
        return np.array(points, np.float32)

    def _points_at_ages(self, scene: Scene, ages: Floats) -> Array:
        """(moments, points) places as complex numbers, blended from the steps on either side."""
        past = [each for each in reversed(scene.past) if each.age > 0]
        kept = [self._kept_points(scene.snapshot), *(each.note for each in past)]
        places = np.interp(ages, [0.0, *(each.age for each in past)], np.arange(len(kept)))
        newer, older = (
            np.stack([kept[int(index)] for index in rounded(places)])
            for rounded in (np.floor, np.ceil)
        )
        blend = newer + (older - newer) * (places % 1)[:, None, None]
        return blend[..., 0] + 1j * blend[..., 1]

    def _placed(self, figures: Array, oldness: Floats) -> Floats:
        """(moments x points, 2) world positions, with each moment shrunk, turned and moved."""
        turn = np.exp(1j * np.radians(self.rotate) * oldness)
        placed = figures * ((1 - self.shrink * oldness) * turn)
        placed.imag *= np.cos(np.radians(self.tilt))
        placed += complex(*self.drift) * oldness
        return placed.view(np.float64).reshape(-1, 2)


def _subject(snapshot: Snapshot) -> Subject:
    assert snapshot.subject
    return snapshot.subject


def _smoothed(loops: Array, tolerance: float, most_points: int) -> Array:
    """Halve the chords, by the cubic through four points, until their corners do not show."""
    for _ in range(_MOST_HALVINGS):
        finer, bulge = _halved(loops)
        if bulge < tolerance or 2 * loops.size > most_points:
            break
        loops = finer
    return loops


@kernel
def _halved(loops: Array) -> tuple[Array, float]:
    """The loops with a point amid each chord, and the farthest that any lies from its chord."""
    count, most = loops.shape[1], 0.0
    finer = np.empty((len(loops), 2 * count), np.complex128)
    for moment, loop in enumerate(loops):
        before, start, end = loop[-1], loop[0], loop[1 % count]
        for i in range(count):
            after = loop[i + 2 if i + 2 < count else (i + 2) % count]
            bulge = (start + end - before - after) * (1 / 16)
            finer[moment, 2 * i], finer[moment, 2 * i + 1] = start, (start + end) * 0.5 + bulge
            most = max(most, bulge.real * bulge.real + bulge.imag * bulge.imag)
            before, start, end = start, end, after
    return finer, np.sqrt(most)


def _closed(loops: Array) -> Array:
    return np.concatenate([loops, loops[:, :1]], axis=1)


def _crowding(loops: Array) -> Floats:
    """How crowded each point is: 1 at the usual gap, and up to 2 where the points meet."""
    gaps = np.abs(np.roll(loops, -1, axis=1) - np.roll(loops, 1, axis=1)) + 1e-30
    return 2 / (1 + (gaps / gaps.mean(axis=1, keepdims=True)) ** 2)
