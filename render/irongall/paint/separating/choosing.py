"""Which colors a picture has, which inks would print it, and what some inks cannot make."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from irongall.core import color
from irongall.core.marks import Clipped, Field, Mark, Printed, Shape, Strokes
from irongall.core.medium import Ground
from irongall.core.page import Box
from irongall.kernels.arrays import Floats
from irongall.paint.media.base import PaintedMedium
from irongall.paint.separating.ink_set import InkSet

# Distances in OKLab.
_NEAR_ENOUGH, _MISSED, _MISSED_BY_A_PEN = 0.03, 0.07, 0.13
_MOST_CHOSEN, _LEAST_GAIN = 6, 0.15  # An ink must take this share off the error.
_OFF_THEME = 1.5  # How much better than the theme's an ink must be that is not the theme's.
_LEAST_SHARE = 0.002  # Of the ink, for a color to be worth a notice.
_TRACE = 0.1  # So little of a second ink shows no fringe.
_VERTICES, _FIELD_SIDE, _COLORS = 20_000, 40, 300
# Names for the theme's inks. Each has the name of the nearest of these.
_NAMES = {
    "black": ("#14120f",),
    "gray": ("#808080", "#555555", "#b5b5b5"),
    "white": ("#f8f8f8",),
    "cream": ("#f4e6c2",),
    "brown": ("#6b4526",),
    "tan": ("#b8905a",),
    "red": ("#b03020", "#e8302a", "#5e1c0e"),
    "orange": ("#f57a35",),
    "yellow": ("#f0b030", "#ffe800"),
    "green": ("#4f7f5e", "#10a060", "#1c4028"),
    "teal": ("#3fa5a5",),
    "blue": ("#2058a0", "#8fb4e0", "#4a78e8", "#18305c"),
    "purple": ("#7448a8", "#b48cff", "#7d4470"),
    "pink": ("#ff4f9a", "#f5b0c8"),
}


class Colors(NamedTuple):
    """The commonest colors of a picture's marks."""

    srgb: Floats  # (n, 3), the commonest first
    share: Floats  # of the inked area
    area: float  # that is inked, counted again where marks overlap
    exact: frozenset[str]  # every color that a stroke or a shape has


class Miss(NamedTuple):
    """A color that some inks cannot make."""

    wanted: str
    printed: str
    share: float  # of the inked area that has this color or another that is missed


class Mixture(NamedTuple):
    """A color that takes several inks, and their names."""

    wanted: str
    inks: list[str]


def colors_of(marks: Iterable[Mark], page: Box, ground: Ground) -> Colors:
    found = list(_samples(marks, page, ground))
    srgb = np.vstack([np.empty((0, 3)), *(each for each, _, _ in found)]).clip(0, 1)
    area = np.concatenate([np.empty(0), *(each for _, each, _ in found)])
    area *= ground.absorption(srgb).max(axis=1, initial=0) > 0.02  # The paper takes no ink.
    flat = (each[own > 0] for each, own, is_field in found if not is_field)
    codes = np.unique(np.rint(255 * np.vstack([np.empty((0, 3)), *flat])) @ [65536, 256, 1])
    _, bins = np.unique(np.rint(srgb * 24) @ [625, 25, 1], return_inverse=True)
    totals = np.bincount(bins, area)
    top = np.argsort(-totals, kind="stable")[: min(_COLORS, np.count_nonzero(totals))]
    means = np.stack([np.bincount(bins, area * each)[top] / totals[top] for each in srgb.T], axis=1)
    exact = frozenset(f"#{int(code):06x}" for code in codes)
    return Colors(means, totals[top] / max(totals.sum(), 1e-30), float(totals.sum()), exact)


def inks_for(colors: Colors, ground: Ground) -> InkSet:
    """The fewest of a theme's inks that print some colors well, lightest first.

    Those that the picture uses as they are come first. Its own colors serve if the theme's cannot.
    """
    theme = color.distinct(ground.inks, ground.paper)
    used = [ink for ink in ground.inks if ink in colors.exact]
    chosen = color.distinct(used, ground.paper)[:_MOST_CHOSEN]
    own = color.distinct([color.from_rgb(each) for each in colors.srgb[:40]], ground.paper)
    error = _error(chosen, colors, ground)
    while len(chosen) < _MOST_CHOSEN and error > _NEAR_ENOUGH**2:
        others = (
            ink
            for ink in (*theme, *own)
            if ink in color.distinct([*chosen, ink], ground.paper)[len(chosen) :]
        )
        errors = {ink: _error([*chosen, ink], colors, ground) for ink in others}
        best = min(
            errors, key=lambda ink: errors[ink] * (1 if ink in theme else _OFF_THEME), default=None
        )
        if not best or errors[best] > (1 - _LEAST_GAIN) * error:
            break
        chosen, error = [*chosen, best], errors[best]
    chosen = sorted(chosen or ground.inks[:1], key=color.lightness, reverse=True)
    return InkSet(_names(chosen), tuple(chosen), ground)


