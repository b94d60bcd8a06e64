"""The outlines by which maps, type and figures are picked up on the picture."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from irongall.core.errors import InputError, Key, dotted
from irongall.core.lengths import parse_length
from irongall.core.page import Box, Pair, Size, View, page_box
from irongall.kernels.arrays import Floats
from irongall.layers.text import FreeText
from irongall.maps.grid import inverted, transformed
from irongall.preview.camera import each_value
from irongall.recipe.editing.changes import built_at
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.touch import Edits

_CORNERS = np.array([[-0.5, 0.5], [0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]])


class Shown(NamedTuple):
    """The recipe that the pointer works on: the whole, the shot on screen, or a picked figure."""

    key: Key
    recipe: Recipe
    time: float  # its own
    view: View  # on the whole page
    size: Size  # of that page


def movable(whole: Recipe, time: float, shown: Shown) -> Iterator[dict[str, Any]]:
    """Each map and block of type that has an edge, with its corners in shares of the picture."""
    within, recipe, own_time, view, size = shown
    page, maps = page_box(size), recipe.sim.placed_maps()
    for name, each in recipe.maps.items():
        placed = maps.placed(name, own_time)
        if placed.picture.beyond == "constant":
            world = transformed(inverted(placed.to_picture), _CORNERS * placed.picture.size)
            yield _handle((*within, "maps", name), view.points(world), page, each.text or None)
    fills_the_page = within and whole.is_filled_by_parts
    for key, owner, now in [((), whole, time), *([shown[:3]] if fills_the_page else [])]:
        now = owner.video.instant(now)
        for name, layer in owner.style.as_of(now).layers.items():
            if isinstance(layer, FreeText) and layer.presence(now.film):
                corners = layer.corners(page, owner.poster_millimeters)
                yield _handle((*key, "style", "layers", name), corners, page, layer.text)


def in_shares(box: Box, size: Size) -> list[float]:
    page = page_box(size)
    return (np.array(box) / np.tile(page[2:], 2)).tolist()


def moved(whole: Recipe, shown: Shown, key: Key, by: Pair, factor: float) -> Edits:
    """The edits that move a map or type by shares of the picture, and scale it by a factor."""
    section = built_at(whole, key)
    if isinstance(section, FreeText):
        shift, sized = np.array(by), "size"
    elif key[:-1] == (*shown.key, "maps") and section is not None:
        start, end = shown.view.world(np.array([(0, 0), by]) * page_box(shown.size)[2:])
        shift, sized = (end - start) / shown.recipe.sim.start_region()[:2], "scale"
    else:
        raise InputError("That is no longer on the picture.")
    written, edits = section.table(), {}
    if any(by):
        edits[*key, "at"] = each_value(written["at"], lambda at: (at + shift).round(3).tolist())
    if factor != 1:
        edits[*key, sized] = each_value(written[sized], lambda size: _scaled(size, factor))
    return edits


def _scaled(size: float | str, factor: float) -> float | str:
    if isinstance(size, str):  # A length on the poster stays one.
        return f"{float(parse_length(size)) * factor:.3g}mm"  # type: ignore[arg-type]
    return float(f"{size * factor:.3g}")


def _handle(key: Key, corners: Floats, page: Box, text: str | None) -> dict[str, Any]:
    low, high = corners.min(axis=0) / page[2:], corners.max(axis=0) / page[2:]
    return {
        "key": key,
        "id": dotted(key),
        "box": [*low.tolist(), *(high - low).tolist()],
        "text": text,
    }
