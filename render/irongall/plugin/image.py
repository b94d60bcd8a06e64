"""A grid of values, drawn as a picture that stays smooth at any size."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from irongall.core import checks
from irongall.core.checks import ColorLike
from irongall.core.marks import Field, Mark
from irongall.core.page import View
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, lane, load, store
from irongall.maps.grid import Affine
from irongall.plugin.marks import INK

_MOST_SAMPLES = 16  # Across one pixel.
_SHADES = 1024
# The cubic B-spline's weights for four cells in a row, by powers of the way from the second cell.
_WEIGHTS = np.zeros((4, LANES), np.float32)
_WEIGHTS[:, :4] = np.divide([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]], 6)
_PADDING = (2, 2), (2, LANES - 2)  # Cells. On the right, there is room for the spare lanes too.


def image(
    values: ArrayLike,
    view: View,
    size: ArrayLike,
    *,
    at: ArrayLike = (0.0, 0.0),
    color: ColorLike = INK,
    opacity: ArrayLike = (0.0, 1.0),
    smooth: bool = True,
) -> Mark:
    """(rows, columns) values from 0 to 1, over a rectangle of the world. Row 0 is at the top.

    `color` and `opacity` are each given once, or as even stops from the value 0 to the value 1.
    They are looked up after the values are smoothed, so a steep step draws a sharp edge between
    the cells. Raises ValueError.
    """
    grid = checks.numbers(values, "values", 0, 1).astype(np.float32)
    if grid.ndim != 2 or not grid.size:
        raise ValueError(f"values must be (rows, columns), but its shape is {grid.shape}.")
    if np.shape(size) != (2,) or np.shape(at) != (2,):
        raise ValueError("size must be one (width, height), and at one (x, y).")
    (width, height), (rows, columns) = checks.numbers(size, "size", 1e-12), grid.shape
    # The page's origin and its two unit steps, in cells.
    world = view.world(np.array([[0.0, 0], [1, 0], [0, 1]])) - checks.numbers(at, "at")
    origin, *steps = (world / (width, -height) + 0.5) * (columns, rows)
    (a, d), (b, e), (c, f) = (each.tolist() for each in (*(steps - origin), origin))
    padded = np.ascontiguousarray(np.pad(grid, _PADDING, "edge"))
    return _Image(padded, (a, b, c, d, e, f), _ramp(color, opacity), bool(smooth))


def _ramp(color: ColorLike, opacity: ArrayLike) -> Floats:
    """(shades, 4) premultiplied colors, from the value 0 to the value 1."""
    are_stops = np.ndim(color) == (1 if np.asarray(color).dtype.kind == "U" else 2)
    inks = checks.colors(color, "color", np.shape(color)[0] if are_stops else 1)
    opacities = np.atleast_1d(checks.numbers(opacity, "opacity", 0, 1))
    if opacities.ndim != 1 or not (len(opacities) and len(inks)):
        raise ValueError("color and opacity must each be one value, or a list of them.")
    shades = np.linspace(0, 1, _SHADES)
    *rgb, alpha = (np.interp(shades, np.linspace(0, 1, len(s)), s) for s in (*inks.T, opacities))
    return np.stack([*(each * alpha for each in rgb), alpha], axis=1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class _Image(Field):
    padded: Floats  # by _PADDING
    to_cells: Affine  # from the page. Cell (0, 0) lies between 0 and 1
    ramp: Floats
    is_smooth: bool

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        a, b, _, d, e, _ = self.to_cells
        cells = pixel * max(math.hypot(a, b), math.hypot(d, e))
        # The ramp is not linear, so a small picture averages colors and not values.
        samples = min(math.ceil(cells * (1.5 if self.is_smooth else 8)), _MOST_SAMPLES)
        offsets = ((np.arange(samples) + 0.5) / samples - 0.5) * pixel
        x, y = np.array(x, np.float64), np.array(y, np.float64)
        return _paint(self.padded, self.to_cells, self.ramp, self.is_smooth, x, y, offsets)


@kernel
def _paint(
    padded: Floats,
    to_cells: Affine,
    ramp: Floats,
    is_smooth: bool,
    x: Floats,
    y: Floats,
    offsets: Floats,
) -> Floats:
    a, b, c, d, e, f = to_cells
    rows, columns = padded.shape[0] - sum(_PADDING[0]), padded.shape[1] - sum(_PADDING[1])
    rgba, share = np.zeros((len(y), len(x), 4), np.float32), np.float32(1 / len(offsets) ** 2)
    terms, shares = np.zeros((len(x), LANES), np.float32), np.empty(len(x), np.float32)
    for j in range(len(y)):
        for down in offsets:
            for across in offsets:
                for i in range(len(x)):
                    page_x, page_y = x[i] + across, y[j] + down
                    column, row = a * page_x + b * page_y + c, d * page_x + e * page_y + f
                    if not (0 <= column < columns and 0 <= row < rows):
                        shares[i] = 0
                    elif is_smooth:
                        shares[i] = share
                        store(terms, (i, 0), _spline_terms(padded, column + 0.5, row + 0.5))
                    else:
                        shares[i], terms[i, 0] = share, padded[int(row) + 2, int(column) + 2]
                for i in range(len(x)):
                    value = (terms[i, 0] + terms[i, 1]) + (terms[i, 2] + terms[i, 3])
                    shade = np.uint64(int(value * (_SHADES - 1) + 0.5))
                    for channel in range(4):
                        rgba[j, i, channel] += shares[i] * ramp[shade, channel]
    return rgba


@inline
def _spline_terms(values: Floats, column: float, row: float) -> Lanes:
    """Four columns' parts of a grid's cubic B-spline, whose curvature never jumps at a cell's edge.

    The place is that of the first of the four by four cells.
    """
    left, top = int(column), int(row)
    across, down = _weights(np.float32(column - left)), _weights(np.float32(row - top))
    total = load(values, (top, left)) * lane(down, 0)
    for below in range(1, 4):
        total += load(values, (top + below, left)) * lane(down, below)
    return total * across


@inline
def _weights(t: np.float32) -> Lanes:
    higher = load(_WEIGHTS, (2, 0)) + load(_WEIGHTS, (3, 0)) * t
    return load(_WEIGHTS, (0, 0)) + (load(_WEIGHTS, (1, 0)) + higher * t) * t
