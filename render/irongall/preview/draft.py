"""The recipe being tuned: its own table, what that resolves to, and the tables before it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from irongall.compose.composer import Composer
from irongall.core.errors import InputError, Key, dotted
from irongall.core.log import logger
from irongall.core.page import Size
from irongall.recipe.editing.changes import REMOVED, differences, lookup, put, rebased
from irongall.recipe.editing.restyling import (
    own_style,
    styles_used,
    with_drawing_named,
    with_layers,
    with_style,
)
from irongall.recipe.loading.merge import SourceStack
from irongall.recipe.loading.resolve import asks_for_any_seed, resolve
from irongall.recipe.loading.sources import Source, Table, from_option
from irongall.recipe.loading.values import is_varying
from irongall.recipe.tables.declarations import file_keys
from irongall.recipe.tables.recipe import Recipe

_MOST_UNDONE = 500


class DraftVersion(NamedTuple):
    """One sound state of a draft."""

    source: Source
    stack: SourceStack
    recipe: Recipe
    drew_seed: bool  # The source asked for a random one.

    @classmethod
    def of(cls, source: Source) -> "DraftVersion":
        stack = SourceStack(source)
        recipe = resolve(stack)
        if drew_seed := asks_for_any_seed(source.table):  # Or it would draw at every change.
            source = replace(source, table=source.table | {"seed": recipe.seed})
        return cls(source, stack, recipe, drew_seed)

    @property
    def table(self) -> Table:
        return self.source.table

    def differs_from(self, other: "DraftVersion") -> bool:
        orders = [list(each.recipe.style.layers) for each in (self, other)]
        return self.table != other.table or orders[0] != orders[1]

    def check_lettering(self, page: Size) -> None:
        """Raise InputError if the plate's text cannot be set, which only setting it can show."""
        with self.stack.locating_errors():
            Composer(self.recipe, page)

    def with_poster(self, **values: Any) -> Recipe:
        """The recipe as it would be with some options for its poster."""
        options = (
            from_option("", "seed", self.recipe.seed),
            from_option("the page", "poster", values),
        )
        return resolve(self.stack.with_options(*options))

    def with_table(self, table: Table) -> "DraftVersion":
        # The text is left out, since its line numbers no longer say where a value came from.
        return DraftVersion.of(replace(self.source, table=table, text="", label="the change"))

    def with_values(self, edits: Iterable[tuple[Key, Any]]) -> "DraftVersion":
        table = self.table
        for key, value in edits:
            if key[0] == "style" and not isinstance(table.get("style", {}), dict):
                table = table | {"style": own_style(table)}
            if key[:2] == ("style", "layers"):
                table = with_drawing_named(replace(self.source, table=table), self.recipe.seed)
            with self.stack.locating_errors():
                table = put(table, key, value, self.recipe)
        return self.with_table(table)

    def with_style(self, name: str) -> "DraftVersion":
        return self.with_table(with_style(self.source, name))

    def with_layers(self, names: list[str]) -> "DraftVersion":
        if not names:
            raise InputError("A picture needs a layer. Add another before removing this one.")
        layers = self.stack.table["style"]["layers"]
        return self.with_table(with_layers(self.source, {name: layers[name] for name in names}))

    def with_option(self, option: Source) -> "DraftVersion":
        """This version with a command-line option, whose paths start from the working folder."""
        version, table = self, dict(option.table)
        if "style" in table:
            for name in styles_used(table):
                version = version.with_style(self._from_here(name))
            table["style"] = {n: v for n, v in own_style(table).items() if n != "use"}
        edits, paths = [], file_keys()
        for written, value in differences(None, table):
            key = tuple(int(part) if str(part).isdecimal() else part for part in written)
            if key != ("style",):
                edits.append((key, self._from_here(value) if key[-1] in paths else value))
        return version.with_values(edits)

    def resembling(self, resolved: Table) -> "DraftVersion":
        """This version changed just enough to give another resolved recipe, but for its poster."""
        version = self.with_values([(("seed",), resolved["seed"])])
        mine, theirs = version.recipe.table(), resolved | {"poster": version.recipe.poster.table()}
        if mine["sim"]["kind"] != theirs["sim"]["kind"]:
            return version.with_table(resolved)
        if list(mine["style"]["layers"]) != list(theirs["style"]["layers"]):
            version = version.with_table(version.table | {"style": theirs["style"]})
            mine = version.recipe.table()
        return version.with_values(differences(mine, theirs))

    def _from_here(self, name: Any) -> Any:
        folder = self.source.folder
        is_elsewhere = folder is not None and folder.resolve() != Path.cwd().resolve()
        is_file = isinstance(name, str) and len(name) < 1000 and Path(name).is_file()
        return str(Path(name).absolute()) if is_elsewhere and is_file else name


def _varying(table: Table) -> list[tuple[Key, Any]]:
    return [(key, value) for key, value in differences(None, table) if is_varying(value)]


class Draft:
    """The recipe as it is being changed, with its saved version and its history for undo.

    A change that does not resolve raises InputError, and leaves the draft as it was.
    """

    def __init__(self, saved: DraftVersion) -> None:
        self.saved = self.now = saved
        self._done: list[Table] = []
        self._undone: list[Table] = []
        self._stroke: str | None = None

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
            self._done = [*self._done[1 - _MOST_UNDONE :], self.now.table]
        self.now, self._undone, self._stroke = version, [], stroke

    def reset(self, key: Key) -> None:
        """Put a key back to its saved value; or if it has that already, to its default."""
        saved = lookup(self.saved.table, key)
        value = REMOVED if saved is None or saved == lookup(self.now.table, key) else saved
        self.become(self.tidied(self.now.with_values([(key, value)]), key))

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
        """Take in the file as it now is. Unsaved changes stay, where they do not contradict it."""
        old, new = self.saved.table, saved.table
        lost: list[Key] = []
        table = rebased(self.now.table, old, new, lost)
        try:
            now = saved.with_table(table)
        except InputError:  # Some of them no longer make sense.
            now = saved
            for key, value in differences(new, table):
                try:
                    now = now.with_values([(key, value)])
                except InputError:
                    lost.append(key)
        if lost:
            notice = "The file overrules your unsaved change to %s."
            logger.warning(notice, ", ".join(map(dotted, lost)))
        self._done = [rebased(each, old, new, []) for each in self._done]
        self._undone = [rebased(each, old, new, []) for each in self._undone]
        self.saved, self.now, self._stroke = saved, now, None

    def _step_history(self, origin: list[Table], destination: list[Table]) -> None:
        if origin:
            version = self.now.with_table(origin.pop())
            destination.append(self.now.table)
            self.now, self._stroke = version, None
