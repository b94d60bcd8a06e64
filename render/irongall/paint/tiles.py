"""The grid of tiles that a page is painted in, and which strokes touch each."""

from typing import NamedTuple

import numpy as np

from irongall.core.marks import Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import kernel
from irongall.kernels.lanes import LANES
from irongall.kernels.workers import Workers
from irongall.paint.round_ends import area_correction

# Fixed, because cairo's antialiasing can differ between two tilings of one page.
# A tile's floats stay in cache, and a band of the widest poster is still small.
TILE_WIDTH = 2048
BAND_HEIGHT = 64
_BATCH_SIZE = 25_000  # Runs that one task sorts.
RUN_SEGMENTS = 8
_START, _STOP, _LEFT, _RIGHT = range(4)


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


class Runs(NamedTuple):
    """Strokes in runs of a few segments, so that a tile need not look along all of a long one."""

    stroke: Integers
    first: Integers  # vertex
    last: Integers
    weight: Floats  # for each stroke, and not each run: the correction of its opacity


_Bands = tuple[Integers, Integers]
"""Runs in order of band, and a row for each band: where its runs are listed, and their span."""


class StrokeIndex:
    """Runs sorted into bands once, so that a tile looks only at those that may touch it."""

    def __init__(self, strokes: Strokes, whole: Tile, workers: Workers, margin: int = 0) -> None:
        """Sort the runs for tiles that each have a margin of so many pixels."""
        self._top, self._one_tile_wide = whole.top - margin, whole.width <= TILE_WIDTH
        self.runs = runs = _cut_into_runs(strokes.starts)
        self._bounds = np.empty((len(runs.stroke), 4), np.int32)
        batches: dict[int, _Bands] = {}

        def sort_batch(start: int, stop: int) -> None:
            _bound(strokes, runs, whole, margin, self._bounds, start, stop)
            batches[start] = _sort_into_bands(self._bounds, whole.band_count, start, stop)

        workers.split(sort_batch, len(runs.stroke), _BATCH_SIZE)
        self._batches = [batch for _, batch in sorted(batches.items())]

    def touching(self, part: Tile, tile: Tile) -> tuple[Tile, Integers] | None:
        """Part of a tile without its untouched sides, and the runs that may touch it, in order.

        The part includes the margin. Returns None if no run can touch it.
        """
        band = (tile.top - self._top) // BAND_HEIGHT
        in_band, left, right = [], part.left + part.width, part.left
        for members, table in self._batches:
            start, stop, begin, end = table[band].tolist()
            if start < stop:
                in_band.append(members[start:stop])
                left, right = min(left, begin), max(right, end)
        left, right = max(left, part.left), min(right, part.left + part.width)
        if left >= right:
            return None
        chosen = in_band[0] if len(in_band) == 1 else np.concatenate(in_band)
        if not self._one_tile_wide:
            chosen = chosen[(self._bounds[chosen, 0] < right) & (self._bounds[chosen, 1] >= left)]
        narrowed = Tile(left, part.top, right - left, part.height, part.scale)
        return (narrowed, chosen) if len(chosen) else None


@kernel
def _cut_into_runs(starts: Integers) -> Runs:
    """Their weights are left for `_bound` to find."""
    strokes, count = len(starts) - 1, 0
    for stroke in range(strokes):
        count += (starts[stroke + 1] - starts[stroke] + RUN_SEGMENTS - 2) // RUN_SEGMENTS
    owners, weights = np.empty(count, np.int32), np.empty(strokes, np.float64)
    firsts, lasts, run = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for stroke in range(strokes):
        first, last = starts[stroke], starts[stroke + 1] - 1
        while first < last:
            owners[run], firsts[run], lasts[run] = stroke, first, min(first + RUN_SEGMENTS, last)
            first, run = first + RUN_SEGMENTS, run + 1
    return Runs(owners, firsts, lasts, weights)


@kernel
def _bound(
    strokes: Strokes, runs: Runs, whole: Tile, margin: int, bounds: Integers, start: int, stop: int
) -> None:
    """Find each run's left, right, first band and last band, and weigh the strokes that begin.

    Off the page, bands are (0, -1).
    """
    starts, point, width = strokes.starts, strokes.point, strokes.width
    scale, begin, end = whole.scale, whole.left - margin, whole.left + whole.width + margin
    for run in range(np.uint64(start), np.uint64(stop)):
        stroke, first = np.uint64(runs.stroke[run]), runs.first[run]
        if first == starts[stroke]:
            last = starts[stroke + np.uint64(1)] - 1
            pointed = strokes.pointed if last == first + 1 else 0.0
            runs.weight[stroke] = area_correction(point, width, first, last, pointed, scale)
        left = top = np.inf
        right = bottom = -np.inf
        for i in range(np.uint64(first), np.uint64(runs.last[run] + 1)):
            x, y, reach = point[i, 0] * scale, point[i, 1] * scale, width[i] * scale / 2 + 1
            left, right = min(left, x - reach), max(right, x + reach)
            top, bottom = min(top, y - reach), max(bottom, y + reach)
        right += LANES  # Its last patch gives its color to whatever the next runs ink there.
        bounds[run, 2], bounds[run, 3] = 0, -1
        top, bottom = top - whole.top - margin, bottom - whole.top + margin
        if left < end and right > begin and top < whole.height and bottom > 0:
            bounds[run, 0], bounds[run, 1] = max(left - 1, begin), min(right + 1, end)
            bounds[run, 2] = max(top, 0.0) / BAND_HEIGHT
            bounds[run, 3] = min(bottom, whole.height - 1) / BAND_HEIGHT


@kernel
def _sort_into_bands(bounds: Integers, bands: int, start: int, stop: int) -> _Bands:
    """Sort some runs by counting."""
    table, listed = np.zeros((bands, 4), np.int64), 0
    for band in range(bands):
        table[band, _LEFT], table[band, _RIGHT] = 1 << 62, -1 << 62
    for run in range(np.uint64(start), np.uint64(stop)):
        for band in range(np.uint64(bounds[run, 2]), np.uint64(bounds[run, 3] + 1)):
            table[band, _STOP] += 1
            table[band, _LEFT] = min(table[band, _LEFT], bounds[run, 0])
            table[band, _RIGHT] = max(table[band, _RIGHT], bounds[run, 1] + 1)
    for band in range(bands):
        table[band, _START], table[band, _STOP], listed = (
            listed,
            listed,
            listed + table[band, _STOP],
        )
    members = np.empty(listed, np.int32)
    for run in range(np.uint64(start), np.uint64(stop)):
        for band in range(np.uint64(bounds[run, 2]), np.uint64(bounds[run, 3] + 1)):
            members[np.uint64(table[band, _STOP])] = run
            table[band, _STOP] += 1
    return members, table
