"""States of a long simulation, saved now and then so that an interrupted job need not repeat it."""

from time import perf_counter
from typing import NamedTuple

import numpy as np

from irongall.core.arrays import Integers
from irongall.core.log import logger
from irongall.core.snapshot import State, frozen
from irongall.jobs.workshop import Workshop

INTERVAL = 4.0  # Seconds of work between states, at the least.
_PATIENCE = 30  # And so many times as long as saving one takes.
_MOST = 8
_PREFIX = "state-"
_WATCH = "(thresholds)"  # Saved beside a state's own arrays.


class Saved(NamedTuple):
    step: int
    state: State
    watch: Integers  # what `Watch.saved` gave


class Shelf:
    """Each file holds plain arrays. Layers need the recent past, so older states are kept too."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop, self._due = workshop, perf_counter() + INTERVAL
        self._steps = sorted(int(name.removeprefix(_PREFIX)) for name in workshop.sealed(_PREFIX))

    @property
    def is_due(self) -> bool:
        return perf_counter() > self._due

    @property
    def last_step(self) -> int:
        return max(self._steps, default=0)

    def put(self, saved: Saved) -> None:
        step, state, watch = saved
        began, name = perf_counter(), f"{_PREFIX}{step}"
        if step > self.last_step:
            with (self._workshop.folder / name).open("wb") as file:
                np.savez(file, allow_pickle=False, **{**state, _WATCH: watch})
            self._workshop.seal(name)
            self._steps.append(step)
        if len(self._steps) > _MOST:
            self._forget(self._least_needed(step))
        self._due = perf_counter() + max(INTERVAL, _PATIENCE * (perf_counter() - began))

    def latest_between(self, reached: int, wanted: int) -> Saved | None:
        """The last sound state that is past one step, and not past another."""
        for step in [each for each in reversed(self._steps) if reached < each <= wanted]:
            name = f"{_PREFIX}{step}"
            if self._workshop.has(name):
                with np.load(self._workshop.folder / name, allow_pickle=False) as file:
                    arrays = dict(file)
                watch = arrays.pop(_WATCH)
                return Saved(step, frozen(arrays), watch)
            logger.info("A checkpoint is damaged, so that part is redone.")
            self._forget(step)
        return None

    def _least_needed(self, now: int) -> int:
        """The step whose neighbours are closest, for its age."""
        triples = zip([0, *self._steps], self._steps, self._steps[1:], strict=False)
        gaps = {step: (after - before) / (now - before + 1) for before, step, after in triples}
        return min(gaps, key=gaps.__getitem__)

    def _forget(self, step: int) -> None:
        self._steps.remove(step)
        self._workshop.discard(f"{_PREFIX}{step}")
