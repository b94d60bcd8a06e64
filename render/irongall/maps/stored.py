"""A map's pixels or outlines as text, which is how a resolved recipe holds them.

Pixels are "pixels:" and then PNG files in Base64, parted by commas: the gray, the alpha and the
colors, of which the last two may be empty. Type is "type:" and then a hash of the keys that it was
set from, its frame's aspect, its verbs and its points. Both are lossless.
"""

import base64
import io
import zlib
from typing import NamedTuple

import numpy as np
from PIL import Image

from irongall.core.marks import CURVE, MOVE, Outline
from irongall.imports.pixels import MAP_SIDE, Pixels
from irongall.kernels.arrays import Bytes
from irongall.maps.cache import cached

_UNITS = 1 << 20  # To the longer side of the frame.
_MOST_POINTS = 1 << 20


class SetType(NamedTuple):
    """Lines of type in their frame."""

    origin: str  # a hash of the keys that it was set from
    aspect: float
    outline: Outline


def pixels_as_text(pixels: Pixels) -> str:
    return "pixels:" + ",".join(map(_as_png, (pixels.gray, pixels.alpha, pixels.colors)))


def type_as_text(lines: SetType) -> str:
    verbs, points = bytes(lines.outline.verbs), np.rint(lines.outline.point * _UNITS).astype("<i4")
    packed = (base64.b64encode(zlib.compress(each)).decode() for each in (verbs, points.tobytes()))
    return "type:" + ",".join([lines.origin, repr(lines.aspect), *packed])


@cached
def read(text: str) -> Pixels | SetType:
    """What a text holds. Raises ValueError unless one of the functions above wrote it."""
    form, _, parts = text.partition(":")
    try:
        return {"pixels": _pixels, "type": _type}[form](*parts.split(","))  # type: ignore[operator]
    except Exception:  # A damaged PNG can raise almost any.
        raise ValueError("is damaged. Give the image, the SVG or the text again") from None


def _as_png(plane: Bytes | None) -> str:
    file = io.BytesIO()
    if plane is not None:
        Image.fromarray(plane).save(file, "PNG", compress_type=zlib.Z_RLE)  # Quick, and as small.
    return base64.b64encode(file.getvalue()).decode()


def _pixels(gray: str, alpha: str, colors: str) -> Pixels:
    planes = (
        _plane(text, mode) if text else None for text, mode in ((alpha, "L"), (colors, "RGB"))
    )
    pixels = Pixels(_plane(gray, "L"), *planes)
    if pixels.alpha is not None and pixels.alpha.shape != pixels.gray.shape:
        raise ValueError("The planes differ in size.")
    return pixels


def _plane(text: str, mode: str) -> Bytes:
    image = Image.open(io.BytesIO(base64.b64decode(text, validate=True)), formats=["PNG"])
    if image.mode != mode or not 2 <= min(image.size) <= max(image.size) <= MAP_SIDE:
        raise ValueError("It is not a map's plane.")
    return np.array(image)


def _type(origin: str, aspect: str, *packed: str) -> SetType:
    verbs, points = (
        zlib.decompressobj().decompress(base64.b64decode(each), 8 * _MOST_POINTS) for each in packed
    )
    point = np.frombuffer(points, "<i4").reshape(-1, 2) / _UNITS
    is_whole = verbs[0] == MOVE and len(verbs) + 2 * verbs.count(CURVE) == len(point)
    if not (is_whole and max(verbs) <= CURVE and 1 / MAP_SIDE < float(aspect) < MAP_SIDE):
        raise ValueError("It is not an outline.")
    return SetType(origin, float(aspect), Outline(tuple(verbs), point))
