"""Free type, anywhere on the page."""

import functools
import math
from dataclasses import replace
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from irongall.core.animation import between, smooth
from irongall.core.errors import SettingError
from irongall.core.lengths import parse_length
from irongall.core.marks import Mark, Outline, Shape
from irongall.core.page import Box
from irongall.core.settings import MAX_TIME, Point, setting
from irongall.kernels.arrays import Floats
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.layers.mapped.cutting import Boundary
from irongall.lettering.blocks import ALIGNS, Lettered
from irongall.maps.edges import edges_of
from irongall.maps.grid import Affine, Grid, inverted, transformed
from irongall.maps.pictures import framed, of_outline

_CAPITALS = 0.66  # Their height, in ems.
_PAGE_MARGIN = 0.04
_LOOP_FADE = 0.75  # Seconds.


def _share_or_length(value: object) -> float | str:
    if isinstance(value, str) and isinstance(length := parse_length(value), float) and length:
        return value.replace(" ", "").lower()
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value <= 1:
        return float(value)
    raise ValueError('is not a size. Write a share of the page, as 0.03, or a length, as "14pt"')


def _fade(help: str) -> Any:
    return setting(0.5, help, unit="s", ge=0, le=MAX_TIME, fixed=True, usual=(0, 3))


class FreeText(Lettered, Layer):
    """Lines of type on the page, over the picture."""

    needs: ClassVar = ()
    draws_the_system: ClassVar = False
    is_on_the_page: ClassVar = True

    at: Point = setting(
        (0.5, 0.5), "Its middle, or its aligned side, in shares of the page from the top left."
    )
    size: Annotated[float | str, BeforeValidator(_share_or_length)] = setting(
        0.04, 'A share of the page\'s shorter side, or a length on the poster, as "14pt".'
    )
    measure: float | None = setting(
        None,
        "The longest line; by default, as long as fits the page.",
        unit="shares of the page's width",
        gt=0,
        le=100,
        fixed=True,
        usual=(0.1, 1),
    )
    rotate: float = setting(0.0, "Turns it anticlockwise.", unit="degrees", ge=-1e6, le=1e6)
    color: InkColor = setting("ink", "Its ink.")
    opacity: float = setting(1.0, "How much it hides.", ge=0, le=1)
    clear: float = setting(
        0.0,
        "How far around its letters the picture is cleared.",
        unit="ems",
        ge=0,
        le=20,
        usual=(0, 1),
    )
    show: Point | None = setting(
        None, "When it begins to appear, and when it has gone.", unit="s of film", fixed=True
    )
    fade_in: float = _fade("How long it takes to appear.")
    fade_out: float = _fade("How long it takes to go.")

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"text": "A title", "at": [0.5, 0.88], "size": 0.09, "clear": 0.3}

    def check(self) -> None:
        if self.show and not 0 <= self.show[0] < self.show[1]:
            cure = "Write two rising times from 0 on, as [0, 3]."
            raise SettingError(("show",), f"it would never be seen. {cure}")
        if not self.font or self.font.is_available:
            self.open_its_files()

    def open_its_files(self) -> None:
        if self.text:
            self.lines()

    def presence(self, film_time: float, loop_length: float | None = None) -> float:
        """How far it has appeared, from 0 to 1. At the end of a loop it becomes as it began."""
        present = self._presence(film_time)
        if not loop_length or film_time >= loop_length:
            return present
        left = min((loop_length - film_time) / min(_LOOP_FADE, loop_length / 4), 1)
        return between(self._presence(0.0), present, smooth(left))

    def _presence(self, film_time: float) -> float:
        if not (self.text and self.show):
            return float(bool(self.text))
        begins, ends = self.show
        if not begins <= film_time < ends:
            return 0.0
        # Its fades are hurried if need be, so that it shows in full.
        hurry = max((self.fade_in + self.fade_out) / (ends - begins), 1)
        fades = (film_time - begins, self.fade_in), (ends - film_time, self.fade_out)
        return smooth(min(1.0, *(hurry * time / fade if fade else 1.0 for time, fade in fades)))

    def draw(self, scene: Scene) -> list[Mark]:
        opacity = self.opacity * self.presence(scene.film_time, scene.loop_length)
        ink = scene.inks.rgb(self.color)
        lines = _on_page(*self._set(scene.page, scene.millimeters)) if opacity else ()
        return [Shape(line, ink, opacity) for line in lines]

    def cleared_area(self, scene: Scene) -> Boundary | None:
        if not (self.clear and (presence := self.presence(scene.film_time, scene.loop_length))):
            return None
        block, to_page = self._set(scene.page, scene.millimeters)
        edges = _edges(block).seen_from(inverted(to_page))
        return Boundary(edges, self.clear * self._em(scene.millimeters), strength=presence)

    def corners(self, page: Box, millimeters: float) -> Floats:
        """The top left and the bottom right of its type, on a page with a side so long."""
        bounds = np.array([line.bounds for line in _on_page(*self._set(page, millimeters))])
        return np.array([bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)])

    def _em(self, millimeters: float) -> float:
        length = parse_length(self.size)
        return float(length) / (millimeters if isinstance(self.size, str) else 1)  # type: ignore[arg-type]

    def _set(self, page: Box, millimeters: float) -> tuple["_Block", Affine]:
        """Its block of lines, and the transform from that to the page."""
        em = self._em(millimeters)
        to_page = _placing((self.at[0] * page.width, self.at[1] * page.height), em, self.rotate)
        measure = self.measure * page.width if self.measure else self._room(page)
        return _Block(_only_type(self), measure and measure / em), to_page

    def _room(self, page: Box) -> float | None:
        """The longest line that stays on the page, unless it is turned or on the move."""
        if self.rotate or {"at", "rotate"} & set(self.animated_names()):
            return None
        align, left = ALIGNS[self.align], self.at[0] * page.width
        sides = (left, align), (page.width - left, 1 - align)
        room = min((space - _PAGE_MARGIN) / share for space, share in sides if share)
        return room if room > 0 else None


