"""The tables of a recipe, apart from those that systems and layers declare."""

import math
from fractions import Fraction
from typing import Literal

from irongall.core.errors import Key, SettingError, suggest
from irongall.core.history import MAX_CHARTED_STEPS
from irongall.core.orbit import HIGHEST, LOWEST, USUAL_ORBIT, Orbit
from irongall.core.page import Box, Extent, Size, View
from irongall.core.settings import MAX_TIME, Point, Section, setting
from irongall.layers.inks import Inks
from irongall.layers.layer import Layer
from irongall.layers.paper import Paper
from irongall.layers.plate.colophon import colophon
from irongall.layers.plate.plate import Plate
from irongall.paint.raster import Painter
from irongall.recipe.sizes import PaperName, PixelSize, paper_pixels
from irongall.recipe.sweeping import Sweep
from irongall.sims.system import System

FORMAT = 1
MAX_SEED = 2**63 - 1
MAX_FRAMES = 1_000_000
MAX_VIDEO_SIDE = 8192
MAX_POSTER_SIDE = 100_000
MAX_POSTER_PIXELS = 4_000_000_000


class Style(Section):
    """The `[style]` table, once the styles that it names in `use` are merged in."""

    paper: Paper
    ink: Inks
    layers: dict[str, Layer]  # drawn in this order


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


class Video(Section):
    """The `[video]` table."""

    size: PixelSize = setting(Size(1920, 1080), "Width and height; both even.", unit="pixels")
    fps: float = setting(30.0, "Frames per second.", ge=0.1, le=1000, fixed=True)
    start: float = setting(
        0.0, "The simulated time of the first frame.", unit="s", ge=0, le=MAX_TIME, fixed=True
    )
    duration: float = setting(10.0, "The film's length.", unit="s", gt=0, le=MAX_TIME, fixed=True)
    speed: float = setting(
        1.0, "Simulated seconds per second of film.", ge=1e-4, le=1000, fixed=True
    )

    def check(self) -> None:
        width, height = self.size
        if max(self.size) > MAX_VIDEO_SIDE:
            problem = f"{width}x{height} is too large. Use at most {MAX_VIDEO_SIDE} pixels a side."
            raise SettingError(("size",), problem)
        if width % 2 or height % 2:
            even = f"{width + width % 2}x{height + height % 2}"
            problem = f"{width}x{height} has an odd side, and H.264 needs even ones. Use {even}."
            raise SettingError(("size",), problem)
        if self.frame_count > MAX_FRAMES:
            problem = f"that makes {self.frame_count:,} frames, and the limit is {MAX_FRAMES:,}"
            raise SettingError(("duration",), f"{problem}. Lower it or video.fps.")
        if self.end > MAX_TIME:
            problem = f"the film would end after {MAX_TIME:,} s of simulated time"
            raise SettingError(("duration",), f"{problem}. Lower it, video.start or video.speed.")

    @property
    def rate(self) -> Fraction:
        return Fraction(self.fps).limit_denominator(1001)

    @property
    def frame_count(self) -> int:
        return max(math.floor(self.duration * self.rate + 0.5), 1)

    @property
    def end(self) -> float:
        return self.start + self.duration * self.speed

    def time_of(self, frame: int) -> float:
        return self.start + float(frame / self.rate) * self.speed


class Poster(Section):
    """The `[poster]` table."""

    at: float = setting(4.0, "The moment to draw.", unit="s", ge=0, le=MAX_TIME, fixed=True)
    paper: PaperName = setting("A3", "A0 to A6, Letter or Tabloid.")
    orientation: Literal["auto", "portrait", "landscape"] = setting(
        "auto", 'How the paper lies; "auto" follows the subject.'
    )
    dpi: float = setting(300.0, "Pixels per inch.", ge=1, le=10_000, fixed=True)
    size: PixelSize | None = setting(None, "Width and height, in place of `paper`.", unit="pixels")

    def check(self) -> None:
        width, height = self.size or paper_pixels(self.paper, self.dpi, landscape=False)
        if max(width, height) > MAX_POSTER_SIDE or width * height > MAX_POSTER_PIXELS:
            raise SettingError(
                ("size" if self.size else "dpi",),
                f"{width}x{height} pixels is past the limit of {MAX_POSTER_SIDE:,} a side and "
                f"{MAX_POSTER_PIXELS:,} in all. Lower it.",
            )

    def pixels(self, extent: Extent) -> Size:
        wide = extent.width > extent.height
        landscape = wide if self.orientation == "auto" else self.orientation == "landscape"
        if self.size and self.orientation != "auto":
            return Size(*sorted(self.size, reverse=landscape))
        return self.size or paper_pixels(self.paper, self.dpi, landscape=landscape)


class Recipe(Section):
    """Everything that decides an artwork."""

    format: int = setting(FORMAT, "The edition of the recipe format.", ge=1)
    seed: int = setting(1, "Decides every random draw.", ge=0, le=MAX_SEED)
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
        for index, note in enumerate(self.plate.notes if self.plate else ()):
            if note.when:
                self._check_measure(note.when, ("plate", "notes", index, "when"))
        for name, layer in self.style.layers.items():
            measures, until = layer.charts(self.end) or ((), 0)
            for measure in measures:
                self._check_measure(measure, ("style", "layers", name, "measures"))
            if until > (most := MAX_CHARTED_STEPS / self.sim.steps_per_second):
                problem = f"a chart of {self.sim.kind} spans at most {most:,.0f} s. Lower this."
                raise SettingError(("style", "layers", name, "until"), problem)
        for name in self.sweep.layers if self.sweep else ():
            if name not in self.style.layers:
                problem = f"there is no layer {name}. {suggest(name, self.style.layers)}"
                raise SettingError(("sweep", "layers"), problem)
        if self.plate and self.plate.colophon:
            colophon(self.table(), self.plate.colophon)

    @property
    def end(self) -> float:
        return max(self.video.end, self.poster.at)

    def charted_until(self) -> float | None:
        charts = (layer.charts(self.end) for layer in self.style.layers.values())
        return max((each[1] for each in charts if each), default=None)

    def _check_measure(self, name: str, key: Key) -> None:
        if name not in self.sim.measure_names():
            cure = suggest(name, self.sim.measure_names())
            raise SettingError(key, f"{self.sim.kind} has no measure {name}. {cure}")

    def _check_layers(self) -> None:
        for name, layer in self.style.layers.items():
            if missing := self.sim.lacks(layer.needs):
                raise SettingError(
                    ("style", "layers", name),
                    f"{layer.kind} draws from {' and '.join(missing)}, which {self.sim.kind} does "
                    f"not have. Use a style that suits it, such as {self.sim.drawing}.",
                )
            if missing := [each for each in layer.chosen_arrays() if each not in self.sim.exports]:
                raise SettingError(
                    ("style", "layers", name, "color_by"),
                    f"that needs each particle's {' and '.join(missing)}, which {self.sim.kind} "
                    'does not have. Choose another, such as "ink".',
                )
