"""Stacks a recipe, its styles and the options into one table. Later sources win."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from irongall.core.errors import suggest
from irongall.recipe import library
from irongall.recipe.sources import Source, Table, from_option, read_file
from irongall.recipe.values import is_varying

MAX_STYLES = 64

_USE = ("style", "use")


class Stack:
    """The merged table so far, and the sources that went into it."""

    def __init__(self) -> None:
        self.table: Table = {}
        self.sources: list[Source] = []

    def add_recipe(self, recipe: Source) -> None:
        """The styles that it uses come first, so that its own keys override them."""
        self._add(_with_styles(recipe))

    def add_option(self, option: Source) -> None:
        """If the option names styles that draw, their layers replace those so far."""
        *styles, own = _with_styles(option)
        self._add(styles)
        if drawn := [name for style in styles for name in _layers(style.table)]:
            layers = _layers(self.table)
            self.table["style"]["layers"] = {name: layers[name] for name in drawn if name in layers}
        self._add([own])

    def draw_by_default(self, style: str) -> None:
        if not _layers(self.table):
            self.add_option(from_option(style, "style.use", style))

    def _add(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self.sources.append(source)
            self._settle_poster_size(source)
            self.table = _merged(self.table, source.table)

    def _settle_poster_size(self, source: Source) -> None:
        """`size` stands in for `paper`, so a later `paper` must unseat an earlier `size`."""
        earlier = self.table.get("poster")
        if source.depth_of(("poster", "paper")) == 2 and isinstance(earlier, dict):
            earlier.pop("size", None)


def _layers(table: Table) -> Table:
    style = table.get("style")
    layers = style.get("layers") if isinstance(style, dict) else None
    return layers if isinstance(layers, dict) else {}


def _merged(earlier: Any, later: Any) -> Any:
    if not isinstance(later, dict):
        return later
    # Keyframes or a draw are one value, and replace what was there.
    if not isinstance(earlier, dict) or is_varying(later):
        earlier = {}
    return earlier | {name: _merged(earlier.get(name), value) for name, value in later.items()}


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
        raise source.error(
            _USE, f"{name} is not a file or a bundled style. {suggest(name, bundled)}"
        )
    return path
