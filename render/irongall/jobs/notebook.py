"""What one layer remembers of past steps."""

import math
from typing import Any

from irongall.core.errors import SettingError
from irongall.layers.layer import Layer, Memory, Recollection

MAX_REMEMBERED_BYTES = 512 << 20  # By each layer.
_LEAST_NOTE_BYTES = 1000


class Notebook:
    """A `position` is a time in steps, which may lie between two."""

    def __init__(self, layer: Layer, memory: Memory, rate: int, notes: dict[int, Any]) -> None:
        self.layer, self.notes, self._rate = layer, notes, rate
        self._span = memory.seconds * rate
        self._stride = max(round(self._span / memory.samples), 1)

    def past(self, position: float) -> list[Recollection]:
        return [
            Recollection((position - step) / self._rate, self.notes[source])
            for step, source in self._window(position).items()
        ]

    def lacking(self, position: float, room: int) -> set[int]:
        """The steps that it has yet to note. Of older notes it keeps only `room` bytes."""
        wanted = set(self._window(position).values())
        spare = room // max(self._note_bytes, _LEAST_NOTE_BYTES)
        if len(self.notes) > spare:
            unwanted = [step for step in self.notes if step not in wanted]
            for step in unwanted[: max(len(unwanted) - spare, 0)]:
                del self.notes[step]
        return wanted - self.notes.keys()

    def check_size(self, name: str) -> None:
        """It must have a note to go by."""
        needed = self._note_bytes * len(self._window(0))
        if needed > MAX_REMEMBERED_BYTES:
            raise SettingError(
                ("style", "layers", name),
                f"this would remember {needed >> 20:,} MiB of the past, and the limit is "
                f"{MAX_REMEMBERED_BYTES >> 20}. Shorten it, or lower the count.",
            )

    @property
    def _note_bytes(self) -> int:
        any_note = next(iter(self.notes.values()), None)
        return getattr(any_note, "nbytes", 0)

    def _window(self, position: float) -> dict[int, int]:
        """The steps that the layer recalls, each with the step that stands for it.

        They are multiples of one stride, whatever the frames. Before step 0 the world stood still.
        """
        first = (math.floor((position - self._span) / self._stride) + 1) * self._stride
        return {step: max(step, 0) for step in range(first, math.floor(position) + 1, self._stride)}
