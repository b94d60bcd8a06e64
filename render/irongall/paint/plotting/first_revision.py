"""Plots as the first release drew them, so that a stored one can be made again and verified.

It has a pen for each cluster of colors, and draws lines that are hidden or doubled.
"""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from irongall.core import color
from irongall.core.marks import Clipped, Mark, Outline, Shape, Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.paint.plotting.routes import Polylines, ordered

_ALIKE = 0.13  # In OKLab. Inks nearer than this share a pen.
_FAINTEST = 0.05  # A stroke that never hides this much is left out.
_CHORDS = 6  # For each curve of a letter.
_CIRCLE = np.stack([f(np.linspace(0, 2 * np.pi, 13)) for f in (np.cos, np.sin)], axis=1)


class _Batch(NamedTuple):
    lines: Polylines
    lab: Floats  # (lines, 3)
    clip: Box


def plot(
    marks: Iterable[Mark], page: Box, paper: str, pen_width: float
) -> dict[str, Iterator[Floats]]:
    """The lines to draw with each pen, by its color, lightest first. Lengths are in page units."""
    batches = list(_batches(marks, page, pen_width))
    inks = _inks(np.vstack([np.empty((0, 3)), *(batch.lab for batch in batches)]), paper)
    pens: dict[str, Iterator[Floats]] = {}
    nearest = [_nearest(batch.lab, inks) for batch in batches]
    for pen in sorted(range(1, len(inks)), key=lambda pen: -inks[pen, 0]):
        parts = [
            clipped(batch.lines, found == pen, batch.clip)
            for batch, found in zip(batches, nearest, strict=True)
        ]
        lines = Polylines.joining(parts)
        if len(lines.point):
            ink = color.from_rgb(color.from_oklab(inks[pen : pen + 1]))
            pens[ink] = ordered(lines, pen_width / 4, is_shortened=False)
    return pens


def _batches(marks: Iterable[Mark], clip: Box, pen_width: float) -> Iterator[_Batch]:
    for mark in marks:
        if isinstance(mark, Clipped) and (inside := mark.box.overlap(clip)):
            yield from _batches(mark.marks, inside, pen_width)
        elif isinstance(mark, Shape) and mark.opacity > _FAINTEST:
            lines = _flattened(mark.outline)
            colors = np.tile(mark.color, (len(lines.starts) - 1, 1))
            yield _Batch(lines, color.srgb_to_oklab(colors), clip)
        elif isinstance(mark, Strokes) and len(mark.point):
            yield from _stroke_batches(mark, clip, pen_width)


def _stroke_batches(strokes: Strokes, clip: Box, pen_width: float) -> Iterator[_Batch]:
    """Polylines as they are, and dots that are wider than the pen as circles."""
    first, lengths = strokes.starts[:-1], np.diff(strokes.starts)
    colors = np.broadcast_to(strokes.color, (len(strokes.point), 3))
    lab = color.srgb_to_oklab(np.add.reduceat(colors, first, dtype=float) / lengths[:, None])
    width = np.maximum.reduceat(strokes.width, first)
    shows = (np.maximum.reduceat(strokes.opacity, first) > _FAINTEST) & (width > pen_width / 50)
    is_dot = (lengths == 2) & (strokes.point[first] == strokes.point[first + 1]).all(axis=1)
    is_disc = shows & is_dot & (width > 1.5 * pen_width)
    is_line = shows & ~is_disc
    starts = np.concatenate([[0], np.cumsum(lengths[is_line])])
    yield _Batch(Polylines(starts, strokes.point[np.repeat(is_line, lengths)]), lab[is_line], clip)
    radius = (width[is_disc] - pen_width) / 2
    rings = strokes.point[first[is_disc], None] + radius[:, None, None] * _CIRCLE
    circles = Polylines(len(_CIRCLE) * np.arange(len(rings) + 1), rings.reshape(-1, 2))
    yield _Batch(circles, lab[is_disc], clip)


def _flattened(outline: Outline) -> Polylines:
    closed = [np.vstack([each, each[:1]]) for each in outline.polygons(_CHORDS)]
    return Polylines(np.cumsum([0, *map(len, closed)]), np.vstack(closed))


def _inks(lab: Floats, paper: str) -> Floats:
    """The paper's color, and then each ink that is unlike those before it, the commonest first."""
    bins = np.rint(lab * 50) @ [1e6, 1e3, 1]
    _, firsts, counts = np.unique(bins, return_index=True, return_counts=True)
    inks = [color.to_oklab(paper)]
    for ink in lab[firsts[np.argsort(-counts, kind="stable")]]:
        if np.linalg.norm(np.array(inks) - ink, axis=1).min() > _ALIKE:
            inks.append(ink)
    return np.array(inks)


def _nearest(lab: Floats, inks: Floats) -> Integers:
    return np.stack([np.linalg.norm(lab - ink, axis=1) for ink in inks]).argmin(axis=0)


def clipped(lines: Polylines, chosen: Array, box: Box) -> Polylines:
    """The parts of the chosen lines that lie in a box."""
    low = np.array(box[:2], float)
    starts, point = lines.starts.astype(np.int64), np.array(lines.point, float)
    return _clip(starts, point, chosen, low, low + box[2:])


@kernel
def _clip(starts: Integers, point: Floats, chosen: Array, low: Floats, high: Floats) -> Polylines:
    """Clip the chosen lines to a box by Liang and Barsky's method, a segment at a time."""
    kept, cuts = np.empty((2 * len(point), 2)), np.empty(len(point) + 1, np.int64)
    used = count = 0
    for line in np.flatnonzero(chosen):
        is_down = False
        for i in range(starts[line], starts[line + 1] - 1):
            enters, leaves = _inside(point, i, low, high)
            if enters <= leaves:
                if not is_down:
                    cuts[count], count = used, count + 1
                for share in (enters, leaves):
                    if share == leaves or not is_down:
                        for axis in range(2):
                            run = point[i + 1, axis] - point[i, axis]
                            kept[used, axis] = point[i, axis] + share * run
                        used += 1
            is_down = enters <= leaves == 1
    cuts[count] = used
    return Polylines(cuts[: count + 1], kept[:used])


@inline
def _inside(point: Floats, i: int, low: Floats, high: Floats) -> tuple[float, float]:
    """The shares of a segment between which it lies in a box."""
    enters, leaves = 0.0, 1.0
    for axis in range(2):
        start, run = point[i, axis], point[i + 1, axis] - point[i, axis]
        if not math.isfinite(run):
            return 1.0, 0.0
        if run:
            one, other = (low[axis] - start) / run, (high[axis] - start) / run
            enters, leaves = max(enters, min(one, other)), min(leaves, max(one, other))
        elif not low[axis] <= start <= high[axis]:
            return 1.0, 0.0
    return enters, leaves
