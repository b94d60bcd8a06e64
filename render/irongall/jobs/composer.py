"""The one way from a moment to marks, which every film frame and every still takes."""

import logging
import math
from dataclasses import replace

from irongall.core import color
from irongall.core.errors import SettingError
from irongall.core.marks import Clipped, Mark, Strokes
from irongall.core.memo import Memo
from irongall.core.page import Box, Extent, Size, View, page_box
from irongall.core.samplers import SINGLE_PRECISION_VIEW
from irongall.jobs.running import follower_of
from irongall.jobs.timeline import Moment
from irongall.layers import follower
from irongall.layers.layer import Scene
from irongall.layers.plate.colophon import colophon
from irongall.layers.plate.layout import Layout, lay_out
from irongall.recipe.schema import Recipe

_FINEST_PIXEL = 1e-14  # Of a coordinate: a few dozen roundings, as a swing gathers.
_CHORD_ERROR = 0.12  # Pixels.
_LEAST_TOLERANCE = 3e-5  # Page units: a third of a pixel on an A0 sheet at 300 dpi.
_LEAST_CONTRAST = 0.12  # In OKLab.
_FAINT = (
    "The ink is nearly the color of the paper. Change style.ink.color, or name a whole theme "
    "first, as in --style ink --style white."
)
_BLANK = (
    "At %.2f s the picture is blank. Its subject may have left the frame (lower camera.zoom), "
    "or the system may have none of what this style draws, such as a swarm or magnets."
)


class Composer:
    """A recipe on a page of some shape. The plate is set at once, so text that cannot fit is
    refused before any simulating.
    """

    def __init__(
        self,
        recipe: Recipe,
        size: Size,
        *,
        is_film: bool = False,
        is_opaque: bool = False,
        bleed: float = 0.0,
        like: "Composer | None" = None,
    ) -> None:
        """If it `is_opaque`, transparent paper gets its flat color. `bleed` is in page units.

        `like` is an earlier one of the same size, whose plate may serve again.
        """
        self.recipe = recipe
        self._is_opaque, self._follower = is_opaque, follower_of(recipe)
        self._has_warned = False
        self._page, self._extent = page_box(size), recipe.sim.extent()
        self._tolerance = max(_CHORD_ERROR / min(size), _LEAST_TOLERANCE)
        self._layout: Layout | None = None
        self._setting: tuple[object, ...] = ()
        if plate := recipe.plate:
            hugs = self._extent.has_edge and recipe.camera.fit == "contain"
            aspect = self._extent.width / self._extent.height if hugs else None
            credit = colophon(recipe.table(), plate.colophon) if plate.colophon else ""
            self._setting = (plate.table(), aspect, credit)
            if like and like._setting == self._setting:
                self._layout = like._layout
            else:
                self._layout = lay_out(plate, self._page, aspect, credit)
        style = recipe.style
        self._frame = self._layout.frame if self._layout else self._page
        self._asides: dict[str, Box] = {}  # the parts of the frame that layers keep to themselves
        for name, layer in style.layers.items():
            if parts := layer.divide(self._frame, is_alone=len(style.layers) == 1):
                self._asides[name], self._frame = parts
        # Only a picture with nothing around it runs into the bleed.
        self._bleed = 0.0 if self._layout or self._asides else bleed
        contrast = color.to_oklab(style.ink.color) - color.to_oklab(style.paper.color)
        if math.hypot(*contrast) < _LEAST_CONTRAST and not style.paper.transparent:
            logging.getLogger("irongall").warning(_FAINT)

        views = [self.view(time) for time in recipe.camera.key_times()]
        _check_resolution(views, size, self._extent)
        self.is_deep = any(
            _coordinate(view, self._extent) * view.scale * SINGLE_PRECISION_VIEW > 1
            for view in views
        )
        self._glide = _glide_memo(recipe, size) if is_film else None

    def view(self, time: float, moment: Moment | None = None) -> View:
        """A camera that follows its subject needs the moment."""
        camera, frame = self.recipe.camera.as_of(time), self._frame
        if camera.fit == "cover" and self._extent.has_edge:  # Or its edge would be at the trim.
            frame = frame.outset(self._bleed)
        view = replace(camera.view(self._extent, frame), frame=self._frame)
        if self._follower and moment:
            x, y = (self._follower.place(moment.pasts[follower.NAME]) + view.center).tolist()
            return replace(view, center=(x, y))
        return view

    def paper(self, time: float) -> list[Mark]:
        paper = self.recipe.style.paper.as_of(time)
        if paper.transparent:
            return [paper.flat().sheet(self._page)] if self._is_opaque else []
        return [paper.sheet(self._page)]

    def marks(self, moment: Moment) -> list[Mark]:
        """Lowest first."""
        time, layout = moment.snapshot.time, self._layout
        style, view = self.recipe.style.as_of(time), self.view(time, moment)
        scene = Scene(
            moment.snapshot,
            (),
            view,
            self._extent.spacing,
            style.ink,
            style.paper.color,
            self.is_deep,
            self._tolerance,
            self._glide,
            orbit=self.recipe.camera.as_of(time).orbit,
            bleed=self._bleed,
        )
        picture: list[Mark] = []
        asides: list[Mark] = []
        for name, layer in style.layers.items():
            runs = self._runs(name, moment, scene)
            if name in self._asides:
                histories = [(run.history, ink) for run, _, ink in runs if run.history]
                aside = replace(view, frame=self._asides[name])
                asides += layer.draw(replace(scene, view=aside, histories=histories))
                continue
            for run, own, _ in runs:
                picture += layer.draw(replace(own, past=run.pasts.get(name, ())))
        if not self._has_warned and not asides and _is_blank(picture, view.frame):
            self._has_warned = True
            logging.getLogger("irongall").warning(_BLANK, time)
        if layout or asides:
            picture = [Clipped(self._frame, picture), *asides]
        if layout:
            furniture = layout.marks(style.ink, time, moment.crossings, self.recipe.video.speed)
            picture += furniture
        return [*self.paper(time), *picture]

    def _runs(
        self, layer: str, moment: Moment, scene: Scene
    ) -> list[tuple[Moment, Scene, str | None]]:
        """Those that a layer draws, each with its scene, and in a sweep its own ink and place."""
        sweep = self.recipe.sweep
        if not sweep or not sweep.repeats(layer):
            return [(moment, scene, None)]
        sweep, frame, runs = sweep.as_of(scene.snapshot.time), scene.view.frame, []
        for index, run in enumerate(moment.overlaid):
            share = index / max(len(moment.overlaid) - 1, 1)
            ink, (right, up) = sweep.ink(scene.inks, share), sweep.shift
            shifted = frame._replace(
                left=frame.left + (share - 0.5) * right * frame.width,
                top=frame.top - (share - 0.5) * up * frame.height,
            )
            inks = scene.inks.model_copy(update={"color": ink, "pale": ink})
            view = replace(scene.view, frame=shifted)
            runs.append(
                (
                    run,
                    replace(
                        scene, snapshot=run.snapshot, view=view, inks=inks, spacing=run.spacing
                    ),
                    ink,
                )
            )
        return list(runs)


