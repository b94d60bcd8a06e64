"""Values on a square grid that lies somewhere in a plane, and reading them at any point."""

import math
from typing import Literal, NamedTuple

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import inline, kernel

Affine = tuple[float, float, float, float, float, float]
"""(a, b, c, d, e, f), which takes (x, y) to (a x + b y + c, d x + e y + f)."""

Beyond = Literal["constant", "edge", "wrap"]
"""What lies past the rim of a grid, in numpy's words: nothing, more of the rim, or the far side."""

_FINEST_BLUR, _WIDEST_BLUR = 0.3, 5.0  # Cells. A wider blur is made on a coarser grid.
BLUR_REACH = 3  # Standard deviations.


class Grid(NamedTuple):
    """Values with the transform that takes a point to its column and row."""

    values: Floats  # (rows, columns, channels) float32, at least 2 by 2
    to_cells: Affine
    wraps: bool = False  # Otherwise its rim goes on for ever.

    @classmethod
    def centered(cls, values: Floats, *, wraps: bool = False) -> "Grid":
        """Rows from the top, about the origin, with y up and a longer side of 1."""
        rows, columns = values.shape[:2]
        side = float(max(rows, columns))
        to_cells = (side, 0.0, (columns - 1) / 2, 0.0, -side, (rows - 1) / 2)
        return cls(_as_channels(values), to_cells, wraps)

    @property
    def cell(self) -> float:
        """The side of a cell."""
        a, b = self.to_cells[:2]
        return 1 / math.sqrt(a * a + b * b)

    def at(self, points: Floats) -> Floats:
        """The (n, channels) values at (n, 2) points."""
        return _read(self, np.require(points, np.float64, ("C", "W")))

    def holding(self, values: Array) -> "Grid":
        """The same cells with other values."""
        return self._replace(values=_as_channels(values))

    def seen_from(self, to_here: Affine) -> "Grid":
        """The grid in another plane, given the transform from that one to this."""
        return self._replace(to_cells=composed(self.to_cells, to_here))

    def padded(self, cells: int, beyond: Beyond) -> "Grid":
        values = np.pad(self.values, ((cells, cells), (cells, cells), (0, 0)), beyond)
        return Grid(values, _rescaled(self.to_cells, 1.0, float(cells)))

    def halved(self) -> "Grid":
        """The grid with cells twice as large."""
        rows, columns, _ = self.values.shape
        margins = (1, 1 + rows % 2), (1, 1 + columns % 2), (0, 0)
        wide = np.pad(self.values, margins, "wrap" if self.wraps else "edge")
        # Weights of 1, 3, 3 and 1 leave the middle of every feature where it was.
        wide = (wide[:-3:2] + wide[3::2]) + 3 * (wide[1:-2:2] + wide[2:-1:2])
        wide = (wide[:, :-3:2] + wide[:, 3::2]) + 3 * (wide[:, 1:-2:2] + wide[:, 2:-1:2])
        return Grid(_as_channels(wide / 64), _rescaled(self.to_cells, 0.5, -0.25), self.wraps)

    def resampled(self, cell: float) -> "Grid":
        """The grid with cells of about another size."""
        grid = self.blurred(cell / 2) if cell > 1.5 * self.cell else self
        ratio, (rows, columns, _) = grid.cell / cell, grid.values.shape
        shape = max(round(rows * ratio), 2), max(round(columns * ratio), 2)
        ratio = max(shape) / max(rows, columns)  # So that one that wraps keeps its period.
        to_cells = _rescaled(grid.to_cells, ratio, (ratio - 1) / 2)
        return Grid(_read_rows(grid, ratio, *shape), to_cells, grid.wraps)

    def blurred(self, deviation: float) -> "Grid":
        """The grid under a Gaussian blur. A wide one comes on larger cells."""
        grid = self
        while deviation > _WIDEST_BLUR * grid.cell and min(grid.values.shape[:2]) > 4:
            grid = grid.halved()
        cells = deviation / grid.cell
        if cells < _FINEST_BLUR:
            return grid
        reach = min(math.ceil(BLUR_REACH * cells), max(grid.values.shape))
        bell = np.array([exact.exp(-k * k / (2 * cells * cells)) for k in range(-reach, reach + 1)])
        weights = (bell / exact.ordered_sum(bell)).astype(np.float32)
        wide = grid.padded(reach, "wrap" if grid.wraps else "edge").values
        return grid.holding(_convolve(wide, weights))

    def on_cells_of(self, other: "Grid") -> Floats:
        """Its values on the cells of a grid from which it was blurred."""
        if self.to_cells == other.to_cells:
            return self.values
        return _read_rows(self, self.cell / other.cell, *other.values.shape[:2])


