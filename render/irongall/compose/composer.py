"""The one way from a moment to marks, which every film frame and every still takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from irongall.compose.follower import CAMERA, Follower
from irongall.compose.paper import paper_field
from irongall.compose.passes import ground_of, in_passes, surface_of
from irongall.compose.plate.layout import Layout, lay_out
from irongall.compose.precision import check_resolution, needs_double_precision
from irongall.compose.warnings import warn_if_blank, warn_if_type_is_cut, warn_of_faint_ink
from irongall.core.animation import Instant
from irongall.core.cache import SharedCache
from irongall.core.errors import errors_within
from irongall.core.marks import Clipped, Mark, Pass, Printed, Strokes
from irongall.core.medium import Ground, Medium
from irongall.core.memory import check_shared_budget
from irongall.core.page import Box, Size, View, page_box
from irongall.kernels.arrays import Array, Bytes
from irongall.kernels.workers import Workers
from irongall.layers.layer import Layer, Scene
from irongall.layers.mapped.cutting import cut
from irongall.paint.brushes import TileCache
from irongall.paint.media.base import NoMedium
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.raster import Raster
from irongall.paint.recoloring import recolored
from irongall.paint.separating.ink_set import InkSet
from irongall.recipe.tables.colophon import colophon
from irongall.recipe.tables.plate import Plate
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import Style, layer_key
from irongall.recipe.tables.sweep import VALUES_KEY
from irongall.timeline.timeline import Moment

_CHORD_ERROR = 0.12  # Pixels.
_LEAST_TOLERANCE = 3e-5  # Page units: a third of a pixel on an A0 sheet at 300 dpi.

_Part = tuple[Layer | None, Sequence[Mark]]  # Some marks, and the layer that drew them, if one did.


class _Run(NamedTuple):
    """One of the runs that a layer draws. There are several only in a sweep."""

    moment: Moment
    scene: Scene
    ink: str | None = None  # its own, in a sweep


class Composer:
    """Makes the marks and pixels of a recipe, on a page of some shape.

    The plate is laid out at once, so text that cannot fit is refused before any simulating.
    """

    def __init__(
        self,
        recipe: Recipe,
        size: Size,
        *,
        is_film: bool = False,
        is_opaque: bool = False,
        has_media: bool = True,
        is_separated: bool = False,
        bleed: float = 0.0,
        depth: int = 8,
        like: "Composer | None" = None,
    ) -> None:
        """Lay out the page. If it `is_opaque`, transparent paper gets its flat color.

        Unless it `has_media`, the recipe's are left out. A page that `is_separated` into inks has
        no paper, or a flat one under a medium, and keeps any colors that the inks cannot make.
        `bleed` is in page units, and `depth` in bits. `like` is an earlier composer of the same
        size, whose plate may serve again.
        """
        self.recipe, self.size, self.depth = recipe, size, depth
        self._surface, self.is_separated = surface_of(recipe, size), is_separated
        self.has_media = has_media and any(map(self._shows, recipe.style.media))
        self.has_alpha = recipe.style.paper.transparent and not is_opaque
        self._follower = Follower.of(recipe)
        self._has_warned = False
        self._checked_layers: set[str] = set()
        self._page, self._extent = page_box(size), recipe.sim.extent()
        self._tolerance = max(_CHORD_ERROR / min(size), _LEAST_TOLERANCE)
        self._layout: Layout | None = None
        self._plate_inputs: tuple[object, ...] = ()
        if recipe.plate:
            self._lay_out_plate(recipe.plate, like)

        style = recipe.style
        self._frame = self._layout.frame if self._layout else self._page
        self._reserved_frames: dict[str, Box] = {}  # for layers that keep a part to themselves
        for name, layer in style.layers.items():
            if parts := layer.divide(self._frame, is_alone=len(style.layers) == 1):
                self._reserved_frames[name], self._frame = parts
        self._shown = _bled(self._frame, self._page, bleed)
        self._bleed = 0.0 if self._shown == self._frame else bleed
        warn_of_faint_ink(style)
        for name, layer in style.layers.items():
            with errors_within(layer_key(name)):
                layer.open_its_files()
        views = [self.view(time) for time in recipe.camera.key_times()]
        check_resolution(views, self._extent, size)
        self.is_deep = needs_double_precision(views, self._extent)
        self._sample_cache = _sample_cache(recipe, size) if is_film else None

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

    def paper(self, time: float) -> list[Mark]:
        """The page at a time with nothing drawn on it, as one mark; or none, if it is clear."""
        style = self._style(time)
        return self._on_paper(time, [(layer, []) for layer in (*style.layers.values(), None)])

    def ground(self, time: float) -> Ground:
        """The colors of the paper and the inks at a time."""
        ground = ground_of(self._style(time), (self.recipe.poster.inks or {}).values())
        return replace(ground, relief=0.0) if self.is_separated else ground

    def raster(
        self,
        marks: Sequence[Mark],
        workers: Workers | None = None,
        cache: TileCache | None = None,
        window: Box | None = None,
    ) -> Raster:
        """Prepare marks for painting on this page as the recipe says. All pixels come from here."""
        return Raster(marks, self.size, self.recipe.painter, workers, cache, window, self.depth)

    def channels(self, pixels: Array) -> Array:
        """Painted pixels as (rows, width, 3) sRGB channels, or 4 if the paper is transparent."""
        return to_rgba(pixels) if self.has_alpha else to_rgb(pixels)

    def picture(self, marks: Sequence[Mark], workers: Workers | None = None) -> Bytes:
        """The whole page, painted and converted by `channels`."""
        return self.channels(self.raster(marks, workers).whole())

    def marks(self, moment: Moment) -> list[Mark]:
        """All the marks of the page at a moment, lowest first."""
        video, layout, asked = self.recipe.video, self._layout, moment.instant
        time = video.instant(moment.snapshot.time)
        time = time if asked is None else Instant(time, asked.film, asked.morph)
        style, view = self._style(time), self.view(time, moment)
        scene = Scene(
            snapshot=moment.snapshot,
            past=(),
            view=view,
            spacing=self._extent.spacing,
            inks=style.ink,
            paper_color=style.paper.color,
            is_deep=self.is_deep,
            tolerance=self._tolerance,
            pixel=1 / min(self.size),
            sample_cache=self._sample_cache,
            orbit=self.recipe.camera.as_of(time).orbit,
            bleed=self._bleed,
            has_named_inks=bool(self.recipe.poster.inks),
            maps=self.recipe.sim.placed_maps(),
            page=self._page,
            millimeters=self.recipe.poster_millimeters,
            instant=time,
            loop_length=video.loop_length,
        )
        picture: list[Mark] = []
        framed: list[_Part] = []
        reserved: list[_Part] = []
        over: list[_Part] = []
        for name, layer in style.layers.items():
            runs = self._runs(name, moment, scene)
            if layer.is_on_the_page:
                over.append((layer, layer.draw_finished(scene)))
                self._check_type(name, over[-1][1], self._page)
            elif name in self._reserved_frames:
                histories = [(run.moment.history, run.ink) for run in runs if run.moment.history]
                own_view = replace(view, frame=self._reserved_frames[name])
                own_scene = replace(scene, view=own_view, histories=histories)
                reserved.append((layer, layer.draw_finished(own_scene)))
            else:
                framed.append((layer, _draw_runs(name, layer, runs, _bytes_of(picture))))
                picture += framed[-1][1]
                self._check_type(name, framed[-1][1], self._frame)
        has_reserved = any(marks for _, marks in reserved)
        if not self._has_warned and not has_reserved:
            lettered = [mark for _, marks in over for mark in marks]
            self._has_warned = warn_if_blank([*picture, *lettered], view.frame, time)
        for boundary in filter(
            None, (layer.cleared_area(scene) for layer in style.layers.values())
        ):
            window = self._page.outset(self._bleed)
            framed = [(layer, cut(marks, boundary, window)) for layer, marks in framed]
            picture = [mark for _, marks in framed for mark in marks]
        if layout or has_reserved:
            framed = framed if self.has_media else [(None, picture)]
            framed = [(layer, [Clipped(self._shown, marks)]) for layer, marks in framed]
        speed = video.clock.usual_speed
        plate = layout.marks(style.ink, time, moment.crossings, speed) if layout else []
        return self._on_paper(time, [*framed, *reserved, *over, (None, plate)])

    def _check_type(self, layer: str, marks: Sequence[Mark], frame: Box) -> None:
        if marks and layer not in self._checked_layers:
            self._checked_layers.add(layer)
            warn_if_type_is_cut(self.recipe, layer, marks, frame)

    def _shows(self, medium: Medium) -> bool:
        """A medium that only imitates a press has no place in what is sent to one."""
        return not (self.is_separated and medium.is_a_press)

    def _style(self, time: float) -> Style:
        style, named = self.recipe.style.as_of(time), self.recipe.poster.inks
        return (
            style.model_copy(update={"ink": style.ink.adopting(named.values())}) if named else style
        )

    def _on_paper(self, time: float, parts: Sequence[_Part]) -> list[Mark]:
        """The page's marks, from each layer's and last the plate's."""
        style, named = self._style(time), self.recipe.poster.inks
        is_flat = style.paper.transparent or self.is_separated
        field = paper_field(
            style.paper.flat() if is_flat else style.paper, self._page, self._surface
        )
        has_paper = self.has_media if self.is_separated else not self.has_alpha
        paper = [field] if has_paper else []
        if named and not self.is_separated:
            inks = InkSet(tuple(named), tuple(named.values()), self.ground(time))
            parts = [(layer, [recolored(mark, inks) for mark in marks]) for layer, marks in parts]
        if self.has_media and self._surface:
            own = ((style.medium_of(layer), marks) for layer, marks in parts)
            *layers, plate = (Pass(m if self._shows(m) else NoMedium(), marks) for m, marks in own)
            passes = in_passes(layers, plate)
            return [Printed(field if has_paper else None, self.ground(time), self._surface, passes)]
        return [*paper, *(mark for _, marks in parts for mark in marks)]

    def _lay_out_plate(self, plate: Plate, like: "Composer | None") -> None:
        hugs = self._extent.has_edge and self.recipe.camera.fit == "contain"
        aspect = self._extent.width / self._extent.height if hugs else None
        credit = colophon(self.recipe.table(), plate.colophon) if plate.colophon else ""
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
        for index, run in enumerate(moment.overlaid):
            share = index / max(len(moment.overlaid) - 1, 1)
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


