"""Sections built from plain tables, by following their declarations."""

import difflib
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, cast, get_origin

from pydantic.fields import FieldInfo

from irongall.core.errors import Key, SettingError, dotted, errors_within, suggest
from irongall.core.revisions import Revised
from irongall.core.settings import Section, hints, setting
from irongall.core.signals import SIGNAL_FORMS, Signal
from irongall.layers.layer import Layer
from irongall.recipe.loading import signals
from irongall.recipe.loading.merge import SHORTHAND
from irongall.recipe.loading.signals import Playback
from irongall.recipe.loading.sources import Table
from irongall.recipe.loading.stack import Built, SectionFiles, SourceStack
from irongall.recipe.loading.values import (
    allow_only,
    is_mapped,
    is_varying,
    read_value,
    signal_range,
)
from irongall.recipe.tables import named_inks
from irongall.recipe.tables.declarations import own_keys, section_in, tables
from irongall.recipe.tables.recipe import PART_KEYS, Recipe
from irongall.recipe.tables.video import Video
from irongall.registry.plugins import registrations
from irongall.sims.empty import NoSystem
from irongall.sims.system import System

AnySection = TypeVar("AnySection", bound=Section)

_VIDEO = ("video",)
_COUNT = FieldInfo.from_annotated_attribute(int, setting(3, "", ge=0, le=1000))


class Builder:
    """Turns the tables of one stack of sources into sections. Raises SettingError at a fault."""

    def __init__(self, stack: SourceStack, seed: int, playback: Playback | None = None) -> None:
        self._stack, self._seed, self._playback = stack, seed, playback

    def video(self, table: Table, adjust: Callable[[Video], Video] = lambda own: own) -> Video:
        """A recipe's film, which comes first since signals run in its time."""
        video = _table(table.get("video", {}), _VIDEO)
        steady = {name: each for name, each in video.items() if name != "speed"}
        if str(video.get("duration")).strip().lower() == "track":
            del steady["duration"]
            untimed = self._build(Video, steady | {"speed": 0}, _VIDEO)
            with errors_within(_VIDEO):
                steady["duration"] = untimed.lasting_its_track()
            video = video | steady
        if _has_signal_form(video.get("speed")):
            untimed = self._build(Video, steady | {"speed": 0}, _VIDEO)
            self._playback = Playback.of(adjust(untimed))
        return adjust(self._build(Video, video, _VIDEO))

    def recipe(self, table: Table, video: Video) -> Recipe:
        """A recipe with that film, and as yet without its parts. It need not have a `[sim]`."""
        self._playback = Playback.of(video)
        given = {"video": video} | ({} if "sim" in table else {"sim": NoSystem()})
        own = {name: each for name, each in table.items() if name not in PART_KEYS}
        return self._build(Recipe, own | {"seed": self._seed} | given, ())

    def build(self, section: type[AnySection], written: Any, key: Key) -> AnySection:
        """The section for what is written at a key. One that no option has touched is reused."""
        earlier, folder = self._stack.built.get(key), self._stack.source_of(key).folder
        if not (earlier and self._can_reuse(earlier, section, written, folder)):
            built = self._build(section, written, key)
            has_signals = any(isinstance(each, Signal) for each in built.animations().values())
            playback = self._playback if has_signals else None
            self._stack.built[key] = Built(
                written, section, self._seed, built, folder, playback, registrations()
            )
        return cast(AnySection, self._stack.built[key].section)

    def _can_reuse(
        self, built: Built, section: type[Section], written: Any, folder: Path | None
    ) -> bool:
        is_written_alike = built.written is written or (
            built.folder == folder and repr(built.written) == repr(written)
        )
        return (
            is_written_alike
            and (built.declared, built.seed) == (section, self._seed)
            and built.registrations == registrations()
            and built.playback in (None, self._playback)
        )

    def class_of(self, family: type[AnySection], written: Any, key: Key) -> type[AnySection]:
        """The class that a table's `kind` and `revision` pick."""
        table = _table(written, key)
        kind = _kind(family, table, key)
        section = family.classes_by_kind[kind]
        if issubclass(section, Revised):
            field = Revised.model_fields["revision"]
            revision = read_value(table.get("revision", 1), field, (*key, "revision"), self._seed)
            with errors_within(key):
                section = section.at_revision(revision, kind)
        return cast(type[AnySection], section)

    def _build(self, section: type[AnySection], written: Any, key: Key) -> AnySection:
        with errors_within(key):
            table = _longhand(section, written)
        table = _table(table, key)
        if section.classes_by_kind:
            table = table | {"kind": _kind(section, table, key)}
            section = self.class_of(section, table, key)
        mapped = {name: table[name] for name in section.mappable if is_mapped(table.get(name))}
        table = {name: each for name, each in table.items() if name not in mapped}
        check_names(section, table, key)

        values = {
            name: self._value(table.get(name, {}), field, (*key, name))
            for name, field in section.model_fields.items()
            if name in table or field.is_required()
        }
        for name, each in mapped.items():
            values[name] = self.build(section.mappable[name], each, (*key, name))
        with errors_within(key):
            built = section.from_values(values, SectionFiles(self._stack, key))
            built = built.seeded(self._seed)
            built.check()
        return built

    def _value(self, written: Any, field: FieldInfo, key: Key) -> Any:
        member, holder = section_in(field.annotation), get_origin(field.annotation)
        if isinstance(written, Section):
            return written
        if member is None and _has_signal_form(written) and key != named_inks.KEY:
            return self._signal(written, field, key)
        if member is None:
            return read_value(written, field, key, self._seed)
        if holder is dict:
            members = _table(written, key).items()
            return {name: self.build(member, each, (*key, name)) for name, each in members}
        if holder is tuple:
            is_list = isinstance(written, list | dict) and not is_varying(written)
            if member.can_be_counted and not is_list:
                written = [{}] * read_value(written, _COUNT, key, self._seed)
            listed = enumerate(members_of(written, field, key))
            return tuple(self.build(member, each, (*key, index)) for index, each in listed)
        if isinstance(written, bool) and field.default is None:  # An optional table, on or off.
            return self.build(member, {}, key) if written else None
        return self.build(member, written, key)

    def _signal(self, written: Table, field: FieldInfo, key: Key) -> Signal:
        form = signals.WaveKeys if "wave" in written else signals.SoundKeys
        allow_only(written, (*SIGNAL_FORMS, "range", *form.model_fields), key)
        ends = signal_range(written, field, key, self._seed)
        assert self._playback
        keys: Any = self._build(
            form, {name: v for name, v in written.items() if name != "range"}, key
        )
        with errors_within(key):
            is_geometric = hints(field).geometric
            return signals.signal(
                keys, ends, self._playback, key, self._seed, geometric=is_geometric
            )


