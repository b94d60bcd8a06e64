"""The tables of a recipe, apart from those that systems and layers declare."""

import math
from typing import Annotated, Literal

from irongall.core.errors import Key, SettingError, suggest
from irongall.core.history import MAX_CHARTED_STEPS
from irongall.core.orbit import HIGHEST, LOWEST, USUAL_ORBIT, Orbit
from irongall.core.page import Box, Extent, Size, View
from irongall.core.settings import IS_HIDDEN, Point, Section, setting
from irongall.layers.inks import Inks
from irongall.layers.layer import Charted, Layer
from irongall.layers.paper import Paper
from irongall.layers.plate.colophon import colophon
from irongall.layers.plate.plate import Plate
from irongall.paint.brushes import Painter
from irongall.recipe.poster import Poster
from irongall.recipe.sweeping import Sweep
from irongall.recipe.video import Video
from irongall.sims.system import System

FORMAT = 1
MAX_SEED = 2**63 - 1


class Style(Section):
    """The `[style]` table, once the styles that it names in `use` are merged in."""

    paper: Paper
    ink: Inks
    layers: dict[str, Layer]  # drawn in this order

    @property
    def has_map(self) -> bool:
        return any(layer.is_map for layer in self.layers.values())


class Camera(Section):
    """The `[camera]` table. By default it holds still on the extent that the system declares."""

    center: Point = setting((0.0, 0.0), "The world point in the middle of the picture.")
    zoom: float = setting(1.0, "Magnification.", ge=1e-3, le=1e30, geometric=True)
    rotate: float = setting(
        0.0, "Turns the picture anticlockwise.", unit="degrees", ge=-1e6, le=1e6
    )
    fit: Literal["contain", "cover"] = setting(
        "contain", "Show the whole extent, or fill the page."
    )
    follow: bool = setting(
        False, "Keep the subject in the middle; `center` is then counted from it."
    )
    follow_only: int | None = setting(None, "One member of it to follow, from 0.", ge=0, le=10**7)
    lag: float = setting(
        0.5, "How far it trails the subject, smoothly.", unit="s", ge=0.05, le=60, fixed=True
    )
    azimuth: float = setting(
        USUAL_ORBIT.azimuth,
        "In perspective: how far round the subject it stands, anticlockwise.",
        unit="degrees",
        ge=-1e6,
        le=1e6,
        usual=(-180, 180),
    )
    elevation: float = setting(
        USUAL_ORBIT.elevation,
        "In perspective: how steeply it looks down.",
        unit="degrees",
        ge=LOWEST,
        le=HIGHEST,
        usual=(LOWEST, HIGHEST),
    )
    distance: float = setting(
        USUAL_ORBIT.distance,
        "In perspective: nearer foreshortens more. The subject keeps its size.",
        unit="radii of the subject",
        ge=1.5,
        le=100,
        geometric=True,
        usual=(1.5, 12),
    )

    @property
    def orbit(self) -> Orbit:
        return Orbit(self.azimuth, self.elevation, self.distance, self.zoom)

    def view(self, extent: Extent, frame: Box) -> View:
        choose = min if self.fit == "contain" else max
        scale = self.zoom * choose(frame.width / extent.width, frame.height / extent.height)
        angle = math.radians(self.rotate)
        return View(frame, self.center, scale, (math.cos(angle), math.sin(angle)))


class Recipe(Section):
    """Everything that decides an artwork."""

    format: Annotated[int, IS_HIDDEN] = setting(FORMAT, "The edition of the recipe format.", ge=1)
    seed: Annotated[int, IS_HIDDEN] = setting(1, "Decides every random draw.", ge=0, le=MAX_SEED)
    painter: Painter = setting("ink", "What draws strokes; cairo is the slow reference.")
    sim: System
    style: Style
    camera: Camera
    plate: Plate | None = None
    sweep: Sweep | None = None
    video: Video
    poster: Poster

    def check(self) -> None:
        self._check_layers()
        if self.camera.follow and self.sim.subject not in self.sim.exports:
            problem = f"{self.sim.kind} is always kept in view, so there is nothing to follow."
            raise SettingError(("camera", "follow"), f"{problem} Take this out.")
        for index, note in enumerate(self.plate.notes if self.plate else ()):
            if note.when:
                self._check_measure(note.when, ("plate", "notes", index, "when"))
        for name, layer in self.style.layers.items():
            if charted := layer.charts(self.end):
                self._check_chart(charted, ("style", "layers", name))
        for name in self.sweep.layers if self.sweep else ():
            if name not in self.style.layers:
                problem = f"there is no layer {name}. {suggest(name, self.style.layers)}"
                raise SettingError(("sweep", "layers"), problem)
        if self.plate and self.plate.colophon:
            colophon(self.table(), self.plate.colophon)

    @property
    def end(self) -> float:
        return max(self.video.end, self.poster.at)

    @property
    def poster_size(self) -> Size:
        """Of the trimmed page."""
        return self.poster.pixels(self.sim.extent())

    def charted_until(self) -> float | None:
        charts = (layer.charts(self.end) for layer in self.style.layers.values())
        return max((each.until for each in charts if each), default=None)

    def _check_chart(self, charted: Charted, key: Key) -> None:
        if not self.sim.measure_names():
            raise SettingError(key, f"{self.sim.kind} has no measures to chart. Take this out.")
        for measure in charted.measures:
            self._check_measure(measure, (*key, "measures"))
        longest = MAX_CHARTED_STEPS / self.sim.steps_per_second
        if charted.until > longest:
            problem = f"a chart of {self.sim.kind} spans at most {longest:,.0f} s. Lower this."
            raise SettingError((*key, "until"), problem)

    def _check_measure(self, name: str, key: Key) -> None:
        if name not in self.sim.measure_names():
            cure = suggest(name, self.sim.measure_names())
            raise SettingError(key, f"{self.sim.kind} has no measure {name}. {cure}")

    def _check_layers(self) -> None:
        for name, layer in self.style.layers.items():
            if missing := self.sim.lacks(layer.needs):
                raise SettingError(
                    ("style", "layers", name),
                    f"{layer.kind} cannot draw {self.sim.kind}, a system that gives no "
                    f"{' or '.join(missing)}. Use a style such as {self.sim.drawing}.",
                )
            if missing := [each for each in layer.chosen_arrays() if each not in self.sim.exports]:
                raise SettingError(
                    ("style", "layers", name, "color_by"),
                    f"that needs each particle's {' and '.join(missing)}, which {self.sim.kind} "
                    'does not have. Choose another, such as "ink".',
                )
