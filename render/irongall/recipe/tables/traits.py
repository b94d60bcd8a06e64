"""The `[traits]` table of a resolved recipe."""

from collections.abc import Mapping

from irongall.core.settings import Section


class Trait(Section):
    """The option that one of a recipe's traits took. Its keys are in the recipe already."""

    chosen: str = ""
    rarity: float = 1.0  # the share of all seeds that take it


def describe_traits(traits: Mapping[str, Trait]) -> list[str]:
    """Each trait in words, such as "mood night (10%)"."""
    return [
        f"{name} {trait.chosen} ({_percent(trait.rarity)})".replace("_", " ")
        for name, trait in traits.items()
    ]


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 or not share else f"{100 * share:.2g}%"
