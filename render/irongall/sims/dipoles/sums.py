"""The field, force and repulsion at every dipole: over all pairs, or through a quadtree.

The tree method is that of Barnes and Hut (Nature 324, 1986), with one walk for each group of
targets (Barnes, J. Comput. Phys. 87, 1990). Both return an array (3, count, 2).
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from irongall.kernels import lanes
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.quadtree import (
    GROUP_SIZE,
    build_quadtree,
    cells_holding,
    in_order,
    split_cells,
)
from irongall.kernels.workers import Workers
from irongall.sims.dipoles import altered, plain
from irongall.sims.dipoles.altered_law import CELL_TERMS, Alteration
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.lists import Cloud
from irongall.sims.far_field import Reach

_TARGETS_PER_TASK = 64 * GROUP_SIZE  # About half a millisecond, well above the cost of a task.


class Magnets(NamedTuple):
    """The dipoles to sum over, with their positions already divided by `scale`."""

    position: Floats
    moment: Floats
    species: Integers | None = None
    source: Floats | None = None  # the moments that others feel, if not these
    felt: int | None = None  # how many are magnets, if the rest only sample the field


def exact_sums(
    magnets: Magnets, law: Law, workers: Workers, alteration: Alteration | None = None
) -> Floats:
    """Sum over every pair, in double precision and in index order."""
    position, moment, species, source, _ = magnets
    count = len(position)
    kinds = np.zeros(count) if species is None else species.astype(float)
    targets = lanes.table(position.T, moment.T, kinds, dtype=np.float64)
    sources = np.vstack([position.T, (moment if source is None else source).T, kinds]).copy("C")
    sums = np.empty((6, targets.shape[1]))
    if alteration:
        task = partial(altered.sum_all_pairs, targets, sources, law, alteration, sums)
    else:
        task = partial(plain.sum_all_pairs, targets, sources, law, sums)
    workers.split(task, count, 32 * lanes.LANES)
    return np.ascontiguousarray(sums[:, :count].reshape(3, 2, count).transpose(0, 2, 1))


def tree_sums(
    magnets: Magnets, law: Law, reach: Reach, workers: Workers, alteration: Alteration | None = None
) -> Floats:
    """Sum near dipoles one by one and far cells as clusters, in single precision."""
    position, moment, species, source, felt = magnets
    tree = build_quadtree(position, workers)
    if felt:  # Or each sample would walk past all its neighbors, which add nothing.
        tree = cells_holding(tree, tree.order < felt)
    moment = in_order(moment, tree.order, workers)
    cloud = Cloud(
        tree,
        moment,
        moment if source is None else in_order(source, tree.order, workers),
        np.zeros(len(moment), np.uint8)
        if species is None
        else in_order(species, tree.order, workers),
    )
    sums, cells = np.empty((3, len(position), 2)), len(tree.first)
    if alteration:
        scales = alteration.scales.astype(np.float32)
        terms = np.empty((cells, 2, CELL_TERMS, scales.shape[2]), np.float32)
        split_cells(tree, workers, partial(altered.sum_cells, cloud, reach, scales, terms))
        task = partial(altered.sum_groups, cloud, terms, law, reach, alteration, sums)
    else:
        terms = np.empty((cells, plain.CELL_TERMS), np.float32)
        split_cells(tree, workers, partial(plain.sum_cells, cloud, reach, terms))
        task = partial(plain.sum_groups, cloud, terms, law, reach, sums)
    # A task sets up tables as long as the cloud, so a large cloud gets larger tasks.
    workers.split(task, len(position), _TARGETS_PER_TASK * (1 + len(position) // 100_000))
    return sums
