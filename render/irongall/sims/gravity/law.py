"""What a unit mass, or a distant cluster of them, does to eight targets at once.

Lengths here are already divided by `scale`, and u is the separation from source to target over
its length.
"""

from typing import NamedTuple

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.kernels.lanes import Lanes, load, minimum, spread
from irongall.sims.pairs import BATCH, X, Y, batch_from, find_inverse_distances

# Further rows of a table of clusters. The spread is the sum of offset (x) offset.
MASS, SPREAD_XX, SPREAD_XY, SPREAD_YY = range(2, 6)


class Law(NamedTuple):
    """How the law is limited at close range. One of the two lengths is 0."""

    clamp: float  # r = max(distance, clamp)
    softening: float  # r^2 = distance^2 + softening^2, as in a Plummer sphere


class Sums(NamedTuple):
    """The force and the potential at eight targets."""

    force_x: Lanes
    force_y: Lanes
    potential: Lanes


@inline
def sum_masses(x: Lanes, y: Lanes, sources: Floats, count: int, law: Law, scratch: Floats) -> Sums:
    """Sum the force, -u / r^2, and the potential, -1 / r, of sources one by one.

    Inside the clamp the pull is constant, so the potential goes on as a straight line.
    """
    force_x = force_y = potential = spread(sources.dtype.type(0))
    per_clamp = 1 / law.clamp
    for first in range(0, count, BATCH):
        batch = batch_from(first, count)
        find_inverse_distances(x, y, sources, batch, law.softening, scratch)
        for row, j in enumerate(batch):
            dx, dy, per_distance = x - sources[X, j], y - sources[Y, j], load(scratch, (row, 0))
            if law.clamp:
                per_r, distance = (
                    minimum(per_distance, per_clamp),
                    (dx * dx + dy * dy) * per_distance,
                )
                pull = per_r * per_r * per_distance
                potential -= per_r + per_r - distance * (per_r * per_r)
            else:  # The same, in fewer operations.
                pull = per_distance * per_distance * per_distance
                potential -= per_distance
            force_x -= pull * dx
            force_y -= pull * dy
    return Sums(force_x, force_y, potential)


@inline
def add_clusters(
    sums: Sums, x: Lanes, y: Lanes, clusters: Floats, count: int, law: Law, scratch: Floats
) -> Sums:
    """Add the force and potential of far clusters.

    Each cluster is its mass M at its center of mass, plus the quadrupole term.

    With S its spread, q = u.Su and T = trace S:

    potential = -M / r - (3 q - T) / (2 r^3)
    force     = -M u / r^2 - 3 ((5 q - T) u / 2 - Su) / r^4

    S keeps its trace, so these hold for the softened r too. Clusters lie beyond the clamp.
    """
    force_x, force_y, potential = sums
    for first in range(0, count, BATCH):
        batch = batch_from(first, count)
        find_inverse_distances(x, y, clusters, batch, law.softening, scratch)
        for row, j in enumerate(batch):
            mass = clusters[MASS, j]
            sxx, sxy, syy = clusters[SPREAD_XX, j], clusters[SPREAD_XY, j], clusters[SPREAD_YY, j]
            per_r = load(scratch, (row, 0))
            per_r2 = per_r * per_r
            ux, uy = (x - clusters[X, j]) * per_r, (y - clusters[Y, j]) * per_r
            sux, suy = sxx * ux + sxy * uy, sxy * ux + syy * uy
            q = sux * ux + suy * uy
            shape = 1.5 * q - (sxx + syy) / 2
            potential -= (mass + shape * per_r2) * per_r
            sideways = 3 * per_r2 * per_r2
            inward = mass * per_r2 + (shape + q) * sideways
            force_x += sideways * sux - inward * ux
            force_y += sideways * suy - inward * uy
    return Sums(force_x, force_y, potential)
