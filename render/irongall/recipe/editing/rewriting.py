"""A recipe's text with some values changed, and its comments, order and spelling kept.

tomlkit does the editing. This adds what it cannot do: finding a key that is spelled another way,
keeping the comments of what is taken out, and checking that the result reads back as wanted.
"""

import difflib
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit import items
from tomlkit.exceptions import TOMLKitError

from irongall.core.errors import InputError, Key
from irongall.core.settings import canonical
from irongall.recipe import text
from irongall.recipe.editing.changes import differences, lookup
from irongall.recipe.editing.writing import inline
from irongall.recipe.loading.sources import Source, Table, tidied

_STRING_OR_COMMENT = r"""(?s:"{3}(?:\\.|.)*?"{3,5}|'{3}.*?'{3,5})|"(?:\\.|[^"])*"|'[^']*'|#.*"""
_LAYERS = ("style", "layers")
_WILL_NOT_FIT = (TOMLKitError, InputError, LookupError, TypeError, ValueError)
_WIDEST = 72  # A longer list gets a line for each member.


def rewritten(content: str, wanted: Table) -> str:
    """Text that reads back as `wanted`. Raises InputError if there is none in this layout."""
    changed = _with_new_layers(content if content.endswith("\n") else f"{content}\n", wanted)
    for key, _ in differences(_read(changed), wanted):
        changed = _with_key_of(wanted, key, changed)
    if _layer_order(_read(changed)) != _layer_order(wanted):
        changed = _with_layers_of(wanted, changed)
    changed = _with_comments_of(content, changed)
    if _read(changed) != wanted or _layer_order(_read(changed)) != _layer_order(wanted):
        raise InputError("The changes do not fit this file's layout. Save under another name.")
    return changed


def _read(content: str) -> Table:
    return tidied(Source("the recipe", text.parse(content, "the recipe"))).table


def _layer_order(table: Table) -> list[str]:
    return list(lookup(table, _LAYERS) or ())


def _with_new_layers(content: str, wanted: Table) -> str:
    """The text with a heading for each layer that is to go on top, if its layers have headings."""
    old, new = _layer_order(_read(content)), _layer_order(wanted)
    if re.search(r"(?m)^\[style\.layers\.", content) and new[: len(old)] == old:
        for key in ((*_LAYERS, name) for name in new[len(old) :]):
            if isinstance(layer := lookup(wanted, key), dict):
                with suppress(*_WILL_NOT_FIT):
                    _read(changed := _with_heading(content, key, layer))
                    content = changed
    return content


def _with_key_of(wanted: Table, key: Key, content: str) -> str:
    """The text with one key as wanted. If that will not fit, the table around it is replaced."""
    for outer in (key[:depth] for depth in range(len(key), 0, -1)):
        with suppress(*_WILL_NOT_FIT):
            changed = _assigned(content, outer, lookup(wanted, outer))
            faults = {each for each, _ in differences(_read(changed), wanted)}
            if faults <= {each for each, _ in differences(_read(content), wanted)} - {key}:
                return changed
    return content


def _with_layers_of(wanted: Table, content: str) -> str:
    """The text with its layers written anew in order, under headings if those will fit."""
    with suppress(*_WILL_NOT_FIT):
        changed = _assigned(content, _LAYERS, None)
        for name, layer in lookup(wanted, _LAYERS).items():
            changed = _with_heading(changed, (*_LAYERS, name), layer)
        if _read(changed) == wanted:
            return changed
    return _with_key_of(wanted, _LAYERS, content)


def _with_heading(content: str, key: Key, table: Table) -> str:
    lines = (
        f"{_key([name]).as_string()} = {_item(each).as_string()}\n" for name, each in table.items()
    )
    return f"{content.rstrip()}\n\n[{_key(key).as_string()}]\n{''.join(lines)}".lstrip()


def _assigned(content: str, key: Key, value: Any) -> str:
    """The text with a value at a key, or without the key if the value is None."""
    document = tomlkit.parse(content)
    holder: Any = document
    heading, heading_depth = holder, 0  # the innermost table on the way that has a [heading]
    outer: Any = None
    outer_name = None
    for depth, part in enumerate(key, start=1):
        names = range(len(holder)) if isinstance(holder, list) else holder
        name = next((n for n in names if canonical(str(n)) == str(part)), None)
        if name is None or depth == len(key):
            break
        outer, outer_name, holder = holder, name, holder[name]
        if isinstance(holder, items.Table) and not holder.is_super_table():
            heading, heading_depth = holder, depth
    if value is None:
        del holder[name]
    elif name is not None and _is_laid_out(holder[name]) and isinstance(value, list) and value:
        _edit_members(holder[name], lookup(_read(content), key), value)
    elif name is not None:
        holder[name] = _item(value)
    elif isinstance(holder, list):
        holder.append(value if isinstance(holder, items.AoT) else _item(value))
    elif isinstance(holder, items.InlineTable):
        outer[outer_name] = _with_line(holder, key[depth - 1 :], value)
    elif heading is document and (len(key) > 1 or isinstance(value, dict)):
        if isinstance(value, dict):
            return _with_heading(content, key, value)
        return _with_heading(content, key[:-1], {str(key[-1]): value})
    else:
        heading.append(_key(key[heading_depth:]), _item(value))
    return tomlkit.dumps(document)


def _with_line(table: items.InlineTable, key: Key, value: Any) -> Any:
    """An inline table with a new first line. Raises ValueError if it is all on one line."""
    opening, rest = table.as_string().split("\n", 1)
    indent = rest[: len(rest) - len(rest.lstrip(" \t"))]
    return tomlkit.value(f"{opening}\n{indent}{_key(key).as_string()} = {inline(value)},\n{rest}")


def _is_laid_out(item: Any) -> bool:
    """Whether it is a list whose unchanged members should be left just as they are."""
    is_array = isinstance(item, items.Array)
    return isinstance(item, items.AoT) or (is_array and "\n" in item.as_string())


def _edit_members(members: Any, old: list[Any], new: list[Any]) -> None:
    matcher = difflib.SequenceMatcher(None, [*map(repr, old)], [*map(repr, new)])
    for verb, start, stop, first, last in reversed(matcher.get_opcodes()):
        if verb != "equal":
            fresh = [
                each if isinstance(members, items.AoT) else _item(each) for each in new[first:last]
            ]
            for place in reversed(range(start + len(fresh), stop)):
                del members[place]
            for place, member in enumerate(fresh, start):
                if place < stop:
                    members[place] = member  # Its comment stays.
                else:
                    members.insert(place, member)


def _key(parts: Iterable[str | int]) -> Any:
    return tomlkit.key(list(map(str, parts)))


def _item(value: Any) -> Any:
    line = inline(value)
    if len(line) > _WIDEST and isinstance(value, list) and isinstance(value[0], list | dict | str):
        line = "".join(["[\n", *(f"    {inline(each)},\n" for each in value), "]"])
    return tomlkit.value(line)


def _comments(content: str) -> list[tuple[int, str]]:
    """Each comment with the number of its line, from 0."""
    found = (match for match in re.finditer(_STRING_OR_COMMENT, content) if match[0][0] == "#")
    return [(content.count("\n", 0, match.start()), match[0]) for match in found]


def _with_comments_of(original: str, changed: str) -> str:
    """The changed text with any comments that it lost put back, on lines of their own."""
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
