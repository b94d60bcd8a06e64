"""The stars' step, by velocity Verlet, and their measures."""

from typing import ClassVar

import numpy as np

from irongall.core.errors import blow_up
from irongall.core.page import Extent
from irongall.core.snapshot import State, linearly, stepwise
from irongall.kernels.exact import ordered_sum
from irongall.kernels.workers import Workers
from irongall.sims.collisions import collide
from irongall.sims.gravity.cooling import cool
from irongall.sims.gravity.forces import Forces, find_forces
from irongall.sims.gravity.settings import GravitySettings
from irongall.sims.gravity.starts import Motion, first_motion, start_extent, start_region
from irongall.sims.morphing import Morpher, ParticleMorph, nearby_partners
from irongall.sims.region import Region
from irongall.sims.vectors import rms

# The root mean square acceleration, in radii of the world per step squared. Stars would then fall
# right across it in a few steps.
_MAX_ACCELERATION = 0.1


class Gravity(GravitySettings):
    """Equal masses that attract. Lengths are in starting spacings, and rates are per step."""

    steps_per_second: ClassVar = 60
    drawing: ClassVar = "dots"
    main_keys: ClassVar = ("count", "start", "gravity", "halo", "cooling")
    exports: ClassVar = {
        "position": linearly,
        "velocity": linearly,
        "force": linearly,
        "species": stepwise,
    }

    def extent(self) -> Extent:
        return start_extent(self)

    def start_region(self) -> Region:
        return start_region(self)

    def begin(self, seed: int, workers: Workers) -> State:
        now, counts = self.as_of(0), self.disc_counts
        motion = first_motion(now, seed, workers)
        self.avoid_obstacles(motion.position, np.zeros_like(motion.velocity), 0, None, workers)
        species = np.repeat(np.arange(len(counts), dtype=np.uint8), counts)
        return {**motion._asdict(), **now._forces(motion, 0, workers)._asdict(), "species": species}

    def advance(self, state: State, step: int, workers: Workers) -> State:
        time = (step + 1) / self.steps_per_second
        later = self.as_of(time)
        velocity = state["velocity"] + state["acceleration"] / 2
        halo_velocity = state["halo_velocity"] + state["halo_acceleration"] / 2
        position = state["position"] + velocity
        motion = Motion(position, velocity, state["halo_position"] + halo_velocity, halo_velocity)
        if later.core == "collide":
            collide(position, velocity, later.core_size, workers)
        self.avoid_obstacles(position, velocity, time, None, workers)
        forces = later._forces(motion, time, workers)
        velocity += forces.acceleration / 2
        halo_velocity += forces.halo_acceleration / 2
        if later.cooling:
            cool(position, velocity, later.cooling, workers)
        return {**state, **motion._asdict(), **forces._asdict()}

    @property
    def can_morph(self) -> bool:
        return True

    def morph_between(self, first: State, second: State) -> Morpher:
        partner = nearby_partners(first["position"], second["position"], first["species"])
        return ParticleMorph(partner, self.exports)

    def measure_names(self) -> tuple[str, ...]:
        return ("energy", "kinetic_energy", "angular_momentum", "rms_speed", "rms_radius")

    def measure(self, state: State) -> dict[str, float | None]:
        """The measures. The first three are of stars and halos together, divided by the count."""
        mass = np.concatenate([np.ones(self.count), self.halos_of(self.disc_counts).mass])
        x, y = np.concatenate([state["position"], state["halo_position"]]).T
        vx, vy = np.concatenate([state["velocity"], state["halo_velocity"]]).T
        kinetic = ordered_sum(mass * (vx * vx + vy * vy)) / (2 * self.count)
        return {
            "energy": kinetic + float(state["potential_energy"][0]) / self.count,
            "kinetic_energy": kinetic,
            "angular_momentum": ordered_sum(mass * (x * vy - y * vx)) / self.count,
            "rms_speed": rms(state["velocity"]),
            "rms_radius": rms(state["position"]),
        }

    def _forces(self, motion: Motion, time: float, workers: Workers) -> Forces:
        halos = self.halos_of(self.disc_counts)
        forces = find_forces(self, motion.position, halos, motion.halo_position, workers)
        limit = _MAX_ACCELERATION * self.radius_of(self.count)
        if not rms(forces.acceleration) <= limit:  # Written so that NaN fails too.
            lower = ["gravity", "scale", "halo"] if len(halos.mass) else ["gravity", "scale"]
            cure = f"Lower {self.quote(lower)}; or raise {self.quote(['clamp'])}."
            raise blow_up(time, f"stars are pulled too hard to follow. {cure}")
        return forces
