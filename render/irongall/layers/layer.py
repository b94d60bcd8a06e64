"""What every layer provides, and what it is given."""

import functools
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from inspect import get_annotations
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import PrivateAttr

from irongall.core.animation import Animated, Instant
from irongall.core.cache import SharedCache
from irongall.core.errors import Key, SettingError, suggest
from irongall.core.history import History
from irongall.core.log import logger
from irongall.core.marks import Mark, Strokes
from irongall.core.medium import Medium
from irongall.core.memory import Memory, PastStep
from irongall.core.orbit import USUAL_ORBIT, Orbit
from irongall.core.page import Box, Pair, View
from irongall.core.revisions import Revised
from irongall.core.settings import ReadFile, canonical, setting
from irongall.core.snapshot import Snapshot, State
from irongall.kernels.workers import Workers
from irongall.layers.inks import Inks
from irongall.layers.mapped.cutting import Boundary, cut
from irongall.layers.mapped.drives import DRIVES, ColorDrive, Drive
from irongall.layers.users_code import FILTERS, as_marks, check_arrays, check_count, filtered
from irongall.maps.placing import Maps, PlacedMap
from irongall.maps.reading import MapReader
from irongall.maps.uses import MapName, MapUse

# A sweep is drawn whole if its marks come to no more than so many runs at their limit. If they come
# to more, it is thinned to the second number.
_RUNS_THAT_FIT, _RUNS_THINNED = 12, 4
_SQUARE = Box(0, 0, 1, 1)


class Charted(NamedTuple):
    """The measures that a layer charts, and the time up to which it needs them."""

    measures: tuple[str, ...]  # if none, the system's own choice
    until: float


@dataclass(frozen=True)
class Scene:
    """All that a layer may know."""

    snapshot: Snapshot
    past: Sequence[PastStep]  # oldest first
    view: View
    spacing: float  # the usual gap between particles, in world units
    inks: Inks
    paper_color: str = "#ffffff"  # for solid bodies, which hide what is behind them
    is_deep: bool = False  # whether the artwork ever zooms in so far that float32 would show
    tolerance: float = 3e-5  # page units by which a chord may miss its curve
    pixel: float = 0.0  # in page units, only for keeping the same tone at every size
    sample_cache: SharedCache | None = None  # of the world, in a film where only the camera moves
    histories: Sequence[tuple[History, str | None]] = ()  # for charts; each with its run's own ink
    orbit: Orbit = USUAL_ORBIT  # for layers in perspective
    bleed: float = 0.0  # how far past its frame the picture is printed
    has_named_inks: bool = False  # whether the inks are real ones, which cannot be altered
    maps: Maps = field(default_factory=Maps)
    page: Box = _SQUARE  # of which the view's frame is a part
    millimeters: float = 297.0  # along the shorter side of the poster
    instant: Instant | None = None  # the snapshot's time, with its place in the film
    loop_length: float | None = None  # the seconds of film after which it repeats, if it does
    before_morph: "Scene | None" = None  # as it was when a morph began

    @property
    def time(self) -> float:
        """The time at which to read animated values."""
        return self.snapshot.time if self.instant is None else self.instant

    @property
    def morphed(self) -> float:
        """How far a loop's morph has come, from 0 to 1."""
        return self.instant.morph[1] if self.instant is not None and self.instant.morph else 0.0

    @property
    def film_time(self) -> float:
        return self.snapshot.time if self.instant is None else self.instant.film

    def read_map(self, use: MapUse) -> MapReader:
        """The map that one of a layer's keys names, as it lies on the page."""
        return MapReader(self.map_on_page(use.map), _as_ink=True)

    def map_on_page(self, name: str) -> PlacedMap:
        return self.maps.placed(name, self.time).on_page(self.view)


