"""The hands that carry magnets over the sheet. Each says where its magnet is at a time."""

import math
from abc import abstractmethod
from bisect import bisect_right
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from irongall.core.errors import SettingError
from irongall.core.settings import IS_FILE, MAX_TIME, Point, ReadFile, Section, rivals, setting
from irongall.imports.handwriting import trace_word
from irongall.kernels.exact import cos_sin
from irongall.sims.filings.gesture import Gesture, Handover, Pose, divergence_time, guided
from irongall.sims.filings.route import Points, route_of

SheetSize = tuple[float, float]  # width and height

MAX_WAYPOINTS = 5000

_PEN_COVER = 0.3  # A pen's radius times its path's length, as a share of the drawing's box.
_PEN_PACE = 24.0  # Radii a second, at most. Much faster, and the line breaks into dots.
_PEN_DARKNESS = 1.9  # The magnetization that one pass would give at full influence.


class Hand(Section):
    """One of `sim.magnets`. Its kind follows from its keys, if it is not given."""

    kind: str = setting("", "How the magnet moves.")
    at: Point = setting((0.0, 0.0), "Its place, or the middle of its path.")
    angle: float = setting(
        0.0, "Where its north pole points, or first points.", unit="degrees", ge=-1e6, le=1e6
    )
    follows: bool = setting(True, "Whether its axis swings toward the way that it travels.")
    strength: float = setting(
        1.0, "Scales `sim.strength`. Negative swaps the poles.", ge=-1000, le=1000
    )
    scale: float = setting(1.0, "Scales `pole_separation` and `chain_radius`.", ge=0.01, le=100)
    pressure: float = setting(1.0, "Scales how fast it magnetizes.", ge=0, le=1000)
    gesture: Gesture = setting((), "Where a pointer took it, as [time, x, y] on the sheet.")
    handover: Handover = setting(
        "stay",
        "After a gesture it resumes its path, or stays; or the gesture is its only path.",
    )

    @classmethod
    def longhand(cls, written: Any) -> Any:
        if not isinstance(written, dict) or "kind" in written:
            return written
        matching = (kind for kind, keys in _KEYS_BY_KIND.items() if keys & written.keys())
        return {"kind": next(matching, "lissajous")} | written

    def place(self, time: float, sheet: SheetSize) -> Pose:
        """The magnet's pose on the sheet, with any gesture followed."""
        x, y, contact = self.pose(time, sheet)
        own = Pose(x + self.at[0], y + self.at[1], contact)
        return guided(own, self.gesture, self.handover, time) if self.gesture else own

    def diverges_from(self, other: "Hand") -> float:
        """When it first moves unlike a hand that differs only in gesture and handover."""
        if self.handover == other.handover and self.gesture[:1] == other.gesture[:1]:
            return divergence_time(self.gesture, other.gesture)
        if "only" in (self.handover, other.handover):
            return 0.0
        return min(divergence_time(hand.gesture, ()) for hand in (self, other))

    @abstractmethod
    def pose(self, time: float, sheet: SheetSize) -> Pose:
        """The magnet's pose on its own path, measured from `at`."""

    def ends_at(self) -> float:
        """When its path is done; 0 if it has no end."""
        return 0.0

    def fitted(self, sheet: SheetSize, chain_radius: float) -> Self:
        """This hand with the defaults that depend on the sheet filled in."""
        return self


class Still(Hand):
    """Lies where it is put, though `at` and `angle` can be animated."""

    follows: bool = setting(False, "Whether its axis swings toward the way that it travels.")

    def pose(self, time: float, sheet: SheetSize) -> Pose:
        return Pose(0.0, 0.0)


class Lissajous(Hand):
    """Swings across and up the sheet at two frequencies."""

    swings: Point = setting((3.0, 2.0), "Swings across, and up, in one period.", fixed=True)
    period: float = setting(
        32.0, "The time of the whole figure.", unit="s", ge=0.1, le=MAX_TIME, fixed=True
    )
    phase: float = setting(
        0.0, "The head start of the swing across.", unit="degrees", ge=-1e6, le=1e6
    )
    reach: float = setting(0.66, "The share of the sheet that it spans.", ge=0, le=10)

    def pose(self, time: float, sheet: SheetSize) -> Pose:
        turns_x, turns_y = (swings * time / self.period for swings in self.swings)
        _, across = cos_sin(2 * math.pi * ((turns_x + self.phase / 360) % 1))
        _, up = cos_sin(2 * math.pi * (turns_y % 1))
        return Pose(across * self.reach * sheet[0] / 2, up * self.reach * sheet[1] / 2)


class Waypoint(Section):
    """One of `waypoints`; or for short, [time, x, y] or [time, x, y, pause]."""

    time: float = setting(0.0, "When the magnet arrives.", unit="s", ge=0, le=MAX_TIME, fixed=True)
    at: Point = setting((0.0, 0.0), "Where.", fixed=True)
    pause: float = setting(0.0, "How long it rests there.", unit="s", ge=0, le=MAX_TIME, fixed=True)

    @classmethod
    def longhand(cls, written: Any) -> Any:
        if isinstance(written, list) and len(written) in (3, 4):
            return {"time": written[0], "at": written[1:3], "pause": [*written, 0][3]}
        if not isinstance(written, dict):
            raise SettingError((), "write a waypoint as [TIME, X, Y] or [TIME, X, Y, PAUSE].")
        return written

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"time": previous.time + previous.pause + 2} if previous else {}


