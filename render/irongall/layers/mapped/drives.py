"""A layer's key written as { map = NAME }, which makes its marks vary from place to place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from irongall.core import color
from irongall.core.errors import SettingError
from irongall.core.marks import Clipped, Field, Mark, Shape, Strokes
from irongall.core.page import Box
from irongall.core.settings import Point, rivals, setting
from irongall.kernels.arrays import Floats
from irongall.layers.inks import InkColor, Inks
from irongall.layers.mapped.fields import AlteredField
from irongall.layers.mapped.vertices import segment_lengths, subdivided, without_blanks
from irongall.maps.placing import PlacedMap
from irongall.maps.uses import MapUse

_STEP = 1 / 700  # Page units along a stroke, between the places where a map is read.
_MOST_TIMES = 100  # By which a map may multiply what a layer has no key for.
_SHADES = 256


class Drive(MapUse):
    """A layer's `width`, `length`, `size` or `opacity`, where it follows a map."""

    range: Point = setting((0.0, 1.0), "Its value where the map is blank, and where it is dark.")

    @property
    def fullest(self) -> float:
        return max(self.range)

    def suited_to(self, name: str, field: FieldInfo | None) -> Self:
        """The drive for a layer's key. With no such key, its range multiplies what is drawn."""
        most = 1 if name == "opacity" else _MOST_TIMES
        declared: Any = field and Annotated[field.annotation, *field.metadata, None]
        for now in map(self.as_of, self.key_times()):
            try:
                if min(now.range) < 0 or (not field and now.fullest > most):
                    raise ValueError
                if field:
                    TypeAdapter(declared).validate_python(now.fullest)
            except (ValueError, ValidationError):
                cure = "Give two values that it could have by itself."
                raise SettingError((name, "range"), f"{name} cannot go so far. {cure}") from None
        return self

    def applied(
        self, marks: Sequence[Mark], source: PlacedMap, window: Box, name: str, drawn_at: float
    ) -> list[Mark]:
        """Marks that were drawn with a key at one value, as they are with it following the map."""
        scaling = _Scaling(source, *(each / (drawn_at or 1) for each in self.range))

        def change(mark: Mark) -> Mark:
            if isinstance(mark, Strokes):
                return _scaled_strokes(mark, name, scaling.at, window)
            if name != "opacity":
                return mark
            if isinstance(mark, Shape):
                share = float(scaling.at(_middle(mark))[0])
                return mark._replace(opacity=mark.opacity * share)
            assert isinstance(mark, Field)
            return AlteredField(mark, scaling)

        return each_mark(marks, change)


def _two_inks(value: object) -> object:
    return ("ink", "accent") if value is True else value


