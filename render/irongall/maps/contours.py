"""The way that a map's contours run, from its structure tensor (Bigün and Granlund, 1987).

An axis has no head or tail, so it is kept as w (cos 2a, sin 2a), for an angle a and a weight w.
Such pairs can be added and blended.
"""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.exact import ordered_sum
from irongall.kernels.jit import kernel
from irongall.maps.cache import cached
from irongall.maps.grid import BLUR_REACH, Grid, bilinear, cell_of
from irongall.maps.pictures import Picture
from irongall.maps.tones import Grade, tones_within

_CELL = 1 / 640
_GRAIN = 0.002  # Of the picture's longer side. Anything finer is noise.
_WIDER, _WIDER_SHARE = 4.0, 0.12  # Where it is smooth, the forms around it still have some say.
_FAINT = 0.08  # Of the mean squared slope. A contour with this much has half its full weight.


@cached
def contours(picture: Picture, grade: Grade, smoothing: float) -> Grid:
    """The contours' axes among the grid's own rows and columns, with weights from 0 to 1."""
    grid = tones_within(picture, grade)
    is_opaque = picture.is_photograph and picture.cover is None
    grid = grid.blurred(_GRAIN).resampled(max(_CELL, grid.cell / 4, smoothing / 8))
    if picture.beyond == "constant" and not is_opaque:
        grid = grid.padded(round(BLUR_REACH * _WIDER * smoothing / grid.cell), "edge")
    wide = grid.padded(1, "wrap" if grid.wraps else "edge").values[..., 0]
    x, y = wide[1:-1, 2:] - wide[1:-1, :-2], wide[2:, 1:-1] - wide[:-2, 1:-1]
    tensor = grid.holding(np.dstack([y * y - x * x, -2 * x * y, x * x + y * y]))
    near, far = (tensor.blurred(each * smoothing).on_cells_of(tensor) for each in (1, _WIDER))
    both = near + np.float32(_WIDER_SHARE) * far
    mean = ordered_sum(both[..., 2].ravel().astype(np.float64)) / x.size
    axes = grid.holding(both[..., :2] / (both[..., 2:] + np.float32(_FAINT * mean + 1e-12)))
    return axes if picture.beyond != "constant" else axes.padded(1, "constant")


@kernel
def add_contours(
    contours: Grid, strength: float, position: Floats, axes: Floats, start: int, stop: int
) -> None:
    """Add to (n, 2) axes those of contours that are placed in the world, for some rows."""
    # Rows run down, so the grid is the world in a mirror. Its axes are reflected back.
    a, b = contours.to_cells[0], contours.to_cells[1]
    weight = strength / (a * a + b * b)
    cosine, sine = weight * (a * a - b * b), weight * 2 * a * b
    for i in range(start, stop):
        column, row = cell_of(contours, position[i, 0], position[i, 1])
        c, s = bilinear(contours, column, row, 0), bilinear(contours, column, row, 1)
        axes[i, 0] += cosine * c + sine * s
        axes[i, 1] += sine * c - cosine * s
