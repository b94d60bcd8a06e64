"""A recipe's marks on a page of some shape: its layers, figures and plate, with no paper."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from irongall.compose.figures.arranging import Arrangement
from irongall.compose.figures.placing import Placement
from irongall.compose.follower import CAMERA, Follower
from irongall.compose.plate.layout import Layout, lay_out
from irongall.compose.precision import check_resolution, needs_double_precision
from irongall.compose.unmixing import unmixed
from irongall.compose.warnings import warn_if_blank, warn_if_type_is_cut, warn_of_faint_ink
from irongall.core.animation import Instant
from irongall.core.cache import SharedCache
from irongall.core.errors import Key, errors_within
from irongall.core.marks import Clipped, Mark, Strokes
from irongall.core.memory import check_shared_budget
from irongall.core.page import Box, View, bled
from irongall.layers.layer import Layer, Scene
from irongall.layers.mapped.cutting import Boundary, cut
from irongall.recipe.tables.parts import describe_part
from irongall.recipe.tables.plate import Plate
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import Style, layer_key
from irongall.recipe.tables.sweep import VALUES_KEY
from irongall.timeline.timeline import Moment

_CHORD_ERROR = 0.12  # Pixels.
_LEAST_TOLERANCE = 3e-5  # Page units: a third of a pixel on an A0 sheet at 300 dpi.


class Drawn(NamedTuple):
    """Some marks, and the layer that drew them with its name, if one did."""

    marks: Sequence[Mark]
    layer: Layer | None = None
    name: str = ""

    def holding(self, marks: Sequence[Mark]) -> "Drawn":
        return self._replace(marks=marks)


class Setting(NamedTuple):
    """Where a recipe is drawn, and for what."""

    page: Box
    pixels: float  # to a page unit
    is_film: bool = False
    bleed: float = 0.0  # in page units
    inks: tuple[str, ...] = ()  # those that it will be printed with, if they are named
    overprints: bool = True  # whether the theme may
    label: str = ""  # of a figure or a shot, for warnings
    is_unmixed: bool = False  # whether those inks take the place of all the theme's
    magnified: float = 1.0  # if only a part of the page is seen


class Picture(NamedTuple):
    """A recipe's marks at a moment, lowest first."""

    layers: list[Drawn]
    plate: Sequence[Mark]
    cleared: list[Boundary]  # what its type keeps other marks out of

    def under(self, titles: "Picture", window: Box) -> "Picture":
        """This picture with another's layers over it."""
        kept = cut_all(self.layers, titles.cleared, window)
        return self._replace(layers=[*kept, *titles.layers])


class _Run(NamedTuple):
    """One of the runs that a layer draws. There are several only in a sweep."""

    moment: Moment
    scene: Scene
    ink: str | None = None  # its own, in a sweep


