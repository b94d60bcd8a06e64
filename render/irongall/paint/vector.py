"""Marks as paths, with fields and media left as pixels. Everything is made as it is asked for."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from irongall.core.marks import Clipped, Field, Mark, Printed, Shape, Strokes
from irongall.core.page import Box, Size
from irongall.core.paths import GRID, Drawn, FilledPath, Group, InkPaths, Picture
from irongall.paint.outlining import pieces

PaintField = Callable[[Field | Printed, Box], Picture]
"""Paints a field, or a sheet printed in a medium, within a window of whole pixels."""


def as_paths(marks: Iterable[Mark], size: Size, window: Box, paint: PaintField) -> Iterator[Drawn]:
    """Turn marks into paths, for a window of whole pixels on a page of some size."""
    scale = min(size)
    for mark in marks:
        if isinstance(mark, Strokes):
            yield InkPaths(pieces(mark, Box(*(side / scale for side in window))), mark.overprints)
        elif isinstance(mark, Shape):
            yield filled_path(mark)
        elif isinstance(mark, Clipped):
            box = Box(*(round(side * scale) for side in mark.box))
            if inside := box.overlap(window):
                yield Group(inside, as_paths(mark.marks, size, inside, paint))
        else:
            yield paint(mark, window)


def filled_path(shape: Shape) -> FilledPath:
    color = int.from_bytes(np.rint(255 * shape.color).astype(np.uint8).tobytes())
    points = np.rint(shape.outline.point * GRID).clip(-2e9, 2e9).astype(np.int64)
    alpha = round(255 * shape.opacity)
    return FilledPath(color, alpha, shape.outline.verbs, tuple(points.ravel().tolist()))
