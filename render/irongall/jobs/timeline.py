"""Serves any moment of a simulation, with the past that its layers want."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from irongall.core.arrays import Integers
from irongall.core.errors import SettingError
from irongall.core.history import History
from irongall.core.snapshot import Snapshot, State, Threshold, state_hash
from irongall.core.workers import Workers
from irongall.jobs.logbook import Logbook
from irongall.jobs.run import Run
from irongall.jobs.shelf import Shelf
from irongall.layers.layer import Layer, Recollection
from irongall.sims.system import System

# Times are rounded to this fraction of a step, so that 0.1 and 3 / 30 are the same moment.
_GRID = 1 << 20
MAX_REMEMBERED_BYTES = 512 << 20  # By each layer.
_LEAST_NOTE_BYTES = 1000
_WATCH = "(thresholds)"  # Saved beside a state's own arrays.


@dataclass(frozen=True)
class Moment:
    snapshot: Snapshot  # between two steps, if the time is
    pasts: Mapping[str, list[Recollection]]  # by layer
    crossings: Mapping[Threshold, float]  # the time at which each was first passed, if it has been
    history: History | None = None  # of the whole run, if a layer charts it
    overlaid: tuple["Moment", ...] = ()  # of a sweep's runs
    spacing: float = 1.0  # which may differ among them


class Plan(NamedTuple):
    """What a timeline is to serve."""

    system: System
    seed: int
    layers: Mapping[str, Layer] = MappingProxyType({})
    watched: Collection[Threshold] = ()
    charted_until: float | None = None
    overlaid: tuple["Plan", ...] = ()


class Timeline:
    """It keeps two states, and each layer's notes on its window, so ask for times in rising order.

    Given `room`, it keeps so many bytes more, and any order is quick.
    """

    def __init__(
        self, plan: Plan, workers: Workers, room: int = 0, shelf: Shelf | None = None
    ) -> None:
        self._workers, self._room, self._shelf = workers, room, shelf
        own = room // 2 if plan.overlaid else room
        self._room_for_notes = own // 8
        self._run = Run(plan.system, plan.seed, workers, own - self._room_for_notes)
        self.logbook = Logbook(plan.system, plan.seed, workers)
        self.logs_always = False  # and not only when a layer charts the measures
        self._layers: dict[str, Layer] = {}
        self._notes: dict[str, dict[int, Any]] = {}
        self._crossings: dict[Threshold, int] = {}
        self._unwatched: dict[Threshold, int] = {}  # the first step not yet looked at
        self._overlaid: list[Timeline] = []
        self._adopt(plan, shared=-1)
        self._watched = sorted(plan.watched)
        if shelf and (saved := shelf.latest_between(0, shelf.last_step)):
            for threshold, (crossed, unwatched) in zip(
                self._watched, saved[1][_WATCH].tolist(), strict=True
            ):
                del self._unwatched[threshold]
                (self._crossings if crossed >= 0 else self._unwatched)[threshold] = max(
                    crossed, unwatched
                )

    def revise(self, plan: Plan) -> None:
        """Serve another plan, keeping whatever holds for both."""
        self.logbook.change(plan.system, plan.seed)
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
        lacking = {name: self._steps_to_note(name, time) for name in self._layers}
        for stop in sorted({self.steps_to(time)}.union(*lacking.values())):
            while (step := min(self._unwatched.values(), default=stop + 1)) <= stop:
                yield from self._run_to(step)
                self._watch(step)
            yield from self._run_to(stop)
            for name, layer in self._layers.items():
                if stop in lacking[name]:
                    self._notes[name][stop] = self._remember(layer, stop)
        yield from self.logbook.extend(self._last_charted)
        for each in self._overlaid:
            yield from each.approach(time)

    def moment(self, time: float) -> Moment:
        for _ in self.approach(time):
            pass
        system, position, last = self._run.system, self._in_steps(time), self.steps_to(time)
        state = self._run.state(last)
        arrays = system.export(state)
        if share := position - last:
            following = system.export(self._run.state(last + 1))
            blends = system.exports
            arrays = {name: blends[name](arrays[name], following[name], share) for name in arrays}
        rate = self._rate
        pasts = {
            name: [
                Recollection((position - step) / rate, self._notes[name][source])
                for step, source in self._window(layer, time).items()
            ]
            for name, layer in self._layers.items()
        }
        crossings = {each: step / rate for each, step in self._crossings.items() if step <= last}
        history = self.logbook.history(self._last_charted) if self._last_charted >= 0 else None
        overlaid = tuple(each.moment(time) for each in self._overlaid)
        time = position / rate
        snapshot = Snapshot(time, arrays, {}, system.sample(state, time))
        return Moment(snapshot, pasts, crossings, history, overlaid, self._spacing)

    def state(self, time: float) -> tuple[float, State]:
        """The last whole step at a time, and its own time."""
        for _ in self._run_to(step := self.steps_to(time)):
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
        return round(time * self._rate * _GRID) / _GRID

    def _run_to(self, step: int) -> Iterator[int]:
        logs = self.logs_always or self.logbook.length <= self._last_charted
        if logs and not self.logbook.length:
            self.logbook.offer(0, self._run.state(0))
        if self._shelf and (saved := self._shelf.latest_between(self._run.reached_by(step), step)):
            self._run.adopt(saved[0], {name: a for name, a in saved[1].items() if name != _WATCH})
        for reached in self._run.approach(step):
            if self._shelf and self._shelf.is_due:
                self._shelf.put(reached, {**self._run.state(reached), _WATCH: self._watching()})
            if logs:
                self.logbook.offer(reached, self._run.state(reached))
            yield reached

    def _watching(self) -> Integers:
        """For each threshold, the step at which it was passed, or else the next to look at."""
        rows = [
            (self._crossings.get(each, -1), self._unwatched.get(each, -1)) for each in self._watched
        ]
        return np.array(rows, np.int64).reshape(-1, 2)

    def _adopt(self, plan: Plan, shared: float) -> None:
        """What is known of steps up to `shared` still holds."""
        layers, watched, until = plan.layers, plan.watched, plan.charted_until
        self._spacing = plan.system.extent().spacing
        self._last_charted = max(self.steps_to(until), 1) if until else -1
        if len(plan.overlaid) == len(self._overlaid):
            for timeline, each in zip(self._overlaid, plan.overlaid, strict=True):
                timeline.revise(each)
        else:
            room = self._room // 2 // max(len(plan.overlaid), 1)
            self._overlaid = [Timeline(each, self._workers, room) for each in plan.overlaid]
        known = {each.way_of_noting(): self._notes[name] for name, each in self._layers.items()}
        self._layers = {name: layer for name, layer in layers.items() if layer.memory()}
        self._notes = {
            name: {
                n: note for n, note in known.get(each.way_of_noting(), {}).items() if n <= shared
            }
            for name, each in self._layers.items()
        }
        looked_to = self._unwatched | self._crossings
        self._crossings = {t: n for t, n in self._crossings.items() if t in watched and n <= shared}
        self._unwatched = {
            each: int(min(looked_to.get(each, 0), shared + 1))
            for each in watched
            if each not in self._crossings
        }
        for name, layer in self._layers.items():
            self._check_room(name, layer)

    def _check_room(self, name: str, layer: Layer) -> None:
        if not self._notes[name]:
            self._notes[name][0] = self._remember(layer, 0)
        needed = self._note_bytes(name) * len(self._window(layer, 0))
        if needed > MAX_REMEMBERED_BYTES:
            raise SettingError(
                ("style", "layers", name),
                f"this would remember {needed >> 20:,} MiB of the past, and the limit is "
                f"{MAX_REMEMBERED_BYTES >> 20}. Shorten it, or lower the count.",
            )

    def _note_bytes(self, name: str) -> int:
        return getattr(next(iter(self._notes[name].values()), None), "nbytes", 0)

    def _steps_to_note(self, name: str, time: float) -> set[int]:
        """The steps of a layer's window that it has no note of. Makes room for them."""
        wanted, notes = set(self._window(self._layers[name], time).values()), self._notes[name]
        each = max(self._note_bytes(name), _LEAST_NOTE_BYTES)
        spare = self._room_for_notes // len(self._layers) // each
        if len(notes) > spare:
            unwanted = [step for step in notes if step not in wanted]
            for step in unwanted[: max(len(unwanted) - spare, 0)]:
                del notes[step]
        return wanted - notes.keys()

    def _watch(self, step: int) -> None:
        measures = self._run.system.measure(self._run.state(step))
        for threshold in [each for each, first in self._unwatched.items() if first == step]:
            self._unwatched[threshold] += 1
            if threshold.is_passed(measures):
                self._crossings[threshold] = step
                del self._unwatched[threshold]

    def _window(self, layer: Layer, time: float) -> dict[int, int]:
        """The steps that a layer recalls at a time, each with the step that stands for it.

        They are multiples of one stride, whatever the frames. Before step 0 the world stood still.
        """
        memory = layer.memory()
        assert memory
        span, position = memory.seconds * self._rate, self._in_steps(time)
        stride = max(round(span / memory.samples), 1)
        first = (math.floor((position - span) / stride) + 1) * stride
        return {step: max(step, 0) for step in range(first, math.floor(position) + 1, stride)}

    def _remember(self, layer: Layer, step: int) -> Any:
        system, time = self._run.system, step / self._rate
        snapshot = Snapshot(time, system.export(self._run.state(step)), {})
        return layer.as_of(time).remember(snapshot, self._spacing, self._workers)
