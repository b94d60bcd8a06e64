"""The paper under every picture: a color, two broad stains, a vignette, and a grain or a stock."""

import functools
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irongall.core.color import rgb
from irongall.core.marks import Field
from irongall.core.medium import Surface
from irongall.core.page import Box
from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.paint.textures.noise import Patch
from irongall.paint.textures.stocks import shading
from irongall.paint.tiles import Tile
from irongall.recipe.tables.style import Paper

# Each stain: its center as shares of the page, its radius in page units, and its depth.
_STAINS = ((0.16, 0.2, 0.55, 0.035), (0.86, 0.84, 0.65, 0.045))
_VIGNETTE_DEPTH = 0.075
# Each octave of grain: cells per page unit across and down, and its share of brightness. The
# stretched ones read as fibres. No two periods agree, so the lattice never visibly repeats.
_OCTAVES = (
    (23.0, 19.0, 0.003),
    (131.0, 149.0, 0.0035),
    (233.0, 613.0, 0.0065),
    (677.0, 283.0, 0.0065),
    (1511.0, 1637.0, 0.014),
)
_LATTICE_SIDE = 512


def paper_field(paper: Paper, page: Box, surface: Surface | None = None) -> Field:
    """The paper as a mark that covers a page. With no surface, it has the plain grain."""
    marks = paper.stains, paper.vignette, paper.grain
    return _Texture(page, paper.color, paper.tint, *marks, surface)


@dataclass(frozen=True)
class _Texture(Field):
    is_opaque: ClassVar = True

    page: Box
    color: str
    tint: str
    stains: float
    vignette: float
    grain: float
    surface: Surface | None

    def sample(self, x: Floats, y: Floats, pixel: float) -> Floats:
        if self.surface and self.grain:
            brightness = 1 + np.float32(self.grain) * _relief(self.surface, x, y, pixel)
        else:
            brightness = self._plain_grain(x, y, pixel)
        planes = np.empty((4, len(y), len(x)), np.float32)
        colors = np.array([rgb(self.color), rgb(self.tint)], np.float32)
        _shade(planes, colors, self._tint_depth(x, y), brightness)
        return np.moveaxis(planes, 0, 2)

    def _plain_grain(self, x: Floats, y: Floats, pixel: float) -> Floats:
        brightness = np.ones((len(y), len(x)), np.float32)
        for octave, (across, down, share) in enumerate(_OCTAVES if self.grain else ()):
            # Grain finer than a pixel averages out, as it would in a photograph of the print.
            visible = 1 / np.sqrt((1 + (across * pixel) ** 2) * (1 + (down * pixel) ** 2))
            shift = 97.3 * octave
            depth = self.grain * share * visible
            _add_noise(brightness, _lattice(), x * across + shift, y * down + shift, depth)
        return brightness

    def _tint_depth(self, x: Floats, y: Floats) -> Floats:
        width, height = self.page.width, self.page.height
        from_middle = np.add.outer(
            _float32((2 * y / height - 1) ** 2), _float32((2 * x / width - 1) ** 2)
        )
        depth: Floats = from_middle * from_middle * (self.vignette * _VIGNETTE_DEPTH / 4)
        for across, down, radius, stain in _STAINS:
            bell_x = np.exp(-(((x - across * width) / radius) ** 2))
            bell_y = np.exp(-(((y - down * height) / radius) ** 2))
            depth += np.outer(_float32(bell_y * stain * self.stains), _float32(bell_x))
        return depth


def _relief(surface: Surface, x: Floats, y: Floats, pixel: float) -> Floats:
    """What a stock adds to the brightness of the pixels at x and y."""
    left, top = (round(each[0] / pixel - 0.5) for each in (x, y))
    tile = Tile(left, top, len(x), len(y), 1 / pixel).outset(2)
    return shading(Patch.of(tile, surface))[2:-2, 2 : 2 + len(x)]


def _float32(values: Floats) -> Floats:
    return values.astype(np.float32)


@functools.cache
def _lattice() -> Floats:
    values = 2 * chance.uniform(0, "paper grain", _LATTICE_SIDE * _LATTICE_SIDE) - 1
    return _float32(values.reshape(_LATTICE_SIDE, _LATTICE_SIDE))


@kernel
def _add_noise(total: Floats, lattice: Floats, x: Floats, y: Floats, depth: float) -> None:
    """Add value noise: the repeating lattice, interpolated at x and y (in cells)."""
    wrap = _LATTICE_SIDE - 1
    cell_x, share_x = np.empty(len(x), np.uint32), np.empty(len(x), np.float32)
    for column in range(len(x)):
        whole = np.floor(x[column])
        cell_x[column], share_x[column] = int(whole) & wrap, x[column] - whole
    line = np.empty(_LATTICE_SIDE + 1, np.float32)
    for row in range(len(y)):
        whole = np.floor(y[row])
        above, below = lattice[int(whole) & wrap], lattice[(int(whole) + 1) & wrap]
        share_y = np.float32(y[row] - whole)
        for cell in range(_LATTICE_SIDE):
            line[cell] = np.float32(depth) * (above[cell] + (below[cell] - above[cell]) * share_y)
        line[_LATTICE_SIDE] = line[0]
        for column in range(len(x)):
            left, right = line[cell_x[column]], line[cell_x[column] + np.uint32(1)]
            total[row, column] += left + (right - left) * share_x[column]


@kernel
def _shade(planes: Floats, colors: Floats, tint_depth: Floats, brightness: Floats) -> None:
    for row in range(planes.shape[1]):
        for channel in range(3):
            plain, tint = colors[0, channel], colors[1, channel]
            for column in range(planes.shape[2]):
                tinted = plain + (tint - plain) * tint_depth[row, column]
                planes[channel, row, column] = tinted * brightness[row, column]
        for column in range(planes.shape[2]):
            planes[3, row, column] = 1
