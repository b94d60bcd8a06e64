"""What every layer provides, and what it is given."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import PrivateAttr

from irongall.core.cache import SharedCache
from irongall.core.history import History
from irongall.core.marks import Mark
from irongall.core.medium import Medium
from irongall.core.memory import Memory, PastStep
from irongall.core.orbit import USUAL_ORBIT, Orbit
from irongall.core.page import Box, Pair, View
from irongall.core.revisions import Revised
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels.workers import Workers
from irongall.layers.inks import Inks

# A sweep is drawn whole if its marks come to no more than so many runs at their limit. If they come
# to more, it is thinned to the second number.
_RUNS_THAT_FIT, _RUNS_THINNED = 12, 4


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
    sample_cache: SharedCache | None = None  # of the world, in a film where only the camera moves
    histories: Sequence[tuple[History, str | None]] = ()  # for charts; each with its run's own ink
    orbit: Orbit = USUAL_ORBIT  # for layers in perspective
    bleed: float = 0.0  # how far past its frame the picture is printed
    has_named_inks: bool = False  # whether the inks are real ones, which cannot be altered


class Layer(Revised):
    """A table under `[style.layers]`, which turns a scene into marks.

    A layer is a pure function of the present and of a declared window of past steps, never of past
    frames. So a moment looks the same in a poster and in a film at any frame rate.
    """

    needs: ClassVar[tuple[str, ...]]  # the arrays that it always reads
    needs_samplers: ClassVar[tuple[str, ...]] = ()  # and the samplers
    memory_settings: ClassVar[tuple[str, ...] | None] = None  # those that `remember` reads; or all

    is_map: ClassVar[bool] = False  # whether it simulates for each pixel, which is costly
    is_in_perspective: ClassVar[bool] = False  # whether the camera orbits it

    kind: str = setting("", "Which layer this is, if the table has another name.")
    medium: Medium | None = setting(None, "A medium of its own, in place of the style's.")

    _runs: int = PrivateAttr(1)  # that it is drawn for, in a sweep

    @property
    def own_medium(self) -> Medium | None:
        """Its medium, if it has one. A plugin's layer may have a key of that name for itself."""
        return self.medium if isinstance(self.medium, Medium) else None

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
        return repr([self._runs, *(table.get(name) for name in names)])

    @abstractmethod
    def draw(self, scene: Scene) -> list[Mark]: ...
