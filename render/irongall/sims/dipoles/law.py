"""What a point dipole, or a distant cluster of them, does to eight targets at once.

Lengths here are already divided by `scale`, and u is the unit vector from source to target.
"""

from typing import NamedTuple

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.kernels.lanes import Lanes, load, maximum, minimum, spread, sqrt, store, where
from irongall.sims.pairs import BATCH, COINCIDENT, X, Y, batch_from, find_inverse_distances

# Rows of a table of dipoles, which has a column for each. Clusters add their first-order term.
MOMENT_X, MOMENT_Y, SPREAD_XX, SPREAD_XY, SPREAD_YY = range(2, 7)
SPECIES = 4  # Of single dipoles, which have no spread.


class Law(NamedTuple):
    """The constants of the law at close range."""

    clamp: float
    repulsion_range: float
    inverse_square: bool  # else the repulsion is soft


class Targets(NamedTuple):
    """The positions and moments of eight dipoles."""

    x: Lanes
    y: Lanes
    moment_x: Lanes
    moment_y: Lanes


class Sums(NamedTuple):
    """The sums of B, of F and of the repulsion, at unit strength, for eight targets."""

    field_x: Lanes
    field_y: Lanes
    force_x: Lanes
    force_y: Lanes
    push_x: Lanes
    push_y: Lanes


@inline
def load_targets(table: Floats, column: int) -> Targets:
    return Targets(
        load(table, (X, column)),
        load(table, (Y, column)),
        load(table, (MOMENT_X, column)),
        load(table, (MOMENT_Y, column)),
    )


@inline
def store_sums(table: Floats, column: int, sums: Sums) -> None:
    for row in range(len(sums)):
        store(table, (row, column), sums[row])


@inline
def sum_dipoles(targets: Targets, sources: Floats, count: int, law: Law, scratch: Floats) -> Sums:
    """Sum the field and force of sources, one by one.

    With r = max(distance, clamp), m the target's moment and s the source's:

    B = (3 (s.u) u - s) / r^3
    F = 3 ((s.u) m + (m.u) s + (m.s - 5 (m.u)(s.u)) u) / r^4

    F is linear in m, so m is applied once, to a summed tensor. With v = s - 5/2 (s.u) u and
    G = sum (v u + u v) / r^4, the sum of F is 3 G m - (trace G) m.
    """
    x, y, mx, my = targets
    zero = field_x = field_y = half_gxx = half_gyy = gxy = spread(sources.dtype.type(0))
    per_clamp = 1 / law.clamp
    for first in range(0, count, BATCH):
        batch = batch_from(first, count)
        find_inverse_distances(x, y, sources, batch, 0.0, scratch)
        for row, j in enumerate(batch):
            sx, sy = sources[MOMENT_X, j], sources[MOMENT_Y, j]
            per_distance = load(scratch, (row, 0))
            ux, uy = (x - sources[X, j]) * per_distance, (y - sources[Y, j]) * per_distance
            per_r = minimum(per_distance, per_clamp)
            per_r2 = per_r * per_r
            per_r3, per_r4 = per_r2 * per_r, per_r2 * per_r2

            s_u = sx * ux + sy * uy
            along_x, along_y = s_u * ux, s_u * uy
            field_x += (3 * along_x - sx) * per_r3
            field_y += (3 * along_y - sy) * per_r3
            vx, vy = (sx - 2.5 * along_x) * per_r4, (sy - 2.5 * along_y) * per_r4
            half_gxx += vx * ux
            half_gyy += vy * uy
            gxy += vx * uy + vy * ux
    force_x = (4 * half_gxx - 2 * half_gyy) * mx + 3 * gxy * my
    force_y = (4 * half_gyy - 2 * half_gxx) * my + 3 * gxy * mx
    return Sums(field_x, field_y, force_x, force_y, zero, zero)


@inline
def add_repulsion(sums: Sums, targets: Targets, sources: Floats, count: int, law: Law) -> Sums:
    push_x, push_y = sums.push_x, sums.push_y
    for j in range(count):
        across, up = push_from(targets, sources, j, law)
        push_x, push_y = push_x + across, push_y + up
    return Sums(sums.field_x, sums.field_y, sums.force_x, sums.force_y, push_x, push_y)


