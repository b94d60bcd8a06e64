"""Hard discs, by position-based dynamics (Müller, Heidelberger, Hennix and Ratcliff, 2007)."""

import math

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.exact import cos_sin
from irongall.kernels.jit import kernel
from irongall.kernels.neighbors import close_pairs
from irongall.kernels.workers import Workers

_SWEEPS = 8
_MOST_CONTACTS = 24  # For each kind of disc that may share a place.
_SKIN = 1.3  # Diameters. Discs this near may be pushed into each other by a third.
_GOLDEN_ANGLE = 2.399963229728653


def collide(position: Floats, velocity: Floats, diameter: float, workers: Workers) -> None:
    """Separate equal discs that overlap, in place, and stop their approach."""
    pairs = touching_pairs(position, diameter, workers)
    separate(position, velocity, np.ones(len(position)), pairs, diameter)


def touching_pairs(position: Floats, diameter: float, workers: Workers, kinds: int = 1) -> Integers:
    """The (pairs, 2) indices of discs that touch, or nearly do.

    They are in index order, so that how one pair is separated does not depend on discs far away.
    """
    pairs = close_pairs(position, _SKIN * diameter, _MOST_CONTACTS * kinds, workers)
    pairs = np.sort(pairs, axis=1)
    return pairs[np.argsort(pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1])]


@kernel
def separate(
    position: Floats, velocity: Floats, mobility: Floats, pairs: Integers, diameter: float
) -> None:
    """Push apart the listed pairs that overlap, in place, and stop their approach.

    `mobility` is 1 for a disc of unit mass, and 0 for one that is held fast.
    """
    for _ in range(_SWEEPS):
        for pair in range(len(pairs)):
            i, j = pairs[pair, 0], pairs[pair, 1]
            dx, dy = position[j, 0] - position[i, 0], position[j, 1] - position[i, 1]
            square, both = dx * dx + dy * dy, mobility[i] + mobility[j]
            if square >= diameter * diameter or both == 0:
                continue
            distance = math.sqrt(square)
            normal = (dx / distance, dy / distance) if distance else cos_sin(_GOLDEN_ANGLE * j)
            closing = 0.0
            for axis in range(2):
                closing += (velocity[i, axis] - velocity[j, axis]) * normal[axis]
            overlap, impulse = (diameter - distance) / both, max(closing, 0.0) / both
            for axis in range(2):
                position[i, axis] -= mobility[i] * overlap * normal[axis]
                position[j, axis] += mobility[j] * overlap * normal[axis]
                velocity[i, axis] -= mobility[i] * impulse * normal[axis]
                velocity[j, axis] += mobility[j] * impulse * normal[axis]
