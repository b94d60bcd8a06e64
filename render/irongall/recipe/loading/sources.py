"""Where values come from: files, outputs and options. Each can say where a key stands."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from irongall.core.errors import InputError, Key, SettingError, dotted, suggest
from irongall.core.settings import canonical
from irongall.formats.embedded import record_reader
from irongall.formats.record import NoRecord
from irongall.recipe import text
from irongall.recipe.loading import library
from irongall.recipe.loading.needed_plugins import ask_for
from irongall.recipe.tables import named_inks

MAX_DEPTH = 16

Table = dict[str, Any]


@dataclass(frozen=True)
class Source:
    """One place that values come from: a recipe file, a style, or an option."""

    label: str  # a file's name, or an option as it was typed; blank for the preview's page
    table: Table
    folder: Path | None = None  # where its paths start; None if it may name no files
    text: str = ""
    root: Key = ()  # where the file's top level sits in a recipe
    path: Path | None = None  # of the text
    within: Key = ()  # where its table sits in the text, if it is a trait's option or a part

    def at(self, key: Key, table: Table) -> "Source":
        """A source for some keys of a recipe that this one holds under a key."""
        return replace(self, table=table, within=(*self.within, *key))

    def place(self, key: Key) -> str:
        """Its label, with the number of the line that sets a key if it has one."""
        spelled = (canonical(each) if isinstance(each, str) else each for each in self.within + key)
        line = text.line_of(self.text, tuple(spelled)[len(self.root) :])
        return f"{self.label}, line {line}" if line else self.label

    def depth_of(self, key: Key) -> int:
        """How many leading parts of a key this source has."""
        value: Any = self.table
        for depth, part in enumerate(key):
            if isinstance(value, list):
                value = {str(index): each for index, each in enumerate(value)}
            if part == 0 and isinstance(value, dict) and "0" not in value:
                continue  # A list of one, written as that one.
            if not isinstance(value, dict):
                return len(key)  # A plain value, or a shorthand, answers for all below it.
            if str(part) not in value:
                return depth
            value = value[str(part)]
        return len(key)

    def error(self, key: Key, problem: str) -> InputError:
        place = f"{self.place(key)}: " if self.label else ""
        return InputError(f"{place}{SettingError(self.within + key, problem)}")


def open_recipe(name: str) -> tuple[Source, Path]:
    """Read a bundled recipe, a TOML file or an output of irongall. Returns its path too."""
    path = library.find("recipes", name, Path())
    if path is None:
        cure = suggest(name, library.bundled("recipes"))
        raise InputError(f"{name} is not a file or a bundled recipe. {cure}")
    return read_file(path), path


def artwork_name(source: Source, path: Path) -> str:
    if source.folder is not None:
        return path.stem
    seed = re.escape(str(source.table.get("seed")))  # An output's name already ends in it.
    return re.sub(rf"(?<=.)-{seed}(-\d+)?$", "", path.stem)


def read_file(path: Path, root: Key = ()) -> Source:
    label = str(path)
    try:
        if library.is_bundled(path):
            label, content = f"{path.name} (bundled)", path.read_text(encoding="utf-8")
        elif read_record := record_reader(path):
            record = read_record(path)
            ask_for(record.plugins, label)
            return tidied(Source(label, _migrated(record.recipe)))
        else:
            with path.open("rb") as file:
                content = text.decode(file.read(text.MAX_BYTES + 1), label)
    except OSError as error:
        raise InputError(f"Cannot read {label}: {error.strerror}.") from None
    except NoRecord:
        raise InputError(
            f"{label} holds no recipe: irongall did not make it, or it was damaged or saved again "
            "by another program. Use the original film or poster, and not a contact sheet. "
            "To draw a photograph, use: irongall poster portrait --set maps.subject.image=FILE"
        ) from None
    table = text.parse(content, label)
    if root and root[0] in table:  # A style file may have the [style] header, or be a whole recipe.
        table, root = {str(root[0]): table[str(root[0])]}, ()
    return tidied(Source(label, _nest(root, table), path.parent, content, root, path))


def _migrated(stored: Table) -> Table:
    """An output's recipe, with the keys that make it mean what it did when it was stored."""
    poster = stored.get("poster")
    if isinstance(poster, dict) and poster.get("plotter") and "plot" not in poster:
        stored = stored | {"poster": poster | {"plot": {"revision": 1}}}
    video = stored.get("video")
    if isinstance(video, dict) and "gif_alpha" not in video:
        stored = stored | {"video": video | {"gif_alpha": False}}
    return stored


def tidied_value(key: Key, value: Any) -> Any:
    """A value as `tidied` would leave it at a key."""
    table = tidied(Source("", _nest(tuple(map(str, key)), value))).table
    for _ in key:
        (table,) = table.values()
    return table


def from_option(label: str, key: str, value: Any) -> Source:
    """A source that sets one dotted key, given on the command line or from Python."""
    parts = tuple(map(str, text.parse_key(key)))
    return tidied(Source(label, _nest(parts, value), Path()))


def from_arguments(prefix: str, **arguments: Any) -> list[Source]:
    """A source for each of Python's keyword arguments. None means that one was not given."""
    return [
        from_option(f"the argument {name}", prefix + name, value)
        for name, value in arguments.items()
        if value is not None
    ]


def from_assignment(assignment: str) -> Source:
    """A source from the KEY=VALUE of --set."""
    label = f"--set {assignment}"
    key, equals, value = assignment.partition("=")
    if not equals or not re.fullmatch(text.DOTTED_KEY, key.strip()):
        raise InputError(f"{label}: write KEY=VALUE, as in --set sim.count=20000.")
    return from_option(label, key, text.parse_value(value))


def from_trait(assignment: str) -> Source:
    """A source from the NAME=OPTION of --trait."""
    name, option = trait_and_option("--trait", assignment)
    return Source(f"--trait {assignment}", {"traits": {name: option}})


def trait_and_option(flag: str, assignment: str) -> tuple[str, str]:
    name, _, option = (each.strip() for each in assignment.partition("="))
    if not (name and option):
        raise InputError(f"{flag} {assignment}: write TRAIT=OPTION, as in {flag} mood=night.")
    return name, option


def _nest(key: Key, value: Any) -> Any:
    for part in reversed(key):
        value = {part: value}
    return value


def _holds_names(key: Key) -> bool:
    """Whether a table's keys are shown to others as they are spelled: inks, traits and options."""
    while key[:1] in (("figures",), ("shots",)):
        key = key[2:]
    if key[:1] == ("traits",):
        return len(key) < 3 or _holds_names(key[3:])
    return key == named_inks.KEY


def tidied(source: Source) -> Source:
    """Spell every key one way, and make every value plain data."""

    def tidy(value: Any, key: Key) -> Any:
        if type(value) is list and all(type(each) in (int, float) for each in value):
            return list(value)  # Most of a long gesture.
        if len(key) > MAX_DEPTH:
            raise source.error(key[:3], f"this is nested more than {MAX_DEPTH} deep. Flatten it.")
        if isinstance(value, PurePath):
            return str(value)
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, list | tuple):
            return [tidy(each, (*key, index)) for index, each in enumerate(value)]
        if not isinstance(value, Mapping):
            return value
        table: Table = {}
        for written, each in value.items():
            name = str(written) if _holds_names(key) else canonical(str(written))
            if name in table:
                problem = f"{dotted((*key, written))} sets it a second time. Keep one of the two."
                raise source.error((*key, name), problem)
            table[name] = tidy(each, (*key, name))
        return table

    return replace(source, table=tidy(source.table, ()))
