"""Where a finger is at any time, and how a pointer adds to its path."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, ClassVar

from pydantic import AfterValidator

from irongall.core.errors import SettingError
from irongall.core.page import Pair
from irongall.core.settings import MAX_TIME, Section, ShortForm, setting
from irongall.sims.touch import Touch

MAX_WAYPOINTS = 20_000
FARTHEST = 1e4  # Radii.
_LANDING = 0.25  # Seconds over which a fingertip spreads as it comes down, and shrinks as it lifts.
_LAG = 0.08  # Seconds by which it trails a pointer, so that a move changes only the future.

Waypoints = tuple[tuple[float, float, float], ...]


def _checked(path: Waypoints) -> Waypoints:
    if not 0 < len(path) <= MAX_WAYPOINTS:
        raise ValueError(f"must have from 1 to {MAX_WAYPOINTS:,} points, each [TIME, X, Y]")
    if path[0][0] < 0 or any(later[0] <= earlier[0] for earlier, later in pairwise(path)):
        raise ValueError("is out of order. Write [[TIME, X, Y], ...], with times that rise from 0")
    if any(time > MAX_TIME or max(abs(x), abs(y)) > FARTHEST for time, x, y in path):
        raise ValueError(f"goes too far. Keep within {FARTHEST:,.0f} radii and {MAX_TIME:,} s")
    return path


class Finger(Section):
    """One of `sim.fingers`, or for short its path: a disc that no link can cross."""

    short_form: ClassVar = ShortForm(list, "path")

    path: Annotated[Waypoints, AfterValidator(_checked)] = setting(
        ((0.0, 1.3, 0.0), (2.0, 0.9, 0.0)),
        "[[TIME, X, Y], ...]. It comes down at the first, and stays at the last.",
    )
    radius: float = setting(0.1, "Its size.", ge=0.005, le=10, fixed=True, usual=(0.02, 0.4))
    lift: float | None = setting(
        None, "When it is taken away, if ever.", unit="s", ge=0, le=MAX_TIME, fixed=True
    )

    def check(self) -> None:
        if self.lift is not None and self.lift < self.path[0][0]:
            raise SettingError(("lift",), "that is before the finger comes down. Raise it.")

    def disc(self, time: float) -> tuple[float, float, float]:
        """Its x, y and radius, which is 0 while it is off the table."""
        landed, lifted = (time - self.path[0][0]) / _LANDING, (time - self._lifts_at) / _LANDING
        pressure = max(min(landed, 1) - max(lifted, 0), 0)
        return *self._place(time), self.radius * pressure * pressure * (3 - 2 * pressure)

    def ends_at(self) -> float:
        """When it is lifted, or if it never is, when its path ends."""
        return self.path[-1][0] if self.lift is None else self.lift

    def diverges_from(self, other: "Finger | None") -> float:
        """The time until which it does just what another finger does, or what no finger does."""
        if other is None:
            return self.path[0][0]
        if (self.radius, self.path[0]) != (other.radius, other.path[0]):
            return min(self.path[0][0], other.path[0][0])
        lifts = math.inf if self.lift == other.lift else min(self._lifts_at, other._lifts_at)
        if self.path == other.path:
            return lifts
        pairs = enumerate(zip(self.path, other.path, strict=False))
        shorter = min(len(self.path), len(other.path))
        common = next((index for index, (mine, theirs) in pairs if mine != theirs), shorter)
        return min(lifts, self._departure_time(common - 1), other._departure_time(common - 1))

    @property
    def _lifts_at(self) -> float:
        return math.inf if self.lift is None else self.lift

    def _departure_time(self, waypoint: int) -> float:
        """When it first moves on from a waypoint."""
        legs = pairwise(self.path[waypoint:])
        return next((start[0] for start, end in legs if start[1:] != end[1:]), math.inf)

    def _place(self, time: float) -> Pair:
        passed = bisect_right(self.path, time, key=lambda waypoint: waypoint[0])
        if passed in (0, len(self.path)):
            return self.path[max(passed - 1, 0)][1:]
        (start, x, y), (end, next_x, next_y) = self.path[passed - 1 : passed + 1]
        share = (time - start) / (end - start)
        return x + share * (next_x - x), y + share * (next_y - y)


def path_after(touches: Sequence[Touch]) -> list[list[float]]:
    """The path of a finger that trails a pointer."""
    path = [list(touches[0])]
    for time, x, y in touches[1:]:
        if path[-1][0] < time:  # It has been waiting.
            path.append([time, *path[-1][1:]])
        path.append([round(time + _LAG, 9), x, y])
    return path
