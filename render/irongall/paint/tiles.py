"""The grid of tiles that a page is painted in, and which strokes touch each."""

from typing import NamedTuple

import numpy as np

from irongall.core.marks import Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Integers
from irongall.kernels.jit import kernel
from irongall.kernels.workers import Workers

# Fixed, because cairo's antialiasing can differ between two tilings of one page.
# A tile's floats stay in cache, and a band of the widest poster is still small.
TILE_WIDTH = 2048
BAND_HEIGHT = 64
_BATCH_SIZE = 25_000  # Strokes that one task sorts.


class Tile(NamedTuple):
    """A rectangle that is painted at once, in pixels of the page."""

    left: int
    top: int
    width: int
    height: int
    scale: float  # pixels per page unit

    def within(self, box: Box) -> "Tile | None":
        """The part inside a box of whole pixels, if any."""
        part = Box(*self[:4]).overlap(box)
        return part and Tile(
            int(part.left), int(part.top), int(part.width), int(part.height), self.scale
        )

    def outset(self, pixels: int) -> "Tile":
        left, top, width, height, scale = self
        return Tile(left - pixels, top - pixels, width + 2 * pixels, height + 2 * pixels, scale)

    @property
    def band_count(self) -> int:
        return -(-self.height // BAND_HEIGHT)

    def tiles_of_band(self, band: int) -> list["Tile"]:
        """The tiles of one band, with this tile taken as the whole picture."""
        down = band * BAND_HEIGHT
        height = min(BAND_HEIGHT, self.height - down)
        return [
            Tile(
                self.left + across,
                self.top + down,
                min(TILE_WIDTH, self.width - across),
                height,
                self.scale,
            )
            for across in range(0, self.width, TILE_WIDTH)
        ]


class StrokeIndex:
    """Strokes sorted into bands once, so that a tile looks only at those that may touch it."""

    def __init__(self, strokes: Strokes, whole: Tile, workers: Workers, margin: int = 0) -> None:
        """Sort the strokes for tiles that each have a margin of so many pixels."""
        self._top, self._one_tile_wide = whole.top - margin, whole.width <= TILE_WIDTH
        count = len(strokes.starts) - 1
        self._bounds = np.empty((count, 4), np.int32)
        self._batches: dict[int, tuple[Integers, Integers]] = {}

        def sort_batch(start: int, stop: int) -> None:
            _bound(strokes, whole, margin, self._bounds, start, stop)
            self._batches[start] = _sort_into_bands(self._bounds, whole.band_count, start, stop)

        workers.split(sort_batch, count, _BATCH_SIZE)

    def touching(self, part: Tile, tile: Tile) -> Integers:
        """The strokes that may touch part of a tile, in drawing order. It includes the margin."""
        band = (tile.top - self._top) // BAND_HEIGHT
        batches = (batch for _, batch in sorted(self._batches.items()))
        in_band = [members[starts[band] : starts[band + 1]] for starts, members in batches]
        members = np.concatenate([np.empty(0, np.int32), *in_band])
        if self._one_tile_wide:
            return members
        left, right = self._bounds[members, 0], self._bounds[members, 1]
        return members[(left < part.left + part.width) & (right >= part.left)]


@kernel
def _bound(
    strokes: Strokes, whole: Tile, margin: int, bounds: Integers, start: int, stop: int
) -> None:
    """Find each stroke's left, right, first band and last band. Off the page, bands are (0, -1)."""
    starts, point, width = strokes.starts, strokes.point, strokes.width
    scale, begin, end = whole.scale, whole.left - margin, whole.left + whole.width + margin
    for stroke in range(start, stop):
        left = top = np.inf
        right = bottom = -np.inf
        for i in range(np.uint64(starts[stroke]), np.uint64(starts[stroke + 1])):
            x, y, reach = point[i, 0] * scale, point[i, 1] * scale, width[i] * scale / 2 + 1
            left, right = min(left, x - reach), max(right, x + reach)
            top, bottom = min(top, y - reach), max(bottom, y + reach)
        bounds[stroke, 2], bounds[stroke, 3] = 0, -1
        top, bottom = top - whole.top - margin, bottom - whole.top + margin
        if left < end and right > begin and top < whole.height and bottom > 0:
            bounds[stroke, 0], bounds[stroke, 1] = max(left - 1, begin), min(right + 1, end)
            bounds[stroke, 2] = max(top, 0.0) / BAND_HEIGHT
            bounds[stroke, 3] = min(bottom, whole.height - 1) / BAND_HEIGHT


@kernel
def _sort_into_bands(
    bounds: Integers, bands: int, start: int, stop: int
) -> tuple[Integers, Integers]:
    """Sort strokes into bands by counting: band b holds members[starts[b] : starts[b + 1]]."""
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
