"""Changes to a recipe's own table, as its author would make them. No table is altered in place."""

from collections.abc import Iterator, Sequence
from typing import Any

from irongall.core.errors import Key, SettingError
from irongall.core.settings import Section, sections_in
from irongall.recipe.loading.sources import Table
from irongall.recipe.loading.values import is_varying
from irongall.recipe.tables.declarations import section_under
from irongall.recipe.tables.recipe import Recipe

REMOVED: Any = object()
"""Put this at a key to take the key out."""

OF_A_SYSTEM = ("sim", "camera", "sweep")
"""The tables that make sense only for the system that they were written for."""


def put(table: Table, key: Key, value: Any, recipe: Recipe) -> Table:
    """The table with one value changed. `recipe` is what the table resolves to.

    Short forms on the way, such as a count in place of a list, are written out.
    """
    changed = _put(table, key, 0, value, recipe)
    section = built_at(recipe, key[:-1])
    if isinstance(section, Section) and value is not REMOVED:
        for name in section.displaces.get(str(key[-1]), ()):
            if lookup(changed, (*key[:-1], name)) is not None:
                changed = _put(changed, (*key[:-1], name), 0, REMOVED, recipe)
    if isinstance(section, Section):
        written = lookup(changed, key[:-1])
        following = (
            section.following(str(key[-1]), written, recipe.seed) if is_table(written) else {}
        )
        for inner, each in following.items():
            changed = _put(changed, (*key[:-1], *inner), 0, each, recipe)
    return changed


def put_within(table: Table, holder: Key, key: Key, value: Any, recipe: Recipe) -> Table:
    """The same for a key that is set in a table further in, such as a trait's option."""
    if not holder:
        return put(table, key, value, recipe)
    name = str(holder[0])
    return table | {name: put_within(table.get(name, {}), holder[1:], key, value, recipe)}


def with_tables_of(other: Table, table: Table, names: Sequence[str]) -> Table:
    """A recipe's table with some of its parts as another has them, or lacks them."""
    both = table | {name: other.get(name) for name in names}
    return {name: value for name, value in both.items() if value is not None}


def lookup(table: Any, key: Key) -> Any:
    """The value that is written out at a key, or None. Short forms are not expanded."""
    for part in key:
        if isinstance(table, list):
            table = dict(enumerate(table))
        if not isinstance(table, dict):
            return None
        table = table.get(part, table.get(str(part)))
    return table


def owner_of(recipe: Recipe, key: Key) -> tuple[Key, Recipe]:
    """The figure or the shot whose recipe has a key, with that recipe; or else the whole."""
    is_within = key[:2] in recipe.parts and len(key) > 2 and key[2] in Recipe.model_fields
    return (key[:2], recipe.parts[key[:2]]) if is_within else ((), recipe)


def put_over(own: Table, merged: Table, key: Key, value: Any, recipe: Recipe) -> Table:
    """`put`, for a table that changes another. `merged` is the two together.

    A list replaces the one before it, so the members that stay are copied in.
    """
    depth = next((n for n, part in enumerate(key) if isinstance(part, int)), 0)
    if depth and (members := lookup(merged, key[:depth])) is not None:
        own = _put(own, key[:depth], 0, members, recipe)
    return put(own, key, value, recipe)


def section_at(recipe: Recipe, key: Key) -> type[Section] | None:
    """The class of section that is, or could be added, at a key."""
    within, recipe = owner_of(recipe, key)
    key = key[len(within) :]
    holder, name = (key[:-2], key[-2]) if isinstance(key[-1], int) else (key[:-1], key[-1])
    section = built_at(recipe, holder)
    return section_under(type(section), str(name)) if isinstance(section, Section) else None


def built_at(recipe: Recipe, key: Key) -> Any:
    """The resolved section, or collection of them, at a key; or None."""
    within, owner = owner_of(recipe, key)
    found: Any = owner
    for part in key[len(within) :]:
        if isinstance(found, Section):
            found = dict(found).get(str(part))
        else:
            found = sections_in(found).get((part,))
    return found


