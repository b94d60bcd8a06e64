"""New seeds, which keep the traits that are locked."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

from irongall.core.errors import InputError
from irongall.core.settings import canonical
from irongall.preview.version import DraftVersion
from irongall.recipe.tables.recipe import MAX_SEED

_MOST_SEARCHED = 50_000


def seeds_from(
    version: DraftVersion, locks: Mapping[str, str], first: int, way: int, count: int
) -> list[int]:
    """So many seeds that draw the locked traits, from one upward or, with a `way` of -1, down."""
    last = min(max(first + way * _MOST_SEARCHED, -1), MAX_SEED + 1)
    traits, among = version.stack.chooser.traits, range(first, last, way)
    try:
        found = list(islice(traits.seeds_with(held(version, locks), among), count))
    except InputError:
        found = []
    if among and not found:
        raise InputError("No seed near this one has all the locked traits. Unlock one.")
    return found


def held(version: DraftVersion, locks: Mapping[str, str]) -> dict[str, str]:
    """Those of some locks whose trait and option a recipe still has."""
    options = version.stack.chooser.traits.options
    return {name: each for name, each in locks.items() if each in options.get(name, ())}


def describe_traits(version: DraftVersion, locks: Mapping[str, str]) -> list[dict[str, Any]]:
    options, locked = version.stack.chooser.traits.options, held(version, locks)
    return [
        {
            "name": name,
            "chosen": trait.chosen,
            "rarity": trait.rarity,
            "forced": trait.forced,
            "options": [each.name for each in options.get(canonical(name), {}).values()],
            "locked": canonical(name) in locked,
        }
        for name, trait in version.recipe.traits.items()
    ]
