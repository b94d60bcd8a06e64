"""One value of a recipe merged onto another. The later wins."""

from typing import Any

from irongall.core.revisions import revisions_of
from irongall.core.settings import Section
from irongall.core.signals import SIGNAL_FORMS
from irongall.recipe.loading.sources import Table
from irongall.recipe.loading.values import is_mapped, is_varying
from irongall.recipe.tables.declarations import holds_by_name, likely_class, section_under

SHORTHAND = "(as first written)"
"""Holds a section's short form when keys are merged onto it. No file can spell this key."""

_MOST_COUNTED = 1000


def merged(earlier: Any, later: Any, section: type[Section] | None = None) -> Any:
    """A later value merged onto an earlier one. Neither is altered.

    `section` is what the value is declared to be, or to be a list of.
    """
    if section and section.outlast_kind is not None:
        earlier, later = _for_later_kind(earlier, later, section)
    if not isinstance(later, dict):
        return later
    # Keyframes, a signal or a draw are one value, and replace what was there.
    if is_varying(later):
        return dict(later)
    if is_varying(earlier) and any(form in later and form not in earlier for form in SIGNAL_FORMS):
        return {name: each for name, each in earlier.items() if name == "range"} | later
    if is_mapped(later) and (isinstance(earlier, str) or is_varying(earlier)):
        return dict(later)
    has_one_member = isinstance(earlier, list) and len(earlier) == 1
    if has_one_member and isinstance(earlier[0], dict) and not all(map(str.isdecimal, later)):
        later = {"0": later}
    if later and all(map(str.isdecimal, later)):  # As in magnets.0.at
        if isinstance(earlier, int) and 0 <= earlier <= _MOST_COUNTED:
            earlier = [{}] * earlier
        if isinstance(earlier, list):
            return _merged_members(earlier, later, section)
    if not isinstance(earlier, dict):
        return merged({}, later) | ({SHORTHAND: earlier} if isinstance(earlier, str | list) else {})
    return _merged_tables(earlier, later, section)


def _for_later_kind(earlier: Any, later: Any, section: type[Section]) -> tuple[Any, Any]:
    """Both values as tables, without the earlier one's own keys if the later picks another kind."""
    earlier, later = section.longhand(earlier), section.longhand(later)
    if isinstance(earlier, dict) and isinstance(later, dict):
        kind, new = likely_class(section, earlier), likely_class(section, earlier | later)
        if kind is not section and revisions_of(new) != revisions_of(kind):
            earlier = {k: v for k, v in earlier.items() if k in (section.outlast_kind or ())}
    return earlier, later


def _merged_members(earlier: list[Any], later: Table, section: type[Section] | None) -> Any:
    """Merge numbered keys into a list's members. The result is a list, unless they leave a gap."""
    numbered = {str(index): each for index, each in enumerate(earlier)}
    members = _merged_tables(numbered, later, section)
    in_order = list(members) == [str(index) for index in range(len(members))]
    return list(members.values()) if in_order else members


def _merged_tables(earlier: Table, later: Table, section: type[Section] | None) -> Table:
    own = likely_class(section, earlier | later) if section else Section
    given = (name for name, value in later.items() if value is not False)
    displaced = {rival for name in given for rival in own.displaces.get(name, ())}
    table = {name: value for name, value in earlier.items() if name not in displaced}
    for name, value in later.items():
        inner = section if name.isdecimal() else section_under(own, name) or own.mappable.get(name)
        before = table.get(name)
        if inner and isinstance(value, dict) and holds_by_name(own, name):
            before = before if isinstance(before, dict) else {}
            table[name] = before | {n: merged(before.get(n), v, inner) for n, v in value.items()}
        else:
            table[name] = merged(before, value, inner)
    return table
