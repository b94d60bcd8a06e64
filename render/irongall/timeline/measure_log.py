"""A run's measures, written down step by step."""

from collections.abc import Iterable, Iterator

import numpy as np

from irongall.core.history import MAX_CHARTED_STEPS, History
from irongall.core.snapshot import State
from irongall.kernels.workers import Workers
from irongall.sims.system import System
from irongall.timeline.run import Run


class MeasureLog:
    """Records a run's measures at every step.

    It takes the states that another run passes, and runs ahead by itself when it must.
    """

    def __init__(self, system: System, seed: int, workers: Workers) -> None:
        self._run = Run(system, seed, workers)
        self._names: tuple[str, ...] = ()
        self._rows = np.empty((0, 0))
        self.length = 0  # in steps
        self._history: History | None = None

    def change(self, system: System, seed: int) -> None:
        """Log another system or seed from now on, keeping the steps that the two share."""
        self.length = int(min(self.length, self._run.change(system, seed) + 1))
        if not self.length:
            self._names = ()
        if self._history and len(self._history.time) > self.length:
            self._history = None

    def record(self, names: Iterable[str]) -> None:
        """Log these measures too. If one is new, the log starts again."""
        if new := tuple(name for name in dict.fromkeys(names) if name not in self._names):
            self._names, self.length, self._history = self._names + new, 0, None

    def offer(self, step: int, state: State) -> None:
        """Record a state's measures if its step is the next one, and otherwise ignore it."""
        if step == self.length <= MAX_CHARTED_STEPS:
            self._run.adopt(step, state)
            found = self._run.system.measure_some(state, self._names)
            measures = np.array([found.get(name) for name in self._names], float)
            if not step:
                self._rows = np.empty((1024, len(measures)))
            if step == len(self._rows):
                self._rows = np.vstack([self._rows, self._rows])
            self._rows[step] = measures
            self.length += 1

    def extend(self, last: int) -> Iterator[int]:
        """Simulate and record up to a step, yielding each step that is computed."""
        while (step := self.length) <= min(last, MAX_CHARTED_STEPS):
            yield from self._run.approach(max(step - 1, 0))  # Only if it has lost its place.
            self.offer(step, self._run.state(step))
            yield step

    def history(self, last: int) -> History:
        """The measures of steps 0 to `last`, so far. It is the same object until they change."""
        system, count = self._run.system, min(self.length, last + 1)
        if self._history is None or len(self._history.time) != count:
            values = dict(zip(self._names, self._rows[:count].T.copy(), strict=False))
            legends = {name: system.legend(name) for name in system.measure_names()}
            time = np.arange(count) / system.steps_per_second
            self._history = History(time, values, legends, system.charted_names())
        return self._history
