"""The recipe being tuned: its present and saved versions, and its history."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from irongall.core.errors import InputError, Key, dotted
from irongall.core.log import logger
from irongall.preview.version import DraftVersion
from irongall.preview.waiting import Waiting
from irongall.recipe.editing.changes import REMOVED, differences, lookup, put
from irongall.recipe.editing.merging import Merge, Sides
from irongall.recipe.editing.restyling import own_style
from irongall.recipe.loading.merge import merged
from irongall.recipe.loading.sources import Table
from irongall.recipe.loading.values import is_varying

_MOST_UNDONE = 500


class Reversible(NamedTuple):
    """Something done outside the recipe, which Undo takes back all the same."""

    undo: Callable[[], object]
    redo: Callable[[], object]


class _Earlier(NamedTuple):
    """A table that the draft once had."""

    table: Table
    layers: tuple[str, ...]  # that it drew
    reloads: int  # how many times an editor had changed the file by then


class Draft:
    """The recipe as it is being changed, with its saved version and its history for undo.

    A change that does not resolve raises InputError, and leaves the draft as it was.
    """

    def __init__(self, saved: DraftVersion) -> None:
        self.saved = self.now = saved
        self._done: list[_Earlier | Reversible] = []
        self._undone: list[_Earlier | Reversible] = []
        self._set_aside: dict[Key, _Earlier] = {}
        self._reloads: list[tuple[DraftVersion, DraftVersion]] = []  # before and after each
        self._stroke: str | None = None
        self.waiting = Waiting()

    @property
    def is_changed(self) -> bool:
        return self.now.differs_from(self.saved)

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def become(self, version: DraftVersion, stroke: str | None = None) -> None:
        """Make a version the present one, as a change that can be undone.

        Changes in a row with the same `stroke`, such as one drag of a slider, undo as one.
        """
        if not version.differs_from(self.now):
            return
        if stroke is None or stroke != self._stroke:
            self.record(self._earlier())
        self.now, self._stroke = version, stroke

    def record(self, step: _Earlier | Reversible) -> None:
        """Add a step for Undo to take back."""
        self._done, self._undone, self._stroke = [*self._done[1 - _MOST_UNDONE :], step], [], None

    def set_aside(self, name: Key) -> None:
        """Remember the present table under a name, before a part of it gives way to another."""
        self._set_aside[name] = self._earlier()

    def table_set_aside(self, name: Key) -> Table | None:
        earlier = self._set_aside.get(name)
        return earlier and self._with_reloads(earlier)

    def names_set_aside(self, within: Key) -> list[Key]:
        return [name for name in self._set_aside if name[: len(within)] == within]

    def forget_within(self, key: Key) -> None:
        """Drop what was set aside or waits for the members of a list, since they have moved."""
        self.waiting.drop(key)
        for name in self.names_set_aside(key):
            del self._set_aside[name]

    def reset(self, key: Key, base: DraftVersion) -> None:
        """Put a key back to its saved value; or if it has that already, to its default.

        `base` is the version to change, which differs from the present one at most by that key.
        """
        place = self.now.place_of(key)
        saved = lookup(self.saved.table, place)
        value = REMOVED if saved is None or saved == lookup(self.now.table, place) else saved
        self.become(self.tidied(base.with_values([(key, value)]), key))

    def tidied(self, version: DraftVersion, key: Key) -> DraftVersion:
        """A version without the tables that were written only to hold a key that is gone again."""
        for outer in (key[:depth] for depth in range(len(key) - 1, 0, -1)):
            saved = lookup(self.saved.table, outer)
            with suppress(InputError):
                if saved != lookup(version.table, outer):
                    value = REMOVED if saved is None else saved
                    bare = version.with_table(put(version.table, outer, value, version.recipe))
                    if _varying(bare.table) != _varying(version.table):
                        break
                    version = bare if bare.recipe.table() == version.recipe.table() else version
        return version

    def undo(self) -> None:
        self._step_history(self._done, self._undone)

    def redo(self) -> None:
        self._step_history(self._undone, self._done)

    def rebase(self, saved: DraftVersion) -> None:
        """Take in the file as it now is. Unsaved changes stay, or else Undo brings them back."""
        old, new = self.saved, saved.table
        merge = Merge(_sides(self._earlier(), old, saved))
        lost = [key for key in merge.conflicts if self._is_changed_at(key)]
        try:
            now = saved.with_table(merge.table)
        except InputError:  # Some of them no longer make sense.
            now = saved
            for key, value in differences(new, merge.table):
                try:
                    now = now.with_values([(key, value)])
                except InputError:
                    lost.append(key)
        if lost:
            notice = "The file overrules your unsaved change to %s. Undo brings it back."
            logger.warning(notice, ", ".join(map(dotted, lost)))
            self.record(self._earlier())
        if saved.differs_from(old):
            self._reloads.append((old, saved))
        self.saved, self.now, self._stroke = saved, now, None

    def _is_changed_at(self, key: Key) -> bool:
        """Whether a value differs from the saved one, and is not merely copied out of a style."""
        now, saved = (lookup(each.stack.table, key) for each in (self.now, self.saved))
        return key[:2] != ("style", "layers") or repr(now) != repr(saved)

    def _earlier(self) -> _Earlier:
        return _Earlier(self.now.table, tuple(self.now.recipe.style.layers), len(self._reloads))

    def _with_reloads(self, earlier: _Earlier) -> Table:
        """An earlier table with what editors have changed since, where the page did not."""
        for old, new in self._reloads[earlier.reloads :]:
            earlier = earlier._replace(table=Merge(_sides(earlier, old, new), mine_wins=True).table)
        return earlier.table

    def _step_history(
        self, origin: list[_Earlier | Reversible], destination: list[_Earlier | Reversible]
    ) -> None:
        if not origin:
            return
        step, self._stroke = origin.pop(), None
        if isinstance(step, Reversible):
            step.undo()
            destination.append(Reversible(step.redo, step.undo))
            return
        try:
            version = self.now.with_table(self._with_reloads(step))
        except InputError:
            version = self.now.with_table(step.table)
        destination.append(self._earlier())
        self.now = version


def _sides(mine: _Earlier, old: DraftVersion, new: DraftVersion) -> Sides:
    """What to merge. A style's layer that the page removed is written out, so that this shows."""
    removed = old.recipe.style.layers.keys() - set(mine.layers)

    def written_out(version: DraftVersion) -> Table:
        drawn = version.stack.table["style"].get("layers", {})
        layers = {name: layer for name, layer in drawn.items() if name in removed}
        style = merged(own_style(version.table), {"layers": layers})
        return version.table | {"style": style} if layers else version.table

    return Sides(mine.table, written_out(old), written_out(new))


def _varying(table: Table) -> list[tuple[Key, Any]]:
    return [(key, value) for key, value in differences(None, table) if is_varying(value)]
