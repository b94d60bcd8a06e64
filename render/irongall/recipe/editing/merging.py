"""Two sets of changes to one recipe, merged: the page's, which are "mine", and an editor's."""

from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple, TypeVar, get_origin

from pydantic.fields import FieldInfo

from irongall.core.errors import Key
from irongall.core.settings import Section
from irongall.recipe.editing.changes import (
    OF_A_SYSTEM,
    as_members,
    differences,
    is_table,
    with_tables_of,
)
from irongall.recipe.editing.restyling import Role, bundled_styles, own_style
from irongall.recipe.loading.merge import merged
from irongall.recipe.loading.sources import Table
from irongall.recipe.tables.declarations import likely_class, section_in
from irongall.recipe.tables.recipe import Recipe

Name = TypeVar("Name", bound=Hashable)

_USE = ("style", "use")
_LIKENESS = 0.7  # From which two members of a list are taken for one, before and after an edit.
_MOST_COMPARED = 2500  # Pairs of members.


class Sides(NamedTuple):
    """A value as each side has it, and as it was before either changed it. None if it is absent."""

    mine: Any
    base: Any
    theirs: Any

    def each(self, change: Callable[[Any], Any]) -> "Sides":
        return Sides(*map(change, self))


class Merge:
    """A three-way merge: the `table` with the changes of both sides, and the keys of `conflicts`.

    In a conflict theirs wins, unless `mine_wins`.
    """

    def __init__(self, sides: Sides, *, mine_wins: bool = False) -> None:
        self._mine_wins = mine_wins
        self.conflicts: list[Key] = []
        self.table: Table = self._section(sides, (), Recipe, is_optional=False)
        if ("sim", "kind") in self.conflicts:  # A drawing and a camera go with their system.
            winner = sides.mine if mine_wins else sides.theirs
            self.table = with_tables_of(winner, self.table, ("style", *OF_A_SYSTEM))
        elif not mine_wins and any(key[:2] == _USE for key in self.conflicts):
            # My choice of style is overruled, so what it cleared away comes back.
            self.table["style"] = merged(own_style(sides.theirs), own_style(self.table))

    def _value(self, sides: Sides, key: Key, field: FieldInfo | None) -> Any:
        section = field and section_in(field.annotation)
        holder = field and get_origin(field.annotation)
        if _is_one_sided(sides):
            return _changed_one(sides)
        if key == _USE:
            return self._members(
                self._with_one_new(self._with_one_new(sides, "theme"), "medium"), key, None
            )
        if field and section and holder is tuple:
            lists = sides.each(lambda side: as_members(side, field.default, section))
            if None not in lists:
                return _as_written(self._members(lists, key, section), lists, sides)
        elif section and holder is dict:
            return self._entries(sides.each(lambda side: side or {}), key, section)
        elif field and section:
            return self._section(sides, key, section, is_optional=field.default is None)
        return self._conflict(sides, key)

    def _section(self, sides: Sides, key: Key, section: type[Section], *, is_optional: bool) -> Any:
        if _is_one_sided(sides):
            return _changed_one(sides)
        if is_optional and any(side is None or side is False for side in sides[::2]):
            return self._conflict(sides, key)  # One side took out what the other changed.
        tables = sides.each(lambda side: _written_out(side, key, section))
        if not all(map(is_table, tables)):
            return self._conflict(sides, key)
        kind = {"kind": key[-1]} if key[:-1] == ("style", "layers") else {}
        classes = tables.each(lambda side: likely_class(section, kind | side))
        if classes.mine is not classes.theirs:  # A key of one kind may mean anything in another.
            self.conflicts += [each for each, _ in differences(tables.base, tables.mine, key)]
            return sides.mine if self._mine_wins else sides.theirs
        fields = classes.mine.model_fields
        table = self._by_name(
            tables, lambda each, name: self._value(each, (*key, name), fields.get(name))
        )
        return _as_written(table, tables, sides)

    def _entries(self, tables: Sides, key: Key, section: type[Section]) -> Table:
        """Sections by name, whose order matters: the layers."""
        orders = tables.each(list)
        if _are_reordered(orders.base, orders.theirs) and _are_reordered(orders.base, orders.mine):
            self.conflicts += [key] if _are_reordered(orders.mine, orders.theirs) else []
        return self._by_name(
            tables,
            lambda each, name: self._section(each, (*key, name), section, is_optional=True),
        )

    def _by_name(self, tables: Sides, merge: Callable[[Sides, str], Any]) -> Table:
        mine, base, theirs = tables.each(list)
        is_mine_first = self._mine_wins and _are_reordered(base, mine)
        is_mine_first |= not _are_reordered(base, theirs)
        names = _woven(mine, theirs) if is_mine_first else _woven(theirs, mine)
        table = {name: merge(Sides(*(side.get(name) for side in tables)), name) for name in names}
        return {name: value for name, value in table.items() if value is not None}

    def _members(self, lists: Sides, key: Key, section: type[Section] | None) -> list[Any]:
        base: dict[Hashable, Any] = dict(enumerate(lists.base))
        mine, theirs = _traced(lists.base, lists.mine, "mine"), _traced(*lists[1:], "theirs")
        added = [member for name, member in theirs.items() if name not in base and member]
        mine = {name: each for name, each in mine.items() if name in base or each not in added}
        members: list[Any] = []
        for name in _woven(list(theirs), list(mine)):
            sides, place = Sides(*(side.get(name) for side in (mine, base, theirs))), len(members)
            if section:
                member = self._section(sides, (*key, place), section, is_optional=True)
            else:
                member = self._value(sides, (*key, place), None)
            members += [] if member is None else [member]
        return members

    def _with_one_new(self, used: Sides, role: Role) -> Sides:
        """The lists of styles, less the loser's new ones in a role if each side picked another."""
        new = bundled_styles(role).keys() - set(used.base)
        mine, _, theirs = used.each(new.intersection)
        if not (mine and theirs) or mine == theirs:
            return used
        self.conflicts.append(_USE)
        loser, lost = ("theirs", theirs - mine) if self._mine_wins else ("mine", mine - theirs)
        return used._replace(**{loser: [n for n in getattr(used, loser) if n not in lost]})

    def _conflict(self, sides: Sides, key: Key) -> Any:
        self.conflicts.append(key)
        return sides.mine if self._mine_wins else sides.theirs


