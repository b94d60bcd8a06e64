"""A recipe put together with the recipes that its figures or shots show."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from irongall.core import color
from irongall.core.errors import InputError, Key, SettingError, errors_within, suggest
from irongall.core.log import logger
from irongall.layers.inks import Inks
from irongall.recipe.loading import library
from irongall.recipe.loading.building import Builder
from irongall.recipe.loading.parts import Entry, HandedDown
from irongall.recipe.loading.sources import Source
from irongall.recipe.loading.stack import SourceStack
from irongall.recipe.tables.parts import (
    MAX_NESTING,
    MAX_PARTS,
    Figure,
    Grid,
    Part,
    Shot,
    fills_the_page,
)
from irongall.recipe.tables.poster import Poster
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import Style
from irongall.recipe.tables.video import Soundtrack, Video

_LOOK: HandedDown = {"style": ("paper", "ink", "medium"), "plate": None, "painter": None}
_TO_AN_ONLY_FIGURE: HandedDown = _LOOK | dict.fromkeys(("camera", "video", "poster"))
_TO_SHOTS: HandedDown = _LOOK | {
    "camera": None,
    "video": ("shutter",),
    "poster": tuple(name for name in Poster.model_fields if name != "at"),
}
_TO_FIGURES: HandedDown = {"style": ("ink",), "video": ("start", "speed")}
_LEAST_CONTRAST = 0.25  # In OKLab, of an ink that a figure may keep.


@dataclass(frozen=True)
class Nesting:
    """What a recipe is told by those that it is a part of."""

    files: tuple[Path | None, ...] = ()  # theirs, outermost first
    soundtrack: Soundtrack | None = None
    offset: float = 0.0  # how far into that its own film begins
    resolved: list[Key] = field(default_factory=list)  # every part so far

    def with_soundtrack(self, video: Video) -> Video:
        """A part's film, with the soundtrack of the whole if that has one."""
        heard = {"soundtrack": self.soundtrack, "offset": self.offset}
        return video.model_copy(update=heard) if self.soundtrack else video


Resolve = Callable[[SourceStack, Nesting], Recipe]


