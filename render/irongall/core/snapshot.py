"""One moment of a simulation, as layers and users see it."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from irongall.core.arrays import Array

State = Mapping[str, Array]
"""All that a simulation needs to take its next step. Never changed once made."""

Blend = Callable[[Array, Array, float], Array]
"""How an array looks a share of the way from one step to the next."""


def linearly(before: Array, after: Array, share: float) -> Array:
    return before + (after - before) * share


def as_direction(before: Array, after: Array, share: float) -> Array:
    """For (n, 2) unit vectors."""
    chord = linearly(before, after, share)
    length = np.sqrt((chord * chord).sum(axis=1, keepdims=True))
    return np.where(length > 1e-9, chord / np.maximum(length, 1e-9), before)


def stepwise(before: Array, after: Array, share: float) -> Array:
    return before


@dataclass(frozen=True)
class Snapshot:
    """Named read-only arrays at a time in seconds. `snapshot["position"]` reads one."""

    time: float
    arrays: Mapping[str, Array]
    measures: Mapping[str, float | str | None]

    def __post_init__(self) -> None:
        for array in self.arrays.values():
            array.flags.writeable = False

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]


def state_hash(state: State) -> str:
    """A fingerprint of every bit of a state."""
    digest = hashlib.sha256()
    for name, array in sorted(state.items()):
        little_endian = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
        digest.update(f"{name} {little_endian.dtype.str} {array.shape}".encode())
        digest.update(little_endian.data)
    return digest.hexdigest()[:32]
