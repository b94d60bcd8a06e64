"""A style that draws in some named inks and in no others, for `poster.unmixed`."""

from collections.abc import Sequence
from itertools import product

from irongall.core import color
from irongall.layers.inks import ROLES, Inks
from irongall.recipe.tables.style import Style


def unmixed(style: Style, named: Sequence[str]) -> Style:
    """The style with named inks in place of all of its theme's."""
    paper = color.lightness(style.paper.color)
    weakest_first = sorted(dict.fromkeys(named), key=lambda ink: abs(color.lightness(ink) - paper))
    layers = {name: layer.shaded_in(weakest_first) for name, layer in style.layers.items()}
    return style.model_copy(update={"ink": _theme_of(style.ink, weakest_first), "layers": layers})


def _theme_of(theme: Inks, inks: Sequence[str]) -> Inks:
    """A theme of only these inks.

    Those that it has already keep their places, and what it sets apart from its main ink stays so.
    """
    main = _nearest(inks, theme.color)
    others = [ink for ink in inks if ink != main] or [main]

    def replacement(own: str) -> str:
        if own in inks:
            return own
        return main if color.distance(own, theme.color) <= color.ALIKE else _nearest(others, own)

    roles = {role: replacement(theme.named(role)) for role in ROLES if role != "ink"}
    palette = _paired(theme.palette, inks)
    return theme.model_copy(update={**roles, "color": main, "palette": palette})


def _nearest(inks: Sequence[str], wanted: str) -> str:
    return min(inks, key=lambda ink: color.distance(ink, wanted))


def _paired(palette: Sequence[str], inks: Sequence[str]) -> tuple[str, ...]:
    """A palette that has each ink once, in the place of a like one, and then goes round again."""
    places: dict[str, int] = {}
    pairs = product(range(min(len(palette), len(inks))), inks)
    for place, ink in sorted(pairs, key=lambda pair: color.distance(palette[pair[0]], pair[1])):
        if ink not in places and place not in places.values():
            places[ink] = place
    once = sorted(inks, key=lambda ink: places.get(ink, len(inks)))
    return tuple(once[place % len(once)] for place in range(max(len(palette), len(once))))
