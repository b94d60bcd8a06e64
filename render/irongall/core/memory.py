"""How a layer, or a camera that follows, asks for the recent past."""

from typing import Any, NamedTuple, Protocol, Self

from irongall.core.errors import Key, SettingError
from irongall.core.snapshot import Snapshot, State
from irongall.kernels.workers import Workers

EVERY_STEP = 10**9
MAX_SHARED_BYTES = 2 << 30


class Memory(NamedTuple):
    """The window of the past that an observer uses."""

    seconds: float
    samples: int  # about how many evenly spaced steps of that window it wants


class PastStep(NamedTuple):
    """One remembered step in an observer's window of the past."""

    age: float  # seconds before the moment being drawn
    note: Any  # what `remember` kept of that step


class Observer(Protocol):
    """Something that the timeline shows past steps to. `Layer` explains each method."""

    @property
    def is_animated(self) -> bool: ...

    def memory(self) -> Memory | None: ...

    def memory_key(self) -> str: ...

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Any: ...

    def check_arrays(self, arrays: State, counts: tuple[int, int]) -> None: ...

    def as_of(self, time: float) -> Self: ...


def check_shared_budget(key: Key, needed: int) -> None:
    """Refuse runs that are drawn together if their states, or their marks, need too many bytes."""
    if needed > MAX_SHARED_BYTES:
        size = f"{needed / (1 << 30):.1f} GiB, and they share {MAX_SHARED_BYTES >> 30}"
        raise SettingError(key, f"these runs would need {size}. Use fewer, or lower the count.")