class ColorDrive(MapUse):
    """A layer's `color`, where it follows a map. By default it is the image's own."""

    displaces: ClassVar = rivals("inks", "range")

    inks: Annotated[tuple[InkColor, ...], BeforeValidator(_two_inks)] = setting(
        (), 'Take the nearest of these to the image\'s; true is ["ink", "accent"].', max_length=64
    )
    range: tuple[InkColor, ...] = setting(
        (), "Or blend these, from where the map is blank to where it is dark.", max_length=64
    )

    @classmethod
    def in_steps(cls, drive: Drive, inks: Sequence[str]) -> Self:
        """Inks that share a drive's map equally and barely blend, the last where it gives most."""
        stops = tuple(ink for ink in inks for _ in range(64 // len(inks)))
        return cls(map=drive.map, range=stops if drive.range[0] <= drive.range[1] else stops[::-1])

    def check(self) -> None:
        if self.inks and self.range:
            raise SettingError(("range",), "give inks to choose from, or a range. Take one out.")

    def suited_to(self, name: str, field: FieldInfo | None) -> Self:
        return self

    def applied(
        self, marks: Sequence[Mark], source: PlacedMap, window: Box, inks: Inks, paper: str
    ) -> list[Mark]:
        """The marks in the map's colors. Any in the paper's color only hide others, and stay."""
        coloring = _Coloring(
            source, *(tuple(map(inks.named, each)) for each in (self.inks, self.range))
        )

        def change(mark: Mark) -> Mark:
            if isinstance(mark, Field):
                return AlteredField(mark, coloring)
            assert isinstance(mark, Strokes | Shape)
            if np.allclose(mark.color, color.rgb(paper), atol=1e-3):
                return mark
            if isinstance(mark, Shape):
                return mark._replace(color=coloring.at(_middle(mark))[0])
            lines = _finely(mark, window)
            return lines._replace(color=coloring.at(lines.point).astype(np.float32))

        return each_mark(marks, change)


DRIVES: dict[str, type[MapUse]] = {  # in the order in which they are applied
    "length": Drive,
    "size": Drive,
    "width": Drive,
    "opacity": Drive,
    "color": ColorDrive,
}


def each_mark(marks: Sequence[Mark], change: Callable[[Mark], Mark]) -> list[Mark]:
    """The marks, each changed unless it is empty."""
    return [
        Clipped(mark.box, each_mark(mark.marks, change))
        if isinstance(mark, Clipped)
        else change(mark)
        for mark in marks
        if not isinstance(mark, Strokes) or len(mark.point)
    ]


def _scaled_strokes(
    lines: Strokes, name: str, factors: Callable[[Floats], Floats], window: Box
) -> Strokes:
    if name in ("length", "size"):  # These belong to a whole stroke, and are read at its middle.
        counts = np.diff(lines.starts)
        middle = np.add.reduceat(lines.point, lines.starts[:-1]) / counts[:, None]
        factor, middle = np.repeat(factors(middle), counts), np.repeat(middle, counts, axis=0)
        point = middle + (lines.point - middle) * factor[:, None]
        width = lines.width * (factor if name == "size" else factor > 0)
        return without_blanks(lines._replace(point=point, width=width))
    lines = _finely(lines, window)
    scaled: dict[str, Any] = {name: getattr(lines, name) * factors(lines.point)}
    return without_blanks(lines._replace(**scaled))


def _finely(lines: Strokes, window: Box) -> Strokes:
    # A stout pointed stroke keeps its two vertices, since with more it would look blunter.
    step = np.maximum(4 * _STEP, 8 * lines.width) if lines.pointed else _STEP
    return subdivided(lines, segment_lengths(lines, window) / step)


@dataclass(frozen=True)
class _Scaling:
    """The factors that a map gives."""

    source: PlacedMap
    blank: float
    dark: float

    def at(self, points: Floats) -> Floats:
        return self.blank + (self.dark - self.blank) * self.source.values().at(points)[:, 0]

    def __call__(self, rgba: Floats, points: Floats, pixel: float) -> Floats:
        return rgba * self.at(points)[:, None]


@dataclass(frozen=True)
class _Coloring:
    """The colors that a map gives."""

    source: PlacedMap
    inks: tuple[str, ...]
    stops: tuple[str, ...]

    def at(self, points: Floats) -> Floats:
        if self.stops:
            shades = np.rint(self.source.values().at(points)[:, 0] * (_SHADES - 1))
            return color.ramp(self.stops, _SHADES)[shades.astype(np.int64)]
        own = self.source.colors(points)
        if not self.inks:
            return own
        # The nearest ink has the least |ink|^2 - 2 ink.color.
        lab = np.array([*map(color.to_oklab, self.inks)])
        nearest = np.argmin((lab * lab).sum(axis=1) - 2 * color.srgb_to_oklab(own) @ lab.T, axis=1)
        return np.array([*map(color.rgb, self.inks)])[nearest]

    def __call__(self, rgba: Floats, points: Floats, pixel: float) -> Floats:
        return np.hstack([self.at(points) * rgba[:, 3:], rgba[:, 3:]])


def _middle(shape: Shape) -> Floats:
    return np.reshape(shape.outline.bounds, (2, 2)).mean(axis=0, keepdims=True)
