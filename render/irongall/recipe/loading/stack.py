"""Stacks a recipe, its styles, its traits and the options into one table. Later sources win."""

import copy
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from irongall.core.errors import InputError, Key, SettingError, suggest
from irongall.core.settings import Section
from irongall.recipe.loading import library
from irongall.recipe.loading.choosing import Chooser, Forced
from irongall.recipe.loading.layers import drawing_in, layers_in, mention_changes, with_drawing
from irongall.recipe.loading.merge import merged
from irongall.recipe.loading.sources import Source, Table, from_option, read_file
from irongall.recipe.loading.values import checked
from irongall.recipe.tables.parts import describe_part
from irongall.recipe.tables.recipe import Recipe
from irongall.registry.installed import load_installed

MAX_STYLES = 64
MAX_FILE_BYTES = 64 << 20
RANDOM_SEEDS = 1_000_000  # Short enough to read out and to put in a file name.
READS_NO_FILES = "a recipe inside a file may not read others. Use --set."

_USE = ("style", "use")


class Built(NamedTuple):
    """A section, with the part of the table and the seed that it was built from."""

    written: Any
    declared: type[Section]
    seed: int
    section: Section
    folder: Path | None  # where its paths start
    playback: Any  # that its signals were made for, if it has any
    registrations: object  # of plugins, whose code it may hold


