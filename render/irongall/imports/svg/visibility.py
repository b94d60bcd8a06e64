"""Which parts of an SVG's outlines show, found by painting it and looking across each line."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import cairo
import numpy as np
import shapely

from irongall.core.page import Box
from irongall.imports.svg import outlines, units
from irongall.imports.svg.context import OPAQUE, Painted
from irongall.imports.svg.outlines import Region
from irongall.imports.svg.styles import Rgba
from irongall.kernels.arrays import Array, Floats

# In pixels of the picture that is painted.
_SIDE, _MARGIN = 1600, 8
_BESIDE = 1.5  # How far from an edge its two sides are compared.
_AROUND = _BESIDE * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])
_THINNEST = 2.0  # A finer line is painted so wide, since a plotter's hairline is meant to be seen.
_SHORTEST = 5.0  # A shorter piece of a line is only where another crosses it.
_FINEST_DASHES = 16.0  # A pattern of dashes that is shorter is drawn as a whole line.

_LEAST_CONTRAST = 6  # Levels of 255.
_SAME_INK = 40
_MOST_SAMPLES = 2_000_000
_BACKGROUND = 0.995  # The share of the page that a background covers.
_CAPS = {"round": cairo.LINE_CAP_ROUND, "square": cairo.LINE_CAP_SQUARE}


class _Shape(NamedTuple):
    """A painted shape in pixels."""

    painted: Painted
    on_page: list[Floats]  # its lines in the page's own coordinates
    lines: list[Floats]
    stroked: list[Floats]  # the same, cut into any dashes
    width: float
    clip: Region
    is_background: bool = False


Within = Callable[[Floats], Array]
"""Says which of (n, 2) points lie in some area."""


class _Samples(NamedTuple):
    """Points along a polyline, about a pixel apart."""

    point: Floats
    normal: Floats
    along: Floats  # the distance from its start
    is_vertex: Array

    def aside(self, distance: float) -> Floats:
        return self.point + distance * self.normal


class Picture:
    """Shapes in pixels, ready to be asked which of their lines show."""

    def __init__(self, shapes: Sequence[Painted], page: Box | None) -> None:
        chords = outlines.chords_for(each.segments for each in shapes)
        flat = [outlines.polylines(each.segments, each.matrix, chords) for each in shapes]
        window = outlines.bounds([line for lines in flat for line in lines])
        window = window.outset(max(window[2:]) / 50 or 1.0)
        window = (page and window.overlap(page)) or page or window
        scale = _SIDE / max(window[2:])
        x, y = (_MARGIN - scale * each for each in window[:2])
        self._matrix = units.affine(scale, 0, 0, scale, x, y)
        self._to_page = units.affine(1 / scale, 0, 0, 1 / scale, -x / scale, -y / scale)
        self._size = [round(scale * side) + 2 * _MARGIN for side in window[2:]]
        self._frame = shapely.box(0, 0, *self._size)
        self._page = page and outlines.box_region(page, self._matrix)
        self._shapes = [self._in_pixels(*each) for each in zip(shapes, flat, strict=True)]
        whole = (line for each in self._shapes for line in self._near_frame(each.lines))
        self._step = max(sum(_along(line)[-1] for line in whole) / _MOST_SAMPLES, 1.0)
        self._has_background = any(each.is_background for each in self._shapes)
        self._topmost = self._paint_order()

    def visible_lines(self, ground: float | None) -> list[Floats]:
        """The lines that show on a gray from 0 to 1; or given None, all that are not cut off."""
        paintings = (
            None if ground is None else [self._paint(ground, each) for each in (True, False)]
        )
        found: list[Floats] = []
        for number, shape in enumerate(self._shapes, start=1):
            # A whole line keeps its own numbers, since a trip through pixels would round them.
            uncut = dict(zip(map(id, shape.lines), shape.on_page, strict=True))
            for line, reach, is_within in self._candidates(shape, all_edges=not paintings):
                samples = _sampled(line, self._step)
                shows = is_within(samples.point)
                if paintings:
                    stands_out = _has_contrast(paintings[0], samples, reach)
                    if reach > _BESIDE and shape.painted.stroke:
                        stands_out |= _has_own_ink(paintings, samples, shape.painted.stroke)
                    shows &= ~self._is_covered(samples, number)
                    shows &= _bridged(stands_out, samples, 4 * reach)
                if shows.all() and id(line) in uncut:
                    found.append(uncut[id(line)])
                else:
                    found += (
                        units.transformed(self._to_page, run) for run in _runs(samples, shows)
                    )
        return found

    def _in_pixels(self, painted: Painted, flat: list[Floats]) -> _Shape:
        lines = [units.transformed(self._matrix, line) for line in flat]
        matrix = self._matrix
        if painted.style.get("vector-effect") != "non-scaling-stroke":
            matrix = matrix @ painted.matrix
        stretch = float(np.sqrt(abs(np.linalg.det(matrix[:2, :2]))))
        stroked = self._near_frame(lines) if painted.stroke and stretch else []
        if stretch * sum(painted.dashes[1:]) > 2 * _FINEST_DASHES:
            offset, *lengths = (stretch * each for each in painted.dashes)
            stroked = [dash for line in stroked for dash in _dashed(line, offset, lengths)]
        clip, width = self._frame, max(stretch * painted.width, _THINNEST)
        if painted.clip is not None:
            moved = shapely.transform(painted.clip, lambda p: units.transformed(self._matrix, p))
            near = outlines.box_region(outlines.bounds(lines).outset(width + _MARGIN), np.eye(3))
            clip = shapely.make_valid(moved) & (clip & near)
        shape = _Shape(painted, flat, lines, stroked, width, clip)
        return shape._replace(is_background=self._is_background(shape))

    def _near_frame(self, lines: Sequence[Floats]) -> list[Floats]:
        """Lines without their parts that are far out of the picture, which could be any length."""
        kept = []
        for line in lines:
            if np.abs(line).max() < 8 * _SIDE:
                kept.append(line)
            else:
                part = shapely.clip_by_rect(shapely.LineString(line), -9, -9, 2 * _SIDE, 2 * _SIDE)
                kept += [shapely.get_coordinates(each) for each in shapely.get_parts(part)]
        return [line for line in kept if len(line)]

    def _candidates(
        self, shape: _Shape, *, all_edges: bool
    ) -> Iterator[tuple[Floats, float, Within]]:
        """Each line that a shape may show, how far to look to its side, and where it may lie."""
        clip = shapely.buffer(shape.clip, 0.5, quad_segs=1)
        shapely.prepare(clip)
        lines = shape.stroked
        if shape.painted.fill and (all_edges or not shape.is_background):
            # A fill closes its outline, and shows it between any dashes.
            lines = [outlines.closed(line) if len(line) > 2 else line for line in shape.lines]
            lines = self._near_frame(lines)
        reach = _BESIDE + (shape.width / 2 if shape.stroked else 0.0)
        yield from ((line, reach, partial(shapely.intersects_xy, clip)) for line in lines)
        around = outlines.box_region(outlines.bounds(shape.lines), np.eye(3))
        if shape.painted.fill and not shape.is_background and not clip.covers(around):
            yield from self._cut_edges(shape)

    def _cut_edges(self, shape: _Shape) -> Iterator[tuple[Floats, float, Within]]:
        """The edges that a clip, a mask or the page gives to a fill."""
        # Where there is a background, that ends with the page too.
        limit = self._page if self._page and self._has_background else self._frame
        filled = self._coverage(shape, limit)

        def is_well_within(points: Floats) -> Array:
            return np.all([_at(filled, points + each) for each in _AROUND], axis=0)

        yield from ((ring, _BESIDE, is_well_within) for ring in _rings(shape.clip))

    def _is_background(self, shape: _Shape) -> bool:
        if not (self._page and shape.painted.fill and shape.lines):
            return False
        least, box = _BACKGROUND * self._page.area, outlines.bounds(shape.lines)
        if min(box.width * box.height, shape.clip.area) < least:
            return False
        return bool(np.count_nonzero(self._coverage(shape, shape.clip)) >= least)

    def _coverage(self, shape: _Shape, clip: Region) -> Array:
        """The pixels within a clip that a shape's fill covers."""
        pixels, context = self._canvas()
        context.set_antialias(cairo.ANTIALIAS_NONE)
        _clip_to(context, clip)
        _fill(context, shape)
        return pixels

    def _paint(self, ground: float, with_strokes: bool) -> Array:
        """(height, width, 4) bytes of the picture on a gray."""
        pixels, context = self._canvas()
        context.set_source_rgb(ground, ground, ground)
        context.paint()
        for shape in self._shapes:
            painted = shape.painted
            _clip_to(context, shape.clip)
            if painted.fill:
                context.set_source_rgba(*painted.fill)
                _fill(context, shape)
            if painted.stroke and with_strokes:
                context.set_source_rgba(*painted.stroke)
                context.set_line_width(shape.width)
                context.set_line_cap(
                    _CAPS.get(painted.style["stroke-linecap"], cairo.LINE_CAP_BUTT)
                )
                _trace(context, shape.stroked)
                context.stroke()
        return pixels.view(np.uint8).reshape(*pixels.shape, 4)

    def _paint_order(self) -> Array:
        """For each pixel, the number from 1 of the last shape that can hide others there."""
        pixels, context = self._canvas()
        context.set_antialias(cairo.ANTIALIAS_NONE)
        for number, shape in enumerate(self._shapes, start=1):
            painted, before = shape.painted, self._shapes[number - 2].painted
            has_siblings = painted.groups == before.groups[: len(painted.groups)] and number > 1
            if painted.fill and painted.is_solid and (painted.fill[3] > OPAQUE or has_siblings):
                _clip_to(context, shape.clip)
                context.set_source_rgb(*(level / 255 for level in number.to_bytes(3)))
                _fill(context, shape)
        return pixels & 0xFFFFFF

    def _canvas(self) -> tuple[Array, cairo.Context[cairo.ImageSurface]]:
        pixels = np.zeros(self._size[::-1], np.uint32)
        surface = cairo.ImageSurface.create_for_data(pixels.data, cairo.FORMAT_ARGB32, *self._size)
        context = cairo.Context(surface)
        context.set_line_join(cairo.LINE_JOIN_ROUND)
        return pixels, context

    def _is_covered(self, samples: _Samples, number: int) -> Array:
        groups, covered = self._shapes[number - 1].painted.groups, np.ones(len(samples.point), bool)
        for side in (-1, 1):
            tops = _at(self._topmost, samples.aside(side * _BESIDE))
            above = {
                each: self._shapes[each - 1].painted for each in np.unique(tops[tops > number])
            }
            hiding = [n for n, each in above.items() if each.groups == groups[: len(each.groups)]]
            covered &= np.isin(tops, hiding)
        return covered


