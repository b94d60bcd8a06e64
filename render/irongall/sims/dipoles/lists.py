"""What a group of targets sees of the tree: near dipoles one by one, and far cells."""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.quadtree import GROUP_SIZE, Patch, Quadtree, patch_around, walk
from irongall.sims.dipoles.law import MOMENT_X, MOMENT_Y, SPECIES, Law
from irongall.sims.far_field import Reach, opening
from irongall.sims.pairs import X, Y

# Small cells close by carry most of the force, so within this many local spacings none is lumped.
# That cuts the force error tenfold for a sixth more time.
_MARGIN = 3.0
# A wide clamp weakens the near field, and so leaves the nearest clusters more of the sum. Setting
# them back by this many clamps holds the field error under 1%, where it would reach 4%.
_SETBACK = 1.7
_LEAST_REACH = 1e-4  # Keeps 1 / r^5 within single precision.


class Cloud(NamedTuple):
    """Dipoles in the tree's order."""

    tree: Quadtree
    moment: Floats  # by which each feels the others
    source: Floats  # the moment that the others feel
    species: Integers


class Lists(NamedTuple):
    """A group's targets and sources, as tables with a column for each entry.

    Positions are measured from the group, so float32 loses no detail.
    """

    targets: Floats
    near: Floats
    touching: Floats  # those of the near that may be within the repulsion's range
    far: Floats  # with rows to spare, for the cells' terms
    far_cells: Integers
    leaves: Integers


class Counts(NamedTuple):
    """How many columns of each list are filled."""

    near: int
    touching: int
    far: int


@inline
def empty_lists(tree: Quadtree) -> Lists:
    points, cells, rows = len(tree.order) + 1, len(tree.first), SPECIES + 1
    return Lists(
        np.zeros((rows, GROUP_SIZE), np.float32),
        np.empty((rows, points), np.float32),
        np.empty((rows, points), np.float32),
        np.empty((rows + 2, cells), np.float32),
        np.empty(cells, np.int32),
        np.empty(cells, np.int32),
    )


@kernel
def fill_lists(lists: Lists, cloud: Cloud, law: Law, reach: Reach, first: int, stop: int) -> Counts:
    """Walk the tree for the targets first to stop - 1, and list what acts on them."""
    tree, moment, source, species = cloud
    patch = patch_around(tree.position, first, stop)
    spacing = np.sqrt(4 * patch.half_width * patch.half_height / (stop - first))
    least = max(law.clamp, law.repulsion_range, _LEAST_REACH)
    far_if = opening(reach, least, _MARGIN * spacing, _SETBACK * max(law.clamp - spacing, 0.0))
    leaf_count, far_count = walk(tree, patch, far_if, lists.leaves, lists.far_cells)

    targets, near, touching, far, far_cells, leaves = lists
    position = tree.position
    for i in range(first, stop):
        _put(targets, i - first, position, moment, species, i, patch)
    near_count = 0
    for place in range(leaf_count):
        leaf = np.uint64(leaves[place])
        for j in range(np.uint64(tree.first[leaf]), np.uint64(tree.stop[leaf])):
            _put(near, near_count, position, source, species, j, patch)
            # Loose beads, and the points where a field is sampled, are felt by none.
            near_count += (law.repulsion_range > 0) | (source[j, 0] != 0) | (source[j, 1] != 0)

    touching_count = 0
    across, up = patch.half_width + law.repulsion_range, patch.half_height + law.repulsion_range
    for j in range(near_count if law.repulsion_range else 0):
        for row in (X, Y, SPECIES):
            touching[row, np.uint64(touching_count)] = near[row, j]
        touching_count += (abs(near[X, j]) <= across) & (abs(near[Y, j]) <= up)

    for column in range(far_count):
        cell = np.uint64(far_cells[column])
        far[X, column] = tree.center[cell, 0] - patch.x
        far[Y, column] = tree.center[cell, 1] - patch.y
    return Counts(near_count, touching_count, far_count if reach.terms else 0)


@inline
def _put(
    table: Floats,
    place: int,
    position: Floats,
    moment: Floats,
    species: Integers,
    i: int,
    at: Patch,
) -> None:
    column = np.uint64(place)
    table[X, column], table[Y, column] = position[i, 0] - at.x, position[i, 1] - at.y
    table[MOMENT_X, column], table[MOMENT_Y, column] = moment[i, 0], moment[i, 1]
    table[SPECIES, column] = species[i]


@inline
def scatter_sums(group_sums: Floats, order: Integers, first: int, stop: int, sums: Floats) -> None:
    """Copy a group's six rows of sums into (3, count, 2), in the dipoles' own order."""
    for i in range(first, stop):
        for row in range(6):
            sums[row // 2, order[i], row % 2] = group_sums[row, i - first]
