"""A map computed in large areas, from which tiles are cut. A GPU is wasted on a thin band."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from irongall.core.cache import SharedCache
from irongall.kernels.arrays import Array, Floats

Grid = Callable[[Array, Array], Floats]
"""The (rows, columns, 4) colors of pixels with some consecutive numbers."""

KEPT = 8  # Areas, which is two rows of them across the widest poster.
_PIXELS, _WIDEST = 2_400_000, 32_768  # A whole frame at 1080p is one area.


class Areas(NamedTuple):
    """Equal rectangles that tile the plane from one pixel."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def covering(cls, left: int, top: int, width: int, height: int) -> "Areas":
        """As few as cover a rectangle of pixels."""
        across = _even_share(width, _WIDEST)
        return cls(left, top, across, _even_share(height, _PIXELS // across))

    def cut(
        self, grid: Grid, columns: Array, rows: Array, cache: SharedCache, name: Hashable
    ) -> Floats:
        """What `grid` gives for some pixels. The cache keeps its areas under a name."""
        (first, x), (top, y) = (
            divmod(int(columns[0]) - self.left, self.width),
            divmod(int(rows[0]) - self.top, self.height),
        )
        across = range(first, first + (x + len(columns) - 1) // self.width + 1)
        down = range(top, top + (y + len(rows) - 1) // self.height + 1)

        def area(key: tuple[Hashable, int, int]) -> Floats:
            left, top = self.left + key[1] * self.width, self.top + key[2] * self.height
            return grid(left + np.arange(self.width), top + np.arange(self.height))

        found = iter(cache.get_all([(name, i, j) for j in down for i in across], area))
        pieces = [
            [
                next(found)[
                    _span(y, len(rows), j, self.height), _span(x, len(columns), i, self.width)
                ]
                for i in range(len(across))
            ]
            for j in range(len(down))
        ]
        return np.vstack([np.hstack(row) for row in pieces])


def _even_share(length: int, most: int) -> int:
    """The length of the fewest equal parts that are none too long."""
    return -(-length // -(-length // most))


def _span(start: int, length: int, area: int, side: int) -> slice:
    """The part of a stretch of pixels that lies in one of the areas that it crosses."""
    return slice(max(start - area * side, 0), start + length - area * side)
