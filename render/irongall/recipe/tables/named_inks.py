"""`poster.inks` as people write it."""

import unicodedata
from typing import Annotated, Any

from pydantic import BeforeValidator

from irongall.core import color

MAX_INKS, _LONGEST_NAME = 8, 30
KEY = ("poster", "inks")

_RESERVED = ("All", "None", "keys", "random", "choice")  # By PDF, and by recipes.
_CURE = 'Write { pink = "#ff48b0", blue = "#0078bf" }, or on the command line pink=#ff48b0,blue'


def parse_inks(written: Any) -> dict[str, str]:
    """Each ink's name and color, from a table, a list, or "NAME=COLOR,NAME=COLOR".

    A color's own name can stand alone. An ink that is set to false is left out.
    """
    if isinstance(written, str):
        written = [each for each in written.split(",") if each.strip()]
    if isinstance(written, list) and all(isinstance(each, str) for each in written):
        pairs = [(each.rpartition("=")[0] or each, each.rpartition("=")[2]) for each in written]
    elif isinstance(written, dict):
        pairs = [(name, value) for name, value in written.items() if value is not False]
    else:
        raise ValueError(f"is not a table of inks. {_CURE}")
    if not 0 < len(pairs) <= MAX_INKS:
        raise ValueError(f"has {len(pairs)} inks. Give from 1 to {MAX_INKS}")
    inks: dict[str, str] = {}
    for name, value in ((" ".join(name.split()), value) for name, value in pairs):
        _check_name(name, inks)
        try:
            inks[name] = color.normalize(value)
        except ValueError as error:
            cure = f". For a name of your own, write {name}=#ff48b0" if name == value else ""
            raise ValueError(f"has {name}, which {error}{cure}") from None
    return inks


def _check_name(name: str, earlier: dict[str, str]) -> None:
    has_controls = any(unicodedata.category(each).startswith("C") for each in name)
    if not 0 < len(name) <= _LONGEST_NAME or has_controls:
        raise ValueError(f"needs a name of 1 to {_LONGEST_NAME} plain characters for each ink")
    if name in _RESERVED:
        raise ValueError(f"has an ink called {name}, a word that is taken. Rename it")
    if name.casefold() in map(str.casefold, earlier):
        raise ValueError(f"has two inks called {name}. Rename one")


NamedInks = Annotated[dict[str, str], BeforeValidator(parse_inks)]
