"""The sums under an altered law. Each lane may hold a target of a different species."""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, spread, store
from irongall.kernels.quadtree import GROUP_SIZE
from irongall.sims.dipoles.altered_law import (
    CELL_TERMS,
    PULL,
    TORQUE,
    Alteration,
    add_far,
    finish,
    sum_near,
)
from irongall.sims.dipoles.law import SPECIES, Law, load_targets, store_sums
from irongall.sims.dipoles.lists import Cloud, empty_lists, fill_lists, scatter_sums
from irongall.sims.far_field import Reach
from irongall.sims.pairs import distance_scratch


@kernel
def sum_all_pairs(
    targets: Floats,
    sources: Floats,
    law: Law,
    altered: Alteration,
    sums: Floats,
    start: int,
    stop: int,
) -> None:
    """Fill `sums` for targets start to stop - 1, from every source."""
    scratch, count = distance_scratch(sources), sources.shape[1]
    scales = np.empty((3, altered.scales.shape[1], LANES))
    for column in range(start, stop, LANES):
        eight = load_targets(targets, column)
        _scales_felt(altered.scales, targets, column, scales)
        found = sum_near(eight, sources, count, scales, law, altered.softening, scratch)
        store_sums(sums, column, finish(found, eight, sources, count, scales, law, altered.weights))


@kernel
def sum_cells(
    cloud: Cloud, reach: Reach, scales: Floats, terms: Floats, start: int, stop: int
) -> None:
    """Sum each cell by species, and mix those sums as each species of target feels them."""
    tree, _, source, species = cloud
    own = np.empty((scales.shape[1], CELL_TERMS))
    spreads = 1.0 if reach.terms > 1 else 0.0
    for cell in range(start, stop):
        own[:] = 0
        for i in range(np.uint64(tree.first[cell]), np.uint64(tree.stop[cell])):
            sx, sy = source[i, 0], source[i, 1]
            dx = spreads * (tree.position[i, 0] - tree.center[cell, 0])
            dy = spreads * (tree.position[i, 1] - tree.center[cell, 1])
            for term, value in enumerate((sx, sy, sx * dx, sx * dy, sy * dx, sy * dy)):
                own[species[i], term] += value
        for mix in (TORQUE, PULL):
            for term in range(CELL_TERMS):
                for first in range(0, scales.shape[2], LANES):
                    mixed = spread(np.float32(0))
                    for kind in range(len(own)):
                        mixed += own[kind, term] * load(scales, (mix, kind, first))
                    store(terms, (cell, mix, term, first), mixed)


@kernel
def sum_groups(
    cloud: Cloud,
    terms: Floats,
    law: Law,
    reach: Reach,
    altered: Alteration,
    sums: Floats,
    start: int,
    stop: int,
) -> None:
    """Fill `sums` for sorted dipoles start to stop - 1, with one tree walk for each group."""
    lists, group_sums = empty_lists(cloud.tree), np.empty((6, GROUP_SIZE), np.float32)
    targets, near, touching, far, far_cells, _ = lists
    scratch, softening = distance_scratch(near), altered.softening
    scales = np.empty((3, altered.scales.shape[1], LANES), np.float32)
    for first in range(start, stop, GROUP_SIZE):
        last = min(first + GROUP_SIZE, stop)
        counts = fill_lists(lists, cloud, law, reach, first, last)
        cells = far_cells[: counts.far]
        for column in range(0, last - first, LANES):
            eight, kinds = load_targets(targets, column), load(targets, (SPECIES, column))
            _scales_felt(altered.scales, targets, column, scales)
            found = sum_near(eight, near, counts.near, scales, law, softening, scratch)
            found = add_far(found, eight, kinds, far, cells, terms, softening, scratch)
            whole = finish(found, eight, touching, counts.touching, scales, law, altered.weights)
            store_sums(group_sums, column, whole)
        scatter_sums(group_sums, cloud.tree.order, first, last, sums)


@inline
def _scales_felt(matrix: Floats, targets: Floats, column: int, scales: Floats) -> None:
    """Fill `scales` with how each of eight targets feels each species."""
    for lane in range(LANES):
        own = np.uint32(targets[SPECIES, column + lane])
        for mix in range(3):
            for kind in range(matrix.shape[1]):
                scales[mix, kind, lane] = matrix[mix, kind, own]
