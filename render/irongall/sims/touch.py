"""A pointer on the picture. A system answers it with recipe data, and in no other way."""

from typing import Any, NamedTuple

from irongall.core.errors import Key

Edits = dict[Key, Any]
"""New values by their whole key, such as ("sim", "bobs", 2). One past a list's end adds to it."""


class Touch(NamedTuple):
    """Where the pointer was at a simulated time, rounded to what a pixel can tell apart."""

    time: float
    x: float
    y: float


class PointerUses(NamedTuple):
    """What the pointer does, in words for the artist. Blank if it does nothing."""

    click: str = ""
    drag: str = ""
    tool: str = ""  # a name for what is dragged


class RecordedGesture(NamedTuple):
    """A gesture that is only on trial until it is kept. A restart of the preview drops it."""

    keys: tuple[Key, ...]  # that hold it
    to_keep: Edits  # none, once it is kept
    ends_at: float
