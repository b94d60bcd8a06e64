"""States of a long simulation, saved now and then so that an interrupted job need not repeat it."""

import logging
from time import perf_counter

import numpy as np

from irongall.core.snapshot import State, frozen
from irongall.jobs.workshop import Workshop

INTERVAL = 4.0  # Seconds of work between states, at the least.
_PATIENCE = 30  # And so many times as long as saving one takes.
_MOST = 8
_PREFIX = "state-"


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

    def put(self, step: int, state: State) -> None:
        began, name = perf_counter(), f"{_PREFIX}{step}"
        if step > self.last_step:
            with (self._workshop.folder / name).open("wb") as file:
                np.savez(file, allow_pickle=False, **state)
            self._workshop.seal(name)
            self._steps.append(step)
        if len(self._steps) > _MOST:  # Out goes the one whose neighbours are closest, for its age.
            gaps = zip([0, *self._steps], self._steps, self._steps[1:], strict=False)
            self._forget(min(gaps, key=lambda each: (each[2] - each[0]) / (step - each[0] + 1))[1])
        self._due = perf_counter() + max(INTERVAL, _PATIENCE * (perf_counter() - began))

    def latest_between(self, reached: int, wanted: int) -> tuple[int, State] | None:
        """The last sound state that is past one step, and not past another."""
        for step in [each for each in reversed(self._steps) if reached < each <= wanted]:
            if self._workshop.has(name := f"{_PREFIX}{step}"):
                with np.load(self._workshop.folder / name, allow_pickle=False) as arrays:
                    return step, frozen(dict(arrays))
            logging.getLogger("irongall").info("A checkpoint is damaged, so that part is redone.")
            self._forget(step)
        return None

    def _forget(self, step: int) -> None:
        self._steps.remove(step)
        self._workshop.discard(f"{_PREFIX}{step}")
