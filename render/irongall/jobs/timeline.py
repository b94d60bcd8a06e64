"""Serves any moment of a simulation, with the past that its layers want."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from irongall.core.history import History
from irongall.core.snapshot import Snapshot, State, Threshold, state_hash
from irongall.core.workers import Workers
from irongall.jobs.logbook import Logbook
from irongall.jobs.notebook import Notebook
from irongall.jobs.run import Run
from irongall.jobs.shelf import Saved, Shelf
from irongall.jobs.watch import Watch
from irongall.layers.layer import Layer, Recollection
from irongall.sims.system import System

# Times are rounded to this fraction of a step, so that 0.1 and 3 / 30 are the same moment.
_GRID = 1 << 20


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
        self._notebooks: dict[str, Notebook] = {}
        self._watch = Watch()
        self._overlaid: list[Timeline] = []
        self._adopt(plan, shared=-1)
        if shelf and (saved := shelf.latest_between(0, shelf.last_step)):
            self._watch.restore(saved.watch)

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
        position, notebooks = self._in_steps(time), self._notebooks.values()
        room = self._room_for_notes // max(len(notebooks), 1)
        lacking = {notebook: notebook.lacking(position, room) for notebook in notebooks}
        for stop in sorted({self.steps_to(time)}.union(*lacking.values())):
            yield from self._watch_to(stop)
            yield from self._run_to(stop)
            for notebook, steps in lacking.items():
                if stop in steps:
                    self._note(notebook, stop)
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
        pasts = {name: notebook.past(position) for name, notebook in self._notebooks.items()}
        crossings = {each: step / rate for each, step in self._watch.passed_by(last).items()}
        history = self.logbook.history(self._last_charted) if self._last_charted >= 0 else None
        overlaid = tuple(each.moment(time) for each in self._overlaid)
        time = position / rate
        snapshot = Snapshot(time, arrays, {}, system.sample(state, time))
        return Moment(snapshot, pasts, crossings, history, overlaid, self._spacing)

    def state(self, time: float) -> tuple[float, State]:
        """The last whole step at a time, and its own time."""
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
        return round(time * self._rate * _GRID) / _GRID

    def _run_to(self, step: int) -> Iterator[int]:
        logs = self.logs_always or self.logbook.length <= self._last_charted
        if logs and not self.logbook.length:
            self.logbook.offer(0, self._run.state(0))
        if self._shelf and (saved := self._shelf.latest_between(self._run.reached_by(step), step)):
            self._run.adopt(saved.step, saved.state)
        for reached in self._run.approach(step):
            if self._shelf and self._shelf.is_due:
                self._shelf.put(Saved(reached, self._run.state(reached), self._watch.saved()))
            if logs:
                self.logbook.offer(reached, self._run.state(reached))
            yield reached

    def _watch_to(self, last: int) -> Iterator[int]:
        while self._watch.next_step <= last:
            step = int(self._watch.next_step)
            yield from self._run_to(step)
            self._watch.look(step, self._run.system.measure(self._run.state(step)))

    def _note(self, notebook: Notebook, step: int) -> None:
        time = step / self._rate
        snapshot = Snapshot(time, self._run.system.export(self._run.state(step)), {})
        layer = notebook.layer.as_of(time)
        notebook.notes[step] = layer.remember(snapshot, self._spacing, self._workers)

    def _adopt(self, plan: Plan, shared: float) -> None:
        """What is known of steps up to `shared` still holds."""
        until = plan.charted_until
        self._spacing = plan.system.extent().spacing
        self._last_charted = max(self.steps_to(until), 1) if until else -1
        self._watch.change(plan.watched, shared)
        self._open_notebooks(plan.layers, shared)
        self._overlay(plan.overlaid)

    def _open_notebooks(self, layers: Mapping[str, Layer], shared: float) -> None:
        known = {each.layer.way_of_noting(): each.notes for each in self._notebooks.values()}
        self._notebooks = {}
        for name, layer in layers.items():
            if memory := layer.memory():
                earlier = known.get(layer.way_of_noting(), {})
                notes = {step: note for step, note in earlier.items() if step <= shared}
                self._notebooks[name] = Notebook(layer, memory, self._rate, notes)
        for name, notebook in self._notebooks.items():
            if not notebook.notes:
                self._note(notebook, 0)
            notebook.check_size(name)

    def _overlay(self, plans: tuple[Plan, ...]) -> None:
        if len(plans) == len(self._overlaid):
            for timeline, plan in zip(self._overlaid, plans, strict=True):
                timeline.revise(plan)
        else:
            room = self._room // 2 // max(len(plans), 1)
            self._overlaid = [Timeline(plan, self._workers, room) for plan in plans]
