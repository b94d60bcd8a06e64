"""The trails' parameters, what they remember, and how they fade."""

import functools
from typing import ClassVar

import numpy as np

from irongall.core.log import logger
from irongall.core.marks import Mark, strokes
from irongall.core.memory import Memory
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels import chance
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.workers import Workers
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.particles.coloring import Colored, KeepsInks
from irongall.layers.particles.trails.splines import Detail, splines

# These bound the past that is kept and the marks, whatever the count.
MAX_SAMPLES = 4_000_000
MAX_VERTICES = 8_000_000
_MOST_PIECES = 12
_SPARE_SAMPLES = 2  # Beyond the tail, so that one that leaves the window bends nothing in sight.
_SPARE_TIME = 0.05  # Seconds, since the samples are rounded to whole steps.
_LEAST_TOLERANCE = 6e-5  # Page units. Hairlines hide their corners.
_WIDTH = 0.2  # Spacings, at a weight of 1.
_TAIL = 0.25  # The share of its width that a trail has left as it vanishes.


class Trails(Colored):
    """Where each particle has been: a fading tail, or a long exposure."""

    needs: ClassVar = ("position",)
    memory_settings: ClassVar = ("share", "samples", "color_by")

    duration: float = setting(
        2.5, "How long a trail lasts.", unit="s", ge=0.02, le=600, fixed=True, usual=(0.1, 12)
    )
    fade: float = setting(1.0, "The share of it that fades; 0 is an even exposure.", ge=0, le=1)
    share: float = setting(1.0, "The share of particles that leave one.", gt=0, le=1, fixed=True)
    samples: int = setting(
        16, "About how many past steps it curves through.", ge=4, le=2000, usual=(4, 200)
    )
    width: float = setting(1.0, "Line weight. Lines scale with the spacing.", ge=0, le=50)
    color: InkColor = setting("ink", "The ink of a fresh trail.")
    old_color: InkColor = setting("wash", "The ink that it fades through.")
    opacity: float = setting(0.85, "How much one fresh trail hides.", ge=0, le=1)

    def memory(self) -> Memory:
        samples = self.samples + _SPARE_SAMPLES
        return Memory((self.duration + _SPARE_TIME) * samples / self.samples, samples)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        return self._kept_values(snapshot)

    def draw(self, scene: Scene) -> list[Mark]:
        view, past = scene.view, [each for each in scene.past if each.age > 0]
        history = [*(each.note for each in past), self._kept_values(scene.snapshot)]
        ages = np.array([*(each.age for each in past), 0.0])
        # Rounding the stride can add half as many samples again.
        most = int(MAX_VERTICES * self._share_of_budget(scene.snapshot))
        pieces = most // (len(history[0]) * (3 * self.samples // 2 + 2))
        tolerance = max(scene.tolerance, _LEAST_TOLERANCE) / view.scale
        detail = Detail(tolerance, min(max(pieces, 1), _MOST_PIECES))
        starts, value, age = splines(history, ages, self.duration, detail)

        youth = 1 - age / self.duration
        life = (youth / self.fade).clip(0, 1) if self.fade else np.ones_like(age)
        weight = self.width * _WIDTH * scene.spacing * view.scale
        width = weight * (_TAIL + (1 - _TAIL) * life)
        lines = strokes(starts, view.points(value[:, :2]), width, self.opacity * life * (2 - life))
        if not self.color_array:
            return scene.inks.lay(lines, self.old_color, self.color, 1.5 * life)
        if self.color_by != "species":
            return self.tinted(lines, self.colors(value[:, 2:], scene), scene)
        species = scene.snapshot["species"][self._chosen(scene.snapshot)]
        return self.tinted(lines, self.colors(np.repeat(species, np.diff(starts)), scene), scene)

    def _kept_values(self, snapshot: Snapshot) -> Floats:
        """(trails, 2) positions, and beside them any vector that colors the trail as it goes."""
        names = ("position", *(name for name in self.chosen_arrays() if name != "species"))
        chosen = self._chosen(snapshot)
        kept = [snapshot[name] for name in names]
        if len(chosen) < len(kept[0]):
            kept = [each.take(chosen, 0) for each in kept]
        return np.hstack(kept, dtype=np.float32)

    def _share_of_budget(self, snapshot: Snapshot) -> float:
        samples = len(snapshot["position"]) * self.share * self.samples
        return self.share_of_budget(samples / MAX_SAMPLES)

    def _chosen(self, snapshot: Snapshot) -> Integers:
        most = int(MAX_SAMPLES * self._share_of_budget(snapshot)) // self.samples
        return _choose(len(snapshot["position"]), self.share, most)


class TrailsInTrueInks(KeepsInks, Trails, revision=2):
    """Where each particle has been: a fading tail, or a long exposure."""


@functools.lru_cache(maxsize=4)
def _choose(count: int, share: float, most: int) -> Integers:
    """Pick the particles for trails at random, since they may be numbered by species or place."""
    wanted = max(round(count * share), 1)
    if wanted > most:
        logger.info(
            f"To bound memory, {most:,} particles of {count:,} leave trails. "
            "For more, lower the trails' samples."
        )
    order = np.argsort(chance.uniform(0, "trail", count), kind="stable")
    return np.sort(order[: min(wanted, most)])
