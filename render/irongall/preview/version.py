"""One sound state of the recipe being tuned, and the states that follow from it."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from irongall.compose.composer import Composer
from irongall.core.errors import InputError, Key
from irongall.core.page import Size
from irongall.recipe.editing.changes import differences, lookup, owner_of, put_over, put_within
from irongall.recipe.editing.restyling import (
    bundled_styles,
    own_style,
    styles_used,
    with_drawing_named,
    with_layers,
    with_style,
)
from irongall.recipe.loading.merge import merged
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import Source, Table, from_option
from irongall.recipe.loading.stack import SourceStack, asks_for_any_seed, default_style
from irongall.recipe.tables.declarations import file_keys
from irongall.recipe.tables.parts import Part
from irongall.recipe.tables.recipe import Recipe

_LAYERS = ("style", "layers")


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

    def check_page(self, page: Size) -> None:
        """Raise InputError if the plate's text cannot be set on a page, or the zoom is too deep."""
        with self.stack.locating_errors():
            Composer(self.recipe, page)

    def with_poster(self, **values: Any) -> Recipe:
        """The recipe as it would be with some options for its poster."""
        options = (
            from_option("", "seed", self.recipe.seed),
            from_option("", "poster", values),
        )
        return resolve(self.stack.with_options(*options))

    def with_table(self, table: Table) -> "DraftVersion":
        # The text is left out, since its line numbers no longer say where a value came from.
        return DraftVersion.of(replace(self.source, table=table, text="", label=""))

    def with_values(self, edits: Iterable[tuple[Key, Any]]) -> "DraftVersion":
        table = self.table
        for key, value in edits:
            with self.stack.locating_errors():
                table = self.with_value_in(table, key, value)
        return self.with_table(table)

    def written(self, key: Key) -> Any:
        """What its sources come to at a key, before any draw is made; or None."""
        within, _ = owner_of(self.recipe, key)
        return lookup(self.stack_of(within).table, key[len(within) :])

    def place_of(self, key: Key) -> Key:
        """Where in its table a change to a key is written. That may be in a trait's option."""
        within, _ = owner_of(self.recipe, key)
        if not within:
            return (*self.stack.trait_that_sets(key), *key)
        key = key[len(within) :]
        own_option = self.option_of_part(within, key)
        return (*self._option_with_part(within, key), *within, *own_option, *key)

    def option_of_part(self, within: Key, key: Key) -> Key:
        """The option that sets a key, among the traits that a part's own table has; or none."""
        option = self.stack_of(within).trait_that_sets(key)
        return option[len(within) :] if option[: len(within) + 1] == (*within, "traits") else ()

    def stack_of(self, within: Key) -> SourceStack:
        """The sources of a part. A detail that adds nothing has none of its own."""
        return self.stack.parts.get(within, self.stack) if within else self.stack

    def reading_files(self) -> "DraftVersion":
        """This version, able to name files even if it came from an output. That named none."""
        return self._replace(source=replace(self.source, folder=self.source.folder or Path()))

    def with_style(self, name: str, holder: Key = ()) -> "DraftVersion":
        """This version with a style in use: its own, or that of a part or of a trait's option."""
        if not holder:
            return self.with_table(with_style(self.source, name))
        own = with_style(replace(self.source, table=self.table_at(holder)), name)
        if name in bundled_styles("drawing"):
            own.pop("layers", None)  # A part's choice among the old ones.
        return self.with_own_table(holder, own)

    def with_own_table(self, holder: Key, own: Table) -> "DraftVersion":
        """This version with another table for a part, or for a trait's option."""
        if holder in self.recipe.parts:
            return self.with_values([(holder, own)])
        within, (_, name, chosen) = holder[:-3], map(str, holder[-3:])
        outer = self.table_at(within) if within else self.table
        outer = outer | {"traits": outer["traits"] | {name: outer["traits"][name] | {chosen: own}}}
        return self.with_own_table(within, outer) if within else self.with_table(outer)

    def table_at(self, holder: Key) -> Table:
        """The table of a part or of a trait's option, as it is written."""
        return _table_at(self.table, holder)

    def with_layers(self, names: list[str], within: Key = ()) -> "DraftVersion":
        if not names and (within or self.recipe.has_system):
            raise InputError("A picture needs a layer. Add another before removing this one.")
        if within:
            return self.with_values([((*within, "layers"), names)])
        layers = self.stack.table["style"]["layers"]
        return self.with_table(with_layers(self.source, {name: layers[name] for name in names}))

    def with_value_in(self, table: Table, key: Key, value: Any) -> Table:
        """Its table, or one that is on the way to the next version's, with one value changed."""
        if within := owner_of(self.recipe, key)[0]:
            return self._with_value_in_part(table, within, key[len(within) :], value)
        table = _with_style_written_out(table, key)
        if key[:2] == _LAYERS:
            table = with_drawing_named(replace(self.source, table=table), self.recipe.seed)
        return put_within(table, self.stack.trait_that_sets(key), key, value, self.recipe)

    def _with_value_in_part(self, table: Table, within: Key, key: Key, value: Any) -> Table:
        stack, part = self.stack_of(within), self.recipe.parts[within]
        option = self._option_with_part(within, key)
        own = _with_style_written_out(_table_at(table, (*option, *within)), key)
        if key[:2] == _LAYERS and stack.default_drawing:
            drawing = default_style(stack.default_drawing)
            own = own | {"style": merged(drawing, own.get("style", {}))}
        if own_option := self.option_of_part(within, key):
            own = put_within(own, own_option, key, value, part)
        else:
            own = put_over(own, stack.table, key, value, part)
        return put_within(table, option, within, own, self.recipe)

    def _option_with_part(self, within: Key, key: Key) -> Key:
        """The trait's option that sets a key of a part, or that lists the part; or none."""
        listing = self.stack.trait_that_sets(within)
        is_listed = isinstance(lookup(self.table, (*listing, within[0])), list)
        return self.stack.trait_that_sets((*within, *key)) or (listing if is_listed else ())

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


def _with_style_written_out(table: Table, key: Key) -> Table:
    """A table whose `style` is no mere name, if a key is to go into that."""
    is_short = key[0] == "style" and not isinstance(table.get("style", {}), dict)
    return table | {"style": own_style(table)} if is_short else table


def _table_at(table: Table, key: Key) -> Table:
    return dict(Part.longhand(lookup(table, key)) or {})
