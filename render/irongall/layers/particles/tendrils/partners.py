"""Which neighbour each particle points at."""

from functools import partial
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES, load, maximum, spread, store, where
from irongall.kernels.quadtree import (
    GROUP_SIZE,
    Opening,
    Quadtree,
    build_quadtree,
    in_order,
    patch_around,
    walk,
)
from irongall.kernels.workers import Workers

NO_PARTNER = -1
_NEARNESS = 0.12  # The cost of distance along the axis, against 1 for distance off it.


class Rule(NamedTuple):
    """The limits within which one particle may link to another."""

    reach: float
    alignment: float  # the least dot product of the two moments
    slope: float  # the most distance off the axis, per distance along it


def find_partners(position: Floats, moment: Floats, rule: Rule, workers: Workers) -> Integers:
    """For each particle, the aligned neighbour ahead that lies nearest its axis, if any."""
    tree = build_quadtree(position, workers)
    moment = in_order(moment, tree.order, workers).astype(np.float32)
    partners = np.empty(len(position), np.int32)
    workers.split(partial(_search, tree, moment, rule, partners), len(position), 128 * GROUP_SIZE)
    return partners


@kernel
def _search(
    tree: Quadtree, moment: Floats, rule: Rule, partners: Integers, start: int, stop: int
) -> None:
    near, far = np.empty(len(tree.first), np.int32), np.empty(len(tree.first), np.int32)
    seekers = np.zeros((4, LANES), np.float32)
    found = np.empty(LANES, np.float32)  # Exact: a sorted index is below 2^24.
    for first in range(start, stop, LANES):
        size = min(LANES, stop - first)
        patch = patch_around(tree.position, first, first + size)
        near_count, _ = walk(tree, patch, Opening(rule.reach, np.inf, 0.0), near, far)
        for lane in range(size):
            i = first + lane
            seekers[0, lane] = tree.position[i, 0] - patch.x
            seekers[1, lane] = tree.position[i, 1] - patch.y
            seekers[2, lane], seekers[3, lane] = moment[i, 0], moment[i, 1]
        x, y = load(seekers, (0, 0)), load(seekers, (1, 0))
        mx, my = load(seekers, (2, 0)), load(seekers, (3, 0))

        best, least_cost = spread(np.float32(NO_PARTNER)), spread(np.float32(np.inf))
        for leaf in near[:near_count]:
            for j in range(np.uint64(tree.first[leaf]), np.uint64(tree.stop[leaf])):
                dx, dy = (tree.position[j, 0] - patch.x) - x, (tree.position[j, 1] - patch.y) - y
                ahead = dx * mx + dy * my
                aside = maximum(dx * my - dy * mx, dy * mx - dx * my)
                cost = aside + _NEARNESS * ahead
                better = (
                    (mx * moment[j, 0] + my * moment[j, 1] > rule.alignment)
                    & (aside < rule.slope * ahead)
                    & (dx * dx + dy * dy < rule.reach * rule.reach)
                    & (cost < least_cost)
                )
                best, least_cost = where(better, j, best), where(better, cost, least_cost)

        store(found, (0,), best)
        for lane in range(size):
            partner = NO_PARTNER if found[lane] < 0 else tree.order[int(found[lane])]
            partners[tree.order[first + lane]] = partner
