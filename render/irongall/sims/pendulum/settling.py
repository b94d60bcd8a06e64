"""Releases bobs from rest and follows each until its fate is certain.

A batch of bobs advances in lanes, and each lane takes a new release as soon as its bob is trapped.

The settling time must not show where the following stopped. So time is counted in full while a
bob's energy is well above its trap, and less and less as it nears the trap; what was not counted
comes from the energy's rate of decay. Both parts are smooth in the release point.
"""

from typing import NamedTuple

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, maximum, minimum, spread, store, where
from irongall.sims.pendulum.adaptive import ENERGY, STEP, WEIGHTS, WORK_ROWS, adaptive_step
from irongall.sims.pendulum.table import Table, X, Y, load_bob, runge_kutta, store_bob

REST_SPEED = 0.025
REST_ENERGY = REST_SPEED * REST_SPEED / 2

_BATCH = 8 * LANES  # Enough independent work to hide the latency of square roots.
STEPS_PER_CHECK = 4  # Between checks of the traps. A swing's energy ripples over about 13 steps.
# Rows of the batch, after those of the bobs.
_ENERGY, _FIRST_ENERGY, _TAKEN, _LIMIT, _STOP_SPEED, _CHECKS, _LAST_STEPS, _TRAP = range(4, 12)
_FREE = -1
_LEAST_STEPS = 0.125  # That an adaptive one counts for, so that even an overflowing bob ends.


class Traps(NamedTuple):
    """The wells as arrays for a kernel, with an entry for each. `Well` explains the fields."""

    x: Floats
    y: Floats
    radius: Floats
    floor: Floats
    depth: Floats
    decay: Floats
    magnet: Integers  # -1 where the plain rule must choose between equally near ones
    is_near: Integers  # whether a magnet is near enough for the plain rule to stop a slow bob
    plain_steps: Integers  # when that rule takes the closest magnet


class Clock(NamedTuple):
    """The length of a step, and how many steps a bob is followed for."""

    step: float
    most_steps: int  # when a bob that was never trapped takes the closest magnet
    is_adaptive: bool = False  # If so each bob takes steps of its own, and these only count time.


@kernel
def settle(
    table: Table, traps: Traps, clock: Clock, release: Floats, basin: Integers, settle_time: Floats
) -> None:
    """Fill in the fates of (n, 2) releases, at the precision of that array."""
    batch = np.zeros((_TRAP + 1, _BATCH), release.dtype)
    counted = np.zeros((len(traps.x) + 1, _BATCH), release.dtype)  # Checks, for each well.
    release_in_lane = np.full(_BATCH, _FREE)
    # Rounded once here, and not again at every pull.
    rounded = Table(table.magnets.astype(release.dtype), *table[1:])
    weights, work = WEIGHTS.astype(release.dtype), np.zeros((WORK_ROWS, _BATCH), release.dtype)
    next_release, unfinished = 0, len(release)
    while unfinished:
        for lane in range(_BATCH):
            is_at_limit = batch[_TAKEN, lane] >= batch[_LIMIT, lane]
            if batch[_TRAP, lane] < 0 and not is_at_limit:  # It is still swinging.
                continue
            i, well = release_in_lane[lane], int(batch[_TRAP, lane])
            if i != _FREE:
                if well != _FREE and traps.magnet[well] < 0 and not is_at_limit:
                    _apply_plain_rule(batch, lane, traps, well)
                    continue
                checks = counted[max(well, 0), lane]
                ending = batch[X, lane], batch[Y, lane], well, checks, batch[_FIRST_ENERGY, lane]
                basin[i], settle_time[i] = _fate(table, traps, clock, *ending)
                release_in_lane[lane] = _FREE
                unfinished -= 1
            if next_release < len(release):
                batch[:, lane], counted[:, lane] = 0, 0
                batch[X, lane], batch[Y, lane] = release[next_release, 0], release[next_release, 1]
                batch[_LIMIT, lane], batch[_TRAP, lane] = clock.most_steps, _FREE
                batch[_CHECKS, lane] = 1
                release_in_lane[lane] = next_release
                next_release += 1
        if clock.is_adaptive:
            _advance_adaptively(rounded, clock, weights, batch, work)
        else:
            _advance(rounded, batch, clock.step)
        _check_traps(traps, batch, counted)


@kernel
def judge_endings(
    table: Table, traps: Traps, clock: Clock, endings: Floats, basin: Integers, settle_time: Floats
) -> None:
    """Fill in the fates of bobs that a device has followed. Each row holds what `_fate` takes."""
    for i in range(len(endings)):
        ending = endings[i, 0], endings[i, 1], int(endings[i, 2]), endings[i, 3], endings[i, 4]
        basin[i], settle_time[i] = _fate(table, traps, clock, *ending)


