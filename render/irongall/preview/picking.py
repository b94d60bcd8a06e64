"""Picks that replace a whole part of a draft. That part is set aside, and returns with its pick."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from irongall.compose.warnings import has_faint_ink
from irongall.core.errors import InputError, Key
from irongall.preview.draft import Draft
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import (
    OF_A_SYSTEM,
    REMOVED,
    as_members,
    built_at,
    lookup,
    section_at,
    with_tables_of,
)
from irongall.recipe.editing.merging import Merge, Sides
from irongall.recipe.editing.restyling import (
    Role,
    bundled_styles,
    by_role,
    joined,
    styles_used,
    without_inks,
)
from irongall.recipe.loading.sources import Table
from irongall.recipe.tables.plate import Note

_OWN = "its own"


def picked(version: DraftVersion, role: Role) -> str:
    """The bundled style that a version has on top in a role, or else a name for its own."""
    offered = bundled_styles(role)
    own = f"{_OWN}: {', '.join(version.recipe.style.layers)}" if role == "drawing" else _OWN
    if role == "medium":  # Its own keys may have changed the kind.
        kind = version.recipe.style.medium_of(None).kind
        return next(name for name, style in offered.items() if style["medium"]["kind"] == kind)
    return next((name for name in reversed(styles_used(version.table)) if name in offered), own)


def menu(draft: Draft, role: Role, bundled: list[str]) -> dict[str, Any]:
    """The styles on offer and the one picked. A recipe's own stays on offer once it is left."""
    present = picked(draft.now, role)
    left = (name[-1] for name in draft.names_set_aside(_menu_key(draft.now, role)))
    own = dict.fromkeys(name for name in (*left, present) if name not in bundled)
    return {"names": [*own, *bundled], "picked": present}


def pick_style(draft: Draft, role: Role, name: str) -> None:
    now = draft.now

    def anew() -> DraftVersion:
        if name not in bundled_styles(role):
            raise InputError(f"There is no bundled {role} {name}.")
        version = now.with_style(name)
        if role == "theme" and has_faint_ink(version.recipe.style):  # It kept another's inks.
            return version.with_table(without_inks(version.source, but=name))
        return version

    def again(earlier: Table) -> DraftVersion:
        return now.with_table(_restyled(now, earlier, role))

    key = _menu_key(now, role)
    _pick(draft, (*key, picked(now, role)), (*key, name), again, anew)


def pick_system(draft: Draft, kind: str) -> None:
    """Simulate another system, with a drawing, a camera and cues for notes of its own."""
    now = draft.now

    def again(earlier: Table) -> DraftVersion:
        table = _restyled(now, earlier, "drawing")
        table = with_tables_of(earlier, _without_cues(table), OF_A_SYSTEM)
        cued = Merge(Sides(table, _without_cues(earlier), earlier), mine_wins=True).table
        return now.with_table(with_tables_of(cued, table, ("plate",)))

    leaving, wanted = ("system", now.recipe.sim.kind), ("system", kind)
    _pick(draft, leaving, wanted, again, lambda: again({"sim": {"kind": kind}}))


def pick_kind(draft: Draft, key: Key, kind: str) -> None:
    """Change the kind of a list's member, or of a medium."""
    now, member = draft.now, built_at(draft.now.recipe, key)

    def again(earlier: Table) -> DraftVersion:
        written = (lookup(earlier, key) or {}).items()
        own = [((*key, name), v) for name, v in written if name not in type(member).model_fields]
        return anew().with_values(own)  # What the kinds have in common stays as it now is.

    def anew() -> DraftVersion:
        return now.with_values([((*key, "kind"), kind)])

    _pick(draft, (*key, member.kind), (*key, kind), again, anew)


def switch(draft: Draft, key: Key, *, is_on: bool) -> None:
    """Put in or take out an optional table, such as the plate."""
    now, section = draft.now, section_at(draft.now.recipe, key)
    if section is None:
        raise InputError("There is no such table.")

    def with_value(value: Any) -> DraftVersion:
        version = now.with_values([(key, REMOVED if value is None else value)])
        is_a_styles = not is_on and built_at(version.recipe, key) is not None
        return version.with_values([(key, False)]) if is_a_styles else version

    _pick(
        draft,
        (*key, built_at(now.recipe, key) is not None),
        (*key, is_on),
        lambda earlier: with_value(lookup(earlier, key)),
        lambda: with_value(section.first_values(None) if is_on else None),
    )


def _without_cues(table: Table) -> Table:
    """A recipe's table with nothing in its plate that names a measure or a key of its system."""
    if not isinstance(plate := table.get("plate"), dict):
        return table
    if plate.get("colophon"):
        plate = plate | {"colophon": True}
    if notes := as_members(plate.get("notes"), (), Note):
        plate = plate | {"notes": [_without_measure(note) for note in notes]}
    return table | {"plate": plate}


def _without_measure(note: Any) -> Any:
    cues = ("when", "above", "below")
    return {k: v for k, v in note.items() if k not in cues} if isinstance(note, dict) else note


def _menu_key(version: DraftVersion, role: Role) -> Key:
    return (role, version.recipe.sim.kind) if role == "drawing" else (role,)


def _pick(
    draft: Draft,
    leaving: Key,
    wanted: Key,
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


def _restyled(now: DraftVersion, earlier: Table, role: Role) -> Table:
    """The present table with the drawing, the theme or the medium of an earlier one."""
    then = by_role(now.source, earlier)
    wanted = by_role(now.source, now.table) | {role: then[role]}
    if repr(wanted) == repr(then):  # So that its very spelling returns.
        return with_tables_of(earlier, now.table, ("style",))
    return now.table | {"style": joined(wanted)}
