"""Several pictures as one, added up in linear light as a camera would."""

import numpy as np

from irongall.core import color
from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import kernel

_STEPS = 1 << 14  # Of linear light: enough to tell the darkest two levels apart.
_TO_LINEAR = color.to_linear(np.arange(256) / 255).astype(np.float32)
_TO_SRGB = (255 * color.to_srgb(np.arange(_STEPS + 1) / _STEPS)).astype(np.float32)


class LightSum:
    """A weighted sum of pictures, in linear light."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape, self._light = shape, np.zeros((shape[0] * shape[1], 4), np.float32)

    def add(self, pixels: Array, weight: float) -> None:
        """Add a picture of premultiplied ARGB32 pixels. The weights should come to 1."""
        _add(self._light, pixels.reshape(-1), np.float32(weight), _TO_LINEAR)

    def pixels(self) -> Array:
        """The sum so far, as premultiplied ARGB32 pixels."""
        return _to_pixels(self._light, _TO_SRGB).reshape(self._shape)


@kernel
def _add(light: Floats, pixels: Array, weight: np.float32, to_linear: Floats) -> None:
    for i in range(len(pixels)):
        alpha = pixels[i] >> 24
        share = weight * np.float32(alpha) * np.float32(1 / 255)
        light[i, 3] += share
        for channel in range(3):
            level = pixels[i] >> 8 * channel & 255
            if 0 < alpha < 255:
                level = min((level * 255 + alpha // 2) // alpha, 255)
            light[i, channel] += share * to_linear[level]


@kernel
def _to_pixels(light: Floats, to_srgb: Floats) -> Array:
    pixels = np.zeros(len(light), np.uint32)
    for i in range(len(light)):
        alpha = min(light[i, 3], np.float32(1))
        if alpha > 0:
            pixel = int(255 * alpha + 0.5) << 24
            for channel in range(3):
                step = min(int(light[i, channel] / alpha * _STEPS + 0.5), _STEPS)
                pixel |= int(to_srgb[step] * alpha + 0.5) << 8 * channel
            pixels[i] = pixel
    return pixels
