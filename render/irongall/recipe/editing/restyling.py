"""Picking another style for a recipe, written into its own table as `--style` would have it."""

import functools
from dataclasses import replace
from typing import Any, Literal

from irongall.core.medium import Medium
from irongall.recipe.loading import library
from irongall.recipe.loading.building import default_drawing
from irongall.recipe.loading.layers import drawing_in, with_drawing
from irongall.recipe.loading.merge import merged
from irongall.recipe.loading.sources import Source, Table
from irongall.recipe.loading.stack import SourceStack, default_style

Role = Literal["drawing", "theme", "medium"]
"""What a style is for. One with layers is a drawing, and one with only a medium is that."""

ROLES: tuple[Role, ...] = ("drawing", "theme", "medium")


def with_style(source: Source, name: str) -> Table:
    """A recipe's table with another style in use.

    A drawing replaces the layers so far, a medium the medium, and a theme the keys that it sets.
    """
    own, picked = own_style(source.table), _expanded(source, name)
    use = []
    for earlier in own.pop("use"):
        sets = _expanded(source, earlier)
        if "layers" in picked and "layers" in sets:
            sets.pop("layers")
            own = merged(sets, own)  # What it had of a theme stays.
        elif _rest_of(sets, picked) or earlier not in library.bundled("styles"):
            use.append(earlier)
    layers = own.pop("layers", {})
    own = _rest_of(own, picked)
    if "layers" in picked:
        layers = {
            name: layers[name] for name in with_drawing(layers, picked["layers"]) if name in layers
        }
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
    if "sim" not in stack.table or drawing_in(stack.table["style"].get("layers", {})):
        return source.table
    default = default_style(default_drawing(stack, seed))
    use = [*default.pop("use", ()), *style["use"]]
    return source.table | {"style": merged(default, style) | {"use": use}}


def without_inks(source: Source, *, but: str) -> Table:
    """A recipe's table with the default inks, or with those of one of its styles."""
    own = own_style(source.table)
    use = [name for name in own["use"] if name == but or "ink" not in _expanded(source, name)]
    return source.table | {"style": {k: v for k, v in own.items() if k != "ink"} | {"use": use}}


def by_role(source: Source, table: Table) -> dict[Role, Table]:
    """A table's `[style]` as its drawing, theme and medium. `source` finds the styles it uses."""
    own = own_style(table)
    parts: dict[Role, Table] = {role: {"use": []} for role in ROLES}
    for name in own.pop("use"):
        parts[_role_of(_expanded(source, name))]["use"].append(name)
    for key, value in own.items():
        if value or key != "layers":
            parts[_role_of({key: value})][key] = value
    return parts


def joined(parts: dict[Role, Table]) -> Table:
    """The `[style]` that `by_role` would part into these."""
    use = [name for role in ROLES for name in parts[role]["use"]]
    return parts["theme"] | parts["medium"] | parts["drawing"] | {"use": use}


def styles_used(table: Table) -> list[str]:
    return own_style(table)["use"]


@functools.cache
def bundled_styles(role: Role) -> dict[str, Table]:
    """Each bundled style in a role, with the keys that it sets."""
    styles = {name: _expanded(Source("", {}), name) for name in library.bundled("styles")}
    return {name: style for name, style in styles.items() if _role_of(style) == role}


def own_style(table: Table) -> Table:
    """`[style]` as a table, with `use` as a list."""
    style = table.get("style", {})
    style = dict(style) if isinstance(style, dict) else {"use": style}
    use = style.get("use", [])
    return style | {"use": use if isinstance(use, list) else [use]}


def _expanded(source: Source, name: str) -> Table:
    return SourceStack(replace(source, table={"style": {"use": [name]}})).table["style"]


def _role_of(style: Table) -> Role:
    return "drawing" if "layers" in style else "medium" if style.keys() == {"medium"} else "theme"


def _rest_of(table: Table, covering: Table) -> Table:
    """What is left of a style under another. A medium leaves nothing of another but its sheet."""
    if "medium" in covering and isinstance(earlier := table.get("medium"), dict):
        lasting = {key: earlier[key] for key in Medium.outlast_kind if key in earlier}
        table = table | {"medium": lasting}
        covering = covering | {"medium": Medium.longhand(covering["medium"])}
    return _without(table, covering)


def _without(table: Table, covering: Table) -> Table:
    kept: dict[str, Any] = {}
    for name, value in table.items():
        if name not in covering:
            kept[name] = value
        elif name != "layers" and isinstance(value, dict) and isinstance(covering[name], dict):
            rest = {key: each for key, each in value.items() if key not in covering[name]}
            kept |= {name: rest} if rest else {}
    return kept
