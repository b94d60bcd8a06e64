"""Marks as paths, with only the fields left as pixels. Everything is made as it is asked for."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from irongall.core.arrays import Bytes
from irongall.core.marks import Clipped, Field, Mark, Shape, Strokes
from irongall.core.page import Box, Size
from irongall.core.paths import GRID, Drawn, Figure, Group, Ink, Picture
from irongall.paint.outlining import pieces
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.raster import Raster

Stream = Callable[[Callable[[int], Bytes], Sequence[int]], Iterator[Bytes]]
"""Runs a task for each band, and gives the results in order."""


def as_paths(marks: Iterable[Mark], size: Size, window: Box, stream: Stream) -> Iterator[Drawn]:
    """For a window of whole pixels on a page of some size."""
    scale = min(size)
    for mark in marks:
        if isinstance(mark, Strokes):
            yield Ink(pieces(mark, Box(*(side / scale for side in window))), mark.overprints)
        elif isinstance(mark, Shape):
            yield _figure(mark)
        elif isinstance(mark, Clipped):
            box = Box(*(round(side * scale) for side in mark.box))
            if inside := box.overlap(window):
                yield Group(inside, as_paths(mark.marks, size, inside, stream))
        else:
            yield _picture(mark, size, window, stream)


def _figure(shape: Shape) -> Figure:
    color = int.from_bytes(np.rint(255 * shape.color).astype(np.uint8).tobytes())
    points = np.rint(shape.outline.point * GRID).clip(-2e9, 2e9).astype(np.int64)
    alpha = round(255 * shape.opacity)
    return Figure(color, alpha, shape.outline.verbs, tuple(points.ravel().tolist()))


def _picture(field: Field, size: Size, window: Box, stream: Stream) -> Picture:
    raster, convert = Raster([field], size, window=window), to_rgb if field.is_opaque else to_rgba

    def bands() -> Iterator[Bytes]:
        return stream(lambda band: convert(raster.band(band)), raster.bands)

    return Picture(window, bands, has_alpha=not field.is_opaque)