class Drawing:
    """Draws a recipe at any moment.

    The plate and the figures are laid out at once, so text that cannot fit is refused before any
    simulating. `like` is an earlier drawing on the same page, whose plate may serve again.
    """

    def __init__(self, recipe: Recipe, setting: Setting, like: "Drawing | None" = None) -> None:
        self.recipe, self._setting = recipe, setting
        self._follower = Follower.of(recipe)
        self._has_warned = not recipe.has_system or setting.magnified > 1
        self._checked_layers: set[str] = set()
        self._page, self._extent = setting.page, recipe.sim.extent()
        self._layout: Layout | None = None
        self._plate_inputs: tuple[object, ...] = ()
        if recipe.plate and not recipe.is_filled_by_parts:
            self._lay_out_plate(recipe.plate, like)

        style = recipe.style
        self._frame = self._layout.frame if self._layout else self._page
        self._reserved_frames: dict[str, Box] = {}  # for layers that keep a part to themselves
        for name, layer in style.layers.items():
            if parts := layer.divide(self._frame, is_alone=len(style.layers) == 1):
                self._reserved_frames[name], self._frame = parts
        self._shown = bled(self._frame, self._page, setting.bleed)
        self._bleed = 0.0 if self._shown == self._frame else setting.bleed
        warn_of_faint_ink(style)
        for name, layer in style.layers.items():
            with errors_within(layer_key(name)):
                layer.open_its_files()
        views = [self.view(time) for time in recipe.camera.key_times()]
        check_resolution(views, self._extent, setting.pixels)
        self.is_deep = needs_double_precision(views, self._extent, setting.magnified)
        self._sample_cache = _sample_cache(recipe, setting) if setting.is_film else None
        self._arrangement, self._figures = None, {}
        if recipe.figures and not recipe.is_filled_by_parts:
            self._arrangement = Arrangement(
                recipe, self._page, self._frame, setting.pixels, setting.bleed
            )
            self._figures = {
                key: self._figure(key, place) for key, place in self._arrangement.places.items()
            }
        elif recipe.figures and setting.label:  # A figure that is itself a page of one.
            whole = Placement.whole(self._page)
            self._figures = {key: self._figure(key, whole) for key in recipe.parts}

    @property
    def bleed(self) -> float:
        return self._setting.bleed

    def view(self, time: float, moment: Moment | None = None) -> View:
        """The camera's view at a time. A camera that follows its subject needs the moment."""
        camera, frame = self.recipe.camera.as_of(time), self._frame
        fills = camera.fit == "cover" or self.recipe.poster.is_cut
        if fills and self._extent.has_edge:  # Or its edge would be at the trim.
            frame = frame.outset(self._bleed)
            camera = camera.model_copy(update={"fit": "cover"}) if self._bleed else camera
        view = replace(camera.view(self._extent, frame), frame=self._frame)
        if self._follower and moment:
            x, y = (self._follower.place(moment.pasts[CAMERA]) + view.center).tolist()
            return replace(view, center=(x, y))
        return view

    def view_of(self, figure: Key, time: float) -> View:
        drawing, place = self._figures[figure]
        view, (left, top) = drawing.view(time), place.corner
        x, y, width, height = (side * place.scale for side in view.frame)
        frame = Box(left + x, top + y, width, height)
        return replace(view, frame=frame, scale=view.scale * place.scale)

    @property
    def figure_boxes(self) -> list[Box]:
        return [place.frame.box for _, place in self._figures.values()]

    def time_of(self, moment: Moment) -> Instant:
        """A moment's simulated time, with its place in the film."""
        time, asked = self.recipe.video.instant(moment.snapshot.time), moment.instant
        return time if asked is None else Instant(time, asked.film, asked.morph)

    def style(self, time: float) -> Style:
        style, named = self.recipe.style.as_of(time), self._setting.inks
        ink = style.ink.adopting(named) if named else style.ink
        ink = ink if self._setting.overprints else ink.model_copy(update={"overprint": False})
        style = style if ink is style.ink else style.model_copy(update={"ink": ink})
        return unmixed(style, named) if self._setting.is_unmixed else style

    def picture(self, moment: Moment, theme: Style | None = None, held: int = 0) -> Picture:
        """Its marks at a moment, on a page that holds so many bytes of marks already.

        Titles over a shot are given that shot's `theme`.
        """
        layout, time = self._layout, self.time_of(moment)
        style = self.style(time)
        scene = self._scene(moment, time, theme or style)
        picture: list[Mark] = []
        framed: list[Drawn] = []
        reserved: list[Drawn] = []
        over: list[Drawn] = []
        for name, layer in style.layers.items():
            runs = self._runs(name, moment, scene)
            if layer.is_on_the_page:
                over.append(Drawn(layer.draw_finished(scene), layer, name))
                self._check_type(name, over[-1].marks, self._page)
            elif name in self._reserved_frames:
                histories = [(run.moment.history, run.ink) for run in runs if run.moment.history]
                own_view = replace(scene.view, frame=self._reserved_frames[name])
                own_scene = replace(scene, view=own_view, histories=histories)
                reserved.append(Drawn(layer.draw_finished(own_scene), layer, name))
            else:
                marks = _draw_runs(name, layer, runs, held + _bytes_of(picture))
                framed.append(Drawn(marks, layer, name))
                picture += marks
                self._check_type(name, marks, self._frame)
        has_reserved = any(each.marks for each in reserved)
        if not self._has_warned and not has_reserved:
            marks = [*picture, *(mark for each in over for mark in each.marks)]
            self._has_warned = warn_if_blank(marks, self._frame, time, self._setting.label)
        cleared = list(filter(None, (layer.cleared_area(scene) for layer in style.layers.values())))
        window = self._page.outset(self._bleed)
        framed = cut_all(framed, cleared, window)
        if layout or has_reserved:
            framed = [each.holding([Clipped(self._shown, each.marks)]) for each in framed]
        beneath = [*framed, *reserved]
        if self._figures:
            beneath = self._with_figures(beneath, moment, scene, held + _bytes_of(picture))
            beneath = cut_all(beneath, cleared, window)
        speed = self.recipe.video.clock.usual_speed
        plate = layout.marks(style.ink, time, moment.crossings, speed) if layout else []
        return Picture([*beneath, *over], plate, cleared)

    def _scene(self, moment: Moment, time: Instant, theme: Style) -> Scene:
        setting, recipe = self._setting, self.recipe
        return Scene(
            snapshot=moment.snapshot,
            past=(),
            view=self.view(time, moment),
            spacing=self._extent.spacing,
            inks=theme.ink,
            paper_color=theme.paper.color,
            is_deep=self.is_deep,
            tolerance=max(_CHORD_ERROR / setting.pixels, _LEAST_TOLERANCE / setting.magnified),
            pixel=1 / setting.pixels,
            sample_cache=self._sample_cache,
            orbit=recipe.camera.as_of(time).orbit,
            bleed=self._bleed,
            has_named_inks=bool(setting.inks),
            maps=recipe.sim.placed_maps(),
            page=self._page,
            millimeters=recipe.poster_millimeters,
            instant=time,
            loop_length=recipe.video.loop_length,
        )

    def _figure(self, key: Key, place: Placement) -> tuple["Drawing", Placement]:
        setting = self._setting
        own = setting._replace(
            page=place.page,
            pixels=setting.pixels * place.scale,
            bleed=place.bleed / place.scale,
            label=describe_part(key, self.recipe.entry(key).origin),
            magnified=setting.magnified * place.magnified,
        )
        with errors_within(key):
            return Drawing(self.recipe.parts[key], own), place

    def _with_figures(
        self, beneath: list[Drawn], moment: Moment, scene: Scene, held: int
    ) -> list[Drawn]:
        """Some marks with each figure's over them, and then the borders and captions."""
        drawn, window = list(beneath), self._page.outset(self._setting.bleed)
        furniture: list[Mark] = []
        for key, (drawing, place) in self._figures.items():
            with errors_within(key):
                own = drawing.picture(moment.of_part(key, self.recipe.run_of(key)), held=held)
            if self._arrangement and (cleared := self._arrangement.cleared(key)):
                drawn = cut_all([*drawn, Drawn(furniture)], cleared, window)
                furniture = list(drawn.pop().marks)
            placed = [
                Drawn(place.put(marks), layer, name and f"figures.{key[1]}.{name}")
                for marks, layer, name in (*own.layers, Drawn(own.plate))
            ]
            held += sum(_bytes_of(each.marks) for each in placed)
            check_shared_budget(key[:1], held)
            drawn += [each for each in placed if each.marks]
            furniture += self._arrangement.marks(key, scene.inks) if self._arrangement else []
        return [*drawn, Drawn(furniture)]

    def _check_type(self, layer: str, marks: Sequence[Mark], frame: Box) -> None:
        if marks and layer not in self._checked_layers:
            self._checked_layers.add(layer)
            warn_if_type_is_cut(self.recipe, layer, marks, frame)

    def _lay_out_plate(self, plate: Plate, like: "Drawing | None") -> None:
        hugs = self._extent.has_edge and self.recipe.camera.fit == "contain"
        aspect = self._extent.width / self._extent.height if hugs else None
        credit = self.recipe.colophon()
        self._plate_inputs = (plate.table(), aspect, credit)
        if like and like._plate_inputs == self._plate_inputs:
            self._layout = like._layout
        else:
            self._layout = lay_out(plate, self._page, aspect, credit)

    def _runs(self, layer: str, moment: Moment, scene: Scene) -> list[_Run]:
        sweep = self.recipe.sweep
        if not (
            sweep and sweep.repeats(layer) and self.recipe.style.layers[layer].draws_the_system
        ):
            return [_Run(moment, scene)]
        sweep, frame, runs = sweep.as_of(scene.time), scene.view.frame, []
        swept = [run for name, run in moment.runs.items() if name[:-1] == VALUES_KEY]
        for index, run in enumerate(swept):
            share = index / max(len(swept) - 1, 1)
            ink, (right, up) = sweep.ink(scene.inks, share), sweep.shift
            shifted = frame._replace(
                left=frame.left + (share - 0.5) * right * frame.width,
                top=frame.top - (share - 0.5) * up * frame.height,
            )
            inks = scene.inks.model_copy(update={"color": ink, "pale": ink})
            view = replace(scene.view, frame=shifted)
            own = replace(scene, snapshot=run.snapshot, view=view, inks=inks, spacing=run.spacing)
            runs.append(_Run(run, own, ink))
        return runs