def differences(old: Any, new: Any, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    """The fewest and deepest changes that turn one table into another."""
    if is_table(new) and new and (old is None or is_table(old)):
        old = old or {}
        yield from (((*key, name), REMOVED) for name in old if name not in new)
        for name, value in new.items():
            yield from differences(old.get(name), value, (*key, name))
    elif is_table(old) and old and new == {}:
        yield from (((*key, name), REMOVED) for name in old)
    elif _are_members(old) and _are_members(new) and len(old) <= len(new):
        for index, value in enumerate(new):
            if index < len(old):
                yield from differences(old[index], value, (*key, index))
            else:
                yield (*key, index), value
    elif repr(old) != repr(new) and old != new:  # The first, since NaN differs from itself.
        yield key, new


def as_members(written: Any, present: Sequence[Any], section: type[Section]) -> list[Any] | None:
    """A list of sections, from any short way to write one; None if the seed decides it.

    `present` are the members that there are when none is written.
    """
    if isinstance(written, list):
        return written
    if is_varying(written):
        return None
    if written is None or (written and is_table(written) and all(map(str.isdecimal, written))):
        count = max([len(present), *(int(index) + 1 for index in written or ())])
        return [(written or {}).get(str(index), {}) for index in range(count)]
    if section.can_be_counted and not is_table(written):
        return [{} for _ in range(int(float(written)))]
    return [written]


def is_table(value: Any) -> bool:
    """Whether it is a table of keys, and not keyframes or a draw."""
    return isinstance(value, dict) and not is_varying(value)


def _are_members(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and any(map(is_table, value))


def _put(written: Any, key: Key, depth: int, value: Any, built: Any) -> Any:
    """What lies at key[:depth], with the value put in.

    `written` and `built` are its raw and its resolved forms.
    """
    if depth == len(key):
        return value
    part = key[depth]
    if isinstance(part, int):
        if not isinstance(built, tuple) or not 0 <= part <= len(built):
            raise SettingError(key[: depth + 1], "there is no such member.")
        members = _members(written, built)
        if part == len(built):
            members, built = [*members, {}], (*built, None)
        member = _put(members[part], key, depth + 1, value, built[part])
        if is_table(written) and str(part) in written and member is not REMOVED:
            return written | {str(part): member}  # A list would replace the one that it changes.
        return [*members[:part], *([] if member is REMOVED else [member]), *members[part + 1 :]]

    table = _written_out(written, built, pins_kind=isinstance(key[depth - 1], int) and depth > 0)
    # A list's default members are there to remove, though they are not written.
    if value is REMOVED and part not in table and not isinstance(key[-1], int):
        return table if written is None else written
    if part == "kind" and depth + 1 == len(key):
        table = _fit_for_kind(table, built, value)
    inner = built.get(part) if isinstance(built, dict) else getattr(built, part, None)
    member = _put(table.get(part), key, depth + 1, value, inner)
    if member is REMOVED:
        return {name: each for name, each in table.items() if name != part}
    is_short = isinstance(written, str | list) and list(table) == [part]
    if is_short and isinstance(member, type(written)):
        return member  # It can stay short.
    return table | {part: member}


def _members(written: Any, built: tuple[Any, ...]) -> list[Any]:
    if isinstance(written, list):
        return written
    if is_table(written) and all(map(str.isdecimal, written)):
        return [written.get(str(index), {}) for index in range(len(built))]
    if is_table(written) or (isinstance(written, str) and not written.strip().isdecimal()):
        return [written]
    return [{} for _ in built] if sections_in(built) else list(built)


def _written_out(written: Any, built: Any, *, pins_kind: bool) -> Table:
    if isinstance(built, Section) and not isinstance(written, dict | bool | None):
        written = type(built).longhand(written)
    table = written if is_table(written) else {}
    # A member's kind may follow from its keys, and so would change with them.
    return {"kind": built.kind} | table if pins_kind and hasattr(built, "kind") else table


def _fit_for_kind(table: Table, built: Any, kind: Any) -> Table:
    """The table with the keys that a section of the new kind needs, and none that it lacks."""
    kinds = built.classes_by_kind if isinstance(built, Section) else {}
    if not isinstance(kind, str) or kind not in kinds:
        return table
    fitting = {name: value for name, value in table.items() if name in kinds[kind].model_fields}
    return fitting if isinstance(built, kinds[kind]) else kinds[kind].first_values(None) | fitting
