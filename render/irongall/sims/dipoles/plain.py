"""The sums under the true law, for a single species. They are quicker than the altered ones."""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES
from irongall.kernels.quadtree import GROUP_SIZE
from irongall.sims.dipoles.law import (
    MOMENT_X,
    Law,
    add_clusters,
    add_repulsion,
    load_targets,
    store_sums,
    sum_dipoles,
)
from irongall.sims.dipoles.lists import Cloud, empty_lists, fill_lists, scatter_sums
from irongall.sims.far_field import Reach
from irongall.sims.pairs import distance_scratch

CELL_TERMS = 5  # The summed moment (2) and its spread (3).


@kernel
def sum_all_pairs(
    targets: Floats, sources: Floats, law: Law, sums: Floats, start: int, stop: int
) -> None:
    """Fill `sums` for targets start to stop - 1, from every source."""
    scratch, count = distance_scratch(sources), sources.shape[1]
    for column in range(start, stop, LANES):
        eight = load_targets(targets, column)
        found = sum_dipoles(eight, sources, count, law, scratch)
        store_sums(sums, column, add_repulsion(found, eight, sources, count, law))


@kernel
def sum_cells(cloud: Cloud, reach: Reach, terms: Floats, start: int, stop: int) -> None:
    """Fill `terms` with the summed moment and the spread of cells start to stop - 1."""
    tree, source = cloud.tree, cloud.source
    for cell in range(start, stop):
        center_x, center_y = tree.center[cell, 0], tree.center[cell, 1]
        sum_x = sum_y = spread_xx = spread_xy = spread_yy = 0.0
        for i in range(np.uint64(tree.first[cell]), np.uint64(tree.stop[cell])):
            sx, sy = source[i, 0], source[i, 1]
            dx, dy = tree.position[i, 0] - center_x, tree.position[i, 1] - center_y
            sum_x += sx
            sum_y += sy
            spread_xx += sx * dx
            spread_xy += sx * dy + sy * dx
            spread_yy += sy * dy
        for term, value in enumerate((sum_x, sum_y, spread_xx, spread_xy / 2, spread_yy)):
            terms[cell, term] = value if term < 2 or reach.terms > 1 else 0.0


@kernel
def sum_groups(
    cloud: Cloud, terms: Floats, law: Law, reach: Reach, sums: Floats, start: int, stop: int
) -> None:
    """Fill `sums` for sorted dipoles start to stop - 1, with one tree walk for each group."""
    lists, group_sums = empty_lists(cloud.tree), np.empty((6, GROUP_SIZE), np.float32)
    targets, near, touching, far, far_cells, _ = lists
    scratch = distance_scratch(near)
    for first in range(start, stop, GROUP_SIZE):
        last = min(first + GROUP_SIZE, stop)
        counts = fill_lists(lists, cloud, law, reach, first, last)
        for column in range(counts.far):
            for term in range(CELL_TERMS):
                far[MOMENT_X + term, column] = terms[np.uint64(far_cells[column]), term]
        for column in range(0, last - first, LANES):
            eight = load_targets(targets, column)
            found = sum_dipoles(eight, near, counts.near, law, scratch)
            found = add_repulsion(found, eight, touching, counts.touching, law)
            store_sums(group_sums, column, add_clusters(found, eight, far, counts.far, scratch))
        scatter_sums(group_sums, cloud.tree.order, first, last, sums)
