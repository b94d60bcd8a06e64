"""Where the agents begin, and which way they first face."""

from typing import Literal

import numpy as np

from irongall import plugin
from irongall.plugin import Array
from irongall.slime.dish import Dish

Start = Literal["disc", "ring", "box", "clusters"]
Facing = Literal["random", "outward", "inward", "circling"]

_FULL = 4096  # Weights are whole numbers, which add up alike in any order.
_CLUSTERED = 0.3  # The share of the start that clusters would cover, if none overlapped.


def starting_cells(
    dish: Dish, start: Start, size: float, hole: float, clusters: int, seed: int
) -> Array:
    """For each cell, whether it is within the start."""
    outward = dish.outwardness(is_round=start != "box") / size
    if start != "clusters":
        return (outward <= 1) & (outward >= (hole if start == "ring" else 0))
    share = np.sqrt(_CLUSTERED / clusters)
    half_sides = size * np.array(dish.half_sides)
    half_width, half_height = (1 - share) * half_sides
    middles = spaced_out(plugin.Region(half_width, half_height, True), clusters, seed, "cluster")
    radius, (x, y) = share * half_sides.min(), dish.axes()
    is_within = np.zeros((dish.rows, dish.stride), bool)
    for across, up in middles:
        is_within |= (x - across) * (x - across) + (y - up) * (y - up) <= radius * radius
    return is_within.ravel()


def scattered(dish: Dish, density: Array, count: int, seed: int) -> Array:
    """(count, 2) places in cells from the bottom left, as dense as a value for each cell."""
    running = np.rint(density * (_FULL / density.max())).astype(np.int64).cumsum()
    drawn = (plugin.uniform(seed, "cell", count) * int(running[-1])).astype(np.int64)
    row, column = np.divmod(np.searchsorted(running, drawn, side="right"), dish.stride)
    # Short of a whole cell, so that rounding to single precision leaves it in that one.
    x, y = (0.999 * plugin.uniform(seed, axis, count) for axis in "xy")
    return np.stack([column + x, row + y], axis=1)


def first_headings(facing: Facing, offset: Array, seed: int) -> Array:
    """The directions of agents at (count, 2) offsets from the middle."""
    if facing == "random":
        return plugin.directions(seed, "heading", len(offset))
    x, y = offset.T
    x = np.where((x == 0) & (y == 0), 1.0, x)
    along = {"outward": (x, y), "inward": (-x, -y), "circling": (-y, x)}[facing]
    return np.stack(along, axis=1) / np.sqrt(x * x + y * y)[:, None]


def spaced_out(region: plugin.Region, count: int, seed: int, purpose: str) -> Array:
    """(count, 2) places, each the farthest from those before it of a few (Mitchell, 1991)."""
    tries, own_seed = 6, int(plugin.uniform(seed, purpose, 1)[0] * 2**53)
    candidates = region.scatter(own_seed, count * tries).reshape(count, tries, 2)
    chosen = candidates[:, 0].copy()
    for index in range(1, count):
        x, y = (candidates[index, :, None] - chosen[:index]).transpose(2, 0, 1)
        chosen[index] = candidates[index, (x * x + y * y).min(axis=1).argmax()]
    return chosen
