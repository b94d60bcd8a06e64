"""What a point dipole, or a distant cluster of them, does to eight targets at once.

Lengths here are already divided by `scale`, and u is the unit vector from source to target.
"""

from typing import NamedTuple

from irongall.core.arrays import Floats
from irongall.core.jit import inline
from irongall.core.lanes import Lanes, load, maximum, minimum, spread, sqrt, store, where

# Rows of a table of dipoles, which has a column for each. Clusters add their first-order term.
X, Y, MOMENT_X, MOMENT_Y, SPREAD_XX, SPREAD_XY, SPREAD_YY = range(7)

# Closer than this, two dipoles count as coincident: 1 / r^4 would overflow single precision.
_COINCIDENT = 1e-8


class Law(NamedTuple):
    clamp: float
    repulsion_range: float
    inverse_square: bool  # else the repulsion is soft


class Targets(NamedTuple):
    x: Lanes
    y: Lanes
    moment_x: Lanes
    moment_y: Lanes


class Sums(NamedTuple):
    """Sum B, sum F, and the repulsion at unit strength."""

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
def sum_dipoles(targets: Targets, sources: Floats, count: int, law: Law) -> Sums:
    """With r = max(distance, clamp), m the target's moment and s the source's:

    B = (3 (s.u) u - s) / r^3
    F = 3 ((s.u) m + (m.u) s + (m.s - 5 (m.u)(s.u)) u) / r^4
    """
    x, y, mx, my = targets
    field_x = field_y = force_x = force_y = push_x = push_y = spread(sources.dtype.type(0))
    per_clamp = 1 / law.clamp
    per_range = 1 / max(law.repulsion_range, _COINCIDENT)
    for j in range(count):
        sx, sy = sources[MOMENT_X, j], sources[MOMENT_Y, j]
        dx, dy = x - sources[X, j], y - sources[Y, j]
        distance = sqrt(dx * dx + dy * dy)
        per_distance = where(distance > _COINCIDENT, 1 / distance, 0)
        ux, uy = dx * per_distance, dy * per_distance
        per_r = minimum(per_distance, per_clamp)
        per_r3 = per_r * per_r * per_r
        per_r4 = per_r3 * per_r

        s_u, m_u = sx * ux + sy * uy, mx * ux + my * uy
        field_x += (3 * s_u * ux - sx) * per_r3
        field_y += (3 * s_u * uy - sy) * per_r3
        radial = mx * sx + my * sy - 5 * m_u * s_u
        force_x += (s_u * mx + m_u * sx + radial * ux) * per_r4
        force_y += (s_u * my + m_u * sy + radial * uy) * per_r4

        push = _repulsion(distance, per_distance, per_range, law.inverse_square)
        push_x += push * ux
        push_y += push * uy
    return Sums(field_x, field_y, 3 * force_x, 3 * force_y, push_x, push_y)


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
def add_clusters(sums: Sums, targets: Targets, clusters: Floats, count: int) -> Sums:
    """Each cluster is one dipole s at its center of mass, plus the first-order term.

    Its spread Q is the symmetric part of the sum of moment (x) offset. With q = u.Qu and
    T = trace Q, the potential of that term is (3 q - T) / r^3, which gives

    B = (3 (5 q - T) u - 6 Qu) / r^4
    F = 3 ((5 q - T) m + 10 (m.u) Qu - 2 Qm + (10 m.Qu - 5 (7 q - T)(m.u)) u) / r^5

    Clusters lie beyond the clamp and the repulsion's range, so neither applies.
    """
    x, y, mx, my = targets
    field_x, field_y = sums.field_x, sums.field_y
    force_x = force_y = spread(clusters.dtype.type(0))
    for j in range(count):
        sx, sy = clusters[MOMENT_X, j], clusters[MOMENT_Y, j]
        qxx, qxy, qyy = clusters[SPREAD_XX, j], clusters[SPREAD_XY, j], clusters[SPREAD_YY, j]
        dx, dy = x - clusters[X, j], y - clusters[Y, j]
        per_r = 1 / sqrt(dx * dx + dy * dy)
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
