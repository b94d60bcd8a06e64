"""The `[traits]` table of a resolved recipe."""

from collections.abc import Mapping
from typing import Annotated, Any

from irongall.core.settings import IS_HIDDEN, Section, setting


class Trait(Section):
    """The option that one of a recipe's traits took. Its keys are in the recipe already."""

    chosen: Annotated[str, IS_HIDDEN] = setting("", "In an output, the option that the trait took.")
    rarity: Annotated[float, IS_HIDDEN] = setting(
        1.0, "In an output, the share of all seeds that draw that option.", ge=0, le=1, fixed=True
    )
    forced: Annotated[bool, IS_HIDDEN] = setting(
        False, "In an output, whether its seed would not have drawn it."
    )

    def table(self) -> dict[str, Any]:
        return {name: each for name, each in super().table().items() if name != "forced" or each}


def describe_traits(traits: Mapping[str, Trait]) -> list[str]:
    """Each trait in words, such as "mood night (10%)" or "mood night (10%, forced)"."""
    return [_described(name, trait) for name, trait in traits.items()]


def _described(name: str, trait: Trait) -> str:
    notes = _percent(trait.rarity) + (", forced" if trait.forced else "")
    return f"{name} {trait.chosen} ({notes})".replace("_", " ")


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 or not share else f"{100 * share:.2g}%"
