"""The grid on which the slime lives, and what lies on it: walls, obstacles and food."""

import functools
from typing import Literal, NamedTuple

import numpy as np

from irongall.plugin import Array, MapReader

Boundary = Literal["dish", "box", "wrap"]

FASTEST = 6  # Cells in a step. A wall is thicker, so that none can step over it.
STEPS_PER_SECOND = 60
MOST_SPECIES = 8
_RIM = 0.97  # The share of the grid that lies within a wall.


class Morsel(NamedTuple):
    """A round piece of food."""

    x: float
    y: float
    radius: float
    strength: float


class Dish(NamedTuple):
    """A grid of cells about the origin, each one world unit wide. Row 0 is at the bottom."""

    columns: int
    rows: int
    boundary: Boundary

    @property
    def stride(self) -> int:
        """The length of a row in memory, with a few unused cells at its end.

        It is an odd number of cache lines, or the cells of a column would compete for the cache.
        """
        return 16 * (-(-self.columns // 16) | 1)

    @property
    def half_sides(self) -> tuple[float, float]:
        """Of the part that is within its wall."""
        if self.boundary == "wrap":
            return self.columns / 2, self.rows / 2
        width, height = (min(_RIM * side, side - FASTEST - 1) for side in self[:2])
        return width / 2, height / 2

    def axes(self) -> tuple[Array, Array]:
        """The x of each column's middle, and the y of each row's as a column."""
        x, y = np.arange(self.stride) + 0.5, np.arange(self.rows)[:, None] + 0.5
        return x - self.columns / 2, y - self.rows / 2

    def centers(self) -> Array:
        """The (cells, 2) middles of the cells, row by row."""
        return np.stack(np.broadcast_arrays(*self.axes()), axis=2).reshape(-1, 2)

    def outwardness(self, *, is_round: bool) -> Array:
        """For each cell, how far it is from the middle. That is 1 at the wall."""
        x, y = (axis / half for axis, half in zip(self.axes(), self.half_sides, strict=True))
        return (np.sqrt(x * x + y * y) if is_round else np.maximum(abs(x), abs(y))).ravel()


@functools.lru_cache(maxsize=4)
def solid_cells(dish: Dish, obstacles: tuple[tuple[MapReader, float], ...]) -> Array:
    """For each cell, whether it is beyond the wall, or in a map or that map's margin."""
    is_solid = dish.outwardness(is_round=dish.boundary == "dish") > 1
    for reader, margin in obstacles:
        is_solid |= reader.distances(dish.centers()) < margin
    return is_solid


@functools.lru_cache(maxsize=4)
def food_smell(
    dish: Dish, morsels: tuple[Morsel, ...], maps: tuple[tuple[MapReader, float], ...]
) -> Array:
    """For each cell, how strongly it smells of some morsels, and of some maps with strengths."""
    smell, (x, y) = np.zeros((dish.rows, dish.stride)), dish.axes()
    for each in morsels:
        rows, columns = cells_around(dish, each)
        across, up = (x[columns] - each.x) / each.radius, (y[rows] - each.y) / each.radius
        nearness = np.maximum(1 - (across * across + up * up), 0)
        smell[rows, columns] += each.strength * nearness * nearness
    for reader, strength in maps:
        smell += strength * _values(dish, reader)
    return smell.astype(np.float32).ravel()


def cells_around(dish: Dish, morsel: Morsel) -> tuple[slice, slice]:
    """The rows and the columns that a morsel reaches."""
    middles = morsel.y + dish.rows / 2, morsel.x + dish.columns / 2
    ends = ((int(each - morsel.radius), int(each + morsel.radius) + 1) for each in middles)
    rows, columns = (slice(max(low, 0), max(high, 0)) for low, high in ends)
    return rows, columns


@functools.lru_cache(maxsize=4)
def _values(dish: Dish, reader: MapReader) -> Array:
    return reader.values(dish.centers()).reshape(dish.rows, dish.stride).astype(np.float64)
