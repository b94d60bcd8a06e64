"""Members of a list added, moved or removed, with whatever names them by number.

A trait's option such as `shots.1.duration = 2` would otherwise pass to whichever shot came to be
second. So would the key of a sweep or of a colophon.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from irongall.core.errors import InputError, Key, dotted
from irongall.core.settings import canonical
from irongall.preview.version import DraftVersion
from irongall.recipe import text
from irongall.recipe.editing.changes import (
    REMOVED,
    as_members,
    built_at,
    is_table,
    lookup,
    owner_of,
    section_at,
)
from irongall.recipe.loading.sources import Table
from irongall.recipe.tables.parts import fills_the_page

_Numbered = tuple[int | None, Any]
"""A member as it is written, after the number that it had, if it had one."""


_SWEEP, _COLOPHON = ("sweep", "key"), ("plate", "colophon")


def is_numbered(version: DraftVersion, key: Key) -> bool:
    """Whether a trait, a sweep or a colophon names members of the list at a key by number."""
    if _is_numbered_by_traits(version, key):
        return True
    return any(
        _number_in(name, key[len(within) :]) is not None
        for within, _, _, written in _naming_keys(version, key)
        for name in _names_in(written)
    )


def _is_numbered_by_traits(version: DraftVersion, key: Key) -> bool:
    """Whether any trait's option names members of the list at a key by their numbers."""
    return any(_is_numbered(each) for _, each in _in_options(version, key))


def members_of(version: DraftVersion, key: Key) -> list[Any]:
    """A list's members as they are written. Raises InputError if they differ by the seed."""
    section, built = section_at(version.recipe, key), built_at(version.recipe, key)
    if not (section and built):
        raise InputError("There is no such member.")
    members = as_members(lookup(version.table, _place_of(version, key)), (), section)
    # One option's numbers would mean other members along with another's list of its own.
    forms = {_is_numbered(each) for _, each in _in_options(version, key)}
    if members is None or len(members) != len(built) or len(forms) > 1:
        cause = "A trait or the seed has a say in which members"
        raise InputError(f"{cause} {dotted(key)} has, so change that in the recipe's file.")
    return members


def with_member(version: DraftVersion, key: Key, member: Any) -> DraftVersion:
    return _with_members(version, key, [*enumerate(members_of(version, key)), (None, member)])


def reordered(version: DraftVersion, key: Key, index: int, to: int) -> DraftVersion:
    members = _numbered_members(version, key, index, to)
    members.insert(to, members.pop(index))
    return _with_members(version, key, members)


def without_member(version: DraftVersion, key: Key, index: int) -> DraftVersion:
    """A version without one member of a list, nor what any trait or colophon says of it."""
    if not _is_numbered_by_traits(version, key):  # Its members then need not be written out.
        order = [each for each in range(len(built_at(version.recipe, key))) if each != index]
        return _with_keys_renumbered(version, key, order).with_values([((*key, index), REMOVED)])
    members = _numbered_members(version, key, index)
    del members[index]
    return _with_members(version, key, members)


def _numbered_members(version: DraftVersion, key: Key, *needed: int) -> list[_Numbered]:
    members = members_of(version, key)
    if not all(0 <= each < len(members) for each in needed):
        raise InputError("There is no such member.")
    return list(enumerate(members))


def _with_members(version: DraftVersion, key: Key, members: Sequence[_Numbered]) -> DraftVersion:
    order, count = [old for old, _ in members], len(built_at(version.recipe, key))
    version = _with_keys_renumbered(version, key, order)
    table = _replaced(version.table, _place_of(version, key), [each for _, each in members])
    for place, changes in _in_options(version, key):
        if _is_numbered(changes):
            table = _replaced(table, place, _renumbered(changes, order, count) or REMOVED)
    return version.with_table(table)


def _renumbered(changes: Table, order: Sequence[int | None], count: int) -> Table:
    """An option's changes by their new numbers. Members that it adds stay after the others."""
    by_old = {int(number): each for number, each in changes.items()}
    added = range(count, max(by_old) + 1)
    return {str(new): by_old[old] for new, old in enumerate([*order, *added]) if old in by_old}


