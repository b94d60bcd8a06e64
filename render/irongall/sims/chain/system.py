"""The chain's parameters, its step and its measures. Its radius and its whole mass are 1."""

import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, ClassVar, Literal, Self

import numpy as np

from irongall.core.errors import blow_up
from irongall.core.page import Extent
from irongall.core.settings import setting
from irongall.core.snapshot import Legend, State, Subject, linearly
from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.sims.chain.fingers import FARTHEST, Finger, path_after
from irongall.sims.chain.morphing import ChainMorph
from irongall.sims.chain.motion import Law, move
from irongall.sims.chain.pushes import Poke, Puff
from irongall.sims.morphing import Morpher
from irongall.sims.system import System
from irongall.sims.touch import Edits, PointerUses, Touch
from irongall.sims.vectors import mean, squares

MAX_COUNT = 4000
MAX_POKES, MAX_FINGERS, MAX_PUFFS = 1000, 200, 64

_STEPS_PER_SECOND = 120
_TICK = 1 / _STEPS_PER_SECOND
_VIEW = 3.1  # Radii across.
_MOST_TRAVEL = 0.25  # In a substep a wave passes this much of a link, and a bead of a finger.
_LEAST_SUBSTEPS, _MOST_SUBSTEPS = 4, 4096
_TOUCHING = 1.02  # Within so many of its radii, a bead lies on a finger.
_TOO_HARD = (
    "the chain was pinched or pulled taut between fingers, or driven too hard to follow. Move the "
    "fingers apart or more slowly, weaken the pokes and puffs, or lower sim.count."
)


