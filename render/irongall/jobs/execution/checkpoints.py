"""States of a long simulation, saved now and then so that an interrupted job need not repeat it."""

from time import perf_counter

import numpy as np

from irongall.core.errors import Key
from irongall.core.log import logger
from irongall.core.snapshot import frozen
from irongall.jobs.execution.work_dir import WorkDir
from irongall.timeline.checkpoints import Checkpoint

INTERVAL = 4.0  # Seconds of work between states, at the least.
_PATIENCE = 30  # And so many times as long as saving one takes.
_MOST_CHECKPOINTS = 8
_PREFIX = "state-"
_THRESHOLDS = "(thresholds)"  # Saved beside a state's own arrays.


class DiskCheckpoints:
    """Saves checkpoints in a work folder, each as a file of plain arrays.

    Layers need the recent past, so older states are kept too.
    """

    def __init__(self, work_dir: WorkDir, run: str = "") -> None:
        self._work_dir, self._run, self._prefix = work_dir, run, f"{run}{_PREFIX}"
        self._due = perf_counter() + INTERVAL
        saved = work_dir.done_names(self._prefix)
        self._steps = sorted(int(name.removeprefix(self._prefix)) for name in saved)

    def for_run(self, name: Key) -> "DiskCheckpoints":
        return DiskCheckpoints(self._work_dir, self._run + "".join(f"{part}-" for part in name))

    @property
    def is_due(self) -> bool:
        return perf_counter() > self._due

    @property
    def last_step(self) -> int:
        return max(self._steps, default=0)

    def put(self, saved: Checkpoint) -> None:
        step, state, thresholds = saved
        began, name = perf_counter(), f"{self._prefix}{step}"
        if step > self.last_step:
            with (self._work_dir.folder / name).open("wb") as file:
                np.savez(file, allow_pickle=False, **{**state, _THRESHOLDS: thresholds})
            self._work_dir.mark_done(name)
            self._steps.append(step)
        if len(self._steps) > _MOST_CHECKPOINTS:
            self._forget(self._least_needed(step))
        self._due = perf_counter() + max(INTERVAL, _PATIENCE * (perf_counter() - began))

    def latest_between(self, reached: int, wanted: int) -> Checkpoint | None:
        """The last sound state that is past one step, and not past another."""
        for step in [each for each in reversed(self._steps) if reached < each <= wanted]:
            name = f"{self._prefix}{step}"
            if self._work_dir.has(name):
                with np.load(self._work_dir.folder / name, allow_pickle=False) as file:
                    arrays = dict(file)
                thresholds = arrays.pop(_THRESHOLDS)
                return Checkpoint(step, frozen(arrays), thresholds)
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
        self._work_dir.discard(f"{self._prefix}{step}")
