"""The dipoles' step."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar

import numpy as np

from irongall.core.errors import blow_up
from irongall.core.page import Extent
from irongall.core.snapshot import Legend, State, as_direction, linearly, stepwise
from irongall.kernels import chance, exact
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.quadtree import CHUNK
from irongall.kernels.workers import Workers
from irongall.sims.collisions import separate, touching_pairs
from irongall.sims.dipoles import wires
from irongall.sims.dipoles.altered_law import Alteration
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.morphing import CloudMorph
from irongall.sims.dipoles.motion import Motion, Pulls, Rates, kick_and_drift
from irongall.sims.dipoles.outside import add_magnets
from irongall.sims.dipoles.parameters import DipoleParameters
from irongall.sims.dipoles.sampler import CloudField, Magnetization
from irongall.sims.dipoles.starts import Start, first_moments
from irongall.sims.dipoles.sums import Magnets, exact_sums, tree_sums
from irongall.sims.far_field import Reach
from irongall.sims.morphing import Morpher, ParticleMorph, nearby_partners
from irongall.sims.region import Region, confine, enclosure
from irongall.sims.shaping.axes import add_easy_field
from irongall.sims.shaping.obstacles import Solid
from irongall.sims.vectors import rms

# Root mean squares, per step. Past these the step no longer follows the motion.
_MAX_SPEED = 1.0  # Spacings, and more under a wide clamp. Lively regimes stay under half of it.
_MAX_SPIN = math.pi
# Under a smooth core the near field nearly cancels, so the far one must be truer.
_PLUMMER_ANGLE = 0.5


class Dipoles(DipoleParameters):
    """Point magnets in a plane. Lengths are in starting spacings, and rates are per step."""

    steps_per_second: ClassVar = 60
    drawing: ClassVar = "tendrils"
    main_keys: ClassVar = ("count", "permeability", "repulsion", "clamp", "swim", "start")
    legends: ClassVar = {"rms_speed": Legend("r.m.s. speed", "spacings per step")}
    samplers: ClassVar = ("field", "magnetization")
    exports: ClassVar = {
        "position": linearly,
        "velocity": linearly,
        "moment": as_direction,
        "spin": linearly,
        "species": stepwise,
        "field": linearly,
        "force": linearly,
        "parent": stepwise,
        "electrodes": linearly,
    }

    @classmethod
    def drawing_for(cls, table: Mapping[str, Any]) -> str:
        if table.get("electrodes"):
            return "wires"
        return "dots" if table.get("core") == "collide" else cls.drawing

    def warnings(self, state: State) -> list[str]:
        if self.electrodes and state["parent"].max() == wires.LOOSE:
            return ["No bead touches an electrode, so no wire grows. Move it, or raise its radius."]
        return []

    def extent(self) -> Extent:
        wall = self.as_of(0)._wall()
        if wall and self.shape is not None and not wall.is_round:  # It is that map's picture.
            return Extent(2 * wall.half_width, 2 * wall.half_height, spacing=1.0, has_edge=True)
        # An open cloud spreads.
        shown, margin = (wall, 1.08) if wall else (self._start().region(), 1.16)
        return Extent(2 * margin * shown.half_width, 2 * margin * shown.half_height, spacing=1.0)

    def start_region(self) -> Region:
        (half_width, half_height, is_round), squeeze = self._start().region(), self._squeeze
        return Region(squeeze * half_width, squeeze * half_height, is_round)

    def solids(self, time: float) -> list[Solid]:
        return [*super().solids(time), *self._map_electrodes(time)]

    def begin(self, seed: int, workers: Workers) -> State:
        now, (position, centers) = self.as_of(0), self._start().scatter(seed)
        position = self.scattered(seed, self.count) if self.starts_by_maps else position
        motion = Motion(
            position=position * (1.0 if self.starts_by_maps else self._squeeze),
            velocity=np.zeros((self.count, 2)),
            moment=first_moments(self.moments, position - centers, seed),
            spin=np.zeros(self.count),
        )
        state: State = {
            "seed": np.array([seed], np.uint64),
            "species": (np.arange(self.count) % self.species).astype(np.uint8),
            "parent": np.full(self.count, wires.LOOSE, np.int32),
            "field": np.zeros((self.count, 2)),
        }
        return now._state_after_move(state, motion, 0.0, workers)

    def advance(self, state: State, step: int, workers: Workers) -> State:
        now = self.as_of(step / self.steps_per_second)
        rates = Rates(*(getattr(now, name) for name in Rates._fields))
        pulls = Pulls(*(state[name] for name in Pulls._fields))
        motion = Motion(*(state[name].copy() for name in Motion._fields))
        if now.agitation:
            kicks = chance.directions(int(state["seed"][0]), f"kick {step}", self.count)
            motion.velocity[:] += now.agitation * kicks
        if self.electrodes:
            now._drift_to_tips(motion, state, rates)
        else:
            workers.split(partial(kick_and_drift, motion, pulls, rates), self.count, CHUNK)

        time = (step + 1) / self.steps_per_second
        later = self.as_of(time)
        later._stop_if_blown_up(motion, time)
        return later._state_after_move(state, motion, time, workers)

    def export(self, state: State) -> State:
        return {**super().export(state), "moment": self._sources(state["moment"], state["parent"])}

    def sample(self, state: State, time: float) -> Mapping[str, Any]:
        now, moment = self.as_of(time), self._sources(state["moment"], state["parent"])
        outside = now._magnets(time), now.field.vector(time)
        return {
            "field": self.steered(
                CloudField(state["position"], moment, now.scale, now.clamp, *outside), time
            ),
            "magnetization": self.steered(Magnetization(state["position"], moment), time),
        }

    @property
    def can_morph(self) -> bool:
        return not self.electrodes  # A wire is a tree, and nothing lies between two trees.

    def morph_between(self, first: State, second: State) -> Morpher:
        partner = nearby_partners(first["position"], second["position"], first["species"])
        return CloudMorph(ParticleMorph(partner, self.exports, ("electrodes",)))

    def measure_names(self) -> tuple[str, ...]:
        names = ("rms_speed", "magnetic_energy", "net_moment")
        return (*names, "joined") if self.electrodes else names

    def measure(self, state: State) -> dict[str, float | None]:
        def mean(values: Floats) -> float:
            return exact.ordered_sum(values) / self.count

        moment = self._sources(state["moment"], state["parent"])
        net_x, net_y = mean(moment[:, 0]), mean(moment[:, 1])
        # The cloud's own field counts each pair twice, and a field from outside only once.
        energy = -(mean(moment * state["field"]) + float(state["outside_coupling"][0])) / 2
        measures = {
            "rms_speed": rms(state["velocity"]),
            "magnetic_energy": energy,
            "net_moment": math.sqrt(net_x * net_x + net_y * net_y),
            "joined": int(np.count_nonzero(state["parent"] != wires.LOOSE)) / self.count,
        }
        return {name: measures[name] for name in self.measure_names()}

    def _state_after_move(
        self, state: State, motion: Motion, time: float, workers: Workers
    ) -> State:
        """The state after a move: contacts resolved, and the sums taken at the final positions."""
        parent, is_on_a_map = state["parent"], np.zeros(self.count, bool)
        for each in self._map_electrodes(time):
            wires.root_on_map(each.edges, each.margin, motion.position, is_on_a_map, motion.moment)
        if self.core == "collide":
            parent = self._collide(motion, state, is_on_a_map, workers)
        if wall := self._wall():
            confine(motion.position, motion.velocity, wall)
        self.avoid_obstacles(motion.position, motion.velocity, time, wall, workers)
        magnets = Magnets(motion.position / self.scale, motion.moment, state["species"])
        if self.electrodes:
            discs = self._electrodes()
            wires.align(parent, motion.position, state["field"], discs, is_on_a_map, motion.moment)
            magnets = magnets._replace(source=self._sources(motion.moment, parent))
        field, force, push = self._sums(magnets, workers)
        if self.is_steered:
            add_easy_field(self.steering(time).axes(motion.position, workers), motion.moment, field)
        coupling = 0.0
        if self._has_outside_field:
            outside = np.tile(self.field.vector(time), (self.count, 1))
            large = self._magnets(time)
            add_magnets(motion.position, motion.moment, large, self.scale, outside, force)
            field += outside
            moment = self._sources(motion.moment, parent)
            coupling = exact.ordered_sum(moment * outside) / self.count
        return {
            **state,
            **motion._asdict(),
            **Pulls(field, force, push)._asdict(),
            "parent": parent,
            "outside_coupling": np.array([coupling]),
            "electrodes": self._electrodes(),
        }

    def _sums(self, magnets: Magnets, workers: Workers) -> Floats:
        inverse_square = self.repulsion_law == "inverse-square"
        repulsion_range = self.repulsion_range / self.scale if self.repulsion else 0.0
        law = Law(self.clamp, repulsion_range, inverse_square)
        if self.far_field == "exact":
            sums = exact_sums(magnets, law, workers, self._alteration())
        else:
            angle = self.opening_angle * (_PLUMMER_ANGLE if self.core == "plummer" else 1)
            reach = Reach.of(self.far_field, angle, self.approximation_range / self.scale)
            sums = tree_sums(magnets, law, reach, workers, self._alteration())
        if inverse_square:
            sums[2] /= self.scale * self.scale  # Repulsion goes by true distance.
        return sums

    def _alteration(self) -> Alteration | None:
        weights: Any = tuple(weight for _, weight in self.weights)
        scales, softening = self.matrix.scales(), self.clamp if self.core == "plummer" else 0.0
        is_true_law = set(weights) == {1.0} and (scales == 1).all() and not softening
        return None if is_true_law else Alteration(scales, weights, softening)

    def _collide(
        self, motion: Motion, state: State, is_on_a_map: Array, workers: Workers
    ) -> Integers:
        """Separate overlapping beads, and return the bead through which each joins an electrode."""
        diameter, parent = self.clamp * self.scale, state["parent"]
        pairs = touching_pairs(motion.position, diameter, workers, self.species)
        interacts = np.array(self.matrix.interacts or [[1]], bool)
        if not interacts.all():
            first, second = state["species"][pairs].T
            pairs = pairs[(interacts | interacts.T)[first, second]]
        separate(motion.position, motion.velocity, (parent == wires.LOOSE) * 1.0, pairs, diameter)
        if self.electrodes:
            return wires.rejoin(
                parent, motion.position, pairs, self._electrodes(), is_on_a_map, diameter
            )
        return parent

    def _drift_to_tips(self, motion: Motion, state: State, rates: Rates) -> None:
        ratio = self.scale / self.drift_range  # A tip is a pole, whose pull falls as the cube.
        thrust = self.drift * wires.drift(state["force"], 2 * ratio * ratio * ratio)
        velocity = (motion.velocity + thrust + rates.repulsion * state["push"]) * (1 - rates.drag)
        motion.velocity[:] = velocity * (state["parent"] == wires.LOOSE)[:, None]
        motion.position[:] += motion.velocity

    def _sources(self, moment: Floats, parent: Integers) -> Floats:
        """The moments that others feel. With electrodes, a loose bead has none."""
        return moment * (parent != wires.LOOSE)[:, None] if self.electrodes else moment

    def _magnets(self, time: float) -> Floats:
        return np.array([magnet.row(time) for magnet in self.magnets]).reshape(-1, 5)

    def _electrodes(self) -> Floats:
        rows = [
            (*each.at, each.radius, each.hollow) for each in self.electrodes if each.map is None
        ]
        return np.array(rows).reshape(-1, 4)

    def _map_electrodes(self, time: float) -> list[Solid]:
        now = self.as_of(time)
        names = (each.map for each in self.electrodes if each.map is not None)
        return [self.solid(name, now.clamp * now.scale / 2, time) for name in names]

    @property
    def _has_outside_field(self) -> bool:
        return bool(self.magnets or self.field.strength)

    @property
    def _squeeze(self) -> float:
        """How much a small wall shrinks the start."""
        return 1.0 if self.boundary == "open" else min(self.as_of(0).room, 1.0)

    def _start(self) -> Start:
        return Start(
            self.start, self.count, self.aspect, self.hole, self.clusters, self.mask, self.spread
        )

    def _wall(self) -> Region | None:
        if self.boundary == "open":
            return None
        return enclosure(self._start().region(), self.room, is_round=self.boundary == "dish")

    def _stop_if_blown_up(self, motion: Motion, time: float) -> None:
        # Written so that NaN fails too.
        if not rms(motion.velocity) <= _MAX_SPEED * max(self.clamp * self.scale / 3, 1):
            what, lower, dampen = "fly", ["repulsion", "agitation"], "drag"
            lower += ["drift"] if self.electrodes else ["permeability", "swim"]
        elif not rms(motion.spin) <= _MAX_SPIN:
            what, lower, dampen = "spin", ["torque"], "spin_drag"
        else:
            return

        def excess(name: str) -> float:
            return abs(getattr(self, name)) / (type(self).model_fields[name].default or 0.01)

        lower = sorted((name for name in lower if excess(name)), key=excess, reverse=True) or lower
        to_lower, to_raise = self.quote(lower), self.quote(sorted(["clamp", dampen], key=excess))
        if self._has_outside_field:
            to_lower += " or the strength of sim.field or sim.magnets"
        cure = f"Lower {to_lower}; or raise {to_raise}."
        raise blow_up(time, f"magnets {what} too fast to follow. {cure}")
