"""A simulation at one time, as layers and users see it."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from irongall.core.errors import suggest
from irongall.kernels.arrays import Array

State = Mapping[str, Array]
"""All that a simulation needs to take its next step. Never changed once made."""

Blend = Callable[[Array, Array, float], Array]
"""How an array looks a share of the way from one step to the next."""


def linearly(before: Array, after: Array, share: float) -> Array:
    """Blend two steps along a straight line."""
    return before + (after - before) * share


def as_direction(before: Array, after: Array, share: float) -> Array:
    """Blend (n, 2) unit vectors, keeping their length at 1."""
    chord = linearly(before, after, share)
    length = np.sqrt((chord * chord).sum(axis=1, keepdims=True))
    return np.where(length > 1e-9, chord / np.maximum(length, 1e-9), before)


def with_velocity(tick: float) -> Blend:
    """A cubic blend for rows of x, y and their velocities, at steps `tick` seconds apart.

    Slow motion then shows no corners.
    """

    def blend(before: Array, after: Array, t: float) -> Array:
        rows, place, velocity = linearly(before, after, t), np.s_[:, :2], np.s_[:, 2:]
        swerve = tick * t * (1 - t) * ((1 - t) * before[velocity] - t * after[velocity])
        rows[place] = linearly(before[place], after[place], t * t * (3 - 2 * t)) + swerve
        return rows

    return blend


def stepwise(before: Array, after: Array, share: float) -> Array:
    """Do not blend: keep the earlier step's values until the next step."""
    return before


class Subject(NamedTuple):
    """The points that stand for a whole system, for layers that can draw any."""

    points: Array  # (n, 2)
    is_loop: bool  # whether they lie in order along one closed curve


@dataclass(frozen=True)
class Snapshot:
    """Named read-only arrays at a time in seconds. `snapshot["position"]` reads one."""

    time: float
    arrays: Mapping[str, Array]
    measures: Mapping[str, float | str | None]
    samplers: Mapping[str, Any] = field(default_factory=dict)  # see `System.sample`
    subject: Subject | None = None

    def __post_init__(self) -> None:
        frozen(self.arrays)

    def __getitem__(self, name: str) -> Array:
        if name not in self.arrays:
            raise KeyError(f"There is no array {name}. {suggest(name, self.arrays)}")
        return self.arrays[name]


class Threshold(NamedTuple):
    """A level that a measure may rise to, or fall to."""

    measure: str
    level: float
    rising: bool

    def is_passed(self, measures: Mapping[str, float | None]) -> bool:
        value = measures[self.measure]
        return value is not None and (value >= self.level if self.rising else value <= self.level)


def frozen(state: State) -> State:
    """The same arrays, made read-only. Numba compiles a kernel anew for each mix of the two."""
    for array in state.values():
        array.flags.writeable = False
    return state


def state_hash(state: State) -> str:
    """A fingerprint of every bit of a state."""
    digest = hashlib.sha256()
    for name, array in sorted(state.items()):
        little_endian = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        digest.update(f"{name} {little_endian.dtype.str} {array.shape}".encode())
        digest.update(little_endian.data)
    return digest.hexdigest()[:32]


class Legend(NamedTuple):
    """The label and unit that a chart gives a measure."""

    label: str
    unit: str = ""
    level: float | None = None  # worth a dashed line
