"""The pendulum's samplers: where a released bob ends, and the pull on it."""

import functools
import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.device import Device
from irongall.kernels.exact import unit_vectors
from irongall.sims.pendulum.on_device import settle_on
from irongall.sims.pendulum.settling import REST_ENERGY, Clock, Traps, settle
from irongall.sims.pendulum.table import Table, longest_step, pull_and_potential
from irongall.sims.pendulum.wells import find_wells, lowest_potential

MAP_STEP = 0.03
VIEW_RADIUS = 3.0  # In ring radii.

# The plain rule stops a slow bob this near a magnet, in ring radii, and any bob at this time.
_PLAIN_REACH, _PLAIN_TIME = 0.45, 80.0
# A bob that meets no trap is followed for 16 e-folds of its energy, within these times.
_E_FOLDS, _LONGEST_TIME = 16.0, 640.0
_SLOWEST = _E_FOLDS / _LONGEST_TIME
_RESOLVED_E_FOLDS = 48.0  # After more, what is left of a swing would be rounding error.
_SHALLOW = 1e-4
_SHARE_RINGS, _SHARE_RAYS = 36, 240


class Fates(NamedTuple):
    """Where some bobs come to rest, and how long they take."""

    basin: Integers  # (n,) an index into the magnets, or -1 if there are none
    settle_time: Floats  # (n,)


@dataclass(frozen=True)
class Pull:
    """The sampler "pull": the acceleration of a bob at rest, at any points.

    It holds a `Table` as plain numbers, so that it can be a cache key.
    """

    magnets: tuple[tuple[float, float, float], ...]
    restoring: float
    friction: float
    height: float
    power: float

    @functools.cached_property
    def table(self) -> Table:
        magnets = np.array(self.magnets, np.float64).reshape(-1, 3)
        return Table(magnets, self.restoring, self.friction, self.height, self.power)

    def __call__(self, position: Floats) -> Floats:
        return pull_and_potential(self.table, position)[:2].T


@dataclass(frozen=True)
class Basins:
    """The sampler "basins": the fates of bobs that are released from rest at any points."""

    pull: Pull
    ring_radius: float
    is_adaptive: bool = False  # whether bobs are followed as adaptive.py does, where that is sound
    device: Device | None = field(default=None, compare=False)  # It changes no bit.

    @property
    def count(self) -> int:
        return len(self.pull.magnets)

    def wants_large_batches(self, *, precise: bool) -> bool:
        if not (self.device and self.count):
            return False
        return self.device.is_usable(needs_double=precise or _is_delicate(self))

    def __call__(self, release: Floats, *, precise: bool) -> Fates:
        fates = Fates(np.full(len(release), -1, np.int16), np.zeros(len(release), np.float32))
        if not self.count:
            return fates
        table, (traps, clock) = self.pull.table, _prepare(self)
        precision = np.float64 if precise or _is_delicate(self) else np.float32
        release = np.array(release, precision, order="C")
        if found := self.device and settle_on(self.device, table, traps, clock, release):
            fates = Fates(*found)
        else:
            settle(table, traps, clock, release, *fates)
        if not len(traps.x):  # As in a ring-shaped trough. Energy alone must tell.
            energy = np.maximum(pull_and_potential(table, release)[2] - _lowest(self), 0)
            fates.settle_time[:] = np.log1p(energy / REST_ENERGY) / max(table.friction, _SLOWEST)
        return fates

    def lateness(self, settle_time: Floats) -> Floats:
        """Settling times on a scale common to all tables, on which 0 is the median."""
        _, median, spread = _statistics(self)
        return (settle_time - median) / spread

    def shares(self) -> Floats:
        """The share of the table that each basin takes."""
        return _statistics(self)[0]


@functools.lru_cache(maxsize=8)
def _prepare(basins: Basins) -> tuple[Traps, Clock]:
    table = basins.pull.table
    wells = find_wells(table)

    def each(name: str) -> Floats:
        return np.array([getattr(well, name) for well in wells], np.float64)

    step, decays = min(MAP_STEP, longest_step(table)), np.maximum(each("decay"), _SLOWEST)
    traps = Traps(
        x=each("x"),
        y=each("y"),
        radius=each("radius"),
        floor=each("floor"),
        depth=each("depth"),
        decay=decays,
        magnet=np.where(each("is_tied"), -1, each("magnet")).astype(np.int64),
        is_near=(each("distance") < _PLAIN_REACH * basins.ring_radius).astype(np.int64),
        plain_steps=(np.minimum(_PLAIN_TIME, _RESOLVED_E_FOLDS / decays) / step).astype(np.int64),
    )
    # Heavy friction is slow too: the bob creeps in at a rate near 2 k / c.
    decay = min(table.friction, 2 * table.restoring / max(table.friction, 1e-9))
    time = max(_E_FOLDS / max(decay, _SLOWEST), _PLAIN_TIME)
    # The plain rule for a tie looks at every short step.
    can_adapt = bool(wells) and not any(well.is_tied for well in wells)
    return traps, Clock(step, int(time / step), basins.is_adaptive and can_adapt)


@functools.lru_cache(maxsize=8)
def _lowest(basins: Basins) -> float:
    return lowest_potential(basins.pull.table)


@functools.lru_cache(maxsize=8)
def _statistics(basins: Basins) -> tuple[Floats, float, float]:
    """The basins' shares, and the median and spread of settling times.

    They are taken over a polar grid of equal cells.
    """
    rays = unit_vectors(2 * math.pi * (np.arange(_SHARE_RAYS) + 0.25) / _SHARE_RAYS)
    enclosed = (np.arange(_SHARE_RINGS) + 0.5) / _SHARE_RINGS
    radii = VIEW_RADIUS * basins.ring_radius * np.sqrt(enclosed)
    basin, settle_time = basins((radii[:, None, None] * rays).reshape(-1, 2), precise=False)
    soon, median, late = np.percentile(settle_time, [15, 50, 85]).tolist()
    shares = np.bincount(basin + 1, minlength=basins.count + 1)[1:] / len(basin)
    return shares, median, max(late - soon, 0.02 * median, 1e-9)


def _is_delicate(basins: Basins) -> bool:
    """Whether it needs float64, as float32 can neither break a tie nor see into a shallow well."""
    traps, _ = _prepare(basins)
    return bool(((traps.magnet < 0) | (traps.depth < _SHALLOW * np.abs(traps.floor))).any())
