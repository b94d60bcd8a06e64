"""Smooth, laid and rough paper: the height of each one's surface, and how that looks when lit."""

import math
from typing import NamedTuple

import numpy as np

from irongall.core.medium import Stock
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, Lanes, load, store
from irongall.paint.textures.fibres import fibres, mean_cover
from irongall.paint.textures.noise import Octave, Patch, deviation, noise, waves


class _Stock(NamedTuple):
    tooth: tuple[Octave, ...]  # their variances, and the laid lines', add up to 1
    depth: float  # what a slope of 1 per millimeter adds to the brightness
    fibres: float  # to a square millimeter
    laid: float = 0.0  # the height of the lines that the mould's wires leave


_STOCKS: dict[Stock, _Stock] = {
    "smooth": _Stock((Octave(0.085, 0.75), Octave(0.22, 0.66)), 0.0017, 2.0),
    "laid": _Stock((Octave(0.09, 0.6), Octave(0.24, 0.68)), 0.0025, 2.0, laid=0.6),
    "rough": _Stock((Octave(0.1, 0.3), Octave(0.26, 0.5), Octave(0.6, 0.81)), 0.006, 1.0),
}
_CLOUDS = (Octave(1.6, 0.7), Octave(6.0, 0.7))  # The pulp's uneven thickness.
_LAID_PITCH, _CHAIN_PITCH, _CHAIN_WIDTH = 1.15, 26.0, 0.45  # Millimeters.
_SKEW = 0.012  # No sheet is cut quite square to its mould.
_FIBRE_HEIGHT = 1.1
# What each adds to the brightness, apart from the light on its slopes.
_CLOUD_TONE, _TOOTH_TONE, _FIBRE_TONE, _CHAIN_TONE = 0.0035, 0.002, 0.009, -0.007


def tooth(patch: Patch) -> Floats:
    """The height of the surface. Its mean is 0, and its deviation is 1 if pixels are fine."""
    stock = _STOCKS[patch.surface.stock]
    height = noise(patch, "tooth", stock.tooth)
    if laid := _laid_seen(stock, patch.per_mm):
        x, y, turns = patch.x, patch.y, 2 * np.pi / _LAID_PITCH
        sag = 0.1 * np.sin(2 * np.pi * x / _CHAIN_PITCH) + 0.25 * np.sin(x / 13.7)
        height += np.float32(laid) * waves(
            (turns * (y + 0.1 * np.sin(y / 1.3)), turns * (_SKEW * x + sag))
        )
    return height


def tooth_seen(patch: Patch) -> float:
    """The deviation of `tooth`, which falls as pixels grow."""
    stock = _STOCKS[patch.surface.stock]
    lines = _laid_seen(stock, patch.per_mm) / math.sqrt(2)
    return math.hypot(deviation(stock.tooth, patch.per_mm), lines)


def clouds(patch: Patch) -> Floats:
    """How much thicker than usual the sheet is. Its mean is 0, and its deviation about 1."""
    return noise(patch, "clouds", _CLOUDS)


def shading(patch: Patch) -> Floats:
    """The share that the stock adds to the brightness, except within 2 pixels of the edge."""
    stock = _STOCKS[patch.surface.stock]
    tone = _CLOUD_TONE * clouds(patch)
    if stock.laid:
        tone += _CHAIN_TONE * _chain_lines(patch)
    cover = fibres(patch, stock.fibres) - np.float32(mean_cover(stock.fibres))
    _light(tone, tooth(patch), cover, stock.depth * patch.per_mm)
    return tone


@inline
def facing_light(height: Floats, row: int, column: int) -> Lanes:
    """How steeply a surface faces a light at the upper left, in height per pixel."""
    down = load(height, (row + 1, column)) - load(height, (row - 1, column))
    across = load(height, (row, column + 1)) - load(height, (row, column - 1))
    return 0.4 * down + 0.3 * across


def _laid_seen(stock: _Stock, per_mm: float) -> float:
    """The laid lines' height, which fades away before they could beat against the pixels."""
    return stock.laid * min(max((_LAID_PITCH * per_mm - 2.5) / 3, 0.0), 1.0)


def _chain_lines(patch: Patch) -> Floats:
    """The sparse lines across the laid ones, from 0 to 1, as wide as a pixel at least."""
    width = math.hypot(_CHAIN_WIDTH, 0.7 / patch.per_mm)
    turns = 2 * np.pi / _CHAIN_PITCH
    aside = (1 - waves((-turns * _SKEW * patch.y, turns * patch.x))) * (2 / (turns * width) ** 2)
    return _CHAIN_WIDTH / width / (1 + aside * aside)


@kernel
def _light(tone: Floats, height: Floats, cover: Floats, depth: float) -> None:
    for row in range(2, len(tone) - 2):
        for column in range(2, tone.shape[1] - 2 - LANES, LANES):
            at = (row, column)
            slope = facing_light(height, *at) + _FIBRE_HEIGHT * facing_light(cover, *at)
            own = _TOOTH_TONE * load(height, at) + _FIBRE_TONE * load(cover, at)
            store(tone, at, load(tone, at) + own + depth * slope)