def _clip_to(context: cairo.Context[cairo.ImageSurface], region: Region) -> None:
    context.reset_clip()
    context.set_fill_rule(cairo.FILL_RULE_EVEN_ODD)
    _trace(context, _rings(region))
    context.clip()


def _fill(context: cairo.Context[cairo.ImageSurface], shape: _Shape) -> None:
    is_even_odd = shape.painted.style["fill-rule"] == "evenodd"
    context.set_fill_rule(cairo.FILL_RULE_EVEN_ODD if is_even_odd else cairo.FILL_RULE_WINDING)
    _trace(context, shape.lines)
    context.fill()


def _trace(context: cairo.Context[cairo.ImageSurface], lines: Sequence[Floats]) -> None:
    for line in lines:
        context.new_sub_path()
        for x, y in line.clip(-1e6, 1e6).tolist():  # cairo's fixed point wraps beyond that.
            context.line_to(x, y)


def _rings(region: Region) -> list[Floats]:
    parts = shapely.get_parts(shapely.get_parts(region))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(parts)]


def _along(line: Floats) -> Floats:
    return np.append(0.0, np.hypot(*np.diff(line, axis=0).T).cumsum())


def _dashed(line: Floats, offset: float, lengths: list[float]) -> Iterator[Floats]:
    along, period = _along(line), sum(lengths)
    pattern = np.cumsum([0.0, *lengths[:-1]]).reshape(-1, 2)
    for first in np.arange(-(offset % period), along[-1], period):
        for start, end in first + pattern:
            if end >= 0 and start < along[-1]:
                places = [start, *along[(along > start) & (along < end)], end]
                yield np.stack([np.interp(places, along, axis) for axis in line.T], axis=1)


