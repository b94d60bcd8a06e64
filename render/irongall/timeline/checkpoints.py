"""States kept in bounded memory, so that going back in time does not mean starting again."""

from collections import OrderedDict
from typing import NamedTuple, Protocol

from irongall.core.errors import Key
from irongall.core.snapshot import State
from irongall.kernels.arrays import Integers

_OVERHEAD = 200  # Bytes that Python spends on an array, however small.


class Checkpoint(NamedTuple):
    """All that a timeline needs in order to carry on from a step."""

    step: int
    state: State
    thresholds: Integers  # what `ThresholdTracker.saved` gave


class CheckpointStore(Protocol):
    """A place for checkpoints that outlasts the process."""

    @property
    def is_due(self) -> bool:
        """Whether enough work has been done to be worth saving."""

    @property
    def last_step(self) -> int: ...

    def for_run(self, name: Key) -> "CheckpointStore":
        """A place of its own for a figure's or a shot's."""

    def put(self, saved: Checkpoint) -> None: ...

    def latest_between(self, reached: int, wanted: int) -> Checkpoint | None: ...


class MemoryCheckpoints:
    """Keeps a run's states in memory, within a budget of bytes.

    Half the budget holds the states last used, and half an even sample of the whole run. With no
    budget at all it still holds two, which are the steps around a moment.
    """

    def __init__(self, budget_bytes: int = 0) -> None:
        self._budget_bytes = budget_bytes
        self._recent: OrderedDict[int, State] = OrderedDict()
        self._sampled: dict[int, State] = {}
        self._stride = 1
        self._capacity = 0  # of each half

    def latest_by(self, step: int) -> tuple[int, State] | None:
        """The last state held that is not after a step."""
        if step not in self._recent:
            earlier = (each for each in (*self._recent, *self._sampled) if each <= step)
            step = max(earlier, default=-1)
            if step < 0:
                return None
            if step not in self._recent:
                self._recent[step] = self._sampled[step]
        self._recent.move_to_end(step)
        return step, self._recent[step]

    def latest(self) -> list[tuple[int, State]]:
        """The two states that were used last."""
        return list(self._recent.items())[-2:]

    def evict(self) -> None:
        """Drop the least recently used states, to make space for one more.

        Call it before computing a state, so that the old one is gone before the new one is made.
        """
        while len(self._recent) > max(self._capacity - 1, 1):
            self._recent.popitem(last=False)

    def add(self, step: int, state: State) -> None:
        self._capacity = (
            self._budget_bytes // 2 // sum(each.nbytes + _OVERHEAD for each in state.values())
        )
        self._recent[step] = state
        if self._capacity and step % self._stride == 0:
            self._sampled[step] = state
            while len(self._sampled) > self._capacity:
                self._stride *= 2
                self._sampled = {n: s for n, s in self._sampled.items() if n % self._stride == 0}

    def forget_after(self, step: float) -> None:
        self._recent = OrderedDict((n, s) for n, s in self._recent.items() if n <= step)
        self._sampled = {n: s for n, s in self._sampled.items() if n <= step}
        if not self._sampled:
            self._stride = 1
