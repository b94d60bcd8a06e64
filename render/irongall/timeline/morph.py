"""The end of a run, carried into the moments that came one loop earlier."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from irongall.core.animation import smooth
from irongall.core.snapshot import State, linearly
from irongall.kernels.arrays import Floats
from irongall.timeline.run import Run


class Morph(NamedTuple):
    """When a run turns into its own past, in simulated seconds."""

    begins: float
    ends: float
    period: float  # how much earlier that past is

    def share(self, time: float) -> float:
        return min(max((time - self.begins) / (self.ends - self.begins), 0.0), 1.0)


class Morphing:
    """Blends what a run shows with what a second run of the same system showed earlier.

    A `position` is a time in steps. Ask for them in rising order, after `pair`.
    """

    def __init__(self, morph: Morph, earlier: Run) -> None:
        self.morph, self.earlier, self._rate = morph, earlier, earlier.system.steps_per_second
        self.first_step = int(morph.begins * self._rate)
        self._blend: Callable[[State, State, float], State] | None = None

    def pair(self, arrays: State) -> None:
        """Decide which particle goes where, given what the run shows at `first_step`."""
        earlier = self.earlier.arrays(self.back(self.first_step))
        self._blend = self.earlier.system.morph_between(arrays, earlier)

    def arrays(self, own: State, position: float) -> State:
        share = self.morph.share(position / self._rate)
        if not (share and self._blend):
            return own
        return self._blend(own, self.earlier.arrays(self.back(position)), share)

    def samplers(self, own: Mapping[str, Any], position: float) -> Mapping[str, Any]:
        share, back = self.morph.share(position / self._rate), self.back(position)
        if not share:
            return own
        earlier = self.earlier.system.sample(self.earlier.state(int(back)), back / self._rate)
        return {name: _BlendedField(own[name], earlier[name], share) for name in own}

    def back(self, position: float) -> float:
        return max(round(position - self.morph.period * self._rate, 6), 0.0)


@dataclass(frozen=True, eq=False)
class _BlendedField:
    """A sampler that is a share of the way from one field to another."""

    first: Callable[[Floats], Floats]
    second: Callable[[Floats], Floats]
    share: float

    @property
    def is_headless(self) -> bool:
        return getattr(self.first, "is_headless", False)

    def __call__(self, points: Floats) -> Floats:
        return linearly(self.first(points), self.second(points), smooth(self.share))
