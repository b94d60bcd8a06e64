"""The dipoles' parameters and their step."""

import math
from typing import ClassVar, Literal

import numpy as np

from irongall.core import chance, exact
from irongall.core.arrays import Floats
from irongall.core.errors import SettingError, WorkError
from irongall.core.page import Extent
from irongall.core.quadtree import CHUNK
from irongall.core.settings import setting
from irongall.core.snapshot import State, as_direction, linearly, stepwise
from irongall.core.workers import Workers
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.motion import Motion, Pulls, Rates, kick_and_drift
from irongall.sims.dipoles.sums import exact_sums, tree_sums
from irongall.sims.region import Region, confine, enclosure
from irongall.sims.system import System

MAX_COUNT = 10_000_000
MAX_EXACT_COUNT = 200_000
# Root mean squares, per step. Past these the step no longer follows the motion.
_MAX_SPEED = 1.0  # Spacings, and more under a wide clamp. Lively regimes stay under half of it.
_MAX_SPIN = math.pi


class Dipoles(System):
    """Point magnets in a plane. Lengths are in starting spacings, and rates are per step."""

    steps_per_second: ClassVar = 60
    drawing: ClassVar = "tendrils"
    exports: ClassVar = {
        "position": linearly,
        "velocity": linearly,
        "moment": as_direction,
        "spin": linearly,
        "species": stepwise,
        "field": linearly,
        "force": linearly,
    }

    count: int = setting(12_000, "How many magnets. More make a larger world.", ge=1, le=MAX_COUNT)
    start: Literal["disc", "box"] = setting("disc", "The shape that they are scattered over.")
    aspect: float = setting(1.0, "That shape's width over its height.", ge=0.02, le=50, fixed=True)
    boundary: Literal["open", "dish", "box"] = setting("open", "No wall, a round one or a box.")
    room: float = setting(1.0, "The wall's size; at 1 it just encloses the start.", ge=0.1, le=100)
    permeability: float = setting(0.02, "How hard magnets pull and push.", ge=0, le=1000)
    torque: float = setting(0.15, "How hard the field turns a magnet.", ge=0, le=1000)
    clamp: float = setting(
        2.0, "Nearer than this, the law stops growing.", unit="scales", ge=0, le=1000
    )
    scale: float = setting(
        1.0, "The distance that the law counts as 1.", unit="spacings", ge=0.01, le=100
    )
    repulsion: float = setting(0.08, "How hard close neighbours push apart.", ge=0, le=1000)
    repulsion_range: float = setting(1.5, "Where that push ends.", unit="spacings", ge=0, le=1000)
    repulsion_law: Literal["soft", "inverse-square"] = setting("soft", "How that push falls off.")
    drag: float = setting(0.15, "The share of velocity lost each step.", ge=0, le=1)
    spin_drag: float = setting(0.4, "The share of spin lost each step.", ge=0, le=1)
    swim: float = setting(
        0.0, "Each magnet's own thrust along its moment.", ge=-10, le=10, usual=(0, 0.02)
    )
    far_field: Literal["tree", "exact"] = setting("tree", "Lump distant magnets, or sum all pairs.")
    opening_angle: float = setting(0.5, "Lower makes the tree slower and truer.", ge=0.05, le=1)

    def check(self) -> None:
        super().check()
        if self.far_field == "exact" and self.count > MAX_EXACT_COUNT:
            problem = f'"exact" sums all pairs, and takes at most {MAX_EXACT_COUNT:,} magnets'
            raise SettingError(("far_field",), f'{problem}. Use "tree", or lower sim.count.')
        reach = max(3 * self.clamp * self.scale, self.repulsion_range)
        if (
            self.count * min(math.pi * reach * reach, self.count)
            > MAX_EXACT_COUNT * MAX_EXACT_COUNT
        ):
            problem = "so many magnets with so wide a reach would take minutes a step"
            cure = "Lower it, or sim.clamp, sim.scale or sim.repulsion_range."
            raise SettingError(("count",), f"{problem}. {cure}")

    def extent(self) -> Extent:
        wall = self.as_of(0)._wall()
        shown, margin = (wall, 1.08) if wall else (self._start(), 1.16)  # An open cloud spreads.
        return Extent(2 * margin * shown.half_width, 2 * margin * shown.half_height, spacing=1.0)

    def begin(self, seed: int, workers: Workers) -> State:
        now = self.as_of(0)
        squeeze = 1.0 if self.boundary == "open" else min(now.room, 1.0)
        motion = Motion(
            position=self._start().scatter(seed, self.count) * squeeze,
            velocity=np.zeros((self.count, 2)),
            moment=chance.directions(seed, "moment", self.count),
            spin=np.zeros(self.count),
        )
        species = np.zeros(self.count, np.uint8)
        return {**motion._asdict(), **now._pulls(motion, workers)._asdict(), "species": species}

    def advance(self, state: State, step: int, workers: Workers) -> State:
        now = self.as_of(step / self.steps_per_second)
        rates = Rates(*(getattr(now, name) for name in Rates._fields))
        pulls = Pulls(*(state[name] for name in Pulls._fields))
        motion = Motion(*(state[name].copy() for name in Motion._fields))
        workers.split(lambda *span: kick_and_drift(motion, pulls, rates, *span), self.count, CHUNK)

        time = (step + 1) / self.steps_per_second
        later = self.as_of(time)
        later._stop_if_blown_up(motion, time)
        later._confine(motion)
        return {**state, **motion._asdict(), **later._pulls(motion, workers)._asdict()}

    def measure_names(self) -> tuple[str, ...]:
        return ("rms_speed", "magnetic_energy", "net_moment")

    def measure(self, state: State) -> dict[str, float | None]:
        def mean(values: Floats) -> float:
            return exact.ordered_sum(values) / self.count

        moment = state["moment"]
        net_x, net_y = mean(moment[:, 0]), mean(moment[:, 1])
        return {
            "rms_speed": self._rms(state["velocity"]),
            "magnetic_energy": -mean(moment * state["field"]) / 2,
            "net_moment": math.sqrt(net_x * net_x + net_y * net_y),
        }

    def _start(self) -> Region:
        return Region.of_area(self.count, self.aspect, is_round=self.start == "disc")

    def _wall(self) -> Region | None:
        if self.boundary == "open":
            return None
        return enclosure(self._start(), self.room, is_round=self.boundary == "dish")

    def _confine(self, motion: Motion) -> None:
        if wall := self._wall():
            confine(motion.position, motion.velocity, wall)

    def _pulls(self, motion: Motion, workers: Workers) -> Pulls:
        inverse_square = self.repulsion_law == "inverse-square"
        law = Law(self.clamp, self.repulsion_range / self.scale, inverse_square)
        position = motion.position / self.scale
        if self.far_field == "exact":
            field, force, push = exact_sums(position, motion.moment, law, workers)
        else:
            field, force, push = tree_sums(
                position, motion.moment, law, self.opening_angle, workers
            )
        if inverse_square:
            push /= self.scale * self.scale  # Repulsion goes by true distance.
        return Pulls(field, force, push)

    def _stop_if_blown_up(self, motion: Motion, time: float) -> None:
        # Written so that NaN fails too.
        if not self._rms(motion.velocity) <= _MAX_SPEED * max(self.clamp * self.scale / 3, 1):
            what, lower, dampen = "fly", ["permeability", "repulsion", "swim"], "drag"
        elif not self._rms(motion.spin) <= _MAX_SPIN:
            what, lower, dampen = "spin", ["torque"], "spin_drag"
        else:
            return

        def quote(names: list[str]) -> str:
            return " or ".join(f"sim.{name} (now {getattr(self, name):g})" for name in names)

        def excess(name: str) -> float:
            return abs(getattr(self, name)) / (type(self).model_fields[name].default or 0.01)

        lower = sorted((name for name in lower if excess(name)), key=excess, reverse=True) or lower
        raise WorkError(
            f"The simulation blew up at {time:.2f} s: magnets {what} too fast to follow. "
            f"Lower {quote(lower)}; or raise {quote(sorted(['clamp', dampen], key=excess))}."
        )

    def _rms(self, values: Floats) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            return math.sqrt(exact.ordered_sum(values * values) / self.count)
