"""Where a following camera looks. It remembers as a layer does, and draws nothing."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from irongall.core.arrays import Floats
from irongall.core.errors import SettingError
from irongall.core.marks import Mark
from irongall.core.snapshot import Snapshot
from irongall.core.workers import Workers
from irongall.layers.layer import Layer, Memory, Recollection, Scene

NAME = "(camera)"  # No recipe can give a layer this name.
_SAMPLES = 24


class Follower(Layer):
    needs: ClassVar = ()

    array: str
    member: int | None
    lag: float

    def memory(self) -> Memory:
        return Memory(2 * self.lag, _SAMPLES)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        rows = snapshot[self.array]
        if self.member is not None and self.member >= len(rows):
            problem = f"there are only {len(rows):,}, from 0. Lower it."
            raise SettingError(("camera", "follow_only"), problem)
        rows = rows if self.member is None else rows[self.member : self.member + 1]
        return rows.reshape(-1, rows.shape[-1])[:, :2].mean(axis=0) if rows.size else np.zeros(2)

    def draw(self, scene: Scene) -> list[Mark]:
        return []

    def place(self, past: Sequence[Recollection]) -> Floats:
        """A step's weight rises from nothing and returns to it, so the camera never jerks."""
        ages, places = zip(*past, strict=True)
        weights = np.sin(np.pi * np.array(ages) / (2 * self.lag)) ** 2 + 1e-12
        return np.average(places, axis=0, weights=weights)
