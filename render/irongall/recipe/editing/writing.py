"""A resolved recipe as TOML."""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from irongall.core.errors import Key
from irongall.core.settings import Section, hints, sections_in
from irongall.recipe.tables.recipe import Recipe


def to_toml(section: Section, *, explained: bool = False) -> str:
    """A section as TOML. If `explained`, each value has its line of help beside it."""
    return "\n".join(_lines([section], section.table(), (), explained)) + "\n"


def _lines(
    sections: Sequence[Section], table: dict[str, Any], key: Key, explained: bool
) -> Iterator[str]:
    """A table's lines. That of a figure or a shot has two sections: its own, and its recipe."""
    fields = {name: field for each in sections for name, field in type(each).model_fields.items()}
    values, last = {name: v for each in sections for name, v in each}, sections[-1]
    parts = last.parts if isinstance(last, Recipe) else {}
    inner: dict[Key, list[Section]] = {}
    own: dict[str, str] = {}
    for name, value in table.items():
        members = {(name, *place): each for place, each in sections_in(values.get(name)).items()}
        inner |= {k: [each, parts[k]] if k in parts else [each] for k, each in members.items()}
        if not members:
            own[name] = f"{name} = {inline(value)}"

    if key and own:
        heading = tomlkit.key([part for part in key if isinstance(part, str)]).as_string()
        yield f"\n[[{heading}]]" if isinstance(key[-1], int) else f"\n[{heading}]"
    for name, line in own.items():
        field = fields.get(name)  # A map may drive what has no key.
        unit = f" ({hints(field).unit})" if field and hints(field).unit else ""
        yield (
            f"{line:<28}  # {field.description}{unit}"
            if explained and field and field.description
            else line
        )
    for place, held in inner.items():
        yield from _lines(held, reduce(getitem, place, table), (*key, *place), explained)  # type: ignore[arg-type]


def inline(value: Any) -> str:
    """A value as TOML, on one line."""
    if isinstance(value, dict):
        pairs = (
            f"{tomlkit.key(name).as_string()} = {inline(each)}" for name, each in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if type(value) in (int, float):  # Most of a long gesture, and tomlkit is slow.
        return repr(value)
    return str(tomlkit.item(value).as_string())
