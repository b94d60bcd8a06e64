"""The one way from a moment to marks on paper, which every film frame and every still takes."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from irongall.compose.dissolve import Dissolve
from irongall.compose.drawing import Drawing, Drawn, Picture, Setting
from irongall.compose.paper import paper_field
from irongall.compose.passes import ground_of, in_passes, surface_of
from irongall.compose.schedule import Schedule
from irongall.core.errors import Key, errors_within
from irongall.core.marks import Clipped, Mark, Pass, Printed
from irongall.core.medium import Ground, Medium
from irongall.core.page import Box, Size, View, page_box
from irongall.kernels.arrays import Array, Bytes
from irongall.kernels.workers import Workers
from irongall.paint.brushes import TileCache
from irongall.paint.media.base import NoMedium
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.raster import Raster
from irongall.paint.recoloring import recolored
from irongall.paint.separating.ink_set import InkSet
from irongall.recipe.tables.parts import describe_part
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Moment

_SHOTS_KEPT = 3  # With their textures. A fade needs the papers of two, and the next may be begun.

_Titles = Sequence[tuple[Drawing, Moment]]  # Those of each film that a shot lies in.


class PageMarks(NamedTuple):
    """A whole page of marks, and its share of a picture. Only a dissolve or a fade has several."""

    composer: "Composer"  # that paints it
    marks: list[Mark]
    weight: float = 1.0


class Composer:
    """Makes the marks and pixels of a recipe, on a page of some shape."""

    def __init__(
        self,
        recipe: Recipe,
        size: Size,
        *,
        is_film: bool = False,
        is_opaque: bool = False,
        has_media: bool = True,
        is_separated: bool = False,
        overprints: bool = True,
        bleed: float = 0.0,
        depth: int = 8,
        like: "Composer | None" = None,
        whole: Recipe | None = None,
        label: str = "",
    ) -> None:
        """Lay out the page, and refuse text that cannot fit before any simulating.

        If it `is_opaque`, transparent paper gets its flat color. Unless it `has_media`, the
        recipe's are left out. A page that `is_separated` into inks has no paper, or a flat one
        under a medium, and keeps any colors that the inks cannot make. `bleed` is in page units,
        and `depth` in bits. `like` is an earlier composer of the same size, whose plate may serve
        again. A shot is given the `whole` film, and a `label`.
        """
        whole = whole or recipe
        self.recipe, self.size, self.depth, self.is_separated = recipe, size, depth, is_separated
        media = recipe.media + ([] if whole is recipe else whole.style.media)
        self.has_media = has_media and any(map(self._shows, media))
        self.has_alpha = whole.is_transparent and not is_opaque
        self._page, self._named_inks = page_box(size), whole.poster.inks or {}
        inks = tuple(self._named_inks.values())
        self._is_unmixed = bool(inks) and whole.poster.unmixed
        setting = Setting(
            self._page, min(size), is_film, bleed, inks, overprints, label, self._is_unmixed
        )
        self._drawing: Drawing = Drawing(recipe, setting, like._drawing if like else None)
        self.is_deep = self._drawing.is_deep
        self._schedule = Schedule(recipe) if recipe.is_filled_by_parts else None
        self._surface = None if self._schedule else surface_of(recipe, size, media)
        options: dict[str, Any] = {
            "is_film": is_film,
            "is_opaque": is_opaque,
            "has_media": has_media,
        }
        options |= {"is_separated": is_separated, "overprints": overprints}
        of_part = functools.partial(
            _composer_of, recipe, size, **options, bleed=bleed, depth=depth, whole=whole
        )
        self._part: Callable[[Key], Composer] = functools.lru_cache(_SHOTS_KEPT)(of_part)
        for key in reversed(list(recipe.parts)) if self._schedule else ():
            self._part(key)

    @functools.cached_property
    def tile_cache(self) -> TileCache:
        """Where a film keeps this page's paper and type from frame to frame."""
        return TileCache.for_page(self.size)

    def view(self, time: float, moment: Moment | None = None) -> View:
        """The camera's view at a time. That of a film of shots is the foremost one's."""
        if self._schedule:
            key, own_time, *_ = self._schedule.foremost(time)
            return self._part(key).view(own_time, moment.runs.get(key) if moment else None)
        return self._drawing.view(time, moment)

    def view_of(self, figure: Key, time: float) -> View:
        """How a figure's world lies on this page, at a time of its own."""
        return self._drawing.view_of(figure, time)

    @property
    def figure_boxes(self) -> list[Box]:
        return self._drawing.figure_boxes

    def drawn(self, moment: Moment) -> list[Drawn]:
        """Each layer's marks at a moment. A film of shots has its titles over the foremost's."""
        if not self._schedule:
            return self._drawing.picture(moment).layers
        key, _, _, is_blank = self._schedule.foremost(moment.time)
        own = [] if is_blank else self._part(key).drawn(moment.runs[key])
        named = (each._replace(name=each.name and f"{key[0]}.{key[1]}.{each.name}") for each in own)
        return [*named, *self._drawing.picture(moment).layers]

    def paper(self, time: float) -> list[Mark]:
        """The page at a time with nothing drawn on it, as one mark; or none, if it is clear."""
        return self.blank_page(time).marks

    def blank_page(self, time: float, titles: _Titles = ()) -> PageMarks:
        if self._schedule:
            key, own_time, *_ = self._schedule.foremost(time)
            return self._part(key).blank_page(own_time, titles)
        layers = self._drawing.style(time).layers.values()
        return self._page_marks(
            time, Picture([Drawn([], layer) for layer in layers], [], []), titles
        )

    def ground(self, time: float) -> Ground:
        """The colors of the paper and the inks at a time."""
        if self._schedule:
            key, own_time, *_ = self._schedule.foremost(time)
            return self._part(key).ground(own_time)
        ground = ground_of(self._drawing.style(time), self._named_inks.values())
        return replace(ground, relief=0.0) if self.is_separated else ground

    def raster(
        self,
        marks: Sequence[Mark],
        workers: Workers | None = None,
        cache: TileCache | None = None,
        window: Box | None = None,
    ) -> Raster:
        """Prepare marks for painting on this page as the recipe says. All pixels come from here."""
        return Raster(marks, self.size, self.recipe.painter, workers, cache, window, self.depth)

    def channels(self, pixels: Array) -> Array:
        """Painted pixels as (rows, width, 3) sRGB channels, or 4 if the paper is transparent."""
        return to_rgba(pixels) if self.has_alpha else to_rgb(pixels)

    def picture(self, marks: Sequence[Mark], workers: Workers | None = None) -> Bytes:
        """The whole page, painted and converted by `channels`."""
        return self.channels(self.raster(marks, workers).whole())

    def marks(self, moment: Moment) -> list[Mark]:
        """All the marks of a still at a moment, lowest first.

        Separate inks cannot dissolve, so a page of those has only the shot that shows most.
        """
        pages, video = self.pages(moment), self.recipe.video
        if self.recipe.shots and not self.is_separated:  # Its still is a moment of the film.
            rate = float(video.rate)
            shown = video.shown(video.instant(moment.time).film * rate, rate)
            pages = [each._replace(weight=each.weight * shown) for each in pages if shown]
            pages += [self.blank_page(moment.time)._replace(weight=1 - shown)] if shown < 1 else []
        if len(pages) == 1:
            return pages[0].marks
        window = Box(0, 0, *self.size).outset(round(self._drawing.bleed * min(self.size)))
        rasters = [(each.composer.raster(each.marks, window=window), each.weight) for each in pages]
        return [Dissolve(rasters, window)]

    def pages(self, moment: Moment, titles: _Titles = ()) -> list[PageMarks]:
        """The pages whose weighted sum is the picture at a moment."""
        if not self._schedule:
            drawing = self._drawing
            return [self._page_marks(drawing.time_of(moment), drawing.picture(moment), titles)]
        titles, pages = [(self._drawing, moment), *titles], []
        showing = self._schedule.showing(moment.time)
        if self.is_separated:
            showing = [self._schedule.foremost(moment.time)._replace(weight=1.0)]
        for key, time, weight, is_blank in showing:
            part = self._part(key)
            with errors_within(key):
                own = (
                    [part.blank_page(time, titles)]
                    if is_blank
                    else part.pages(moment.runs[key], titles)
                )
            pages += [each._replace(weight=each.weight * weight) for each in own]
        return pages

    def _shows(self, medium: Medium) -> bool:
        """A medium that only imitates a press has no place in what is sent to one."""
        return not (self.is_separated and medium.is_a_press)

    def _page_marks(self, time: float, picture: Picture, titles: _Titles) -> PageMarks:
        for drawing, moment in titles:
            lettering = drawing.picture(moment, theme=self._drawing.style(time))
            picture = picture.under(lettering, self._page.outset(self._drawing.bleed))
        return PageMarks(self, self._on_paper(time, [*picture.layers, Drawn(picture.plate)]))

    def _on_paper(self, time: float, drawn: Sequence[Drawn]) -> list[Mark]:
        """The page's marks, from each layer's and last the plate's."""
        style, named = self._drawing.style(time), self._named_inks
        is_flat = style.paper.transparent or self.is_separated
        field = paper_field(
            style.paper.flat() if is_flat else style.paper, self._page, self._surface
        )
        has_paper = self.has_media if self.is_separated else not self.has_alpha
        paper = [field] if has_paper else []
        if self._is_unmixed or (named and not self.is_separated):
            inks = InkSet(tuple(named), tuple(named.values()), self.ground(time), self._is_unmixed)
            drawn = [each.holding([recolored(mark, inks) for mark in each.marks]) for each in drawn]
        if self.has_media and self._surface:
            own = ((style.medium_of(each.layer), each.marks) for each in drawn)
            *layers, plate = (Pass(m if self._shows(m) else NoMedium(), marks) for m, marks in own)
            passes = in_passes(layers, plate)
            return [Printed(field if has_paper else None, self.ground(time), self._surface, passes)]
        return [*paper, *_with_clips_joined([mark for each in drawn for mark in each.marks])]


def _composer_of(recipe: Recipe, size: Size, key: Key, **options: Any) -> Composer:
    label = describe_part(key, recipe.entry(key).origin)
    with errors_within(key):
        return Composer(recipe.parts[key], size, **options, label=label)


def _with_clips_joined(marks: Sequence[Mark]) -> list[Mark]:
    """The same marks, with those in a row that are clipped alike made into one group."""
    joined: list[Mark] = []
    for mark in marks:
        last = joined[-1] if joined else None
        if isinstance(mark, Clipped) and isinstance(last, Clipped) and last.box == mark.box:
            joined[-1] = Clipped(mark.box, [*last.marks, *mark.marks])
        else:
            joined.append(mark)
    return joined
