"""The force and potential at every mass: over all pairs, or through a quadtree.

The tree method is that of Barnes and Hut (Nature 324, 1986), with one walk for each group of
targets (Barnes, J. Comput. Phys. 87, 1990).
"""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, store
from irongall.kernels.quadtree import (
    Patch,
    Quadtree,
    build_quadtree,
    patch_around,
    split_cells,
    walk,
)
from irongall.kernels.workers import Workers
from irongall.sims.far_field import Reach, opening
from irongall.sims.gravity.law import MASS, Law, Sums, add_clusters, sum_masses
from irongall.sims.gravity.remote import add_interpolated, is_remote, nodes_around
from irongall.sims.pairs import X, Y, distance_scratch

_GROUP_SIZE = 64  # Targets that share one walk. Remote cells cost the same however many they are.
_TARGETS_PER_TASK = 64 * _GROUP_SIZE  # About two milliseconds, well above the cost of a task.
_CELL_TERMS = 4  # The mass and its spread (3).
_MARGIN = 1.0  # Local spacings within which no cell is lumped.
_MOST_LEAVES = 64
_LEAST_REACH = 1e-4  # Keeps 1 / r^4 within single precision.


class Pulls(NamedTuple):
    """The force and the potential at every mass, at unit strength."""

    force: Floats  # (count, 2)
    potential: Floats  # (count,)


def exact_sums(position: Floats, law: Law, workers: Workers) -> Pulls:
    """Sum over every pair, in double precision and in index order."""
    count = len(position)
    table = np.zeros((2, count + LANES))
    table[:, :count] = position.T
    sums = np.empty((3, count + LANES))
    workers.split(lambda *span: _sum_all_pairs(table, count, law, sums, *span), count, 32 * LANES)
    return Pulls(sums[:2, :count].T.copy(), sums[2, :count])


@kernel
def _sum_all_pairs(
    table: Floats, count: int, law: Law, sums: Floats, start: int, stop: int
) -> None:
    scratch = distance_scratch(table)
    for column in range(start, stop, LANES):
        x, y = load(table, (X, column)), load(table, (Y, column))
        _store_sums(sums, column, sum_masses(x, y, table, count, law, scratch))


def tree_sums(position: Floats, law: Law, reach: Reach, workers: Workers) -> Pulls:
    """Sum near masses one by one and far cells as clusters, in single precision."""
    count = len(position)
    tree = build_quadtree(position, workers)
    terms = np.zeros((len(tree.first), _CELL_TERMS), np.float32)
    terms[:, 0] = tree.stop - tree.first
    if reach.terms > 1:
        split_cells(tree, workers, lambda *span: _sum_spreads(tree, terms, *span))
    pulls = Pulls(np.empty((count, 2)), np.empty(count))
    workers.split(
        lambda *span: _sum_groups(tree, terms, law, reach, pulls, *span), count, _TARGETS_PER_TASK
    )
    return pulls


@kernel
def _sum_spreads(tree: Quadtree, terms: Floats, start: int, stop: int) -> None:
    for cell in range(start, stop):
        center_x, center_y = tree.center[cell, 0], tree.center[cell, 1]
        spread_xx = spread_xy = spread_yy = 0.0
        for i in range(np.uint64(tree.first[cell]), np.uint64(tree.stop[cell])):
            dx, dy = tree.position[i, 0] - center_x, tree.position[i, 1] - center_y
            spread_xx += dx * dx
            spread_xy += dx * dy
            spread_yy += dy * dy
        terms[cell, 1], terms[cell, 2], terms[cell, 3] = spread_xx, spread_xy, spread_yy


