"""Serves any moment of a simulation, with the past that its layers want."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from irongall.core.animation import Instant
from irongall.core.errors import Key
from irongall.core.history import History
from irongall.core.memory import Observer, PastStep, check_shared_budget
from irongall.core.snapshot import Snapshot, State, Threshold, state_hash
from irongall.kernels.workers import Workers
from irongall.sims.system import System
from irongall.timeline.checkpoints import Checkpoint, CheckpointStore
from irongall.timeline.layer_memory import LayerMemory
from irongall.timeline.measure_log import MeasureLog
from irongall.timeline.morph import Morph, Morphing
from irongall.timeline.run import Run
from irongall.timeline.thresholds import ThresholdTracker

# Times are rounded to whole ticks, so that 0.1 and 3 / 30 are the same moment.
_TICKS_PER_STEP = 1 << 20
_STEPS_TO_SPARE = 4  # before a time that is wanted again, since a shutter opens a little earlier


@dataclass(frozen=True)
class Moment:
    """A snapshot together with the past that is needed to draw it."""

    snapshot: Snapshot  # between two steps, if the time is
    pasts: Mapping[Key, list[PastStep]]  # by observer
    crossings: Mapping[Threshold, float]  # the time at which each was first passed, if it has been
    history: History | None = None  # of the whole run, if a layer charts it
    overlaid: tuple["Moment", ...] = ()  # of a sweep's runs
    spacing: float = 1.0  # which may differ among them
    instant: Instant | None = None  # the time that was asked for, if it had a place in a film
    before_morph: "Moment | None" = None  # when a morph began, if one has


class Plan(NamedTuple):
    """What a timeline is to serve."""

    system: System
    seed: int
    observers: Mapping[Key, Observer] = MappingProxyType({})  # each by the key of its table
    thresholds: Collection[Threshold] = ()
    charted_until: float | None = None
    overlaid: tuple["Plan", ...] = ()
    charted: Collection[str] = ()  # the measures to log, besides the system's own choice
    key: Key = ()  # of what asks for this run, if it is overlaid
    morph: Morph | None = None


class Timeline:
    """Steps a system to any time, and gives the moment there.

    It keeps only two states and each observer's window, so ask for times in rising order. Given
    `budget_bytes`, it keeps so many bytes more, and any order is quick.
    """

    def __init__(
        self,
        plan: Plan,
        workers: Workers,
        budget_bytes: int = 0,
        store: CheckpointStore | None = None,
    ) -> None:
        self._workers, self._budget_bytes, self._store = workers, budget_bytes, store
        own = budget_bytes // 2 if plan.overlaid else budget_bytes
        self._memory_budget = own // 8
        self._run = Run(plan.system, plan.seed, workers, own - self._memory_budget)
        self.measure_log = MeasureLog(plan.system, plan.seed, workers)
        self.logs_always = False  # and not only when a layer charts the measures
        self._memories: dict[Key, LayerMemory] = {}
        self._thresholds = ThresholdTracker()
        self._overlaid: list[Timeline] = []
        self._morphing: Morphing | None = None
        self._before_morph: Moment | None = None
        self._morph_from = self._lead_in_from = -1  # Steps whose states are set aside.
        self._set_aside: dict[int, State] = {}
        self._adopt(plan, shared=-1)
        if store and (saved := store.latest_between(0, store.last_step)):
            self._thresholds.restore(saved.thresholds)

    def revise(self, plan: Plan) -> None:
        """Serve another plan, keeping whatever holds for both."""
        self.measure_log.change(plan.system, plan.seed)
        self._adopt(plan, self._run.change(plan.system, plan.seed))

    def work_to(self, time: float) -> int:
        """How many steps `approach` would yield from the start."""
        own = max(self.steps_to(time), self._last_charted)
        return own + sum(each.work_to(time) for each in self._overlaid)

    def steps_to(self, time: float) -> int:
        """The last whole step at a time."""
        return math.floor(self._in_steps(time))

    def approach(self, time: float) -> Iterator[int]:
        """Do the work that a moment needs, yielding each step that is computed."""
        position, memories = self._in_steps(time), self._memories.values()
        if self._morphing and not self._before_morph and position > self._morphing.first_step:
            yield from self._begin_morph(self._morphing)
        budget_bytes = self._memory_budget // max(len(memories), 1)
        lacking = {memory: memory.lacking(position, budget_bytes) for memory in memories}
        for stop in sorted({self.steps_to(time)}.union(*lacking.values())):
            yield from self._track_thresholds_to(stop)
            yield from self._run_to(stop)
            for memory, steps in lacking.items():
                if stop in steps:
                    self._remember(memory, stop)
        yield from self.measure_log.extend(self._last_charted)
        for each in self._overlaid:
            yield from each.approach(time)

    def moment(self, time: float) -> Moment:
        for _ in self.approach(time):
            pass
        system, position, last = self._run.system, self._in_steps(time), self.steps_to(time)
        state, arrays = self._run.state(last), self._arrays(position)
        rate = self._rate
        pasts = {name: memory.past(position) for name, memory in self._memories.items()}
        crossings = {each: step / rate for each, step in self._thresholds.passed_by(last).items()}
        history = self.measure_log.history(self._last_charted) if self._last_charted >= 0 else None
        overlaid = tuple(each.moment(time) for each in self._overlaid)
        samplers = system.sample(state, position / rate)
        samplers = self._morphing.samplers(samplers, position) if self._morphing else samplers
        snapshot = Snapshot(position / rate, arrays, {}, samplers, system.subject(arrays))
        before = self._before_morph
        instant = time if isinstance(time, Instant) else None
        return Moment(snapshot, pasts, crossings, history, overlaid, self._spacing, instant, before)

    def lead_in(self) -> "Timeline":
        """A timeline with no morph, which goes on from any state that this has set aside."""
        timeline = Timeline(self._plan._replace(morph=None, overlaid=()), self._workers)
        timeline._overlaid = [each.lead_in() for each in self._overlaid]
        self._hand_over(self._lead_in_from, timeline._run)
        return timeline

    def state(self, time: float) -> tuple[float, State]:
        """The time and the state of the last whole step at a time."""
        step = self.steps_to(time)
        for _ in self._run_to(step):
            pass
        return step / self._rate, self._run.state(step)

    def snapshot(self, time: float) -> Snapshot:
        """The last whole step at a time, with its measures."""
        system, (reached, state) = self._run.system, self.state(time)
        measures = {"time": reached, **system.measure(state), "state_hash": state_hash(state)}
        return Snapshot(reached, system.export(state), measures, system.sample(state, reached))

    @property
    def _rate(self) -> int:
        return self._run.system.steps_per_second

    def _in_steps(self, time: float) -> float:
        return round(time * self._rate * _TICKS_PER_STEP) / _TICKS_PER_STEP

    def _run_to(self, step: int) -> Iterator[int]:
        logs = self.logs_always or self.measure_log.length <= self._last_charted
        if logs and not self.measure_log.length:
            self.measure_log.offer(0, self._run.state(0))
        if self._store and (saved := self._store.latest_between(self._run.reached_by(step), step)):
            self._run.adopt(saved.step, saved.state)
        for reached in self._run.approach(step):
            if self._store and self._store.is_due:
                self._store.put(
                    Checkpoint(reached, self._run.state(reached), self._thresholds.saved())
                )
            if reached in (self._morph_from, self._lead_in_from):
                self._set_aside[reached] = self._run.state(reached)
            if logs:
                self.measure_log.offer(reached, self._run.state(reached))
            yield reached

    def _track_thresholds_to(self, last: int) -> Iterator[int]:
        while self._thresholds.next_step <= last:
            step = int(self._thresholds.next_step)
            yield from self._run_to(step)
            names = self._thresholds.awaited_measures
            self._thresholds.look(step, self._run.system.measure_some(self._run.state(step), names))

    def _begin_morph(self, morphing: Morphing) -> Iterator[int]:
        time = morphing.first_step / self._rate
        yield from self.approach(time)
        self._before_morph = self.moment(time)
        self._hand_over(self._morph_from, morphing.earlier)
        morphing.pair(self._before_morph.snapshot.arrays)

    def _hand_over(self, step: int, run: Run) -> None:
        if step in self._set_aside:
            run.adopt(step, self._set_aside[step])

    def _arrays(self, position: float) -> State:
        arrays = self._run.arrays(position)
        return self._morphing.arrays(arrays, position) if self._morphing else arrays

    def _remember(self, memory: LayerMemory, step: int) -> None:
        system, time = self._run.system, step / self._rate
        arrays = self._arrays(step)
        snapshot = Snapshot(time, arrays, {}, subject=system.subject(arrays))
        observer = memory.observer.as_of(time)
        memory.kept[step] = observer.remember(snapshot, self._spacing, self._workers)

    def _adopt(self, plan: Plan, shared: float) -> None:
        """Set up for a plan. What is known of steps up to `shared` still holds."""
        self._plan, until = plan, plan.charted_until
        self._plan_morph(plan)
        self._spacing = plan.system.extent().spacing
        self._last_charted = max(self.steps_to(until), 1) if until else -1
        system = plan.system
        self.measure_log.record([*system.charted_names(), *system.result_names(), *plan.charted])
        self._thresholds.change(plan.thresholds, shared)
        self._open_memories(plan.observers, shared)
        self._overlay(plan.overlaid)

    def _plan_morph(self, plan: Plan) -> None:
        """Its earlier moments are this run's own, so states are set aside for them on the way."""
        self._morphing, self._before_morph, self._set_aside = None, None, {}
        self._morph_from = self._lead_in_from = -1
        if plan.morph:
            self._morphing = Morphing(plan.morph, Run(plan.system, plan.seed, self._workers))
            windows = (each.memory() for each in plan.observers.values())
            longest = max((each.seconds for each in windows if each), default=0.0)
            self._morph_from, self._lead_in_from = (
                self.steps_to(time - plan.morph.period) - _STEPS_TO_SPARE
                for time in (plan.morph.begins, plan.morph.ends - longest)
            )

    def _open_memories(self, observers: Mapping[Key, Observer], shared: float) -> None:
        known = {each.observer.memory_key(): each.kept for each in self._memories.values()}
        self._memories = {}
        for key, observer in observers.items():
            if window := observer.memory():
                earlier = known.get(observer.memory_key(), {})
                kept = {step: each for step, each in earlier.items() if step <= shared}
                self._memories[key] = LayerMemory(observer, window, self._rate, kept)
        for key, memory in self._memories.items():
            if not memory.kept:
                self._remember(memory, 0)
            memory.check_size(key)

    def _overlay(self, plans: tuple[Plan, ...]) -> None:
        budget_bytes, held = self._budget_bytes // 2 // max(len(plans), 1), 0
        earlier = self._overlaid if len(plans) == len(self._overlaid) else []
        self._overlaid = []
        for count, plan in enumerate(plans, start=1):
            timeline = (
                earlier[count - 1] if earlier else Timeline(plan, self._workers, budget_bytes)
            )
            if earlier:
                timeline.revise(plan)
            held += timeline._least_bytes()
            check_shared_budget(plan.key, held * len(plans) // count)
            self._overlaid.append(timeline)

    def _least_bytes(self) -> int:
        """What it holds with no budget: two states, and each observer's window."""
        state = sum(each.nbytes for each in self._run.state(0).values())
        return 2 * state + sum(memory.full_bytes for memory in self._memories.values())
