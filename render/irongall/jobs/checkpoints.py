"""States kept in bounded memory, so that going back in time does not mean starting again."""

from collections import OrderedDict

from irongall.core.snapshot import State

_OVERHEAD = 200  # Bytes that Python spends on an array, however small.


class Checkpoints:
    """Half the room holds the states last used, and half an even sample of the whole run.

    With no room at all it still holds two, which are the steps around a moment.
    """

    def __init__(self, room: int = 0) -> None:
        self._room = room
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

    def make_room(self) -> None:
        """Call before computing a state, so that the old one is gone before the new one is made."""
        while len(self._recent) > max(self._capacity - 1, 1):
            self._recent.popitem(last=False)

    def add(self, step: int, state: State) -> None:
        self._capacity = self._room // 2 // sum(each.nbytes + _OVERHEAD for each in state.values())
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
