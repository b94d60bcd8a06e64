"""`color_by`: particles inked by what they are, or by what they are doing.

Every scale is fixed by the settings. One fitted to each frame would make a film flicker.
"""

import functools
from typing import ClassVar, Literal

import numpy as np

from irongall.core import color
from irongall.core.marks import Mark, Strokes
from irongall.core.settings import setting
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import kernel
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene

_SHADES = 256  # Also the most species that a byte can name.
_RAMP_INKS = 3  # More of the palette would make a rainbow.
_LEAST_CONTRAST = 0.28  # Of OKLab lightness. An ink chosen for areas can vanish in a hairline.
_LEAST_DISTANCE = 0.18  # The same in all of OKLab, from revision 2 on.


class Colored(Layer):
    """A layer of particles, which may take its colors from one of their arrays."""

    heading: ClassVar[str] = "velocity"  # the array that "direction" means

    color_by: Literal["ink", "species", "speed", "direction", "field"] = setting(
        "ink", "The layer's own colors, or the palette by what each particle is or does."
    )
    palette: tuple[InkColor, ...] = setting(
        (), "Inks for `color_by`, from low to high, in place of the theme's.", max_length=64
    )
    mid_speed: float = setting(
        0.05,
        "The speed that takes the middle ink.",
        unit="spacings per step",
        ge=1e-6,
        le=1000,
        usual=(0.005, 0.5),
    )
    mid_field: float = setting(
        2.0, "The field strength that takes it.", ge=1e-6, le=1e6, usual=(0.1, 10)
    )

    @property
    def color_array(self) -> str | None:
        """The name of the array that colors it, if any does."""
        others = {"ink": None, "speed": "velocity", "direction": self.heading}
        return others.get(self.color_by, self.color_by)

    def chosen_arrays(self) -> dict[str, str]:
        return {self.color_array: "color_by"} if self.color_array else {}

    def colors(self, values: Array, scene: Scene) -> Floats:
        """(n, 3) sRGB colors for n rows of the `color_array`."""
        inks, own = scene.inks, tuple(map(scene.inks.named, self.palette))
        if self.color_by == "species":
            kinds = inks.model_copy(update={"palette": own}) if own else inks
            stops = kinds.series(int(values.max(initial=0)) + 1)
        else:
            stops = own or tuple(sorted(inks.palette[:_RAMP_INKS], key=color.lightness))
        if not own and not scene.has_named_inks:
            stops = tuple(self.legible(each, scene) for each in stops)

        if self.color_by == "species":
            return _take_rows(np.array([color.rgb(each) for each in stops], np.float32), values)
        ring = stops[:1] if self.color_by == "direction" else ()
        return _take_rows(color.ramp(stops + ring, _SHADES), self._shades(values, scene.spacing))

    def legible(self, ink: str, scene: Scene) -> str:
        """One of the theme's inks, as it is drawn in fine lines."""
        return _legible(ink, scene.paper_color, scene.inks.color)

    def tinted(self, lines: Strokes, colors: Floats, scene: Scene) -> list[Mark]:
        """Give the lines (vertices, 3) colors."""
        colors = np.ascontiguousarray(colors, np.float32)
        return [lines._replace(color=colors, overprints=scene.inks.overprint)]

    def _shades(self, vector: Floats, spacing: float) -> Integers:
        x, y = vector.T
        if self.color_by == "direction":
            share = np.arctan2(y, x) / (2 * np.pi) + 0.5
        else:  # A third of the middle is 0.1 of the way, and three times it is 0.9.
            middle = self.mid_speed * spacing if self.color_by == "speed" else self.mid_field
            share = 1 - 1 / (1 + (x * x + y * y) / middle**2)
        return (share * (_SHADES - 1) + 0.5).astype(np.uint8)


class KeepsInks:
    """What revision 2 of each colored layer changes: an ink's hue counts toward its contrast.

    So yellow stays yellow. Inks that overprint are real ones, and are never altered.
    """

    def legible(self, ink: str, scene: Scene) -> str:
        paper, main = scene.paper_color, scene.inks.color
        own, most = color.distance(ink, paper), color.distance(main, paper)
        if scene.inks.overprint or own >= _LEAST_DISTANCE or most <= _LEAST_DISTANCE:
            return ink
        return color.mix(ink, main, (_LEAST_DISTANCE - own) / (most - own))


@kernel
def _take_rows(colors: Floats, numbers: Integers) -> Floats:
    """colors[numbers], which numpy makes slowly for rows of three."""
    found = np.empty((len(numbers), 3), np.float32)
    for i in range(len(numbers)):
        signed = int(np.int64(numbers[i]))
        number = np.uint64(min(max(signed + len(colors) * (signed < 0), 0), len(colors) - 1))
        for channel in range(3):
            found[i, channel] = colors[number, channel]
    return found


@functools.lru_cache(maxsize=256)
def _legible(ink: str, paper: str, main: str) -> str:
    """An ink, mixed with as much of the main one as it needs to stand out from the paper."""
    own, most = (color.lightness(each) - color.lightness(paper) for each in (ink, main))
    if abs(own) >= _LEAST_CONTRAST or abs(most) <= _LEAST_CONTRAST:
        return ink
    return color.mix(ink, main, (np.copysign(_LEAST_CONTRAST, most) - own) / (most - own))
