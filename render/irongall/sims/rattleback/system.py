"""The rattleback's parameters, and what it shows of its state."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal

import numpy as np

from irongall.core.errors import SettingError, blow_up
from irongall.core.page import Extent
from irongall.core.settings import setting
from irongall.core.snapshot import Legend, State, Subject, linearly, stepwise
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.sims.rattleback import log, stepping
from irongall.sims.rattleback.body import Body
from irongall.sims.rattleback.bounds import TraceBounds
from irongall.sims.rattleback.laws import LAWS
from irongall.sims.rattleback.pace import STABLE
from irongall.sims.system import System

_TURN_IN_A_STEP = 0.04  # Radians of the fastest rocking or spinning, in one inner step.
_MOST_INNER_STEPS = 4e6  # In a simulated second, which then takes a second or two.
_FAILED_CHECKS = (
    "The rattleback rolled over its rim, where it has no hull. Lower sim.spin or sim.tilt.",
    "The rattleback gained energy, which no real one can. That comes of a normal force that is "
    "fixed at the weight, or that has gone negative.",
    "The table had to pull the rattleback down, so a real one would have hopped. "
    "Lower sim.spin or sim.tilt.",
    "Friction jammed the rattleback's contact, so that its normal force has no sound value "
    "(Painlevé's paradox). Lower sim.friction.",
)
_CHECKS = slice(stepping.LOG.start + log.CHECKS.start, stepping.LOG.start + log.CHECKS.stop)


def _as_rotation(before: Array, after: Array, share: float) -> Array:
    """Blend a unit quaternion, whose sign never flips from one step to the next."""
    chord = linearly(before, after, share)
    return chord / math.sqrt((chord * chord).sum())


def _whole_step(before: Array, after: Array, share: float) -> Array:
    """Take the later step whole. Its samples bear their times, so a layer can cut them itself."""
    return after


class Rattleback(System):
    """A boat-shaped top which, spun the wrong way, rattles, stops and turns back."""

    steps_per_second: ClassVar = stepping.STEPS_PER_SECOND
    drawing: ClassVar = "trace"
    main_keys: ClassVar = ("spin", "tilt", "contact", "friction")
    samplers: ClassVar = ("bounds",)
    followed: ClassVar = ""
    uses_seed: ClassVar = False
    exports: ClassVar = {
        "attitude": _as_rotation,
        "center": linearly,
        "hull": stepwise,
        "contact": linearly,
        "reversed": stepwise,
        "reversal_time": _whole_step,
        "trace": _whole_step,
    }
    legends: ClassVar = {
        "reversal_time": Legend("Reversal time", "s"),
        "spin": Legend("Spin", "rad/s"),
        "roll_rate": Legend("Roll rate", "rad/s"),
        "pitch_rate": Legend("Pitch rate", "rad/s"),
        "tilt": Legend("Tilt", "degrees"),
        "normal": Legend("Normal force", "mg", level=1),
        "tangential_force": Legend("Tangential force", "N"),
        "slip_speed": Legend("Slip speed", "m/s"),
        "energy": Legend("Energy", "J"),
        "max_tilt": Legend("Greatest tilt", "degrees"),
        "min_normal": Legend("Least normal force", "mg", level=1),
        "max_normal": Legend("Greatest normal force", "mg", level=1),
        "energy_lost": Legend("Energy lost", "%"),
    }
    charted: ClassVar = (
        *("spin", "roll_rate", "pitch_rate", "tilt"),
        *("normal", "tangential_force", "slip_speed", "energy"),
    )
    results: ClassVar = ("reversal_time", "spin", "max_tilt", "energy_lost", "max_normal")

    contact: Literal["rolling", "coulomb", "viscous"] = setting(
        "coulomb", "No slip at all, dry friction, or a drag in proportion to the slip."
    )
    friction: float = setting(
        0.15, "Coulomb's coefficient, mu.", ge=0, le=100, fixed=True, usual=(0.05, 1)
    )
    creep: float = setting(
        3e-5,
        "The slip below which Coulomb friction fades, eps.",
        unit="m/s",
        ge=1e-9,
        le=1,
        fixed=True,
        usual=(1e-5, 1e-3),
    )
    patch_radius: float = setting(
        0.0,
        "The arm by which Coulomb friction resists drilling, rho.",
        unit="m",
        ge=0,
        le=1,
        fixed=True,
        usual=(0, 0.002),
    )
    viscosity: float = setting(
        500.0, "The viscous law's drag, c.", unit="kg/s", ge=0, le=1e9, fixed=True, usual=(20, 2000)
    )
    normal: Literal["solved", "weight"] = setting(
        "solved", 'The normal force while it slips. "weight" is a common, unphysical shortcut.'
    )
    spin: float = setting(
        -5.0,
        "At launch, anticlockwise from above.",
        unit="rad/s",
        ge=-1000,
        le=1000,
        fixed=True,
        usual=(-8, 8),
    )
    tilt: float = setting(
        1e-6,
        "The turn about each axis at launch.",
        unit="radians",
        ge=-1,
        le=1,
        fixed=True,
        usual=(1e-6, 0.02),
    )
    gravity: float = setting(
        9.81,
        "The acceleration of free fall.",
        unit="m/s²",
        ge=0.01,
        le=1000,
        fixed=True,
        usual=(1, 25),
    )
    body: Body

    def check(self) -> None:
        if self.contact == "rolling" and self.normal == "weight":
            problem = "rolling leaves no choice of normal force"
            raise SettingError(("normal",), f'{problem}. Use "solved", or another sim.contact.')
        drilling = self.patch_radius * self.patch_radius / self.body.spin_inertia
        per_drag = (self.body.mobility() + drilling) / STABLE
        sticking = self.friction * self.body.mass * self.gravity / self.creep
        demands = {
            "rolling": ("contact", 0.0, ""),
            "coulomb": ("friction", sticking * per_drag, "Lower it, or raise sim.creep"),
            "viscous": ("viscosity", self.viscosity * per_drag, "Lower it"),
        }
        key, needed, cure = demands[self.contact]
        if needed > _MOST_INNER_STEPS:
            problem = f"so stiff a contact needs {needed:,.0f} steps a second, which is too slow"
            raise SettingError((key,), f'{problem}. {cure}, or use sim.contact = "rolling".')
        if self._longest_step() * _MOST_INNER_STEPS < 1:
            problem = "it would rock too fast to follow"
            raise SettingError(("body",), f"{problem}. Raise its moments of inertia.")

    def measure_names(self) -> tuple[str, ...]:
        return log.MEASURES

    def extent(self) -> Extent:
        """The table that the body sweeps as it spins, with a margin."""
        reach = max(self.body.half_length, self.body.half_width)
        return Extent(2.4 * reach, 2.4 * reach, spacing=reach)

    def begin(self, seed: int, workers: Workers) -> State:
        table = (self.friction, self.creep, self.patch_radius, self.viscosity)
        law = (LAWS.index(self.contact), *table, self.normal == "solved", self._longest_step())
        constants = np.array([*self.body.hull(), *self.body.masses(), self.gravity, *law])
        motion = np.empty(stepping.STATE_SIZE)
        stepping.launch(constants, float(self.spin), float(self.tilt), motion)
        return {"constants": constants, "motion": motion}

    def advance(self, state: State, step: int, workers: Workers) -> State:
        constants, motion = state["constants"], state["motion"].copy()
        if not stepping.take_step(constants, step, motion):
            cause = "the force on the rattleback grew without bound"
            cure = "Lower sim.spin, sim.tilt or sim.friction."
            raise blow_up(step / self.steps_per_second, f"{cause}. {cure}")
        return {"constants": constants, "motion": motion}

    def export(self, state: State) -> State:
        """The arrays that layers may read: in table axes, with z up, in meters.

        `attitude` is the quaternion from body to table, scalar first. `hull` is the semi-axes and
        the height of the ellipsoid's center above `center`, the mass center. `reversal_time` is
        negative until there is one. `trace` has a row for each sample of the step just taken.
        """
        motion = state["motion"]
        logged, trace = motion[stepping.LOG], motion[stepping.TRACE].reshape(-1, log.COLUMNS)
        reversal_time = logged[log.REVERSAL_TIME, None]
        return {
            "attitude": motion[stepping.ATTITUDE],
            "center": np.array([*motion[stepping.POSITION].tolist(), logged[log.HEIGHT]]),
            "hull": state["constants"][:4],
            "contact": trace[-1, 3:5],
            "reversed": np.array([float(reversal_time[0] != log.NOT_YET)]),
            "reversal_time": reversal_time,
            "trace": trace,
        }

    def subject(self, arrays: State) -> Subject:
        return Subject(arrays["center"][None, :2], is_loop=False)

    def sample(self, state: State, time: float) -> Mapping[str, Any]:
        return {"bounds": TraceBounds(state["constants"], state["motion"], time)}

    def measure(self, state: State) -> dict[str, float | None]:
        measures = dict(zip(log.MEASURES, state["motion"][stepping.LOG].tolist(), strict=False))
        if measures["reversal_time"] == log.NOT_YET:
            measures["reversal_time"] = None
        return measures

    def warnings(self, state: State) -> Iterable[str]:
        checks = state["motion"][_CHECKS].tolist()
        if all(checks):
            return ()
        return [text for text, passed in zip(_FAILED_CHECKS, checks, strict=True) if not passed]

    def _longest_step(self) -> float:
        return _TURN_IN_A_STEP / max(self.body.rocking_rate(self.gravity) + abs(self.spin), 1e-3)
