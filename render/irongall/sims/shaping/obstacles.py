"""Keeping particles out of obstacles."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.kernels.exact import unit_vectors
from irongall.kernels.jit import inline, kernel
from irongall.kernels.quadtree import CHUNK
from irongall.kernels.workers import Workers
from irongall.maps.edges import cell_size, distance_at, distances, outward_at
from irongall.maps.grid import Grid
from irongall.sims.region import Region, confine
from irongall.sims.shaping.density import is_within

_MOST_LOOKS = 200  # Along one step's path.
_CLIMBS = 12
_BEARINGS, _RINGS, _WIDENING = 16, 48, 1.25  # Of the search for a free place.


class Solid(NamedTuple):
    """An obstacle during one step. Lengths are in world units."""

    edges: Grid
    earlier: Grid  # its edges a step ago
    margin: float
    fastest: float  # that it is taken to move, in a step. Any faster, it has been put there


def keep_out(
    position: Floats,
    velocity: Floats,
    solids: Sequence[Solid],
    wall: Region | None,
    workers: Workers,
) -> None:
    """Put particles that have just moved back outside the obstacles, and make them rebound."""
    was_moved = np.zeros(len(position), bool)
    for solid in solids:
        workers.split(partial(_rebound, solid, position, velocity, was_moved), len(position), CHUNK)
    moved = np.flatnonzero(was_moved)
    # One obstacle may have pushed a particle through the wall, or into another obstacle.
    points = position[moved]
    if wall:
        confine(points, np.zeros_like(points), wall)
    stuck = np.flatnonzero(~_is_free(points, solids, None))
    radius = max(solid.margin for solid in solids)
    for _ in range(_RINGS):
        if not len(stuck):
            break
        ring = radius * unit_vectors(np.arange(_BEARINGS) * (2 * math.pi / _BEARINGS))
        tried = points[stuck, None] + ring
        is_free = _is_free(tried.reshape(-1, 2), solids, wall).reshape(len(stuck), -1)
        found = is_free.any(axis=1)
        points[stuck[found]] = tried[found, is_free[found].argmax(axis=1)]
        stuck, radius = stuck[~found], radius * _WIDENING
    position[moved] = points


def _is_free(points: Floats, solids: Sequence[Solid], wall: Region | None) -> Array:
    """Whether each point is clear of every obstacle. In a narrow place it may be in a margin."""
    is_free = np.ones(len(points), bool)
    if wall:
        is_free &= is_within(wall, points) & (np.abs(points) <= wall[:2]).all(axis=1)
    for solid in solids:
        is_free &= distances(solid.edges, points) > 0.9 * solid.edges.cell
    return is_free


@kernel
def _rebound(
    solid: Solid, position: Floats, velocity: Floats, was_moved: Array, start: int, stop: int
) -> None:
    for i in range(start, stop):
        x, y, vx, vy = position[i, 0], position[i, 1], velocity[i, 0], velocity[i, 1]
        speed = math.sqrt(vx * vx + vy * vy)
        if distance_at(solid.edges, x, y) >= solid.margin + speed:
            continue
        x, y = _first_contact(solid, x, y, vx, vy, speed)
        if distance_at(solid.edges, x, y) >= solid.margin:
            continue
        x, y, normal_x, normal_y = _onto_the_margin(solid, x, y)
        # The bounce is elastic, in the frame of the surface.
        advance = distance_at(solid.earlier, x, y) - distance_at(solid.edges, x, y)
        advance = min(max(advance, -solid.fastest), solid.fastest)
        closing = max(advance - (vx * normal_x + vy * normal_y), 0.0)
        position[i, 0], position[i, 1], was_moved[i] = x, y, True
        velocity[i, 0], velocity[i, 1] = vx + 2 * closing * normal_x, vy + 2 * closing * normal_y


@inline
def _first_contact(
    solid: Solid, x: float, y: float, vx: float, vy: float, speed: float
) -> tuple[float, float]:
    """Where the path that ends at a point first came halfway through the margin, or else its end.

    So nothing passes through a thin stroke, however fast it goes.
    """
    left, earlier = speed, -math.inf
    for _ in range(_MOST_LOOKS):
        if left <= 0:
            break
        here_x, here_y = x - vx * left / speed, y - vy * left / speed
        distance = distance_at(solid.edges, here_x, here_y)
        if distance < min(solid.margin / 2, earlier):
            return here_x, here_y
        left, earlier = left - max(distance - solid.margin / 4, solid.margin / 4), distance
    return x, y


@inline
def _onto_the_margin(solid: Solid, x: float, y: float) -> tuple[float, float, float, float]:
    """The nearest point on the margin, or the middle of too narrow a gap; and the normal."""
    distance, share = distance_at(solid.edges, x, y), 1.0
    normal_x, normal_y = 0.6, 0.8
    for _ in range(_CLIMBS):
        slope_x, slope_y = outward_at(solid.edges, x, y, cell_size(solid.edges))
        length = math.sqrt(slope_x * slope_x + slope_y * slope_y)
        if length > 0:
            normal_x, normal_y = slope_x / length, slope_y / length
        step = share * (solid.margin - distance)
        if step < 1e-3 * solid.margin:
            break
        further = distance_at(solid.edges, x + step * normal_x, y + step * normal_y)
        if further > distance:
            x, y, distance = x + step * normal_x, y + step * normal_y, further
        else:
            share /= 2
    return x, y, normal_x, normal_y