def set_on_page(lettered: Lettered, at: Point, em: float, degrees: float) -> list[Outline]:
    """Unbroken lines of type, with their middle or their aligned side at a point of the page."""
    return _on_page(_Block(_only_type(lettered), None), _placing(at, em, degrees))


def _placing(at: Point, em: float, degrees: float) -> Affine:
    cosine, sine = em * math.cos(math.radians(degrees)), em * math.sin(math.radians(degrees))
    return (cosine, sine, at[0], -sine, cosine, at[1])


def _only_type(lettered: Lettered) -> "_Lettering":
    return _Lettering(**{name: getattr(lettered, name) for name in Lettered.model_fields})


class _Lettering(Lettered):
    """The keys of the type alone, as a key for caches."""

    def __hash__(self) -> int:
        return hash(repr(self.table()))


class _Block(NamedTuple):
    """Lines in ems, with their middle at y = 0."""

    lettering: _Lettering
    measure: float | None


@functools.lru_cache(maxsize=32)
def _lines(block: _Block) -> list[Outline]:
    lines, last = block.lettering.lines(block.measure), block.lettering.last_baseline(block.measure)
    shift = np.array([0, (_CAPITALS - last) / 2])
    return [replace(line, point=line.point + shift) for line in lines]


@functools.lru_cache(maxsize=32)  # A film rasterizes an outline once, if it is the same one.
def _on_page(block: _Block, to_page: Affine) -> list[Outline]:
    em, is_level = to_page[0], not to_page[1] and to_page[0] > 0
    placed = []
    for line in _lines(block):
        wording = line.wording if is_level else None
        if wording:
            start = (wording.start[0] * em, wording.start[1] * em)
            wording = wording._replace(start=start, width=wording.width * em, size=em)
        placed.append(Outline(line.verbs, transformed(to_page, line.point), wording))
    return placed


@functools.lru_cache(maxsize=8)
def _edges(block: _Block) -> Grid:
    outline, aspect, to_frame = framed(_lines(block))
    grid = of_outline(outline, aspect).dark.padded(2, "constant")
    heavier = np.minimum(grid.values * 8, 1)  # In a long line, strokes are finer than a cell.
    return edges_of(grid.holding(heavier)).seen_from(to_frame)
