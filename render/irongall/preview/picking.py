"""Picks that replace a whole part of a draft. That part is set aside, and returns with its pick."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Literal

from irongall.compose.warnings import has_faint_ink
from irongall.core.errors import InputError, Key
from irongall.preview.draft import Draft
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import REMOVED, built_at, lookup, section_at
from irongall.recipe.editing.restyling import (
    bundled_drawings,
    halves,
    joined,
    styles_used,
    without_inks,
)
from irongall.recipe.loading import library
from irongall.recipe.loading.sources import Table

Half = Literal["drawing", "theme"]

OWN = ""
"""The pick of a draft that names no bundled style of that half."""

_OF_A_SYSTEM = ("sim", "camera", "sweep")


def bundled_styles(half: Half) -> list[str]:
    drawings = bundled_drawings()
    return [name for name in library.bundled("styles") if (name in drawings) == (half == "drawing")]


def picked(version: DraftVersion, half: Half) -> str:
    """The bundled drawing or theme that a version has on top, or OWN."""
    offered = bundled_styles(half)
    return next((name for name in reversed(styles_used(version.table)) if name in offered), OWN)


def pick_style(draft: Draft, half: Half, name: str) -> None:
    now = draft.now

    def anew() -> DraftVersion:
        if name not in bundled_styles(half):
            raise InputError(f"There is no bundled {half} {name}.")
        version = now.with_style(name)
        if half == "theme" and has_faint_ink(version.recipe.style):  # It kept another's inks.
            return version.with_table(without_inks(version.source, but=name))
        return version

    def again(earlier: Table) -> DraftVersion:
        drawing, theme = (earlier, now.table) if half == "drawing" else (now.table, earlier)
        return now.with_table(_restyled(now, earlier, drawing, theme))

    _pick(draft, (half, picked(now, half)), (half, name), again, anew)


def pick_system(draft: Draft, kind: str) -> None:
    """Simulate another system, with a drawing and a camera of its own."""
    now = draft.now

    def again(earlier: Table) -> DraftVersion:
        table = _restyled(now, earlier, earlier, now.table)
        return now.with_table(_with_tables_of(earlier, table, _OF_A_SYSTEM))

    leaving, wanted = ("system", now.recipe.sim.kind), ("system", kind)
    _pick(draft, leaving, wanted, again, lambda: again({"sim": {"kind": kind}}))


def pick_kind(draft: Draft, key: Key, kind: str) -> None:
    """Change the kind of a list's member."""
    now = draft.now

    def again(earlier: Table) -> DraftVersion:
        return now.with_values([(key, lookup(earlier, key) or {})])

    def anew() -> DraftVersion:
        return now.with_values([((*key, "kind"), kind)])

    _pick(draft, (*key, built_at(now.recipe, key).kind), (*key, kind), again, anew)


def switch(draft: Draft, key: Key, *, is_on: bool) -> None:
    """Put in or take out an optional table, such as the plate."""
    now, section = draft.now, section_at(draft.now.recipe, key)
    if section is None:
        raise InputError("There is no such table.")

    def with_value(value: Any) -> DraftVersion:
        return now.with_values([(key, REMOVED if value is None else value)])

    _pick(
        draft,
        (*key, built_at(now.recipe, key) is not None),
        (*key, is_on),
        lambda earlier: with_value(lookup(earlier, key)),
        lambda: with_value(section.first_values(None) if is_on else None),
    )


def _pick(
    draft: Draft,
    leaving: Hashable,
    wanted: Hashable,
    again: Callable[[Table], DraftVersion],
    anew: Callable[[], DraftVersion],
) -> None:
    if leaving == wanted:
        return
    version = None
    if (earlier := draft.table_set_aside(wanted)) is not None:
        with suppress(InputError):  # It no longer suits the rest.
            version = again(earlier)
    version = version or anew()
    draft.set_aside(leaving)
    draft.become(version)


def _restyled(now: DraftVersion, earlier: Table, drawing: Table, theme: Table) -> Table:
    """The present table with the drawing of one table and the theme of another."""
    wanted = halves(now.source, drawing)[0], halves(now.source, theme)[1]
    if repr(wanted) == repr(halves(now.source, earlier)):  # So that its very spelling returns.
        return _with_tables_of(earlier, now.table, ("style",))
    return now.table | {"style": joined(*wanted)}


def _with_tables_of(earlier: Table, table: Table, names: tuple[str, ...]) -> Table:
    both = table | {name: earlier.get(name) for name in names}
    return {name: value for name, value in both.items() if value is not None}
