"""Evenly spaced streamlines, after Jobard and Lefer (1997). Lengths are in gaps between lines.

A line starts a whole gap from all others, and ends half a gap from one. They seed each line beside
the last, so that the least change in the field deals all the lines anew. Here the seeds are fixed,
and each yes or no is a matter of degree, its vigor: lines slide, grow and wither in place.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.easing import smoothstep
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, minimum, sqrt, store

SAMPLES_PER_GAP = 2  # Of the field.
_CELLS_PER_GAP = 4  # Of the map of clearance, which is the distance to the nearest line.
STEP = 0.2
_LAG = 7  # Steps behind its tip at which a line reduces clearance, so as not to block itself.
_MOST_STEPS = 4000  # Each way.
_SEED_CLEARANCE = 0.8, 1.0  # The clearance at which a seed has no vigor, and full vigor.
_LINE_CLEARANCE = 0.45, 0.7  # The same for a line under way.
_COHERENCE = 0.8, 0.95  # And for the length of the blended direction, which falls at a pole.
_RECOVERY, _DECAY = 1.06, 0.004  # Per step. Past a narrow place a line revives, unless too weak.
_FIRM = 0.45
_TAPER = 3.5
_SEEDS_PER_GAP = 2
_ACROSS = np.arange(float(LANES))  # The lanes span a gap to either side.


class Streamlines(NamedTuple):
    """Lines that follow a field, with a weight and the field's strength at each vertex."""

    starts: Integers  # as in Strokes
    point: Floats
    weight: Floats  # from 0 at the tips to 1
    strength: Floats  # of the field


def trace(field: Floats, *, is_headless: bool = False, is_firm: bool = False) -> Streamlines:
    """The streamlines of (rows, columns, 2) vectors, whose first lies at the origin.

    If the field `is_headless`, each vector is at twice the angle of the line. If it `is_firm`,
    no line starts so faint that it could wind round and round without blocking itself.
    """
    strength = np.hypot(field[..., :1], field[..., 1:])
    grid = np.dstack([field / np.maximum(strength, 1e-300), strength])
    return _trace(grid, _seeds(*field.shape[:2]), is_headless, _FIRM if is_firm else _DECAY)


@functools.lru_cache(maxsize=4)
def _seeds(rows: int, columns: int) -> Floats:
    """The points where lines may start. Steps of the plastic ratio set the first few far apart."""
    size = np.array([columns - 1, rows - 1]) / SAMPLES_PER_GAP
    order = np.arange(int(size.prod() * _SEEDS_PER_GAP**2))[:, None]
    return (0.47 + order * np.array([0.7548776662466927, 0.5698402909980532])) % 1 * size


@kernel
def _trace(grid: Floats, seeds: Floats, is_headless: bool, least_vigor: float) -> Streamlines:
    finer = _CELLS_PER_GAP // SAMPLES_PER_GAP
    clearance = np.ones((finer * grid.shape[0], max(finer * grid.shape[1], LANES), 1))
    line = np.empty((2 * _MOST_STEPS + 1, 3))  # x, y and vigor, with the seed in the middle
    most = 4 * clearance.size + len(line)  # Several times what lines half a gap apart would take.
    starts, point = np.zeros(len(seeds) + 1, np.int64), np.empty((most, 2))
    weight, strength = np.empty(most), np.empty(most)
    count = vertex = 0
    for seed in range(len(seeds)):
        x, y = seeds[seed, 0], seeds[seed, 1]
        vigor = _between(
            _bilinear(clearance, x * _CELLS_PER_GAP, y * _CELLS_PER_GAP, 0), _SEED_CLEARANCE
        )
        if vigor <= least_vigor or vertex + len(line) > most:
            continue
        line[_MOST_STEPS, 0], line[_MOST_STEPS, 1], line[_MOST_STEPS, 2] = x, y, vigor
        first, last = _grow(line, grid, clearance, is_headless)
        for i in range(first, last + 1):
            _reduce_clearance(clearance, line, i)
            x, y, from_tip = line[i, 0], line[i, 1], min(i - first, last - i) * STEP
            taper = min(from_tip / _TAPER, 1.0)
            point[vertex, 0], point[vertex, 1] = x, y
            weight[vertex] = line[i, 2] * taper * (2 - taper)
            strength[vertex] = _bilinear(grid, x * SAMPLES_PER_GAP, y * SAMPLES_PER_GAP, 2)
            vertex += 1
        count += 1
        starts[count] = vertex
    return Streamlines(starts[: count + 1], point[:vertex], weight[:vertex], strength[:vertex])