def _with_keys_renumbered(
    version: DraftVersion, key: Key, order: Sequence[int | None]
) -> DraftVersion:
    """A version whose sweeps and colophons have the numbers that a list is about to have.

    It is not resolved again, since it is not sound until the list has changed too.
    """
    table, whole = version.table, version.recipe
    count = len(built_at(whole, key))
    left = [whole.figures[each or 0] for each in order] if key == ("figures",) else []
    is_left_alone = len(left) == 1 and fills_the_page(left, has_system=whole.has_system)

    def renamed(name: str, within: Key, kind: Key) -> str | None:
        if (found := _number_in(name, key[len(within) :])) is None:
            return name
        before, old, after = found
        if old < count and old not in order:
            if kind == _SWEEP:
                raise InputError(f"The sweep varies {name}. Change its key first.")
            return None
        if is_left_alone:  # The plate is then that figure's own.
            return ".".join(map(str, after))
        new = order.index(old) if old < count else old - count + len(order)
        return name if new == old else ".".join(map(str, (*before, new, *after)))

    for within, kind, place, written in _naming_keys(version, key):
        if (changed := _renamed(written, partial(renamed, within=within, kind=kind))) == written:
            continue
        if place:
            table = _replaced(table, place, changed)
        else:
            table = version.with_value_in(table, (*within, *kind), changed)
    return version._replace(source=replace(version.source, table=table))


def _naming_keys(version: DraftVersion, key: Key) -> Iterator[tuple[Key, Key, Key, Any]]:
    """Each sweep's key and colophon that could name what is at a key.

    It gives the part that has it, which of the two it is, where it is written, and its value.
    One that comes with another recipe is written nowhere.
    """
    for within in dict.fromkeys([(), owner_of(version.recipe, key)[0]]):
        for kind in (_SWEEP, _COLOPHON):
            own = (*within, *kind)
            found = dict(_in_options(version, own))
            if (written := lookup(version.table, own)) is not None:
                found[own] = written
            if version.place_of(own) not in found and (written := version.written(own)):
                found[()] = written
            yield from ((within, kind, place, each) for place, each in found.items())


def _number_in(name: str, key: Key) -> tuple[Key, int, Key] | None:
    """A dotted key as it lies before, at and after its number, if that is in the list at a key."""
    parts = text.parse_key(name)
    for holder in (key, key[1:]) if key[0] == "sim" else (key,):  # A colophon may leave out "sim".
        before, rest = parts[: len(holder)], parts[len(holder) :]
        is_within = [canonical(str(each)) for each in before] == list(map(str, holder))
        if is_within and rest and isinstance(rest[0], int):
            return before, rest[0], rest[1:]
    return None


def _names_in(written: Any) -> Iterator[str]:
    """The text in a value, which may be a list or a choice."""
    if isinstance(written, str):
        yield written
    elif isinstance(written, list | dict):
        for each in written.values() if isinstance(written, dict) else written:
            yield from _names_in(each)


def _renamed(written: Any, rename: Callable[[str], str | None]) -> Any:
    """A colophon or a sweep's key with other names. A colophon that loses all keeps the seed."""
    if isinstance(written, dict) and "choice" in written:
        return written | {"choice": [_renamed(each, rename) for each in written["choice"]]}
    if isinstance(written, list) and written:
        names = (
            rename(each) if isinstance(each, str) else _renamed(each, rename) for each in written
        )
        return [each for each in names if each] or ["seed"]
    return (rename(written) or "seed") if isinstance(written, str) else written


def _place_of(version: DraftVersion, key: Key) -> Key:
    """Where a list is written: in the present option, unless that only changes its members."""
    return key if _is_numbered_by_traits(version, key) else version.place_of(key)


def _in_options(version: DraftVersion, key: Key) -> Iterator[tuple[Key, Any]]:
    """What each option, of the whole's traits or a part's, writes at a key; and where that is."""
    for within in dict.fromkeys([(), owner_of(version.recipe, key)[0]]):
        for name, options in (lookup(version.table, (*within, "traits")) or {}).items():
            for option in options if is_table(options) else ():
                place = (*within, "traits", name, option, *key[len(within) :])
                if (written := lookup(version.table, place)) is not None:
                    yield place, written


def _is_numbered(written: Any) -> bool:
    return is_table(written) and bool(written) and all(map(str.isdecimal, written))


def _replaced(written: Any, key: Key, value: Any) -> Any:
    """A table or a list with another value at a key that is written out in it."""
    if not key:
        return value
    name = int(key[0]) if isinstance(written, list) else str(key[0])
    changed = written.copy()
    changed[name] = _replaced(written[name], key[1:], value)
    if changed[name] is REMOVED:
        del changed[name]
    return changed
