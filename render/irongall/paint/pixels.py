"""cairo's premultiplied ARGB32 pixels, as cairo surfaces and as ordinary channels."""

import sys

import cairo
import numpy as np

from irongall.kernels.arrays import Array, Bytes

_RED, _GREEN, _BLUE, _ALPHA = (2, 1, 0, 3) if sys.byteorder == "little" else (1, 2, 3, 0)


def surface_over(pixels: Array) -> cairo.ImageSurface:
    """A surface that shares the memory of (height, width) pixels."""
    height, width = pixels.shape
    return cairo.ImageSurface.create_for_data(pixels.data, cairo.FORMAT_ARGB32, width, height)


def to_rgb(pixels: Array) -> Bytes:
    """Opaque pixels as (rows, width, 3) bytes."""
    return _channels(pixels, (_RED, _GREEN, _BLUE))


def to_rgba(pixels: Array) -> Bytes:
    """Pixels as (rows, width, 4) bytes, no longer premultiplied."""
    rgba = _channels(pixels, (_RED, _GREEN, _BLUE, _ALPHA))
    alpha = np.maximum(rgba[..., 3:], 1).astype(np.uint16)
    rgba[..., :3] = np.minimum((rgba[..., :3] * np.uint16(255) + alpha // 2) // alpha, 255)
    return rgba


def _channels(pixels: Array, order: tuple[int, ...]) -> Bytes:
    source = pixels.view(np.uint8).reshape(*pixels.shape, 4)
    result = np.empty((*pixels.shape, len(order)), np.uint8)
    for target, channel in enumerate(order):
        result[..., target] = source[..., channel]
    return result
