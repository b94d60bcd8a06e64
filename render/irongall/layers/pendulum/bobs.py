"""Bobs in motion: the paths of a few, and the long exposure of a swarm."""

from typing import ClassVar

import numpy as np

from irongall.core import color
from irongall.core.marks import Mark, strokes
from irongall.core.memory import EVERY_STEP, Memory
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.layers.pendulum.trajectories import bobs_and_twins, path_of, trajectories
from irongall.layers.primitives import circles, dots

_LINE, _BOB = 0.0024, 0.013  # Page units, at a weight of 1.
_HAIR = 0.0005
_LEAST_TOLERANCE = 1.5e-4  # Page units. Faint hairlines hide their corners.
_FADING = 0.25  # The last share of its life, over which a path fades away.


class BobPaths(Layer):
    """Each bob with the path behind it, heavier where it was slow, as a pen's would be."""

    needs: ClassVar = ("bob", "twin", "release_time")
    memory_settings: ClassVar = ()

    duration: float = setting(60.0, "How long a path lasts.", unit="s", ge=0.05, le=600, fixed=True)
    width: float = setting(1.0, "Line weight.", ge=0, le=50)
    color: InkColor = setting("ink", "The ink of a bob.")
    twin: bool = setting(False, "Draw each bob's twin too.")
    twin_color: InkColor = setting("twin", "The ink of a twin.")
    opacity: float = setting(0.92, "How much a path hides.", ge=0, le=1)

    def memory(self) -> Memory:
        return Memory(self.duration, EVERY_STEP)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        return bobs_and_twins(snapshot)

    def draw(self, scene: Scene) -> list[Mark]:
        marks: list[Mark] = []
        for bob, released in enumerate(scene.snapshot["release_time"].tolist()):
            since = scene.snapshot.time - released
            if since >= 0:
                if self.twin:
                    marks += self._bob(scene, bob, since, is_twin=True)
                marks += self._bob(scene, bob, since, is_twin=False)
        return marks

    def _bob(self, scene: Scene, bob: int, since: float, *, is_twin: bool) -> list[Mark]:
        path = path_of(scene, bob, scene.view, scene.tolerance, is_twin=is_twin)
        weight = self.width * _LINE * (0.4 + 1 / (1.2 + path.speed**2))
        opacity = self.opacity * np.minimum((1 - path.age / self.duration) / _FADING, 1)
        ink, size = scene.inks.rgb(self.twin_color if is_twin else self.color), self.width * _BOB
        marks: list[Mark] = [strokes(path.starts, path.point, weight, opacity, ink)]
        if since < self.duration:  # A ring marks where it was let go.
            ring = circles(path.point[:1], size, self.width * _LINE / 2, ink)
            marks.append(ring._replace(opacity=ring.opacity * np.float32(opacity[0])))
        halo = dots(path.point[-1:], 1.3 * size, color.rgb(scene.paper_color))
        return [*marks, halo, dots(path.point[-1:], size, ink)]


class SwarmPaths(Layer):
    """The swarm as a camera with its shutter open would see it."""

    needs: ClassVar = ("swarm",)
    memory_settings: ClassVar = ()

    duration: float = setting(
        6.0, "How long the shutter is open.", unit="s", ge=0.05, le=600, fixed=True
    )
    width: float = setting(1.0, "Line weight.", ge=0, le=50)
    opacity: float = setting(0.12, "How much one fresh path hides.", ge=0, le=1)
    color: InkColor = setting("ink", "The ink of a slow bob.")
    fast_color: InkColor = setting("wash", "The ink of a fast one.")

    def memory(self) -> Memory:
        return Memory(self.duration, EVERY_STEP)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        return snapshot["swarm"].copy()

    def draw(self, scene: Scene) -> list[Mark]:
        past = [each for each in scene.past if each.age < scene.snapshot.time + 1e-6]
        tolerance = max(scene.tolerance, _LEAST_TOLERANCE)
        paths = trajectories(past, scene.snapshot["swarm"], scene.view, tolerance)
        # A slow bob dwells, and so darkens.
        slowness = 1 / (1 + (paths.speed / (1.6 * scene.spacing)) ** 2)
        opacity = self.opacity * (0.35 + 0.65 * slowness) * (1 - (paths.age / self.duration) ** 2)
        lines = strokes(paths.starts, paths.point, self.width * _HAIR, opacity)
        return scene.inks.lay(lines, self.fast_color, self.color, 1.5 * slowness)
