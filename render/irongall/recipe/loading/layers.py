"""A recipe's layers as they are written, and how an option replaces those that draw its system."""

from collections.abc import Iterable
from typing import Any

from irongall.core.errors import dotted
from irongall.core.log import logger
from irongall.layers import LAYERS
from irongall.layers.layer import Layer
from irongall.recipe.loading.sources import Source, Table
from irongall.recipe.loading.values import is_mapped


def drawing_in(layers: Table) -> Table:
    """Those of some layers, as they are written, that draw the system. Type and maps do not."""

    def draws(name: str, written: Any) -> bool:
        kind = written.get("kind", name) if isinstance(written, dict) else name
        return LAYERS.get(str(kind).strip().lower(), Layer).draws_the_system

    return {name: each for name, each in layers.items() if draws(name, each)}


def with_drawing(layers: Table, drawing: Iterable[str]) -> list[str]:
    """The names of some layers, with others in place of those that draw the system."""
    old, names = drawing_in(layers), list(layers)
    place = names.index(next(iter(old))) if old else 0
    return [*names[:place], *drawing, *(name for name in names[place:] if name not in old)]


def layers_in(table: Table) -> Table:
    """The `[style.layers]` of a table, which need not be sound."""
    style = table.get("style")
    layers = style.get("layers") if isinstance(style, dict) else None
    return layers if isinstance(layers, dict) else {}


def mention_changes(earlier: Table, layers: Table, styles: list[Source], own: Source) -> None:
    """Log whatever an option does to a recipe's layers that may not have been meant.

    Its `styles` have turned the `earlier` layers into `layers`, and its `own` keys come next.
    """
    _mention_lost_maps({name: each for name, each in earlier.items() if name not in layers})
    _mention_own_media(layers, styles)
    added = [name for name in layers_in(own.table) if name not in layers]
    if added and drawing_in(layers):
        notice = "%s adds the layer %s on top, since the recipe has none of that name."
        logger.info(notice, own.label, added[0])


def _mention_lost_maps(replaced: Table) -> None:
    for name, layer in replaced.items():
        for key in (k for k, v in layer.items() if is_mapped(v)) if isinstance(layer, dict) else ():
            notice = "The %s of %s followed a map. For the new drawing, set one such as %s."
            logger.info(notice, key, name, f'{{ map = "{layer[key]["map"]}", range = [0, 1] }}')


def _mention_own_media(layers: Table, styles: list[Source]) -> None:
    """Say so if some styles name a medium that a layer will not take."""
    named = [style.table["style"].get("medium") for style in styles]
    if any(each and not (isinstance(each, dict) and each.get("everywhere")) for each in named):
        for name, layer in layers.items():
            if isinstance(layer, dict) and layer.get("medium"):
                notice = "The layer %s keeps its own medium. For this one, --set %s=false."
                logger.info(notice, name, dotted(("style", "layers", name, "medium")))
