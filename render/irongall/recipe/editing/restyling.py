"""Picking another style for a recipe, written into its own table as `--style` would have it."""

import functools
from dataclasses import replace
from typing import Any

from irongall.recipe.loading import library
from irongall.recipe.loading.building import default_drawing
from irongall.recipe.loading.merge import SourceStack, default_style, merged
from irongall.recipe.loading.sources import Source, Table


def with_style(source: Source, name: str) -> Table:
    """A recipe's table with another style in use.

    A drawing replaces the layers so far, and a theme the keys that it sets.
    """
    own, picked = own_style(source.table), _expanded(source, name)
    use = []
    for earlier in own.pop("use"):
        sets = _expanded(source, earlier)
        if "layers" in picked and "layers" in sets:
            sets.pop("layers")
            own = merged(sets, own)  # What it had of a theme stays.
        elif _without(sets, picked) or earlier not in library.bundled("styles"):
            use.append(earlier)
    layers = own.pop("layers", {})
    own = _without(own, picked)
    if "layers" in picked:
        layers = {name: layers[name] for name in picked["layers"] if name in layers}
    use = [name, *use] if picked.keys() == {"layers"} else [*use, name]
    return source.table | {"style": {"use": use} | own | ({"layers": layers} if layers else {})}


def with_layers(source: Source, layers: Table) -> Table:
    """A recipe's table with exactly these layers, in this order.

    They become its own, since a style's layers cannot be moved.
    """
    own = own_style(source.table)
    use = []
    for earlier in own.pop("use"):
        sets = _expanded(source, earlier)
        if sets.pop("layers", None) is None:
            use.append(earlier)
        else:
            own = merged(sets, own)
    return source.table | {"style": {"use": use} | own | {"layers": layers}}


def with_drawing_named(source: Source, seed: int) -> Table:
    """A recipe's table with its default drawing named, if it relies on that.

    The default drawing gives way to any layer, so call this before changing one.
    """
    style = own_style(source.table)
    stack = SourceStack(source)
    if stack.table["style"].get("layers"):
        return source.table
    default = default_style(default_drawing(stack, seed))
    use = [*default.pop("use", ()), *style["use"]]
    return source.table | {"style": style | default | {"use": use}}


def without_inks(source: Source, *, but: str) -> Table:
    """A recipe's table with the default inks, or with those of one of its styles."""
    own = own_style(source.table)
    use = [name for name in own["use"] if name == but or "ink" not in _expanded(source, name)]
    return source.table | {"style": {k: v for k, v in own.items() if k != "ink"} | {"use": use}}


def halves(source: Source, table: Table) -> tuple[Table, Table]:
    """A table's `[style]` in two: its drawing and its theme. `source` finds the styles it uses."""
    own = own_style(table)
    drawings = [name for name in own["use"] if "layers" in _expanded(source, name)]
    theme = own | {"use": [name for name in own["use"] if name not in drawings]}
    layers = theme.pop("layers", None)
    return {"use": drawings} | ({"layers": layers} if layers else {}), theme


def joined(drawing: Table, theme: Table) -> Table:
    """The `[style]` that `halves` would part into these."""
    return theme | drawing | {"use": [*drawing["use"], *theme["use"]]}


def styles_used(table: Table) -> list[str]:
    return own_style(table)["use"]


@functools.cache
def bundled_drawings() -> dict[str, Table]:
    """The layers of each bundled style that has any. The other styles are themes."""
    styles = {name: _expanded(Source("", {}), name) for name in library.bundled("styles")}
    return {name: style["layers"] for name, style in styles.items() if "layers" in style}


def bundled_themes() -> set[str]:
    return library.bundled("styles").keys() - bundled_drawings().keys()


def own_style(table: Table) -> Table:
    """`[style]` as a table, with `use` as a list."""
    style = table.get("style", {})
    style = dict(style) if isinstance(style, dict) else {"use": style}
    use = style.get("use", [])
    return style | {"use": use if isinstance(use, list) else [use]}


def _expanded(source: Source, name: str) -> Table:
    return SourceStack(replace(source, table={"style": {"use": [name]}})).table["style"]


def _without(table: Table, covering: Table) -> Table:
    kept: dict[str, Any] = {}
    for name, value in table.items():
        if name not in covering:
            kept[name] = value
        elif name != "layers" and isinstance(value, dict) and isinstance(covering[name], dict):
            rest = {key: each for key, each in value.items() if key not in covering[name]}
            kept |= {name: rest} if rest else {}
    return kept
