"""Noise in millimeters on the sheet. It is hashed from each place, so it never repeats."""

import math
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irongall.core.medium import Surface
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, spread, store
from irongall.paint.canvas import padded
from irongall.paint.textures.splines import add_enlarged
from irongall.paint.tiles import Tile

_FINEST_CELL = 0.9  # Pixels. Finer noise is drawn at this size, as faintly as it would average to.


class Patch(NamedTuple):
    """The pixels of a tile's planes, as a piece of the sheet."""

    surface: Surface
    left: int
    top: int
    width: int  # in whole lanes
    height: int
    per_mm: float  # pixels

    @classmethod
    def of(cls, tile: Tile, surface: Surface) -> "Patch":
        per_mm = tile.scale / surface.millimeters
        return cls(surface, tile.left, tile.top, padded(tile.width), tile.height, per_mm)

    @property
    def x(self) -> Floats:
        """The middle of each column, in millimeters from the page's left edge."""
        return (np.arange(self.left, self.left + self.width) + 0.5) / self.per_mm

    @property
    def y(self) -> Floats:
        return (np.arange(self.top, self.top + self.height) + 0.5) / self.per_mm

    def zeros(self) -> Floats:
        return np.zeros((self.height, self.width), np.float32)

    def salt(self, purpose: str) -> int:
        return zlib.crc32(f"{self.surface.seed}:{purpose}".encode())


class Octave(NamedTuple):
    """Noise of one size."""

    cell: float  # millimeters; a blob is about twice this across
    weight: float = 1.0  # its standard deviation
    stretch: float = 1.0  # how many times wider than that a cell is

    def seen(self, per_mm: float) -> float:
        """Its standard deviation once it has been averaged over pixels."""
        down, across = self.cell * per_mm, self.cell * self.stretch * per_mm
        return self.weight / ((1 + 0.25 / down**2) * (1 + 0.25 / across**2)) ** 0.25


def noise(patch: Patch, purpose: str, octaves: Sequence[Octave]) -> Floats:
    """A sum of octaves of Gaussian noise, whose mean is 0."""
    total = patch.zeros()
    for number, octave in enumerate(octaves):
        least = _FINEST_CELL / patch.per_mm
        x, y = patch.x / max(octave.cell * octave.stretch, least), patch.y / max(octave.cell, least)
        left, top = math.floor(x[0]) - 1, math.floor(y[0]) - 1
        grid = np.empty((int(y[-1] - top) + 3, int(x[-1] - left) + 3), np.float32)
        _fill(grid, left, top, patch.salt(f"{purpose} {number}"))
        add_enlarged(total, grid, x - left, y - top, octave.seen(patch.per_mm), True)
    return total


def deviation(octaves: Sequence[Octave], per_mm: float = math.inf) -> float:
    """The standard deviation of their noise, as pixels show it."""
    return math.hypot(*(octave.seen(per_mm) for octave in octaves))


def waves(*phases: tuple[Floats, Floats]) -> Floats:
    """The sum of cos(down + across), for pairs of a phase of each row and one of each column."""
    down = [part for rows, _ in phases for part in (np.cos(rows), -np.sin(rows))]
    across = [part for _, columns in phases for part in (np.cos(columns), np.sin(columns))]
    return _sum_of_products(np.array(down, np.float32), np.array(across, np.float32))


@inline
def hashed(x: int, y: int, salt: int) -> np.uint32:
    """32 random bits for a cell of a grid. The mixing is Wellons's lowbias32."""
    bits = np.uint32(np.uint32(x) + _mixed(np.uint32(y + salt)))
    return _mixed(np.uint32(bits ^ np.uint32(salt)))


@inline
def _mixed(bits: np.uint32) -> np.uint32:
    bits = np.uint32(np.uint32(bits ^ bits >> np.uint32(16)) * np.uint32(0x7FEB352D))
    bits = np.uint32(np.uint32(bits ^ bits >> np.uint32(15)) * np.uint32(0x846CA68B))
    return np.uint32(bits ^ bits >> np.uint32(16))


@inline
def gaussian(x: int, y: int, salt: int) -> np.float32:
    """A nearly normal number for a cell of a grid: the sum of four random bytes, standardized."""
    bits = hashed(x, y, salt)
    total = np.int32((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24))
    return (np.float32(total) - np.float32(510)) * np.float32(1 / 147.8)


@kernel
def _fill(grid: Floats, left: int, top: int, salt: int) -> None:
    for row in range(len(grid)):
        line = grid[row]
        for column in range(np.uint64(len(line))):
            line[column] = gaussian(left + int(np.int64(column)), top + row, salt)


@kernel
def _sum_of_products(down: Floats, across: Floats) -> Floats:
    result = np.empty((down.shape[1], across.shape[1]), np.float32)
    for row in range(down.shape[1]):
        for column in range(0, across.shape[1], LANES):
            total = spread(np.float32(0))
            for term in range(len(down)):
                total += down[term, row] * load(across, (term, column))
            store(result, (row, column), total)
    return result
