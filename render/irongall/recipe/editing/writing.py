"""A resolved recipe as TOML."""

from collections.abc import Iterator
from typing import Any

import tomlkit

from irongall.core.errors import Key
from irongall.core.settings import Section, hints, sections_in


def to_toml(section: Section, *, explained: bool = False) -> str:
    """A section as TOML. If `explained`, each value has its line of help beside it."""
    return "\n".join(_lines(section, (), explained)) + "\n"


def _lines(section: Section, key: Key, explained: bool) -> Iterator[str]:
    inner: dict[Key, Section] = {}
    own: dict[str, str] = {}
    for name, value in section.table().items():
        members = sections_in(getattr(section, name, None))
        inner |= {(*key, name, *place): member for place, member in members.items()}
        if not members:
            own[name] = f"{name} = {inline(value)}"

    if key and own:
        heading = tomlkit.key([part for part in key if isinstance(part, str)]).as_string()
        yield f"\n[[{heading}]]" if isinstance(key[-1], int) else f"\n[{heading}]"
    for name, line in own.items():
        field = type(section).model_fields.get(name)  # A map may drive what has no key.
        unit = f" ({hints(field).unit})" if field and hints(field).unit else ""
        yield f"{line:<28}  # {field.description}{unit}" if explained and field else line
    for inner_key, member in inner.items():
        yield from _lines(member, inner_key, explained)


def inline(value: Any) -> str:
    """A value as TOML, on one line."""
    if isinstance(value, dict):
        pairs = (
            f"{tomlkit.key(name).as_string()} = {inline(each)}" for name, each in value.items()
        )
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if type(value) in (int, float):  # Most of a long gesture, and tomlkit is slow.
        return repr(value)
    return str(tomlkit.item(value).as_string())