@inline
def push_from(targets: Targets, sources: Floats, j: int, law: Law) -> tuple[Lanes, Lanes]:
    """The repulsion of source j on the targets, at unit strength."""
    dx, dy = targets.x - sources[X, j], targets.y - sources[Y, j]
    distance = sqrt(dx * dx + dy * dy)
    per_distance = where(distance > COINCIDENT, 1 / distance, 0)
    per_range = 1 / max(law.repulsion_range, COINCIDENT)
    push = _repulsion(distance, per_distance, per_range, law.inverse_square) * per_distance
    return push * dx, push * dy


@inline
def _repulsion(
    distance: Lanes, per_distance: Lanes, per_range: float, inverse_square: bool
) -> Lanes:
    depth = maximum(1 - distance * per_range, 0)
    if not inverse_square:
        return depth
    # Level inside a quarter of the range, or the close pairs of a random start would explode.
    closeness = minimum(per_distance, 4 * per_range)
    return where(depth > 0, closeness * closeness, 0)


@inline
def add_clusters(
    sums: Sums, targets: Targets, clusters: Floats, count: int, scratch: Floats
) -> Sums:
    """Add the field and force of far clusters.

    Each cluster is one dipole s at its center of mass, plus the first-order term.

    Its spread Q is the symmetric part of the sum of moment (x) offset. With q = u.Qu and
    T = trace Q, the potential of that term is (3 q - T) / r^3, which gives

    B = (3 (5 q - T) u - 6 Qu) / r^4
    F = 3 ((5 q - T) m + 10 (m.u) Qu - 2 Qm + (10 m.Qu - 5 (7 q - T)(m.u)) u) / r^5

    Clusters lie beyond the clamp and the repulsion's range, so neither applies.
    """
    x, y, mx, my = targets
    field_x, field_y = sums.field_x, sums.field_y
    force_x = force_y = spread(clusters.dtype.type(0))
    for first in range(0, count, BATCH):
        batch = batch_from(first, count)
        find_inverse_distances(x, y, clusters, batch, 0.0, scratch)
        for row, j in enumerate(batch):
            sx, sy = clusters[MOMENT_X, j], clusters[MOMENT_Y, j]
            qxx, qxy, qyy = clusters[SPREAD_XX, j], clusters[SPREAD_XY, j], clusters[SPREAD_YY, j]
            dx, dy = x - clusters[X, j], y - clusters[Y, j]
            per_r = load(scratch, (row, 0))
            ux, uy = dx * per_r, dy * per_r
            per_r3 = per_r * per_r * per_r
            per_r4 = per_r3 * per_r

            # The first-order term enters as a correction to s and to s.u in the dipole's own law.
            qux, quy = qxx * ux + qxy * uy, qxy * ux + qyy * uy
            q = qux * ux + quy * uy
            twice_per_r = per_r + per_r
            shift_x, shift_y = twice_per_r * qux, twice_per_r * quy
            s_u = sx * ux + sy * uy + (5 * q - (qxx + qyy)) * per_r
            field_x += (3 * (s_u * ux - shift_x) - sx) * per_r3
            field_y += (3 * (s_u * uy - shift_y) - sy) * per_r3

            m_u = mx * ux + my * uy
            felt_x, felt_y = sx + 5 * shift_x, sy + 5 * shift_y
            radial = mx * felt_x + my * felt_y - 5 * m_u * (s_u + twice_per_r * q)
            qmx, qmy = qxx * mx + qxy * my, qxy * mx + qyy * my
            force_x += (s_u * mx + m_u * felt_x + radial * ux - twice_per_r * qmx) * per_r4
            force_y += (s_u * my + m_u * felt_y + radial * uy - twice_per_r * qmy) * per_r4
    force_x, force_y = sums.force_x + 3 * force_x, sums.force_y + 3 * force_y
    return Sums(field_x, field_y, force_x, force_y, sums.push_x, sums.push_y)