class SourceStack:
    """The merged table so far, and the sources that went into it."""

    def __init__(
        self,
        recipe: Source,
        options: Iterable[Source] = (),
        *,
        theme: Sequence[Source] = (),
        like: "SourceStack | None" = None,
    ) -> None:
        """Merge the sources. A `theme` goes over the recipe's styles, and under its own keys.

        `like` is an earlier stack of the same recipe, whose files need not be read again.
        """
        load_installed()
        self.recipe, self._options, self._theme = recipe, tuple(options), theme
        self.files_read: list[Path] = list(like.files_read) if like else []  # other than styles
        self.built: dict[Key, Built] = dict(like.built) if like else {}
        self.parts: dict[Key, SourceStack] = dict(like.parts) if like else {}
        self._files: dict[tuple[Any, ...], Source] = like._files if like else {}
        self._any_seed: int = like._any_seed if like else secrets.randbelow(RANDOM_SEEDS)
        self.was_resolved: bool = bool(like and like.was_resolved)  # and so has had its warnings
        # The layers that were warned of when it was last resolved.
        self.wrapping_trails: frozenset[str] = like.wrapping_trails if like else frozenset()
        self._merge_anew(Forced())

    def with_options(self, *options: Source) -> "SourceStack":
        """A copy with more options on top. It reads no file again unless they change its table."""
        stack = self._with(*self._options, *options)
        is_drawn_anew = self.chooser.uses_seed and stack.seed != self.chooser.seed
        if is_drawn_anew or any("traits" in option.table for option in options):
            stack._merge_anew(Forced())
        else:
            stack.table, stack.sources = self._given
            stack.chooser = self.chooser.for_seed(stack.seed)
            stack._add_options(options)
        return stack

    def forcing(self, forced: Forced, *, has_options: bool = True) -> "SourceStack":
        """A copy that takes other options of its traits and choices than the seed would."""
        stack = self._with(*(self._options if has_options else ()))
        stack._merge_anew(forced)
        return stack

    def has_own_choice(self, forced: Forced) -> bool:
        """Whether some forced options are all the recipe's own, and none comes with an option."""
        with suppress(InputError):
            return self.forcing(forced, has_options=False).chooser.has_met(forced)
        return False

    @property
    def seed(self) -> int:
        """The seed that the sources ask for. One that is not sound counts as 1 until resolved."""
        given = (each.table for each in (self.recipe, *self._options) if "seed" in each.table)
        table = [{"seed": 1}, *given][-1]
        with suppress(SettingError):
            return int(checked(table["seed"], Recipe.model_fields["seed"], ()))
        return self._any_seed if asks_for_any_seed(table) else 1

    def unseeded(self) -> Any:
        """All that it and its parts say but for the seed, as plain data."""
        if self.chooser.uses_seed:  # Its merged table is that of one seed.
            return [
                each.table | {"seed": 0}
                for each in (self.recipe, *self._options)
                if each.table.keys() != {"seed"}
            ]
        parts = [each.unseeded() for each in self.parts.values()]
        return self.table | {"seed": 0} | ({"parts": parts} if parts else {})

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        """Turn a SettingError into an InputError that names the source at fault."""
        try:
            yield
        except SettingError as error:
            raise self._located(error.key, error.problem) from None

    def error_in_part(self, key: Key, origin: str, error: InputError) -> InputError:
        """An error of a figure's or a shot's own, after a line that says which that is."""
        place = self.source_of(key).place(key)
        return InputError(f"{place and f'{place}: '}in {describe_part(key, origin)}:\n{error}")

    def read(self, collection: library.Collection, name: str, source: Source) -> Source | None:
        """A recipe or a style that a source names, or None if there is none that it may read."""
        known = (collection, name, source.folder)
        if known not in self._files:
            bundled = library.bundled(collection)
            folder = source.folder
            if not (
                path := library.find(collection, name, folder) if folder else bundled.get(name)
            ):
                return None
            found = read_file(path, root=("style",) if collection == "styles" else ())
            self._files[known] = replace(found, path=path)
        return self._files[known]

    def locate(self, section: Key, key: str, name: str, most_bytes: int) -> Path:
        """A file that a section names, found from the source that names it."""
        folder = self.source_of((*section, key)).folder
        if bundled := library.bundled_file((*section, key), name, is_recorded=folder is None):
            return bundled
        if folder is None:
            raise SettingError((key,), READS_NO_FILES)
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

    def source_of(self, key: Key) -> Source:
        """The last source that sets a key, or else comes nearest to it."""
        sources = (self.recipe, *self._options) if key[:1] == ("traits",) else self.sources
        nearest = max(reversed(sources), key=lambda source: source.depth_of(key))
        return nearest if nearest.depth_of(key) else self.recipe

    def trait_that_sets(self, key: Key) -> Key:
        """The key of the trait's option that has the last word on a key, or none."""
        source = self.source_of(key)
        place = max((n for n, each in enumerate(self.sources) if each is source), default=0)
        if place < self.own_sources or source.depth_of(key) < len(key):
            return ()
        # A style that an option uses comes just before that option.
        return next((each.within for each in self.sources[place:] if each.within), ())

    def _located(self, key: Key, problem: str) -> InputError:
        part = self.parts.get(key[:2])
        if part and key[2:3] and key[2] in Recipe.model_fields:
            origin = part.recipe.path.name if part.recipe.path and not part.recipe.within else ""
            return self.error_in_part(key[:2], origin, part._located(key[2:], problem))
        return self.source_of(key).error(key, problem)

    def _with(self, *options: Source) -> "SourceStack":
        stack = copy.copy(self)
        stack._options, stack.parts = options, dict(self.parts)
        stack.files_read, stack.built = list(self.files_read), dict(self.built)
        return stack

    def _merge_anew(self, forced: Forced) -> None:
        self.table: Table = {}
        self.sources: list[Source] = []
        with self.locating_errors():
            self.chooser = Chooser((self.recipe, *self._options), self.seed, forced)
        *styles, own = self._with_styles(self.recipe)
        self._add([*styles, *self._theme, own])  # Its own keys come last, and so win.
        self.own_sources = len(self.sources)  # How many come from the recipe's file.
        options, place = self._options, self._place_of_traits()
        self._add_options([*options[:place], *self.chooser.trait_sources(), *options[place:]])

    def _place_of_traits(self) -> int:
        """How many options come before the traits. A part that names no recipe is its options."""
        declaring = (n for n, each in enumerate(self._options, 1) if "traits" in each.table)
        return 0 if self.recipe.table else next(declaring, 0)

    def _add_options(self, options: Iterable[Source]) -> None:
        for option in options:
            self._add_option(option)
        self._given = self.table, self.sources  # Without the default drawing, which is added later.
        self.default_drawing: str | None = None  # if it has been

    def _add_option(self, option: Source) -> None:
        """Merge an option in. If it names styles that draw, theirs replaces the drawing so far."""
        *styles, own = self._with_styles(option)
        earlier = layers_in(self.table)
        self._add(styles)
        if any(drawing_in(layers_in(style.table)) for style in styles):
            layers = layers_in(self.table)
            named = [name for style in styles for name in layers_in(style.table)]
            order = with_drawing(earlier, named)
            self.table["style"]["layers"] = {name: layers[name] for name in order if name in layers}
        if not option.within:  # What a trait or a figure does is its author's design.
            mention_changes(earlier, layers_in(self.table), styles, own)
        self._add([own])

    def draw_by_default(self, style: str) -> None:
        """Merge a style in, if no source names a layer that draws the system."""
        written = self.table.get("style", {})
        layers = written.get("layers", {}) if isinstance(written, dict) else None
        if isinstance(layers, dict) and not drawing_in(layers):
            self._add_option(Source(style, {"style": default_style(style)}))
            drawn, self.default_drawing = drawing_in(layers_in(self.table)), style
            self.table["style"]["layers"] = drawn | layers

    def _add(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.sources = [*self.sources, source]
            self.table = merged(self.table, source.table, Recipe)

    def _with_styles(self, source: Source) -> list[Source]:
        """The style files that a source uses, theirs before them, and last the source itself."""
        sources = []
        for each in self._expand(source, within=()):
            sources.append(each)
            if len(sources) > MAX_STYLES:
                problem = f"that takes in more than {MAX_STYLES} styles. Use fewer."
                raise source.error(_USE, problem)
        return sources

    def _expand(self, source: Source, within: tuple[Path, ...]) -> Iterator[Source]:
        source = self.chooser.settled(source, self.table)
        style = source.table.get("style", {})
        if isinstance(style, str | list):  # style = "ink" can only mean one thing.
            style = {"use": style}
        if not isinstance(style, dict):
            cure = "Write [style], with keys under it."
            raise source.error(("style",), f"this must be a table. {cure}")
        use = style.get("use", [])
        for index, written in enumerate(use if isinstance(use, list) else [use]):
            name = self.chooser.picked(written, (*_USE, index), source)
            used = self._style_named(name, source)
            assert used.path
            if used.path.resolve() in within or len(within) > MAX_STYLES:
                problem = f"{name} ends up including itself. Take it out of the list."
                raise source.error(_USE, problem)
            only_style = replace(used, table={"style": used.table.get("style", {})})
            yield from self._expand(only_style, (*within, used.path.resolve()))
        own = {key: value for key, value in style.items() if key != "use"}
        yield replace(source, table=source.table | {"style": own})

    def _style_named(self, name: object, source: Source) -> Source:
        if not isinstance(name, str):
            raise source.error(_USE, 'this must list styles by name, as in ["tendrils", "ink"].')
        if not (used := self.read("styles", name, source)):
            cure = suggest(name, library.bundled("styles"))
            raise source.error(_USE, f"{name} is not a file or a bundled style. {cure}")
        return used


class SectionFiles(NamedTuple):
    """The files that one section names."""

    stack: SourceStack
    section: Key

    def __call__(self, key: str, name: str) -> bytes:
        return self.locate(key, name, MAX_FILE_BYTES).read_bytes()

    def locate(self, key: str, name: str, most_bytes: int) -> Path:
        return self.stack.locate(self.section, key, name, most_bytes)


def from_tables(tables: Mapping[str, Any]) -> Source:
    """A recipe that is given as a dict. As in TOML, an outer key may have dots in it."""
    table: Table = {}
    for key, value in tables.items():
        table = merged(table, from_option("the recipe", str(key), value).table)
    return Source("the recipe", table, Path())


def asks_for_any_seed(table: Table) -> bool:
    return str(table.get("seed")).strip().lower() == "random"


def default_style(drawing: str) -> Table:
    """The `[style]` table that gives a system's default drawing.

    A system from another package may name a layer in its place, since it has no bundled style.
    """
    return {"use": [drawing]} if drawing in library.bundled("styles") else {"layers": {drawing: {}}}
