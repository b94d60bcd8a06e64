"""What a recipe may say of a medium, and what a medium is told of the sheet."""

import functools
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np

from irongall.core import color
from irongall.core.lengths import PaperName
from irongall.core.page import Box
from irongall.core.revisions import Revised
from irongall.core.settings import ShortForm, setting
from irongall.kernels.arrays import Floats

Stock = Literal["smooth", "laid", "rough"]

NO_MEDIUM = "none"
_AS_PAPER = 0.02
_LEAST_HEADROOM = 0.05  # So that a paper with no green in it, say, is not divided by.


class Medium(Revised):
    """A `medium` table: how ink meets the paper. Its kinds are in `paint/media`."""

    short_form: ClassVar = ShortForm(str, "kind")
    outlast_kind: ClassVar = ("sheet",)
    usual_stock: ClassVar[Stock] = "smooth"
    coats: ClassVar[bool] = False  # whether it covers the whole sheet, and so can be laid only once
    is_a_press: ClassVar[bool] = False  # whether it only shows what a press makes of separations

    kind: str = setting(NO_MEDIUM, "Which medium this is.")
    sheet: PaperName | None = setting(
        None, "The paper on which its millimeters are measured; by default `poster.paper`."
    )

    @property
    def overrules_layers(self) -> bool:
        """Whether, as the style's medium, it takes the place of any that a layer has."""
        return False

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"kind": "pen"} if cls is Medium else {}


class Surface(NamedTuple):
    """All that decides a sheet's textures. They do not depend on its colors, or on time."""

    stock: Stock
    seed: int
    millimeters: float  # in a page unit
    page: Box
    plate: Box | None  # the edge of the printing plate, if the page has a plate


@dataclass(frozen=True)
class Ground:
    """The colors of a paper and of its theme's inks, from which a medium measures absorption.

    Absorption is the share of each of red, green and blue that an ink takes from the paper. If the
    ink is lighter than the paper, it is the share of the paper's darkness. So one law serves both.
    """

    paper: str
    inks: tuple[str, ...]  # the main one first
    relief: float  # how strongly the light shows what is pressed into the sheet
    named: tuple[str, ...] = ()  # the inks that it will be printed with, if the recipe names them

    @functools.cached_property
    def limit(self) -> float:
        """Where full absorption takes every channel: 0 on light paper, and 1 on dark."""
        return float(color.lightness(self.paper) < color.lightness(self.inks[0]))

    @functools.cached_property
    def rgb(self) -> Floats:
        return color.rgb(self.paper).astype(np.float32)

    @functools.cached_property
    def headroom(self) -> Floats:
        """What full absorption adds to each channel of the paper."""
        return (2 * self.limit - 1) * np.maximum(np.abs(self.limit - self.rgb), _LEAST_HEADROOM)

    def hides(self, srgb: Floats) -> bool:
        """Whether a mark with these (n, 3) colors is there only to hide what is beneath it."""
        return len(srgb) == 1 and self.absorption(srgb).max() <= _AS_PAPER

    def absorption(self, srgb: Floats) -> Floats:
        """The absorption of (..., 3) colors. It is negative for one that lies beyond the paper."""
        result = np.empty(srgb.shape, np.float32)
        for channel in range(3):  # Far quicker than broadcasting over threes.
            result[..., channel] = (srgb[..., channel] - self.rgb[channel]) / self.headroom[channel]
        return result
