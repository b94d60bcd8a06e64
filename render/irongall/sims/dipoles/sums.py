"""The field, force and repulsion at every dipole: over all pairs, or through a quadtree.

The tree method is that of Barnes and Hut (Nature 324, 1986), with one walk for each group of
targets (Barnes, J. Comput. Phys. 87, 1990). Both return an array (3, count, 2).
"""

import numpy as np

from irongall.core.arrays import Floats, Integers
from irongall.core.jit import inline, kernel
from irongall.core.lanes import LANES
from irongall.core.quadtree import (
    GROUP_SIZE,
    Opening,
    Patch,
    Quadtree,
    build_quadtree,
    patch_around,
    split_cells,
    walk,
)
from irongall.core.workers import Workers
from irongall.sims.dipoles.law import (
    MOMENT_X,
    MOMENT_Y,
    Law,
    add_clusters,
    add_repulsion,
    load_targets,
    store_sums,
    sum_dipoles,
)
from irongall.sims.pairs import X, Y, room_for_distances

_TARGETS_PER_TASK = 64 * GROUP_SIZE  # About half a millisecond, well above the cost of a task.
_CELL_TERMS = 5  # The summed moment (2) and its spread (3).
# Small cells close by carry most of the force, so within this many local spacings none is lumped.
# That cuts the force error tenfold for a sixth more time.
_MARGIN = 3.0
# A wide clamp weakens the near field, and so leaves the nearest clusters more of the sum. Setting
# them back by this many clamps holds the field error under 1%, where it would reach 4%.
_SETBACK = 1.7
_LEAST_REACH = 1e-4  # Keeps 1 / r^5 within single precision.


def exact_sums(position: Floats, moment: Floats, law: Law, workers: Workers) -> Floats:
    """Every pair, in double precision and in index order."""
    count = len(position)
    table = np.zeros((4, count + LANES))
    table[:, :count] = np.hstack([position, moment]).T
    sums = np.empty((6, count + LANES))
    workers.split(lambda *span: _sum_all_pairs(table, count, law, sums, *span), count, 32 * LANES)
    return np.ascontiguousarray(sums[:, :count].reshape(3, 2, count).transpose(0, 2, 1))


@kernel
def _sum_all_pairs(
    table: Floats, count: int, law: Law, sums: Floats, start: int, stop: int
) -> None:
    room = room_for_distances(table)
    for column in range(start, stop, LANES):
        targets = load_targets(table, column)
        found = sum_dipoles(targets, table, count, law, room)
        store_sums(sums, column, add_repulsion(found, targets, table, count, law))


def tree_sums(
    position: Floats, moment: Floats, law: Law, opening_angle: float, workers: Workers
) -> Floats:
    """Near dipoles one by one and far cells as clusters, in single precision."""
    count = len(position)
    tree = build_quadtree(position, workers)
    moment = np.take(moment, tree.order, axis=0)
    terms = np.empty((len(tree.first), _CELL_TERMS), np.float32)
    split_cells(tree, workers, lambda *span: _sum_cells(tree, moment, terms, *span))
    sums = np.empty((3, count, 2))
    workers.split(
        lambda *span: _sum_groups(tree, moment, terms, law, opening_angle, sums, *span),
        count,
        _TARGETS_PER_TASK,
    )
    return sums


@kernel
def _sum_cells(tree: Quadtree, moment: Floats, terms: Floats, start: int, stop: int) -> None:
    for cell in range(start, stop):
        center_x, center_y = tree.center[cell, 0], tree.center[cell, 1]
        sum_x = sum_y = spread_xx = spread_xy = spread_yy = 0.0
        for i in range(np.uint64(tree.first[cell]), np.uint64(tree.stop[cell])):
            mx, my = moment[i, 0], moment[i, 1]
            dx, dy = tree.position[i, 0] - center_x, tree.position[i, 1] - center_y
            sum_x += mx
            sum_y += my
            spread_xx += mx * dx
            spread_xy += mx * dy + my * dx
            spread_yy += my * dy
        for term, value in enumerate((sum_x, sum_y, spread_xx, spread_xy / 2, spread_yy)):
            terms[cell, term] = value


