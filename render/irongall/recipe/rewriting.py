"""A recipe's text with some values changed, and its comments, order and spelling kept."""

import difflib
import re
from collections import Counter
from typing import Any

import tomlkit
from tomlkit import items
from tomlkit.exceptions import TOMLKitError

from irongall.core.errors import InputError, Key
from irongall.recipe import text
from irongall.recipe.editing import REMOVED, differences, lookup
from irongall.recipe.sources import Source, Table, tidied
from irongall.recipe.writing import inline

_STRING_OR_COMMENT = r"""(?s:"{3}(?:\\.|.)*?"{3,5}|'{3}.*?'{3,5})|"(?:\\.|[^"])*"|'[^']*'|#.*"""
_WIDEST = 72  # A longer list gets a line for each member.


def rewritten(content: str, wanted: Table) -> str:
    """Text that reads back as `wanted`."""
    changed = content
    for key, value in differences(_read(content), wanted):
        changed = _changed(changed, key, value)
    if _read(changed) == wanted and not _reads_as(changed, wanted):  # The layers are out of order.
        changed = _changed(changed, ("style", "layers"), REMOVED)
        for name, layer in lookup(wanted, ("style", "layers")).items():
            changed = _under_new_heading(tomlkit.parse(changed), ("style", "layers", name), layer)
    changed = _with_comments_of(content, changed)
    if not _reads_as(changed, wanted):
        raise InputError("The changes do not fit this file's layout. Save under another name.")
    return changed


def _comments(content: str) -> list[tuple[int, str]]:
    """Each with the number of its line, from 0."""
    found = (match for match in re.finditer(_STRING_OR_COMMENT, content) if match[0][0] == "#")
    return [(content.count("\n", 0, match.start()), match[0]) for match in found]


def _with_comments_of(original: str, changed: str) -> str:
    """Comments that went with what was taken out come back, on lines of their own."""
    lost = Counter(c for _, c in _comments(original)) - Counter(c for _, c in _comments(changed))
    if not lost:
        return changed
    old, lines = original.split("\n"), changed.split("\n")
    blocks = difflib.SequenceMatcher(None, old, lines).get_matching_blocks()
    for number, comment in reversed(_comments(original)):
        # The last block is empty, and stands for the end of the text.
        following = next(each for each in blocks if each.a + each.size > number or not each.size)
        if lost[comment] and number < following.a:
            lost[comment] -= 1
            lines.insert(min(following.b, len(lines) - 1), comment)
    return "\n".join(lines)


def _read(content: str) -> Table:
    return tidied(Source("the recipe", text.parse(content, "the recipe"))).table


def _reads_as(content: str, wanted: Table) -> bool:
    found = _read(content)
    orders = [list(lookup(table, ("style", "layers")) or ()) for table in (found, wanted)]
    return found == wanted and orders[0] == orders[1]


def _changed(content: str, key: Key, value: Any) -> str:
    """TOML can lay a table out in many ways. Try the neatest first, and keep what reads right."""
    wanted = _read(content)
    _assign(wanted, key, value)
    for depth in range(len(key), 0, -1):  # At worst, write anew the whole table that holds it.
        part = value if depth == len(key) else lookup(wanted, key[:depth])
        for attempt in (_member_by_member, _in_place, _under_new_heading):
            try:
                document = tomlkit.parse(content if content.endswith("\n") else f"{content}\n")
                changed = attempt(document, key[:depth], part)
                if _read(changed) == wanted:
                    return changed
            except (TOMLKitError, InputError, LookupError, TypeError, ValueError):
                continue
    return content


def _assign(table: Any, key: Key, value: Any) -> None:
    *path, last = key
    for part in path:
        table = table.setdefault(part, {}) if isinstance(table, dict) else table[part]
    if value is REMOVED:
        table.pop(last, None)
    elif isinstance(table, list) and last == len(table):
        table.append(value)
    else:
        table[last] = value


def _descend(document: Any, key: Key) -> list[tuple[Any, Any]]:
    """Each container on the way to a key, with its part of the key as spelled there, or None."""
    trail, container = [], document
    for part in key:
        if isinstance(part, int):
            spelled: Any = part if part < len(container) else None
        else:
            spelled = next((name for name in container if text.canonical(name) == part), None)
        trail.append((container, spelled))
        if spelled is None:
            break
        container = container[spelled]
    return trail


def _member_by_member(document: Any, key: Key, value: Any) -> str:
    """For a list with headings or comments, of which the unchanged members are left alone."""
    container, spelled = _descend(document, key)[-1]
    members = container[spelled] if spelled is not None else None
    is_headed = isinstance(members, items.AoT)
    is_remarked = isinstance(members, items.Array) and _comments(members.as_string())
    if not (members and (is_headed or is_remarked) and isinstance(value, list) and value):
        raise LookupError("It is as well written anew.")
    present = lookup(_read(document.as_string()), key)
    matcher = difflib.SequenceMatcher(None, [*map(repr, present)], [*map(repr, value)])
    for verb, start, stop, first, last in reversed(matcher.get_opcodes()):
        if verb != "equal":
            fresh = [tomlkit.item(each) if is_headed else _item(each) for each in value[first:last]]
            for place in reversed(range(start + len(fresh), stop)):
                del members[place]
            for place, member in enumerate(fresh, start):
                if place < stop:
                    members[place] = member
                else:
                    members.insert(place, member)
    return tomlkit.dumps(document)


def _in_place(document: Any, key: Key, value: Any) -> str:
    trail = _descend(document, key)
    container, spelled = trail[-1]
    if value is REMOVED:
        del container[spelled]
    elif spelled is not None:
        container[spelled] = _item(value)
    elif isinstance(container, items.AoT):
        container.append(tomlkit.parse(_lines(value)).unwrap())
    elif isinstance(container, items.Array):
        container.append(_item(value))
    elif isinstance(container, items.InlineTable):
        raise ValueError("Written anew, it is spaced evenly.")
    else:
        # A new key goes under the nearest heading, dotted if need be.
        depth = max(n for n, (each, _) in enumerate(trail) if n == 0 or _has_heading(each))
        if depth == 0 and (len(key) > 1 or isinstance(value, dict)):
            raise LookupError("A new table deserves a heading.")
        name = tomlkit.key([str(part) for part in key[depth:]])
        trail[depth][0].append(name, _item(value))
    return tomlkit.dumps(document)


def _under_new_heading(document: Any, key: Key, value: Any) -> str:
    container, spelled = _descend(document, key)[-1]
    if spelled is not None:
        del container[spelled]
    heading, table = (key, value) if isinstance(value, dict) else (key[:-1], {str(key[-1]): value})
    name = tomlkit.key([str(part) for part in heading]).as_string()
    return f"{tomlkit.dumps(document).rstrip()}\n\n[{name}]\n{_lines(table)}".lstrip()


def _has_heading(container: Any) -> bool:
    return isinstance(container, items.Table) and not container.is_super_table()


def _lines(table: Table) -> str:
    return "".join(f"{tomlkit.key(n).as_string()} = {_spelled(v)}\n" for n, v in table.items())


def _item(value: Any) -> Any:
    return tomlkit.value(_spelled(value))


def _spelled(value: Any) -> str:
    line = inline(value)
    if len(line) > _WIDEST and isinstance(value, list) and isinstance(value[0], list | dict):
        return "".join(["[\n", *(f"    {inline(each)},\n" for each in value), "]"])
    return line
