"""The places where a bob can come to rest, each with a trap that it can never leave.

Energy only falls. So a bob inside a circle, with less energy than the potential anywhere on that
circle, stays inside. If the potential also rises outward from the middle wherever such a bob can
be, the middle is the only place left to rest. That is judged on a polar grid, which could step over
a narrow well. So a trap also holds less energy than it takes to be at any other minimum that it
encloses. A bob that meets no trap simply runs on.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.sims.pendulum.table import Table, pull_and_potential

_GRID = 12  # Descents start from on and around each magnet, and from this many points squared.
_DESCENT_STEPS = 150
_RAYS, _RINGS = 192, 128
_FIRST_RING = 0.02  # In heights.
_LEAST_DEPTH = 1e-10  # Of the potential there; less would be lost in rounding.
_SAFETY = 0.97  # Of a trap's depth, against the error of integration.
_TIE = 1e-6  # Magnets whose distances differ by less than this share are equally near.


class Well(NamedTuple):
    """A minimum of the potential, and the trap about it."""

    x: float
    y: float
    radius: float
    floor: float  # the potential at the middle
    depth: float  # a bob within the radius, with less than this above the floor, is trapped
    decay: float  # the rate at which it then loses that energy
    magnet: int  # the nearest one
    distance: float  # to that one
    is_tied: bool  # with another as near


def find_wells(table: Table) -> list[Well]:
    span = _span(table)
    minima, unclaimed = [], _descend(table, span)
    while len(unclaimed):
        x, y = unclaimed[0].tolist()
        if _inward_pull(table, x, y, np.array([table.height * _FIRST_RING]))[0].min() > 0:
            minima.append((x, y))
        unclaimed = unclaimed[_distances(unclaimed, x, y) > table.height / 10]
    places = np.array(minima).reshape(-1, 2)
    others = (np.delete(places, index, axis=0) for index in range(len(minima)))
    wells = (_trap(table, *place, rest, span) for place, rest in zip(minima, others, strict=True))
    return [well for well in wells if well.depth > _LEAST_DEPTH * abs(well.floor)]


def lowest_potential(table: Table) -> float:
    return float(pull_and_potential(table, _descend(table, _span(table))[:1])[2, 0])


def _span(table: Table) -> float:
    return float(np.abs(table.magnets[:, :2]).max()) * 1.5 + 2 * table.height


def _distances(points: Floats, x: float, y: float) -> Floats:
    dx, dy = points[:, 0] - x, points[:, 1] - y
    return np.sqrt(dx * dx + dy * dy)


def _descend(table: Table, span: float) -> Floats:
    """(n, 2) points that have slid downhill, lowest first."""
    line = span * ((2 * np.arange(_GRID) + 0.9) / _GRID - 1)
    around = table.magnets[:, None, :2] + 2 * table.height * _rays()[:: _RAYS // 6]
    grid = np.stack(np.meshgrid(line, line), -1)
    points = np.vstack([table.magnets[:, :2], around.reshape(-1, 2), grid.reshape(-1, 2)])
    stride, here = np.full(len(points), table.height / 2), pull_and_potential(table, points)
    for _ in range(_DESCENT_STEPS):
        slope = np.sqrt(here[0] * here[0] + here[1] * here[1]) + 1e-300
        tried = points + (here[:2] / slope * stride).T
        there = pull_and_potential(table, tried)
        is_lower = there[2] < here[2]
        points, here = np.where(is_lower[:, None], tried, points), np.where(is_lower, there, here)
        stride *= np.where(is_lower, 1.3, 0.4)
    return points[np.argsort(here[2], kind="stable")]


@functools.cache
def _rays() -> Floats:
    return exact.unit_vectors(2 * math.pi * np.arange(_RAYS) / _RAYS)


def _inward_pull(table: Table, x: float, y: float, radii: Floats) -> tuple[Floats, Floats]:
    """The inward pull and the potential, each (radii, rays), on a polar grid about a point."""
    points = np.array([x, y]) + radii[:, None, None] * _rays()
    pull_x, pull_y, potential = pull_and_potential(table, points.reshape(-1, 2)).reshape(
        3, len(radii), _RAYS
    )
    return -(pull_x * _rays()[:, 0] + pull_y * _rays()[:, 1]), potential


def _trap(table: Table, x: float, y: float, others: Floats, span: float) -> Well:
    """The deepest trap about a minimum, given the (n, 2) other minima."""
    first = table.height * _FIRST_RING
    growth = exact.exp(exact.log(2 * span / first) / _RINGS)
    radii = first * np.cumprod(np.full(_RINGS, growth)) / growth
    inward, potential = _inward_pull(table, x, y, radii)
    floor = float(pull_and_potential(table, np.array([[x, y]]))[2, 0])

    # Between two rays the potential can dip by less than its second difference.
    dip = np.abs(np.roll(potential, 1, axis=1) + np.roll(potential, -1, axis=1) - 2 * potential)
    ceiling = (potential - dip).min(axis=1)
    stalls = np.minimum.accumulate(np.where(inward > 0, np.inf, potential).min(axis=1))
    # Where the grid is coarser than a magnet's own hollow, that hollow counts as a minimum too.
    magnets = table.magnets[table.magnets[:, 2] > 0, :2]
    is_unresolved = _distances(magnets, x, y) * (growth - 1) > table.height / 2
    hazards = np.vstack([others, magnets[is_unresolved]])
    if len(hazards):
        enclosed = _distances(hazards, x, y) < growth * radii[:, None]
        lowest_hazard = np.where(enclosed, pull_and_potential(table, hazards)[2], np.inf).min(
            axis=1
        )
        stalls = np.minimum(stalls, lowest_hazard)
    depths = _SAFETY * (np.minimum(ceiling, stalls) - floor)
    best = int(np.argmax(depths))

    stiffness, friction = float(inward[0].min() / radii[0]), table.friction
    decay = friction - math.sqrt(max(friction * friction - 4 * stiffness, 0.0))
    distances = _distances(table.magnets, x, y)
    magnet = int(np.argmin(distances))
    is_tied = int((distances < distances[magnet] + _TIE * span).sum()) > 1
    radius, depth = float(radii[best]), float(depths[best])
    return Well(x, y, radius, floor, depth, decay, magnet, float(distances[magnet]), is_tied)
