"""Each point's nearest neighbours."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.quadtree import Quadtree

NOBODY = -1


class Nearest(NamedTuple):
    """The neighbours of each point as a row, nearest first.

    Spare places hold NOBODY, at the reach.
    """

    neighbor: Integers
    distance: Floats


@kernel
def find_nearest(tree: Quadtree, wanted: int, reach: float) -> Nearest:
    """Find up to so many neighbours of each point, within reach.

    The search narrows as it goes, so that crowds stay cheap.
    """
    count = len(tree.order)
    shape = (count, wanted)
    found = Nearest(np.full(shape, NOBODY, np.int32), np.full(shape, reach, np.float32))
    for i in range(count):
        row, bound = tree.order[i], min(_search_bound(tree.position, i, wanted), reach)
        cell = 0
        while cell < len(tree.after):
            dx = tree.center[cell, 0] - tree.position[i, 0]
            dy = tree.center[cell, 1] - tree.position[i, 1]
            if not bound or dx * dx + dy * dy > (bound + tree.radius[cell]) ** 2:
                cell = tree.after[cell]
                continue
            if tree.after[cell] == cell + 1:
                for j in range(tree.first[cell], tree.stop[cell]):
                    square = _squared_distance(tree.position, i, j)
                    if square < bound * bound and j != i:
                        _insert(found, row, tree.order[j], math.sqrt(square))
                        bound = min(bound, found.distance[row, wanted - 1])
            cell += 1
    return found


@inline
def _search_bound(position: Floats, i: int, wanted: int) -> float:
    """A distance that surely takes in so many neighbours: those next to it on the tree's curve."""
    if len(position) <= wanted:
        return np.inf
    first, farthest = min(max(i - wanted // 2, 0), len(position) - wanted - 1), 0.0
    for j in range(first, first + wanted + 1):
        farthest = max(farthest, _squared_distance(position, i, j))
    return 1.001 * math.sqrt(farthest)


@inline
def _squared_distance(position: Floats, i: int, j: int) -> float:
    dx, dy = position[j, 0] - position[i, 0], position[j, 1] - position[i, 1]
    return dx * dx + dy * dy


@inline
def _insert(found: Nearest, row: int, neighbor: int, distance: float) -> None:
    place = found.distance.shape[1] - 1
    while place and found.distance[row, place - 1] > distance:
        found.distance[row, place] = found.distance[row, place - 1]
        found.neighbor[row, place] = found.neighbor[row, place - 1]
        place -= 1
    found.distance[row, place], found.neighbor[row, place] = distance, neighbor
