"""The pendulum's parameters, and the step of the bobs that are drawn."""

import math
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Literal

import numpy as np

from irongall.core.errors import Key, SettingError, blow_up
from irongall.core.page import Extent
from irongall.core.settings import setting
from irongall.core.snapshot import State, Subject, linearly, stepwise, with_velocity
from irongall.kernels import chance, lanes
from irongall.kernels.arrays import Floats
from irongall.kernels.device import Device
from irongall.kernels.workers import Workers
from irongall.sims.pendulum.basins import VIEW_RADIUS, Basins, Pull
from irongall.sims.pendulum.pieces import Magnet, Release, Swarm, ring
from irongall.sims.pendulum.table import X, Y, longest_step, pull_and_potential, swing
from irongall.sims.region import Region
from irongall.sims.system import System
from irongall.sims.touch import Edits, PointerUses, Touch
from irongall.sims.vectors import farthest_candidate

MAX_MAGNETS = MAX_BOBS = 64

_BOB_STEPS = 5  # Of RK4 in each step of the simulation, and so 0.005 each.
_FINER = 6  # A drawn bob's step is at most this part of the longest that would do.
_SHORTEST_STEP = 5e-4
_SCATTER_RADIUS, _CANDIDATES = 1.35, 5
_FARTHEST_START, _FARTHEST = 1000, 1e6


