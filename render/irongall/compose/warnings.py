"""Warnings about a picture that shows nothing, or that would not print."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from irongall.compose.schedule import Schedule
from irongall.core import color
from irongall.core.errors import dotted
from irongall.core.log import logger
from irongall.core.marks import Clipped, Mark, Printed, Shape, Strokes
from irongall.core.page import Box
from irongall.layers.map import DrawnMap
from irongall.layers.text import FreeText
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import Style, layer_key

_FINEST_LINE = 0.05  # Millimeters: about what an offset press or an inkjet can hold.
_SAMPLES = 50_000
_LEAST_CONTRAST = 0.12  # In OKLab.


def has_faint_ink(style: Style) -> bool:
    contrast = color.distance(style.ink.color, style.paper.color)
    return contrast < _LEAST_CONTRAST and not style.paper.transparent


def warn_of_faint_ink(style: Style) -> None:
    if has_faint_ink(style):
        logger.warning(
            "The ink is nearly the color of the paper. Change style.ink.color, or name a whole "
            "theme first, as in --style ink --style white."
        )


def warn_if_blank(picture: list[Mark], frame: Box, time: float, label: str) -> bool:
    """Warn if the picture has no ink in its frame, and return whether it warned.

    A sparse sample settles it for most pictures.
    """
    lines = [mark for mark in picture if isinstance(mark, Strokes)]
    inked = (_has_ink(each, frame, stride) for stride in (101, 1) for each in lines)
    is_blank = len(lines) == len(picture) and not any(inked)
    if is_blank:
        logger.warning(
            "At %.2f s %s is blank. Its subject may have left the frame (lower "
            "camera.zoom), or the system may have none of what this style draws, such as a swarm "
            "or magnets.",
            time,
            label or "the picture",
        )
    return is_blank


def warn_if_type_is_cut(recipe: Recipe, name: str, marks: Sequence[Mark], frame: Box) -> None:
    """Warn if a layer is type that holds still, and runs out of a frame."""
    layer = recipe.style.layers[name]
    if isinstance(layer, DrawnMap):
        source = recipe.maps[layer.map or next(iter(recipe.maps))]
        is_still = not (source.is_animated or recipe.camera.is_animated or recipe.camera.follow)
        is_still_type = source.text and is_still
    else:
        is_still_type = isinstance(layer, FreeText) and not layer.is_animated
    corners = (
        np.reshape([m.outline.bounds for m in marks if isinstance(m, Shape)], (-1, 2)) - frame[:2]
    )
    if is_still_type and ((corners < -1e-3) | (corners > np.add(frame[2:], 1e-3))).any():
        logger.warning(
            "The type of the layer %s runs off a page of this shape. Move or shrink it.", name
        )


def mention_what_is_left_out(recipe: Recipe) -> None:
    """Say so if a poster lacks some of its paper, or some type that the film shows."""
    poster, film_time = recipe.poster, recipe.video.clock.film_time(recipe.poster.at)
    loop = recipe.video.loop_length
    if recipe.shots and poster.at > (end := max(Schedule(recipe).end, recipe.video.end)):
        logger.warning("The film ends at %g s, so this is its last shot run on. Lower --at.", end)
    if poster.is_cut:
        width, height = poster.sheet(recipe.sim.extent()).millimeters
        notice = (
            "The page is %s cut to the subject's shape, %.0f x %.0f mm. For the whole sheet, %s."
        )
        logger.info(notice, poster.paper, width, height, "--set poster.cut=false")
    for name, layer in recipe.style.layers.items() if not recipe.shots else ():
        if isinstance(layer, FreeText) and layer.text and layer.presence(film_time, loop) < 1:
            notice = "At %g s the text %s is faded or gone. For a poster with it, --set %s=false."
            logger.warning(notice, poster.at, name, dotted((*layer_key(name), "show")))


def warn_of_fine_lines(marks: Iterable[Mark], short_side: float) -> None:
    """Warn if most of the ink is in lines too fine to print. `short_side` is the page's, in mm."""
    ink = fine = 0.0
    for lines in _strokes_in(marks):
        here, areas = lines.sampled_areas(_SAMPLES)
        is_fine = lines.width[here] * short_side < _FINEST_LINE
        ink, fine = ink + areas.sum(), fine + areas[is_fine].sum()
    if fine > ink / 2:
        logger.warning(
            "%.0f%% of the ink is in lines under %g mm, which may not print. Use larger paper, or "
            "raise the layer's width.",
            100 * fine / ink,
            _FINEST_LINE,
        )


def _has_ink(lines: Strokes, frame: Box, stride: int) -> bool:
    x, y = (lines.point[::stride] - frame[:2]).T
    inside = (x > 0) & (x < frame.width) & (y > 0) & (y < frame.height)
    return bool((inside * lines.width[::stride] * lines.opacity[::stride]).any())


def _strokes_in(marks: Iterable[Mark]) -> Iterator[Strokes]:
    for mark in marks:
        if isinstance(mark, Clipped):
            yield from _strokes_in(mark.marks)
        elif isinstance(mark, Printed):
            yield from _strokes_in(each for own in mark.passes for each in own.marks)
        elif isinstance(mark, Strokes):
            yield mark