class Chain(System):
    """A ring of beads, held open by its own spin, and poked, fingered or blown on."""

    steps_per_second: ClassVar = _STEPS_PER_SECOND
    drawing: ClassVar = "exposure"
    main_keys: ClassVar = ("count", "spin", "friction", "damping")
    pointer_uses: ClassVar = PointerUses(
        "Click to poke the chain", "Drag to move a finger", "Finger"
    )
    exports: ClassVar = dict.fromkeys(("position", "velocity", "link", "fingers"), linearly)
    charted: ClassVar = ("energy", "angular_momentum", "radius")
    legends: ClassVar = {
        "energy": Legend("Energy"),
        "angular_momentum": Legend("Angular momentum"),
        "momentum_x": Legend("Momentum, rightward"),
        "momentum_y": Legend("Momentum, upward"),
        "radius": Legend("Radius of gyration", level=1.0),
        "wrap": Legend("Chain on a finger", "turns"),
    }

    count: int = setting(480, "How many beads.", ge=3, le=MAX_COUNT, usual=(24, 1000))
    links: Literal["springs", "fixed"] = setting(
        "springs", "Springs that pull in proportion to their length, or links of one length."
    )
    rate: float = setting(
        0.125,
        "The spin at which springs keep the ring's radius. It sets their stiffness.",
        unit="turns per s",
        ge=0.001,
        le=5,
        fixed=True,
        usual=(0.03, 0.6),
    )
    spin: float = setting(
        1.0, "Its first spin, as a multiple of that.", ge=-10, le=10, fixed=True, usual=(-1.5, 1.5)
    )
    friction: float = setting(0.0, "Coulomb's, on a finger.", ge=0, le=10, usual=(0, 2))
    drag: float = setting(0.0, "Of the air.", unit="per s", ge=0, le=100, usual=(0, 0.5))
    damping: float = setting(
        0.0,
        "How fast the joints still the finest zigzag. Long waves hardly feel it.",
        unit="per s",
        ge=0,
        le=1e5,
        usual=(0, 2000),
    )
    pokes: tuple[Poke, ...] = setting(
        (Poke(),),
        "Tables as below. By default one, designed by the seed.",
        max_length=MAX_POKES,
    )
    fingers: tuple[Finger, ...] = setting((), "Tables as below.", max_length=MAX_FINGERS)
    puffs: tuple[Puff, ...] = setting((), "Tables as below.", max_length=MAX_PUFFS)

    def seeded(self, seed: int) -> Self:
        pokes = (poke.designed(seed, index) for index, poke in enumerate(self.pokes))
        return self.model_copy(update={"pokes": tuple(pokes)})

    def extent(self) -> Extent:
        return Extent(_VIEW, _VIEW, self._spacing)

    def begin(self, seed: int, workers: Workers) -> State:
        position = exact.unit_vectors(2 * math.pi * np.arange(self.count) / self.count)
        speed = self.spin * 2 * math.pi * self.rate
        velocity = speed * np.stack([0 - position[:, 1], position[:, 0]], axis=1)
        return {"position": position, "velocity": velocity, "step": np.array([0])}

    def advance(self, state: State, step: int, workers: Workers) -> State:
        now = self.as_of((step + 0.5) * _TICK)
        discs = np.stack([self._discs(step), self._discs(step + 1)])
        discs = np.ascontiguousarray(discs[:, discs[:, :, 2].any(axis=0)])
        pushed = now._pushed(state, step)
        law, substeps = now._law(), now._substeps(pushed, discs)
        while substeps <= _MOST_SUBSTEPS:
            position, velocity = state["position"].copy(), pushed.copy()
            held = move(position, velocity, discs, law, _TICK, substeps)
            if held and np.abs(position).max() < 10 * FARTHEST:
                return {"position": position, "velocity": velocity, "step": np.array([step + 1])}
            substeps *= 4
        raise blow_up(step * _TICK, _TOO_HARD)

    def export(self, state: State) -> State:
        """The arrays that layers may read.

        `link` runs from each bead to the next. Fingers are rows of x, y and radius.
        """
        return {
            "position": state["position"],
            "velocity": state["velocity"] * (_TICK / self._spacing),
            "link": _links(state["position"]),
            "fingers": self._discs(int(state["step"][0])),
        }

    def subject(self, arrays: State) -> Subject:
        return Subject(arrays["position"], is_loop=True)

    @property
    def can_morph(self) -> bool:
        return True

    def morph_between(self, first: State, second: State) -> Morpher:
        return ChainMorph.of(first, second)

    def measure_names(self) -> tuple[str, ...]:
        return tuple(self.legends)

    def measure(self, state: State) -> dict[str, float | None]:
        """The chain's measures. Angular momentum and radius are about the center of mass."""
        position, velocity = state["position"], state["velocity"]
        arm = position - mean(position)
        energy = squares(velocity) + self._law().stiffness * squares(_links(position))
        turning = arm[:, 0] * velocity[:, 1] - arm[:, 1] * velocity[:, 0]
        discs = self._discs(int(state["step"][0]))
        values = (
            exact.ordered_sum(energy) / (2 * self.count),
            exact.ordered_sum(turning) / self.count,
            *mean(velocity).tolist(),
            math.sqrt(exact.ordered_sum(squares(arm)) / self.count),
            max((_wrap(position, disc) for disc in discs if disc[2]), default=0.0),
        )
        return dict(zip(self.legends, values, strict=True))

    def ends_at(self) -> float:
        pokes = (poke.time for poke in self.pokes)
        puffs = (puff.time + puff.duration for puff in self.puffs)
        return max((*pokes, *puffs, *(each.ends_at() for each in self.fingers)), default=0.0)

    def clicked(self, touch: Touch) -> Edits:
        return {("sim", "pokes", len(self.pokes)): {"at": [touch.x, touch.y], "time": touch.time}}

    def dragged(self, touches: Sequence[Touch], *, is_over: bool) -> Edits:
        path = path_after(touches)
        lift = {"lift": path[-1][0]} if is_over else {}
        return {("sim", "fingers", len(self.fingers)): {"path": path, **lift}}

    def shares_steps_with(self, other: System) -> float:
        if (
            not isinstance(other, Chain)
            or self._table_without_touches() != other._table_without_touches()
        ):
            return -1
        times = [math.inf]
        for pokes in zip_longest(self.pokes, other.pokes):
            times += [each.time for each in pokes if each and pokes[0] != pokes[1]]
        for mine, theirs in zip_longest(self.fingers, other.fingers):
            times.append(mine.diverges_from(theirs) if mine else theirs.diverges_from(None))
        return max(min(times) * _STEPS_PER_SECOND - 1, 0)

    def _table_without_touches(self) -> dict[str, Any]:
        return self.model_copy(update={"pokes": (), "fingers": ()}).physics_table()

    @property
    def _spacing(self) -> float:
        return 2 * exact.cos_sin(math.pi / self.count)[1]

    def _law(self) -> Law:
        """The constants of the motion.

        A ring of springs keeps its radius when w = 2 sqrt(k / m) sin(pi / count).
        """
        root = 2 * math.pi * self.rate / self._spacing
        stiffness, length = (root * root, 0.0) if self.links == "springs" else (0.0, self._spacing)
        return Law(stiffness, length, float(self.friction), float(self.drag), float(self.damping))

    def _discs(self, step: int) -> Floats:
        """The fingers at a step, as rows of x, y and radius.

        They are no part of the state, so a finger can be added without changing the past.
        """
        discs = [finger.disc(step / _STEPS_PER_SECOND) for finger in self.fingers]
        return np.array(discs, np.float64).reshape(-1, 3)

    def _pushed(self, state: State, step: int) -> Floats:
        """The velocities after this step's pokes and puffs."""
        position, velocity, time = state["position"], state["velocity"], (step + 0.5) * _TICK
        for poke in self.pokes:
            if round(poke.time * _STEPS_PER_SECOND) == step:
                velocity = velocity + poke.kick(position)
        for puff in self.puffs:
            if puff.time < time < puff.time + puff.duration:
                velocity = velocity + puff.acceleration(position, time) * _TICK
        return velocity

    def _substeps(self, velocity: Floats, discs: Floats) -> int:
        """A first guess at how many substeps a step needs.

        Waves on fixed links travel about as fast as the beads do.
        """
        travel = math.sqrt(squares(velocity).max()) * _TICK
        waves = travel if self.links == "fixed" else 2 * math.pi * self.rate * _TICK
        wanted = [_LEAST_SUBSTEPS, waves / self._spacing / _MOST_TRAVEL, self.damping * _TICK]
        for before, after in discs.swapaxes(0, 1):
            size = max(before[2], after[2], self._spacing)
            wanted.append((travel + np.abs(after - before).max()) / size / _MOST_TRAVEL)
        return math.ceil(min(max(wanted), _MOST_SUBSTEPS + 1))


def _links(position: Floats) -> Floats:
    return np.roll(position, -1, axis=0) - position


def _wrap(position: Floats, disc: Floats) -> float:
    """The length of chain that lies on a finger, in turns round it."""
    link_squares, reach = squares(_links(position)), _TOUCHING * disc[2]
    touches = squares(position - disc[:2]) < reach * reach + link_squares / 4
    lying = np.sqrt(link_squares) * (touches & np.roll(touches, -1))
    return exact.ordered_sum(lying) / (2 * math.pi * float(disc[2]))
