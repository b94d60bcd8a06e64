"""Values that are sound in themselves, but that can go in only together with another change."""

from collections.abc import Callable
from itertools import combinations
from typing import Any, NamedTuple

from irongall.core.errors import InputError, Key, SettingError
from irongall.core.settings import Section
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import REMOVED, built_at
from irongall.recipe.loading.values import read_value
from irongall.recipe.tables.declarations import file_keys, section_in
from irongall.sims.touch import Edits

_MOST_WAITING = 4


class _Refused(NamedTuple):
    value: Any
    refusal: str
    version: DraftVersion  # that refused it


class Waiting:
    """Refused values, which are tried again with each later change of a control."""

    def __init__(self) -> None:
        self.refused: dict[Key, _Refused] = {}  # Replaced and never altered, so a change shows.

    def values(self, now: DraftVersion) -> Edits:
        """Those that still have a control to wait under. A new member waits for one change."""

        def has_a_place(key: Key, then: DraftVersion) -> bool:
            holder, earlier = (built_at(each.recipe, key[:-1]) for each in (now, then))
            return now is then or (isinstance(holder, Section) and type(holder) is type(earlier))

        return {k: each.value for k, each in self.refused.items() if has_a_place(k, each.version)}

    def drop(self, *keys: Key) -> None:
        """Forget whatever waits at or under some keys."""
        refused = self.refused.items()
        self.refused = {k: v for k, v in refused if all(k[: len(key)] != key for key in keys)}

    def try_with(
        self, now: DraftVersion, key: Key, value: Any, attempt: Callable[[Edits], DraftVersion]
    ) -> DraftVersion:
        """The version with a value, and with as many of the waiting ones as will go with it."""
        others = {each: held for each, held in self.values(now).items() if each != key}
        refusals = []
        for count in reversed(range(len(others) + 1)):
            for chosen in combinations(others.items(), count):
                try:
                    version = attempt({**dict(chosen), key: value})
                except InputError as error:
                    refusals.append(str(error))
                else:
                    self.drop(key, *dict(chosen))
                    return version
        if not _is_sound_alone(now, key, value):
            raise InputError(refusals[-1])
        # The fullest attempt says most, unless it only repeats what was said of another value.
        said = {each.refusal for each in self.refused.values()}
        refusal = next((each for each in refusals if each not in said), refusals[-1])
        kept = {each: self.refused[each] for each in list(others)[1 - _MOST_WAITING :]}
        self.refused = kept | {key: _Refused(value, refusal, now)}
        raise InputError(f"{refusal}\nWhat you gave will go in with a change that makes it fit.")


def _is_sound_alone(now: DraftVersion, key: Key, value: Any) -> bool:
    holder = built_at(now.recipe, key[:-1])
    if not isinstance(holder, Section):
        return holder is not None and value is not REMOVED  # A new member of a list, or a layer.
    field = type(holder).model_fields.get(str(key[-1]))
    if field is None or value is REMOVED:
        return field is not None
    if section_in(field.annotation) or key[-1] in file_keys():
        return False
    try:
        read_value(value, field, key, now.recipe.seed)
    except SettingError:
        return False
    return True
