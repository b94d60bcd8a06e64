"""A flat quadtree over points in the plane.

Points are sorted along a Hilbert curve. That makes each cell one run of the sorted points, and any
short run of them a compact patch, which can walk the tree as one group. Cells are stored depth
first, so a walk needs no stack: `cell + 1` opens a cell and `after[cell]` skips it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.hilbert import INDEX_BITS, LEVELS, Square, fill_keys, sorted_by_place
from irongall.kernels.jit import inline, kernel
from irongall.kernels.workers import Workers

LEAF_SIZE = 16  # Fewer points are quicker to sum one by one than to walk.
GROUP_SIZE = 32  # Targets that share one walk: more walks less often, but opens more cells.
CHUNK = 16_384  # Points per task, for loops that do little with each.


class Quadtree(NamedTuple):
    """The sorted points, and the cells over them in depth-first order."""

    order: Integers  # (points,) the original index of each sorted point
    position: Floats  # (points, 2) sorted
    first: Integers  # (cells,) the cell holds sorted points first to stop - 1
    stop: Integers
    after: Integers  # (cells,) the next cell that is not inside this one
    center: Floats  # (cells, 2) center of mass
    radius: Floats  # (cells,) no point of the cell is farther than this from its center


class Patch(NamedTuple):
    """The box around a group of points."""

    x: float
    y: float
    half_width: float
    half_height: float


class Opening(NamedTuple):
    """The conditions under which a walk counts a cell as far, and does not open it."""

    reach: float  # all of it lies beyond this
    angle: float = np.inf  # and its radius over its distance is below this
    setback: float = 0.0  # with that distance counted from this far out


class Squares(NamedTuple):
    """The square of each cell. One at level n has 1 / 2^n of the root's side."""

    corner: Floats  # (2,) the root's lower left
    side: float  # the root's
    level: Integers  # (cells,)
    place: Integers  # (cells, 2) its column and row among the squares of its level


def build_quadtree(position: Floats, workers: Workers) -> Quadtree:
    """The tree over (points, 2) finite positions."""
    keys = _sorted_keys(position, workers)
    order = _indices_in(keys)
    first, stop, after = _divide(keys)
    cells = len(first)
    sorted_position = in_order(position, order, workers)
    tree = Quadtree(
        order, sorted_position, first, stop, after, np.empty((cells, 2)), np.empty(cells)
    )
    split_cells(tree, workers, lambda *span: _measure_cells(tree, *span))
    return tree


def order_along_curve(position: Floats, workers: Workers) -> Integers:
    """The `order` that their tree would have."""
    return _indices_in(_sorted_keys(position, workers))


def _sorted_keys(position: Floats, workers: Workers) -> Array:
    square, keys = _root_square(position), np.empty(len(position), np.uint64)
    workers.split(lambda *span: fill_keys(position, square, keys, *span), len(keys), CHUNK)
    return sorted_by_place(keys)


def _indices_in(keys: Array) -> Integers:
    return (keys & np.uint64((1 << INDEX_BITS) - 1)).view(np.int64)


def _root_square(position: Floats) -> Square:
    x, y, half_width, half_height = patch_around(position, 0, len(position))
    return Square(x, y, max(half_width, half_height, 1e-30))


def in_order(rows: Array, order: Integers, workers: Workers) -> Array:
    """rows[order], on several threads."""
    taken = np.empty(rows.shape, rows.dtype)

    def take(start: int, stop: int) -> None:
        rows.take(order[start:stop], axis=0, out=taken[start:stop], mode="clip")  # Unbuffered.

    workers.split(take, len(order), CHUNK)
    return taken


def cell_squares(tree: Quadtree) -> Squares:
    """The square of each cell of a tree.

    A parent's square is the one that it divides, and a leaf's is a quarter of its parent's.
    """
    (x, y, half_side), last = _root_square(tree.position), (1 << LEVELS) - 1
    to_grid, middle = last / (2 * half_side), np.array([x, y])
    # On a curve that fills one square after another, a run's two ends tell which square holds it.
    first, final = (
        ((tree.position[end] - middle + half_side) * to_grid).astype(np.int64).clip(0, last)
        for end in (tree.first, tree.stop - 1)
    )
    level = LEVELS - np.frexp((first ^ final).max(axis=1))[1].astype(np.int64)
    _level_leaves(tree.after, level)
    place = first >> (LEVELS - level)[:, None]
    return Squares(middle - half_side, (last + 1) / to_grid, level, place)


@kernel
def _level_leaves(after: Integers, level: Integers) -> None:
    level[0] = 0 if len(after) == 1 else level[0]
    for parent in range(len(after)):
        child = parent + 1
        while child < after[parent]:
            if after[child] == child + 1:
                level[child] = level[parent] + 1
            child = after[child]


