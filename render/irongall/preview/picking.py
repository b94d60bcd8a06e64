"""Picks that replace a whole part of a draft. That part is set aside, and returns with its pick."""

import itertools
from collections.abc import Callable, Container
from contextlib import suppress
from typing import Any

from irongall.compose.warnings import has_faint_ink
from irongall.core.errors import InputError, Key
from irongall.layers import LAYERS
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
from irongall.recipe.tables.parts import Part
from irongall.recipe.tables.plate import Note
from irongall.sims.empty import NoSystem
from irongall.sims.system import System

_OWN = "its own"


def unused(name: str, taken: Container[str]) -> str:
    """A name, or if that is taken, the same with the first free number."""
    names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    return next(each for each in names if each not in taken)


def can_draw(sim: System, kind: str) -> bool:
    """Whether a system has all that a kind of layer needs."""
    if isinstance(sim, NoSystem):
        return not LAYERS[kind].draws_the_system
    revisions = LAYERS[kind].revisions.values()
    return not any(sim.lacks(each.needs, each.needs_samplers) for each in revisions)


def picked(version: DraftVersion, role: Role, within: Key = ()) -> str:
    """The bundled style that a version, or a part of it, has on top in a role; or "its own"."""
    offered, holder = bundled_styles(role), _holder(version, role, within)
    within = within if holder[: len(within)] == within else ()
    style = version.recipe.part(within).style
    own = f"{_OWN}: {', '.join(style.layers)}" if role == "drawing" and style.layers else _OWN
    if role == "medium":  # Its own keys may have changed the kind.
        kind = style.medium_of(None).kind
        return next(name for name, each in offered.items() if each["medium"]["kind"] == kind)
    paths = (each.path for each in version.stack_of(within).sources if each.root and each.path)
    used = [path.stem for path in paths] if holder else styles_used(version.table)
    return next((name for name in reversed(used) if name in offered), own)


def suited(version: DraftVersion, role: Role, within: Key = ()) -> list[str]:
    """The bundled styles in a role that a version, or a part of it, can take."""
    sim = version.recipe.part(within).sim
    return [
        name
        for name, style in sorted(bundled_styles(role).items())
        if all(can_draw(sim, v.get("kind", n)) for n, v in style.get("layers", {}).items())
    ]


def menu(draft: Draft, role: Role, bundled: list[str], within: Key = ()) -> dict[str, Any]:
    """The styles on offer and the one picked. A recipe's own stays on offer once it is left."""
    now, present = draft.now, picked(draft.now, role, within)
    left = [] if _holder(now, role, within) else draft.names_set_aside(_menu_key(now, role))
    own = dict.fromkeys(
        name for name in (*(each[-1] for each in left), present) if name not in bundled
    )
    return {"names": [*own, *bundled], "picked": present}


def pick_style(draft: Draft, role: Role, name: str, within: Key = ()) -> None:
    now, version = draft.now, with_style(draft, role, name, within)
    if version is not now and not _holder(now, role, within):
        draft.set_aside((*_menu_key(now, role), picked(now, role)))
    draft.become(version)


def with_style(draft: Draft, role: Role, name: str, within: Key = ()) -> DraftVersion:
    """The version that picking a style would give."""
    now, holder = draft.now, _holder(draft.now, role, within)
    if name == picked(now, role, within):
        return now
    if not holder and (earlier := draft.table_set_aside((*_menu_key(now, role), name))):
        with suppress(InputError):  # It no longer suits the rest.
            return now.with_table(_restyled(now, earlier, role))
    if name not in bundled_styles(role):
        raise InputError(f"There is no bundled {role} {name}.")
    version = now.with_style(name, holder)
    if role == "theme" and not holder and has_faint_ink(version.recipe.style):  # It kept old inks.
        return version.with_table(without_inks(version.source, but=name))
    return version


def _holder(version: DraftVersion, role: Role, within: Key) -> Key:
    """The part or the trait's option whose style has the last word in a role; or none.

    Figures are all on their page's paper, in its medium.
    """
    key = ("style", {"drawing": "layers", "theme": "paper", "medium": "medium"}[role])
    if within and (role == "drawing" or version.recipe.is_filled_by_parts):
        return (*within, *version.option_of_part(within, key))
    return version.stack.trait_that_sets(key)


def pick_system(draft: Draft, kind: str, within: Key = ()) -> None:
    """Simulate another system, with a drawing, a camera and cues for notes of its own."""
    if within:
        _pick_system_of_part(draft, kind, within)
        return
    now = draft.now

    def again(earlier: Table) -> DraftVersion:
        table = _restyled(now, earlier, "drawing")
        table = with_tables_of(earlier, without_cues(table), OF_A_SYSTEM)
        cued = Merge(Sides(table, without_cues(earlier), earlier), mine_wins=True).table
        return now.with_table(with_tables_of(cued, table, ("plate",)))

    leaving, wanted = ("system", now.recipe.sim.kind), ("system", kind)
    _pick(draft, leaving, wanted, again, lambda: again({"sim": {"kind": kind}}))


def _pick_system_of_part(draft: Draft, kind: str, within: Key) -> None:
    """A figure or a shot keeps only its place and its name."""
    now, entry = draft.now, draft.now.recipe.entry(within)
    lasting = type(entry).model_fields.keys() - Part.model_fields.keys()
    place = {name: each for name, each in now.table_at(within).items() if name in lasting}
    place |= {"name": name} if (name := getattr(entry, "name", "")) else {}

    def again(earlier: Table) -> DraftVersion:
        shown = (Part.longhand(lookup(earlier, within)) or {}).items()
        return now.with_own_table(within, {k: v for k, v in shown if k not in lasting} | place)

    def anew() -> DraftVersion:
        return now.with_own_table(within, place | {"sim": {"kind": kind}})

    leaving = now.recipe.parts[within].sim.kind
    _pick(draft, (*within, "system", leaving), (*within, "system", kind), again, anew)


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


def without_cues(table: Table) -> Table:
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