@kernel
def _sum_groups(
    tree: Quadtree, terms: Floats, law: Law, reach: Reach, pulls: Pulls, start: int, stop: int
) -> None:
    position, cells = tree.position, len(terms)
    near, far = np.empty(cells, np.int32), np.empty(cells, np.int32)
    remote_cells = np.empty(cells, np.int32)
    group, sources = (
        np.zeros((2, _GROUP_SIZE), np.float32),
        np.empty((2, len(position)), np.float32),
    )
    clusters = np.empty((2 + _CELL_TERMS, cells), np.float32)
    group_sums, at_nodes = np.empty((3, _GROUP_SIZE), np.float32), np.empty((3, LANES), np.float32)
    scratch, core = distance_scratch(group), max(law.clamp, law.softening, _LEAST_REACH)

    first, size = start, _GROUP_SIZE
    while first < stop:
        last = min(first + size, stop)
        patch = patch_around(position, first, last)
        spacing = np.sqrt(4 * patch.half_width * patch.half_height / (last - first))
        far_if = opening(reach, core, _MARGIN * spacing, 0.0)
        room = near[: _MOST_LEAVES + 1] if size > LANES else near
        near_count, far_count = walk(tree, patch, far_if, room, far)
        if near_count > _MOST_LEAVES and size > LANES:  # A sparse group has caught a dense knot.
            size //= 2
            continue

        _list_masses(position, first, last, patch, group, 0)
        source_count = 0
        for leaf in near[:near_count]:
            source_count = _list_masses(
                position, tree.first[leaf], tree.stop[leaf], patch, sources, source_count
            )
        far_count, remote_count = _set_remote_apart(
            tree.center, patch, far, far_count if reach.terms else 0, remote_cells
        )
        _list_clusters(tree.center, terms, remote_cells, remote_count, patch, clusters)
        x, y = nodes_around(patch)
        zeros = sum_masses(x, y, sources, 0, law, scratch)
        _store_sums(at_nodes, 0, add_clusters(zeros, x, y, clusters, remote_count, law, scratch))
        _list_clusters(tree.center, terms, far, far_count, patch, clusters)

        for column in range(0, last - first, LANES):
            x, y = load(group, (X, column)), load(group, (Y, column))
            sums = sum_masses(x, y, sources, source_count, law, scratch)
            sums = add_clusters(sums, x, y, clusters, far_count, law, scratch)
            _store_sums(group_sums, column, add_interpolated(sums, x, y, patch, at_nodes))
        for column in range(last - first):
            i = np.uint64(tree.order[first + column])
            pulls.force[i, 0], pulls.force[i, 1] = group_sums[0, column], group_sums[1, column]
            pulls.potential[i] = group_sums[2, column]
        first, size = last, size if last % _GROUP_SIZE else _GROUP_SIZE


@inline
def _set_remote_apart(
    center: Floats, patch: Patch, far: Integers, count: int, remote: Integers
) -> tuple[int, int]:
    """Move the remote cells out of the list of far ones. Returns how many each list then has."""
    kept = moved = 0
    for place in range(count):
        cell = np.uint64(far[place])
        far[np.uint64(kept)] = remote[np.uint64(moved)] = cell
        goes = is_remote(patch, center[cell, 0], center[cell, 1])
        kept, moved = kept + (not goes), moved + goes
    return kept, moved


@inline
def _store_sums(table: Floats, column: int, sums: Sums) -> None:
    for row in range(len(sums)):
        store(table, (row, column), sums[row])


@inline
def _list_masses(
    position: Floats, start: int, stop: int, patch: Patch, table: Floats, used: int
) -> int:
    """Append masses to a table. Measured from the patch, single precision loses no detail."""
    for i in range(np.uint64(start), np.uint64(stop)):
        column = np.uint64(used)
        table[X, column], table[Y, column] = position[i, 0] - patch.x, position[i, 1] - patch.y
        used += 1
    return used


@inline
def _list_clusters(
    center: Floats, terms: Floats, cells: Integers, count: int, patch: Patch, table: Floats
) -> None:
    for column in range(count):
        cell = np.uint64(cells[column])
        table[X, column], table[Y, column] = center[cell, 0] - patch.x, center[cell, 1] - patch.y
        for term in range(_CELL_TERMS):
            table[MASS + term, column] = terms[cell, term]
