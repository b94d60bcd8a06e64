"""From sources to a Recipe with every default filled in and every draw made."""

import secrets
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, get_args, get_origin

from irongall.core.errors import Key, SettingError, dotted, suggest
from irongall.core.settings import Section
from irongall.layers import LAYERS
from irongall.layers.layer import Layer
from irongall.recipe.merge import Stack
from irongall.recipe.schema import FORMAT, Recipe
from irongall.recipe.sources import Source, Table, blame
from irongall.recipe.values import checked, read_value
from irongall.sims import SYSTEMS
from irongall.sims.system import System

AnySection = TypeVar("AnySection", bound=Section)

# Sections whose `kind` picks their class.
_KINDS: dict[type[Section], Mapping[str, type[Section]]] = {System: SYSTEMS, Layer: LAYERS}
_RANDOM_SEEDS = 1_000_000  # Short enough to read out and to put in a file name.


def resolve(recipe: Source, options: Iterable[Source] = ()) -> Recipe:
    """Raises InputError, naming the source of the first fault."""
    stack = Stack()
    stack.add_recipe(recipe)
    for option in options:
        stack.add_option(option)
    try:
        _check_format(stack.table)
        _check_names(Recipe, stack.table, ())
        seed = _seed(stack.table)
        system = SYSTEMS[_kind(System, _table(stack.table.get("sim", {}), ("sim",)), ("sim",))]
        stack.draw_by_default(system.drawing)
        return _build(Recipe, stack.table | {"seed": seed}, (), seed)
    except SettingError as error:
        is_set = any(source.depth_of(error.key) for source in stack.sources)
        raise blame(stack.sources if is_set else [recipe], error) from None


def _check_format(table: Table) -> None:
    written = checked(table.get("format", FORMAT), Recipe.model_fields["format"], ("format",))
    if written > FORMAT:
        problem = f"this is format {written}, and this irongall reads up to {FORMAT}"
        raise SettingError(("format",), f"{problem}. Upgrade irongall.")


def _seed(table: Table) -> int:
    field = Recipe.model_fields["seed"]
    written = table.get("seed", field.default)
    if isinstance(written, str) and written.strip().lower() == "random":
        return secrets.randbelow(_RANDOM_SEEDS)
    return int(checked(written, field, ("seed",)))


def _build(section: type[AnySection], written: Any, key: Key, seed: int) -> AnySection:
    table = _table(written, key)
    if section in _KINDS:
        table = table | {"kind": _kind(section, table, key)}
        section = _KINDS[section][table["kind"]]  # type: ignore[assignment]
    _check_names(section, table, key)

    values: dict[str, Any] = {}
    for name, field in section.model_fields.items():
        kind, inner = field.annotation, (*key, name)
        if _is_section(kind):
            values[name] = _build(kind, table.get(name, {}), inner, seed)
        elif get_origin(kind) is dict:
            members = _table(table.get(name, {}), inner).items()
            values[name] = {n: _build(get_args(kind)[1], t, (*inner, n), seed) for n, t in members}
        elif name in table:
            values[name] = read_value(table[name], field, inner, seed)
    built = section.of(values)
    try:
        built.check()
    except SettingError as error:
        raise SettingError((*key, *error.key), error.problem) from None
    return built


def _is_section(kind: Any) -> bool:
    return get_origin(kind) is None and isinstance(kind, type) and issubclass(kind, Section)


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


def _check_names(section: type[Section], table: Table, key: Key) -> None:
    for name in table:
        if name not in section.model_fields:
            homes = [
                dotted((*home, name)) for home, other in _homes() if name in other.model_fields
            ]
            cure = (
                f"Did you mean {' or '.join(homes)}?"
                if homes
                else suggest(name, section.model_fields)
            )
            raise SettingError((*key, name), f"there is no such key. {cure}")


def _homes(section: type[Section] = Recipe, key: Key = ()) -> Iterable[tuple[Key, type[Section]]]:
    """Every table of a recipe, to place a key that was written under the wrong one."""
    yield key, section
    for name, field in section.model_fields.items():
        if field.annotation is System:
            yield (name,), next(iter(SYSTEMS.values()))
        elif _is_section(field.annotation):
            yield from _homes(field.annotation, (*key, name))  # type: ignore[arg-type]
        elif get_origin(field.annotation) is dict:
            yield from (((*key, name, kind), layer) for kind, layer in LAYERS.items())
