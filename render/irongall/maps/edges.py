"""The signed distance to a map's edge, which is where its value passes one half.

It is negative inside. Each cell learns of the nearest point of the edge from its neighbours, in
two sweeps (Danielsson, 1980). Those points are found between the map's own finer cells, so that
the edge is smooth and no thin stroke is lost.
"""

import math

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.maps.cache import cached
from irongall.maps.grid import Grid, bilinear, cell_of, composed, inverted, transformed
from irongall.maps.pictures import Picture
from irongall.maps.tones import Grade, tones

EDGE = 0.5
_SIDE = 1024  # Cells along the longer side, besides the margin.
_MARGIN = 192
_FAR = 1e6  # Cells to an edge that does not exist.


@cached
def edges(picture: Picture, grade: Grade) -> Grid:
    """The distance to the edge, in the grid's own cells."""
    return edges_of(tones(picture, grade, False))


def edges_of(values: Grid) -> Grid:
    """The same for any values."""
    cell = values.cell * max(values.values.shape) / _SIDE
    fine = values.resampled(cell / 2) if values.cell > 0.6 * cell else values
    inner = values.resampled(cell) if values.cell > cell else fine.halved()
    if values.wraps:
        fine = fine.padded(2 * _MARGIN, "wrap")
    grid = inner.padded(_MARGIN, "wrap" if values.wraps else "edge")
    points = transformed(composed(grid.to_cells, inverted(fine.to_cells)), _crossings(fine.values))
    rows, columns, _ = grid.values.shape
    outer = _crossings(grid.values)  # An edge that meets the rim goes on across the margin.
    from_the_rim = np.minimum(outer, np.array([columns - 1, rows - 1]) - outer).min(axis=1)
    distance = _distances(np.vstack([points, outer[from_the_rim < _MARGIN]]), rows, columns)
    distance = np.where(grid.values[..., 0] > EDGE, -distance, distance)
    if values.wraps:
        return inner.holding(distance[_MARGIN:-_MARGIN, _MARGIN:-_MARGIN])
    return grid.holding(distance)


@inline
def distance_at(edges: Grid, x: float, y: float) -> float:
    """The signed distance at a point, in the units of its plane."""
    column, row = cell_of(edges, x, y)
    cells = bilinear(edges, column, row, 0)
    rows, columns, _ = edges.values.shape
    across = max(-column, column - (columns - 1), 0.0)
    down = max(-row, row - (rows - 1), 0.0)
    if across + down > 0 and not edges.wraps:
        cells += math.copysign(math.sqrt(across * across + down * down), cells)
    return cells * cell_size(edges)


@inline
def outward_at(edges: Grid, x: float, y: float, span: float) -> tuple[float, float]:
    """The slope of the distance over a span each way: of length 1, except between two edges."""
    across = distance_at(edges, x + span, y) - distance_at(edges, x - span, y)
    up = distance_at(edges, x, y + span) - distance_at(edges, x, y - span)
    return across / (2 * span), up / (2 * span)


@inline
def cell_size(grid: Grid) -> float:
    """`Grid.cell`, which a kernel cannot read."""
    a, b = grid.to_cells[0], grid.to_cells[1]
    return 1 / math.sqrt(a * a + b * b)


def distances(edges: Grid, points: Floats) -> Floats:
    """The signed distance at (n, 2) points."""
    return _distances_at(edges, np.require(points, np.float64, ("C", "W")))


@kernel
def _distances_at(edges: Grid, points: Floats) -> Floats:
    found = np.empty(len(points))
    for i in range(len(points)):
        found[i] = distance_at(edges, points[i, 0], points[i, 1])
    return found


@kernel
def _crossings(values: Floats) -> Floats:
    """The (n, 2) columns and rows at which the edge passes between two cells."""
    found = []
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            here = values[row, column, 0] - EDGE
            left = values[row, max(column - 1, 0), 0] - EDGE
            above = values[max(row - 1, 0), column, 0] - EDGE
            if (here > 0) != (left > 0):
                found.append((column - here / (here - left), float(row)))
            if (here > 0) != (above > 0):
                found.append((float(column), row - here / (here - above)))
    points = np.empty((len(found), 2))
    for i, (x, y) in enumerate(found):
        points[i, 0], points[i, 1] = x, y
    return points


@kernel
def _distances(points: Floats, rows: int, columns: int) -> Floats:
    """The distance from each cell to the nearest of (n, 2) columns and rows."""
    nearest = np.full((rows, columns, 2), _FAR, np.float32)
    square = np.full((rows, columns), _FAR * _FAR, np.float32)
    for i in range(len(points)):
        x, y = np.float32(points[i, 0]), np.float32(points[i, 1])
        for row in range(max(int(y) - 1, 0), min(int(y) + 3, rows)):
            for column in range(max(int(x) - 1, 0), min(int(x) + 3, columns)):
                _offer(nearest, square, row, column, x, y)
    for down in (1, -1):
        for row in range(1, rows) if down > 0 else range(rows - 2, -1, -1):
            for column in range(columns):
                for other in range(max(column - 1, 0), min(column + 2, columns)):
                    _learn(nearest, square, row, column, row - down, other)
                _learn(nearest, square, row, column, row, max(column - 1, 0))
            for column in range(columns - 2, -1, -1):
                _learn(nearest, square, row, column, row, column + 1)
    return np.sqrt(square)


@inline
def _learn(nearest: Floats, square: Floats, row: int, column: int, of_row: int, of: int) -> None:
    _offer(nearest, square, row, column, nearest[of_row, of, 0], nearest[of_row, of, 1])


@inline
def _offer(
    nearest: Floats, square: Floats, row: int, column: int, x: np.float32, y: np.float32
) -> None:
    dx, dy = x - np.float32(column), y - np.float32(row)
    if dx * dx + dy * dy < square[row, column]:
        square[row, column] = dx * dx + dy * dy
        nearest[row, column, 0], nearest[row, column, 1] = x, y
