"""What passes between users' code and the built-in layers: filters, marks and arrays."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from irongall.core import checks
from irongall.core.errors import WorkError
from irongall.core.lines import Lines, as_strokes
from irongall.core.log import logger
from irongall.core.marks import Clipped, Field, Mark, Strokes
from irongall.core.snapshot import State

Filter = Callable[[Lines, Any], Any]
"""A user's function from a layer's lines and its scene to other lines, or to any marks."""

FILTERS: dict[str, Filter] = {}

# The arrays with a row for each particle that built-in layers read, and the shape of one row.
_ROWS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("position", "velocity", "moment", "field"), (2,)),
    **dict.fromkeys(("direction", "chain_offset", "link"), (2,)),
    **dict.fromkeys(("species", "parent", "magnetization", "influence"), ()),
}
_MOST_SPECIES = 4096


def as_marks(returned: object, by: str) -> list[Mark]:
    """The marks in what a user's function returned: one, or a list of marks and of lists."""
    if isinstance(returned, Lines):
        return [as_strokes(returned)]
    if isinstance(returned, Mark):
        return [returned]
    if not isinstance(returned, Iterable) or isinstance(returned, np.ndarray | str | dict):
        what = "nothing" if returned is None else f"a value of type {type(returned).__name__}"
        cure = "Return what plugin.polylines, plugin.dots or their like give, or a list of those."
        raise WorkError(f"{by} returned {what}, and not marks. {cure}")
    return [mark for each in returned for mark in as_marks(each, by)]


def filtered(marks: Sequence[Mark], name: str, scene: Any) -> list[Mark]:
    """Some marks, with the lines among them passed through a filter."""
    changed: list[Mark] = []
    for mark in marks:
        if isinstance(mark, Strokes) and len(mark.point):
            changed += as_marks(FILTERS[name](Lines(mark), scene), f"The filter {name}")
        elif isinstance(mark, Clipped):
            changed.append(Clipped(mark.box, filtered(mark.marks, name, scene)))
        else:
            if isinstance(mark, Field):
                _warn_of_a_grid(name)
            changed.append(mark)
    return changed


@functools.cache  # So that a film says it once.
def _warn_of_a_grid(name: str) -> None:
    logger.warning("The filter %s changes only lines and dots, and its layer draws an image.", name)


def check_arrays(arrays: State, names: Iterable[str], layer: str) -> None:
    """Raise WorkError unless some arrays of a user's system are what a built-in layer reads."""
    count = len(np.atleast_1d(arrays.get("position", ())))
    ranges = {"species": (-_MOST_SPECIES, _MOST_SPECIES), "parent": (-checks.LARGEST, count - 1)}
    for name in filter(_ROWS.__contains__, names):
        array, wanted = arrays[name], (count, *_ROWS[name])
        try:
            if array.shape != wanted:
                raise ValueError(f"{name} must have the shape {wanted}, and not {array.shape}.")
            if name in ranges and array.dtype.kind not in "biu":
                raise ValueError(f"{name} must be whole numbers, and not {array.dtype}.")
            checks.numbers(array, name, *ranges.get(name, ()))
        except ValueError as error:
            raise _cannot_draw(layer, str(error)) from None


def check_count(count: int, first: int, layer: str) -> None:
    """Raise WorkError unless a built-in layer that draws the past can follow each particle."""
    if count != first or not count:
        cure = "Keep the same particles throughout, or draw them as dots."
        raise _cannot_draw(layer, f"it began with {first} particles, and has {count}. {cure}")


def _cannot_draw(layer: str, problem: str) -> WorkError:
    return WorkError(f"The layer {layer} cannot draw what the system gave: {problem}")
