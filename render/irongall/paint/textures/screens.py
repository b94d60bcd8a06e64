"""Halftone screens, as a threshold for each pixel. Thresholds are spread evenly from 0 to 1."""

import math

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES, absolute, load, store
from irongall.paint.textures.noise import Octave, Patch, deviation, noise, waves
from irongall.paint.textures.screening import clamped, rank

# The angle and the relative pitch of each ink's screen. The first three are 30 degrees apart, and
# the rest are finer, so that no two beat against each other.
SCREENS = (
    (45, 1.0),
    (15, 1.0),
    (75, 1.0),
    (30, 0.62),
    (60, 0.62),
    (0, 0.62),
    (52, 0.79),
    (82, 0.79),
)


def dots(patch: Patch, angle: float, pitch: float) -> Floats:
    """Round dots that meet as a checkerboard. The angle is in degrees, and the pitch in mm."""
    across, down = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    x, y = 2 * np.pi / pitch * patch.x, 2 * np.pi / pitch * patch.y
    return _ranked(waves((y * down, x * across), (y * across, -x * down)), False)


def grain(patch: Patch, purpose: str, cell: float) -> Floats:
    """Random specks, about two cells across."""
    octaves = [Octave(cell)]
    return _ranked(noise(patch, purpose, octaves) / deviation(octaves, patch.per_mm), True)


@kernel
def _ranked(values: Floats, are_normal: bool) -> Floats:
    """Replace normal numbers, or else sums of two cosines, by the share of such that lie below."""
    for row in range(len(values)):
        for x in range(0, values.shape[1], LANES):
            value = load(values, (row, x))
            below = 0.5 + value * (0.139 + 0.3 / (absolute(value) + 0.7))  # To 0.004.
            store(values, (row, x), rank(value) if are_normal else clamped(below))
    return values
