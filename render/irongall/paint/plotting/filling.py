"""Width and area, made of a pen's lines: passes side by side, rings, and hatching."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from irongall.core import color
from irongall.core.marks import Field
from irongall.core.page import Box
from irongall.kernels.arrays import Bytes, Floats, Integers
from irongall.kernels.workers import Workers
from irongall.paint.plotting.lines import Gaps, Lines
from irongall.paint.separating.ink_set import InkSet

SPACING = 0.85  # Pen widths from one pass to the next, which overlap a little.
_LEAST_OFFSET = 0.2  # Pen widths. A pass that would add less than this to a side is left out.
_MOST_PASSES = 40  # On each side.
_CIRCLE = np.stack([f(np.linspace(0, 2 * np.pi, 33)) for f in (np.cos, np.sin)], axis=1)
_ANGLES = (45, 135, 15, 105, 75, 165, 0, 90)  # Degrees, of each pen's hatching.
# A map's lines are two pen widths apart at most, and each needs one of these amounts of its ink.
_THRESHOLDS = (np.array([0, 4, 2, 6, 1, 5, 3, 7]) + 0.6) / 8
_MOST_SAMPLES, _ROWS_AT_ONCE, _SHORTEST = 2_000_000, 32, 3.0


def side_passes(lines: Lines, width: Floats, pen: float) -> Iterator[Lines]:
    """The lines to draw beside some, so that each vertex gets its width."""
    reach = (width - pen) / 2  # of the outermost pass
    for number in range(_MOST_PASSES):
        excess = reach - (number * SPACING + _LEAST_OFFSET) * pen
        is_wide = np.maximum.reduceat(excess, lines.starts[:-1]) > 0 if len(excess) else excess > 0
        if not is_wide.any():
            return
        are_kept = np.repeat(is_wide, np.diff(lines.starts))
        lines, reach, excess = lines.only(is_wide), reach[are_kept], excess[are_kept]
        offset = reach.clip(0, (number + 1) * SPACING * pen)[:, None] * _normals(lines)
        gaps = _where_negative(lines.segments, excess)
        for side in (1, -1):
            yield lines._replace(point=lines.point + side * offset).without(gaps)


def rings(
    center: Floats, diameter: Floats, pen: float, *, is_filled: bool
) -> tuple[Floats, Integers]:
    """(rings, vertices, 2) circles that draw some discs, and the disc that each belongs to."""
    radius = (diameter - pen) / 2
    counts = (
        np.ceil(radius / (SPACING * pen) + 0.3).astype(int)
        if is_filled
        else np.ones(len(radius), int)
    )
    disc = np.repeat(np.arange(len(radius)), counts)
    inward = np.arange(len(disc)) - np.repeat(np.cumsum(counts) - counts, counts)
    radii = np.maximum(radius[disc] - inward * SPACING * pen, 0.0)
    return center[disc, None] + radii[:, None, None] * _CIRCLE, disc


def hatched(polygon: Any, tone: float, pen: float, number: int) -> list[Floats]:
    """Lines that fill a polygon to a tone from 0 to 1, at the angle of the pen of that number."""
    inner = polygon.buffer(-pen / 2)
    if inner.is_empty:
        return []
    left, top, right, bottom = inner.bounds
    ends = _ruling(Box(left, top, right - left, bottom - top), SPACING * pen / tone, number)[0]
    parts = shapely.get_parts(shapely.intersection(shapely.linestrings(ends), inner))
    return [shapely.get_coordinates(part) for part in parts[shapely.length(parts) > pen / 2]]


def hatched_map(
    field: Field, box: Box, inks: InkSet, pen: float, height: int, workers: Workers
) -> Iterator[Lines]:
    """A field as straight lines for each pen, of which more are drawn where it needs more ink."""
    cell = max(pen, math.sqrt(box.width * box.height / _MOST_SAMPLES))
    amounts, corner = _amounts(field, box, inks, cell, workers)
    for number in range(len(inks)):
        ends, index = _ruling(box, 2 * pen, number)
        steps = (
            np.linspace(0, 1, math.ceil(math.dist(*ends[0]) / cell) + 1)[:, None]
            if len(ends)
            else ends
        )
        runs = []
        for (start, end), threshold in zip(ends, _THRESHOLDS[index % 8], strict=True):
            along = start + steps * (end - start)
            column, row = (
                ((along - corner) / cell).astype(int).clip(0, np.array(amounts.shape[1::-1]) - 1).T
            )
            is_inked = amounts[row, column, number] > 255 * threshold
            edges = np.flatnonzero(np.diff(is_inked, prepend=False, append=False)).reshape(
                -1, 2
            ) - (0, 1)
            runs.append(along[edges[np.diff(edges)[:, 0] * cell >= _SHORTEST * pen]])
        yield Lines.of(np.concatenate([np.empty((0, 2, 2)), *runs]), number, height)


def _amounts(
    field: Field, box: Box, inks: InkSet, cell: float, workers: Workers
) -> tuple[Bytes, Floats]:
    """(rows, columns, inks) levels on a grid of cells that covers a box, and the grid's corner."""
    field = (field.coarse() or field).unhatched()
    corner = np.floor(np.array(box[:2]) / cell) * cell
    x, y = (
        corner[axis] + (np.arange(math.ceil(box[2 + axis] / cell) + 1) + 0.5) * cell
        for axis in (0, 1)
    )
    levels = np.empty((len(y), len(x), len(inks)), np.uint8)

    def sample(top: int, bottom: int) -> None:
        rgba = field.sample(x, y[top:bottom], cell).reshape(-1, 4)
        own = _tones(rgba[:, :3] / np.maximum(rgba[:, 3:], 1e-6), inks) * rgba[:, 3:]
        levels[top:bottom] = np.rint(255 * own).reshape(bottom - top, len(x), -1)

    workers.split(sample, len(y), _ROWS_AT_ONCE)
    return levels, corner


