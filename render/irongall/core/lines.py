"""Drawn lines, as users' code reads and changes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from irongall.core.checks import ColorLike
from irongall.core.marks import Strokes, checked_strokes, strokes
from irongall.kernels.arrays import Array, Floats, Integers

_NONE = strokes(np.zeros(1, int), np.empty((0, 2)), 0, 0)


@dataclass(frozen=True, eq=False, repr=False)
class Lines:
    """Polylines in page units. `lines[i]` is the (n, 2) points of one, and `len` counts them.

    The arrays hold the points of all, end to end, and cannot be written to.
    """

    _strokes: Strokes = field(default=_NONE)

    @property
    def starts(self) -> Integers:
        """Line i has the points from starts[i] up to starts[i + 1]."""
        return _read_only(self._strokes.starts)

    @property
    def point(self) -> Floats:
        return _read_only(self._strokes.point)

    @property
    def width(self) -> Floats:
        return _read_only(self._strokes.width)

    @property
    def opacity(self) -> Floats:
        return _read_only(self._strokes.opacity.clip(0, 1))

    @property
    def color(self) -> Floats:
        """The (points, 3) sRGB colors."""
        return np.broadcast_to(self._strokes.color.clip(0, 1), (len(self.point), 3))

    def per_point(self, values: ArrayLike) -> Array:
        """Values that are given for each line, repeated for each of its points."""
        if np.shape(values)[:1] != (len(self),):
            problem = f"per_point needs a value for each of the {len(self)} lines"
            raise ValueError(f"{problem}, but their shape is {np.shape(values)}.")
        return np.repeat(values, np.diff(self.starts), axis=0)

    def changed(
        self,
        *,
        point: ArrayLike | None = None,
        width: ArrayLike | None = None,
        opacity: ArrayLike | None = None,
        color: ColorLike | None = None,
    ) -> "Lines":
        """The same lines with other values, given once or for each point. Raises ValueError."""
        own = self._strokes
        if point is not None and np.shape(point) != own.point.shape:
            problem = f"point must keep its shape, {own.point.shape}, and not be {np.shape(point)}"
            raise ValueError(f"{problem}. For other lines, use plugin.polylines.")
        made = checked_strokes(
            own.starts,
            own.point if point is None else point,
            own.width if width is None else width,
            self.opacity if opacity is None else opacity,
            own.color.clip(0, 1) if color is None else color,
        )
        return Lines(made._replace(pointed=own.pointed, overprints=own.overprints))

    def __len__(self) -> int:
        return len(self._strokes.starts) - 1

    def __getitem__(self, index: int) -> Floats:
        if not isinstance(index, int | np.integer):
            cure = "For several, take them from list(lines)."
            raise TypeError(f"lines[i] needs one whole number, and not {index!r:.40}. {cure}")
        index = range(len(self))[index]
        return self.point[self.starts[index] : self.starts[index + 1]]

    def __iter__(self) -> Iterator[Floats]:
        point = self.point
        return (point[start:stop] for start, stop in pairwise(self.starts.tolist()))

    def __repr__(self) -> str:
        return f"<{len(self):,} lines through {len(self.point):,} points>"


def as_strokes(lines: Lines) -> Strokes:
    return lines._strokes


def joined(marks: Sequence[Strokes]) -> Lines:
    """The lines of several marks, one after another."""
    if len(marks) < 2:
        return Lines(*marks)
    parts = [Lines(each) for each in marks]
    lengths = np.concatenate([np.diff(each.starts) for each in parts])
    point, width, opacity, color = (
        np.concatenate([getattr(each, name) for each in parts])
        for name in ("point", "width", "opacity", "color")
    )
    return Lines(strokes(np.cumsum([0, *lengths]), point, width, opacity, color))


def _read_only(array: Array) -> Array:
    return np.broadcast_to(array, array.shape)