def _is_one_sided(sides: Sides) -> bool:
    """Whether there is only one change to take. As text, since the order of layers matters."""
    return len(set(sides.each(repr))) < 3


def _changed_one(sides: Sides) -> Any:
    return sides.theirs if repr(sides.mine) == repr(sides.base) else sides.mine


def _written_out(written: Any, key: Key, section: type[Section]) -> Any:
    if written is None or isinstance(written, bool):
        written = {}
    if key == ("style",):
        return own_style({"style": written})
    return written if isinstance(written, dict) else section.longhand(written)


def _as_written(result: Any, written_out: Sides, written: Sides) -> Any:
    """The result in the short form that theirs has, if it is just theirs."""
    return written.theirs if repr(result) == repr(written_out.theirs) else result


def _are_reordered(first: Sequence[Name], second: Sequence[Name]) -> bool:
    return [each for each in first if each in second] != [each for each in second if each in first]


def _woven(leading: Sequence[Name], other: Sequence[Name]) -> list[Name]:
    """One order, with what only the other has put before whatever follows it there."""
    known, before = set(leading), {}
    waiting: list[Name] = []
    for name in other:
        if name in known:
            before[name], waiting = waiting, []
        else:
            waiting.append(name)
    return [*(each for name in leading for each in (*before.get(name, ()), name)), *waiting]


def _traced(base: list[Any], changed: list[Any], side: str) -> dict[Hashable, Any]:
    """A list's members in order, each under the index that it had, or under a new name."""
    was, now = [*map(repr, base)], [*map(repr, changed)]
    origins: dict[int, int] = {}  # the index in `base`, by that in `changed`
    free = dict.fromkeys(range(len(was)))

    def pair(new: int, old: int | None) -> None:
        if new not in origins and old is not None and old in free:
            origins[new] = old
            del free[old]

    for index in range(min(len(was), len(now))):
        pair(index, index if was[index] == now[index] else None)
    # Blank members, as of `magnets = 3`, are told apart only by their places.
    places = {text: index for index, text in enumerate(was) if base[index] and index in free}
    for index, text in enumerate(now):
        pair(index, places.get(text))
    unpaired = [index for index in range(len(now)) if index not in origins]
    if len(unpaired) * len(free) <= _MOST_COMPARED:
        pairs = [(new, old) for new in unpaired for old in free if base[old]]
        likeness = {(new, old): _likeness(now[new], was[old]) for new, old in pairs}
        for new, old in sorted(pairs, key=likeness.__getitem__, reverse=True):
            pair(new, old if likeness[new, old] >= _LIKENESS else None)
    for index in range(len(now)):  # What was wholly rewritten follows the same neighbor as before.
        pair(index, origins.get(index - 1, -2) + 1 if index else 0)
    return {origins.get(index, (side, index)): member for index, member in enumerate(changed)}


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, first[:200], second[:200], autojunk=False).ratio()
