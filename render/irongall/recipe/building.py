"""Sections built from plain tables, by following their declarations."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar, get_args, get_origin

from irongall.core.errors import Key, SettingError, dotted, suggest
from irongall.core.settings import Section
from irongall.layers import LAYERS
from irongall.layers.layer import Layer
from irongall.recipe.schema import Recipe
from irongall.recipe.sources import Table
from irongall.recipe.values import read_value
from irongall.sims import SYSTEMS
from irongall.sims.system import System

AnySection = TypeVar("AnySection", bound=Section)

# Sections whose `kind` picks their class.
_KINDS: dict[type[Section], Mapping[str, type[Section]]] = {System: SYSTEMS, Layer: LAYERS}


def build(section: type[AnySection], written: Any, key: Key, seed: int) -> AnySection:
    """Raises SettingError at the first fault."""
    table = _table(written, key)
    if section in _KINDS:
        table = table | {"kind": _kind(section, table, key)}
        section = _KINDS[section][table["kind"]]  # type: ignore[assignment]
    check_names(section, table, key)

    values: dict[str, Any] = {}
    for name, field in section.model_fields.items():
        kind, inner = field.annotation, (*key, name)
        member = _section_in(kind)
        if member is None:
            if name in table:
                values[name] = read_value(table[name], field, inner, seed)
        elif get_origin(kind) is dict:
            members = _table(table.get(name, {}), inner).items()
            values[name] = {each: build(member, own, (*inner, each), seed) for each, own in members}
        else:
            values[name] = build(member, table.get(name, {}), inner, seed)
    built = section.of(values)
    try:
        built.check()
    except SettingError as error:
        raise SettingError((*key, *error.key), error.problem) from None
    return built


def check_names(section: type[Section], table: Table, key: Key) -> None:
    for name in table:
        if name not in section.model_fields:
            cure = suggest(name, section.model_fields)
            homes = [heading for heading, other in tables() if name in other.model_fields]
            if homes and len(homes) < 3:
                cure = f"It belongs in {' or '.join(homes)}."
            raise SettingError((*key, name), f"there is no such key. {cure}")


def tables(section: type[Section] = Recipe, key: Key = ()) -> Iterator[tuple[str, type[Section]]]:
    """Every table that a recipe can have, under the heading that the manual gives it."""
    if section is Layer:
        yield from ((f"[{dotted((*key, kind))}]", layer) for kind, layer in LAYERS.items())
        return
    for kind, variant in _KINDS.get(section, {"": section}).items():
        heading = f"[{dotted(key)}]" if key else "the top of the file"
        yield (f"{heading} of {kind}" if kind else heading), variant
        for name, field in variant.model_fields.items():
            if member := _section_in(field.annotation):
                yield from tables(member, (*key, name))


def _section_in(kind: Any) -> type[Section] | None:
    """The class of section that a field holds, by itself or in a collection."""
    for each in get_args(kind) or (kind,):
        if get_origin(each) is None and isinstance(each, type) and issubclass(each, Section):
            return each
    return None


def _table(value: Any, key: Key) -> Table:
    if not isinstance(value, dict):
        raise SettingError(key, f"this must be a table. Write [{dotted(key)}], with keys under it.")
    return value


def _kind(family: type[Section], table: Table, key: Key) -> str:
    """A layer's kind is its name unless it says otherwise."""
    kinds = _KINDS[family]
    if "kind" not in table and family is System:
        for name in table:  # A misspelt `kind` is the likelier fault.
            if suggest(name, ["kind"]).startswith("Did"):
                raise SettingError((*key, name), "there is no such key. Did you mean kind?")
        raise SettingError(
            (*key, "kind"), f'this is missing. Write kind = "{next(iter(kinds))}" under [sim].'
        )
    kind = str(table.get("kind", key[-1])).strip().lower()
    if kind not in kinds:
        problem = f"there is no {family.__name__.lower()} called {kind}. {suggest(kind, kinds)}"
        raise SettingError((*key, "kind") if "kind" in table else key, problem)
    return kind
