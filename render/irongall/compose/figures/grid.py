"""Cells for figures, in as many columns as suit the page."""

from collections.abc import Callable, Sequence
from itertools import count, product
from typing import NamedTuple

from irongall.core.errors import SettingError
from irongall.core.page import Box
from irongall.recipe.tables.parts import MAX_CELLS

_LEAST_SIDE = 0.02  # Page units.
_MOST_STRETCH = 1.3  # How much taller than its figure a cell may be.


class Request(NamedTuple):
    """What a figure asks of the grid."""

    span: tuple[int, int]  # columns and rows
    aspect: float  # the width over the height that would suit it
    caption_height: Callable[[float], float]  # at a width


class _Slot(NamedTuple):
    column: float
    row: int
    columns: int
    rows: int


def cells_for(
    requests: Sequence[Request], space: Box, gap: float, columns: int | None
) -> list[Box]:
    """The box of each figure's picture. Its caption has the room below that.

    Unless it is given, the number of columns is the one that shows the figures largest.
    """
    widest = max(each.span[0] for each in requests)
    if columns and columns < widest:
        raise SettingError(("grid", "columns"), f"a figure spans {widest}. Raise this.")
    most = min(sum(each.span[0] for each in requests), MAX_CELLS)
    tries = (
        _boxes(requests, space, gap, n) for n in ([columns] if columns else range(widest, most + 1))
    )
    fitting = [boxes for boxes in tries if all(min(box[2:]) >= _LEAST_SIDE for box in boxes)]
    if not fitting:
        cure = "Shorten the captions, lower grid.gap or grid.text_size, or use fewer figures."
        raise SettingError(("figures",), f"they do not fit on this page. {cure}")

    def shown_area(boxes: list[Box]) -> float:
        pairs = zip(boxes, (each.aspect for each in requests), strict=True)
        return sum(min(box.width**2 / aspect, box.height**2 * aspect) for box, aspect in pairs)

    return max(fitting, key=shown_area)


def _boxes(requests: Sequence[Request], space: Box, gap: float, columns: int) -> list[Box]:
    slots = _slots([each.span for each in requests], columns)
    rows = max(slot.row + slot.rows for slot in slots)
    across = (space.width + gap) / columns  # From one column to the next.
    captions = [0.0] * rows
    for request, slot in zip(requests, slots, strict=True):
        last, width = slot.row + slot.rows - 1, max(slot.columns * across - gap, _LEAST_SIDE)
        captions[last] = max(captions[last], request.caption_height(width))
    height = (space.height + gap - sum(captions)) / rows - gap
    # On a long page the cells keep a sound shape, and the grid lies in the middle.
    widths = ((each.span[0] * across - gap, each) for each in requests)
    tallest = max(width / min(each.aspect, 1) / each.span[1] for width, each in widths)
    height = min(height, _MOST_STRETCH * tallest)
    tops = [row * (height + gap) + sum(captions[:row]) for row in range(rows)]
    spare = space.height - (tops[-1] + height + captions[-1])
    return [
        Box(
            space.left + slot.column * across,
            space.top + spare / 2 + tops[slot.row],
            slot.columns * across - gap,
            tops[slot.row + slot.rows - 1] - tops[slot.row] + height,
        )
        for slot in slots
    ]


def _slots(spans: Sequence[tuple[int, int]], columns: int) -> list[_Slot]:
    """Each span at the first free place, in reading order. A short last row is centered."""
    taken: set[tuple[int, int]] = set()
    slots: list[_Slot] = []
    for wide, high in spans:
        for column, row in ((c, r) for r in count() for c in range(columns - wide + 1)):
            cells = set(product(range(column, column + wide), range(row, row + high)))
            if not cells & taken:
                taken |= cells
                slots.append(_Slot(column, row, wide, high))
                break
    last = max(row for _, row in taken)
    if any(slot.row < last < slot.row + slot.rows for slot in slots):
        return slots
    shift = (columns - sum(row == last for _, row in taken)) / 2
    return [slot._replace(column=slot.column + shift * (slot.row == last)) for slot in slots]