def _sampled(line: Floats, step: float) -> _Samples:
    chord = np.diff(line, axis=0)
    length = np.hypot(*chord.T)
    if not length.any():  # A dot.
        return _Samples(line[:2], np.eye(2), np.zeros(2), np.ones(2, bool))
    start, chord, length = (each[length > 0] for each in (line[:-1], chord, length))
    counts = np.ceil(length / step).astype(int)
    segment = np.append(np.repeat(np.arange(len(counts)), counts), len(counts) - 1)
    share = (np.arange(len(segment)) - (counts.cumsum() - counts)[segment]) / counts[segment]
    normal = chord[:, ::-1] * (-1, 1) / length[:, None]
    along = (length.cumsum() - length)[segment] + share * length[segment]
    point = start[segment] + share[:, None] * chord[segment]
    return _Samples(point, normal[segment], along, share % 1 == 0)


def _at(pixels: Array, points: Floats) -> Array:
    x, y = points.clip(0, 2 * _SIDE).astype(int).T
    return pixels[np.minimum(y, len(pixels) - 1), np.minimum(x, pixels.shape[1] - 1)]


def _has_contrast(pixels: Array, samples: _Samples, reach: float) -> Array:
    across = np.array([_at(pixels, samples.aside(side * reach)) for side in (-1, 0, 1)])
    return np.ptp(across, axis=0).max(axis=1) >= _LEAST_CONTRAST


