"""The paths of a slime's agents, drawn in ink."""

import functools
from typing import ClassVar

import numpy as np

from irongall import plugin
from irongall.plugin import Array, setting
from irongall.slime.dish import MOST_SPECIES, STEPS_PER_SECOND
from irongall.slime.veins import species_inks

_MOST_VERTICES = 8_000_000
_SPARE = 4  # Samples beyond the tail, so that one that leaves the window bends nothing in sight.


class Tracks(plugin.Layer):
    """Where some of a slime's agents have lately been, as fine lines that taper at both ends."""

    needs: ClassVar = ("position", "species", "grid")

    count: int = setting(
        12_000, "The most agents that leave a track.", ge=1, le=400_000, usual=(500, 100_000)
    )
    duration: float = setting(
        0.6, "How long a track lasts.", unit="s", ge=0.05, le=60, fixed=True, usual=(0.1, 4)
    )
    samples: int = setting(
        9, "About how many past steps it curves through.", ge=2, le=200, usual=(3, 40)
    )
    width: float = setting(0.22, "Line weight.", unit="cells", ge=0, le=50, usual=(0.05, 1.5))
    color: plugin.InkColor = setting("ink", "The ink, if there is one species.")
    palette: tuple[plugin.InkColor, ...] = setting(
        (), "An ink for each of several species, in place of the theme's.", max_length=MOST_SPECIES
    )
    opacity: float = setting(0.6, "How much one track hides.", ge=0, le=1)

    def check(self) -> None:
        if self.count * self.samples > _MOST_VERTICES // 2:
            problem = f"this times samples must be at most {_MOST_VERTICES // 2:,}. Lower either."
            raise plugin.SettingError(("count",), problem)

    def memory(self) -> plugin.Memory:
        samples = round(self.duration / self._gap) + _SPARE + 1
        return plugin.Memory(samples * self._gap, samples)

    def remember(self, snapshot: plugin.Snapshot, spacing: float, workers: plugin.Workers) -> Array:
        return self._chosen(snapshot["position"])

    def draw(self, scene: plugin.Scene) -> list[plugin.Mark]:
        places = _unwrapped(np.stack([each.note for each in scene.past]), scene.snapshot["grid"])
        # A spline needs samples on both sides, so a track's head lags its agent by two.
        tail = self.duration / self._gap
        head = len(places) - 3 + scene.past[-1].age / self._gap
        pieces = min(round(tail * _pieces(scene)), _MOST_VERTICES // places.shape[1]) + 2
        along = np.linspace(0, 1, pieces)
        curves = np.einsum("ps,sac->apc", _spline(head - tail * (1 - along), len(places)), places)
        tracks = len(curves)
        width = self.width * scene.view.scale * np.sqrt(np.maximum(4 * along * (1 - along), 0.02))
        species, color = self._chosen(scene.snapshot["species"]), scene.inks.rgb(self.color)
        if species.any():
            color = np.repeat(
                species_inks(scene, self.palette, MOST_SPECIES)[species], pieces, axis=0
            )
        point = scene.view.points(curves.reshape(-1, 2))
        starts = pieces * np.arange(tracks + 1)
        return [plugin.strokes(starts, point, np.tile(width, tracks), self.opacity, color)]

    @property
    def _gap(self) -> float:
        """The seconds between samples, which are a whole number of steps apart."""
        return max(round(self.duration * STEPS_PER_SECOND / self.samples), 1) / STEPS_PER_SECOND

    def _chosen(self, rows: Array) -> Array:
        return rows[_evenly(len(rows), self.count)]


@functools.lru_cache(maxsize=4)
def _evenly(count: int, most: int) -> Array:
    return np.arange(min(count, most)) * count // min(count, most)


def _pieces(scene: plugin.Scene) -> float:
    """How many chords draw the curve between two samples. A large print needs more."""
    return float(np.clip(np.sqrt(0.5 * scene.view.scale / scene.tolerance), 1.5, 8))


def _unwrapped(places: Array, grid: Array) -> Array:
    """(samples, agents, 2) places, with no jump where one went over an edge of the grid."""
    laps = np.rint(np.diff(places, axis=0, append=places[-1:]) / grid)
    return places + grid * np.cumsum(laps[::-1], axis=0)[::-1]


def _spline(at: Array, samples: int) -> Array:
    """(len(at), samples) weights of the cubic B-spline, which irons out an agent's zigzag."""
    gap = np.abs(at[:, None] - np.arange(samples))
    weights = np.maximum(2 - gap, 0) ** 3 - 4 * np.maximum(1 - gap, 0) ** 3
    return weights / weights.sum(axis=1, keepdims=True)
