"""The sources of each figure or shot: its recipe, what its page hands down, and its own table."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from irongall.core.errors import Key, SettingError, suggest
from irongall.recipe.loading import library
from irongall.recipe.loading.building import check_names, members_of
from irongall.recipe.loading.merge import merged
from irongall.recipe.loading.sources import Source, Table
from irongall.recipe.loading.stack import READS_NO_FILES, SourceStack
from irongall.recipe.tables.declarations import section_under
from irongall.recipe.tables.parts import Part
from irongall.recipe.tables.recipe import MAX_SEED, PART_KEYS, Recipe

HandedDown = dict[str, tuple[str, ...] | None]
"""The tables of a page that its parts take too, each with which of its keys; None is all."""


class Entry(NamedTuple):
    """One member of `[[figures]]` or `[[shots]]`, as each of its page's sources writes it."""

    page: SourceStack
    key: Key
    written: dict[int, Table]  # by the source's place in the stack

    @property
    def section(self) -> type[Part]:
        section = section_under(Recipe, str(self.key[0]))
        assert section
        assert issubclass(section, Part)
        return section

    @property
    def own_keys(self) -> Table:
        """Those that say where or when it is shown, merged."""
        fields = self.section.model_fields
        tables = ({n: v for n, v in each.items() if n in fields} for each in self.written.values())
        return dict(reduce(lambda earlier, later: merged(earlier, later, self.section), tables))

    @property
    def is_resolved(self) -> bool:
        """Whether it comes from a resolved recipe, and so is written out whole."""
        return "origin" in self.own_keys

    def last_to_set(self, *key: str) -> int:
        """The place of the last source that sets a key of its recipe; or -1."""
        setting = (place for place, keys in self.recipe_keys() if keys.depth_of(key) == len(key))
        return max(setting, default=-1)

    def recipe_keys(self) -> Iterator[tuple[int, Source]]:
        """What each source changes in the recipe that it shows."""
        for place, written in self.written.items():
            keys = {name: each for name, each in written.items() if name in Recipe.model_fields}
            if "duration" in written and isinstance(keys.get("video", {}), dict):
                keys["video"] = keys.get("video", {}) | {"duration": written["duration"]}
            yield place, self.page.sources[place].at(self.key, keys)

    def included(self) -> Source | None:
        """The recipe that it names, or None if it gives all its tables itself."""
        if not (name := self.own_keys.get("recipe")):
            return None
        key, bundled = (*self.key, "recipe"), library.bundled("recipes")
        source = self.page.source_of(key)
        if found := self.page.read("recipes", str(name), source):
            return found
        if source.folder is None:
            raise SettingError(key, READS_NO_FILES)
        is_a_path = any(mark in str(name) for mark in "./")
        cure = "Its path starts from this recipe's folder." if is_a_path else suggest(name, bundled)
        raise SettingError(key, f"{name} is not a file or a bundled recipe. {cure}")

    def stack(self, handed_down: HandedDown, *last: Source) -> SourceStack:
        """The sources of the recipe that it shows, in the order of its page's.

        So a page's key yields to a figure's own, and an option for the page overrules both. But
        a theme in the page's file replaces only the recipe's theme, and not its own colors.
        """
        page, included, own = self.page, self.included(), dict(self.recipe_keys())
        first = min(own) if self.is_resolved else -1  # Such a part has had what came before.
        theme, options = [], []
        for place, source in enumerate(page.sources):
            if place > first and (table := _handed(source.table, handed_down)):
                if included and place < page.own_sources and "style" in table:
                    theme.append(replace(source, table={"style": table.pop("style")}))
                options.append(replace(source, table=table))
            options += [own[place]] if place in own else []
        recipe = included or own[min(own)].at((), {})
        stack = SourceStack(recipe, [*options, *last], theme=theme, like=page.parts.get(self.key))
        if self.page_seed is None:
            return stack
        seed = (stack.seed + page.seed - self.page_seed) % (MAX_SEED + 1)
        is_sound = stack.seed != 1 or stack.table.get("seed", 1) == 1
        return stack.with_options(recipe.at((), {"seed": seed})) if is_sound else stack

    @property
    def page_seed(self) -> int | None:
        """The page's seed at which it has its own, and from which the two rise together.

        It is None if its table gives it a seed, which it then keeps.
        """
        place = self.last_to_set("seed")
        return 1 if place < 0 else self.written[place].get("page_seed")


def entries_of(page: SourceStack) -> list[Entry]:
    """A recipe's figures or shots. Raises SettingError."""
    names = [name for name in PART_KEYS if page.table.get(name, False) not in (False, [])]
    if len(names) > 1:
        cure = "Put the figures in a recipe of their own, and name that as a shot."
        raise SettingError(("figures",), f"a recipe has figures or shots, and not both. {cure}")
    if names == ["shots"] and "sim" in page.table:
        cure = "Move it into a shot, or write such keys as shots.0.sim.count."
        raise SettingError(("sim",), f"a film of shots has no system of its own. {cure}")
    return [
        _entry(page, (name, index))
        for name in names
        for index in range(len(members_of(page.table[name], Recipe.model_fields[name], (name,))))
    ]


def _entry(page: SourceStack, key: Key) -> Entry:
    entry, (name, index) = Entry(page, key, {}), key
    for place, source in enumerate(page.sources):
        listed = source.table.get(str(name), {})
        if not isinstance(listed, dict):
            entry.written.clear()  # A list replaces the one before it.
        if (written := _by_index(listed).get(str(index))) is None:
            continue
        written = entry.section.longhand(written)
        if not isinstance(written, dict):
            raise SettingError(key, 'this must be a table, as in { recipe = "chain" }.')
        _check_names(entry.section, written, key)
        if "recipe" in written and entry.written and entry.is_resolved:
            _forget_its_recipe(entry)
        entry.written[place] = written
    return entry if entry.written else entry._replace(written={page.own_sources - 1: {}})


def _by_index(listed: Any) -> Table:
    """A list's members by their index, whether it is a list, a lone member or such a table."""
    if isinstance(listed, dict) and all(map(str.isdecimal, listed)):
        return listed
    members = listed if isinstance(listed, list) else [listed]
    return {str(index): each for index, each in enumerate(members)}


def _forget_its_recipe(entry: Entry) -> None:
    """Keep only where or when a resolved part is shown, since it is to show another recipe."""
    lasting = entry.section.model_fields.keys() - Part.model_fields.keys()
    for place, written in entry.written.items():
        entry.written[place] = {name: each for name, each in written.items() if name in lasting}


def _check_names(section: type[Part], written: Table, key: Key) -> None:
    rest = {name: each for name, each in written.items() if name not in Recipe.model_fields}
    check_names(section, rest, key, also=Recipe.model_fields)


def _handed(table: Table, handed_down: HandedDown) -> Table:
    found: dict[str, Any] = {}
    for name in filter(table.__contains__, handed_down):
        value, keys = table[name], handed_down[name]
        if keys is not None:
            value = {n: v for n, v in value.items() if n in keys} if isinstance(value, dict) else {}
        if keys is None or value:
            found[name] = value
    return found
