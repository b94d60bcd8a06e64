"""The line of small print that says how a picture was made."""

from collections.abc import Iterator, Sequence
from typing import Any

from irongall.core.errors import SettingError, suggest
from irongall.core.signals import is_signal

_NO_BREAK = "\u00a0"


def colophon(recipe: dict[str, Any], keys: Sequence[str], traits: Sequence[str] = ()) -> str:
    """The seed, the traits and the values at some keys of a resolved recipe.

    "count" means "sim.count".
    """
    values = dict(_leaves(recipe, ""))
    entries = []
    for name in dict.fromkeys(("seed", *keys)):
        key = name if name in values else f"sim.{name}"
        if key not in values:
            problem = f"the recipe has no value {name}. {suggest(key, values)}"
            raise SettingError(("plate", "colophon"), problem)
        value = values[key] if key == "seed" else _spell(values[key])
        label = key.rpartition(".")[2].replace("_", " ")
        entries += [f"{label} {value}", *(traits if key == "seed" else ())]
    return f"{_NO_BREAK}· ".join(each.replace(" ", _NO_BREAK) for each in entries)


def _leaves(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list) and value and isinstance(value[0], dict):
        value = dict(enumerate(value))
    if isinstance(value, dict) and not ("keys" in value or is_signal(value)):
        for name, each in value.items():
            yield from _leaves(each, f"{key}.{name}" if key else name)
    else:
        yield key, value


def _spell(value: Any) -> str:
    if isinstance(value, dict):
        ends = value["range"] if "range" in value else [each for _, each in value["keys"]]
        return f"{_spell(ends[0])} to {_spell(ends[-1])}"
    if isinstance(value, list):
        return f"({', '.join(map(_spell, value))})"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}".replace("-", "−", 1)
    return str(value)
