"""The runs that a timeline holds besides its own: a sweep's, or those of figures or shots."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Generic, Protocol, TypeVar

from irongall.core.errors import BlowUp, Key, errors_within
from irongall.core.memory import check_shared_budget
from irongall.core.snapshot import State
from irongall.timeline.plan import Plan

_MOST_PREPARED = 4  # Shots to come that hold a head start, so that memory does not grow with them.
_SHUTTER = 0.1  # Seconds before a shot's first frame that may be wanted too.


class _Timeline(Protocol):
    on_step: Callable[[int, State], object]

    def revise(self, plan: Plan) -> None: ...

    def adopt(self, step: int, state: State) -> None: ...

    def least_bytes(self) -> int: ...


AnyTimeline = TypeVar("AnyTimeline", bound=_Timeline)
Opener = Callable[[Key, Plan, AnyTimeline | None], AnyTimeline]
"""Makes a run's timeline, given any other of the same physics to carry on from."""


@dataclass
class _HeadStart(Generic[AnyTimeline]):
    """What earlier shots of the same run have left for one that is to come."""

    first_step: int  # that it will need
    state: tuple[int, State] | None = None  # the last by then
    earlier: AnyTimeline | None = None  # with what its layers remember


class NamedRuns(Generic[AnyTimeline]):
    """Opens each run of a plan when it is wanted, and closes it when it no longer is.

    It is given an `opener` at each call, since to keep one would make a cycle with its timeline.
    """

    def __init__(self) -> None:
        self.open: dict[Key, AnyTimeline] = {}
        self._plans: Mapping[Key, Plan] = {}
        self._families: dict[Key, Key] = {}  # for each shot, the first with its physics
        self._head_starts: dict[Key, _HeadStart[AnyTimeline]] = {}

    def change(
        self,
        plans: Mapping[Key, Plan],
        opener: Opener[AnyTimeline],
        like: Mapping[Key, AnyTimeline],
    ) -> None:
        """Serve other plans. Those that are always wanted are opened now, within one budget."""
        earlier, self.open, self._plans = self.open, {}, plans
        self._head_starts = {}
        firsts: dict[str, Key] = {}
        self._families = {
            name: firsts.setdefault(repr((plan.seed, plan.system.physics_table())), name)
            for name, plan in plans.items()
            if plan.first_time is not None
        }
        held = 0
        for count, (name, plan) in enumerate(plans.items(), start=1):
            with self.naming(name):
                if name in earlier:
                    earlier[name].revise(plan)
                    self.open[name] = earlier[name]
                elif plan.first_time is None:
                    self.open[name] = opener(name, plan, like.get(name))
                held += self.open[name].least_bytes() if name in self.open else 0
            # A sweep's runs are alike, so the first tells of them all.
            check_shared_budget(name[:-1], held if plan.label else held * len(plans) // count)

    def wanted(
        self, times: Mapping[Key, float], opener: Opener[AnyTimeline]
    ) -> list[tuple[Key, AnyTimeline, float]]:
        """Each of some runs, with its timeline and its time. Any other shot is closed."""
        for name in [each for each in self.open if each in self._families and each not in times]:
            closed = self.open.pop(name)
            self._prepare_after(name, times)
            for later, start in self._head_starts.items():
                if self._families[later] == self._families[name]:
                    start.earlier = closed
        for name in (each for each in times if each not in self.open):
            with self.naming(name):
                self.open[name] = self._open_shot(name, opener)
            self._prepare_after(name, {})
        return [(name, self.open[name], time) for name, time in times.items()]

    @contextmanager
    def naming(self, name: Key) -> Iterator[None]:
        """Say in any error which figure or shot it comes from."""
        label = self._plans[name].label
        try:
            with errors_within(name if label else ()):
                yield
        except BlowUp as error:
            raise BlowUp(f"In {label}: {error}" if label else str(error)) from None

    def _open_shot(self, name: Key, opener: Opener[AnyTimeline]) -> AnyTimeline:
        family, start = self._families[name], self._head_starts.pop(name, _HeadStart(0))
        alike = (each for other, each in self.open.items() if self._families[other] == family)
        timeline = opener(name, self._plans[name], next(alike, start.earlier))
        if start.state:
            timeline.adopt(*start.state)
        timeline.on_step = partial(_offer, self._head_starts, self._families, family)
        return timeline

    def _prepare_after(self, name: Key, opening: Mapping[Key, float]) -> None:
        """Keep head starts for the next few shots whose runs have begun already, and no others."""
        coming = [each for each in self._families if each > name and each not in self.open]
        begun = [each for each in coming if self._families[each] <= name]
        kept = {*islice(begun, _MOST_PREPARED), *opening}
        for passed in self._head_starts.keys() - kept:
            del self._head_starts[passed]
        for later in kept - self._head_starts.keys() - self.open.keys():
            plan = self._plans[later]
            time = (plan.first_time or 0.0) - plan.longest_memory - _SHUTTER
            self._head_starts[later] = _HeadStart(math.floor(time * plan.system.steps_per_second))


def _offer(
    head_starts: Mapping[Key, _HeadStart[AnyTimeline]],
    families: Mapping[Key, Key],
    family: Key,
    step: int,
    state: State,
) -> None:
    """Give a state to each shot of a family that is to come, if it is the best start so far."""
    for name, start in head_starts.items():
        if families[name] == family and (start.state or (0,))[0] < step <= start.first_step:
            start.state = step, state
