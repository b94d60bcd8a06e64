"""What every physical system provides."""

import math
from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import PrivateAttr

from irongall.core.errors import SettingError
from irongall.core.page import Extent
from irongall.core.revisions import Revised
from irongall.core.settings import Section, setting
from irongall.core.snapshot import Blend, Legend, State, Subject
from irongall.kernels.arrays import Floats
from irongall.kernels.device import Device
from irongall.kernels.workers import Workers
from irongall.maps.placing import Maps
from irongall.maps.reading import MapReader
from irongall.maps.uses import MapUse
from irongall.sims.morphing import Morpher
from irongall.sims.region import Region
from irongall.sims.touch import Edits, PointerUses, RecordedGesture, Touch


class System(Revised):
    """The `[sim]` table, with the physics as methods.

    A system holds no state of its own, and knows nothing of frames or pixels. Its arithmetic is
    + - * /, sqrt and `kernels.exact` alone, so that it gives the same bits everywhere.
    """

    steps_per_second: ClassVar[int]
    exports: ClassVar[Mapping[str, Blend]]  # the arrays that layers may read
    samplers: ClassVar[tuple[str, ...]] = ()  # the names that `sample` gives
    drawing: ClassVar[str] = "dots"  # the style that draws it when a recipe names none
    legends: ClassVar[Mapping[str, Legend]] = {}  # for measures whose names do not say it all
    charted: ClassVar[tuple[str, ...]] = ()  # the measures to chart, if not the first few
    results: ClassVar[tuple[str, ...]] = ()  # those that sum up a whole run, if not the charted
    main_keys: ClassVar[tuple[str, ...]] = ()  # the keys that the preview puts first
    followed: ClassVar[str] = "position"  # the array that a camera follows; blank if none
    pointer_uses: ClassVar[PointerUses] = PointerUses()
    uses_seed: ClassVar[bool] = True  # whether its defaults leave anything to chance
    timed_lists: ClassVar[tuple[str, ...]] = ()  # of tables that do nothing before their `time`
    has_map: ClassVar[bool] = False  # whether `map_at` gives anything

    kind: str = setting("", "Which system to simulate.")

    _maps: Maps = PrivateAttr(default_factory=Maps)

    @classmethod
    def drawing_for(cls, table: Mapping[str, Any]) -> str:
        """The style for a recipe that names none, given its `[sim]` as written."""
        return cls.drawing

    def lacks(self, arrays: Iterable[str], samplers: Iterable[str] = ()) -> list[str]:
        """The names of those arrays and samplers that it does not have."""
        missing = [name for name in arrays if name not in self.exports]
        return missing + [name for name in samplers if name not in self.samplers]

    @abstractmethod
    def extent(self) -> Extent:
        """What the camera shows by default."""

    def start_region(self) -> Region:
        """Where it starts, which is what a map is fitted to."""
        width, height, *_ = self.extent()
        return Region(width / 2, height / 2, is_round=False)

    def given_maps(self, maps: Maps) -> Self:
        """The system with the recipe's maps to read. Raises SettingError at one of its own keys."""
        if not self.is_built_in():
            _check_extent(self.extent())
        bound = self.model_copy()
        bound._maps = maps
        return bound

    def placed_maps(self) -> Maps:
        """The recipe's maps, as they lie in its world."""
        return self._maps.within(self.start_region())

    def read_map(self, use: MapUse, time: float = 0.0) -> MapReader:
        """The map that one of its keys names, as it lies in the world at a time."""
        return MapReader(self.placed_maps().placed(use.map, time), _as_ink=False)

    def physics_table(self) -> dict[str, Any]:
        """All that decides its states but the seed, as plain data."""
        maps = self._maps.some(self.named_maps().values())
        animations = (
            each for part in (self, *maps.values()) for each in part.animations().values()
        )
        return {
            "sim": self.table(),
            "maps": {name: each.table() for name, each in maps.items()},
            "timing": [timing for each in animations if (timing := each.timing())],
        }

    @abstractmethod
    def begin(self, seed: int, workers: Workers) -> State:
        """The state at step 0."""

    @abstractmethod
    def advance(self, state: State, step: int, workers: Workers) -> State:
        """The state at step + 1, in new arrays. Raises BlowUp if it cannot follow the motion."""

    @property
    def can_morph(self) -> bool:
        """Whether `morph_between` works. Its samplers must then all be fields of vectors."""
        return False

    def morph_between(self, first: State, second: State) -> Morpher:
        """What carries it from about some exported arrays to about some others, for a loop."""
        raise NotImplementedError

    def ends_at(self) -> float:
        """When its last planned event is over, so that by default none is cut off."""
        return 0.0

    def export(self, state: State) -> State:
        """The arrays named in `exports`."""
        return {name: state[name] for name in self.exports}

    def sample(self, state: State, time: float) -> Mapping[str, Any]:
        """The samplers at a time in or just after a state's step.

        A sampler is a picklable function through which a layer uses the physics without importing
        it. The layer that needs one says what it must do.
        """
        return {}

    def on_device(self, samplers: Mapping[str, Any], device: Device) -> Mapping[str, Any]:
        """Its samplers, with any that can doing their work on a device."""
        return samplers

    def subject(self, arrays: State) -> Subject:
        """The points that stand for it: by default its positions, or its first array like them."""
        for name in sorted(arrays, key=lambda name: name != "position"):
            rows = np.atleast_2d(arrays[name])
            if rows.ndim == 2 and len(rows) and rows.shape[1] >= 2:
                return Subject(rows[:, :2], is_loop=False)
        return Subject(np.empty((0, 2)), is_loop=False)

    def map_at(self, samplers: Mapping[str, Any], points: Floats, *, precise: bool) -> State:
        """Arrays with a row for each of (n, 2) points, which `data --size` adds to a snapshot."""
        return {}

    def measure_names(self) -> tuple[str, ...]:
        return ()

    def measure(self, state: State) -> dict[str, float | None]:
        """Single numbers that sum a state up, in the order of their names."""
        return {}

    def measure_some(self, state: State, names: Collection[str]) -> dict[str, float | None]:
        """At least the named measures. A system overrides this if some others are costly."""
        return self.measure(state)

    def quote(self, names: Iterable[str]) -> str:
        """Some of its keys with their values, for a message that says what to change."""
        return " or ".join(f"sim.{name} (now {getattr(self, name):g})" for name in names)

    def legend(self, name: str) -> Legend:
        return self.legends.get(name, Legend(name.replace("_", " ")))

    def charted_names(self) -> tuple[str, ...]:
        return self.charted or self.measure_names()[:4]

    def result_names(self) -> tuple[str, ...]:
        return self.results or self.charted_names()

    def warnings(self, state: State) -> Iterable[str]:
        """Reasons to doubt the run so far. Each is told once. It is asked at every step."""
        return ()

    def clicked(self, touch: Touch) -> Edits:
        """What a click adds to the recipe, if `pointer_uses` names one."""
        return {}

    def dragged(self, touches: Sequence[Touch], *, is_over: bool) -> Edits:
        """What a whole drag so far adds to the recipe, if `pointer_uses` names one.

        It is asked of the system as it was before the drag, again each time that the drag grows.
        """
        return {}

    def recorded_gesture(self) -> RecordedGesture | None:
        """The gesture that the preview offers to keep, if there is one."""
        return None

    def shares_steps_with(self, other: "System") -> float:
        """The last step at which both surely have the same state; -1 if none.

        A system that is dragged overrides this, or each move would replay it from the start.
        """
        if type(self) is not type(other):
            return -1
        lists = {name: getattr(other, name) for name in type(self).timed_lists}
        if self.model_copy(update=lists).physics_table() != other.physics_table():
            return -1
        pairs = (pair for name in lists for pair in zip_longest(getattr(self, name), lists[name]))
        unlike = (pair for pair in pairs if not all(pair) or _timed(pair[0]) != _timed(pair[1]))
        first = min((each.time for pair in unlike for each in pair if each), default=None)
        return math.inf if first is None else math.floor(first * self.steps_per_second) - 1


def _timed(section: Section) -> list[Any]:
    """All that decides a section's values at any time."""
    return [section.table(), *(each.timing() for each in section.animations().values())]


def _check_extent(extent: object) -> None:
    if not (isinstance(extent, Extent) and all(0 < each < math.inf for each in extent[:3])):
        cure = "Return plugin.Extent(width, height, spacing), with each of those above 0."
        raise SettingError(("kind",), f"the extent of this system is {extent!r:.60}. {cure}")
