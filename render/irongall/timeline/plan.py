"""What a timeline is to serve."""

from collections.abc import Callable, Collection, Mapping
from types import MappingProxyType
from typing import NamedTuple

from irongall.core.errors import Key
from irongall.core.memory import Observer
from irongall.core.snapshot import Threshold
from irongall.sims.system import System
from irongall.timeline.morph import Morph


class Plan(NamedTuple):
    """A run with the past that it must keep, and any named runs that go with it."""

    system: System
    seed: int
    observers: Mapping[Key, Observer] = MappingProxyType({})  # each by the key of its table
    thresholds: Collection[Threshold] = ()
    charted_until: float | None = None
    charted: Collection[str] = ()  # the measures to log, besides the system's own choice
    morph: Morph | None = None
    runs: Mapping[Key, "Plan"] = MappingProxyType({})  # a sweep's, or those of figures or shots
    # Which of those are wanted at a time, and the time of each.
    times: Callable[[float], Mapping[Key, float]] = lambda time: {}
    label: str = ""  # of a figure or a shot, for errors
    first_time: float | None = None  # of a shot, which is opened only when it is wanted

    @property
    def longest_memory(self) -> float:
        """The most seconds of the past that any observer uses."""
        windows = (each.memory() for each in self.observers.values())
        return max((each.seconds for each in windows if each), default=0.0)

    def has_physics_of(self, other: "Plan") -> bool:
        return (
            self.seed == other.seed and self.system.physics_table() == other.system.physics_table()
        )

    def without_morph(self) -> "Plan":
        runs = {name: each.without_morph() for name, each in self.runs.items()}
        return self._replace(morph=None, runs=runs)

    def also_serving(self, other: "Plan", within: Key) -> "Plan":
        """The plan with what another of the same physics wants. Its observers go under a key."""
        added = {(*within, *key): each for key, each in other.observers.items()}
        shared = {n: self.runs[n].also_serving(other.runs[n], within) for n in other.runs}
        return self._replace(
            observers={**self.observers, **added},
            thresholds={*self.thresholds, *other.thresholds},
            charted_until=self.charted_until or other.charted_until,
            charted=[*self.charted, *other.charted],
            runs={**self.runs, **shared},
        )
