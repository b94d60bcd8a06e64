"""Where a camera looks when it follows its subject."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from irongall.core.errors import Key, SettingError
from irongall.core.memory import Memory, PastStep
from irongall.core.snapshot import Snapshot, State
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.recipe.tables.recipe import Recipe

CAMERA: Key = ("camera",)
_SAMPLES = 24


@dataclass(frozen=True)
class Follower:
    """An observer that averages the recent places of the subject."""

    array: str
    member: int | None
    lag: float
    is_animated: bool = False

    @classmethod
    def of(cls, recipe: Recipe) -> Self | None:
        """The follower of a recipe's camera, or None if it does not follow."""
        camera = recipe.camera
        return cls(recipe.sim.followed, camera.follow_only, camera.lag) if camera.follow else None

    def memory(self) -> Memory:
        return Memory(2 * self.lag, _SAMPLES)

    def memory_key(self) -> str:
        return repr(self)

    def as_of(self, time: float) -> Self:
        return self

    def check_arrays(self, arrays: State, counts: tuple[int, int]) -> None:
        pass

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        rows = snapshot[self.array]
        if self.member is not None and self.member >= len(rows):
            problem = f"there are only {len(rows):,}, from 0. Lower it."
            raise SettingError(("camera", "follow_only"), problem)
        rows = rows if self.member is None else rows[self.member : self.member + 1]
        return rows.reshape(-1, rows.shape[-1])[:, :2].mean(axis=0) if rows.size else np.zeros(2)

    def place(self, past: Sequence[PastStep]) -> Floats:
        """The mean recent place. Weights rise from nothing and return, so it never jerks."""
        ages, places = zip(*past, strict=True)
        weights = np.sin(np.pi * np.array(ages) / (2 * self.lag)) ** 2 + 1e-12
        return np.average(places, axis=0, weights=weights)
