"""Releases bobs from rest and follows each until its fate is certain.

A bank of bobs advances in lanes, and each lane takes a new release as soon as its bob is trapped.

The settling time must not show where the following stopped. So time is counted in full while a
bob's energy is well above its trap, and less and less as it nears the trap; what was not counted
comes from the energy's rate of decay. Both parts are smooth in the release point.
"""

from typing import NamedTuple

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, maximum, minimum, spread, store, where
from irongall.sims.pendulum.table import Table, X, Y, load_bob, runge_kutta, store_bob

REST_SPEED = 0.025
REST_ENERGY = REST_SPEED * REST_SPEED / 2

_BANK = 4 * LANES  # Enough independent work to hide the latency of square roots.
_STEPS_PER_LOOK = 4  # Between looks at the traps. A swing's energy ripples over about 13 steps.
# Rows of the bank, after those of the bobs.
_ENERGY, _FIRST_ENERGY, _TAKEN, _LIMIT, _STOP_SPEED, _TRAP = range(4, 10)
_FREE = -1


class Traps(NamedTuple):
    """The wells, an entry for each."""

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
    step: float
    most_steps: int  # when a bob that was never trapped takes the closest magnet


@kernel
def settle(
    table: Table, traps: Traps, clock: Clock, release: Floats, basin: Integers, settle_time: Floats
) -> None:
    """Fill in the fates of (n, 2) releases, at the precision of that array."""
    bank = np.zeros((_TRAP + 1, _BANK), release.dtype)
    counted = np.zeros((len(traps.x), _BANK), release.dtype)  # Looks, for each possible well.
    serving = np.full(_BANK, _FREE)
    # Rounded once here, and not again at every pull.
    rounded = Table(table.magnets.astype(release.dtype), *table[1:])
    waiting, unfinished = 0, len(release)
    while unfinished:
        for lane in range(_BANK):
            i, well = serving[lane], int(bank[_TRAP, lane])
            is_spent = bank[_TAKEN, lane] >= bank[_LIMIT, lane]
            if i != _FREE:
                if well == _FREE and not is_spent:
                    continue
                if well != _FREE and traps.magnet[well] < 0 and not is_spent:
                    _apply_plain_rule(bank, lane, traps, well)
                    continue
                is_certain = well != _FREE and traps.magnet[well] >= 0
                basin[i] = traps.magnet[well] if is_certain else _nearest(table, bank, lane)
                settle_time[i] = clock.most_steps * clock.step
                if well != _FREE:
                    swinging = counted[well, lane] * _STEPS_PER_LOOK * clock.step
                    settle_time[i] = swinging + _dying_away(traps, well, bank[_FIRST_ENERGY, lane])
                serving[lane] = _FREE
                unfinished -= 1
            if waiting < len(release):
                bank[:, lane], counted[:, lane] = 0, 0
                bank[X, lane], bank[Y, lane] = release[waiting, 0], release[waiting, 1]
                bank[_LIMIT, lane], bank[_TRAP, lane] = clock.most_steps, _FREE
                serving[lane] = waiting
                waiting += 1
        _advance(rounded, bank, clock.step)
        _look(traps, bank, counted)


@kernel
def _advance(table: Table, bank: Floats, step: float) -> None:
    for _ in range(_STEPS_PER_LOOK):
        for i in range(0, _BANK, LANES):
            bob, taken = load_bob(bank, i), load(bank, (_TAKEN, i))
            is_slow = bob.u * bob.u + bob.v * bob.v < load(bank, (_STOP_SPEED, i))
            limit = where(is_slow, 0, load(bank, (_LIMIT, i)))
            bob, energy = runge_kutta(
                table, bob, where(taken < limit, spread(bank.dtype.type(step)), 0)
            )
            store_bob(bank, i, bob)
            store(bank, (_ENERGY, i), energy)
            store(
                bank, (_FIRST_ENERGY, i), where(taken < 1, energy, load(bank, (_FIRST_ENERGY, i)))
            )
            store(bank, (_TAKEN, i), taken + 1)
            store(bank, (_LIMIT, i), limit)


@kernel
def _look(traps: Traps, bank: Floats, counted: Floats) -> None:
    """Note which bobs are trapped, and count this stretch of time toward each well."""
    for i in range(0, _BANK, LANES):
        x, y, energy = load(bank, (X, i)), load(bank, (Y, i)), load(bank, (_ENERGY, i))
        trap = load(bank, (_TRAP, i))
        for well in range(len(traps.x)):
            excess = (energy - traps.floor[well]) * (1 / traps.depth[well]) - 1
            share = minimum(maximum(excess, 0), 1)
            store(counted, (well, i), load(counted, (well, i)) + share * share * (3 - 2 * share))
            dx, dy = x - traps.x[well], y - traps.y[well]
            inside = dx * dx + dy * dy < traps.radius[well] * traps.radius[well]
            trap = where(inside & (excess < 0), well, trap)
        store(bank, (_TRAP, i), trap)


@inline
def _apply_plain_rule(bank: Floats, lane: int, traps: Traps, well: int) -> None:
    bank[_LIMIT, lane] = min(bank[_LIMIT, lane], traps.plain_steps[well])
    bank[_STOP_SPEED, lane] = REST_SPEED * REST_SPEED if traps.is_near[well] else 0.0


@inline
def _nearest(table: Table, bank: Floats, lane: int) -> int:
    nearest, least = 0, np.inf
    for i in range(len(table.magnets)):
        dx, dy = table.magnets[i, 0] - bank[X, lane], table.magnets[i, 1] - bank[Y, lane]
        if dx * dx + dy * dy < least:
            nearest, least = i, dx * dx + dy * dy
    return nearest


@inline
def _dying_away(traps: Traps, well: int, first_energy: float) -> float:
    """The time that `_look` left uncounted: the integral of (1 - its weight) dE / (decay E)."""
    energy = min(max(first_energy - traps.floor[well], 0.0), 2 * traps.depth[well])
    z = max(energy / traps.depth[well] - 1, 0.0)
    already_counted = z * (z * (2.5 - z * (2 / 3)) - 5) + 5 * exact.log(1 + z)
    return (exact.log(1 + energy / REST_ENERGY) - already_counted) / traps.decay[well]
