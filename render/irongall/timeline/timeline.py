"""Serves any moment of a simulation, with the past that its layers want."""

import copy
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from irongall.core.animation import Instant
from irongall.core.errors import Key
from irongall.core.history import History
from irongall.core.memory import Observer, PastStep
from irongall.core.snapshot import Snapshot, State, Threshold, state_hash
from irongall.kernels.workers import Workers
from irongall.timeline.checkpoints import Checkpoint, CheckpointStore
from irongall.timeline.layer_memory import LayerMemory
from irongall.timeline.measure_log import MeasureLog
from irongall.timeline.morph import Morphing
from irongall.timeline.named_runs import NamedRuns
from irongall.timeline.plan import Plan
from irongall.timeline.run import Run
from irongall.timeline.thresholds import ThresholdTracker

# Times are rounded to whole ticks, so that 0.1 and 3 / 30 are the same moment.
_TICKS_PER_STEP = 1 << 20
_STEPS_TO_SPARE = 4  # before a time that is wanted again, since a shutter opens a little earlier
_SHOTS_AT_ONCE = 2


@dataclass(frozen=True)
class Moment:
    """A snapshot together with the past that is needed to draw it."""

    snapshot: Snapshot  # between two steps, if the time is
    pasts: Mapping[Key, list[PastStep]]  # by observer
    crossings: Mapping[Threshold, float]  # the time at which each was first passed, if it has been
    history: History | None = None  # of the whole run, if a layer charts it
    runs: Mapping[Key, "Moment"] = field(default_factory=dict)  # those that are wanted, by name
    spacing: float = 1.0  # which may differ among them
    time: float = 0.0  # just as it was asked for
    before_morph: "Moment | None" = None  # when a morph began, if one has

    @property
    def instant(self) -> Instant | None:
        """The time that was asked for, if it had a place in a film."""
        return self.time if isinstance(self.time, Instant) else None

    def of_part(self, key: Key, run: Key) -> "Moment":
        """A figure's moment, from the run that serves it."""
        return self.runs[run] if key == run else self.runs[run]._seen_from(key)

    def _seen_from(self, within: Key) -> Self:
        """The moment with the pasts of only the observers under a key. See `Plan.also_serving`."""
        depth, before = len(within), self.before_morph
        return replace(
            self,
            pasts={key[depth:]: past for key, past in self.pasts.items() if key[:depth] == within},
            runs={name: each._seen_from(within) for name, each in self.runs.items()},
            before_morph=before and before._seen_from(within),
        )


def named_within(key: Key, values: Mapping[str, Any]) -> dict[str, Any]:
    """Some values of a figure or a shot, under such names as figures.0.energy."""
    return {".".join(map(str, (*key, name))): each for name, each in values.items()}