class Pendulum(System):
    """A bob that swings over magnets, and the fractal map of where it comes to rest."""

    steps_per_second: ClassVar = 40
    drawing: ClassVar = "pendulum"
    has_adaptive_map: ClassVar[bool] = False  # See `Basins`.
    main_keys: ClassVar = ("friction", "height", "restoring", "layout")
    samplers: ClassVar = ("basins", "pull")
    pointer_uses: ClassVar = PointerUses(click="Click to release a bob and its twin")
    charted: ClassVar = ("energy", "speed", "separation")
    followed: ClassVar = "bob"
    has_map: ClassVar = True
    exports: ClassVar = {
        **dict.fromkeys(("bob", "twin", "swarm"), with_velocity(1 / steps_per_second)),
        "magnets": linearly,
        "release_time": stepwise,
    }

    restoring: float = setting(0.5, "The pull back to the pivot, k.", ge=0, le=1000)
    friction: float = setting(0.2, "The drag, c. Less makes the map more tangled.", ge=0, le=100)
    height: float = setting(0.25, "The bob's height over the magnets, d.", ge=0.001, le=100)
    power: float = setting(
        1.5, "1.5 pulls like a monopole, 2.5 like a dipole.", ge=1.001, le=10, usual=(1.1, 3)
    )
    layout: Literal["ring", "scatter"] = setting(
        "ring", "Evenly, first at the top; or by the seed."
    )
    ring_radius: float = setting(1.0, "The size of that layout.", ge=0.01, le=100)
    twin_offset: float = setting(
        1e-4, "How far to its right a twin starts.", ge=-10, le=10, fixed=True
    )
    magnets: tuple[Magnet, ...] = setting(
        (Magnet(),) * 3, "How many, or tables as below. By default 3.", max_length=MAX_MAGNETS
    )
    bobs: tuple[Release, ...] = setting(
        (Release(),), "Tables as below. By default one.", max_length=MAX_BOBS
    )
    swarm: Swarm

    def check(self) -> None:
        starts: dict[Key, tuple[float, ...]] = {
            ("bobs", i): (*(bob.at or ()), *bob.velocity) for i, bob in enumerate(self.bobs)
        }
        for key, numbers in (starts | {("swarm", "at"): self.swarm.at}).items():
            if max(map(abs, numbers)) > _FARTHEST_START:
                cure = f"Keep within {_FARTHEST_START:,}."
                raise SettingError(key, f"that is far off the table. {cure}")
        for time in self.key_times():
            if longest_step(self.as_of(time)._pull(self._default_places(0)).table) < _SHORTEST_STEP:
                problem = "so near such magnets the bob would swing too fast to follow"
                cure = "Raise it, or lower sim.power or the magnets' strength."
                raise SettingError(("height",), f"{problem}. {cure}")

    def measure_names(self) -> tuple[str, ...]:
        shares = (f"share_{index}" for index in range(len(self.magnets)))
        return ("energy", "speed", "separation", *shares)

    def extent(self) -> Extent:
        radius = self.as_of(0).ring_radius
        return Extent(2 * VIEW_RADIUS * radius, 2 * VIEW_RADIUS * radius, spacing=radius)

    def begin(self, seed: int, workers: Workers) -> State:
        now, count = self.as_of(0), len(self.bobs)
        distance = now.ring_radius * (1.9 + 0.7 * chance.uniform(seed, "release distance", count))
        drawn = chance.directions(seed, "release", count) * distance[:, None]
        places = zip(self.bobs, drawn, strict=True)
        rows = [(*(bob.at or own), *bob.velocity) for bob, own in places]
        bobs = np.array(rows).reshape(-1, 4).T
        twins = bobs + np.array([[self.twin_offset], [0], [0], [0]])
        all_bobs = np.hstack([bobs, twins, self.swarm.releases(seed), np.zeros((4, 1))])
        defaults = self._default_places(seed)
        return {
            "bobs": lanes.table(all_bobs, dtype=np.float64),
            "homes": defaults,
            **now._layout(defaults),
        }

    def advance(self, state: State, step: int, workers: Workers) -> State:
        tick = 1 / self.steps_per_second
        table, bobs = _pull_of(state).table, state["bobs"].copy()
        steps = max(_BOB_STEPS, math.ceil(tick * _FINER / longest_step(table)))
        is_loose = np.ones((1, bobs.shape[1]))
        is_loose[0, : 2 * len(self.bobs)] = np.tile(self._release_steps() <= step, 2)
        lengths = is_loose * (tick / steps)
        workers.split(lambda *span: swing(table, bobs, lengths, steps, *span), bobs.shape[1], 4096)
        if not np.abs(bobs).max() < _FARTHEST:
            cure = "Lower its velocity, or raise sim.restoring or sim.friction."
            raise blow_up(step * tick, f"a bob flew off. {cure}")
        return {**state, "bobs": bobs, **self.as_of((step + 1) * tick)._layout(state["homes"])}

    def export(self, state: State) -> State:
        """The arrays that layers may read.

        Bobs are rows of x, y and their two velocities; magnets of x, y and strength.
        """
        count, all_bobs = len(self.bobs), state["bobs"].T
        return {
            "bob": all_bobs[:count],
            "twin": all_bobs[count : 2 * count],
            "swarm": all_bobs[2 * count : 2 * count + self.swarm.count],
            "magnets": state["magnets"],
            "release_time": self._release_steps() / self.steps_per_second,
        }

    def subject(self, arrays: State) -> Subject:
        """The swarm if there is one, or else the bobs."""
        if self.swarm.count:
            return Subject(arrays["swarm"][:, :2], is_loop=False)
        return super().subject(arrays)

    def sample(self, state: State, time: float) -> Mapping[str, Any]:
        now = self.as_of(time)
        pull = now._pull(state["homes"])
        return {"pull": pull, "basins": Basins(pull, now.ring_radius, self.has_adaptive_map)}

    def on_device(self, samplers: Mapping[str, Any], device: Device) -> Mapping[str, Any]:
        return {**samplers, "basins": replace(samplers["basins"], device=device)}

    def map_at(self, samplers: Mapping[str, Any], points: Floats, *, precise: bool) -> State:
        """The fate of a bob released at each point."""
        return {"release": points, **samplers["basins"](points, precise=precise)._asdict()}

    def measure(self, state: State) -> dict[str, float | None]:
        return self.measure_some(state, self.measure_names())

    def measure_some(self, state: State, names: Collection[str]) -> dict[str, float | None]:
        """The first bob's measures, and if any is named the basins' shares, which are slow."""
        pull, count = _pull_of(state), len(self.bobs)
        own: list[float | None] = [None] * 3
        if count:
            (x, y, u, v), twin = state["bobs"][:, 0].tolist(), state["bobs"][:, count].tolist()
            dx, dy = twin[X] - x, twin[Y] - y
            potential = pull_and_potential(pull.table, np.array([[x, y]]))[2, 0]
            speed = math.sqrt(u * u + v * v)
            own = [float(potential) + speed * speed / 2, speed, math.sqrt(dx * dx + dy * dy)]
        measures = dict(zip(self.measure_names(), own, strict=False))
        if measures.keys() >= set(names):
            return measures
        shares = (
            Basins(pull, float(state["constants"][-1]), self.has_adaptive_map).shares().tolist()
        )
        return dict(zip(self.measure_names(), [*own, *shares], strict=True))

    def clicked(self, touch: Touch) -> Edits:
        time = math.floor(touch.time * self.steps_per_second) / self.steps_per_second
        return {
            ("sim", "bobs", len(self.bobs)): {"at": [touch.x, touch.y], "time": time},
            ("style", "layers", "path", "twin"): True,
        }

    def _release_steps(self) -> Floats:
        return np.array([round(bob.time * self.steps_per_second) for bob in self.bobs], np.float64)

    def _default_places(self, seed: int) -> Floats:
        """The (magnets, 2) places that `layout` gives, in ring radii.

        Each scattered one is the farthest of a few draws from those before it.
        """
        count = len(self.magnets)
        if self.layout == "ring":
            return ring(count)
        draws = Region(_SCATTER_RADIUS, _SCATTER_RADIUS, True).scatter(seed, count * _CANDIDATES)
        defaults = np.empty((count, 2))
        for index, candidates in enumerate(draws.reshape(count, _CANDIDATES, 2)):
            defaults[index] = farthest_candidate(candidates, defaults[:index])
        return defaults

    def _layout(self, defaults: Floats) -> State:
        places = zip(self.magnets, self.ring_radius * defaults, strict=True)
        magnets = [(*(magnet.at or default), magnet.strength) for magnet, default in places]
        constants = (self.restoring, self.friction, self.height, self.power, self.ring_radius)
        return {"magnets": np.array(magnets).reshape(-1, 3), "constants": np.array(constants)}

    def _pull(self, defaults: Floats) -> Pull:
        return _pull_of(self._layout(defaults))


class QuickPendulum(Pendulum, revision=2):
    """The same pendulum, whose basin map takes about half as long."""

    has_adaptive_map: ClassVar = True


def _pull_of(layout: State) -> Pull:
    return Pull(tuple(map(tuple, layout["magnets"].tolist())), *layout["constants"].tolist()[:-1])
