"""Finished pixels: planes rounded and packed into words, and those words as ordinary channels.

A pixel is premultiplied alpha, red, green and blue, from its highest bits down. It has 32 bits, as
cairo's do, or 64 at a depth of 16.
"""

import sys
from typing import Any

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import holds_bytes
from irongall.paint.tiles import Tile

CHANNEL_TYPES: dict[int, Any] = {8: np.uint8, 16: np.uint16}
PIXEL_TYPES: dict[int, Any] = {8: np.uint32, 16: np.uint64}

_RED, _GREEN, _BLUE, _ALPHA = (2, 1, 0, 3) if sys.byteorder == "little" else (1, 2, 3, 0)
# Steps of the R2 sequence (Roberts, 2018) as 16-bit fractions. They spread thresholds evenly.
_DITHER_X, _DITHER_Y = 49471, 37345


def depth_of(pixels: Array) -> int:
    return 2 * pixels.itemsize


def rounded(planes: Floats, tile: Tile, result: Array) -> Array:
    """Fill planes of whole levels from floats, with a dither so that gradients show no bands."""
    _dither(planes, tile.left, tile.top, tile.width, result)
    return result


def pack(planes: Array, tile: Tile, pixels: Array, window: Tile) -> None:
    """Write a tile's planes into their place among the pixels of a window."""
    if planes.dtype == np.float32:
        planes = rounded(planes, tile, np.empty(planes.shape, CHANNEL_TYPES[depth_of(pixels)]))
    _interleave(planes, pixels, tile.top - window.top, tile.left - window.left, tile.width)


def to_rgb(pixels: Array) -> Array:
    """Opaque pixels as (rows, width, 3) channels of their own depth."""
    return _channels(pixels, (_RED, _GREEN, _BLUE))


def to_rgba(pixels: Array) -> Array:
    """Pixels as (rows, width, 4) channels of their own depth, no longer premultiplied."""
    rgba = _channels(pixels, (_RED, _GREEN, _BLUE, _ALPHA))
    wider = np.dtype(f"u{2 * rgba.itemsize}").type
    alpha, full = np.maximum(rgba[..., 3:], 1).astype(wider), wider(np.iinfo(rgba.dtype).max)
    rgba[..., :3] = np.minimum((rgba[..., :3] * full + alpha // 2) // alpha, full)
    return rgba


def to_planes(pixels: Array) -> Array:
    """Pixels as (4, rows, width) planes of their own depth."""
    return np.moveaxis(_channels(pixels, (_RED, _GREEN, _BLUE, _ALPHA)), 2, 0).copy()


def _channels(pixels: Array, order: tuple[int, ...]) -> Array:
    source = pixels.view(CHANNEL_TYPES[depth_of(pixels)]).reshape(*pixels.shape, 4)
    result = np.empty((*pixels.shape, len(order)), source.dtype)
    for target, channel in enumerate(order):
        result[..., target] = source[..., channel]
    return result


@kernel
def _dither(planes: Floats, left: int, top: int, width: int, result: Array) -> None:
    full = np.float32(255 if holds_bytes(result) else 65535)
    thresholds = np.empty(width, np.float32)
    for row in range(planes.shape[1]):
        for x in range(np.uint64(width)):
            phase = np.int32(((np.int64(x) + left) * _DITHER_X + (row + top) * _DITHER_Y) & 0xFFFF)
            # Kept inside (0, 1), so that a color which is already a whole level stays flat.
            thresholds[x] = np.float32(0.01) + np.float32(phase) * np.float32(0.98 / 0x10000)
        for channel in range(len(planes)):
            line, levels = planes[channel, row], result[channel, row]
            for x in range(np.uint64(width)):
                level = line[x] * full + thresholds[x]
                levels[x] = np.int32(min(max(level, np.float32(0)), full))


@kernel
def _interleave(planes: Array, pixels: Array, top: int, left: int, width: int) -> None:
    bits = np.uint64(8 if holds_bytes(planes) else 16)
    for row in range(planes.shape[1]):
        red, green, blue, alpha = planes[0, row], planes[1, row], planes[2, row], planes[3, row]
        line = pixels[top + row, left:]
        for x in range(np.uint64(width)):
            line[x] = ((alpha[x] << bits | red[x]) << bits | green[x]) << bits | blue[x]
