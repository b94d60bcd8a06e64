"""The parts of lines that a plot leaves out: those under something, and those drawn already."""

import math
from typing import NamedTuple

import numpy as np
import shapely

from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.paint.plotting.lines import Gaps, Lines

_SEGMENTS_AT_ONCE = 100_000
_PARALLEL = 0.15  # Lines that part more steeply than this only cross.
_CELL = 12  # Tolerances across a cell of the grid in which lines look for each other.
_BUCKETS = 1 << 21


class Covers(NamedTuple):
    """Polygons that hide every line which is lower in the pile of marks."""

    polygons: Array
    height: Integers


def covered(lines: Lines, covers: Covers) -> Gaps:
    """The stretches of lines that lie under a cover."""
    tree, segments = shapely.STRtree(covers.polygons), lines.segments
    segments = segments[lines.height[lines.line_of(segments)] < covers.height.max(initial=0)]
    found = [Gaps.whole(segments[:0])]
    for first in range(0, len(segments), _SEGMENTS_AT_ONCE):
        some = segments[first : first + _SEGMENTS_AT_ONCE]
        # The nudge gives a dot a length.
        ends = np.stack([lines.point[some], lines.point[some + 1] + 1e-12], axis=1)
        straight = shapely.linestrings(ends)
        which, cover = tree.query(straight)
        is_above = covers.height[cover] > lines.height[lines.line_of(some[which])]
        which, cover = which[is_above], cover[is_above]
        inside = shapely.intersection(straight[which], covers.polygons[cover])
        parts, pair = shapely.get_parts(inside, return_index=True)
        is_stretch = shapely.length(parts) > 0
        parts, which = parts[is_stretch], which[pair[is_stretch]]
        shares = [
            shapely.line_locate_point(
                straight[which], shapely.get_point(parts, end), normalized=True
            )
            for end in (0, -1)
        ]
        found.append(Gaps(some[which], np.minimum(*shares), np.maximum(*shares)))
    return Gaps.joining(found)


def doubled(lines: Lines, tolerance: float) -> Gaps:
    """The stretches of lines that run along a later line, within a tolerance."""
    found = _doubled(lines.starts.astype(np.int64), lines.point / tolerance)
    return Gaps(found[:, 0].astype(np.int64), found[:, 1], found[:, 2])


@kernel
def _doubled(starts: Integers, point: Floats) -> Floats:
    """Rows of a segment and two shares of it. Lengths are in tolerances.

    Lines are taken from the last, and only what is kept of each is filed in a hashed grid. So a
    line is never dropped for one that was dropped itself.
    """
    heads = np.full(_BUCKETS, -1, np.int64)
    pieces, entries = [(0.0, 0.0, 0.0, 0.0)], [(0, -1)]  # An entry is a piece, and the next entry.
    gaps, cells, shared = [(0.0, 0.0, 0.0)], [0], [(0.0, 0.0)]
    for line in range(len(starts) - 2, -1, -1):
        for i in range(starts[line], starts[line + 1] - 1):
            x, y = point[i, 0], point[i, 1]
            dx, dy = point[i + 1, 0] - x, point[i + 1, 1] - y
            length, is_alone = math.hypot(dx, dy), starts[line + 1] - starts[line] == 2
            shared.clear()
            _cells_along(x, y, dx, dy, cells)
            for cell in cells:
                entry = heads[cell]
                while entry >= 0:
                    piece, entry = entries[entry]
                    begins, ends = _overlap(x, y, dx, dy, length, is_alone, pieces[piece])
                    if ends > begins:
                        shared.append((begins, ends))
            shared.sort()
            shared.append((1.0, 1.0))
            done = 0.0
            for begins, ends in shared:
                is_crumb = (begins - done) * length < 1 and (done > 0 or begins < 1)
                if begins > done and not is_crumb:
                    pieces.append((x + done * dx, y + done * dy, x + begins * dx, y + begins * dy))
                    _cells_along(
                        x + done * dx,
                        y + done * dy,
                        (begins - done) * dx,
                        (begins - done) * dy,
                        cells,
                    )
                    for cell in cells:
                        entries.append((len(pieces) - 1, heads[cell]))
                        heads[cell] = len(entries) - 1
                    done = begins
                if ends > done:
                    gaps.append((float(i), done, ends))
                    done = ends
    return np.array(gaps)[1:]


@kernel
def _cells_along(x: float, y: float, dx: float, dy: float, cells: list[int]) -> None:
    """List the buckets of the cells within a tolerance of a segment."""
    cells.clear()
    steps = int(max(abs(dx), abs(dy)) / _CELL) + 1
    for step in range(steps):
        left, top = (
            x + dx * step / steps + min(dx / steps, 0.0),
            y + dy * step / steps + min(dy / steps, 0.0),
        )
        for row in range(
            math.floor((top - 1) / _CELL), math.floor((top + abs(dy) / steps + 1) / _CELL) + 1
        ):
            for column in range(
                math.floor((left - 1) / _CELL), math.floor((left + abs(dx) / steps + 1) / _CELL) + 1
            ):
                bucket = (row * 2053 + column) % _BUCKETS
                if bucket not in cells[-4:]:
                    cells.append(bucket)


@inline
def _overlap(
    x: float,
    y: float,
    dx: float,
    dy: float,
    length: float,
    is_alone: bool,
    piece: tuple[float, ...],
) -> tuple[float, float]:
    """The shares of a segment between which a piece runs along it. They cross if it does not."""
    from_x, from_y, run_x, run_y = (
        piece[0] - x,
        piece[1] - y,
        piece[2] - piece[0],
        piece[3] - piece[1],
    )
    if length < 1e-6:  # A dot, which is alone in its line, is doubled by anything that touches it.
        share = min(
            max(-(from_x * run_x + from_y * run_y) / (run_x**2 + run_y**2 + 1e-30), 0.0), 1.0
        )
        gap = math.hypot(from_x + share * run_x, from_y + share * run_y)
        return 0.0, 1.0 if is_alone and gap < 1 else 0.0
    ahead, aside = (from_x * dx + from_y * dy) / length, (from_y * dx - from_x * dy) / length
    advance, drift = (run_x * dx + run_y * dy) / length, (run_y * dx - run_x * dy) / length
    if abs(drift) >= _PARALLEL * abs(advance):
        return 1.0, 0.0
    one, other = (-1 - aside) / (drift or 1e-30), (1 - aside) / (drift or 1e-30)
    enters, leaves = max(min(one, other), 0.0), min(max(one, other), 1.0)
    one, other = ahead + enters * advance, ahead + leaves * advance
    begins, ends = max(min(one, other), 0.0), min(max(one, other), length)
    if leaves <= enters or ends - begins < min(1.0, length / 2):
        return 1.0, 0.0
    return begins / length, ends / length
