"""A map, drawn as it is."""

import functools
from collections.abc import Container
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

import numpy as np

from irongall.core import color
from irongall.core.errors import Key
from irongall.core.marks import Field, Mark, Outline, Shape, strokes
from irongall.core.page import Box
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.layers.mapped.fields import pixel_centers
from irongall.maps.grid import Grid, inverted, transformed
from irongall.maps.outlines import is_sharp_type, outline, outline_of_values
from irongall.maps.placing import PlacedMap
from irongall.maps.uses import MapName

_CHORDS = 12
_CELLS, _BEYOND = 1500, 0.06  # Across the page, and how far past it, that noise is traced.


class DrawnMap(Layer):
    """One of the recipe's maps, where it lies in the world."""

    needs: ClassVar = ()
    draws_the_system: ClassVar = False

    map: MapName = setting("", "Its name; by default the layer's own, or else the first map's.")
    look: Literal["auto", "solid", "outline", "tone", "color"] = setting(
        "auto", '"auto" is solid for sharp type, and tone for any other map.'
    )
    color: InkColor = setting("ink", "Its ink, unless it is in its own colors.")
    opacity: float = setting(1.0, "How much it hides.", ge=0, le=1)
    width: float = setting(1.5, "Of an outline.", unit="thousandths of the page", ge=0, le=100)

    def under_name(self, name: str, maps: Container[str]) -> Self:
        return self.model_copy(update={"map": name}) if name in maps and not self.map else self

    def named_maps(self) -> dict[Key, str]:
        return super().named_maps() | {("map",): self.map}

    def draw(self, scene: Scene) -> list[Mark]:
        source, look = scene.map_on_page(self.map), self.look
        if look == "auto":
            look = "solid" if is_sharp_type(*source.unplaced) else "tone"
        if look in ("tone", "color"):
            ink = scene.inks.named(self.color) if look == "tone" else None
            return [_Tones(source, ink, self.opacity)]
        edge = _edge_on_page(source, scene.page.outset(scene.bleed + _BEYOND))
        if edge is None:
            return []
        if look == "solid":
            return [Shape(edge, scene.inks.rgb(self.color), self.opacity)]
        rings = [np.vstack([each, each[:1]]) for each in edge.polygons(_CHORDS)]
        starts = np.cumsum([0, *map(len, rings)])
        lines = strokes(starts, np.vstack(rings), self.width / 1000, self.opacity)
        return [scene.inks.lay_one(lines, self.color)]


@functools.lru_cache(maxsize=8)  # A film rasterizes an outline once, if it is the same one.
def _edge_on_page(source: PlacedMap, window: Box) -> Outline | None:
    if source.picture.beyond != "constant":  # It has no end, so only what shows is traced.
        cells = _CELLS / max(window.width, window.height)
        x, y = (
            start + np.arange(side * cells + 1) / cells
            for start, side in (window[::2], window[1::2])
        )
        values = source.values().at(pixel_centers(x, y)).reshape(len(y), len(x), 1)
        return outline_of_values(Grid(values, (cells, 0, -cells * x[0], 0, cells, -cells * y[0])))
    edge = outline(*source.unplaced)
    return edge and Outline(edge.verbs, transformed(inverted(source.to_picture), edge.point))


@dataclass(frozen=True)
class _Tones(Field):
    """A map's values as the strength of one ink, or with none, its picture in its own colors."""

    source: PlacedMap
    ink: str | None
    opacity: float

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        points = pixel_centers(x, y)
        if self.ink:
            colors, alpha = color.rgb(self.ink), self.source.values(finest=pixel).at(points)
        else:
            colors, alpha = self.source.colors(points, pixel), self.source.cover(points, pixel)
        rgba = np.hstack([colors * alpha, alpha]) * self.opacity
        return rgba.astype(np.float32).reshape(len(y), len(x), 4)