class Layer(Revised):
    """A table under `[style.layers]`, which turns a scene into marks.

    A layer is a pure function of the present and of a declared window of past steps, never of past
    frames. So a moment looks the same in a poster and in a film at any frame rate.
    """

    needs: ClassVar[tuple[str, ...]] = ()  # the arrays that it always reads
    needs_samplers: ClassVar[tuple[str, ...]] = ()  # and the samplers
    memory_settings: ClassVar[tuple[str, ...] | None] = None  # those that `remember` reads; or all

    is_map: ClassVar[bool] = False  # whether it simulates for each pixel, which is costly
    is_in_perspective: ClassVar[bool] = False  # whether the camera orbits it
    # If not, it is drawn once in a sweep, and stays when another drawing is picked.
    draws_the_system: ClassVar[bool] = True
    is_on_the_page: ClassVar[bool] = False  # over the picture and its frame, and not in the world
    mappable: ClassVar = DRIVES

    kind: str = setting("", "Which layer this is, if the table has another name.")
    medium: Medium | None = setting(None, "A medium of its own, in place of the style's.")
    inside: MapName | None = setting(None, "A map, within whose darker half it is kept.")
    outside: MapName | None = setting(None, "A map, out of whose darker half it is kept.")
    clearance: float = setting(
        0.0,
        "How far it is kept from the edges of those.",
        unit="thousandths of the page",
        ge=-200,
        le=200,
        usual=(0, 30),
    )
    filter: str | None = setting(None, "A plugin's function that changes its lines, by name.")

    _runs: int = PrivateAttr(1)  # that it is drawn for, in a sweep
    _drives: dict[str, Drive | ColorDrive] = PrivateAttr(default_factory=dict)  # by key

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        drives = {n: each for n, each in values.items() if isinstance(each, Drive | ColorDrive)}
        layer = super().from_values({n: v for n, v in values.items() if n not in drives}, read_file)
        for name, drive in drives.items():
            layer._drives[name] = drive.suited_to(name, cls.model_fields.get(name))
        if (wanted := layer.own_filter) and wanted not in FILTERS:
            cure = suggest(wanted, FILTERS) if FILTERS else "Give its file with --plugin."
            raise SettingError(("filter",), f'there is no filter called "{wanted}". {cure}')
        return layer

    def table(self) -> dict[str, Any]:
        return super().table() | {name: drive.table() for name, drive in self._drives.items()}

    def animations(self) -> dict[Key, Animated]:
        drives = self._drives.items()
        driven = {(name, *key): each for name, d in drives for key, each in d.animations().items()}
        return super().animations() | driven

    def named_maps(self) -> dict[Key, str]:
        driven: dict[Key, str] = {(name, "map"): each.map for name, each in self._drives.items()}
        return super().named_maps() | driven | {(k,): name for k, name in self._bounds().items()}

    def draw_finished(self, scene: Scene) -> list[Mark]:
        """What it draws, with the keys that all layers share applied."""
        drives = {name: each.as_of(scene.time) for name, each in self._drives.items()}
        fullest = {
            name: each.fullest
            for name, each in drives.items()
            if isinstance(each, Drive) and name in type(self).model_fields
        }
        drawn = (self.model_copy(update=fullest) if fullest else self).draw(scene)
        marks = as_marks(drawn, f"The draw method of the layer {self.kind}")
        if self.own_filter:
            marks = filtered(marks, self.own_filter, scene)
        window = scene.page.outset(scene.bleed)
        for name in filter(drives.__contains__, DRIVES):
            drive, source = drives[name], scene.map_on_page(drives[name].map)
            if isinstance(drive, ColorDrive):
                marks = drive.applied(marks, source, window, scene.inks, scene.paper_color)
            else:
                if name != "opacity" and marks and not any(isinstance(m, Strokes) for m in marks):
                    _warn_of_no_strokes(self.kind, name)
                marks = drive.applied(marks, source, window, name, fullest.get(name, 1.0))
        for key, name in self._bounds().items():
            clearance = self.clearance / 1000 if self._has_ours("clearance") else 0.0
            boundary = Boundary(scene.map_on_page(name).edges(), clearance, key == "inside")
            marks = cut(marks, boundary, window)
        return marks

    def shaded_in(self, inks: Sequence[str]) -> Self:
        """The layer in each of some inks by turns, the last where a map makes it widest.

        It stays as it is if its width follows no map, or if it has a color of its own.
        """
        width = self._drives.get("width")
        own = self.table() if width else {}
        is_plain = own.get("color") == own.get("color_by", "ink") == "ink"
        if not (isinstance(width, Drive) and is_plain):
            return self
        shaded = self.model_copy()
        shaded._drives = self._drives | {"color": ColorDrive.in_steps(width, inks)}
        return shaded

    def open_its_files(self) -> None:
        """Open any file that it needs, before the simulation begins. Raises SettingError."""

    def cleared_area(self, scene: Scene) -> Boundary | None:
        """What it keeps the picture's marks out of, if it is on the page."""
        return None

    def _bounds(self) -> dict[str, str]:
        names = {"inside": self.inside, "outside": self.outside}
        return {
            key: name for key, name in names.items() if self._has_ours(key) and name is not None
        }

    def _has_ours(self, key: str) -> bool:
        """Whether a key means what it does here. A plugin may have taken its name."""
        return _declarer(type(self), key) is Layer

    @property
    def own_medium(self) -> Medium | None:
        """Its medium, if it has one. A plugin's layer may have a key of that name for itself."""
        return self.medium if isinstance(self.medium, Medium) else None

    @property
    def own_filter(self) -> str | None:
        """The name of its filter, if it has one."""
        return canonical(self.filter) if self._has_ours("filter") and self.filter else None

    def check_arrays(self, arrays: State, counts: tuple[int, int]) -> None:
        """Raise WorkError if it is built in, and cannot read the arrays of a user's system.

        `counts` are of its particles now, and at first.
        """
        if self.is_built_in():
            check_arrays(arrays, (*self.needs, *self.chosen_arrays()), self.kind)
            if self.memory() and (any(counts) or self.needs):
                check_count(*counts, self.kind)

    def for_one_of(self, runs: int) -> Self:
        """The layer as it draws one of several runs, which share one budget."""
        shared = self.model_copy()
        shared._runs = runs
        return shared

    def share_of_budget(self, wanted: float) -> float:
        """The share of its limit on marks that one run may use, if it wants so much of that."""
        return 1.0 if min(wanted, 1) * self._runs <= _RUNS_THAT_FIT else _RUNS_THINNED / self._runs

    def chosen_arrays(self) -> dict[str, str]:
        """The arrays that it reads beyond its `needs`, each with the key that calls for it."""
        return {}

    def chosen_samplers(self) -> dict[str, str]:
        """The same for samplers."""
        return {}

    def pointed_at(self, point: Pair, view: View, orbit: Orbit, spacing: float) -> Pair | None:
        """The place in the world under a page point, in perspective; or None if there is none."""
        return None

    def memory(self) -> Memory | None:
        """The window of past steps that it draws from, or None if it needs only the present."""
        return None

    def sample_cache_size(self, pixels: int) -> int:
        """How many results it would keep in `Scene.sample_cache`, for frames of so many pixels."""
        return 0

    def charts(self, end: float) -> Charted | None:
        """What it needs of the whole run, in an artwork that ends at a time."""
        return None

    def divide(self, frame: Box, *, is_alone: bool) -> tuple[Box, Box] | None:
        """The part of the frame that it keeps to itself, and the rest; or None if it keeps none."""
        return None

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Any:
        """What to keep of a past step. The snapshot itself, unless less will do."""
        return snapshot

    def memory_key(self) -> str:
        """A key that is equal for layers which can share what `remember` kept."""
        table = self.table()
        if self.own_medium:
            del table["medium"]
        names = (
            table if self.memory_settings is None else ("kind", "revision", *self.memory_settings)
        )
        timing = [each.timing() for key, each in self.animations().items() if key[0] in names]
        return repr([self._runs, *(table.get(name) for name in names), *filter(None, timing)])

    @abstractmethod
    def draw(self, scene: Scene) -> list[Mark]: ...


@functools.cache  # So that a film says it once.
def _warn_of_no_strokes(kind: str, key: str) -> None:
    notice = "A map cannot change the %s of the layer %s, which draws no strokes. Try its opacity."
    logger.warning(notice, key, kind)


@functools.lru_cache(maxsize=512)
def _declarer(kind: type, key: str) -> type:
    return next(each for each in kind.__mro__ if key in get_annotations(each))
