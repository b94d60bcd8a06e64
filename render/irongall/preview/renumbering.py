"""Members of a list reordered or removed, together with the traits that name them by number.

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


def is_numbered_by_traits(version: DraftVersion, key: Key) -> bool:
    """Whether any trait's option names members of the list at a key by their numbers."""
    return any(map(_is_numbered, dict(_in_options(version, key)).values()))


def reordered(version: DraftVersion, key: Key, index: int, to: int) -> DraftVersion:
    order = _numbers(version, key, index, to)
    order.insert(to, order.pop(index))
    return _in_order(version, key, order)


def without_member(version: DraftVersion, key: Key, index: int) -> DraftVersion:
    """A version without one member of a list, nor what any trait says of that member."""
    return _in_order(version, key, [n for n in _numbers(version, key, index) if n != index])


def _numbers(version: DraftVersion, key: Key, *needed: int) -> list[int]:
    members = built_at(version.recipe, key)
    numbers = list(range(len(members) if isinstance(members, tuple) else 0))
    if not set(needed) <= set(numbers):
        raise InputError("There is no such member.")
    return numbers


def _in_order(version: DraftVersion, key: Key, order: Sequence[int]) -> DraftVersion:
    """A version whose list has the members with some numbers, in that order."""
    in_options, count = dict(_in_options(version, key)), len(_numbers(version, key))
    numbered = {place: each for place, each in in_options.items() if _is_numbered(each)}
    place = key if numbered else version.place_of(key)
    section = section_at(version.recipe, key)
    members = section and as_members(lookup(version.table, place), (), section)
    # Where an option brings members of its own, one number means different members by the seed.
    if not members or len(members) != count or (numbered and numbered != in_options):
        cause = "A trait or the seed has a say in which members"
        raise InputError(f"{cause} {dotted(key)} has, so change that in the recipe's file.")
    table = _replaced(version.table, place, [members[old] for old in order])
    for place, changes in numbered.items():
        table = _replaced(table, place, _renumbered(changes, order, count) or REMOVED)
    return version.with_table(table)


def _renumbered(changes: Table, order: Sequence[int], count: int) -> Table:
    """An option's changes by their new numbers. Members that it adds stay after the others."""
    by_old = {int(number): each for number, each in changes.items()}
    added = range(count, max(by_old) + 1)
    return {str(new): by_old[old] for new, old in enumerate([*order, *added]) if old in by_old}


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
