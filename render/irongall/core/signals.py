"""Values that follow a wave or the soundtrack, which run in the film's own time."""

import functools
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from irongall.core.animation import Animated, Instant, between
from irongall.core.clock import Clock
from irongall.kernels import chance, exact
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel

Wave = Literal["sine", "triangle", "square", "saw", "noise"]

SIGNAL_FORMS = ("wave", "sound")  # The keys that say what a signal follows.
NOISE_TURNS = 512  # After which it repeats, outside a loop.
_SAMPLES = 1024  # In one period of a wave.
_NOISE_SAMPLES = 32
_LEFT = 0.1  # The share of a peak that is left an attack before it, or a release after it.


@dataclass(frozen=True, eq=False)
class Signal(Animated):
    """Evenly spaced shares from 0 to 1, laid over a range of values."""

    shares: Floats
    rate: float  # of them in a second of film
    offset: float  # the seconds of them before the film's first frame
    repeats: bool  # Otherwise it is 0 before and after them.
    range: tuple[Any, Any]
    geometric: bool
    clock: Clock
    loops: bool  # Past the end of a loop, it is as it was at the beginning.
    written: dict[str, Any]  # the table that reads back to it

    @property
    def first(self) -> Any:
        return self.at(self.clock.instant_at(0.0))

    @property
    def extremes(self) -> tuple[float, ...]:
        places = int(self.shares.argmin()), int(self.shares.argmax())
        seconds = (place / self.rate - self.offset for place in places)
        return tuple(Instant(self.clock.start + each, each) for each in seconds)

    def at(self, time: float) -> Any:
        film = time.film if isinstance(time, Instant) else self._film_time(time)
        # Rounded, so that a time which should fall on a sample is not just short of it.
        place = round((film + self.offset) * self.rate, 6)
        before = math.floor(place)
        first, second = self._share(before), self._share(before + 1)
        return between(*self.range, first + (second - first) * (place - before), self.geometric)

    def table(self) -> dict[str, Any]:
        return self.written

    def timing(self) -> list[Any]:
        return [self.rate, self.offset, self.clock.table(), self.loops and self.clock.duration]

    def _film_time(self, time: float) -> float:
        clock = self.clock
        if self.loops and clock.start < (end := clock.time_at(clock.duration)) <= time:
            time = clock.start + (time - clock.start) % (end - clock.start)
        return clock.film_time(time)

    def _share(self, index: int) -> float:
        is_within = self.repeats or 0 <= index < len(self.shares)
        return float(self.shares[index % len(self.shares)]) if is_within else 0.0


def is_signal(value: Any) -> bool:
    """Whether a written value is one. A table of layers may have one named "wave", but no range."""
    return (
        isinstance(value, dict) and "range" in value and any(form in value for form in SIGNAL_FORMS)
    )


@functools.cache
def one_period(wave: Wave) -> Floats:
    """Shares that begin at 0, and end where they began."""
    turn = np.arange(_SAMPLES) / _SAMPLES
    if wave == "sine":
        return (1 - exact.unit_vectors(2 * math.pi * turn)[:, 0]) / 2
    return {"triangle": 1 - np.abs(2 * turn - 1), "square": (turn >= 0.5) * 1.0, "saw": turn}[wave]


def smooth_noise(seed: int, purpose: str, turns: int) -> Floats:
    """Shares that turn so many times, at random heights, and end where they began."""
    heights = chance.uniform(seed, purpose, turns)
    share = np.arange(_NOISE_SAMPLES) / _NOISE_SAMPLES
    eased = share * share * (3 - 2 * share)
    return (heights[:, None] + (np.roll(heights, -1) - heights)[:, None] * eased).ravel()


def enveloped(
    shares: Floats, rate: float, attack: float, release: float, *, repeats: bool
) -> Floats:
    """Shares that die away after each peak, and rise ahead of it, so that no peak comes late."""
    if not (attack or release):
        return shares
    rising, falling = (
        exact.exp(exact.log(_LEFT) / (each * rate)) if each else 0.0 for each in (attack, release)
    )
    laps = 3 if repeats else 1
    longer = np.tile(shares, laps)
    both = np.maximum(_dying_away(longer, falling), _dying_away(longer[::-1].copy(), rising)[::-1])
    return both.reshape(laps, -1)[laps // 2].copy()


@kernel
def _dying_away(shares: Floats, kept: float) -> Floats:
    result, level = np.empty_like(shares), 0.0
    for i in range(len(shares)):
        level = max(shares[i], level * kept if level > 1e-9 else 0.0)
        result[i] = level
    return result
