"""The places where a bob can come to rest, each with a trap that it can never leave.

Energy only falls. So a bob inside a circle, with less energy than the potential anywhere on that
circle, stays inside. If the potential also rises outward from the middle wherever such a bob can
be, the middle is the only place left to rest. Neither step assumes a layout, or that every well has
been found: a bob that meets no trap simply runs on.
"""

import math
from typing import NamedTuple

import numpy as np

from irongall.core.arrays import Floats
from irongall.core.exact import cos_sin
from irongall.sims.pendulum.table import Table, survey

_GRID = 12  # Descents start from each magnet, and from this many points squared.
_DESCENT_STEPS = 150
_RAYS, _RINGS = 192, 90
_SAFETY = 0.97  # Of a trap's depth, against the error of integration.
_TIE = 1e-6  # Magnets whose distances differ by less than this share are equally near.


class Well(NamedTuple):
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
    span = float(np.abs(table.magnets[:, :2]).max()) * 1.5 + 2 * table.height
    wells: list[Well] = []
    unclaimed = _descend(table, span)
    while len(unclaimed):
        x, y = unclaimed[0].tolist()
        well = _trap(table, x, y, span)
        wells += [well] if well else []
        claimed = max(well.radius if well else 0.0, table.height / 10)
        unclaimed = unclaimed[_distances(unclaimed, x, y) > claimed]
    return wells


def _distances(points: Floats, x: float, y: float) -> Floats:
    dx, dy = points[:, 0] - x, points[:, 1] - y
    return np.sqrt(dx * dx + dy * dy)


def _descend(table: Table, span: float) -> Floats:
    """(n, 2) points that have slid downhill, lowest first."""
    line = span * ((2 * np.arange(_GRID) + 0.9) / _GRID - 1)
    points = np.vstack([table.magnets[:, :2], np.stack(np.meshgrid(line, line), -1).reshape(-1, 2)])
    stride, here = np.full(len(points), table.height / 2), survey(table, points)
    for _ in range(_DESCENT_STEPS):
        slope = np.sqrt(here[0] * here[0] + here[1] * here[1]) + 1e-300
        tried = points + (here[:2] / slope * stride).T
        there = survey(table, tried)
        is_lower = there[2] < here[2]
        points, here = np.where(is_lower[:, None], tried, points), np.where(is_lower, there, here)
        stride *= np.where(is_lower, 1.3, 0.4)
    return points[np.argsort(here[2], kind="stable")]


def _trap(table: Table, x: float, y: float, span: float) -> Well | None:
    """The deepest trap about a point, judged on a polar grid; or None if it is no minimum."""
    rays = np.array([cos_sin(2 * math.pi * ray / _RAYS) for ray in range(_RAYS)])
    shares = np.arange(1, _RINGS + 1) / _RINGS
    radii = table.height / 50 + 2 * span * shares * shares * shares
    points = np.array([x, y]) + radii[:, None, None] * rays
    pull_x, pull_y, potential = survey(table, points.reshape(-1, 2)).reshape(3, _RINGS, _RAYS)
    floor = float(survey(table, np.array([[x, y]]))[2, 0])

    # Between two rays the potential can dip by less than its second difference.
    dip = np.abs(np.roll(potential, 1, axis=1) + np.roll(potential, -1, axis=1) - 2 * potential)
    rim = (potential - dip).min(axis=1)
    inward = -(pull_x * rays[:, 0] + pull_y * rays[:, 1])
    stalls = np.minimum.accumulate(np.where(inward > 0, np.inf, potential).min(axis=1))
    depths = _SAFETY * (np.minimum(rim, stalls) - floor)
    best = int(np.argmax(depths))
    if inward[0].min() <= 0 or depths[best] <= 1e-5 * abs(floor):  # Too shallow for float32.
        return None

    stiffness, friction = float(inward[0].min() / radii[0]), table.friction
    decay = friction - math.sqrt(max(friction * friction - 4 * stiffness, 0.0))
    distances = _distances(table.magnets, x, y)
    magnet = int(np.argmin(distances))
    is_tied = int((distances < distances[magnet] + _TIE * span).sum()) > 1
    radius, depth = float(radii[best]), float(depths[best])
    return Well(x, y, radius, floor, depth, decay, magnet, float(distances[magnet]), is_tied)
