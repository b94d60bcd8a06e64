"""A system stepped from a seed."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from irongall.core.errors import WorkError, errors_within
from irongall.core.log import logger
from irongall.core.snapshot import State, as_direction, frozen, linearly
from irongall.kernels.workers import Workers
from irongall.sims.system import System
from irongall.timeline.checkpoints import MemoryCheckpoints


class Run:
    """Gives the state at any step, by advancing from the nearest one kept within `budget_bytes`."""

    def __init__(self, system: System, seed: int, workers: Workers, budget_bytes: int = 0) -> None:
        self.system, self._seed, self._workers = system, seed, workers
        self._kept = MemoryCheckpoints(budget_bytes)
        self._warned: set[str] = set()

    def approach(self, step: int) -> Iterator[int]:
        """Advance to a step, yielding each step that has to be computed on the way."""
        reached, state = self._latest_by(step)
        while reached < step:
            self._kept.evict()
            state = self._checked(self.system.advance(state, reached, self._workers), "advance")
            reached += 1
            self._kept.add(reached, state)
            self._warn(state)
            yield reached

    def state(self, step: int) -> State:
        for _ in self.approach(step):
            pass
        return self._latest_by(step)[1]

    def arrays(self, position: float) -> State:
        """The exported arrays at a time in steps, which may lie between two."""
        system, last = self.system, math.floor(position)
        arrays = self.exported(self.state(last))
        if share := position - last:
            following, blends = self.exported(self.state(last + 1)), system.exports
            for name in arrays:
                is_resized = arrays[name].shape != following[name].shape
                if is_resized and blends[name] in (linearly, as_direction):
                    problem = f"The array {name} of {system.kind} changes its shape between steps"
                    raise WorkError(f"{problem}. In exports, blend it with plugin.stepwise.")
            arrays = {name: blends[name](arrays[name], following[name], share) for name in arrays}
        return arrays

    def exported(self, state: State) -> State:
        """The arrays of a state that layers may read."""
        system = self.system
        if type(system).export is System.export and (missing := system.exports.keys() - state):
            problem = f"The state of {system.kind} has no {' or '.join(sorted(missing))}"
            raise WorkError(f"{problem}, which it exports. Return that from begin and advance.")
        return self._checked(system.export(state), "export")

    def reached_by(self, step: int) -> int:
        """The step that `approach` would go on from, or -1 if it would have to begin."""
        kept = self._kept.latest_by(step)
        return kept[0] if kept else -1

    def adopt(self, step: int, state: State) -> None:
        """Take a state that an equal run has computed."""
        self._kept.evict()
        self._kept.add(step, state)

    def take_states_of(self, other: "Run") -> None:
        """Take the latest states of an equal run, and say nothing that it has said."""
        self._warned = set(other._warned)
        for step, state in other._kept.latest():
            self._kept.add(step, state)

    def change(self, system: System, seed: int) -> float:
        """Run another system or seed from now on. Returns the last step that the two share."""
        shared = self.system.shares_steps_with(system) if seed == self._seed else -1
        self.system, self._seed = system, seed
        self._kept.forget_after(shared)
        self._warned = set() if shared < 0 else self._warned
        return shared

    def _checked(self, state: object, method: str) -> State:
        """What one of the system's methods returned, made read-only. It may be a user's."""
        what = f"The {method} method of {self.system.kind} must return a dict of numpy arrays"
        if not isinstance(state, Mapping):
            raise WorkError(f"{what}, and not {state!r:.40}.")
        for name, array in state.items():
            if not (isinstance(array, np.ndarray) and not array.dtype.hasobject):
                raise WorkError(f"{what}, but {name} is {array!r:.40}. Wrap it in np.array.")
        return frozen(state)

    def _warn(self, state: State) -> None:
        for warning in self.system.warnings(state):
            if warning not in self._warned:
                self._warned.add(warning)
                logger.warning(warning)

    def _latest_by(self, step: int) -> tuple[int, State]:
        if kept := self._kept.latest_by(step):
            return kept
        with errors_within(("sim",)):
            first = self._checked(self.system.begin(self._seed, self._workers), "begin")
        self._kept.add(0, first)
        return 0, first
