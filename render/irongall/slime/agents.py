"""What each agent does in a step: smell, turn, move and deposit (Jones, 2011).

Agents are the columns of a (4, n) array, whose rows are x and y in cells, and a unit heading. Each
reads only the step before, and deposits are counted in whole numbers, so their order is of no
account. A block of agents goes through each stage together, which lets the compiler use SIMD.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint32

from irongall import plugin
from irongall.plugin import Array

kernel = plugin.kernel(checks_bounds=False, cache=True)  # Every index is wrapped onto the grid.

STAYED = uint32(1 << 31)  # Marks the cell of an agent that could not move.
SOLID = 2  # In `SpeciesGrid.is_closed`, where 1 is a cell that is only full.
_BLOCK = 2080  # Agents. Their rows fit in the cache, and are no power of two apart.
_TILE = 16  # Cells a side.


class Steering(NamedTuple):
    """How one species senses and moves. Angles are a cosine and a sine, and lengths in cells."""

    reach: float32
    sensor: tuple[float32, float32]
    turn: tuple[float32, float32]
    speed: float32


class SpeciesGrid(NamedTuple):
    """The grid as one species finds it, with its cells in one row."""

    columns: int
    rows: int
    stride: int  # from one row to the next
    smell: Array
    is_closed: Array  # for each cell, or empty if none is


@kernel
def step_agents(
    before: Array,
    after: Array,
    cell: Array,
    steering: Steering,
    grid: SpeciesGrid,
    chance: uint32,
    headings: Array,
    offset: int,
    start: int,
    stop: int,
) -> None:
    """Move a range of the species that begins at `offset`, and note the cell where each ends."""
    sensed, smelt = np.empty((3, _BLOCK), uint32), np.empty((3, _BLOCK), float32)
    for first in range(offset + start, offset + stop, _BLOCK):
        last = min(first + _BLOCK, offset + stop)
        old, new = _block(before, first, last), _block(after, first, last)
        key = uint32(chance + first)
        _place_sensors(old, steering, grid, sensed[0], sensed[1], sensed[2])
        for sensor in range(3):
            _look_up(grid.smell, sensed[sensor, : last - first], smelt[sensor])
        _turn(old, new, smelt[0], smelt[1], smelt[2], steering, key)
        _move(old, new, steering, grid, cell[first:last])
        if len(grid.is_closed):
            _turn_back(old, new, grid, cell[first:last], key, headings)


@kernel
def count_movers(cell: Array, counts: Array) -> None:
    """Add each agent that has moved to the count of its cell."""
    for each in cell:
        counts[uint32(each & ~STAYED)] += each < STAYED


@kernel
def count_crowd(cell: Array, counts: Array) -> None:
    """Add every agent to the count of its cell, which is a byte and stops at 255."""
    for each in cell:
        place = uint32(each & ~STAYED)
        counts[place] += counts[place] < 255


@kernel
def order_by_place(agents: Array, first: int, last: int, columns: int, rows: int) -> Array:
    """A range of agents in the order of the tiles that they are in, by a counting sort.

    Agents that follow one another then read the same part of the grid, which is in the CPU's cache.
    """
    x, y, _, _ = _block(agents, first, last)
    across = columns // _TILE + 1
    tile = (y.astype(np.int32) // _TILE * across + x.astype(np.int32) // _TILE).astype(uint32)
    before = np.zeros((rows // _TILE + 1) * across + 1, uint32)
    for each in tile:
        before[each + 1] += 1
    before, order = before.cumsum().astype(uint32), np.empty(len(x), uint32)
    for i, each in enumerate(tile):
        order[before[each]] = first + i
        before[each] += 1
    return order


@kernel
def reordered(rows: Array, order: Array) -> Array:
    """The columns of an array in another order."""
    result = np.empty_like(rows)
    for row in range(len(rows)):
        _look_up(rows[row], order, result[row])
    return result


@kernel
def _block(agents: Array, first: int, last: int) -> tuple[Array, Array, Array, Array]:
    return (
        agents[0][first:last],
        agents[1][first:last],
        agents[2][first:last],
        agents[3][first:last],
    )


@kernel
def _place_sensors(
    agents: tuple[Array, ...],
    steering: Steering,
    grid: SpeciesGrid,
    ahead: Array,
    left: Array,
    right: Array,
) -> None:
    x, y, heading_x, heading_y = agents
    (cosine, sine), sides = steering.sensor, _sides(grid)
    for i in range(len(x)):
        dx, dy = steering.reach * heading_x[i], steering.reach * heading_y[i]
        middle_x, middle_y = x[i] + cosine * dx, y[i] + cosine * dy
        ahead[i] = _cell_at(x[i] + dx, y[i] + dy, sides)
        left[i] = _cell_at(middle_x - sine * dy, middle_y + sine * dx, sides)
        right[i] = _cell_at(middle_x + sine * dy, middle_y - sine * dx, sides)


@kernel
def _look_up(values: Array, cell: Array, found: Array) -> None:
    for i in range(len(cell)):
        found[i] = values[cell[i]]


@kernel
def _turn(
    old: tuple[Array, ...],
    new: tuple[Array, ...],
    ahead: Array,
    left: Array,
    right: Array,
    steering: Steering,
    key: uint32,
) -> None:
    """Keep on if the smell is strongest ahead. If it is weakest there, turn either way."""
    (_, _, heading_x, heading_y), (_, _, turned_x, turned_y) = old, new
    for i in range(len(heading_x)):
        is_best = (ahead[i] > left[i]) & (ahead[i] > right[i])
        is_worst = (ahead[i] < left[i]) & (ahead[i] < right[i])
        goes_left = _random_bits(key, i) >> uint32(31) == 1 if is_worst else left[i] > right[i]
        keeps_on = is_best | ((left[i] == right[i]) & (not is_worst))
        cosine = float32(1) if keeps_on else steering.turn[0]
        sine = float32(0) if keeps_on else steering.turn[1] if goes_left else -steering.turn[1]
        x, y = heading_x[i], heading_y[i]
        to_unit = float32(1.5) - float32(0.5) * (x * x + y * y)  # Or rounding would pile up.
        turned_x[i] = to_unit * (cosine * x - sine * y)
        turned_y[i] = to_unit * (sine * x + cosine * y)


@kernel
def _move(
    old: tuple[Array, ...],
    new: tuple[Array, ...],
    steering: Steering,
    grid: SpeciesGrid,
    cell: Array,
) -> None:
    (x, y, _, _), (moved_x, moved_y, heading_x, heading_y) = old, new
    columns, rows, stride = _sides(grid)
    for i in range(len(x)):
        across = _wrapped(x[i] + steering.speed * heading_x[i], columns)
        up = _wrapped(y[i] + steering.speed * heading_y[i], rows)
        moved_x[i], moved_y[i], cell[i] = across, up, np.int32(up) * stride + np.int32(across)


@kernel
def _turn_back(
    old: tuple[Array, ...],
    new: tuple[Array, ...],
    grid: SpeciesGrid,
    cell: Array,
    key: uint32,
    headings: Array,
) -> None:
    """An agent whose way is closed stays where it was, and faces anywhere."""
    (x, y, _, _), (moved_x, moved_y, heading_x, heading_y) = old, new
    for i in range(len(x)):
        if grid.is_closed[cell[i]]:
            own = _cell_at(x[i], y[i], _sides(grid))
            if own != cell[i] and grid.is_closed[own] < SOLID:  # One that is buried may walk out.
                facing = _random_bits(key, i) & (len(headings) - 1)
                moved_x[i], moved_y[i], cell[i] = x[i], y[i], own | STAYED
                heading_x[i], heading_y[i] = headings[facing, 0], headings[facing, 1]


@kernel
def _sides(grid: SpeciesGrid) -> tuple[float32, float32, np.int32]:
    return float32(grid.columns), float32(grid.rows), np.int32(grid.stride)


@kernel
def _cell_at(x: float32, y: float32, sides: tuple[float32, float32, np.int32]) -> uint32:
    """The number of the cell under a point that is less than one grid's width off it."""
    columns, rows, stride = sides
    return uint32(np.int32(_wrapped(y, rows)) * stride + np.int32(_wrapped(x, columns)))


@kernel
def _wrapped(place: float32, side: float32) -> float32:
    place = place + side if place < 0 else place
    return place - side if place >= side else place


@kernel
def _random_bits(key: uint32, index: int) -> uint32:
    """32 bits for one agent in one step, by the last stage of Appleby's MurmurHash3."""
    bits = uint32(key + uint32(index))
    bits = uint32(uint32(bits ^ (bits >> uint32(16))) * uint32(0x85EBCA6B))
    bits = uint32(uint32(bits ^ (bits >> uint32(13))) * uint32(0xC2B2AE35))
    return uint32(bits ^ (bits >> uint32(16)))
