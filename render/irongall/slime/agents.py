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
_BLOCK = 512


class Habits(NamedTuple):
    """How one species senses and moves. Angles are a cosine and a sine, and lengths in cells."""

    reach: single
    sensor: tuple[single, single]
    turn: tuple[single, single]
    stride: single


class Ground(NamedTuple):
    """The grid as one species finds it, with its cells in one row."""

    columns: int
    rows: int
    smell: Array
    is_closed: Array  # 1 where it is full and 2 where it is solid; empty if none is closed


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
def count_into(cell: Array, counts: Array, only_movers: bool) -> None:
    """Add each agent to the count of its cell, which stops at the most that it can hold."""
    most = np.iinfo(counts.dtype).max
    for each in cell:
        place = whole(each & ~STAYED)
        is_counted = (counts[place] < most) & ((each == place) | (not only_movers))
        counts[place] += is_counted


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
    (cosine, sine), columns, rows = habits.sensor, single(ground.columns), single(ground.rows)
    for i in range(len(x)):
        dx, dy = habits.reach * heading_x[i], habits.reach * heading_y[i]
        middle_x, middle_y = x[i] + cosine * dx, y[i] + cosine * dy
        ahead[i] = _cell_at(x[i] + dx, y[i] + dy, columns, rows)
        left[i] = _cell_at(middle_x - sine * dy, middle_y + sine * dx, columns, rows)
        right[i] = _cell_at(middle_x + sine * dy, middle_y - sine * dx, columns, rows)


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
        goes_left = _random_bits(key, i) >= STAYED if is_worst else left[i] > right[i]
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
    columns, rows = single(ground.columns), single(ground.rows)
    for i in range(len(x)):
        moved_x[i] = _wrapped(x[i] + habits.stride * heading_x[i], columns)
        moved_y[i] = _wrapped(y[i] + habits.stride * heading_y[i], rows)
        cell[i] = _cell_at(moved_x[i], moved_y[i], columns, rows)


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
    columns, rows = single(ground.columns), single(ground.rows)
    for i in range(len(x)):
        if ground.is_closed[cell[i]]:
            own = _cell_at(x[i], y[i], columns, rows)
            if own != cell[i] and ground.is_closed[own] < 2:  # One that is buried may walk out.
                facing = _random_bits(key, i) & (len(headings) - 1)
                moved_x[i], moved_y[i], cell[i] = x[i], y[i], own | STAYED
                heading_x[i], heading_y[i] = headings[facing, 0], headings[facing, 1]


@kernel
def _cell_at(x: single, y: single, columns: single, rows: single) -> whole:
    """The number of the cell under a point that is less than one grid's width off it."""
    column, row = np.floor(_wrapped(x, columns)), np.floor(_wrapped(y, rows))
    return whole(np.int32(row * columns + column))  # Exact, on up to 4096 by 4096 cells.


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
