"""The one way from a moment to marks, which every film frame and every still takes."""

import logging

from irongall.core.marks import Clipped, Mark, Strokes
from irongall.core.page import Box, Size, page_box
from irongall.jobs.timeline import Moment
from irongall.layers.layer import Scene
from irongall.layers.plate.colophon import colophon
from irongall.layers.plate.layout import lay_out
from irongall.recipe.schema import Recipe

_BLANK = (
    "At %.2f s the picture is blank. Its subject may have left the frame (lower camera.zoom), "
    "or this style may find nothing to draw in it (try another)."
)


class Composer:
    """A recipe on a page of some shape. The plate is set at once, so text that cannot fit is
    refused before any simulating. If `opaque`, transparent paper is given its flat color.
    """

    def __init__(self, recipe: Recipe, size: Size, *, opaque: bool = False) -> None:
        self.recipe = recipe
        self._opaque = opaque
        self._has_warned = False
        self._page, self._extent = page_box(size), recipe.sim.extent()
        self._layout = None
        if plate := recipe.plate:
            hugs = self._extent.has_edge and recipe.camera.fit == "contain"
            aspect = self._extent.width / self._extent.height if hugs else None
            credit = colophon(recipe.table(), plate.colophon)
            self._layout = lay_out(plate, self._page, aspect, credit)

    def marks(self, moment: Moment) -> list[Mark]:
        """Lowest first."""
        time, layout = moment.snapshot.time, self._layout
        style = self.recipe.style.as_of(time)
        view = self.recipe.camera.as_of(time).view(
            self._extent, layout.frame if layout else self._page
        )

        picture: list[Mark] = []
        for name, layer in style.layers.items():
            past = moment.pasts.get(name, ())
            scene = Scene(
                moment.snapshot, past, view, self._extent.spacing, style.ink, style.paper.color
            )
            picture += layer.draw(scene)
        if not self._has_warned and _is_blank(picture, view.frame):
            self._has_warned = True
            logging.getLogger("irongall").warning(_BLANK, time)
        if layout:
            furniture = layout.marks(style.ink, time, moment.crossings, self.recipe.video.speed)
            picture = [Clipped(layout.frame, picture), *furniture]

        if not style.paper.transparent:
            return [style.paper.sheet(self._page), *picture]
        return [style.paper.flat().sheet(self._page), *picture] if self._opaque else picture


def _is_blank(picture: list[Mark], frame: Box) -> bool:
    """Whether no stroke has ink in the frame. A sparse sample settles it for most pictures."""
    lines = [mark for mark in picture if isinstance(mark, Strokes)]
    inked = (_has_ink(each, frame, stride) for stride in (101, 1) for each in lines)
    return len(lines) == len(picture) and not any(inked)


def _has_ink(lines: Strokes, frame: Box, stride: int) -> bool:
    x, y = (lines.point[::stride] - frame[:2]).T
    inside = (x > 0) & (x < frame.width) & (y > 0) & (y < frame.height)
    return bool((inside * lines.width[::stride] * lines.opacity[::stride]).any())
