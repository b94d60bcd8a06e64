"""A tile's segments, a batch at a time.

A batch is worked out, then cut into pieces, and then inked. Were each segment taken through all
three, the CPU would learn too late how long each loop is, and would mostly wait.
"""

from typing import Any, NamedTuple

import numpy as np

from irongall.core.marks import Strokes
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline
from irongall.kernels.lanes import prefetch
from irongall.paint.ink import coverage
from irongall.paint.tiles import RUN_SEGMENTS, Runs, Tile

_LEAST_SEGMENTS = 96  # In any batch but the last.
BATCH_ROOM = _LEAST_SEGMENTS + RUN_SEGMENTS

Color = tuple[float, float, float]
Choice = bool | None  # None for no, which numba compiles by itself and without the test.


class Batch(NamedTuple):
    """Some segments. Their two tables are those of `coverage`."""

    table: Floats  # in double precision
    single: Floats  # in single
    owners: Integers  # (segments, 2) the stroke, and the vertex that it starts from


@inline
def empty_batch() -> Batch:
    return Batch(
        np.zeros((coverage.ROWS, BATCH_ROOM)),
        np.empty((coverage.SINGLE_ROWS, BATCH_ROOM), np.float32),
        np.empty((BATCH_ROOM, 2), np.int64),
    )


@inline
def take_batch(
    batch: Batch, strokes: Strokes, runs: Runs, chosen: Integers, taken: int, tile: Tile
) -> tuple[int, int]:
    """Work out the next segments that come near the tile's rows.

    Returns how many runs have now been taken, and how many segments these are.
    """
    table, single, owners = batch
    top, bottom = (tile.top - 1) / tile.scale, (tile.top + tile.height + 1) / tile.scale
    point, width, count = strokes.point, strokes.width, 0
    while taken < len(chosen) and count < _LEAST_SEGMENTS:
        fetch_ahead(strokes, runs, chosen, taken)
        run = np.uint64(chosen[taken])
        stroke = np.uint64(runs.stroke[run])
        for vertex in range(runs.first[run], runs.last[run]):
            i, j = np.uint64(vertex), np.uint64(vertex + 1)
            coverage.note_segment(table, count, strokes, vertex, runs.weight[stroke])
            owners[np.uint64(count), 0], owners[np.uint64(count), 1] = stroke, vertex
            y, next_y, radius = point[i, 1], point[j, 1], max(width[i], width[j]) / 2
            count += (max(y, next_y) + radius > top) & (min(y, next_y) - radius < bottom)
        taken += 1
    coverage.work_out(table, single, count, tile.scale)
    return taken, count


@inline
def fetch_ahead(strokes: Strokes, runs: Runs, chosen: Integers, taken: int) -> None:
    """A tile's runs lie scattered in memory, so ask for those that will soon be wanted."""
    later, sooner = (
        chosen[min(taken + 16, len(chosen) - 1)],
        chosen[min(taken + 8, len(chosen) - 1)],
    )
    prefetch(runs.first, (later,))
    prefetch(runs.last, (later,))
    prefetch(runs.stroke, (later,))
    prefetch(runs.weight, (runs.stroke[sooner],))
    prefetch(strokes.starts, (runs.stroke[sooner],))
    first, last = runs.first[sooner], runs.last[sooner]
    for vertex in (first, (first + last) // 2, last):
        prefetch(strokes.point, (vertex, 0))
        prefetch(strokes.color, (vertex * (len(strokes.color) > 1), 0))
        prefetch(strokes.width, (vertex,))
        prefetch(strokes.opacity, (vertex,))


@inline
def color_of(color: Floats, vertex: Any) -> Color:
    """That of the segment from a vertex."""
    varies = np.uint64(len(color) > 1)
    i = np.uint64(vertex) * varies
    j = i + varies
    half = np.float32(0.5)
    return (
        (color[i, 0] + color[j, 0]) * half,
        (color[i, 1] + color[j, 1]) * half,
        (color[i, 2] + color[j, 2]) * half,
    )
