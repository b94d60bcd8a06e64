"""Several pictures as one, added up in linear light as a camera would."""

import functools
from typing import Any

import numpy as np

from irongall.core import color
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel
from irongall.paint.pixels import depth_of

_STEPS = {8: 1 << 14, 16: 1 << 20}  # Of linear light: enough to tell the darkest levels apart.


class LightSum:
    """A weighted sum of pictures, in linear light."""

    def __init__(self, like: Array) -> None:
        """Begin a sum of pictures with the size and depth of one."""
        self._shape, self._dtype, self._bits = like.shape, like.dtype, depth_of(like)
        self._light = np.zeros((like.size, 4), np.float32)

    def add(self, pixels: Array, weight: float) -> None:
        """Add a picture. The weights should come to 1."""
        _add(
            self._light, pixels.reshape(-1), self._bits, np.float32(weight), _to_linear(self._bits)
        )

    def pixels(self) -> Array:
        """The sum so far."""
        pixels = np.zeros(self._shape, self._dtype)
        _to_pixels(self._light, self._bits, _to_srgb(self._bits), pixels.reshape(-1))
        return pixels


@functools.cache
def _to_linear(bits: int) -> Floats:
    return color.to_linear(np.arange(1 << bits) / ((1 << bits) - 1)).astype(np.float32)


@functools.cache
def _to_srgb(bits: int) -> Floats:
    light = np.arange(_STEPS[bits] + 1) / _STEPS[bits]
    return (((1 << bits) - 1) * color.to_srgb(light)).astype(np.float32)


@kernel
def _add(light: Floats, pixels: Array, bits: int, weight: np.float32, to_linear: Floats) -> None:
    full = (1 << bits) - 1
    for i in range(len(pixels)):
        pixel: Any = np.int64(pixels[i])
        alpha = pixel >> 3 * bits & full
        share = weight * np.float32(alpha) * np.float32(1 / full)
        light[i, 3] += share
        for channel in range(3):
            level = pixel >> bits * channel & full
            if 0 < alpha < full:
                level = min((level * full + alpha // 2) // alpha, full)
            light[i, channel] += share * to_linear[level]


@kernel
def _to_pixels(light: Floats, bits: int, to_srgb: Floats, pixels: Array) -> None:
    full, steps = (1 << bits) - 1, len(to_srgb) - 1
    for i in range(len(light)):
        alpha = min(light[i, 3], np.float32(1))
        if alpha > 0:
            pixel = int(full * alpha + 0.5) << 3 * bits
            for channel in range(3):
                step = min(int(light[i, channel] / alpha * steps + 0.5), steps)
                pixel |= int(to_srgb[step] * alpha + 0.5) << bits * channel
            pixels[i] = pixel
