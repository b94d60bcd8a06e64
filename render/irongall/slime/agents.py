"""What each agent does in a step: smell, turn, move and deposit (Jones, 2011).

Agents are the columns of a (4, n) array, whose rows are x and y in cells, and a unit heading. Each
reads only the step before, and deposits are counted in whole numbers, so their order is of no
account. A block of agents goes through each stage together, which lets the compiler use SIMD.
"""

from typing import NamedTuple

import numpy as np

from irongall import plugin
from irongall.plugin import Array

single = np.float32
whole = np.uint32
kernel = plugin.kernel(checks_bounds=False, cache=True)  # Every index is wrapped onto the grid.

STAYED = whole(1 << 31)  # Marks the cell of an agent that could not move.
SOLID = 2  # In `Ground.is_closed`, where 1 is a cell that is only full.
_BLOCK = 2080  # Agents. Their rows fit in the cache, and are no power of two apart.
_TILE = 16  # Cells a side.


class Habits(NamedTuple):
    """How one species senses and moves. Angles are a cosine and a sine, and lengths in cells."""

    reach: single
    sensor: tuple[single, single]
    turn: tuple[single, single]
    speed: single


class Ground(NamedTuple):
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
    habits: Habits,
    ground: Ground,
    chance: whole,
    headings: Array,
    offset: int,
    start: int,
    stop: int,
) -> None:
    """Move a range of the species that begins at `offset`, and note the cell where each ends."""
    sensed, smelt = np.empty((3, _BLOCK), whole), np.empty((3, _BLOCK), single)
    for first in range(offset + start, offset + stop, _BLOCK):
        last = min(first + _BLOCK, offset + stop)
        old, new = _block(before, first, last), _block(after, first, last)
        key = whole(chance + first)
        _place_sensors(old, habits, ground, sensed[0], sensed[1], sensed[2])
        for sensor in range(3):
            _look_up(ground.smell, sensed[sensor, : last - first], smelt[sensor])
        _turn(old, new, smelt[0], smelt[1], smelt[2], habits, key)
        _move(old, new, habits, ground, cell[first:last])
        if len(ground.is_closed):
            _turn_back(old, new, ground, cell[first:last], key, headings)


@kernel
def count_movers(cell: Array, counts: Array) -> None:
    """Add each agent that has moved to the count of its cell."""
    for each in cell:
        counts[whole(each & ~STAYED)] += each < STAYED


@kernel
def count_crowd(cell: Array, counts: Array) -> None:
    """Add every agent to the count of its cell, which is a byte and stops at 255."""
    for each in cell:
        place = whole(each & ~STAYED)
        counts[place] += counts[place] < 255


