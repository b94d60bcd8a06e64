"""A picture graded into the values of a map, and its colors."""

from typing import NamedTuple

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.maps.cache import cached
from irongall.maps.grid import BLUR_REACH, Beyond, Grid
from irongall.maps.pictures import Picture

_CLIPPED = 0.002  # The share of a photograph that grading makes quite blank, and quite dark.
_LEAST_SPAN = 0.1  # A flatter photograph is stretched only as far as one with this span of tones.
_DETAIL, _DETAIL_SIZE = 0.9, 0.02  # How much local contrast is added, and over what share of it.
_MIDDLE = 0.45  # The median tone that a photograph is brought halfway toward.
_STEPS = 4096  # Of a tone curve.


class Grade(NamedTuple):
    """The keys of a map that decide its values."""

    grade: bool
    blur: float
    levels: tuple[float, float]
    gamma: float
    invert: bool
    range: tuple[float, float]


@cached
def tones(picture: Picture, grade: Grade, by_light: bool) -> Grid:
    """The map's values. If they go `by_light`, a photograph's lights are high, not its shadows."""
    grid = _spread(picture, grade.grade, grade.blur, by_light)
    return grid.holding(_through(_curve(grade), grid.values))


def tones_within(picture: Picture, grade: Grade) -> Grid:
    """The same, but an opaque photograph has no blank around it, and so no contour at its rim."""
    if not picture.is_photograph or picture.cover is not None:
        return tones(picture, grade, False)
    grid = (_graded(picture) if grade.grade else picture.dark).blurred(grade.blur)
    return grid.holding(_through(_curve(grade), grid.values))


@cached
def colors(picture: Picture, blur: float) -> tuple[Grid, Grid]:
    """A gray, and a coarser tint, whose sum is the picture's sRGB color."""
    if picture.pixels is None:
        gray = picture.dark.holding(1 - picture.dark.values)
    else:
        gray = Grid.centered(picture.pixels.gray / np.float32(255))
    if picture.pixels is None or picture.pixels.colors is None:
        return gray.blurred(blur), Grid.centered(np.zeros((2, 2, 3)))
    coarse = Grid.centered(picture.pixels.colors / np.float32(255))
    tint = coarse.values - gray.blurred(coarse.cell / 3).on_cells_of(coarse)
    return gray.blurred(blur), coarse.holding(tint).blurred(blur)


@cached
def cover(picture: Picture, blur: float) -> Grid:
    """How opaque a picture is. Type is so only in its letters."""
    opaque = picture.dark.values if picture.outline else np.ones_like(picture.dark.values)
    if picture.pixels and picture.pixels.alpha is not None:
        opaque = picture.pixels.alpha / np.float32(255)
    return _blurred(picture.dark.holding(opaque), picture.beyond, blur)


@cached
def _spread(picture: Picture, is_graded: bool, blur: float, by_light: bool) -> Grid:
    """The picture's darkness, blurred, with a margin of whatever lies beyond it."""
    grid = _graded(picture) if is_graded and picture.is_photograph else picture.dark
    if by_light and picture.is_photograph:
        grid = grid.holding(1 - grid.values)
    if picture.cover is not None:
        grid = grid.holding(grid.values[..., 0] * picture.cover)
    return _blurred(grid, picture.beyond, blur)


def _blurred(grid: Grid, beyond: Beyond, blur: float) -> Grid:
    if beyond != "constant":
        return grid.blurred(blur)
    while blur > 8 * grid.cell:  # Or the margin would be vast.
        grid = grid.padded(4, "constant").halved()
    return grid.padded(2 + round((BLUR_REACH + 1) * blur / grid.cell), "constant").blurred(blur)


@cached
def _graded(picture: Picture) -> Grid:
    """A photograph with its tones stretched from blank to dark, centered, and more distinct."""
    dark = picture.dark.values
    shown = dark if picture.cover is None else dark[picture.cover >= picture.cover.max() / 2]
    counts = np.bincount(np.rint(shown.ravel() * 255).astype(np.uint8)).cumsum()
    shares = np.array([_CLIPPED, 0.5, 1 - _CLIPPED])
    low, median, high = (np.searchsorted(counts, shares * counts[-1]) / 255).tolist()
    lacking = max(_LEAST_SPAN - (high - low), 0)
    low, high = low - lacking * low, high + lacking * (1 - high)
    median = min(max((median - low) / (high - low), 0.25), 0.7)
    gamma = exact.log((median + _MIDDLE) / 2) / exact.log(median)
    grid = picture.dark.holding(
        _through(_curve(Grade(False, 0, (low, high), gamma, False, (0, 1))), dark)
    )
    # Contrast is added less toward either end, so that neither end loses its detail.
    dark, around = grid.values, grid.blurred(_DETAIL_SIZE).on_cells_of(grid)
    return grid.holding(dark + np.float32(_DETAIL * 2) * dark * (1 - dark) * (dark - around))


def _curve(grade: Grade) -> Floats:
    """The value for each of some evenly spaced tones."""
    (low, high), (blank, dark) = grade.levels, grade.range
    share = (np.arange(_STEPS + 1) / _STEPS - low) / ((high - low) or 1e-9)
    curved = _powers(share.clip(0, 1), grade.gamma)
    return blank + (dark - blank) * (1 - curved if grade.invert else curved)


@kernel
def _powers(shares: Floats, power: float) -> Floats:
    for i in range(len(shares)):
        if power != 1 and 0 < shares[i] < 1:
            shares[i] = exact.exp(power * exact.log(shares[i]))
    return shares


@kernel
def _through(curve: Floats, values: Floats) -> Floats:
    curved = np.empty_like(values)
    before, after = values.reshape(-1), curved.reshape(-1)
    for i in range(len(before)):
        place = min(max(before[i] * _STEPS, 0.0), _STEPS)
        step = min(int(place), _STEPS - 1)
        after[i] = curve[step] + (curve[step + 1] - curve[step]) * (place - step)
    return curved