class Assembler:
    """Resolves a recipe that has parts. Raises SettingError, or InputError at a part's fault."""

    def __init__(self, stack: SourceStack, nesting: Nesting, resolve: Resolve) -> None:
        self._stack, self._nesting, self._resolve = stack, nesting, resolve
        self._builder = Builder(stack, stack.seed)
        self._parts: dict[Key, Recipe] = {}
        self._tables: list[Any] = []  # of the parts so far

    def assemble(self, entries: Sequence[Entry], table: dict[str, Any]) -> Recipe:
        key = entries[0].key[:1]
        if len(self._nesting.files) >= MAX_NESTING:
            problem = f"recipes may lie within recipes at most {MAX_NESTING} deep. Flatten them."
            raise SettingError(key, problem)
        own: list[Any] = [self._builder.build(e.section, e.own_keys, e.key) for e in entries]
        if key == ("shots",):
            return self._film(entries, own, table)
        if fills_the_page(own, has_system="sim" in table) and not own[0].detail_of:
            return self._only_figure(entries[0], own[0], table)
        return self._page(entries, own, table)

    def _only_figure(self, entry: Entry, figure: Figure, table: dict[str, Any]) -> Recipe:
        if figure.over:
            self._earlier_figure(figure.over, (*entry.key, "over"))
        part = self._add(entry, figure, self._nesting, lambda: entry.stack(_TO_AN_ONLY_FIGURE))
        page = self._builder.recipe(table, part.video)
        return self._filled(page, part, figures=tuple(self._tables), poster=part.poster)

    def _film(self, entries: Sequence[Entry], shots: list[Shot], table: dict[str, Any]) -> Recipe:
        video, begins = self._builder.video(table, self._nesting.with_soundtrack), 0.0
        if video.speed != 1 or video.is_animated:
            cure = "Give it to a shot, as shots.0.video.speed."
            raise SettingError(("video", "speed"), f"each shot has a speed of its own. {cure}")
        for entry, shot in zip(entries, shots, strict=True):
            nesting = self._nesting_in(video, later=begins - video.start)
            part = self._add(entry, shot, nesting, partial(entry.stack, _TO_SHOTS))
            begins += part.video.duration
        parts = list(self._parts.values())
        _check_transitions(shots, [part.video.duration for part in parts])
        if video.start >= begins:
            problem = f"the shots are over by then, at {begins:g} s. Lower it."
            raise SettingError(("video", "start"), problem)
        first = parts[0].video
        video = video.by_default(duration=begins - video.start, size=first.size, fps=first.fps)
        with errors_within(("video",)):
            video.check_length()
        film = self._builder.recipe(table, video)
        at = film.poster.by_default(at=first.duration / 2).at
        poster = parts[0].poster.model_copy(update={"at": at})
        self._mention_unheard(video)
        return self._filled(film, parts[0], shots=tuple(self._tables), poster=poster)

    def _page(
        self, entries: Sequence[Entry], figures: list[Figure], table: dict[str, Any]
    ) -> Recipe:
        page = self._builder.recipe(
            table, self._builder.video(table, self._nesting.with_soundtrack)
        )
        for index, note in enumerate(page.plate.notes if page.plate else ()):
            if note.when and not page.has_system:
                problem = "the page has no system to measure. Give the note a time."
                raise SettingError(("plate", "notes", index, "when"), problem)
        for entry, figure in zip(entries, figures, strict=True):
            if figure.over:
                self._earlier_figure(figure.over, (*entry.key, "over"))
            if figure.detail_of:
                self._add_detail(entry, figure, page)
            else:
                self._add_figure(entry, figure, page)
        self._mention_unheard(page.video)
        latest = max(part.poster.at for part in self._parts.values())
        poster = page.poster if page.has_system else page.poster.by_default(at=latest)
        tables = {"figures": tuple(self._tables), "grid": page.grid or Grid(), "poster": poster}
        return page.with_parts(self._parts, **tables)

    def _add_figure(self, entry: Entry, figure: Figure, page: Recipe) -> None:
        video, own = page.video, self._stack.recipe
        fitted: dict[str, Any] = {
            "style": _sheet_of(page.style),
            "video": {"duration": video.duration, "loop": video.loop, "fade_in": 0, "fade_out": 0},
        }
        fitted |= {"plate": False} if entry.last_to_set("plate") < 0 else {}
        handed_down = _TO_FIGURES | ({} if page.has_system else {"camera": None})

        def stack() -> SourceStack:
            found = entry.stack(handed_down, replace(own, table=fitted))
            return _with_inks_that_show(found, entry, page.style)

        part = self._add(entry, figure, self._nesting_in(video), stack)
        if not (part.has_system or part.parts or part.style.layers):
            cure = 'Give it recipe = "NAME", or a system, as in sim.kind = "chain".'
            raise SettingError(entry.key, f"this figure has nothing to show. {cure}")
        if any(each.shots for _, each in part.with_all_parts()):
            problem = "a film of shots cannot be one figure among others. Name one of its shots."
            raise SettingError(entry.key, problem)
        sources = enumerate(self._stack.sources)
        timed = (n for n, source in sources if source.depth_of(("poster", "at")) == 2)
        if max(timed, default=-1) > entry.last_to_set("poster", "at"):
            self._parts[entry.key] = _with_poster_at(
                part, video.same_moment(part.video, page.poster.at)
            )

    def _add_detail(self, entry: Entry, figure: Figure, page: Recipe) -> None:
        assert figure.detail_of
        key = self._earlier_figure(figure.detail_of, (*entry.key, "detail_of"))
        whole, sources = self._parts[key], [source for _, source in entry.recipe_keys()]
        if self._tables[int(key[1])].detail_of:
            problem = "that is a detail itself. Name the whole figure, and raise magnify."
            raise SettingError((*entry.key, "detail_of"), problem)
        given = [name for source in sources for name in source.table]
        given += ["recipe"] if figure.recipe else []
        for name in (each for each in given if each != "style"):
            cure = "Take it out, or give it to that one. To aim a detail, use spot and magnify."
            raise SettingError((*entry.key, name), f"a detail shares this with its figure. {cure}")
        if not (given or figure.layers):
            self._parts[entry.key] = whole
            self._tables.append(figure.model_copy(update={"origin": ""}))
            return
        sheet = replace(self._stack.recipe, table={"style": _sheet_of(page.style)})
        names = figure.layers or self._tables[int(key[1])].layers
        stack = self._stack.parts[key]
        has_drawing = any("use" in source.table.get("style", ()) for source in sources)
        figure = figure.model_copy(update={"layers": figure.layers if has_drawing else names})
        drawn = self._add(
            entry, figure, self._nesting_in(page.video), lambda: stack.with_options(*sources, sheet)
        )
        self._parts[entry.key] = whole.model_copy(update={"style": drawn.style})
        layers = {"layers": tuple(drawn.style.layers), "page_seed": None}
        self._tables[-1] = self._tables[-1].model_copy(update=layers)

    def _add(
        self, entry: Entry, own: Part, nesting: Nesting, stack_of: Callable[[], SourceStack]
    ) -> Recipe:
        """Resolve the recipe that a part shows, and add both to those so far."""
        key, origin = entry.key, own.origin or Path(own.recipe).name
        nesting.resolved.append(key)
        if len(nesting.resolved) > MAX_PARTS:
            raise SettingError(key, f"that makes over {MAX_PARTS} parts in all. Use fewer.")
        with self._naming(key, origin):
            nesting = replace(nesting, files=(*nesting.files, self._own_file()))
            included = entry.included()
            if included and included.path and included.path.resolve() in nesting.files:
                problem = f"{own.recipe} ends up including itself. Name another recipe."
                raise SettingError((*key, "recipe"), problem)
            self._stack.parts[key] = stack = stack_of()
            part = self._resolve(stack, nesting)
        files = (source.path for source in stack.sources if source.path)
        own_files = (path for path in files if not library.is_bundled(path))
        self._stack.files_read = [*{*self._stack.files_read, *stack.files_read, *own_files}]
        page_seed = None if entry.page_seed is None else self._stack.seed
        update: dict[str, Any] = {"origin": origin, "page_seed": page_seed}
        if isinstance(own, Figure):
            update["name"] = own.name or origin.removesuffix(".toml")
        self._tables.append(own.model_copy(update=update))
        self._parts[key] = _with_layers(part, own.layers, key)
        return self._parts[key]

    def _own_file(self) -> Path | None:
        source = self._stack.recipe
        return source.path.resolve() if source.path else None

    @contextmanager
    def _naming(self, key: Key, origin: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self._stack.error_in_part(key, origin, error) from None

    def _nesting_in(self, video: Video, later: float = 0.0) -> Nesting:
        """What to tell a part that begins so many seconds `later` than the film `video` does."""
        return replace(self._nesting, soundtrack=video.soundtrack, offset=video.offset + later)

    def _earlier_figure(self, name: str, key: Key) -> Key:
        names = [figure.name for figure in self._tables]
        if names.count(name) > 1:
            raise SettingError(key, f"several figures are called {name}. Give one another name.")
        if name not in names:
            known = list(filter(None, names))
            cure = suggest(name, known) if known else 'Give an earlier one name = "NAME".'
            raise SettingError(key, f"no earlier figure is called {name}. {cure}")
        return ("figures", names.index(name))

    def _filled(self, whole: Recipe, first: Recipe, **tables: Any) -> Recipe:
        """A recipe whose parts fill its page, which lies as the first one's does."""
        sim = whole.sim.shaped_like(first.sim)  # type: ignore[attr-defined]
        return whole.with_parts(self._parts, sim=sim, **tables)

    def _mention_unheard(self, video: Video) -> None:
        for key, part in self._parts.items():
            if part.video.soundtrack and not video.soundtrack and not self._stack.was_resolved:
                notice = "The soundtrack of %s.%d is not heard. To hear it, give it to the film."
                logger.info(notice, *key)


def _check_transitions(shots: Sequence[Shot], lengths: Sequence[float]) -> None:
    for index, (shot, length) in enumerate(zip(shots, lengths[1:], strict=False)):
        if shot.dissolve > length + 1e-9:
            problem = f"the next shot lasts only {length:g} s. Lower this, or lengthen that."
            raise SettingError(("shots", index, "dissolve"), problem)


def _sheet_of(style: Style) -> dict[str, Any]:
    """The keys of a page's style that its figures cannot differ in."""
    return {"paper": style.paper.table(), "medium": style.medium.table() if style.medium else False}


def _with_inks_that_show(stack: SourceStack, entry: Entry, page: Style) -> SourceStack:
    """A figure's sources, with the page's inks if its recipe's were chosen for other paper."""
    written = stack.table["style"].get("ink")
    ink = written.get("color") if isinstance(written, dict) else None
    try:
        own = color.lightness(color.normalize(ink or Inks().color))
    except ValueError:  # It is drawn or animated.
        return stack
    paper, pages = color.lightness(page.paper.color), color.lightness(page.ink.color)
    shows = (own - paper) * (pages - paper) > 0 and abs(own - paper) > _LEAST_CONTRAST
    if shows or entry.last_to_set("style", "ink", "color") >= 0:
        return stack
    inks = Source(stack.recipe.label, {"style": {"ink": page.ink.table()}})
    tables = [source.table.get("style", {}) for _, source in entry.recipe_keys()]
    kept = [each["ink"] for each in tables if isinstance(each, dict) and "ink" in each]
    return stack.with_options(inks, *(inks.at(entry.key, {"style": {"ink": k}}) for k in kept))


def _with_layers(part: Recipe, names: Sequence[str] | None, key: Key) -> Recipe:
    layers = part.style.layers
    for name in (each for each in names or () if each not in layers):
        problem = f"its recipe has no layer {name}. {suggest(name, layers)}"
        raise SettingError((*key, "layers"), problem)
    if names is None:
        return part
    style = part.style.with_only(names)
    sweep = part.sweep and part.sweep.with_only(names)
    return part.model_copy(update={"style": style, "sweep": sweep})


def _with_poster_at(part: Recipe, time: float) -> Recipe:
    """A figure with another moment for its poster, which any figures of its own take too."""
    parts = {
        k: _with_poster_at(v, part.video.same_moment(v.video, time)) for k, v in part.parts.items()
    }
    return part.with_parts(parts, poster=part.poster.model_copy(update={"at": float(time)}))