@inline
def _fate(
    table: Table,
    traps: Traps,
    clock: Clock,
    x: float,
    y: float,
    well: int,
    checks: float,
    first_energy: float,
) -> tuple[int, float]:
    """The basin and the settling time of a bob whose following has ended, perhaps in a well."""
    is_certain = well != _FREE and traps.magnet[well] >= 0
    basin = traps.magnet[well] if is_certain else _nearest(table, x, y)
    if well == _FREE:
        return basin, clock.most_steps * clock.step
    swinging = checks * STEPS_PER_CHECK * clock.step
    return basin, swinging + _uncounted_time(traps, well, first_energy)


@inline
def _advance_adaptively(
    table: Table, clock: Clock, weights: Floats, batch: Floats, work: Floats
) -> None:
    """Take one step. Time is still counted in the clock's steps and in checks of that length."""
    adaptive_step(table, weights, batch, work)
    for i in range(0, _BATCH, LANES):
        steps, earlier = load(work, (STEP, i)) * (1 / clock.step), load(batch, (_LAST_STEPS, i))
        _note(batch, i, load(work, (ENERGY, i)), maximum(steps, _LEAST_STEPS))
        store(batch, (_CHECKS, i), (earlier + steps) * (0.5 / STEPS_PER_CHECK))  # Trapezoids.
        store(batch, (_LAST_STEPS, i), steps)


@inline
def _note(batch: Floats, i: int, energy: Lanes, steps: Lanes) -> None:
    """Record the energy that eight bobs had before some more steps."""
    taken = load(batch, (_TAKEN, i))
    store(batch, (_ENERGY, i), energy)
    store(batch, (_FIRST_ENERGY, i), load(batch, (_FIRST_ENERGY, i)) + where(taken > 0, 0, energy))
    store(batch, (_TAKEN, i), taken + steps)


@kernel
def _advance(table: Table, batch: Floats, step: float) -> None:
    for _ in range(STEPS_PER_CHECK):
        for i in range(0, _BATCH, LANES):
            bob, taken = load_bob(batch, i), load(batch, (_TAKEN, i))
            is_slow = bob.u * bob.u + bob.v * bob.v < load(batch, (_STOP_SPEED, i))
            limit = where(is_slow, 0, load(batch, (_LIMIT, i)))
            bob, energy = runge_kutta(
                table, bob, where(taken < limit, spread(batch.dtype.type(step)), 0)
            )
            store_bob(batch, i, bob)
            _note(batch, i, energy, taken * 0 + 1)
            store(batch, (_LIMIT, i), limit)


@inline
def _check_traps(traps: Traps, batch: Floats, counted: Floats) -> None:
    """Note which bobs are trapped, and count this stretch of time toward each well."""
    for well in range(len(traps.x)):
        middle_x, middle_y, radius = traps.x[well], traps.y[well], traps.radius[well]
        floor, per_depth = traps.floor[well], 1 / traps.depth[well]
        for i in range(0, _BATCH, LANES):
            excess = (load(batch, (_ENERGY, i)) - floor) * per_depth - 1
            share = minimum(maximum(excess, 0), 1)
            share = share * share * (3 - 2 * share)
            store(counted, (well, i), load(counted, (well, i)) + share * load(batch, (_CHECKS, i)))
            dx, dy = load(batch, (X, i)) - middle_x, load(batch, (Y, i)) - middle_y
            is_trapped = (dx * dx + dy * dy < radius * radius) & (excess < 0)
            trap = load(batch, (_TRAP, i))
            # By a sum, since a masked store is slow on AMD.
            store(batch, (_TRAP, i), trap + where(is_trapped, well - trap, 0))


@inline
def _apply_plain_rule(batch: Floats, lane: int, traps: Traps, well: int) -> None:
    batch[_LIMIT, lane] = min(batch[_LIMIT, lane], traps.plain_steps[well])
    batch[_STOP_SPEED, lane] = REST_SPEED * REST_SPEED if traps.is_near[well] else 0.0


@inline
def _nearest(table: Table, x: float, y: float) -> int:
    nearest, least = 0, np.inf
    for i in range(len(table.magnets)):
        dx, dy = table.magnets[i, 0] - x, table.magnets[i, 1] - y
        if dx * dx + dy * dy < least:
            nearest, least = i, dx * dx + dy * dy
    return nearest


@inline
def _uncounted_time(traps: Traps, well: int, first_energy: float) -> float:
    """The time that `_check_traps` left uncounted.

    It is the integral of (1 - its weight) dE / (decay E).
    """
    energy = min(max(first_energy - traps.floor[well], 0.0), 2 * traps.depth[well])
    z = max(energy / traps.depth[well] - 1, 0.0)
    already_counted = z * (z * (2.5 - z * (2 / 3)) - 5) + 5 * exact.log(1 + z)
    return (exact.log(1 + energy / REST_ENERGY) - already_counted) / traps.decay[well]
