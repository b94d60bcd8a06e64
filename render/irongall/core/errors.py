"""The failures that users see. Each message names a place and a cure."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

Key = tuple[str | int, ...]
"""The path to a value in a recipe, such as ("sim", "count")."""


class IrongallError(Exception):
    """Base of every failure that irongall explains."""


class InputError(IrongallError):
    """A fault in a recipe, an option or a path. Raised before the work starts."""


class WorkError(IrongallError):
    """A failure of the work, though the input was sound."""


class BlowUp(WorkError):
    """A failure of the simulation itself, which will happen again on every run."""


def blow_up(time: float, cause_and_cure: str) -> BlowUp:
    return BlowUp(f"The simulation blew up at {time:.2f} s: {cause_and_cure}")


class SettingError(Exception):
    """A fault at one key. The recipe reader adds the file and the line."""

    def __init__(self, key: Key, problem: str) -> None:
        super().__init__(f"{dotted(key)}: {problem}" if key else problem)
        self.key = key
        self.problem = problem

    def __reduce__(self) -> tuple[type, tuple[Key, str]]:  # So that a cluster's worker can send it.
        return type(self), (self.key, self.problem)


@contextmanager
def errors_within(key: Key) -> Iterator[None]:
    """Put a section's key in front of the keys that its errors name, which are only its own."""
    try:
        yield
    except SettingError as error:
        raise SettingError((*key, *error.key), error.problem) from None


def dotted(key: Key) -> str:
    """Spell a key as users do: sim.magnets[0].at."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key)[1:]


def suggest(word: str, known: Iterable[str]) -> str:
    """The cure for an unknown name: the nearest known one, or else all of them."""
    names = list(known)
    if nearest := difflib.get_close_matches(word, names, n=1):
        return f"Did you mean {nearest[0]}?"
    return f"Choose from: {', '.join(names)}."


def describe(character: str) -> str:
    """A character as an error names it."""
    name = unicodedata.name(character, "").lower()
    shown = f'"{character}" ' if character.isprintable() else ""
    return f"{shown}(U+{ord(character):04X}{', ' if name else ''}{name})"
