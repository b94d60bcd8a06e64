"""The recipe being tuned: its own table, what that resolves to, and the tables before it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from irongall.core.errors import InputError, Key
from irongall.recipe.editing import REMOVED, differences, lookup, put, rebased
from irongall.recipe.merge import Stack
from irongall.recipe.resolve import resolve
from irongall.recipe.restyling import styles_used, with_drawing_named, with_style
from irongall.recipe.schema import Recipe
from irongall.recipe.sources import Source, Table

_MOST_UNDONE = 500
_FILE_KEYS = ("svg", "image", "font", "italic_font")


class Edition(NamedTuple):
    """One sound state of a draft."""

    source: Source
    stack: Stack
    recipe: Recipe

    @classmethod
    def of(cls, source: Source) -> "Edition":
        stack = Stack(source)
        recipe = resolve(stack)
        if isinstance(source.table.get("seed"), str):  # Or "random" would draw at every change.
            source = replace(source, table=source.table | {"seed": recipe.seed})
        return cls(source, stack, recipe)

    @property
    def table(self) -> Table:
        return self.source.table

    def with_table(self, table: Table) -> "Edition":
        # The text is left out, since its line numbers no longer say where a value came from.
        return Edition.of(replace(self.source, table=table, text=""))

    def with_values(self, edits: Iterable[tuple[Key, Any]]) -> "Edition":
        table = self.table
        for key, value in edits:
            if key[0] == "style":
                table = table | {"style": _as_table(table)}
            if key[:2] == ("style", "layers"):
                table = with_drawing_named(replace(self.source, table=table))
            with self.stack.blaming():
                table = put(table, key, value, self.recipe)
        return self.with_table(table)

    def with_style(self, name: str) -> "Edition":
        return self.with_table(with_style(self.source, name))

    def with_option(self, option: Source) -> "Edition":
        """As given on the command line, where paths start from the working folder."""
        edition, table = self, dict(option.table)
        if "style" in table:
            for name in styles_used(table):
                edition = edition.with_style(self._from_here(name))
            table["style"] = {n: v for n, v in _as_table(table).items() if n != "use"}
        edits = [
            (
                tuple(int(part) if str(part).isdecimal() else part for part in key),
                self._from_here(value) if key[-1] in _FILE_KEYS else value,
            )
            for key, value in differences(None, table)
            if key != ("style",)
        ]
        return edition.with_values(edits)

    def resembling(self, resolved: Table) -> "Edition":
        """Changed as little as will give another resolved recipe, apart from its poster."""
        edition = self.with_values([(("seed",), resolved["seed"])])
        mine, theirs = edition.recipe.table(), resolved | {"poster": edition.recipe.poster.table()}
        if mine["sim"]["kind"] != theirs["sim"]["kind"]:
            return edition.with_table(resolved)
        if list(mine["style"]["layers"]) != list(theirs["style"]["layers"]):
            edition = edition.with_table(edition.table | {"style": theirs["style"]})
            mine = edition.recipe.table()
        return edition.with_values(differences(mine, theirs))

    def _from_here(self, name: Any) -> Any:
        folder = self.source.folder
        is_elsewhere = folder is not None and folder.resolve() != Path.cwd().resolve()
        is_file = isinstance(name, str) and len(name) < 1000 and Path(name).is_file()
        return str(Path(name).absolute()) if is_elsewhere and is_file else name


def _as_table(table: Table) -> Table:
    style = table.get("style", {})
    return style if isinstance(style, dict) else {"use": style}


class Draft:
    """A change that does not resolve raises InputError, and leaves the draft as it was."""

    def __init__(self, saved: Edition) -> None:
        self.saved = self.now = saved
        self._done: list[Table] = []
        self._undone: list[Table] = []
        self._stroke: str | None = None

    @property
    def is_changed(self) -> bool:
        return self.now.table != self.saved.table

    @property
    def can_undo(self) -> bool:
        return bool(self._done)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def become(self, edition: Edition, stroke: str | None = None) -> None:
        """Changes in a row with the same `stroke`, such as one drag of a slider, undo as one."""
        if edition.table == self.now.table:
            return
        if stroke is None or stroke != self._stroke:
            self._done = [*self._done[1 - _MOST_UNDONE :], self.now.table]
        self.now, self._undone, self._stroke = edition, [], stroke

    def reset(self, key: Key) -> None:
        """Back to the saved value; or from that, to the default."""
        saved = lookup(self.saved.table, key)
        value = REMOVED if saved is None or saved == lookup(self.now.table, key) else saved
        edition = self.now.with_values([(key, value)])
        for depth in range(len(key) - 1, 0, -1):  # Tables made only to hold it go with it.
            outer = key[:depth]
            is_new = lookup(self.saved.table, outer) is None and isinstance(outer[-1], str)
            if is_new and lookup(edition.table, outer) == {}:
                bare = edition.with_table(put(edition.table, outer, REMOVED, edition.recipe))
                edition = bare if bare.recipe.table() == edition.recipe.table() else edition
        self.become(edition)

    def undo(self) -> None:
        self._travel(self._done, self._undone)

    def redo(self) -> None:
        self._travel(self._undone, self._done)

    def rebase(self, saved: Edition) -> None:
        """Take in the file as it now is. Unsaved changes stay, where they do not contradict it."""
        old = self.saved.table
        try:
            now = saved.with_table(rebased(self.now.table, old, saved.table))
        except InputError:
            now = saved
        self._done = [rebased(table, old, saved.table) for table in self._done]
        self._undone = [rebased(table, old, saved.table) for table in self._undone]
        self.saved, self.now, self._stroke = saved, now, None

    def _travel(self, origin: list[Table], destination: list[Table]) -> None:
        if origin:
            edition = self.now.with_table(origin.pop())
            destination.append(self.now.table)
            self.now, self._stroke = edition, None