def cut_all(drawn: list[Drawn], boundaries: Sequence[Boundary], window: Box) -> list[Drawn]:
    """What some boundaries keep of some layers' marks."""
    for boundary in boundaries:
        drawn = [each.holding(cut(each.marks, boundary, window)) for each in drawn]
    return drawn


def _draw_runs(name: str, layer: Layer, runs: list[_Run], held: int) -> list[Mark]:
    """One layer's marks for each of its runs, on a page that holds so many bytes already."""
    marks: list[Mark] = []
    layer = layer.for_one_of(len(runs)) if len(runs) > 1 else layer
    size = 0
    for count, run in enumerate(runs, start=1):
        scene = replace(run.scene, past=run.moment.pasts.get(layer_key(name), ()))
        if before := run.moment.before_morph:
            past = before.pasts.get(layer_key(name), ())
            calm = replace(scene, snapshot=before.snapshot, past=past, instant=None)
            scene = replace(scene, before_morph=calm)
        drawn = layer.draw_finished(scene)
        marks += drawn
        if count < len(runs):
            size += _bytes_of(drawn)
            check_shared_budget(VALUES_KEY, held + size * len(runs) // count)
    return marks


def _bytes_of(marks: Sequence[Mark]) -> int:
    lines = (array.nbytes for mark in marks if isinstance(mark, Strokes) for array in mark[:5])
    return sum(lines) + sum(_bytes_of(mark.marks) for mark in marks if isinstance(mark, Clipped))


def _sample_cache(recipe: Recipe, setting: Setting) -> SharedCache | None:
    """A cache for what layers sample of the world, if only the camera moves."""
    camera, style = recipe.camera, recipe.style
    is_world_still = not (recipe.sim.is_animated or style.ink.is_animated)
    moves = camera.is_animated or camera.follow
    pixels = round(
        setting.page.width * setting.page.height * (setting.pixels / setting.magnified) ** 2
    )
    capacity = max((layer.sample_cache_size(pixels) for layer in style.layers.values()), default=0)
    return SharedCache(capacity) if capacity and moves and is_world_still else None
