"""When a run's measures first pass some thresholds."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from irongall.core.snapshot import Threshold
from irongall.kernels.arrays import Integers


class ThresholdTracker:
    """Records the step at which each threshold is first passed.

    Call `look` for each `next_step`, in order.
    """

    def __init__(self) -> None:
        self._thresholds: list[Threshold] = []
        self._passed: dict[Threshold, int] = {}
        self._awaited: dict[Threshold, int] = {}  # the first step not yet looked at

    @property
    def next_step(self) -> float:
        """The step whose measures it needs next. It is infinite once all thresholds are passed."""
        return min(self._awaited.values(), default=math.inf)

    @property
    def awaited_measures(self) -> set[str]:
        return {each.measure for each in self._awaited}

    def look(self, step: int, measures: Mapping[str, float | None]) -> None:
        """Test a step's measures against the thresholds that are waiting for that step."""
        for threshold in [each for each, first in self._awaited.items() if first == step]:
            if threshold.is_passed(measures):
                self._passed[threshold] = self._awaited.pop(threshold)
            else:
                self._awaited[threshold] += 1

    def passed_by(self, last: int) -> dict[Threshold, int]:
        """The thresholds passed by the step `last`, each with the step that passed it."""
        return {each: step for each, step in self._passed.items() if step <= last}

    def change(self, thresholds: Collection[Threshold], shared: float) -> None:
        """Track other thresholds from now on. What was seen up to the step `shared` still holds."""
        looked_to = self._awaited | self._passed
        self._thresholds = sorted(thresholds)
        self._passed = {
            each: step
            for each, step in self._passed.items()
            if each in thresholds and step <= shared
        }
        self._awaited = {
            each: int(min(looked_to.get(each, 0), shared + 1))
            for each in thresholds
            if each not in self._passed
        }

    def saved(self) -> Integers:
        """A row for each threshold: the step that passed it, and the next to look at; or -1."""
        rows = [(self._passed.get(t, -1), self._awaited.get(t, -1)) for t in self._thresholds]
        return np.array(rows, np.int64).reshape(-1, 2)

    def restore(self, saved: Integers) -> None:
        rows = dict(zip(self._thresholds, saved.tolist(), strict=True))
        self._passed = {each: step for each, (step, _) in rows.items() if step >= 0}
        self._awaited = {each: step for each, (_, step) in rows.items() if step >= 0}
