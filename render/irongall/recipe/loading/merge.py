"""Stacks a recipe, its styles and the options into one table. Later sources win."""

import copy
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from irongall.core.errors import Key, SettingError, dotted, suggest
from irongall.core.log import logger
from irongall.core.revisions import revisions_of
from irongall.core.settings import Section
from irongall.core.signals import SIGNAL_FORMS
from irongall.layers import LAYERS
from irongall.layers.layer import Layer
from irongall.recipe.loading import library
from irongall.recipe.loading.plugins import load_plugins
from irongall.recipe.loading.sources import Source, Table, read_file
from irongall.recipe.loading.values import is_mapped, is_varying
from irongall.recipe.tables.declarations import holds_by_name, likely_class, section_under
from irongall.recipe.tables.recipe import Recipe

MAX_STYLES = 64
MAX_FILE_BYTES = 64 << 20

SHORTHAND = "(as first written)"
"""Holds a section's short form when keys are merged onto it. No file can spell this key."""

_MOST_COUNTED = 1000
_USE = ("style", "use")


class Built(NamedTuple):
    """A section, with the part of the table and the seed that it was built from."""

    written: Any
    declared: type[Section]
    seed: int
    section: Section
    playback: Any = None  # that its signals were made for, if it has any


class SourceStack:
    """The merged table so far, and the sources that went into it."""

    def __init__(self, recipe: Source, options: Iterable[Source] = ()) -> None:
        load_plugins()
        self.recipe = recipe
        self.table: Table = {}
        self.sources: list[Source] = []
        self.files_read: list[Path] = []  # other than recipes and styles
        self.built: dict[Key, Built] = {}
        self._add(_with_styles(recipe))  # Its styles come first, so that its own keys win.
        self._add_options(options)

    def with_options(self, *options: Source) -> "SourceStack":
        """A copy with more options on top. It reads no file again unless they change its table."""
        stack = copy.copy(self)
        stack.table, stack.sources = self._given
        stack.files_read, stack.built = list(self.files_read), dict(self.built)
        stack._add_options(options)
        return stack

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Turn a SettingError into an InputError that names the source at fault."""
        try:
            yield
        except SettingError as error:
            raise self._source_of(error.key).error(error.key, error.problem) from None

    def locate(self, section: Key, key: str, name: str, most_bytes: int) -> Path:
        """A file that a section names, found from the source that names it."""
        folder = self._source_of((*section, key)).folder
        if bundled := library.bundled_file((*section, key), name, is_recorded=folder is None):
            return bundled
        if folder is None:
            raise SettingError((key,), "a recipe inside a file may not read others. Use --set.")
        path = folder / os.path.expanduser(name)  # noqa: PTH111
        self.files_read.append(path)
        try:
            if path.is_file() and path.stat().st_size <= most_bytes:
                path.open("rb").close()
                return path
            too_large = f"it is larger than {most_bytes >> 20:,} MiB"
            cause = too_large if path.is_file() else "there is no such file"
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
        raise SettingError((key,), f"cannot read {str(path)[-200:]}: {cause}. Give a file's path.")

    def _source_of(self, key: Key) -> Source:
        """The last source that sets a key, or else comes nearest to it."""
        nearest = max(reversed(self.sources), key=lambda source: source.depth_of(key))
        return nearest if nearest.depth_of(key) else self.recipe

    def _add_options(self, options: Iterable[Source]) -> None:
        for option in options:
            self._add_option(option)
        self._given = self.table, self.sources  # Without the default drawing, which is added later.

    def _add_option(self, option: Source) -> None:
        """Merge an option in. If it names styles that draw, theirs replaces the drawing so far."""
        *styles, own = _with_styles(option)
        earlier = _layers(self.table)
        self._add(styles)
        if any(drawing_in(_layers(style.table)) for style in styles):
            layers = _layers(self.table)
            named = [name for style in styles for name in _layers(style.table)]
            order = with_drawing(earlier, named)
            self.table["style"]["layers"] = {name: layers[name] for name in order if name in layers}
            _mention_lost_maps({name: each for name, each in earlier.items() if name not in order})
        self._mention_own_media(styles)
        added = [name for name in _layers(own.table) if name not in _layers(self.table)]
        if added and drawing_in(_layers(self.table)):
            notice = "%s adds the layer %s on top, since the recipe has none of that name."
            logger.info(notice, own.label, added[0])
        self._add([own])

    def _mention_own_media(self, styles: list[Source]) -> None:
        """Say so if some styles name a medium that a layer will not take."""
        named = [style.table["style"].get("medium") for style in styles]
        if any(each and not (isinstance(each, dict) and each.get("everywhere")) for each in named):
            for name, layer in _layers(self.table).items():
                if isinstance(layer, dict) and layer.get("medium"):
                    notice = "The layer %s keeps its own medium. For this one, --set %s=false."
                    logger.info(notice, name, dotted(("style", "layers", name, "medium")))

    def draw_by_default(self, style: str) -> None:
        """Merge a style in, if no source names a layer that draws the system."""
        written = self.table.get("style", {})
        layers = written.get("layers", {}) if isinstance(written, dict) else None
        if isinstance(layers, dict) and not drawing_in(layers):
            self._add_option(Source(style, {"style": default_style(style)}))
            drawn = drawing_in(_layers(self.table))
            self.table["style"]["layers"] = drawn | layers

    def _add(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.sources = [*self.sources, source]
            self.table = merged(self.table, source.table, Recipe)


class SectionFiles(NamedTuple):
    """The files that one section names."""

    stack: SourceStack
    section: Key

    def __call__(self, key: str, name: str) -> bytes:
        return self.locate(key, name, MAX_FILE_BYTES).read_bytes()

    def locate(self, key: str, name: str, most_bytes: int) -> Path:
        return self.stack.locate(self.section, key, name, most_bytes)


def _mention_lost_maps(replaced: Table) -> None:
    for name, layer in replaced.items():
        for key in (k for k, v in layer.items() if is_mapped(v)) if isinstance(layer, dict) else ():
            notice = "The %s of %s followed a map. For the new drawing, set one such as %s."
            logger.info(notice, key, name, f'{{ map = "{layer[key]["map"]}", range = [0, 1] }}')


def default_style(drawing: str) -> Table:
    """The `[style]` table that gives a system's default drawing.

    A system from another package may name a layer in its place, since it has no bundled style.
    """
    return {"use": [drawing]} if drawing in library.bundled("styles") else {"layers": {drawing: {}}}


def drawing_in(layers: Table) -> Table:
    """Those of some layers, as they are written, that draw the system. Type and maps do not."""

    def draws(name: str, written: Any) -> bool:
        kind = written.get("kind", name) if isinstance(written, dict) else name
        return LAYERS.get(str(kind).strip().lower(), Layer).draws_the_system

    return {name: each for name, each in layers.items() if draws(name, each)}


def with_drawing(layers: Table, drawing: Iterable[str]) -> list[str]:
    """The names of some layers, with others in place of those that draw the system."""
    old, names = drawing_in(layers), list(layers)
    place = names.index(next(iter(old))) if old else 0
    return [*names[:place], *drawing, *(name for name in names[place:] if name not in old)]


def _layers(table: Table) -> Table:
    style = table.get("style")
    layers = style.get("layers") if isinstance(style, dict) else None
    return layers if isinstance(layers, dict) else {}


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


def _with_styles(source: Source) -> list[Source]:
    """The style files that a source uses, theirs before them, and last the source itself."""
    sources = []
    for each in _expand(source, within=()):
        sources.append(each)
        if len(sources) > MAX_STYLES:
            raise source.error(_USE, f"that takes in more than {MAX_STYLES} styles. Use fewer.")
    return sources


def _expand(source: Source, within: tuple[Path, ...]) -> Iterator[Source]:
    style = source.table.get("style", {})
    if isinstance(style, str | list):  # style = "ink" can only mean one thing.
        style = {"use": style}
    if not isinstance(style, dict):
        raise source.error(("style",), "this must be a table. Write [style], with keys under it.")
    use = style.get("use", [])
    for name in use if isinstance(use, list) else [use]:
        path = _find_style(name, source)
        if path.resolve() in within or len(within) > MAX_STYLES:
            raise source.error(_USE, f"{name} ends up including itself. Take it out of the list.")
        used = read_file(path, root=("style",))
        only_style = replace(used, table={"style": used.table.get("style", {})})
        yield from _expand(only_style, (*within, path.resolve()))
    own = {key: value for key, value in style.items() if key != "use"}
    yield replace(source, table=source.table | {"style": own})


def _find_style(name: object, source: Source) -> Path:
    if not isinstance(name, str):
        raise source.error(_USE, 'this must list styles by name, as in ["tendrils", "ink"].')
    bundled = library.bundled("styles")
    path = library.find("styles", name, source.folder) if source.folder else bundled.get(name)
    if path is None:
        cure = suggest(name, bundled)
        raise source.error(_USE, f"{name} is not a file or a bundled style. {cure}")
    return path
