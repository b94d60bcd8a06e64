"""Runs a simulation forward, and serves any moment of it with the past that its layers want."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from irongall.core.errors import SettingError
from irongall.core.snapshot import Snapshot, State, Threshold, frozen, state_hash
from irongall.core.workers import Workers
from irongall.layers.layer import Layer, Recollection
from irongall.sims.system import System

# Times are rounded to this fraction of a step, so that 0.1 and 3 / 30 are the same moment.
_GRID = 1 << 20
MAX_REMEMBERED_BYTES = 512 << 20  # By each layer.


@dataclass(frozen=True)
class Moment:
    snapshot: Snapshot  # between two steps, if the time is
    pasts: Mapping[str, list[Recollection]]  # by layer
    crossings: Mapping[Threshold, float]  # the time at which each was first passed, if it has been


class Timeline:
    """Ask for times in rising order. It keeps two states, and each layer's notes on its window."""

    def __init__(
        self,
        system: System,
        seed: int,
        workers: Workers,
        layers: Mapping[str, Layer] | None = None,
        watched: Collection[Threshold] = (),
    ) -> None:
        self._system, self._workers = system, workers
        self._rate = system.steps_per_second
        self._layers = {name: layer for name, layer in (layers or {}).items() if layer.memory()}
        self._notes: dict[str, dict[int, Any]] = {name: {} for name in self._layers}
        self._step = 0
        self._states = {0: frozen(system.begin(seed, workers))}
        self._watched = watched
        self._crossings: dict[Threshold, float] = {}
        self._watch()
        for name, layer in self._layers.items():
            self._check_room(name, layer)

    def steps_to(self, time: float) -> int:
        """The last whole step at a time."""
        return math.floor(self._in_steps(time))

    def approach(self, time: float) -> Iterator[int]:
        """Step up to a time, yielding each step reached, and noting those that it will recall."""
        wanted = {name: set(self._window(name, time).values()) for name in self._layers}
        for name, notes in self._notes.items():
            self._notes[name] = {step: notes[step] for step in wanted[name] & notes.keys()}
        while True:
            for name, notes in self._notes.items():
                if self._step in wanted[name] and self._step not in notes:
                    notes[self._step] = self._remember(self._layers[name])
            if self._step >= self.steps_to(time):
                return
            self._states = {self._step + 1: self._following()}
            self._step += 1
            self._watch()
            yield self._step

    def moment(self, time: float) -> Moment:
        self._go_to(time)
        position = self._in_steps(time)
        arrays = self._system.export(self._states[self._step])
        if share := position - self._step:
            following = self._system.export(self._following())
            blends = self._system.exports
            arrays = {name: blends[name](arrays[name], following[name], share) for name in arrays}
        pasts = {
            name: [
                Recollection((position - step) / self._rate, self._notes[name][source])
                for step, source in self._window(name, time).items()
            ]
            for name in self._layers
        }
        time = position / self._rate
        samplers = self._system.sample(self._states[self._step], time)
        return Moment(Snapshot(time, arrays, {}, samplers), pasts, dict(self._crossings))

    def state(self, time: float) -> tuple[float, State]:
        """The last whole step at a time, and its own time."""
        self._go_to(time)
        return self._step / self._rate, self._states[self._step]

    def snapshot(self, time: float) -> Snapshot:
        """The last whole step at a time, with its measures."""
        reached, state = self.state(time)
        measures = {"time": reached, **self._system.measure(state), "state_hash": state_hash(state)}
        samplers = self._system.sample(state, reached)
        return Snapshot(reached, self._system.export(state), measures, samplers)

    def _in_steps(self, time: float) -> float:
        return round(time * self._rate * _GRID) / _GRID

    def _go_to(self, time: float) -> None:
        assert self.steps_to(time) >= self._step, "A timeline only runs forward."
        for _ in self.approach(time):
            pass

    def _check_room(self, name: str, layer: Layer) -> None:
        needed = getattr(self._remember(layer), "nbytes", 0) * len(self._window(name, 0))
        if needed > MAX_REMEMBERED_BYTES:
            raise SettingError(
                ("style", "layers", name),
                f"this would remember {needed >> 20:,} MiB of the past, and the limit is "
                f"{MAX_REMEMBERED_BYTES >> 20}. Shorten it, or lower the count.",
            )

    def _watch(self) -> None:
        if pending := [each for each in self._watched if each not in self._crossings]:
            measures = self._system.measure(self._states[self._step])
            passed = (each for each in pending if each.is_passed(measures))
            self._crossings |= dict.fromkeys(passed, self._step / self._rate)

    def _following(self) -> State:
        if self._step + 1 not in self._states:
            present = self._states[self._step]
            self._states[self._step + 1] = frozen(
                self._system.advance(present, self._step, self._workers)
            )
        return self._states[self._step + 1]

    def _window(self, name: str, time: float) -> dict[int, int]:
        """The steps that a layer recalls at a time, each with the step that stands for it.

        They are multiples of one stride, whatever the frames. Before step 0 the world stood still.
        """
        memory = self._layers[name].memory()
        assert memory
        span, position = memory.seconds * self._rate, self._in_steps(time)
        stride = max(round(span / memory.samples), 1)
        first = (math.floor((position - span) / stride) + 1) * stride
        return {step: max(step, 0) for step in range(first, math.floor(position) + 1, stride)}

    def _remember(self, layer: Layer) -> Any:
        time = self._step / self._rate
        snapshot = Snapshot(time, self._system.export(self._states[self._step]), {})
        return layer.as_of(time).remember(snapshot, self._system.extent().spacing, self._workers)
