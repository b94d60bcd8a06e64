"""How the seconds of a film and those of its simulation go together."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from irongall.core.animation import Animated, Curve, Instant
from irongall.kernels.arrays import Floats

_TICK = 1 / 256  # Seconds of film, between the places where a changing speed is read.
_MOST_TICKS = 1 << 17
_SLOWEST = 1e-12  # A speed below it counts as a hold.


@dataclass(frozen=True)
class Clock:
    """A film's start and its speed, which may change with the seconds of film."""

    start: float = 0.0
    speed: float | Animated = 1.0
    duration: float = 10.0

    def time_at(self, film: float) -> float:
        """The simulated time after some seconds of film."""
        if not isinstance(self.speed, Animated):
            return self.start + film * self.speed
        tick, passed = self._passed
        place = min(max(math.floor(film / tick), 0), len(passed) - 1)
        within = film - place * tick
        return self.start + float(passed[place]) + within * self._speed_in(place, tick, within < 0)

    def instant_at(self, film: float) -> Instant:
        return Instant(self.time_at(film), film)

    def film_time(self, time: float) -> float:
        """The seconds of film at which a simulated time is first reached, or would be."""
        since = time - self.start
        if not isinstance(self.speed, Animated):
            return since / _moving(self.speed)
        tick, passed = self._passed
        place = max(int(np.searchsorted(passed, since)) - 1, 0)
        speed = self._speed_in(place, tick, since < 0)
        return place * tick + (since - float(passed[place])) / _moving(speed)

    @property
    def usual_speed(self) -> float:
        """Its mean speed, or 1 if it stands still."""
        if not isinstance(self.speed, Animated):
            return _moving(self.speed)
        return _moving((self.time_at(self.duration) - self.start) / self.duration)

    def table(self) -> dict[str, Any]:
        """All that decides `time_at`, as plain data."""
        speed = self.speed
        written = [speed.table(), *speed.timing()] if isinstance(speed, Animated) else speed
        return {"start": self.start, "speed": written}

    @functools.cached_property
    def _passed(self) -> tuple[float, Floats]:
        """A tick, and the simulated seconds before each, for as long as the speed changes."""
        span = self.speed.times[-1] if isinstance(self.speed, Curve) else self.duration
        tick = _TICK
        while span > _MOST_TICKS * tick:
            tick *= 2
        speeds = [self._speed_in(place, tick, False) for place in range(math.ceil(span / tick))]
        return tick, np.cumsum([0.0, *speeds]) * tick

    def _speed_in(self, place: int, tick: float, is_before: bool) -> float:
        assert isinstance(self.speed, Animated)
        film = 0.0 if is_before else (place + 0.5) * tick
        return float(self.speed.at(Instant(film, film)))


def _moving(speed: float) -> float:
    """A speed to divide by, which for a hold is 1."""
    return speed if speed > _SLOWEST else 1.0