@kernel
def order_by_place(agents: Array, first: int, last: int, columns: int, rows: int) -> Array:
    """A range of agents in the order of the tiles that they are in, by a counting sort.

    Agents that follow one another then read the same part of the grid, which is in the CPU's cache.
    """
    x, y, _, _ = _block(agents, first, last)
    across = columns // _TILE + 1
    tile = (y.astype(np.int32) // _TILE * across + x.astype(np.int32) // _TILE).astype(whole)
    before = np.zeros((rows // _TILE + 1) * across + 1, whole)
    for each in tile:
        before[each + 1] += 1
    before, order = before.cumsum().astype(whole), np.empty(len(x), whole)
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
    habits: Habits,
    ground: Ground,
    ahead: Array,
    left: Array,
    right: Array,
) -> None:
    x, y, heading_x, heading_y = agents
    (cosine, sine), sides = habits.sensor, _sides(ground)
    for i in range(len(x)):
        dx, dy = habits.reach * heading_x[i], habits.reach * heading_y[i]
        middle_x, middle_y = x[i] + cosine * dx, y[i] + cosine * dy
        ahead[i] = _cell_at(x[i] + dx, y[i] + dy, sides)
        left[i] = _cell_at(middle_x - sine * dy, middle_y + sine * dx, sides)
        right[i] = _cell_at(middle_x + sine * dy, middle_y - sine * dx, sides)


@kernel
def _look_up(grid: Array, cell: Array, found: Array) -> None:
    for i in range(len(cell)):
        found[i] = grid[cell[i]]


@kernel
def _turn(
    old: tuple[Array, ...],
    new: tuple[Array, ...],
    ahead: Array,
    left: Array,
    right: Array,
    habits: Habits,
    key: whole,
) -> None:
    """Keep on if the smell is strongest ahead. If it is weakest there, turn either way."""
    (_, _, heading_x, heading_y), (_, _, turned_x, turned_y) = old, new
    for i in range(len(heading_x)):
        is_best = (ahead[i] > left[i]) & (ahead[i] > right[i])
        is_worst = (ahead[i] < left[i]) & (ahead[i] < right[i])
        goes_left = _random_bits(key, i) >> whole(31) == 1 if is_worst else left[i] > right[i]
        keeps_on = is_best | ((left[i] == right[i]) & (not is_worst))
        cosine = single(1) if keeps_on else habits.turn[0]
        sine = single(0) if keeps_on else habits.turn[1] if goes_left else -habits.turn[1]
        x, y = heading_x[i], heading_y[i]
        to_unit = single(1.5) - single(0.5) * (x * x + y * y)  # Or rounding would pile up.
        turned_x[i] = to_unit * (cosine * x - sine * y)
        turned_y[i] = to_unit * (sine * x + cosine * y)


@kernel
def _move(
    old: tuple[Array, ...], new: tuple[Array, ...], habits: Habits, ground: Ground, cell: Array
) -> None:
    (x, y, _, _), (moved_x, moved_y, heading_x, heading_y) = old, new
    columns, rows, stride = _sides(ground)
    for i in range(len(x)):
        across = _wrapped(x[i] + habits.speed * heading_x[i], columns)
        up = _wrapped(y[i] + habits.speed * heading_y[i], rows)
        moved_x[i], moved_y[i], cell[i] = across, up, np.int32(up) * stride + np.int32(across)


@kernel
def _turn_back(
    old: tuple[Array, ...],
    new: tuple[Array, ...],
    ground: Ground,
    cell: Array,
    key: whole,
    headings: Array,
) -> None:
    """An agent whose way is closed stays where it was, and faces anywhere."""
    (x, y, _, _), (moved_x, moved_y, heading_x, heading_y) = old, new
    for i in range(len(x)):
        if ground.is_closed[cell[i]]:
            own = _cell_at(x[i], y[i], _sides(ground))
            if own != cell[i] and ground.is_closed[own] < SOLID:  # One that is buried may walk out.
                facing = _random_bits(key, i) & (len(headings) - 1)
                moved_x[i], moved_y[i], cell[i] = x[i], y[i], own | STAYED
                heading_x[i], heading_y[i] = headings[facing, 0], headings[facing, 1]


@kernel
def _sides(ground: Ground) -> tuple[single, single, np.int32]:
    return single(ground.columns), single(ground.rows), np.int32(ground.stride)


@kernel
def _cell_at(x: single, y: single, sides: tuple[single, single, np.int32]) -> whole:
    """The number of the cell under a point that is less than one grid's width off it."""
    columns, rows, stride = sides
    return whole(np.int32(_wrapped(y, rows)) * stride + np.int32(_wrapped(x, columns)))


@kernel
def _wrapped(place: single, side: single) -> single:
    place = place + side if place < 0 else place
    return place - side if place >= side else place


@kernel
def _random_bits(key: whole, index: int) -> whole:
    """32 bits for one agent in one step, by the last stage of Appleby's MurmurHash3."""
    bits = whole(key + whole(index))
    bits = whole(whole(bits ^ (bits >> whole(16))) * whole(0x85EBCA6B))
    bits = whole(whole(bits ^ (bits >> whole(13))) * whole(0xC2B2AE35))
    return whole(bits ^ (bits >> whole(16)))
