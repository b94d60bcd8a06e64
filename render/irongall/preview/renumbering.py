"""Members of a list added, moved or removed, with the traits that name them by number.

An option such as `shots.1.duration = 2` would otherwise pass to whichever shot came to be second.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from irongall.core.errors import InputError, Key, dotted
from irongall.preview.version import DraftVersion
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

_Numbered = tuple[int | None, Any]
"""A member as it is written, after the number that it had, if it had one."""


def is_numbered_by_traits(version: DraftVersion, key: Key) -> bool:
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
    """A version without one member of a list, nor what any trait says of that member."""
    members = _numbered_members(version, key, index)
    del members[index]
    return _with_members(version, key, members)


def _numbered_members(version: DraftVersion, key: Key, *needed: int) -> list[_Numbered]:
    members = members_of(version, key)
    if not all(0 <= each < len(members) for each in needed):
        raise InputError("There is no such member.")
    return list(enumerate(members))


def _with_members(version: DraftVersion, key: Key, members: Sequence[_Numbered]) -> DraftVersion:
    table = _replaced(version.table, _place_of(version, key), [each for _, each in members])
    order, count = [old for old, _ in members], len(built_at(version.recipe, key))
    for place, changes in _in_options(version, key):
        if _is_numbered(changes):
            table = _replaced(table, place, _renumbered(changes, order, count) or REMOVED)
    return version.with_table(table)


def _renumbered(changes: Table, order: Sequence[int | None], count: int) -> Table:
    """An option's changes by their new numbers. Members that it adds stay after the others."""
    by_old = {int(number): each for number, each in changes.items()}
    added = range(count, max(by_old) + 1)
    return {str(new): by_old[old] for new, old in enumerate([*order, *added]) if old in by_old}


def _place_of(version: DraftVersion, key: Key) -> Key:
    """Where a list is written: in the present option, unless that only changes its members."""
    return key if is_numbered_by_traits(version, key) else version.place_of(key)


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
