"""The law with every term kept apart, so that each can be weighted, softened and scaled by species.

With s the source's moment, four tensors are summed, and the target's moment is applied afterward:

    P = sum (s.u) u / r^3      M = sum s / r^3      S = sum s u / r^4      C = sum (s.u) u u / r^4

Nothing here takes u to be a unit vector, so it holds for a Plummer core too.
"""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline
from irongall.kernels.lanes import LANES, Lanes, load, minimum, pick, spread, where
from irongall.sims.dipoles.law import MOMENT_X, MOMENT_Y, SPECIES, Law, Sums, Targets, push_from
from irongall.sims.pairs import BATCH, X, Y, batch_from, find_inverse_distances

TORQUE, PULL, REPULSION = range(3)  # What a species' matrix scales.
CELL_TERMS = 6  # The summed moment s (2), and Q = sum s (x) offset (4).


class Alteration(NamedTuple):
    """How the law departs from the true one: scales by species, weights and softening."""

    scales: Floats  # (3, source species, target species), the last padded to whole lanes
    weights: tuple[float, float, float, float, float, float]  # of the terms, as they are written
    softening: float


class Tensors(NamedTuple):
    """The components of the sums P, M, S and C, for eight targets."""

    px: Lanes
    py: Lanes
    mx: Lanes
    my: Lanes
    sxx: Lanes
    sxy: Lanes
    syx: Lanes
    syy: Lanes
    cxx: Lanes
    cxy: Lanes
    cyy: Lanes


@inline
def sum_near(
    targets: Targets,
    sources: Floats,
    count: int,
    scales: Floats,
    law: Law,
    softening: float,
    scratch: Floats,
) -> Tensors:
    """Sum the tensors over sources, one by one.

    `scales` is (3, source species, 8): how each of these targets feels each species.
    """
    x, y = targets.x, targets.y
    px = py = mx = my = sxx = sxy = syx = syy = cxx = cxy = cyy = spread(sources.dtype.type(0))
    per_clamp = np.inf if softening else 1 / law.clamp
    for first in range(0, count, BATCH):
        batch = batch_from(first, count)
        find_inverse_distances(x, y, sources, batch, softening, scratch)
        for row, j in enumerate(batch):
            sx, sy, kind = sources[MOMENT_X, j], sources[MOMENT_Y, j], np.int32(sources[SPECIES, j])
            per_distance = load(scratch, (row, 0))
            ux, uy = (x - sources[X, j]) * per_distance, (y - sources[Y, j]) * per_distance
            per_r = minimum(per_distance, per_clamp)
            per_r2 = per_r * per_r
            turning = per_r2 * per_r * load(scales, (TORQUE, kind, 0))
            pulling = per_r2 * per_r2 * load(scales, (PULL, kind, 0))

            s_u = sx * ux + sy * uy
            along_x, along_y = s_u * ux, s_u * uy
            px, py = px + along_x * turning, py + along_y * turning
            mx, my = mx + sx * turning, my + sy * turning
            ux, uy = ux * pulling, uy * pulling
            sxx, sxy, syx, syy = sxx + sx * ux, sxy + sx * uy, syx + sy * ux, syy + sy * uy
            cxx, cxy, cyy = cxx + along_x * ux, cxy + along_x * uy, cyy + along_y * uy
    return Tensors(px, py, mx, my, sxx, sxy, syx, syy, cxx, cxy, cyy)


