"""Sorts a picture's lines among a few pens."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from irongall.core import color
from irongall.core.marks import Clipped, Field, Mark, Outline, Shape, Strokes
from irongall.core.page import Box
from irongall.kernels.arrays import Floats, Integers
from irongall.paint.plotting.routes import Polylines, clipped, ordered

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
            pens[ink] = ordered(lines, pen_width / 4)
    return pens


def has_maps(marks: Sequence[Mark]) -> bool:
    """Whether there is a field other than the paper, which no pen can draw."""
    is_map = (isinstance(mark, Field) and not mark.is_opaque for mark in marks)
    return any(is_map) or any(has_maps(mark.marks) for mark in marks if isinstance(mark, Clipped))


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