@kernel
def _sum_groups(
    tree: Quadtree,
    moment: Floats,
    terms: Floats,
    law: Law,
    opening_angle: float,
    sums: Floats,
    start: int,
    stop: int,
) -> None:
    near, far = np.empty(len(terms), np.int32), np.empty(len(terms), np.int32)
    group = np.zeros((4, GROUP_SIZE), np.float32)
    sources = np.empty((4, len(moment)), np.float32)
    clusters = np.empty((2 + _CELL_TERMS, len(terms)), np.float32)
    touching, room = np.empty((2, len(moment) + 1), np.float32), room_for_distances(group)
    group_sums = np.empty((6, GROUP_SIZE), np.float32)

    for first in range(start, stop, GROUP_SIZE):
        size = min(GROUP_SIZE, stop - first)
        patch = patch_around(tree.position, first, first + size)
        spacing = np.sqrt(4 * patch.half_width * patch.half_height / size)
        setback = _SETBACK * max(law.clamp - spacing, 0.0)
        reach = max(law.clamp, law.repulsion_range, _MARGIN * spacing, _LEAST_REACH)
        far_if = Opening(reach, opening_angle, setback)
        near_count, far_count = walk(tree, patch, far_if, near, far)

        _list_dipoles(tree.position, moment, first, first + size, patch, group, 0)
        source_count = 0
        for leaf in near[:near_count]:
            source_count = _list_dipoles(
                tree.position,
                moment,
                tree.first[leaf],
                tree.stop[leaf],
                patch,
                sources,
                source_count,
            )
        _list_clusters(tree.center, terms, far[:far_count], patch, clusters)

        touching_count = _list_touching(sources, source_count, patch, law.repulsion_range, touching)
        for column in range(0, size, LANES):
            targets = load_targets(group, column)
            found = sum_dipoles(targets, sources, source_count, law, room)
            found = add_repulsion(found, targets, touching, touching_count, law)
            store_sums(group_sums, column, add_clusters(found, targets, clusters, far_count, room))
        for column in range(size):
            for row in range(6):
                sums[row // 2, tree.order[first + column], row % 2] = group_sums[row, column]


@inline
def _list_dipoles(
    position: Floats, moment: Floats, start: int, stop: int, patch: Patch, table: Floats, used: int
) -> int:
    """Append dipoles to a table. Measured from the patch, single precision loses no detail."""
    for i in range(np.uint64(start), np.uint64(stop)):
        column = np.uint64(used)
        table[X, column], table[Y, column] = position[i, 0] - patch.x, position[i, 1] - patch.y
        table[MOMENT_X, column], table[MOMENT_Y, column] = moment[i, 0], moment[i, 1]
        used += 1
    return used


@inline
def _list_clusters(
    center: Floats, terms: Floats, cells: Integers, patch: Patch, table: Floats
) -> None:
    for column in range(len(cells)):
        cell = np.uint64(cells[column])
        table[X, column], table[Y, column] = center[cell, 0] - patch.x, center[cell, 1] - patch.y
        for term in range(_CELL_TERMS):
            table[MOMENT_X + term, column] = terms[cell, term]


@inline
def _list_touching(sources: Floats, count: int, patch: Patch, reach: float, table: Floats) -> int:
    """Copy out the sources that may be within reach of a patch."""
    used = 0
    for j in range(count if reach else 0):
        x, y = sources[X, j], sources[Y, j]
        table[X, np.uint64(used)], table[Y, np.uint64(used)] = x, y
        used += (abs(x) <= patch.half_width + reach) & (abs(y) <= patch.half_height + reach)
    return used