@kernel
def _grow(line: Floats, grid: Floats, clearance: Floats, is_headless: bool) -> tuple[int, int]:
    """Grow a line from its seed, and return its first and last rows.

    It grows both ways at once, so that a closed line meets itself.
    """
    first = last = _MOST_STEPS
    for steps in range(_MOST_STEPS):
        if line[first, 2] <= 0 and line[last, 2] <= 0:
            break
        if line[first, 2] > 0:
            first = _advance(line, first, -1, grid, clearance, is_headless)
        if line[last, 2] > 0:
            last = _advance(line, last, 1, grid, clearance, is_headless)
        if steps >= _LAG:
            _reduce_clearance(clearance, line, max(_MOST_STEPS - (steps - _LAG), first))
            _reduce_clearance(clearance, line, min(_MOST_STEPS + (steps - _LAG), last))
    return first, last


@inline
def _advance(
    line: Floats, tip: int, sign: int, grid: Floats, clearance: Floats, is_headless: bool
) -> int:
    """One step of the midpoint rule, with the field or against it. Returns the new tip."""
    x, y, step = line[tip, 0], line[tip, 1], sign * STEP
    along_x, along_y, _ = _direction(grid, x, y)
    if is_headless:
        came_x, came_y = sign * (x - line[tip - sign, 0]), sign * (y - line[tip - sign, 1])
        came = (0.6, 0.8) if tip == _MOST_STEPS else (came_x, came_y)
        along_x, along_y = _halved(along_x, along_y, came)
    came = along_x, along_y
    along_x, along_y, coherence = _direction(grid, x + along_x * step / 2, y + along_y * step / 2)
    if is_headless:
        along_x, along_y = _halved(along_x, along_y, came)
        coherence = math.sqrt(math.sqrt(coherence))
    x, y = x + along_x * step, y + along_y * step
    height, width = (grid.shape[0] - 1) / SAMPLES_PER_GAP, (grid.shape[1] - 1) / SAMPLES_PER_GAP
    vigor = min(
        line[tip, 2] * _RECOVERY - _DECAY,
        line[_MOST_STEPS, 2],
        _between(_bilinear(clearance, x * _CELLS_PER_GAP, y * _CELLS_PER_GAP, 0), _LINE_CLEARANCE),
        _between(coherence, _COHERENCE),
        min(x, y, width - x, height - y),
    )
    line[tip + sign, 0], line[tip + sign, 1], line[tip + sign, 2] = x, y, max(vigor, 0.0)
    return tip + sign


@inline
def _reduce_clearance(clearance: Floats, line: Floats, i: int) -> None:
    """Lower the clearance near a line's point to the distance from it. A faint line yields some."""
    x, y = line[i, 0] * _CELLS_PER_GAP, line[i, 1] * _CELLS_PER_GAP
    yielded = (1 - line[i, 2]) ** 4
    rows, columns, _ = clearance.shape
    left = min(max(int(x) - _CELLS_PER_GAP + 1, 0), columns - LANES)
    dx = load(_ACROSS, (0,)) + left - x
    for row in range(max(int(y) - _CELLS_PER_GAP + 1, 0), min(int(y) + _CELLS_PER_GAP + 1, rows)):
        distance = sqrt(dx * dx + (row - y) ** 2) * (1 / _CELLS_PER_GAP)
        store(
            clearance, (row, left, 0), minimum(distance + yielded, load(clearance, (row, left, 0)))
        )


@inline
def _direction(grid: Floats, x: float, y: float) -> tuple[float, float, float]:
    """The field's direction as a unit vector, and how well the samples around it agree."""
    x, y = x * SAMPLES_PER_GAP, y * SAMPLES_PER_GAP
    along_x, along_y = _bilinear(grid, x, y, 0), _bilinear(grid, x, y, 1)
    length = math.sqrt(along_x * along_x + along_y * along_y) + 1e-30
    return along_x / length, along_y / length, length


@inline
def _halved(cosine: float, sine: float, near: tuple[float, float]) -> tuple[float, float]:
    """Of the two unit vectors at half an angle, the one that is nearer to another vector."""
    x, y = math.sqrt(max(1 + cosine, 0) / 2), math.copysign(math.sqrt(max(1 - cosine, 0) / 2), sine)
    return (x, y) if x * near[0] + y * near[1] >= 0 else (-x, -y)


@inline
def _bilinear(grid: Floats, x: float, y: float, channel: int) -> float:
    """One channel of a grid, interpolated at x in columns and y in rows."""
    column, row = min(max(int(x), 0), grid.shape[1] - 2), min(max(int(y), 0), grid.shape[0] - 2)
    across, down = x - column, y - row
    top, left, one = np.uint64(row), np.uint64(column), np.uint64(1)
    upper = grid[top, left, channel] * (1 - across) + grid[top, left + one, channel] * across
    top += one
    lower = grid[top, left, channel] * (1 - across) + grid[top, left + one, channel] * across
    return upper + (lower - upper) * down


@inline
def _between(value: float, limits: tuple[float, float]) -> float:
    return smoothstep((value - limits[0]) / (limits[1] - limits[0]))
