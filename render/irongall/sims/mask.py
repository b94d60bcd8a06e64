"""A word or an image as a small grid of darkness, which a recipe can hold as text."""

import base64
import functools
import io
import math
import re
import warnings
import zlib
from typing import Annotated, NamedTuple

import numpy as np
from PIL import Image, ImageOps
from pydantic import AfterValidator

from irongall.core import chance
from irongall.core.arrays import Bytes, Floats
from irongall.core.errors import SettingError, describe
from irongall.core.lettering import Type, garamond
from irongall.core.marks import Outline
from irongall.sims.region import Region

_DARKEST = 15
_IMAGE_SIDE, _WORD_SIDE = 384, 1024
_MOST_IMAGE_PIXELS = 80_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
_PAPER = 0.2  # Anything lighter than this share of the darkest is taken for blank.
_CHORDS = 8  # For each curve of a letter.


class Mask(NamedTuple):
    darkness: Bytes  # (rows, columns) from the top, 0 to 15

    @staticmethod
    @functools.lru_cache(maxsize=4)
    def read(text: str) -> "Mask":
        """Raises ValueError unless it is what `write` gives."""
        found = re.fullmatch(r"(\d{1,4})x(\d{1,4}):(.*)", text, re.DOTALL)
        shape = (int(found[2]), int(found[1])) if found else (0, 0)
        try:
            if found and max(shape) <= _WORD_SIDE:
                packed = base64.b64decode(found[3])
                cells = zlib.decompressobj().decompress(packed, _WORD_SIDE * _WORD_SIDE + 1)
                darkness = np.frombuffer(cells, np.uint8).reshape(shape)
                if darkness.any():
                    return Mask(darkness)
        except (ValueError, zlib.error):
            pass
        raise ValueError("is damaged. Give the word or the image again")

    def write(self) -> str:
        rows, columns = self.darkness.shape
        packed = zlib.compress(self.darkness.tobytes(), 9)
        return f"{columns}x{rows}:{base64.b64encode(packed).decode()}"

    def region(self, count: int) -> Region:
        """So large that the darkest parts get one particle to a unit of area."""
        cell = math.sqrt(count * int(self.darkness.max()) / int(self.darkness.sum(dtype=np.int64)))
        rows, columns = self.darkness.shape
        return Region(cell * columns / 2, cell * rows / 2, is_round=False)

    def scatter(self, seed: int, count: int) -> Floats:
        running = self.darkness.cumsum(dtype=np.int64)
        drawn = (chance.uniform(seed, "cell", count) * int(running[-1])).astype(np.int64)
        rows, columns = self.darkness.shape
        row, column = np.divmod(np.searchsorted(running, drawn, side="right"), columns)
        x = 2 * (column + chance.uniform(seed, "x", count)) / columns - 1
        y = 1 - 2 * (row + chance.uniform(seed, "y", count)) / rows
        return np.stack([x, y], axis=1) * self.region(count)[:2]


def _checked(text: str) -> str:
    if text:
        Mask.read(text)
    return text


MaskText = Annotated[str, AfterValidator(_checked)]


def mask_of_image(content: bytes) -> Mask:
    """Its dark parts, as it would look on white."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
            if image.width * image.height > _MOST_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            gray = _on_white(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        problem = f"it has more than {_MOST_IMAGE_PIXELS:,} pixels. Make it smaller."
        raise SettingError(("image",), problem) from None
    except (OSError, ValueError, SyntaxError):
        problem = f"this is not a whole image. Save it as one of {', '.join(_FORMATS)}."
        raise SettingError(("image",), problem) from None
    is_blank = np.array(gray).min() > 223
    gray.thumbnail((_IMAGE_SIDE, _IMAGE_SIDE), Image.Resampling.BOX, reducing_gap=None)
    dark = 255 - np.array(gray, np.int64)
    if is_blank or not dark.any():
        cure = "Use a dark figure on a light ground."
        raise SettingError(("image",), f"nothing in it is dark. {cure}")
    levels = np.floor((dark / dark.max() - _PAPER) / (1 - _PAPER) * _DARKEST + 0.5)
    return Mask(levels.clip(0, _DARKEST).astype(np.uint8))


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Pillow would clip 16 bits, not scale them.
        return Image.fromarray((np.array(image) >> 8).clip(0, 255).astype(np.uint8))
    if image.mode == "F":
        levels = np.nan_to_num(np.array(image), nan=1.0, posinf=1.0, neginf=0.0).clip(0)
        return Image.fromarray((255 * (levels / max(levels.max(), 1))).astype(np.uint8))
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("L")


def mask_of_word(text: str) -> Mask:
    """In EB Garamond's heaviest weight, with lines centered."""
    face = Type(garamond(heavy=True), 1.0)
    if missing := next(filter(None, map(face.lacks, text.splitlines())), None):
        problem = f"the font has no {describe(missing)}. Draw it, and give that as sim.image."
        raise SettingError(("word",), problem)
    lines = (face.outline(line, 0.0, row, 0.5) for row, line in enumerate(text.splitlines()))
    edges = [_edges(outline) for outline in lines if outline]
    if not edges:
        raise SettingError(("word",), "this is blank. Give it something to write.")
    ends = np.vstack(edges)
    ends -= ends.min(axis=(0, 1))
    filled = _filled(ends * (_WORD_SIDE / ends.max()))
    if not filled.any():
        raise SettingError(("word",), "this is too long for its height. Break it into lines.")
    return Mask(filled * np.uint8(_DARKEST))


def _edges(outline: Outline) -> Floats:
    """(edges, 2, 2) straight pieces of closed contours."""
    contours = outline.polygons(_CHORDS)
    return np.vstack([np.stack([each, np.roll(each, -1, axis=0)], axis=1) for each in contours])


def _filled(edges: Floats) -> Bytes:
    """By the winding number at each cell's center. cairo's edges could differ between versions."""
    columns, rows = (min(math.ceil(side), _WORD_SIDE) for side in edges.max(axis=(0, 1)))
    (x, y), (end_x, end_y) = edges[:, 0].T, edges[:, 1].T
    turns = np.zeros((rows, columns + 1), np.int32)
    for row in range(rows):
        cut = (y <= row + 0.5) != (end_y <= row + 0.5)
        crossing = x[cut] + (row + 0.5 - y[cut]) / (end_y - y)[cut] * (end_x - x)[cut]
        column = (crossing + 0.5).astype(np.int64).clip(0, columns)
        np.add.at(turns[row], column, np.where((end_y > y)[cut], 1, -1))
    return (turns.cumsum(axis=1)[:, :-1] != 0).astype(np.uint8)