def missed(inks: InkSet, colors: Colors, *, mixes: bool) -> Miss | None:
    """The commonest color that the inks cannot make, if there is enough of any such to matter.

    Unless it `mixes` them, as pens do not, each color takes a single ink.
    """
    if mixes:
        printed = inks(colors.srgb)
        is_missed = _distances(printed, colors.srgb) > _MISSED
    else:
        nearest, off = inks.nearest(colors.srgb)
        printed, is_missed = (
            np.array([color.rgb(each) for each in inks.colors])[nearest],
            off > _MISSED_BY_A_PEN,
        )
    if (share := float(colors.share[is_missed].sum())) < _LEAST_SHARE:
        return None
    first = int(is_missed.argmax())
    return Miss(color.from_rgb(colors.srgb[first]), color.from_rgb(printed[first]), share)


def mixture(inks: InkSet, colors: Colors) -> Mixture | None:
    """The first of the theme's inks that a stroke or a shape has, and that takes several inks."""
    for own in (each for each in inks.ground.inks if each in colors.exact):
        (amounts,) = inks.amounts(color.rgb(own)[None])
        if len(taken := np.flatnonzero(amounts > _TRACE)) > 1:
            return Mixture(own, [inks.names[each] for each in taken])
    return None


def _error(inks: Sequence[str], colors: Colors, ground: Ground) -> float:
    """The mean squared distance of what they print. A rare color counts for more than its share."""
    trial = InkSet((), tuple(inks), ground)
    printed = np.broadcast_to(ground.rgb, colors.srgb.shape)
    if inks:
        printed = trial.mixed(trial.separator.solved(ground.absorption(colors.srgb)))
    weight = np.sqrt(colors.share)
    return float(weight @ _distances(printed, colors.srgb) ** 2 / max(weight.sum(), 1e-30))


def _distances(first: Floats, second: Floats) -> Floats:
    return np.linalg.norm(color.srgb_to_oklab(first) - color.srgb_to_oklab(second), axis=1)


def _names(inks: Sequence[str]) -> tuple[str, ...]:
    names: list[str] = []
    for ink in inks:
        name = min(_NAMES, key=lambda name: min(color.distance(ink, each) for each in _NAMES[name]))
        earlier = sum(each.split()[0] == name for each in names)
        names.append(f"{name} {earlier + 1}" if earlier else name)
    return tuple(names)


def _samples(
    marks: Iterable[Mark], box: Box, ground: Ground
) -> Iterator[tuple[Floats, Floats, bool]]:
    """For each mark: (n, 3) colors, the area that each stands for, and whether it is a field."""
    for mark in marks:
        if isinstance(mark, Printed):
            for medium, own in mark.passes:
                assert isinstance(medium, PaintedMedium)
                if coating := medium.coating(ground):
                    yield color.rgb(coating)[None], np.array([box.width * box.height]), False
                else:
                    yield from _samples(own, box, ground)
        elif isinstance(mark, Clipped):
            yield from _samples(mark.marks, mark.box.overlap(box) or box, ground)
        elif isinstance(mark, Shape):
            left, top, right, bottom = mark.outline.bounds
            yield (
                mark.color[None],
                np.array([(right - left) * (bottom - top) * mark.opacity]),
                False,
            )
        elif isinstance(mark, Strokes):
            here, area = mark.sampled_areas(_VERTICES)
            yield mark.color[here % len(mark.color)], area, False
        elif not mark.is_opaque:
            yield *_field_samples(mark, box), True


def _field_samples(field: Field, box: Box) -> tuple[Floats, Floats]:
    pixel = max(box.width, box.height) / _FIELD_SIDE
    x, y = (
        (math.floor(start / pixel) + 0.5 + np.arange(math.ceil(side / pixel))) * pixel
        for start, side in ((box.left, box.width), (box.top, box.height))
    )
    rgba = (field.coarse() or field).unhatched().sample(x, y, pixel).reshape(-1, 4)
    return rgba[:, :3] / np.maximum(rgba[:, 3:], 1e-6), rgba[:, 3] * pixel * pixel
