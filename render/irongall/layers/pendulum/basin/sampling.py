"""Colors on a grid of pixels, with extra samples only where one would not do."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.layers.pendulum.basin.looks import Look
from irongall.layers.pendulum.basin.sampler import BasinMap

_ROUGH = 0.04  # A bend in the tone from pixel to pixel that one sample cannot stand for.
_ON_THE_LINE = -2
_PROBES = np.array([[0, 1], [-0.866, -0.5], [0.866, -0.5]])
_FIRST_ROUND = 4
_SAMPLES_AT_ONCE, _SAMPLES_FOR_A_GPU = 1 << 18, 1 << 21


def _offsets() -> Floats:
    """64 places in a pixel. The first 4, 16 or 64 each fill it evenly, by row and column too."""
    number = np.arange(64)
    x = y = np.zeros_like(number)
    directions = ((32, 32), (16, 48), (8, 40), (4, 60), (2, 34), (1, 51))  # Sobol's.
    for bit, (across, down) in enumerate(directions):
        x, y = x ^ (number >> bit & 1) * across, y ^ (number >> bit & 1) * down
    return (np.stack([x ^ 9, y ^ 22], axis=1) + 0.5) / len(number) - 0.5


_OFFSETS = _offsets()


@dataclass(frozen=True)
class BasinShader:
    """Colors the pixels of a basin map in one look."""

    basins: BasinMap
    look: Look
    samples: int  # the most for one pixel
    precise: bool

    @property
    def wants_large_batches(self) -> bool:
        return self.basins.wants_large_batches(precise=self.precise)

    def grid(
        self, columns: Array, rows: Array, pixel: float, to_world: Callable[[Floats], Floats]
    ) -> Floats:
        """(rows, columns, 4) colors of pixels given by consecutive numbers.

        A pixel's color depends only on its number, so neighbouring grids meet without seams.
        """
        is_coarse = self.samples == 1
        apron = 0 if is_coarse else 1 + math.ceil(self.look.keyline / pixel)
        x, y = (np.arange(each[0] - apron, each[-1] + apron + 1) + 0.5 for each in (columns, rows))
        centers = np.stack(np.meshgrid(x, y), axis=-1)
        basin, tone, colors = self._sample(centers, pixel, to_world, outlined=is_coarse)
        if is_coarse:
            return colors

        unsure = np.nonzero(_widened(_is_rough(basin, tone), apron - 1))
        inner = (slice(apron, -apron),) * 2
        colors, centers, basin = colors[inner].copy(), centers[inner], basin[inner]
        chunk = (
            _SAMPLES_FOR_A_GPU if self.wants_large_batches else _SAMPLES_AT_ONCE
        ) // self.samples
        for start in range(0, len(unsure[0]), chunk):
            some = tuple(each[start : start + chunk] for each in unsure)
            colors[some] = self._refine(centers[some], basin[some], pixel, to_world)
        return colors

    def _refine(
        self, centers: Floats, basin: Array, pixel: float, to_world: Callable[[Floats], Floats]
    ) -> Floats:
        """Each pixel's mean color from a few samples, or from all if those few disagree."""
        first = min(_FIRST_ROUND, self.samples)
        found, tone, colors = self._sample(centers[:, None] + _OFFSETS[:first], pixel, to_world)
        total = colors.sum(axis=1)
        mixed = (found != basin[:, None]).any(axis=1) | (np.ptp(tone, axis=1) > 2 * _ROUGH)
        rest = centers[mixed, None] + _OFFSETS[first : self.samples]
        total[mixed] += self._sample(rest, pixel, to_world)[2].sum(axis=1)
        return total / np.where(mixed, self.samples, first)[:, None]

    def _sample(
        self,
        places: Floats,
        pixel: float,
        to_world: Callable[[Floats], Floats],
        *,
        outlined: bool = True,
    ) -> tuple[Array, Floats, Floats]:
        shape, point = places.shape[:-1], places.reshape(-1, 2) * pixel
        basin, settle_time = self.basins(to_world(point), precise=self.precise)
        tone = self.look.tone(self.basins.lateness(settle_time))
        colors = self.look.colors(basin, tone, point, pixel)
        if outlined and self.look.keyline:  # A point is on the line if another basin is close by.
            for probe in _PROBES * self.look.keyline:
                off = np.flatnonzero(basin != _ON_THE_LINE)
                beside, _ = self.basins(to_world(point[off] + probe), precise=self.precise)
                basin[off[beside != basin[off]]] = _ON_THE_LINE
            colors[basin == _ON_THE_LINE] = self.look.keyline_color()
        return basin.reshape(shape), tone.reshape(shape), colors.reshape(*shape, 4)


def _widened(mask: Array, reach: int) -> Array:
    """A mask that is true wherever this one is within reach, less that many pixels at each edge."""
    for axis in range(2):
        mask = np.lib.stride_tricks.sliding_window_view(mask, 2 * reach + 1, axis).max(axis=-1)
    return mask


def _is_rough(basin: Array, tone: Floats) -> Array:
    """For each inner pixel: whether a neighbour is in another basin, or the tone bends."""
    height, width = basin.shape

    def shifted(values: Array, down: int, across: int) -> Array:
        return values[1 + down : height - 1 + down, 1 + across : width - 1 + across]

    rough = np.zeros((height - 2, width - 2), bool)
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        for side in (1, -1):
            rough |= shifted(basin, side * down, side * across) != shifted(basin, 0, 0)
        bend = shifted(tone, down, across) + shifted(tone, -down, -across) - 2 * shifted(tone, 0, 0)
        rough |= np.abs(bend) > _ROUGH
    return rough
