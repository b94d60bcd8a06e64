"""Values that change with time, and the simplest of them: keyframes."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from irongall.core import color
from irongall.kernels import exact


def smooth(share: float) -> float:
    """The smoothstep curve, which goes from 0 to 1, starting and ending at rest."""
    return share * share * (3 - 2 * share)


def eased(passed: float, span: float) -> float:
    """A share that rises smoothly from 0 to 1 over a span. With no span, it is always 1."""
    return smooth(min(max(passed / span, 0.0), 1.0)) if span else 1.0


EASES: dict[str, Callable[[float], float]] = {
    "linear": lambda share: share,
    "smooth": smooth,
    "in": lambda share: share * share,
    "out": lambda share: share * (2 - share),
    "hold": lambda share: 0.0,
}


class Instant(float):
    """A simulated time that knows its place in the film, which goes on while the other is held."""

    film: float  # seconds since the first frame
    morph: tuple[float, float] | None  # an earlier time that it is turning into, and by what share

    def __new__(cls, time: float, film: float, morph: tuple[float, float] | None = None) -> Self:
        instant = super().__new__(cls, time)
        instant.film, instant.morph = film, morph
        return instant

    def __reduce__(self) -> tuple[Any, ...]:
        return Instant, (float(self), self.film, self.morph)


class Animated(ABC):
    """A number, a point or a color that changes with time."""

    @abstractmethod
    def at(self, time: float) -> Any:
        """Its value at a simulated time, which may be an `Instant`."""

    @property
    @abstractmethod
    def first(self) -> Any:
        """A value that stands for it where there is no time."""

    @property
    @abstractmethod
    def extremes(self) -> tuple[float, ...]:
        """Some times, among which it takes its least and its greatest values."""

    @abstractmethod
    def table(self) -> dict[str, Any]:
        """How it is written."""

    def timing(self) -> list[Any]:
        """What else decides its value at a simulated time, as plain data."""
        return []


@dataclass(frozen=True)
class Curve(Animated):
    """Keyframes at rising times. The first value holds before them, and the last one after."""

    times: tuple[float, ...]
    values: tuple[Any, ...]
    ease: str = "linear"
    geometric: bool = False

    @property
    def first(self) -> Any:
        return self.values[0]

    @property
    def extremes(self) -> tuple[float, ...]:
        return self.times

    def table(self) -> dict[str, Any]:
        return {"keys": tuple(zip(self.times, self.values, strict=True)), "ease": self.ease}

    def at(self, time: float) -> Any:
        if isinstance(time, Instant) and time.morph:
            earlier, share = time.morph
            return between(self.at(float(time)), self.at(earlier), share, self.geometric)
        following = bisect_right(self.times, time)
        if following in (0, len(self.times)):
            return self.values[max(following - 1, 0)]
        begins, ends = self.times[following - 1 : following + 1]
        start, end = self.values[following - 1 : following + 1]
        share = EASES[self.ease]((time - begins) / (ends - begins))
        return between(start, end, share, self.geometric)


def between(start: Any, end: Any, share: float, geometric: bool = False) -> Any:
    """The number, point or color a share of the way from one to another, by steps or by ratios."""
    if geometric:
        return start * exact.exp(share * exact.log(end / start))
    if isinstance(start, str):
        return color.mix(start, end, share)
    if isinstance(start, tuple):
        return tuple(between(*ends, share) for ends in zip(start, end, strict=True))
    return start + (end - start) * share
