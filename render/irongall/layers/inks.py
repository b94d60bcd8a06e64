"""A theme's inks, which layers call for by role so that any theme goes with any drawing."""

import functools
from collections.abc import Iterable
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from irongall.core import color
from irongall.core.marks import Mark, Strokes
from irongall.core.settings import IS_COLOR, Color, Point, Section, setting
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel

ROLES = ("ink", "pale", "wash", "accent", "twin")
IS_INK = "ink"  # Marks a color that may be a role.
_SHADES = 256
_STANDS_FOR, _SAME, _DARKEST = 0.15, 0.06, 0.21  # In OKLab.
_PALETTE = ("#b8402a", "#275d82", "#dda63f", "#4f7f5e", "#7d4470", "#c9794a", "#6f9ba8", "#5a4636")


def _role_or_color(text: object) -> str:
    if isinstance(text, str) and text.strip().lower() in ROLES:
        return text.strip().lower()
    try:
        return color.normalize(text)
    except ValueError as error:
        raise ValueError(f"{error}, or use one of the theme's: {', '.join(ROLES)}") from None


InkColor = Annotated[str, BeforeValidator(_role_or_color), IS_COLOR, IS_INK]


class Inks(Section):
    """The `[style.ink]` table. A layer's colors may name these by role, as "ink" or "wash"."""

    color: Color = setting("#1a150e", 'The main ink: "ink" in a layer.')
    pale: Color = setting("#262016", "The ink of faint strokes, such as loose filings.")
    wash: Color = setting("#6b4526", "The same ink thinned, for the lightest strokes.")
    accent: Color = setting("#9c2f1c", "A second ink.")
    twin: Color = setting("#6b3fa6", "The ink of a twin, or of anything shown for comparison.")
    palette: tuple[Color, ...] = setting(
        _PALETTE, "Inks for things that come in kinds, such as basins.", min_length=1, max_length=64
    )
    light: Color = setting("#fff6e3", "What those inks brighten toward.")
    overprint: bool = setting(
        False, "Print each ink in a pass of its own, see-through, as a risograph does."
    )
    misregister: Point = setting(
        (0.0, 0.0), "How far the second ink slips.", unit="thousandths of the page"
    )

    def named(self, name: str) -> str:
        """The color that a role stands for. A name that is no role is returned as it is."""
        return getattr(self, "color" if name == "ink" else name) if name in ROLES else name

    def series(self, count: int) -> tuple[str, ...]:
        """So many inks from the palette. Each time round it, they lean further toward the next."""
        palette, inks = self.palette, []
        following = (*palette[1:], palette[0]) if len(palette) > 1 else (self.light,)
        for index in range(count):
            lap, place = divmod(index, len(palette))
            inks.append(color.mix(palette[place], following[place], lap * 0.382 % 1))
        return tuple(inks)

    def adopting(self, real: Iterable[str]) -> "Inks":
        """The theme with real inks in place of those of its own that they stand for.

        A real ink stands for the theme's nearest, if that is near enough, and for any like that.
        """
        own = [*map(self.named, ROLES), *self.palette]
        replaced: dict[str, str] = {}
        nearest = {ink: min(own, key=lambda each: _unlikeness(each, ink)) for ink in real}
        for ink in sorted(nearest, key=lambda ink: _unlikeness(ink, nearest[ink])):
            if _unlikeness(ink, nearest[ink]) < _STANDS_FOR:
                alike = (each for each in own if _unlikeness(each, nearest[ink]) < _SAME)
                replaced = dict.fromkeys(alike, ink) | replaced
        roles = {"color" if role == "ink" else role: self.named(role) for role in ROLES}
        update = {name: replaced.get(ink, ink) for name, ink in roles.items()}
        palette = tuple(replaced.get(ink, ink) for ink in self.palette)
        return self.model_copy(update={**update, "palette": palette})

    def rgb(self, name: str) -> Floats:
        return color.rgb(self.named(name))

    def lay_one(self, lines: Strokes, name: str) -> Strokes:
        """Give some strokes a single ink."""
        ink = self.named(name)
        return lines._replace(color=_ramp(ink, ink)[:1], overprints=self.overprint)

    def lay(self, lines: Strokes, light: str, full: str, shares: Floats) -> list[Mark]:
        """Ink some strokes, each vertex a share of the way from one ink to another."""
        light, full = self.named(light), self.named(full)
        shares = shares.clip(0, 1).astype(np.float32, copy=False)
        if light == full:
            return [self.lay_one(lines, full)]
        if not self.overprint:
            return [lines._replace(color=_look_up(_ramp(light, full), shares))]
        # Overprinted inks do not mix. Each prints the strokes on its side, and both the middle.
        slipped = lines.point + np.array(self.misregister) * (1e-3, -1e-3)
        under, over = (lines.opacity * np.minimum(2 * side, 1) for side in (1 - shares, shares))
        return [
            self.lay_one(lines._replace(point=slipped, opacity=under), light),
            self.lay_one(lines._replace(opacity=over), full),
        ]


def _unlikeness(first: str, second: str) -> float:
    """How unlike two inks are. None is darker than a warm near-black, whatever its number says."""
    gap = np.subtract(
        *(np.maximum(color.to_oklab(each), (_DARKEST, -1, -1)) for each in (first, second))
    )
    return float(np.linalg.norm(gap))


@kernel
def _look_up(ramp: Floats, shares: Floats) -> Floats:
    colors = np.empty((len(shares), 3), np.float32)
    for i in range(len(shares)):
        shade = min(max(int(shares[i] * (_SHADES - 1) + 0.5), 0), _SHADES - 1)
        for channel in range(3):
            colors[i, channel] = ramp[shade, channel]
    return colors


@functools.lru_cache(maxsize=1024)  # A sweep has an ink for each run.
def _ramp(start: str, end: str) -> Floats:
    return np.ascontiguousarray(color.gradient(start, end, np.linspace(0, 1, _SHADES)), np.float32)