def _has_signal_form(written: Any) -> bool:
    return isinstance(written, dict) and any(form in written for form in SIGNAL_FORMS)


def _longhand(section: type[Section], written: Any) -> Any:
    if isinstance(written, dict) and SHORTHAND in written:
        written = dict(written)
        first = section.longhand(written.pop(SHORTHAND))
        written = first | written if isinstance(first, dict) else written
    return section.longhand(written)


def members_of(written: Any, field: FieldInfo, key: Key) -> list[Any]:
    """What is written for each member of a list of sections."""
    if isinstance(written, dict) and written and all(map(str.isdecimal, written)):
        written = {str(index): {} for index in range(len(field.default))} | written
        if written.keys() != {str(index) for index in range(len(written))}:
            raise SettingError(key, "there is no such member. Number them from 0, without gaps.")
        written = [written[str(index)] for index in range(len(written))]
    was_a_list = isinstance(written, dict) and isinstance(written.get(SHORTHAND), list)
    if was_a_list or (isinstance(written, dict) and len(field.default) > 1):
        example = dotted((*key, 0, next(iter(written), "at")))
        raise SettingError(key, f"there are several of these. Say which, as in {example}.")
    members = written if isinstance(written, list) else [written]
    limits = (each.max_length for each in field.metadata if hasattr(each, "max_length"))
    most = min(limits, default=math.inf)
    if len(members) > most:
        raise SettingError(key, f"there are {len(members):,} of these. Use at most {most:,}.")
    return members


def default_drawing(stack: SourceStack, seed: int) -> str:
    """The style that draws a recipe's system when it names no layers."""
    sim = stack.table.get("sim", {})
    return Builder(stack, seed).class_of(System, sim, ("sim",)).drawing_for(sim)  # type: ignore[type-abstract]


def check_names(section: type[Section], table: Table, key: Key, also: Iterable[str] = ()) -> None:
    """Raise SettingError at a key that a section lacks. Those `also` allowed may be suggested."""
    for name in table:
        if name not in section.model_fields:
            cure = suggest(name, [*section.model_fields, *also])
            places = [heading for heading, other in tables() if name in own_keys(other)]
            if 0 < len(places) < 3 and not isinstance(key[-1] if key else None, int):
                cure = f"It belongs in {' or '.join(places)}."
            raise SettingError((*key, name), f"there is no such key. {cure}")


def _table(value: Any, key: Key) -> Table:
    if not isinstance(value, dict):
        in_list = any(isinstance(part, int) for part in key)
        cure = "{ KEY = VALUE }" if in_list else f"[{dotted(key)}], with keys under it"
        raise SettingError(key, f"this must be a table. Write {cure}.")
    return value


def _kind(family: type[Section], table: Table, key: Key) -> str:
    """The kind that a table asks for. A layer's kind is its name unless it says otherwise."""
    kinds = family.classes_by_kind
    if "kind" not in table and family is System:
        for name in table:  # A misspelt `kind` is the likelier fault.
            if difflib.get_close_matches(name, ["kind"]):
                raise SettingError((*key, name), "there is no such key. Did you mean kind?")
        cure = f'Write kind = "{next(iter(kinds))}" under [sim].'
        raise SettingError((*key, "kind"), f"this is missing. {cure}")
    kind = str(table.get("kind", family.model_fields["kind"].default or key[-1])).strip().lower()
    if kind not in kinds:
        problem = f'there is no {family.__name__.lower()} called "{kind}". {suggest(kind, kinds)}'
        if issubclass(family, System | Layer):
            problem += " If it is a plugin's, add --plugin FILE."
        raise SettingError((*key, "kind") if "kind" in table else key, problem)
    return kind