def _glide_memo(recipe: Recipe, size: Size) -> Memo | None:
    """Where only the camera moves, layers can keep what they have sampled of the world."""
    camera, style = recipe.camera, recipe.style
    is_world_still = not (recipe.sim.is_animated or style.ink.is_animated)
    room = max(layer.glide_room(size.width * size.height) for layer in style.layers.values())
    return Memo(room) if room and is_world_still and (camera.is_animated or camera.follow) else None


def _coordinate(view: View, extent: Extent) -> float:
    """The size of the numbers in view, and so of their rounding."""
    return max(*map(abs, view.center), extent.spacing)


def _check_resolution(views: list[View], size: Size, extent: Extent) -> None:
    for view in views:
        excess = _FINEST_PIXEL * _coordinate(view, extent) * view.scale * min(size)
        if excess > 1:
            raise SettingError(
                ("camera", "zoom"),
                f"at this size that is {excess:.3g} times deeper than float64 can resolve, and the "
                "picture would be rounding error. Lower it.",
            )


def _is_blank(picture: list[Mark], frame: Box) -> bool:
    """Whether no stroke has ink in the frame. A sparse sample settles it for most pictures."""
    lines = [mark for mark in picture if isinstance(mark, Strokes)]
    inked = (_has_ink(each, frame, stride) for stride in (101, 1) for each in lines)
    return len(lines) == len(picture) and not any(inked)


def _has_ink(lines: Strokes, frame: Box, stride: int) -> bool:
    x, y = (lines.point[::stride] - frame[:2]).T
    inside = (x > 0) & (x < frame.width) & (y > 0) & (y < frame.height)
    return bool((inside * lines.width[::stride] * lines.opacity[::stride]).any())