def _tones(srgb: Floats, inks: InkSet) -> Floats:
    """(n, inks) amounts. Lines do not mix, so a color is one pen. The strongest deepens it."""
    paper = color.to_oklab(inks.ground.paper)
    pens, own = (
        np.array([color.to_oklab(each) for each in inks.colors]) - paper,
        color.srgb_to_oklab(srgb) - paper,
    )
    lengths = np.linalg.norm(pens, axis=1) + 1e-9
    along = own @ pens.T / lengths
    pen, each, tones = along.argmax(axis=1), np.arange(len(own)), np.zeros(along.shape)
    beyond = along[each, pen] - lengths[pen]
    strongest = inks.strongest_first[0]
    tones[:, strongest] = (beyond / lengths[strongest]).clip(0, 1)
    tones[each, pen] = (along[each, pen] / lengths[pen]).clip(0, 1)
    return tones


def _ruling(box: Box, spacing: float, number: int) -> tuple[Floats, Integers]:
    """(lines, 2, 2) parallel lines that cover a box, and their numbers from the page's corner."""
    angle = math.radians(_ANGLES[number])
    along, across = (
        np.array([math.cos(angle), -math.sin(angle)]),
        np.array([math.sin(angle), math.cos(angle)]),
    )
    corners = np.array(box[:2]) + np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * box[2:]
    aside, ahead = corners @ across / spacing, corners @ along
    index = np.arange(math.ceil(aside.min()), math.floor(aside.max()) + 1)
    ends = np.array([ahead.min(), ahead.max()])[:, None] * along
    return index[:, None, None] * spacing * across + ends, index


def _normals(lines: Lines) -> Floats:
    """A unit vector across the line at each vertex, halfway between those of its two segments."""
    segments, heading = lines.segments, np.zeros_like(lines.point)
    run = lines.point[segments + 1] - lines.point[segments]
    run /= np.maximum(np.hypot(*run.T), 1e-30)[:, None]
    heading[segments] += run
    heading[segments + 1] += run
    return heading[:, ::-1] * (-1, 1) / np.maximum(np.hypot(*heading.T), 1e-9)[:, None]


def _where_negative(segments: Integers, values: Floats) -> Gaps:
    """The stretches along which a value at the vertices, taken to run straight, is below 0."""
    segments = segments[(values[segments] < 0) | (values[segments + 1] < 0)]
    start, end = values[segments], values[segments + 1]
    crossing = start / np.where(start == end, 1, start - end)
    return Gaps(segments, np.where(start < 0, 0, crossing), np.where(end < 0, 1, crossing))
