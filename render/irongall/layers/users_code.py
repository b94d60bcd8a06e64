"""What passes between users' code and the built-in layers: filters, marks and arrays."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from irongall.core import checks
from irongall.core.errors import WorkError
from irongall.core.lines import Lines, as_strokes
from irongall.core.marks import Clipped, Mark, Strokes
from irongall.core.snapshot import State

Filter = Callable[[Lines, Any], Any]
"""A user's function from a layer's lines and its scene to other lines, or to any marks."""

FILTERS: dict[str, Filter] = {}

# The arrays that any system may give to the built-in layers, and the shape of one row of each.
_ROWS = {"position": (2,), "velocity": (2,), "moment": (2,), "field": (2,), "species": ()}
_MOST_SPECIES = 256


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
            changed.append(mark)
    return changed


def check_arrays(arrays: State, names: Iterable[str], layer: str) -> None:
    """Raise WorkError unless some arrays of a user's system are what a built-in layer reads."""
    count = len(np.atleast_1d(arrays.get("position", ())))
    for name in filter(_ROWS.__contains__, names):
        array, wanted = arrays[name], (count, *_ROWS[name])
        try:
            if array.shape != wanted:
                raise ValueError(f"{name} must have the shape {wanted}, and not {array.shape}.")
            if name != "species":
                checks.numbers(array, name)
            elif array.dtype.kind in "iu":
                checks.numbers(array, name, 0, _MOST_SPECIES - 1)
            else:
                raise ValueError(f"species must be whole numbers, and not {array.dtype}.")
        except ValueError as error:
            raise WorkError(
                f"The layer {layer} cannot draw what the system gave: {error}"
            ) from None
