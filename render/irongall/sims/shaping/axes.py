"""The easy axis that guides and obstacles give each place, as in a crystal of iron.

A moment m has the energy -K/2 (2 (m.e)^2 - 1) for an axis e of strength K, and so feels the field
K (2 (m.e) e - m). An axis is kept as K (cos 2a, sin 2a), as `maps.contours` explains.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel
from irongall.kernels.quadtree import CHUNK
from irongall.kernels.workers import Workers
from irongall.maps.contours import add_contours
from irongall.maps.edges import cell_size, distance_at, distances, outward_at
from irongall.maps.grid import Grid

_FLOOR = 1e-300
_CREVICE = 2.25  # Margins to either side. Lines stay out of a narrower gap, as of a letter's eye.


class Hug(NamedTuple):
    """An obstacle's pull on the directions near it. Lengths are in world units."""

    edges: Grid
    margin: float
    strength: float
    reach: float


class Steering(NamedTuple):
    """All that gives a world easy axes, at one time."""

    guides: Sequence[tuple[Grid, float]]  # contours, and their strength; negative to lie across
    hugs: Sequence[Hug]

    def axes(self, position: Floats, workers: Workers) -> Floats:
        """The (n, 2) easy axes at (n, 2) positions."""
        position, axes = np.require(position, np.float64, ("C", "W")), np.zeros(position.shape)
        tasks = [partial(add_contours, *each, position, axes) for each in self.guides]
        for task in (*tasks, *(partial(_add_hug, each, position, axes) for each in self.hugs)):
            workers.split(task, len(position), CHUNK)
        return axes


@kernel
def add_easy_field(axes: Floats, moment: Floats, field: Floats) -> None:
    for i in range(len(axes)):
        field[i, 0] += axes[i, 0] * moment[i, 0] + axes[i, 1] * moment[i, 1]
        field[i, 1] += axes[i, 1] * moment[i, 0] - axes[i, 0] * moment[i, 1]


@kernel
def _add_hug(hug: Hug, position: Floats, axes: Floats, start: int, stop: int) -> None:
    for i in range(start, stop):
        x, y = position[i, 0], position[i, 1]
        distance = distance_at(hug.edges, x, y)
        nearness = min(1 - (distance - hug.margin) / hug.reach, 1.0)
        if nearness > 0:
            # Further off, it follows the broad shape of the edge, and not each serif.
            span = max(0.4 * distance, cell_size(hug.edges))
            out_x, out_y = outward_at(hug.edges, x, y, span)
            weight = hug.strength * nearness * nearness
            axes[i, 0] += weight * (out_y * out_y - out_x * out_x)
            axes[i, 1] -= weight * 2 * out_x * out_y


@kernel
def _is_in_the_open(hug: Hug, points: Floats) -> Array:
    """Whether each point is outside, and leads straight out to where there is room."""
    is_open, room = np.empty(len(points), np.bool_), _CREVICE * hug.margin
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        distance = distance_at(hug.edges, x, y)
        out_x, out_y = outward_at(hug.edges, x, y, hug.margin / 2)
        further = (room - distance) / (math.sqrt(out_x * out_x + out_y * out_y) + _FLOOR)
        beyond = distance_at(hug.edges, x + further * out_x, y + further * out_y)
        is_open[i] = distance > 0.7 * hug.margin and beyond > 0.8 * room
    return is_open


@dataclass(frozen=True, eq=False)
class SteeredField:
    """A sampler of a field among maps: as strong as without them, and turned toward the easy axis.

    It lies as a needle would that felt the field with a strength of 1. It is zero in an obstacle,
    and in its crevices.
    """

    is_headless: ClassVar = True  # Which way it points along a line is then of no account.

    field: Callable[[Floats], Floats]
    steering: Steering

    def __call__(self, points: Floats) -> Floats:
        x, y = self.field(points).T
        square, share = np.maximum(x * x + y * y, _FLOOR), np.ones(len(points))
        is_outside = np.ones(len(points), bool)
        for hug in self.steering.hugs:  # At the edge, the obstacle has all the say.
            gap = distances(hug.edges, points) - hug.margin
            share *= np.clip(gap / hug.reach, 0, 1) ** (hug.strength / 3)
            near = np.flatnonzero(gap < (_CREVICE - 1) * hug.margin)
            is_outside[near] &= _is_in_the_open(hug, points[near])
        with Workers(1) as one_thread:
            cosine, sine = self.steering.axes(points, one_thread).T
        cosine, sine = cosine + share * (x * x - y * y) / square, sine + share * 2 * x * y / square
        angle = np.arctan2(sine, cosine) / 2
        along = np.stack([np.cos(angle), np.sin(angle)], axis=1)
        sign = np.where(along[:, 0] * x + along[:, 1] * y < 0, -1, 1)
        return along * (sign * is_outside * np.sqrt(square))[:, None]