class Waypoints(Hand):
    """Sweeps smoothly through timed places, and eases to rest at pauses and at both ends."""

    waypoints: tuple[Waypoint, ...] = setting(
        (), "Tables as below, in order.", max_length=MAX_WAYPOINTS
    )

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"waypoints": [[0, -0.8, -0.4], [2, 0, 0.4], [4, 0.8, -0.4]]}

    def check(self) -> None:
        if not self.waypoints:
            raise SettingError(("waypoints",), "there are none. Write [[TIME, X, Y], ...].")
        for index, earlier in enumerate(self.waypoints[:-1]):
            leaves = earlier.time + earlier.pause
            if self.waypoints[index + 1].time <= leaves:
                problem = f"the magnet leaves the one before at {leaves:g} s. Make this time later."
                raise SettingError(("waypoints", index + 1), problem)

    def pose(self, time: float, sheet: SheetSize) -> Pose:
        following = bisect_right(self.waypoints, time, key=lambda waypoint: waypoint.time)
        if following in (0, len(self.waypoints)):
            return Pose(*self.waypoints[max(following - 1, 0)].at)
        start, end = self.waypoints[following - 1 : following + 1]
        duration = end.time - start.time - start.pause
        t = max(time - start.time - start.pause, 0) / duration
        # A cubic Hermite curve.
        x, y = (
            start.at[axis]
            + t * t * (3 - 2 * t) * (end.at[axis] - start.at[axis])
            + duration * t * (1 - t) * (1 - t) * self._velocity(following - 1, axis)
            - duration * t * t * (1 - t) * self._velocity(following, axis)
            for axis in range(2)
        )
        return Pose(x, y)

    def ends_at(self) -> float:
        return self.waypoints[-1].time

    def _velocity(self, index: int, axis: int) -> float:
        if index in (0, len(self.waypoints) - 1) or self.waypoints[index].pause:
            return 0.0
        before, after = self.waypoints[index - 1], self.waypoints[index + 1]
        return (after.at[axis] - before.at[axis]) / (after.time - before.time - before.pause)


class Path(Hand):
    """Draws a word or an SVG at an even pace, lifting between strokes and at the end."""

    displaces: ClassVar = rivals("word", "svg", "points")

    word: Annotated[str, Field(coerce_numbers_to_str=True, max_length=200)] | None = setting(
        None, "Text to write in a joined hand."
    )
    svg: Annotated[str | None, IS_FILE] = setting(
        None, 'An SVG file, or path data such as "M 0 0 L 5 5".'
    )
    reach: float = setting(0.8, "The share of the sheet that it fits in.", gt=0, le=10, fixed=True)
    time: float = setting(0.0, "When it begins.", unit="s", ge=0, le=MAX_TIME, fixed=True)
    duration: float = setting(
        8.0,
        "How long it takes; longer, for a fine drawing.",
        unit="s",
        ge=0.01,
        le=MAX_TIME,
        fixed=True,
    )
    points: Points = setting((), "The strokes, as x, y, x, y ... A word or an SVG becomes these.")

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        """Make the hand, with any word or SVG turned into points.

        A resolved recipe keeps only the points, so it needs neither the file nor the font.
        """
        values = dict(values)
        word, svg = values.pop("word", None), values.pop("svg", None)
        if word is not None and svg is not None:
            raise SettingError(("svg",), "a hand draws a word or an SVG, not both. Add a magnet.")
        if word is not None:
            values["points"] = trace_word(word)
        elif svg is not None:
            from irongall.imports.svg.tracing import trace_svg  # Slow to import, and seldom needed.

            values["points"] = trace_svg(svg, read_file)
        return super().from_values(values, read_file)

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"word": "Iron"}

    def check(self) -> None:
        if not self.points:
            raise SettingError((), 'there is nothing to draw. Give it word = "..." or svg = "...".')

    def pose(self, time: float, sheet: SheetSize) -> Pose:
        x, y, is_down = route_of(self.points).at((time - self.time) / self.duration)
        return Pose(x * self._size(sheet), y * self._size(sheet), float(is_down))

    def ends_at(self) -> float:
        return self.time + self.duration

    def fitted(self, sheet: SheetSize, chain_radius: float) -> Self:
        """This hand with a `scale`, `duration` and `pressure` to suit its drawing, if unset."""
        route, size = route_of(self.points), self._size(sheet)
        length, chain_radius = route.length * size, max(chain_radius, 1e-3)
        radius = _PEN_COVER * route.width * route.height * size * size / length
        radius = min(max(radius, min(sheet) / 200), min(sheet) / 25) if radius else min(sheet) / 25
        fitted: dict[str, float] = {}

        def fit(name: str, wanted: float, least: float, most: float) -> float:
            if name not in self.model_fields_set:
                fitted[name] = float(f"{min(max(wanted, least), most):.2g}")
            return fitted.get(name, getattr(self, name))

        radius = chain_radius * fit("scale", radius / chain_radius, 0.01, 100)
        duration = fit("duration", length / radius / _PEN_PACE, self.duration, 60)
        fit("pressure", _PEN_DARKNESS * length / duration / radius, 1, 1000)
        return self.model_copy(update=fitted)

    def _size(self, sheet: SheetSize) -> float:
        route = route_of(self.points)
        return self.reach / max(route.width / sheet[0], route.height / sheet[1], 1e-9)


HANDS: dict[str, type[Hand]] = {
    "lissajous": Lissajous,
    "still": Still,
    "waypoints": Waypoints,
    "path": Path,
}
Hand.classes_by_kind = HANDS
_KEYS_BY_KIND = {
    "path": {"word", "svg", "points"},
    "waypoints": {"waypoints"},
    "lissajous": {"swings", "period", "phase", "reach"},
    "still": {"at"},
}
