"""The `[style]` table, and the paper in it."""

from collections.abc import Sequence
from typing import Literal, Self

from irongall.core import color
from irongall.core.errors import Key, SettingError
from irongall.core.medium import NO_MEDIUM, Medium
from irongall.core.settings import Color, Section, setting
from irongall.layers.inks import Inks
from irongall.layers.layer import Layer
from irongall.paint.media import MEDIA


class Paper(Section):
    """The `[style.paper]` table."""

    color: Color = setting("#f4ece0", "The sheet's own color.")
    tint: Color = setting("#8a6230", "The color of its stains and vignette.")
    stains: float = setting(1.0, "The depth of two broad stains.", ge=0, le=5)
    vignette: float = setting(1.0, "How much the edges take the tint.", ge=0, le=5)
    grain: float = setting(1.0, "The roughness of the sheet.", ge=0, le=10)
    stock: Literal["auto", "smooth", "laid", "rough"] = setting(
        "auto", 'The kind of paper; "auto" is the one that suits the medium, or else a plain grain.'
    )
    transparent: bool = setting(
        False, "Leave the sheet out. A format with no alpha gets its flat color."
    )

    def flat(self, color: str | None = None) -> "Paper":
        return Paper(color=color or self.color, stains=0, vignette=0, grain=0)


class Style(Section):
    """The `[style]` table, once the styles that it names in `use` are merged in."""

    paper: Paper
    ink: Inks
    medium: Medium | None = setting(None, "How ink meets the paper, such as pen or wash.")
    layers: dict[str, Layer]  # drawn in this order

    def check(self) -> None:
        coating = self.medium_of(None) if self.medium_of(None).coats else None
        for name, layer in self.layers.items():
            own = self.medium_of(layer)
            if own.coats and coating and own != coating:
                problem = f"a sheet has one coating, and this {own.kind} differs from another"
                cure = "Give its controls once, in style.medium."
                raise SettingError(("layers", name, "medium"), f"{problem}. {cure}")
            coating = own if own.coats else coating

    def with_only(self, layers: Sequence[str]) -> Self:
        return self.model_copy(update={"layers": {name: self.layers[name] for name in layers}})

    @property
    def media(self) -> list[Medium]:
        """The media that change anything: the style's own, and then those of its layers."""
        named = (self.medium, *map(self._own_medium, self.layers.values()))
        return [medium for medium in named if medium and medium.kind != NO_MEDIUM]

    def medium_of(self, layer: Layer | None) -> Medium:
        """The medium that a layer is printed in, or else the plate."""
        medium = (
            (layer and self._own_medium(layer)) or self.medium or MEDIA[NO_MEDIUM](kind=NO_MEDIUM)
        )
        return medium.model_copy(update={"sheet": None})  # One sheet serves them all.

    def _own_medium(self, layer: Layer) -> Medium | None:
        return None if self.medium and self.medium.overrules_layers else layer.own_medium

    @property
    def is_light_on_dark(self) -> bool:
        """Whether marks are lighter than their ground, as they are on any coating."""
        is_lighter = color.lightness(self.ink.color) > color.lightness(self.paper.color)
        return is_lighter or any(medium.coats for medium in self.media)

    @property
    def has_map(self) -> bool:
        return any(layer.is_map for layer in self.layers.values())


def layer_key(name: str) -> Key:
    """The key of a layer's table in a recipe."""
    return ("style", "layers", name)
