"""Puts points in order along a Hilbert curve.

A point's key is its place on the curve above its own index. Keys are therefore unique, and every
sorting algorithm puts them in the same order.
"""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel

LEVELS = 20
INDEX_BITS = 24
_LEVELS_PER_LOOKUP = 4
_BITS_PER_PASS = 10


class Square(NamedTuple):
    """The square that the curve fills, given by its middle and half its side."""

    x: float
    y: float
    half_side: float


def _hilbert_table() -> Array:
    """[orientation, x, y] -> (place along the curve) * 4 + orientation, for a few levels at once.

    An orientation has two bits: swap the axes, and mirror both.
    """
    side = 1 << _LEVELS_PER_LOOKUP
    orientation, x, y = np.indices((4, side, side))
    place = np.zeros_like(x)
    for level in reversed(range(_LEVELS_PER_LOOKUP)):
        swapped, mirrored = orientation & 1, orientation >> 1
        right = (np.where(swapped, y, x) >> level & 1) ^ mirrored
        upper = (np.where(swapped, x, y) >> level & 1) ^ mirrored
        place = place * 4 + ((3 * right) ^ upper)
        orientation = orientation ^ np.where(upper, 0, 1 + 2 * right)
    table: Array = (place * 4 + orientation).astype(np.uint16)
    return table


_CURVE = _hilbert_table()


@kernel
def fill_keys(position: Floats, square: Square, keys: Array, start: int, stop: int) -> None:
    """Write the sort keys of points start to stop - 1."""
    half_side, last = square.half_side, (1 << LEVELS) - 1
    to_grid = last / (2 * half_side)
    digit = (1 << _LEVELS_PER_LOOKUP) - 1
    for i in range(np.uint64(start), np.uint64(stop)):
        x = min(max(int((position[i, 0] - square.x + half_side) * to_grid), 0), last)
        y = min(max(int((position[i, 1] - square.y + half_side) * to_grid), 0), last)
        place = orientation = 0
        for shift in range(LEVELS - _LEVELS_PER_LOOKUP, -1, -_LEVELS_PER_LOOKUP):
            entry = int(_CURVE[orientation, x >> shift & digit, y >> shift & digit])
            place = place << 2 * _LEVELS_PER_LOOKUP | entry >> 2
            orientation = entry & 3
        keys[i] = place << INDEX_BITS | np.int64(i)


@kernel
def sorted_by_place(keys: Array) -> Array:
    """The keys in order along the curve, by a radix sort that overwrites its input.

    numpy's sort is five times as slow on AMD's Zen 4.
    """
    scratch, digit = np.empty_like(keys), np.uint64((1 << _BITS_PER_PASS) - 1)
    for lowest_bit in range(INDEX_BITS, INDEX_BITS + 2 * LEVELS, _BITS_PER_PASS):
        shift, next_slot = np.uint64(lowest_bit), np.zeros(1 << _BITS_PER_PASS, np.uint32)
        for key in keys:
            next_slot[key >> shift & digit] += 1
        taken = 0
        for bucket in range(len(next_slot)):
            next_slot[bucket], taken = taken, taken + next_slot[bucket]
        for key in keys:
            scratch[next_slot[key >> shift & digit]] = key
            next_slot[key >> shift & digit] += 1
        keys, scratch = scratch, keys
    return keys
