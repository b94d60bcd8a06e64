"""Colors: read from text, and mixed in OKLab (Ottosson, 2020) so that darks stay clean."""

import functools
import re
from collections.abc import Iterable

import numpy as np
from PIL import ImageColor

from irongall.kernels.arrays import Floats

ALIKE = 0.09  # Inks that are no further apart than this count as one.

_LINEAR_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_CONES_TO_LAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)


def normalize(text: object) -> str:
    """Spell "#FFF", "fafafa" or a CSS color name as "#rrggbb"."""
    word = text.strip().lower() if isinstance(text, str) else ""
    if re.fullmatch(r"[0-9a-f]{6}", word):
        word = f"#{word}"
    if not re.fullmatch(r"#([0-9a-f]{3}){1,2}", word):
        word = word.replace(" ", "")
        if word not in ImageColor.colormap:
            raise ValueError('is not a color. Write it as "#1a150e" or by name, such as "indigo"')
    return "#" + bytes(ImageColor.getrgb(word)).hex()


def rgb(color: str) -> Floats:
    """The sRGB values, 0 to 1, of a normalized color."""
    return np.array(list(bytes.fromhex(color[1:]))) / 255


def from_rgb(srgb: Floats) -> str:
    return "#" + np.rint(255 * srgb).astype(np.uint8).tobytes().hex()


@functools.lru_cache(maxsize=32)
def ramp(stops: tuple[str, ...], shades: int) -> Floats:
    """(shades, 3) sRGB colors on straight OKLab lines through evenly spaced inks."""
    places, lab = np.linspace(0, len(stops) - 1, shades), np.array([*map(to_oklab, stops)])
    blend = np.stack([np.interp(places, range(len(stops)), axis) for axis in lab.T], axis=1)
    return np.ascontiguousarray(from_oklab(blend), np.float32)


def lightness(color: str) -> float:
    return float(to_oklab(color)[0])


def distance(first: str, second: str) -> float:
    """How unlike two colors look, in OKLab. From black to white is 1."""
    return float(np.linalg.norm(to_oklab(first) - to_oklab(second)))


def distinct(inks: Iterable[str], paper: str) -> list[str]:
    """Some inks, without any that is like the paper or like an earlier one."""
    kept = [paper]
    for ink in inks:
        if min(distance(ink, other) for other in kept) > ALIKE:
            kept.append(ink)
    return kept[1:]


def is_dark(color: str) -> bool:
    return lightness(color) < 0.5


def to_oklab(color: str) -> Floats:
    return srgb_to_oklab(rgb(color))


def srgb_to_oklab(srgb: Floats) -> Floats:
    """The OKLab values of (n, 3) sRGB colors."""
    return np.cbrt(to_linear(srgb) @ _LINEAR_TO_CONES.T) @ _CONES_TO_LAB.T


def from_oklab(lab: Floats) -> Floats:
    """The (n, 3) sRGB values of OKLab colors, clipped to what a screen can show."""
    cones = np.linalg.solve(_CONES_TO_LAB, lab.T) ** 3
    return to_srgb(np.linalg.solve(_LINEAR_TO_CONES, cones).T.clip(0, 1))


def gradient(start: str, end: str, shares: Floats) -> Floats:
    """(len(shares), 3) sRGB colors on the straight OKLab line between two colors."""
    first, last = to_oklab(start), to_oklab(end)
    return from_oklab(first + shares[:, None] * (last - first))


@functools.lru_cache(maxsize=1024)
def mix(start: str, end: str, share: float) -> str:
    return from_rgb(gradient(start, end, np.array([share]))[0])


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)
