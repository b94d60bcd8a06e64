"""A word or an image as a small grid of darkness, which a recipe can hold as text."""

import base64
import functools
import math
import re
import zlib
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import AfterValidator

from irongall.imports.words import WORD_SIDE
from irongall.kernels import chance
from irongall.kernels.arrays import Bytes, Floats
from irongall.sims.region import Region


class Mask(NamedTuple):
    """A grid of darkness, over whose dark cells particles are scattered."""

    darkness: Bytes  # (rows, columns) from the top, 0 to 15

    @staticmethod
    @functools.lru_cache(maxsize=4)
    def read(text: str) -> "Mask":
        """The mask that a text holds. Raises ValueError unless the text is what `write` gives."""
        found = re.fullmatch(r"(\d{1,4})x(\d{1,4}):(.*)", text, re.DOTALL)
        shape = (int(found[2]), int(found[1])) if found else (0, 0)
        try:
            if found and max(shape) <= WORD_SIDE:
                packed = base64.b64decode(found[3])
                cells = zlib.decompressobj().decompress(packed, WORD_SIDE * WORD_SIDE + 1)
                darkness = np.frombuffer(cells, np.uint8).reshape(shape)
                if darkness.any():
                    return Mask(darkness)
        except (ValueError, zlib.error):
            pass
        raise ValueError("is damaged. Give the word or the image again")

    def write(self) -> str:
        """The mask as text: its size, and then its cells, compressed and in base64."""
        rows, columns = self.darkness.shape
        packed = zlib.compress(self.darkness.tobytes(), 9)
        return f"{columns}x{rows}:{base64.b64encode(packed).decode()}"

    def region(self, count: int) -> Region:
        """The box that it fills, so large that its darkest parts get one particle to unit area."""
        cell = math.sqrt(count * int(self.darkness.max()) / int(self.darkness.sum(dtype=np.int64)))
        rows, columns = self.darkness.shape
        return Region(cell * columns / 2, cell * rows / 2, is_round=False)

    def scatter(self, seed: int, count: int) -> Floats:
        """(count, 2) random positions, as dense as the mask is dark."""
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
