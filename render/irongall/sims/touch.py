"""A pointer on the picture. A system answers it with recipe data, and in no other way."""

from typing import Any, Literal, NamedTuple

from irongall.core.errors import Key
from irongall.core.page import Pair

Edits = dict[Key, Any]
"""New values by their whole key, such as ("sim", "bobs", 2). One past a list's end adds to it."""

Phase = Literal["click", "press", "move", "release"]


class Touch(NamedTuple):
    """One event of the pointer."""

    phase: Phase  # a drag is a press, moves and a release
    time: float
    at: Pair  # in the world, rounded to what a pixel can tell apart


class PointerUses(NamedTuple):
    """What the pointer does, in words for the artist. Blank if it does nothing."""

    click: str = ""
    drag: str = ""
    tool: str = ""  # a name for what is dragged


class PassingGesture(NamedTuple):
    """A recorded gesture that a restart of the preview drops, unless it is kept."""

    keys: tuple[Key, ...]  # that hold it
    to_keep: Edits