def composed(outer: Affine, inner: Affine) -> Affine:
    """The transform that applies `inner` and then `outer`."""
    (a, b, c, d, e, f), (g, h, i, j, k, m) = outer, inner
    return (
        *(a * g + b * j, a * h + b * k, a * i + b * m + c),
        *(d * g + e * j, d * h + e * k, d * i + e * m + f),
    )


def inverted(transform: Affine) -> Affine:
    a, b, c, d, e, f = transform
    area = a * e - b * d
    a, b, d, e = e / area, -b / area, -d / area, a / area
    return (a, b, -(a * c + b * f), d, e, -(d * c + e * f))


def transformed(transform: Affine, points: Floats) -> Floats:
    (a, b, c, d, e, f), (x, y) = transform, points.T
    return np.stack([a * x + b * y + c, d * x + e * y + f], axis=1)


def _rescaled(to_cells: Affine, factor: float, shift: float) -> Affine:
    return composed((factor, 0.0, shift, 0.0, factor, shift), to_cells)


def _as_channels(values: Floats) -> Floats:
    return np.require(np.atleast_3d(values), np.float32, ("C", "W"))


@inline
def cell_of(grid: Grid, x: float, y: float) -> tuple[float, float]:
    a, b, c, d, e, f = grid.to_cells
    return a * x + b * y + c, d * x + e * y + f


@inline
def bilinear(grid: Grid, column: float, row: float, channel: int) -> float:
    """One channel of a grid, between its cells."""
    values = grid.values
    left, right, across = _between(column, values.shape[1], grid.wraps)
    top, bottom, down = _between(row, values.shape[0], grid.wraps)
    upper = values[top, left, channel] * (1 - across) + values[top, right, channel] * across
    lower = values[bottom, left, channel] * (1 - across) + values[bottom, right, channel] * across
    return upper + (lower - upper) * down


@inline
def _between(place: float, count: int, wraps: bool) -> tuple[np.uint64, np.uint64, float]:
    """The cells on either side of a place, and its share of the way from one to the other."""
    if wraps:
        place -= count * np.floor(place / count)
    place = min(place, count - (1e-9 if wraps else 1.0)) if place > 0 else 0.0  # NaN too.
    before = int(place)
    after = before + 1 if before + 1 < count else 0
    return np.uint64(before), np.uint64(after), place - before


@kernel
def _read(grid: Grid, points: Floats) -> Floats:
    found = np.empty((len(points), grid.values.shape[2]), np.float32)
    for i in range(len(points)):
        column, row = cell_of(grid, points[i, 0], points[i, 1])
        for channel in range(found.shape[1]):
            found[i, channel] = bilinear(grid, column, row, channel)
    return found


@kernel
def _read_rows(grid: Grid, ratio: float, rows: int, columns: int) -> Floats:
    """A grid on cells `ratio` times finer, from the same top left corner."""
    found = np.empty((rows, columns, grid.values.shape[2]), np.float32)
    for row in range(rows):
        for column in range(columns):
            x, y = (column + 0.5) / ratio - 0.5, (row + 0.5) / ratio - 0.5
            for channel in range(found.shape[2]):
                found[row, column, channel] = bilinear(grid, x, y, channel)
    return found


@kernel
def _convolve(wide: Floats, weights: Floats) -> Floats:
    """Padded values, weighted down and then across, without their padding."""
    taps, channels = len(weights), wide.shape[2]
    rows, columns = wide.shape[0] - taps + 1, wide.shape[1] - taps + 1
    lines, result = wide.reshape(len(wide), -1), np.zeros((rows, columns * channels), np.float32)
    for row in range(rows):
        line = np.zeros(lines.shape[1], np.float32)
        for tap in range(taps):
            _add_weighted(line, lines[row + tap], weights[tap])
        for tap in range(taps):
            _add_weighted(result[row], line[tap * channels :], weights[tap])
    return result.reshape(rows, columns, channels)


@inline
def _add_weighted(total: Floats, values: Floats, weight: float) -> None:
    for i in range(len(total)):
        total[i] += weight * values[i]
