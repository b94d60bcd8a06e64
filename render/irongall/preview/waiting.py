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


class Waiting(NamedTuple):
    """Refused values, which are tried again with the next change to the same version."""

    version: DraftVersion | None
    values: Edits
    refusals: frozenset[str] = frozenset()

    def beside(self, version: DraftVersion) -> Edits:
        return self.values if version is self.version else {}


class MustWait(InputError):
    """A refusal of a value that is now `waiting`."""

    def __init__(self, refusal: str, waiting: Waiting) -> None:
        super().__init__(f"{refusal}\nWhat you gave will go in with a change that makes it fit.")
        self.waiting = waiting


def with_waiting(
    waiting: Waiting,
    now: DraftVersion,
    key: Key,
    value: Any,
    attempt: Callable[[Edits], DraftVersion],
) -> DraftVersion:
    """The version with a value, and with as many of the waiting ones as will go with it."""
    others = {each: held for each, held in waiting.beside(now).items() if each != key}
    refusals = []
    for count in reversed(range(len(others) + 1)):
        for chosen in combinations(others.items(), count):
            try:
                return attempt({**dict(chosen), key: value})
            except InputError as error:
                refusals.append(str(error))
    if not _is_sound_alone(now, key, value):
        raise InputError(refusals[-1])
    # The fullest attempt says most, unless it only repeats what was said of another value.
    refusal = next((each for each in refusals if each not in waiting.refusals), refusals[-1])
    values = dict([*others.items(), (key, value)][-_MOST_WAITING:])
    raise MustWait(refusal, Waiting(now, values, waiting.refusals | {refusal}))


def _is_sound_alone(now: DraftVersion, key: Key, value: Any) -> bool:
    holder = built_at(now.recipe, key[:-1])
    if not isinstance(holder, Section):
        return holder is not None  # A member of a list, or a layer.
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
