"""Values that change with time, between keyframes."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from irongall.core import color
from irongall.kernels import exact


def smooth(share: float) -> float:
    """The smoothstep curve, which goes from 0 to 1, starting and ending at rest."""
    return share * share * (3 - 2 * share)


EASES: dict[str, Callable[[float], float]] = {
    "linear": lambda share: share,
    "smooth": smooth,
    "in": lambda share: share * share,
    "out": lambda share: share * (2 - share),
    "hold": lambda share: 0.0,
}


@dataclass(frozen=True)
class Curve:
    """Keyframes at rising times. The first value holds before them, and the last one after."""

    times: tuple[float, ...]
    values: tuple[Any, ...]
    ease: str = "linear"
    geometric: bool = False

    def at(self, time: float) -> Any:
        following = bisect_right(self.times, time)
        if following in (0, len(self.times)):
            return self.values[max(following - 1, 0)]
        begins, ends = self.times[following - 1 : following + 1]
        start, end = self.values[following - 1 : following + 1]
        share = EASES[self.ease]((time - begins) / (ends - begins))
        if self.geometric:
            return start * exact.exp(share * exact.log(end / start))
        return between(start, end, share)


def between(start: Any, end: Any, share: float) -> Any:
    """The number, point or color a share of the way from one to another."""
    if isinstance(start, str):
        return color.mix(start, end, share)
    if isinstance(start, tuple):
        return tuple(between(*ends, share) for ends in zip(start, end, strict=True))
    return start + (end - start) * share