class Timeline:
    """Steps a system to any time, and gives the moment there.

    It keeps only two states and each observer's window, so ask for times in rising order. Given
    `budget_bytes`, it keeps so many bytes more, and any order is quick. It carries on from the
    work of a timeline that it is `like`, if that has the same physics.
    """

    def __init__(
        self,
        plan: Plan,
        workers: Workers,
        budget_bytes: int = 0,
        store: CheckpointStore | None = None,
        like: "Timeline | None" = None,
        *,
        is_branch: bool = False,
    ) -> None:
        self._is_branch = is_branch
        self._workers, self._budget_bytes, self._store = workers, budget_bytes, store
        own = budget_bytes // 2 if plan.runs else budget_bytes
        self._memory_budget = own // 8
        self._run = Run(plan.system, plan.seed, workers, own - self._memory_budget)
        self.measure_log = MeasureLog(plan.system, plan.seed, workers)
        self.logs_always = False  # and not only when a layer charts the measures
        self._memories: dict[Key, LayerMemory] = {}
        self._thresholds = ThresholdTracker()
        self._runs = NamedRuns[Timeline]()
        self.on_step: Callable[[int, State], object] = lambda step, state: None
        self._morphing: Morphing | None = None
        self._before_morph: Moment | None = None
        self._morph_from = self._lead_in_from = -1  # Steps whose states are set aside.
        self._set_aside: dict[int, State] = {}
        self._first_count: int | None = None  # of the particles of a user's system
        shared = self._carry_on_from(like, plan) if like else -1
        self._serve(plan, shared, like._runs.open if like else {})
        if store and (saved := store.latest_between(0, store.last_step)):
            self._thresholds.restore(saved.thresholds)

    def revise(self, plan: Plan) -> None:
        """Serve another plan, keeping whatever holds for both."""
        self.measure_log.change(plan.system, plan.seed)
        self._serve(plan, self._run.change(plan.system, plan.seed), {})

    def branch(self, plan: Plan) -> "Timeline":
        """A timeline for another plan, which shares the checkpoints of the runs that both have.

        It must not be used once this one has been revised.
        """
        return Timeline(plan, self._workers, self._budget_bytes // 4, like=self, is_branch=True)

    def has_physics_of(self, plan: Plan) -> bool:
        return self._plan.has_physics_of(plan)

    def work_to(self, time: float) -> int:
        """How many steps `approach` would yield from the start."""
        own = max(self.steps_to(time), self._last_charted)
        return own + sum(each.work_to(its_time) for _, each, its_time in self._each_run(time))

    def steps_to(self, time: float) -> int:
        """The last whole step at a time."""
        return math.floor(self._in_steps(time))

    def approach(self, time: float) -> Iterator[int]:
        """Do the work that a moment needs, yielding each step that is computed."""
        position, memories = self._in_steps(time), dict.fromkeys(self._memories.values())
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
        for name, each, its_time in self._each_run(time):
            with self._runs.naming(name):
                yield from each.approach(its_time)

    def moment(self, time: float) -> Moment:
        for _ in self.approach(time):
            pass
        system, position, last = self._run.system, self._in_steps(time), self.steps_to(time)
        state, arrays = self._run.state(last), self._arrays(position)
        rate = self._rate
        pasts = {name: memory.past(position) for name, memory in self._memories.items()}
        crossings = {each: step / rate for each, step in self._thresholds.passed_by(last).items()}
        history = self.measure_log.history(self._last_charted) if self._last_charted >= 0 else None
        runs = {}
        for name, each, its_time in self._each_run(time):
            with self._runs.naming(name):
                runs[name] = each.moment(its_time)
        samplers = system.sample(state, position / rate)
        if device := self._workers.device:
            samplers = system.on_device(samplers, device)
        samplers = self._morphing.samplers(samplers, position) if self._morphing else samplers
        snapshot = Snapshot(position / rate, arrays, {}, samplers, system.subject(arrays))
        before = self._before_morph
        return Moment(snapshot, pasts, crossings, history, runs, self._spacing, time, before)

    def lead_in(self) -> "Timeline":
        """A timeline with no morph, which goes on from any state that this has set aside."""
        timeline = Timeline(self._plan.without_morph(), self._workers)
        self._hand_lead_in_to(timeline)
        return timeline

    def parts(self, time: float) -> list[tuple[Key, "Timeline", float]]:
        """The figures or shots that show at a time, each with its timeline and its own time."""
        return [each for each in self._each_run(time) if self._plan.runs[each[0]].label]

    def adopt(self, step: int, state: State) -> None:
        """Take a state that an equal run has computed."""
        self._run.adopt(step, state)

    def least_bytes(self) -> int:
        """What it holds with no budget: two states and each observer's window, of every run."""
        state = sum(each.nbytes for each in self._run.state(0).values())
        windows = sum(memory.full_bytes for memory in set(self._memories.values()))
        return 2 * state + windows + sum(each.least_bytes() for each in self._runs.open.values())

    def state(self, time: float) -> tuple[float, State]:
        """The time and the state of the last whole step at a time.

        The states of figures and shots are in it too, under such names as figures.0.position.
        """
        reached, state = self.own_state(time)
        for name, each, its_time in self.parts(time):
            with self._runs.naming(name):
                state = {**state, **named_within(name, each.state(its_time)[1])}
        has_parts = any(each.label for each in self._plan.runs.values())
        return float(time) if has_parts else reached, state

    def snapshot(self, time: float) -> Snapshot:
        """The last whole step at a time, with its measures, and with those of any parts."""
        reached, state = self.state(time)
        own = self.own_snapshot(time)
        arrays, measures = dict(own.arrays), dict(own.measures)
        for name, each, its_time in self.parts(time):
            part = each.snapshot(its_time)
            arrays |= named_within(name, part.arrays)
            measures |= named_within(name, part.measures)
        if self._plan.runs:
            measures |= {"time": reached, "state_hash": state_hash(state)}
        return Snapshot(reached, arrays, measures, own.samplers)

    def own_snapshot(self, time: float) -> Snapshot:
        system, (reached, state) = self._run.system, self.own_state(time)
        measures = {"time": reached, **system.measure(state), "state_hash": state_hash(state)}
        return Snapshot(reached, self._run.exported(state), measures, system.sample(state, reached))

    def own_state(self, time: float) -> tuple[float, State]:
        step = self.steps_to(time)
        for _ in self._run_to(step):
            pass
        return step / self._rate, self._run.state(step)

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
            self.on_step(reached, self._run.state(reached))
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

    def _hand_lead_in_to(self, other: "Timeline") -> None:
        self._hand_over(self._lead_in_from, other._run)
        for name, each in other._runs.open.items():
            self._runs.open[name]._hand_lead_in_to(each)

    def _hand_over(self, step: int, run: Run) -> None:
        if step in self._set_aside:
            run.adopt(step, self._set_aside[step])

    def _arrays(self, position: float) -> State:
        arrays = self._run.arrays(position)
        if not (system := self._run.system).is_built_in():
            count = len(system.subject(arrays).points)
            if self._first_count is None:
                self._first_count = len(system.subject(self._run.arrays(0)).points)
            for observer in self._plan.observers.values():
                observer.check_arrays(arrays, (count, self._first_count))
        return self._morphing.arrays(arrays, position) if self._morphing else arrays

    def _remember(self, memory: LayerMemory, step: int) -> None:
        system, time = self._run.system, step / self._rate
        arrays = self._arrays(step)
        snapshot = Snapshot(time, arrays, {}, subject=system.subject(arrays))
        observer = memory.observer.as_of(time)
        memory.kept[step] = observer.remember(snapshot, self._spacing, self._workers)

    def _serve(self, plan: Plan, shared: float, like: Mapping[Key, "Timeline"]) -> None:
        """Set up for a plan. What is known of steps up to `shared` still holds."""
        self._plan, until = plan, plan.charted_until
        self._first_count = None
        self._plan_morph(plan)
        self._spacing = plan.system.extent().spacing
        self._last_charted = max(self.steps_to(until), 1) if until else -1
        system = plan.system
        self.measure_log.record([*system.charted_names(), *system.result_names(), *plan.charted])
        self._thresholds.change(plan.thresholds, shared)
        self._open_memories(plan.observers, shared)
        self._runs.change(plan.runs, self._open_run, like)

    def _plan_morph(self, plan: Plan) -> None:
        """Its earlier moments are this run's own, so states are set aside for them on the way."""
        self._morphing, self._before_morph, self._set_aside = None, None, {}
        self._morph_from = self._lead_in_from = -1
        if plan.morph and plan.system.can_morph:
            earlier = self._run if self._is_branch else Run(plan.system, plan.seed, self._workers)
            self._morphing = Morphing(plan.morph, earlier)
            self._morph_from, self._lead_in_from = (
                self.steps_to(time - plan.morph.period) - _STEPS_TO_SPARE
                for time in (plan.morph.begins, plan.morph.ends - plan.longest_memory)
            )

    def _open_memories(self, observers: Mapping[Key, Observer], shared: float) -> None:
        known = {each.observer.memory_key(): each.kept for each in self._memories.values()}
        # Equal ones are shared, as by a detail and its figure.
        alike: dict[object, LayerMemory] = {}
        self._memories = {}
        for key, observer in observers.items():
            if window := observer.memory():
                earlier = known.get(observer.memory_key(), {})
                kept = {step: each for step, each in earlier.items() if step <= shared}
                memory = LayerMemory(observer, window, self._rate, kept)
                self._memories[key] = alike.setdefault((observer.memory_key(), window), memory)
        for key, memory in self._memories.items():
            if not memory.kept:
                self._remember(memory, 0)
            memory.check_size(key)

    def _open_run(self, name: Key, plan: Plan, like: "Timeline | None") -> "Timeline":
        at_once = _SHOTS_AT_ONCE if plan.first_time is not None else len(self._plan.runs)
        store = self._store.for_run(name) if self._store and plan.label else None
        return Timeline(
            plan,
            self._workers,
            self._budget_bytes // 2 // at_once,
            store,
            like,
            is_branch=self._is_branch and plan.first_time is None,
        )

    def _carry_on_from(self, other: "Timeline", plan: Plan) -> float:
        """Take what holds of another's work. Returns the last step that the two share."""
        if not plan.has_physics_of(other._plan):
            return -1
        if self._is_branch:
            self._run = other._run
        else:
            self._run.take_states_of(other._run)
        self._thresholds = copy.deepcopy(other._thresholds)
        # What follows a signal is remembered differently at another place in a film.
        memories = other._memories.items()
        self._memories = {key: each for key, each in memories if not each.observer.is_animated}
        return self.steps_to(plan.morph.begins) if self._is_branch and plan.morph else math.inf

    def _each_run(self, time: float) -> list[tuple[Key, "Timeline", float]]:
        return self._runs.wanted(self._plan.times(time), self._open_run)
