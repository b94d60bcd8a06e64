"""Settling bobs on an OpenCL device. The kernel is in settling.cl."""

import functools
import math
from pathlib import Path

import numpy as np

from irongall.kernels import chance
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.device import Device, Launch, Unfit
from irongall.kernels.exact import ARTANH, EXPONENTIAL
from irongall.kernels.power import LN2
from irongall.sims.pendulum.adaptive import RADIANS, WEIGHTS, WELL_WEIGHT, slow_rate_squared
from irongall.sims.pendulum.settling import REST_SPEED, Clock, Traps, judge_endings, settle
from irongall.sims.pendulum.table import Table

# Bobs times steps times magnets, which is a million bobs on the usual table. A desktop stops a
# kernel that holds its screen's GPU for seconds.
_WORK_AT_ONCE = 1 << 33
_TRIAL_BOBS = 256
_ENDING = 5  # Numbers in the kernel's struct of that name.


def settle_on(
    device: Device, table: Table, traps: Traps, clock: Clock, release: Floats
) -> tuple[Integers, Floats] | None:
    """The basins and times that `settle` gives, bit for bit; or None if the device is unfit."""
    real = release.dtype
    if not (len(release) and device.is_usable(needs_double=real == np.float64)):
        return None
    defined = {
        "IS_DOUBLE": int(real == np.float64),
        "IS_ADAPTIVE": int(clock.is_adaptive),
        "POWER_FORM": {1.5: 3, 2.5: 5}.get(table.power, 0),
        "MOST_WELLS": 4 * (len(traps.x) // 4 + 1),
    }
    inputs = (
        _constants(table, clock).astype(real),
        *(table.magnets.astype(real), np.int32(len(table.magnets))),
        *(_trap_rows(traps).astype(real, order="C"), np.int32(len(traps.x))),
    )

    at_once = max(_WORK_AT_ONCE // (clock.most_steps * len(table.magnets)), _TRIAL_BOBS)

    def fates_of(points: Floats, times: type, launch: Launch) -> tuple[Integers, Floats]:
        endings, fates = np.empty((len(points), _ENDING), real), _blank_fates(len(points), times)
        for first in range(0, len(points), at_once):
            some = slice(first, first + at_once)
            launch(len(points[some]), (points[some], *inputs), endings[some])
        if not ((endings[:, 2] >= -1) & (endings[:, 2] < len(traps.x))).all():
            raise Unfit("The OpenCL device gave an impossible result.")
        judge_endings(table, traps, clock, endings, *fates)
        return fates

    def trial(launch: Launch) -> bool:
        """Its times are in float64, or their rounding would hide a wrong last bit."""
        span = 3 * max(float(np.abs(table.magnets[:, :2]).max()), table.height)
        points = span * (2 * chance.uniform(0, "trial", 2 * _TRIAL_BOBS).reshape(-1, 2) - 1)
        points, wanted = points.astype(real), _blank_fates(_TRIAL_BOBS, np.float64)
        settle(table, traps, clock, points, *wanted)
        found = fates_of(points, np.float64, launch)
        return all(a.tobytes() == b.tobytes() for a, b in zip(found, wanted, strict=True))

    options = [f"-D{name}={value}" for name, value in defined.items()]
    return device.run(_source(), options, functools.partial(fates_of, release, np.float32), trial)


@functools.cache
def _source() -> str:
    return Path(__file__).with_name("settling.cl").read_text(encoding="utf-8")


def _blank_fates(count: int, times: type) -> tuple[Integers, Floats]:
    return np.full(count, -1, np.int16), np.zeros(count, times)


def _constants(table: Table, clock: Clock) -> Floats:
    """The kernel's struct `Constants`, in the order of its fields."""
    _, restoring, friction, height, power = table
    fields = {
        "restoring": restoring,
        "half_restoring": restoring / 2,
        "friction": friction,
        "height_squared": height * height,
        "power": power,
        "depth_scale": 0.5 / (power - 1),
        "step": clock.step,
        "sixth": 1 / 6,
        "most_steps": clock.most_steps,
        "root_two": math.sqrt(2),
        "twice_per_ln2": 2 / LN2,
        "ln2": LN2,
        "radians": RADIANS,
        "well_weight": WELL_WEIGHT,
        "slow_rate_squared": slow_rate_squared(restoring, friction),
        "per_step": 1 / clock.step,
        "twenty_fourth": 1 / 24,
        "g": friction / 2,
        "quarter_g": friction / 8,
        "g_squared": friction * friction / 4,
        "artanh": ARTANH,
        "exponential": EXPONENTIAL,
        "weights": WEIGHTS.ravel(),
    }
    return np.hstack([np.array(each) for each in fields.values()])


def _trap_rows(traps: Traps) -> Floats:
    """A struct `Trap` for each, and a spare one, since a buffer cannot be empty."""
    places = traps.x, traps.y, traps.radius * traps.radius, traps.floor, 1 / traps.depth
    plain_rule = traps.magnet < 0, traps.plain_steps, traps.is_near * (REST_SPEED * REST_SPEED)
    return np.pad(np.stack([*places, *plain_rule], axis=1), ((0, 1), (0, 0)))