@inline
def add_far(
    sums: Tensors,
    targets: Targets,
    kinds: Lanes,
    centers: Floats,
    cells: Integers,
    terms: Floats,
    softening: float,
    scratch: Floats,
) -> Tensors:
    """Add the far cells to the tensors.

    `terms` is (cells, 2, 6, target species), already mixed for torque and for pull.

    Each tensor is expanded to first order in the sources' offsets. With p = Qu / r, o = uQ / r,
    q = u.p and T = trace Q / r, a cell adds

    P: ((s.u + 5 q - T) u - o) / r^3        M: (s + 3 p) / r^3
    S: ((s + 5 p) u - Q / r) / r^4          C: ((s.u + 7 q - T) u u - o u - u o) / r^4
    """
    x, y = targets.x, targets.y
    px, py, mx, my, sxx, sxy, syx, syy, cxx, cxy, cyy = sums
    for first in range(0, len(cells), BATCH):
        batch = batch_from(first, len(cells))
        find_inverse_distances(x, y, centers, batch, softening, scratch)
        for row, j in enumerate(batch):
            per_r = load(scratch, (row, 0))
            ux, uy = (x - centers[X, j]) * per_r, (y - centers[Y, j]) * per_r
            vx, vy, per_r3 = ux * per_r, uy * per_r, per_r * per_r * per_r
            felt = _terms_felt(terms, cells[j], TORQUE, 0, kinds)
            if terms.shape[3] > LANES:
                felt = _by_block(kinds, felt, _terms_felt(terms, cells[j], TORQUE, LANES, kinds))
            sx, sy, qxx, qxy, qyx, qyy = felt
            right_x, right_y = qxx * vx + qxy * vy, qyx * vx + qyy * vy
            along = (sx + 5 * right_x) * ux + (sy + 5 * right_y) * uy - (qxx + qyy) * per_r
            px += (along * ux - (qxx * vx + qyx * vy)) * per_r3
            py += (along * uy - (qxy * vx + qyy * vy)) * per_r3
            mx, my = mx + (sx + 3 * right_x) * per_r3, my + (sy + 3 * right_y) * per_r3
        for row, j in enumerate(batch):
            per_r = load(scratch, (row, 0))
            ux, uy = (x - centers[X, j]) * per_r, (y - centers[Y, j]) * per_r
            per_r4 = (per_r * per_r) * (per_r * per_r)
            felt = _terms_felt(terms, cells[j], PULL, 0, kinds)
            if terms.shape[3] > LANES:
                felt = _by_block(kinds, felt, _terms_felt(terms, cells[j], PULL, LANES, kinds))
            sx, sy, qxx, qxy, qyx, qyy = felt
            qxx, qxy, qyx, qyy = qxx * per_r, qxy * per_r, qyx * per_r, qyy * per_r
            right_x, right_y = qxx * ux + qxy * uy, qyx * ux + qyy * uy
            left_x, left_y = qxx * ux + qyx * uy, qxy * ux + qyy * uy
            along = (sx + 7 * right_x) * ux + (sy + 7 * right_y) * uy - (qxx + qyy)
            felt_x, felt_y = sx + 5 * right_x, sy + 5 * right_y
            sxx, sxy = sxx + (felt_x * ux - qxx) * per_r4, sxy + (felt_x * uy - qxy) * per_r4
            syx, syy = syx + (felt_y * ux - qyx) * per_r4, syy + (felt_y * uy - qyy) * per_r4
            half_x = (along * 0.5 * ux - left_x) * per_r4
            half_y = (along * 0.5 * uy - left_y) * per_r4
            cxx, cyy = cxx + 2 * half_x * ux, cyy + 2 * half_y * uy
            cxy += half_x * uy + half_y * ux
    return Tensors(px, py, mx, my, sxx, sxy, syx, syy, cxx, cxy, cyy)


@inline
def _terms_felt(terms: Floats, cell: int, mix: int, first: int, kinds: Lanes) -> tuple[Lanes, ...]:
    """A cell's terms as each target feels them, among the eight species from `first` on.

    A branch in here would make numba count references, at great cost.
    """
    return (
        pick(load(terms, (cell, mix, 0, first)), kinds),
        pick(load(terms, (cell, mix, 1, first)), kinds),
        pick(load(terms, (cell, mix, 2, first)), kinds),
        pick(load(terms, (cell, mix, 3, first)), kinds),
        pick(load(terms, (cell, mix, 4, first)), kinds),
        pick(load(terms, (cell, mix, 5, first)), kinds),
    )


@inline
def _by_block(kinds: Lanes, low: tuple[Lanes, ...], high: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    is_low = kinds < LANES
    return (
        where(is_low, low[0], high[0]),
        where(is_low, low[1], high[1]),
        where(is_low, low[2], high[2]),
        where(is_low, low[3], high[3]),
        where(is_low, low[4], high[4]),
        where(is_low, low[5], high[5]),
    )


@inline
def finish(
    sums: Tensors,
    targets: Targets,
    touching: Floats,
    count: int,
    scales: Floats,
    law: Law,
    weights: tuple[float, float, float, float, float, float],
) -> Sums:
    """Turn the tensors into field and force, and sum the repulsion.

    With weights a to f and m the target's moment:

    B = 3 a P - b M
    F = 3 (c (trace S) m + d S m + e m S - 5 f C m)
    """
    a, b, c, d, e, f = weights
    px, py, mx, my, sxx, sxy, syx, syy, cxx, cxy, cyy = sums
    field_x, field_y = 3 * a * px - b * mx, 3 * a * py - b * my
    x, y = targets.moment_x, targets.moment_y
    trace = c * (sxx + syy)
    force_x = (trace + (d + e) * sxx - 5 * f * cxx) * x + (d * sxy + e * syx - 5 * f * cxy) * y
    force_y = (trace + (d + e) * syy - 5 * f * cyy) * y + (d * syx + e * sxy - 5 * f * cxy) * x
    push_x = push_y = spread(touching.dtype.type(0))
    for j in range(count):
        across, up = push_from(targets, touching, j, law)
        scale = load(scales, (REPULSION, np.int32(touching[SPECIES, j]), 0))
        push_x, push_y = push_x + scale * across, push_y + scale * up
    return Sums(field_x, field_y, 3 * force_x, 3 * force_y, push_x, push_y)
