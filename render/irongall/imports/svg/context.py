"""What an element of an SVG takes from those around it, and what it ends up painting."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, TypeVar
from xml.etree.ElementTree import Element

import shapely

from irongall.core.page import Box
from irongall.imports.svg import units
from irongall.imports.svg.document import Document
from irongall.imports.svg.outlines import Region, Segments
from irongall.imports.svg.styles import Cascade, Rgba, Style
from irongall.imports.svg.units import Units
from irongall.kernels.arrays import Floats

Value = TypeVar("Value")

OPAQUE = 0.98


class Painted(NamedTuple):
    """One shape as it is painted on the page."""

    segments: Segments
    matrix: Floats  # from its own coordinates to the page's
    style: Style
    fill: Rgba | None
    stroke: Rgba | None
    width: float  # of the stroke, in its own coordinates
    dashes: tuple[float, ...]  # the offset, and then the lengths; or nothing
    clip: Region | None
    groups: tuple[object, ...] = ()  # the see-through elements around it, outermost first
    is_solid: bool = True  # whether its fill hides what is under it in the innermost of those


class Context(NamedTuple):
    """The style, coordinates, clip and opacity that are in force inside an element."""

    document: Document
    cascade: Cascade
    regions: dict[object, Region]  # of the clips and masks found so far
    style: Style
    units: Units
    matrix: Floats
    clip: Region | None = None
    opacity: float = 1.0
    groups: tuple[object, ...] = ()  # a token for each element that lowered the opacity
    entered: tuple[Element, ...] = ()  # so that a reference to one of them is not followed
    is_geometry: bool = False  # Only the bare outlines are wanted, for a clip or a bounding box.

    def entering(self, element: Element, style: Style) -> "Context":
        """The context inside an element that has this style."""
        em = self.units.em
        with suppress(KeyError, ValueError):  # A size such as "large" matters only to text.
            em = self.units.font_size(style["font-size"])
        inner = self._replace(style=style | {"font-size": repr(em)})
        opacity = min(max(inner.read("opacity", units.share, 1.0), 0.0), 1.0)
        return inner._replace(
            units=self.units._replace(em=em),
            opacity=self.opacity * opacity,
            groups=(*self.groups, object()) if opacity < OPAQUE else self.groups,
            entered=(*self.entered, element),
        )

    def entering_definition(self, element: Element) -> "Context":
        """The context inside a clip or a mask, which takes its style from where it is defined."""
        return self.entering(element, self.cascade.style_in_place(element))

    def clipped(self, region: Region) -> "Context":
        clip = region if self.clip is None else shapely.intersection(self.clip, region)
        return self._replace(clip=clip)

    def moved(self, matrix: Floats) -> "Context":
        return self._replace(matrix=self.matrix @ matrix)

    def transformed(self, bounds: Callable[[], Box]) -> "Context":
        """The context after its own transform. `bounds` gives the element's bounding box."""
        if any(name in self.style for name in ("rotate", "scale", "translate")):
            self.document.notice("its rotate, scale and translate are not followed. Use transform")
        if "transform" not in self.style:
            return self
        box = Box(0.0, 0.0, self.units.width, self.units.height)
        if self.style.get("transform-box", "view-box") != "view-box":
            box = bounds()
        within = Units(box.width, box.height, self.units.em)
        x, y = self.read("transform-origin", within.origin, (0.0, 0.0))
        matrix = self.read("transform", within.transform, units.shift(0, 0))
        return self.moved(units.about(matrix, box.left + x, box.top + y))

    def read(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        """A property's value. One that cannot be read gets a notice, and takes the default."""
        written = self.style.get(name, "auto")
        try:
            return default if written == "auto" else parse(written)
        except ValueError:
            self.document.notice(f'{name}="{written[:60]}" is not understood')
            return default

    def box(self) -> Box:
        """The box that x, y, width and height give. It fills its viewport by default."""
        return Box(
            self.read("x", self.units.x, 0.0),
            self.read("y", self.units.y, 0.0),
            self.read("width", self.units.x, self.units.width),
            self.read("height", self.units.y, self.units.height),
        )

    def referred(self, name: str, tag: str) -> Element | None:
        """The element of some kind that a property refers to."""
        written = self.style.get(name, "none")
        if not written.startswith("url("):
            if written != "none":
                self.document.notice(f"{name}: {written[:60]} is not followed. Use a <{tag}>")
            return None
        found = self.document.find(written)
        is_usable = found is not None and found.tag == tag and found not in self.entered
        return found if is_usable else None
