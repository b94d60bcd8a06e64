"""What one layer remembers of past steps."""

import math
from itertools import filterfalse
from typing import Any

from irongall.core.errors import Key, SettingError
from irongall.core.memory import Memory, Observer, PastStep
from irongall.core.snapshot import Snapshot

MAX_REMEMBERED_BYTES = 512 << 20  # By each layer.
_LEAST_STEP_BYTES = 1000


class LayerMemory:
    """What one observer has kept of past steps, and which steps its window still needs.

    A `position` is a time in steps, which may lie between two.
    """

    def __init__(self, observer: Observer, memory: Memory, rate: int, kept: dict[int, Any]) -> None:
        self.observer, self.kept, self._rate = observer, kept, rate
        self._span = memory.seconds * rate
        self._stride = max(round(self._span / memory.samples), 1)
        self._complete: range | None = None  # The latest window, if it lacked nothing.

    def past(self, position: float) -> list[PastStep]:
        """The steps in the window at a position, oldest first."""
        kept, rate = self.kept, self._rate
        return [
            PastStep((position - step) / rate, kept[step if step > 0 else 0])
            for step in self._window(position)
        ]

    def lacking(self, position: float, budget_bytes: int) -> set[int]:
        """The steps in the window that are not yet kept.

        It also forgets steps outside the window, until those fit in `budget_bytes`.
        """
        window = self._window(position)
        if window == self._complete:  # A moment of nested runs asks again at every level.
            return set()
        wanted = {max(step, 0) for step in window} if window.start < 0 else set(window)
        spare = budget_bytes // max(self._step_bytes, _LEAST_STEP_BYTES)
        if len(self.kept) > spare:
            unwanted = list(filterfalse(wanted.__contains__, self.kept))
            for step in unwanted[: max(len(unwanted) - spare, 0)]:
                del self.kept[step]
        lacking = wanted - self.kept.keys()
        self._complete = None if lacking else window
        return lacking

    def check_size(self, key: Key) -> None:
        """Raise SettingError if a full window would be too large. One step must already be kept."""
        if (needed := self.full_bytes) > MAX_REMEMBERED_BYTES:
            raise SettingError(
                key,
                f"this would remember {needed >> 20:,} MiB of the past, and the limit is "
                f"{MAX_REMEMBERED_BYTES >> 20}. Shorten it, or lower the count.",
            )

    @property
    def full_bytes(self) -> int:
        """The size of a full window."""
        return self._step_bytes * len(self._window(0))

    @property
    def _step_bytes(self) -> int:
        return _bytes_in(next(iter(self.kept.values()), None))

    def _window(self, position: float) -> range:
        """The steps that the layer remembers.

        They are multiples of one stride, whatever the frames. Step 0 stands for all before it.
        """
        first = (math.floor((position - self._span) / self._stride) + 1) * self._stride
        return range(first, math.floor(position) + 1, self._stride)


def _bytes_in(note: Any) -> int:
    """The size of the arrays in whatever a layer keeps of a step."""
    if hasattr(note, "nbytes"):
        return int(note.nbytes)
    note = dict(note.arrays) if isinstance(note, Snapshot) else note
    members = note.values() if isinstance(note, dict) else note
    return sum(map(_bytes_in, members)) if isinstance(note, dict | list | tuple) else 0
