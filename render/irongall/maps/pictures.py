"""What a map is made from, before it is graded or placed."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from irongall.core.marks import Outline
from irongall.imports.pixels import MAP_SIDE, Pixels, is_photograph
from irongall.kernels import chance
from irongall.kernels.arrays import Bytes, Floats
from irongall.kernels.jit import kernel
from irongall.maps.cache import cached
from irongall.maps.grid import Affine, Beyond, Grid, transformed

Channel = Literal["auto", "tone", "figure", "alpha"]
Gradient = Literal["linear", "radial"]

NOISE_PERIOD = 12  # Features, after which it repeats.
_NOISE_SIDE, _GRADIENT_SIDE = 768, 512
_OCTAVES = ((1.0, 1.0), (0.45, 0.4), (0.2, 0.15))  # The size and the strength of each.
_CHORDS = 12  # For each curve of a letter.
_SUBROWS = 8


@dataclass(frozen=True, eq=False)
class Picture:
    """Darkness from 0 to 1 about the origin, with y up, in a frame whose longer side is 1."""

    dark: Grid
    cover: Floats | None = None  # how opaque each cell is, if it is a cut-out
    beyond: Beyond = "constant"
    is_photograph: bool = False  # Then it is graded, and under a dark theme its lights take ink.
    pixels: Pixels | None = None  # for its colors
    outline: Outline | None = None  # if it is type

    @property
    def size(self) -> tuple[float, float]:
        rows, columns, _ = self.dark.values.shape
        return columns / max(rows, columns), rows / max(rows, columns)


@cached
def of_pixels(pixels: Pixels, channel: Channel) -> Picture:
    dark, cover = (
        _shares(255 - pixels.gray),
        None if pixels.alpha is None else _shares(pixels.alpha),
    )
    channel = _likely_channel(pixels) if channel == "auto" else channel
    if channel == "alpha":
        dark = np.ones_like(dark) if cover is None else cover
    elif channel == "figure":
        dark = _without_paper(dark) if cover is None else dark * cover
        dark = dark / max(dark.max(), np.float32(1 / 255))
    else:
        return Picture(Grid.centered(dark), cover, is_photograph=True, pixels=pixels)
    return Picture(Grid.centered(dark), pixels=pixels)


def _likely_channel(pixels: Pixels) -> Channel:
    """Tone for a photograph, alpha for a cut-out with no white-on-dark in it, or else a figure."""
    if is_photograph(pixels.gray, pixels.alpha):
        return "tone"
    if pixels.alpha is None:
        return "figure"
    solid = pixels.gray[pixels.alpha == pixels.alpha.max()]
    whites, darks = np.count_nonzero(solid > 230), np.count_nonzero(solid < 160)
    return "figure" if min(whites, darks) > len(solid) / 50 else "alpha"


def _without_paper(dark: Floats) -> Floats:
    """A figure less the tone of its ground, if that is even and light, as in a scan."""
    rim = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    ground = np.median(rim)
    darkest = ground + 5 * np.median(np.abs(rim - ground))
    return np.maximum(dark - darkest, 0) if darkest < 0.6 * dark.max() else dark


def _shares(levels: Bytes) -> Floats:
    return levels.astype(np.float32) / np.float32(255)


def framed(lines: list[Outline], aspect: float | None = None) -> tuple[Outline, float, Affine]:
    """Lines with y down, as large as fit a picture's frame; its aspect; and the way they went."""
    point = np.vstack([line.point for line in lines])
    low, high = point.min(axis=0), point.max(axis=0)
    (width, height), (x, y) = (high - low).tolist(), ((low + high) / 2).tolist()
    aspect = aspect or width / height
    scale = 1 / max(width / min(aspect, 1), height * max(aspect, 1))
    to_frame = (scale, 0.0, -x * scale, 0.0, -scale, y * scale)
    verbs = tuple(verb for line in lines for verb in line.verbs)
    return Outline(verbs, transformed(to_frame, point)), aspect, to_frame


@cached
def of_outline(outline: Outline, aspect: float) -> Picture:
    """Type that is set in a frame of some width over height."""
    columns, rows = (
        max(math.ceil(MAP_SIDE * min(side, 1) - 1e-6), 2) for side in (aspect, 1 / aspect)
    )
    contours = outline.polygons(_CHORDS)
    ends = np.vstack([np.hstack([each, np.roll(each, -1, axis=0)]) for each in contours])
    edges = ends * np.tile([MAP_SIDE, -MAP_SIDE], 2) + np.tile([columns / 2, rows / 2], 2)
    return Picture(Grid.centered(_coverage(edges, rows, columns)), outline=outline)


@kernel
def _coverage(edges: Floats, rows: int, columns: int) -> Floats:
    """The share of each cell within (edges, 4) closed contours, by their winding number.

    cairo is not used, because its edges could differ between versions.
    """
    winding = np.zeros((rows, columns + 2))
    for edge in range(len(edges)):
        x, y, end_x, end_y = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
        turn = (1 if end_y > y else -1) / _SUBROWS
        first, last = (min(y, end_y) * _SUBROWS - 0.5), (max(y, end_y) * _SUBROWS - 0.5)
        for line in range(max(math.ceil(first), 0), min(math.ceil(last), rows * _SUBROWS)):
            crossing = x + ((line + 0.5) / _SUBROWS - y) / (end_y - y) * (end_x - x)
            crossing = min(max(crossing, 0.0), columns)
            column = int(crossing)
            winding[line // _SUBROWS, column] += turn * (column + 1 - crossing)
            winding[line // _SUBROWS, column + 1] += turn * (crossing - column)
    covered = np.empty((rows, columns), np.float32)
    for row in range(rows):
        total = 0.0
        for column in range(columns):
            total += winding[row, column]
            covered[row, column] = min(abs(total), 1.0) if abs(total) > 1e-9 else 0.0
    return covered


@cached
def of_noise(seed: int, name: str) -> Picture:
    """Smooth hills and hollows with no seam, about half of them dark."""
    whole = Grid.centered(np.zeros((_NOISE_SIDE, _NOISE_SIDE)))
    total = whole.values
    for size, strength in _OCTAVES:
        draws = chance.uniform(seed, f"noise {name} {size}", _NOISE_SIDE * _NOISE_SIDE) - 0.5
        white = Grid.centered(draws.reshape(_NOISE_SIDE, -1), wraps=True)
        smooth = white.blurred(0.3 * size / NOISE_PERIOD).on_cells_of(whole)
        total = total + smooth * np.float32(strength / float(np.abs(smooth).max()))
    dark = 0.5 + total / np.sqrt(1 + 4 * total * total)
    return Picture(Grid.centered(dark, wraps=True), beyond="wrap")


@cached
def of_gradient(shape: Gradient) -> Picture:
    """From blank at the left to dark at the right, or from dark in the middle to a blank rim."""
    x, y = np.meshgrid(*2 * [(np.arange(_GRADIENT_SIDE) + 0.5) / _GRADIENT_SIDE - 0.5])
    if shape == "linear":
        return Picture(Grid.centered(0.5 + x), beyond="edge")
    return Picture(Grid.centered(np.maximum(1 - 2 * np.sqrt(x * x + y * y), 0)))