def split_cells(tree: Quadtree, workers: Workers, task: Callable[[int, int], None]) -> None:
    """Run task(start, stop) over all the cells of a tree, on several threads."""
    workers.split(task, len(tree.first), CHUNK // 8)


@kernel
def patch_around(position: Floats, start: int, stop: int) -> Patch:
    """The bounding box of points start to stop - 1."""
    left = right = position[start, 0]
    bottom = top = position[start, 1]
    for i in range(start, stop):
        left, right = min(left, position[i, 0]), max(right, position[i, 0])
        bottom, top = min(bottom, position[i, 1]), max(top, position[i, 1])
    return Patch((left + right) / 2, (bottom + top) / 2, (right - left) / 2, (top - bottom) / 2)


@kernel
def walk(
    tree: Quadtree, patch: Patch, far_if: Opening, near: Integers, far: Integers
) -> tuple[int, int]:
    """List the cells that together hold every point once, as seen from anywhere in a patch.

    Near cells are the leaves that are not far. Returns how many there are of each. It gives up
    once `near` is full.
    """
    near_count = far_count = cell = np.uint64(0)  # Unsigned, so that no index is tested for < 0.
    one = np.uint64(1)
    while cell < np.uint64(len(tree.after)) and near_count < np.uint64(len(near)):
        gap_x = max(abs(tree.center[cell, 0] - patch.x) - patch.half_width, 0.0)
        gap_y = max(abs(tree.center[cell, 1] - patch.y) - patch.half_height, 0.0)
        radius, after = tree.radius[cell], np.uint64(tree.after[cell])
        least = max(radius + far_if.reach, radius / far_if.angle + far_if.setback)
        if gap_x * gap_x + gap_y * gap_y > least * least:
            far[far_count] = cell
            far_count, cell = far_count + one, after
        else:
            near[near_count] = cell
            near_count, cell = near_count + np.uint64(after == cell + one), cell + one
    return int(np.int64(near_count)), int(np.int64(far_count))


@kernel
def _divide(keys: Array) -> tuple[Integers, Integers, Integers]:
    """Cut sorted keys into nested runs. A cell with only one child is left out."""
    most = 2 * len(keys)
    first, stop, after = (
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
    )
    # For each cell that is still open: its number, and the key bits that tell its children apart.
    parents, shifts = np.empty(LEVELS + 1, np.int64), np.empty(LEVELS + 1, np.uint64)
    cell = depth = start = 0
    end = len(keys)
    while True:
        first[cell], stop[cell], after[cell] = start, end, cell + 1
        differing = keys[start] ^ keys[end - 1]
        if end - start > LEAF_SIZE and differing >> np.uint64(INDEX_BITS):
            shift = INDEX_BITS + 2 * (LEVELS - 1)
            while not differing >> np.uint64(shift):
                shift -= 2
            parents[depth], shifts[depth] = cell, shift
            depth += 1
        else:
            start = end
        cell += 1
        while depth and start == stop[parents[depth - 1]]:
            depth -= 1
            after[parents[depth]] = cell
        if not depth:
            return first[:cell], stop[:cell], after[:cell]
        end = _end_of_run(keys, start, stop[parents[depth - 1]], shifts[depth - 1])


@inline
def _end_of_run(keys: Array, start: int, stop: int, shift: np.uint64) -> int:
    """The first key from `start` on that differs from it above `shift`, by bisection."""
    last, span = start, stop - start
    while span > 1:
        half = span >> 1
        last += half * (keys[last + half] >> shift == keys[start] >> shift)
        span -= half
    return last + 1


@kernel
def _measure_cells(tree: Quadtree, start: int, stop: int) -> None:
    position = tree.position
    for cell in range(start, stop):
        members = range(np.uint64(tree.first[cell]), np.uint64(tree.stop[cell]))
        x = y = farthest = 0.0
        for i in members:
            x += position[i, 0]
            y += position[i, 1]
        x, y = x / len(members), y / len(members)
        for i in members:
            dx, dy = position[i, 0] - x, position[i, 1] - y
            farthest = max(farthest, dx * dx + dy * dy)
        tree.center[cell, 0], tree.center[cell, 1] = x, y
        tree.radius[cell] = np.sqrt(farthest)


def cells_holding(tree: Quadtree, is_chosen: Array) -> Quadtree:
    """The tree with only those cells that hold a chosen point. The mask is in the tree's order."""
    counted = np.append(0, is_chosen.cumsum())
    kept = counted[tree.stop] > counted[tree.first]
    after = kept.cumsum(dtype=np.int32)[tree.after - 1]
    return tree._replace(
        first=tree.first[kept],
        stop=tree.stop[kept],
        after=after[kept],
        center=tree.center[kept],
        radius=tree.radius[kept],
    )
