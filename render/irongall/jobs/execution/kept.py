"""An artwork's timeline, kept from one call to the next so that any moment is quick to reach."""

import threading
import weakref
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from irongall.jobs.execution.context import JobOptions
from irongall.registry.plugins import registrations
from irongall.timeline.plan import Plan
from irongall.timeline.timeline import Timeline

BUDGET_BYTES = 256 << 20
MOST_KEPT = 4  # So that a list of many artworks holds no more than this many budgets.

_latest: deque[weakref.ref["KeptTimeline"]] = deque()
_latest_lock = threading.Lock()


class KeptTimeline:
    """Holds one timeline with its checkpoints, for as long as it is among the last few used."""

    def __init__(self, options: JobOptions) -> None:
        self._options, self._workers, self._lock = options, options.workers(), threading.RLock()
        self._timeline: Timeline | None = None
        self._registrations = registrations()

    @contextmanager
    def serving(self, plan: Plan, *, only_borrows: bool = False) -> Iterator[Timeline]:
        """The timeline, changed to serve a plan. One thread has it at a time.

        A plan that `only_borrows` its checkpoints leaves it as it is, with what layers remember.
        """
        with self._lock, self._workers:
            held = self.timeline
            if only_borrows and not plan.runs and held and held.has_physics_of(plan):
                self._mark_used()
                yield held.branch(plan)
                return
            self._timeline = None  # In case the plan is refused.
            if held:
                held.revise(plan)
            self._timeline = timeline = held or Timeline(plan, self._workers, BUDGET_BYTES)
            self._registrations = registrations()
            self._mark_used()
            yield timeline

    @property
    def timeline(self) -> Timeline | None:
        """The one that it holds, unless code has been registered since, which may differ."""
        return self._timeline if self._registrations == registrations() else None

    def __reduce__(self) -> tuple[Any, ...]:  # A copy for another process starts empty.
        return type(self), (self._options,)

    def _mark_used(self) -> None:
        with _latest_lock:
            others = [kept for each in _latest if (kept := each()) and kept is not self]
            for stale in others[MOST_KEPT - 1 :]:
                stale._timeline = None
            _latest.clear()
            _latest.extend(map(weakref.ref, [self, *others[: MOST_KEPT - 1]]))
