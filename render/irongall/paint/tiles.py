"""The grid of tiles that a page is painted in, and which strokes touch each."""

from typing import NamedTuple

import numpy as np

from irongall.core.arrays import Integers
from irongall.core.jit import kernel
from irongall.core.marks import Strokes
from irongall.core.page import Box, Size
from irongall.core.workers import Workers

# Fixed, because cairo's antialiasing can differ between two tilings of one page.
# A tile's floats stay in cache, and a band of the widest poster is still small.
TILE_WIDTH = 2048
BAND_HEIGHT = 64
_RUN = 25_000  # Strokes that one task sorts.


class Tile(NamedTuple):
    """In pixels of the page."""

    left: int
    top: int
    width: int
    height: int
    scale: float  # pixels per page unit

    def within(self, box: Box) -> "Tile | None":
        """The part inside a box of whole pixels, if any."""
        left, top = int(max(self.left, box.left)), int(max(self.top, box.top))
        width = int(min(self.left + self.width, box.left + box.width)) - left
        height = int(min(self.top + self.height, box.top + box.height)) - top
        return Tile(left, top, width, height, self.scale) if min(width, height) > 0 else None


def band_count(size: Size) -> int:
    return -(-size.height // BAND_HEIGHT)


def tiles_of_band(size: Size, band: int) -> list[Tile]:
    top = band * BAND_HEIGHT
    height = min(BAND_HEIGHT, size.height - top)
    return [
        Tile(left, top, min(TILE_WIDTH, size.width - left), height, float(min(size)))
        for left in range(0, size.width, TILE_WIDTH)
    ]


class StrokeIndex:
    """Strokes sorted into bands once, so that a tile looks only at those that may touch it."""

    def __init__(self, strokes: Strokes, size: Size, workers: Workers) -> None:
        self._one_tile_wide = size.width <= TILE_WIDTH
        count = len(strokes.starts) - 1
        self._bounds = np.empty((count, 4), np.int32)
        self._runs: dict[int, tuple[Integers, Integers]] = {}

        def sort_run(start: int, stop: int) -> None:
            _bound(strokes, size, self._bounds, start, stop)
            self._runs[start] = _sort_into_bands(self._bounds, band_count(size), start, stop)

        workers.split(sort_run, count, _RUN)

    def touching(self, tile: Tile) -> Integers:
        """In drawing order."""
        band = tile.top // BAND_HEIGHT
        runs = (run for _, run in sorted(self._runs.items()))
        in_band = [members[starts[band] : starts[band + 1]] for starts, members in runs]
        members = np.concatenate([np.empty(0, np.int32), *in_band])
        if self._one_tile_wide:
            return members
        left, right = self._bounds[members, 0], self._bounds[members, 1]
        return members[(left < tile.left + tile.width) & (right >= tile.left)]


@kernel
def _bound(strokes: Strokes, size: Size, bounds: Integers, start: int, stop: int) -> None:
    """For each stroke: left, right, first band, last band. Off the page, the bands are (0, -1)."""
    starts, point, width = strokes.starts, strokes.point, strokes.width
    scale = min(size.width, size.height)
    for stroke in range(start, stop):
        left = top = np.inf
        right = bottom = -np.inf
        for i in range(np.uint64(starts[stroke]), np.uint64(starts[stroke + 1])):
            x, y, reach = point[i, 0] * scale, point[i, 1] * scale, width[i] * scale / 2 + 1
            left, right = min(left, x - reach), max(right, x + reach)
            top, bottom = min(top, y - reach), max(bottom, y + reach)
        bounds[stroke, 2], bounds[stroke, 3] = 0, -1
        if left < size.width and right > 0 and top < size.height and bottom > 0:
            bounds[stroke, 0], bounds[stroke, 1] = max(left, 0.0), min(right, size.width)
            bounds[stroke, 2] = max(top, 0.0) / BAND_HEIGHT
            bounds[stroke, 3] = min(bottom, size.height - 1) / BAND_HEIGHT


@kernel
def _sort_into_bands(
    bounds: Integers, bands: int, start: int, stop: int
) -> tuple[Integers, Integers]:
    """A counting sort: band b holds members[starts[b] : starts[b + 1]]."""
    starts = np.zeros(bands + 2, np.int64)
    for stroke in range(start, stop):
        for band in range(bounds[stroke, 2], bounds[stroke, 3] + 1):
            starts[band + 2] += 1
    for band in range(bands):
        starts[band + 2] += starts[band + 1]
    members = np.empty(starts[-1], np.int32)
    for stroke in range(start, stop):
        for band in range(bounds[stroke, 2], bounds[stroke, 3] + 1):
            members[starts[band + 1]] = stroke
            starts[band + 1] += 1
    return starts, members
