"""Traits: named, weighted choices, each of which sets many keys together."""

import functools
import graphlib
import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from irongall.core.errors import InputError, Key, SettingError, suggest
from irongall.core.settings import canonical
from irongall.kernels import chance, exact
from irongall.recipe.loading.draws import is_weight
from irongall.recipe.loading.sources import Source, Table
from irongall.recipe.tables.traits import Trait

MAX_TRAITS, MAX_OPTIONS, MAX_OUTCOMES = 64, 500, 10_000
MAX_SEEDS_SEARCHED = 100_000

Picks = dict[str, str]
"""For some traits, the option that each takes. Both are spelled as `canonical` gives them."""

OPTION_KEYS = ("weight", "when")
_NOT_FOR_OPTIONS = ("seed", "format", "traits")
_NO_TRAITS = "The recipe has no traits. For a part's, set figures.0.traits.NAME or its like."
_LONGEST_NAME = 60


class Option(NamedTuple):
    """One of a trait's options."""

    name: str  # as its author spells it
    key: Key
    weight: float
    when: dict[str, list[str]]  # for each trait that it depends on, the options that allow it
    sources: list[Source]  # of the keys that it sets

    def is_allowed(self, picks: Picks) -> bool:
        return all(picks.get(trait) in options for trait, options in self.when.items())


