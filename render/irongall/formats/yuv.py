"""ARGB32 pixels as the planes that H.264 takes: BT.709, limited range, 4:2:0.

ffmpeg's accurate conversion costs several times as much, and nearly triples what must be piped.
"""

from typing import Any

import numpy as np

from irongall.kernels.arrays import Array, Bytes
from irongall.kernels.jit import inline, kernel

_RED, _BLUE = 0.2126, 0.0722  # Their shares of luma, from ITU-R BT.709.
_GREEN = 1 - _RED - _BLUE
_LUMA_RANGE, _CHROMA_RANGE = 219 / 255, 224 / 255
_CHROMA_PIXELS = 8  # The weights 1, 2, 1 on two rows.


def _weights(mix: tuple[float, float, float], gain: float, offset: int) -> tuple[np.float32, ...]:
    """The weights of red, green and blue, and then the offset with a half added for rounding."""
    return tuple(np.array([*(gain * each for each in mix), offset + 0.5], np.float32))


_LUMA = _weights((_RED, _GREEN, _BLUE), _LUMA_RANGE, 16)
_CB = _weights((-_RED, -_GREEN, 1 - _BLUE), _CHROMA_RANGE / (2 - 2 * _BLUE) / _CHROMA_PIXELS, 128)
_CR = _weights((1 - _RED, -_GREEN, -_BLUE), _CHROMA_RANGE / (2 - 2 * _RED) / _CHROMA_PIXELS, 128)


def to_yuv420(pixels: Array) -> Bytes:
    """The Y, Cb and Cr planes of (height, width) opaque pixels, end to end. Both sides are even."""
    height, width = pixels.shape
    planes = np.empty(pixels.size * 3 // 2, np.uint8)
    luma, chroma = np.split(planes, [pixels.size])
    _convert(pixels, luma.reshape(height, width), chroma.reshape(2, height // 2, width // 2))
    return planes


@kernel
def _convert(pixels: Array, luma: Bytes, chroma: Bytes) -> None:
    width = pixels.shape[1]
    # Two rows added together. Red and blue share a word, and the first column is repeated.
    red_blue, green = np.empty(width + 1, np.uint32), np.empty(width + 1, np.uint32)
    for pair in range(chroma.shape[1]):
        for row in (2 * pair, 2 * pair + 1):
            line, shades = pixels[row], luma[row]
            for x in range(width):
                shades[x] = _weigh(_LUMA, line[x] >> 16 & 0xFF, line[x] >> 8 & 0xFF, line[x] & 0xFF)
        upper, lower = pixels[2 * pair], pixels[2 * pair + 1]
        for x in range(width):
            red_blue[x + 1] = (upper[x] & 0xFF00FF) + (lower[x] & 0xFF00FF)
            green[x + 1] = (upper[x] >> 8 & 0xFF) + (lower[x] >> 8 & 0xFF)
        red_blue[0], green[0] = red_blue[1], green[1]
        # H.264 places a chroma sample on the left pixel of each pair.
        blues, reds = chroma[0, pair], chroma[1, pair]
        for x in range(width // 2):
            both = np.uint32(red_blue[2 * x] + 2 * red_blue[2 * x + 1] + red_blue[2 * x + 2])
            middle = green[2 * x] + 2 * green[2 * x + 1] + green[2 * x + 2]
            blues[x] = _weigh(_CB, both >> 16, middle, both & 0xFFFF)
            reds[x] = _weigh(_CR, both >> 16, middle, both & 0xFFFF)


@inline
def _weigh(weights: tuple[np.float32, ...], red: Any, green: Any, blue: Any) -> np.int32:
    r, g, b = np.float32(np.int32(red)), np.float32(np.int32(green)), np.float32(np.int32(blue))
    return np.int32(weights[0] * r + weights[1] * g + weights[2] * b + weights[3])