def _has_own_ink(paintings: Sequence[Array], samples: _Samples, ink: Rgba) -> Array:
    """Where a stroke's ink lies on another color, though strokes like it may crowd both sides.

    The paintings are with and without the strokes.
    """
    color, shows = 255 * np.array(ink[2::-1]), np.zeros(len(samples.point), bool)  # cairo's is BGR.
    for side in (-0.6, 0.0, 0.6):
        seen, under = (_at(each, samples.aside(side))[:, :3] * 1.0 for each in paintings)
        laid = under + ink[3] * (color - under)
        is_own = abs(seen - laid).max(axis=1) <= _SAME_INK
        shows |= is_own & (abs(seen - under).max(axis=1) >= _LEAST_CONTRAST)
    return shows


def _stretches(mask: Array) -> Array:
    """The first and last index of each stretch in which a mask is true."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2) - (0, 1)


def _bridged(shows: Array, samples: _Samples, gap: float) -> Array:
    """The mask with short gaps closed. A line is lost in another where the two cross."""
    bridged = shows.copy()
    for first, last in _stretches(~shows) if shows.any() else ():
        bridged[first : last + 1] = samples.along[last] - samples.along[first] <= gap
    return bridged


def _runs(samples: _Samples, shows: Array) -> Iterator[Floats]:
    """The stretches that show, with the polyline's own vertices between their ends."""
    for first, last in _stretches(shows):
        if shows.all() or samples.along[last] - samples.along[first] > _SHORTEST:
            kept = samples.is_vertex[first : last + 1].copy()
            kept[[0, -1]] = True
            yield samples.point[first : last + 1][kept]