def _bled(frame: Box, page: Box, bleed: float) -> Box:
    """A frame, grown by the bleed on each side where it reaches the edge of the page."""
    gaps = (
        frame.left,
        frame.top,
        page.width - frame.left - frame.width,
        page.height - frame.top - frame.height,
    )
    left, top, right, bottom = (bleed if gap < 1e-9 else 0.0 for gap in gaps)
    return Box(
        frame.left - left,
        frame.top - top,
        frame.width + (left + right),
        frame.height + (top + bottom),
    )


def _draw_runs(name: str, layer: Layer, runs: list[_Run], held: int) -> list[Mark]:
    """One layer's marks for each of its runs, on a page that holds so many bytes already."""
    marks: list[Mark] = []
    layer = layer.for_one_of(len(runs)) if len(runs) > 1 else layer
    for count, run in enumerate(runs, start=1):
        scene = replace(run.scene, past=run.moment.pasts.get(layer_key(name), ()))
        if before := run.moment.before_morph:
            past = before.pasts.get(layer_key(name), ())
            calm = replace(scene, snapshot=before.snapshot, past=past, instant=None)
            scene = replace(scene, before_morph=calm)
        marks += layer.draw_finished(scene)
        if count < len(runs):
            check_shared_budget(VALUES_KEY, held + _bytes_of(marks) * len(runs) // count)
    return marks


def _bytes_of(marks: list[Mark]) -> int:
    return sum(array.nbytes for mark in marks if isinstance(mark, Strokes) for array in mark[:5])


def _sample_cache(recipe: Recipe, size: Size) -> SharedCache | None:
    """A cache for what layers sample of the world, if only the camera moves."""
    camera, style = recipe.camera, recipe.style
    is_world_still = not (recipe.sim.is_animated or style.ink.is_animated)
    moves = camera.is_animated or camera.follow
    pixels = size.width * size.height
    capacity = max((layer.sample_cache_size(pixels) for layer in style.layers.values()), default=0)
    return SharedCache(capacity) if capacity and moves and is_world_still else None