class Traits:
    """The traits that some sources declare. Raises SettingError at a fault in them."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.options: dict[str, dict[str, Option]] = {}
        self.forced: Picks = {}
        self._names: dict[str, str] = {}  # as their author spells them
        self._recorded: Table = {}  # by an output, which holds no options
        for source in sources:
            declared = source.table.get("traits", {})
            if not isinstance(declared, dict):
                raise SettingError(("traits",), "this must be a table. Write [traits.NAME].")
            for name, written in declared.items():
                self._read_trait(source, name, written)
        self._check()
        self._order = self._in_order()

    def drawn(self, seed: int, forced: Picks) -> Picks | None:
        """What a seed picks, given that some traits are forced; or None if those cannot be.

        A forced option brings with it whatever it depends on.
        """
        picks = self._drawn_freely(seed, self._order, forced)
        if forced.items() <= picks.items():
            return picks
        needed = self._with_parents(forced)
        delays = {name: self._delays(seed, name) for name in self._parents if name in needed}

        def preference(outcome: Picks) -> list[float]:
            return [each.get(outcome.get(name, ""), 0.0) for name, each in delays.items()]

        outcomes = (each for each, _ in self._outcomes if self._allows(each, forced))
        if (best := min(outcomes, key=preference, default=None)) is None:
            return None
        implied = {name: option for name, option in best.items() if name in needed}
        return self._drawn_freely(seed, self._order, implied | forced)

    def record(self, picks: Picks, forced: Collection[str] = ()) -> Table:
        """The `[traits]` table of the resolved recipe, in which some are marked as `forced`."""
        return self._recorded | {
            self._names[name]: {
                "chosen": options[picks[name]].name,
                "rarity": float(f"{self._rarity(name, picks[name]):.6g}"),
                **({"forced": True} if name in forced else {}),
            }
            for name, options in self.options.items()
            if name in picks
        }

    def seeds_with(self, wanted: Mapping[str, str], seeds: Iterable[int]) -> Iterator[int]:
        """Those of some seeds that pick some options by themselves. Raises InputError."""
        try:
            picks = dict(self._known(name, option, ()) for name, option in wanted.items())
        except SettingError as error:
            raise InputError(f"--having: {error}") from None
        if self.drawn(0, self.forced | picks) is None:
            raise InputError("--having: those traits never occur together. Ask for fewer.")
        needed = self._with_parents(picks)
        order = [name for name in self._order if name in needed]
        forced = self.forced
        for seed in seeds:
            found = self.drawn(seed, forced) if forced else self._drawn_freely(seed, order, {})
            if found is not None and picks.items() <= found.items():
                yield seed

    def _drawn_freely(self, seed: int, order: Iterable[str], forced: Picks) -> Picks:
        picks: Picks = {}
        for name in order:
            allowed = self._shares(name, picks)
            if name in forced and forced[name] in allowed:
                picks[name] = forced[name]
            elif name not in forced and any(allowed.values()):
                picks[name] = min(allowed, key=self._delays(seed, name).__getitem__)
        return picks

    def _delays(self, seed: int, name: str) -> dict[str, float]:
        """The options race, each with a random delay that its weight shortens, and the first wins.

        So their order does not matter, and a new option changes only the seeds that it wins.
        """

        def delay(option: str, weight: float) -> float:
            even = float(chance.uniform(seed, f"traits.{name}.{option}", 1)[0])
            return -exact.log(1 - even) / weight if weight else math.inf

        return {option: delay(option, each.weight) for option, each in self.options[name].items()}

    def _shares(self, name: str, picks: Picks) -> dict[str, float]:
        """The chance of each option that some picks allow."""
        weights = {
            n: each.weight for n, each in self.options[name].items() if each.is_allowed(picks)
        }
        total = math.fsum(weights.values()) or 1
        return {option: weight / total for option, weight in weights.items()}

    def _rarity(self, name: str, option: str) -> float:
        outcomes = self._outcomes if self._depends_on(name) else [({}, 1.0)]
        return math.fsum(p * self._shares(name, picks).get(option, 0) for picks, p in outcomes)

    def _allows(self, outcome: Picks, forced: Picks) -> bool:
        return all(
            self.options[name][option].is_allowed(outcome) and outcome.get(name, option) == option
            for name, option in forced.items()
        )

    @functools.cached_property
    def _parents(self) -> list[str]:
        """The traits that others depend on."""
        named = {parent for name in self.options for parent in self._depends_on(name)}
        return [name for name in self._order if name in named]

    @functools.cached_property
    def _outcomes(self) -> list[tuple[Picks, float]]:
        """Every way that those can fall, with its chance."""
        outcomes: list[tuple[Picks, float]] = [({}, 1.0)]
        for name in self._parents:
            earlier, outcomes = outcomes, []
            for picks, so_far in earlier:
                shares = self._shares(name, picks)
                outcomes += [(picks | {name: n}, so_far * share) for n, share in shares.items()]
                outcomes += [] if any(shares.values()) else [(picks, so_far)]
                if len(outcomes) > MAX_OUTCOMES:
                    problem = f"the traits that others depend on combine in over {MAX_OUTCOMES:,}"
                    raise SettingError(("traits",), f"{problem} ways. Use fewer.")
        return outcomes

    def _depends_on(self, name: str) -> list[str]:
        return sorted({parent for each in self.options[name].values() for parent in each.when})

    def _with_parents(self, names: Iterable[str]) -> set[str]:
        found = set(names)
        for name in reversed(self._order):
            found.update(self._depends_on(name) if name in found else ())
        return found

    def _in_order(self) -> list[str]:
        """The traits, each after those that it depends on."""
        graph = {name: self._depends_on(name) for name in sorted(self.options)}
        try:
            return list(graphlib.TopologicalSorter(graph).static_order())
        except graphlib.CycleError as error:
            circle = [self._names[name] for name in error.args[1]]
            problem = f"it depends on itself, by way of {', '.join(circle[1:])}"
            raise SettingError(("traits", circle[0]), f"{problem}. Take out a when.") from None

    def _read_trait(self, source: Source, name: str, written: Any) -> None:
        key, trait = ("traits", name), _checked_name(name, ("traits",))
        table = written if isinstance(written, dict) else {"chosen": written}
        plain = {n: v for n, v in table.items() if not isinstance(v, dict)}
        # An output's record is told by its rarity. Without one, `chosen` forces an option.
        allowed = Trait.model_fields if "rarity" in plain else ("chosen",)
        record = {n: v for n, v in plain.items() if n in allowed}
        self._names.setdefault(trait, name)
        if "rarity" in record:
            self._recorded[name] = record
        elif isinstance(written, list):
            raise SettingError(key, "give each option a table, as in { day = {}, night = {} }.")
        elif "chosen" in record:
            self.forced[trait] = canonical(str(record["chosen"]))
        if not table:
            raise SettingError(key, "this has no options. Add some, as in day = { weight = 9 }.")
        if len({canonical(each) for each in table}) < len(table):
            raise SettingError(key, "two of its options have the same name. Rename one.")
        for option in (each for each in table if each not in record):
            options, own = self.options.setdefault(trait, {}), _checked_name(option, key)
            earlier = options.get(own, Option(option, (*key, option), 1, {}, []))
            options[own] = _with_keys(earlier, source, (*key, option), table[option])

    def _check(self) -> None:
        count = sum(map(len, self.options.values()))
        if len(self.options) > MAX_TRAITS or count > MAX_OPTIONS:
            limit = f"at most {MAX_TRAITS} traits, with {MAX_OPTIONS} options in all"
            raise SettingError(("traits",), f"there are too many. Use {limit}.")
        for name, options in self.options.items():
            if not any(each.weight for each in options.values()):
                raise SettingError(("traits", self._names[name]), "every weight is 0. Raise one.")
            for option in options.values():
                for parent, allowing in option.when.items():
                    for each in allowing:
                        self._known(parent, each, (*option.key, "when"))
        recorded = {
            canonical(n): canonical(str(v.get("chosen"))) for n, v in self._recorded.items()
        }
        self.forced = {n: option for n, option in self.forced.items() if recorded.get(n) != option}
        for name, forced in self.forced.items():
            self._known(name, forced, ("traits", self._names[name]))

    def _known(self, name: str, option: str, key: Key) -> tuple[str, str]:
        """A trait and an option in their one spelling. Raises SettingError at an unknown one."""
        name, option = canonical(name), canonical(option)
        if name in map(canonical, self._recorded) and name not in self.options:
            problem = "an output, or a resolved recipe, holds only the option that it was made with"
            raise SettingError(key, f"{problem}. Use the recipe that it came from.")
        if name not in self.options:
            cure = suggest(name, self.options) if self.options else _NO_TRAITS
            raise SettingError(key, f"there is no trait {name}. {cure}")
        if option not in self.options[name]:
            raise SettingError(
                key, f"{name} has no option {option}. {suggest(option, self.options[name])}"
            )
        return name, option


def _checked_name(name: str, within: Key) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= _LONGEST_NAME):
        raise SettingError(within, f"each needs a name of 1 to {_LONGEST_NAME} plain characters.")
    return canonical(name)


def _with_keys(option: Option, source: Source, key: Key, written: Any) -> Option:
    """An option with what one more source says of it."""
    if not isinstance(written, dict):
        raise SettingError(key, "an option is a table. Write { weight = 1, sim.count = 500 }.")
    for name in filter(written.__contains__, _NOT_FOR_OPTIONS):
        cure = "To depend on a trait, use when." if name == "traits" else "Take it out."
        raise SettingError((*key, name), f"an option cannot set this. {cure}")
    if not is_weight(weight := written.get("weight", option.weight)):
        raise SettingError((*key, "weight"), "this is not a weight. Give a number from 0 up.")
    when = written.get("when", option.when)
    if not isinstance(when, dict) or [] in when.values():
        cure = 'Write { TRAIT = "OPTION" }, or a list of options in place of the one.'
        raise SettingError((*key, "when"), f"this does not name a trait and an option. {cure}")
    allowing = {
        canonical(trait): [canonical(str(n)) for n in (each if isinstance(each, list) else [each])]
        for trait, each in when.items()
    }
    keys = source.at(key, {name: each for name, each in written.items() if name not in OPTION_KEYS})
    return option._replace(weight=weight, when=allowing, sources=[*option.sources, keys])
