"""What the seed picks before sources are merged: traits, and choices among tables or lists.

A choice among plain values is left for later, when its key's type is known.
"""

import copy
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

from irongall.core.errors import Key, SettingError, dotted
from irongall.core.settings import Section
from irongall.recipe.loading import draws
from irongall.recipe.loading.sources import Source, Table
from irongall.recipe.loading.traits import MAX_OPTIONS, Picks, Traits
from irongall.recipe.tables import named_inks
from irongall.recipe.tables.declarations import holds_by_name, likely_class, section_under
from irongall.recipe.tables.parts import Part
from irongall.recipe.tables.recipe import Recipe

_SHAPE_A_TABLE = ("kind", "revision", "use", "recipe")


class Forced(NamedTuple):
    """Options that are taken whatever the seed says, so that they can be checked."""

    traits: Mapping[str, str] = {}
    choices: Mapping[str, int] = {}
    described: str = ""  # the last of them, for an error


class Chooser:
    """Makes one seed's picks, and remembers what else it could have picked."""

    def __init__(self, sources: Iterable[Source], seed: int, forced: Forced) -> None:
        self.traits, self.seed, self._forced = Traits(sources), seed, forced
        self._met: dict[str, tuple[Key, int, int]] = {}  # its key, its count, and the one taken
        offered = {n: v for n, v in forced.traits.items() if v in self.traits.options.get(n, ())}
        picks = self.traits.drawn(seed, self.traits.forced | offered)
        if picks is None:
            cure = "Force fewer, or see what each one's when asks for."
            raise SettingError(("traits",), f"the forced options never occur together. {cure}")
        self.picks: Picks = picks

    @property
    def uses_seed(self) -> bool:
        return bool(self._met or self.traits.options)

    def has_met(self, forced: Forced) -> bool:
        """Whether the sources so far offer all of some forced options."""
        return (
            forced.choices.keys() <= self._met.keys()
            and forced.traits.items() <= self.picks.items()
        )

    def for_seed(self, seed: int) -> Self:
        """A copy to go on with. The seed may be another only if none has been used so far."""
        chooser = copy.copy(self)
        chooser.seed, chooser._met = seed, dict(self._met)
        return chooser

    def trait_sources(self) -> list[Source]:
        """The keys that the chosen options set, in the order in which the traits are written."""
        options = self.traits.options
        chosen = (options[name][self.picks[name]] for name in options if name in self.picks)
        return [source for option in chosen for source in option.sources]

    def traits_record(self) -> Table:
        """The resolved `[traits]`. One is marked as forced if the seed alone picks otherwise."""
        unforced = self.traits.drawn(self.seed, {}) if self.traits.forced else self.picks
        forced = [name for name, _ in self.picks.items() - (unforced or {}).items()]
        return self.traits.record(self.picks, forced)

    def alternatives(self, known: set[object]) -> Iterator[Forced]:
        """Ways to force each option that was not taken, unless it is `known`, as it then is."""
        traits, forced = self.traits, self._forced
        for name, options in traits.options.items():
            for option in (each for each in options if (name, each) not in known):
                known.add((name, option))
                if traits.drawn(self.seed, {name: option}) is None:
                    problem = "the options that this asks for never occur together. Ask for fewer."
                    raise SettingError((*options[option].key, "when"), problem)
                is_free = name not in traits.forced and option != self.picks.get(name)
                if is_free and traits.drawn(self.seed, traits.forced | {name: option}) is not None:
                    yield Forced({name: option}, {}, f"the trait {name} = {option}")
        for name, (key, count, taken) in self._met.items():
            for index in (each for each in range(count) if (name, each) not in known):
                known.add((name, index))
                if index != taken:
                    described = dotted((*key, "choice", index))
                    yield Forced(forced.traits, {**forced.choices, name: index}, described)
        if len(known) > 2 * MAX_OPTIONS:
            raise SettingError((), f"it has over {2 * MAX_OPTIONS:,} options to check. Use fewer.")

    def settled(self, source: Source, earlier: Any) -> Source:
        """A source with its choices made. `earlier` is the table that it will be merged onto."""
        table = {name: each for name, each in source.table.items() if name != "traits"}
        return replace(source, table=self._table(table, earlier, Recipe, (), source))

    def _table(
        self, table: dict[str, Any], earlier: Any, section: type[Section], key: Key, source: Source
    ) -> dict[str, Any]:
        earlier = earlier if isinstance(earlier, dict) else {}
        table = table | {
            name: self.picked(table[name], (*key, name), source)
            for name in filter(table.__contains__, _SHAPE_A_TABLE)
            if section.classes_by_kind or name in ("use", "recipe")
        }
        if issubclass(section, Part):  # The rest is for the part's own seed.
            return table
        own = likely_class(section, {"kind": key[-1]} | earlier | table) if key else section
        for name, value in table.items():
            inner, member = (*key, name), section_under(own, name)
            if _is_among_tables(value, member) and inner != named_inks.KEY:
                value = self.picked(value, inner, source)
            if member and holds_by_name(own, name) and isinstance(value, dict):
                before = earlier.get(name) if isinstance(earlier.get(name), dict) else {}
                value = {
                    n: self._member(v, before.get(n), member, (*inner, n), source)
                    for n, v in value.items()
                }
            elif member:
                value = self._member(value, earlier.get(name), member, inner, source)
            table[name] = value
        return table

    def _member(
        self, value: Any, earlier: Any, section: type[Section], key: Key, source: Source
    ) -> Any:
        """What is written for a section, or for a list of them."""
        if _is_among_tables(value, section):
            value = self.picked(value, key, source)
        if isinstance(value, list):
            return [self._member(v, None, section, (*key, n), source) for n, v in enumerate(value)]
        if not isinstance(value, dict) or draws.is_draw(value):
            return value
        if value and all(map(str.isdecimal, value)):
            return {
                n: self._member(v, None, section, (*key, int(n)), source) for n, v in value.items()
            }
        return self._table(value, earlier, section, key, source)

    def picked(self, value: Any, key: Key, source: Source) -> Any:
        """The option of a choice, or of choices within it, that the seed picks."""
        purpose = dotted(key)
        while draws.is_choice(value):
            try:
                index = draws.chosen_index(value, key, self.seed, purpose)
            except SettingError as error:
                raise source.error(error.key, error.problem) from None
            name = f"{purpose} {value}"  # Two sources may each have a choice at one key.
            index = self._forced.choices.get(name, index)
            self._met[name] = key, len(value["choice"]), index
            value, purpose = value["choice"][index], f"{purpose}.{index}"
        return value


def _is_among_tables(value: Any, section: type[Section] | None) -> bool:
    """Whether a value is a choice that decides the shape of the recipe, and not only a number."""
    if not draws.is_choice(value):
        return False
    if section and not section.can_be_counted:
        return True
    options = value["choice"] if isinstance(value["choice"], list) else []
    return any(
        _is_among_tables(each, section)
        if draws.is_draw(each)
        else isinstance(each, (dict, list) if section else dict)
        for each in options
    )
