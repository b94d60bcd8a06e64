"""The filings' parameters and their step."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from irongall.core.errors import Key, SettingError
from irongall.core.page import Extent
from irongall.core.settings import ReadFile, setting
from irongall.core.snapshot import State, as_direction, linearly, stepwise
from irongall.imports.pen_strokes import MAX_POINTS
from irongall.kernels import chance, exact
from irongall.kernels.arrays import Floats
from irongall.kernels.lanes import table
from irongall.kernels.quadtree import CHUNK
from irongall.kernels.workers import Workers
from irongall.maps.edges import distances
from irongall.maps.uses import MapName
from irongall.sims.filings.chains import creep
from irongall.sims.filings.field import BarField
from irongall.sims.filings.flow import ambient_flow
from irongall.sims.filings.gesture import Pose, spliced
from irongall.sims.filings.hands import MAX_WAYPOINTS, Hand, Lissajous, Path, Waypoints
from irongall.sims.filings.morphing import SheetMorph
from irongall.sims.filings.turning import (
    ALONG_X,
    ALONG_Y,
    INFLUENCE,
    MAGNETIZATION,
    Bars,
    Rates,
    X,
    Y,
    lean,
    relax,
    turn,
)
from irongall.sims.lattice import Lattice
from irongall.sims.morphing import Morpher
from irongall.sims.shaping.keys import (
    Guide,
    HuggedObstacle,
    density_setting,
    guide_setting,
    obstacles_setting,
    shape_setting,
)
from irongall.sims.shaping.system import Steered
from irongall.sims.system import System
from irongall.sims.touch import Edits, PointerUses, RecordedGesture, Touch

MAX_COUNT = 10_000_000
MAX_MAGNETS = 64

_LEAST_SIDE = 0.01
_FIRST_MAGNET: Key = ("sim", "magnets", 0)
_MAGNETIZED = 0.1  # From this magnetization on, a filing counts as magnetized.
_SPACINGS_PER_PEN, _MOST_FOR_A_PEN = 6.0, 400_000  # Coarser filings blur a line away.
_FLOW_PERIOD = 60.0  # Seconds.
_CREEP_RATE = 12.0  # Per second.
_CREEP_STEPS = 2  # Creeping is slow, and costs more than turning, so it takes longer steps.
_LIFT_RATE = 40.0  # Per second, at which a lifted magnet's field dies away, or returns.


class Filings(Steered):
    """Iron filings on a sheet, which turn under magnets and stay dark where one lingered."""

    steps_per_second: ClassVar = 60
    drawing: ClassVar[str] = "filings"
    main_keys: ClassVar = ("count", "strength", "chain_radius", "memory_rate")
    turning: ClassVar = staticmethod(turn)
    samplers: ClassVar = ("field",)
    pointer_uses: ClassVar = PointerUses(drag="Drag to carry the magnet", tool="Magnet")
    displaces: ClassVar = {"width": ("shape",), "height": ("shape",)}
    followed: ClassVar = "poles"
    exports: ClassVar = {
        "position": stepwise,
        "direction": as_direction,
        "magnetization": linearly,
        "influence": linearly,
        "chain_offset": linearly,
        "poles": linearly,
        "contact": linearly,
    }

    count: int = setting(
        30_000, "How many filings. More are finer; a fine pen raises it.", ge=1, le=MAX_COUNT
    )
    width: float = setting(3.0, "The sheet's width.", ge=_LEAST_SIDE, le=1000, fixed=True)
    height: float = setting(2.2, "The sheet's height.", ge=_LEAST_SIDE, le=1000, fixed=True)
    strength: float = setting(8.0, "How far a magnet's influence spreads.", ge=0, le=1e6)
    pole_separation: float = setting(0.42, "The length of a magnet.", ge=1e-3, le=1000)
    chain_radius: float = setting(
        0.42, "How far from a hand filings are magnetized.", ge=0, le=1000
    )
    memory_rate: float = setting(0.95, "How fast, at most.", unit="per s", ge=0, le=1000)
    turn_rate: float = setting(
        9.0, "How fast a loose filing turns, at most.", unit="per s", ge=0, le=40
    )
    drift: float = setting(1.5, "How fast it follows the ambient flow.", unit="per s", ge=0, le=20)
    follow_rate: float = setting(
        3.0, "How fast a magnet swings to its heading.", unit="per s", ge=0, le=1000
    )
    follow_speed: float = setting(
        0.05, "Slower than this, it does not swing.", unit="units per s", ge=0, le=1000
    )
    magnets: tuple[Hand, ...] = setting(
        (Lissajous(kind="lissajous"),),
        "Tables as below. By default, one Lissajous.",
        max_length=MAX_MAGNETS,
    )
    shape: MapName | None = shape_setting()
    density: MapName | None = density_setting()
    guide: Guide | None = guide_setting()
    obstacles: tuple[HuggedObstacle, ...] = obstacles_setting()

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        """Fit each pen to its drawing, and unless told otherwise the count to the finest pen."""
        given = super().from_values(values, read_file)
        sheet, radius = (given.width, given.height), given.chain_radius
        hands = [hand.fitted(sheet, radius) for hand in given.magnets]
        pens = [max(each.scale * radius, 1e-3) for each in hands if isinstance(each, Path)]
        spacing = min(pens, default=math.inf) / _SPACINGS_PER_PEN
        wanted = round(sheet[0] * sheet[1] / spacing / spacing, -3)
        count = max(given.count, min(int(wanted), _MOST_FOR_A_PEN))
        return super().from_values({"count": count} | values | {"magnets": tuple(hands)}, read_file)

    def check(self) -> None:
        strokes = (each for hand in self.magnets if isinstance(hand, Path) for each in hand.points)
        points = sum(len(stroke) // 2 for stroke in strokes)
        waypoints = sum(len(hand.waypoints) for hand in self.magnets if isinstance(hand, Waypoints))
        if points > 2 * MAX_POINTS or waypoints > MAX_WAYPOINTS:
            most = f"{2 * MAX_POINTS:,} points and {MAX_WAYPOINTS:,} waypoints"
            problem = f"together they may have {most}. Simplify their paths."
            raise SettingError(("magnets",), problem)

    @property
    def starts_by_maps(self) -> bool:
        return self.density is not None or bool(self.obstacles)

    def with_aspect(self, aspect: float) -> dict[str, Any]:
        longer = max(self.width, self.height)
        width, height = longer * min(aspect, 1), longer / max(aspect, 1)
        return {"width": max(width, _LEAST_SIDE), "height": max(height, _LEAST_SIDE)}

    def ends_at(self) -> float:
        gestures = (hand.gesture[-1][0] for hand in self.magnets if hand.gesture)
        return max((*gestures, *(hand.ends_at() for hand in self.magnets)), default=0.0)

    def dragged(self, touches: Sequence[Touch], *, is_over: bool) -> Edits:
        """Give the first magnet to the pointer, for as long as the drag lasts."""
        if not self.magnets:
            return {_FIRST_MAGNET: {"gesture": [*map(list, touches)], "handover": "only"}}
        older = self.magnets[0].gesture
        edits: Edits = {(*_FIRST_MAGNET, "gesture"): spliced(older, touches, is_over=is_over)}
        return edits if older else edits | {(*_FIRST_MAGNET, "handover"): "resume"}

    def recorded_gesture(self) -> RecordedGesture | None:
        if not self.magnets or not self.magnets[0].gesture:
            return None
        hand, keys = self.magnets[0], ((*_FIRST_MAGNET, "gesture"), (*_FIRST_MAGNET, "handover"))
        to_keep: Edits = {keys[1]: "stay"} if hand.handover == "resume" else {}
        return RecordedGesture(keys, to_keep, hand.gesture[-1][0])

    def shares_steps_with(self, other: System) -> float:
        if (
            not isinstance(other, Filings)
            or self._table_without_gestures() != other._table_without_gestures()
        ):
            return -1
        pairs = zip(self.magnets, other.magnets, strict=True)
        diverges_at = min((mine.diverges_from(theirs) for mine, theirs in pairs), default=math.inf)
        return max(diverges_at * self.steps_per_second - 1, -1)

    def extent(self) -> Extent:
        return Extent(self.width, self.height, self._lattice().spacing, has_edge=True)

    def begin(self, seed: int, workers: Workers) -> State:
        now, position = self.as_of(0), self._lattice().scatter(seed)
        if self.starts_by_maps:
            position = self._swept(self.scattered(seed, self.count), 0, workers)
        poses = now._poses(0)
        angle = np.array([math.pi / 180 * hand.angle for hand in now.magnets])
        flow = ambient_flow(seed, position, max(self.width, self.height) / 1.5)
        direction, zeros = chance.directions(seed, "direction", self.count), np.zeros(self.count)
        return {
            "sheet": table(position.T, flow),
            "iron": table(direction.T, zeros, zeros),
            "chain_offset": table(zeros, zeros),
            "angle": angle,
            "poles": now._poles(poses, angle),
            "contact": poses[:, 2].copy(),
        }

    def advance(self, state: State, step: int, workers: Workers) -> State:
        tick, time = 1 / self.steps_per_second, (step + 1) / self.steps_per_second
        now, earlier = self.as_of(time), step / self.steps_per_second
        poses = now._poses(time)
        angle = now._swing(state["angle"], (poses - self.as_of(earlier)._poses(earlier)) / tick)
        poles = now._poles(poses, angle)
        contact = poses[:, 2] + (state["contact"] - poses[:, 2]) * exact.exp(-_LIFT_RATE * tick)

        bars = now._bars(poles, np.where(contact > 1e-6, contact, 0.0), poses[:, 2])
        phase = exact.cos_sin(2 * math.pi * time / _FLOW_PERIOD)
        rates = Rates(now.turn_rate * tick, now.drift * tick, *phase)
        sheet, before, offset = state["sheet"], state["iron"], state["chain_offset"]
        if any(self._maps.is_animated(each.map) or each.is_animated for each in self.obstacles):
            sheet, position = sheet.copy(), self._positions(sheet)
            sheet[X : Y + 1, : self.count] = self._swept(position, time, workers).T
        iron = np.empty_like(before)
        workers.split(partial(self.turning, sheet, before, iron, bars, rates), self.count, CHUNK)
        if self.is_steered:
            axes = table(self.steering(time).axes(self._positions(sheet), workers).T)
            workers.split(partial(lean, iron, axes, rates.turning), self.count, CHUNK)
        if step % _CREEP_STEPS == 0:
            rate = _CREEP_RATE * _CREEP_STEPS * tick
            offset = creep(sheet, iron, offset, self._lattice(), rate, workers)
        if self.obstacles:
            offset = self._kept_off_obstacles(sheet, offset, time)
        hands = {"angle": angle, "poles": poles, "contact": contact}
        return {"sheet": sheet, "iron": iron, "chain_offset": offset, **hands}

    def export(self, state: State) -> State:
        used = np.s_[:, : self.count]
        sheet, iron, offset = state["sheet"][used], state["iron"][used], state["chain_offset"][used]
        return {
            "position": sheet[X : Y + 1].T,
            "direction": iron[ALONG_X : ALONG_Y + 1].T,
            "magnetization": iron[MAGNETIZATION],
            "influence": iron[INFLUENCE],
            "chain_offset": offset.T * np.float32(self._lattice().spacing),
            "poles": state["poles"],
            "contact": state["contact"],
        }

    def sample(self, state: State, time: float) -> dict[str, Callable[[Floats], Floats]]:
        contact = np.where(state["contact"] > 1e-6, state["contact"], 0.0)
        field = BarField.of(self.as_of(time)._bars(state["poles"], contact, contact))
        return {"field": self.steered(field, time)}

    @property
    def can_morph(self) -> bool:
        return True

    def morph_between(self, first: State, second: State) -> Morpher:
        return SheetMorph.of(self.count, self.exports)

    def measure_names(self) -> tuple[str, ...]:
        return ("magnetized", "mean_magnetization")

    def measure(self, state: State) -> dict[str, float | None]:
        magnetization = state["iron"][MAGNETIZATION, : self.count]
        # Whole numbers add up alike in any order.
        millionths = (magnetization * np.float32(1e6)).astype(np.int32).sum(dtype=np.int64)
        return {
            "magnetized": int(np.count_nonzero(magnetization >= _MAGNETIZED)) / self.count,
            "mean_magnetization": int(millionths) / 1e6 / self.count,
        }

    def _table_without_gestures(self) -> dict[str, Any]:
        hands = (hand.model_copy(update={"gesture": (), "handover": ""}) for hand in self.magnets)
        return self.model_copy(update={"magnets": tuple(hands)}).physics_table()

    def _lattice(self) -> Lattice:
        return Lattice(self.width, self.height, self.count, self._covered)

    def _positions(self, sheet: Floats) -> Floats:
        return np.array(sheet[X : Y + 1, : self.count].T, np.float64, order="C")

    def _kept_off_obstacles(self, sheet: Floats, offset: Floats, time: float) -> Floats:
        """The offsets, with none longer than its filing is from an obstacle's margin."""
        position, (x, y) = self._positions(sheet), offset[:, : self.count]
        gaps = [distances(each.edges, position) - each.margin for each in self.solids(time)]
        crept = np.sqrt(x * x + y * y) * self._lattice().spacing
        return table(np.clip(np.min(gaps, axis=0) / (crept + 1e-12), 0, 1) * np.stack([x, y]))

    def _swept(self, position: Floats, time: float, workers: Workers) -> Floats:
        """The same positions, pushed out of the obstacles."""
        self.avoid_obstacles(position, np.zeros_like(position), time, self.start_region(), workers)
        return position

    def _poses(self, time: float) -> Floats:
        """The magnets' poses, as (magnets, 3) rows of x, y and contact."""
        poses = [hand.place(time, (self.width, self.height)) for hand in self.magnets]
        return np.array(poses, np.float64).reshape(-1, len(Pose._fields))

    def _swing(self, angle: Floats, velocity: Floats) -> Floats:
        """Ease each axis, exponentially and the short way round, toward the way that it travels."""
        swung = angle.copy()
        for index, hand in enumerate(self.magnets):
            x, y, _ = velocity[index].tolist()
            if not hand.follows:
                swung[index] = math.pi / 180 * hand.angle
            elif x * x + y * y > self.follow_speed * self.follow_speed:
                # A smaller magnet swings faster, to keep to tighter curves.
                share = 1 - exact.exp(-self.follow_rate / hand.scale / self.steps_per_second)
                cosine, sine = exact.cos_sin(float(angle[index]))
                swung[index] += share * exact.atan2(cosine * y - sine * x, cosine * x + sine * y)
        return swung

    def _poles(self, poses: Floats, angle: Floats) -> Floats:
        """The (magnets, 2, 2) places of the poles: each north pole, then its south."""
        poles = np.empty((len(self.magnets), 2, 2))
        for index, hand in enumerate(self.magnets):
            length = math.copysign(self.pole_separation * hand.scale, hand.strength)
            half = np.array(exact.cos_sin(float(angle[index]))) * (length / 2)
            poles[index] = poses[index, :2] + half, poses[index, :2] - half
        return poles

    def _bars(self, poles: Floats, contact: Floats, is_down: Floats) -> Bars:
        scale, strength, pressure = (
            np.array([getattr(hand, name) for hand in self.magnets], float)
            for name in ("scale", "strength", "pressure")
        )
        rate = self.memory_rate / self.steps_per_second
        return Bars(
            poles=poles,
            separation=self.pole_separation * scale,
            strength=self.strength * np.abs(strength) * contact,
            radius=self.chain_radius * scale,
            magnetizing=rate * pressure * is_down * (strength != 0),
        )


class SeamlessFilings(Filings, revision=2):
    """Iron filings on a sheet, which show no seam where a magnet combs a trail again."""

    drawing: ClassVar = "iron"
    turning: ClassVar = staticmethod(relax)

    def begin(self, seed: int, workers: Workers) -> State:
        state = super().begin(seed, workers)
        return {**state, "iron": np.vstack([state["iron"], np.ones_like(state["iron"][:1])])}
