"""Which points lie close together."""

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import kernel
from irongall.kernels.quadtree import Opening, Quadtree, build_quadtree, patch_around, walk
from irongall.kernels.workers import Workers

_GROUP = 8
_TASK = 4096


def close_pairs(position: Floats, reach: float, most_each: int, workers: Workers) -> Integers:
    """(pairs, 2) indices of points within reach of each other, each pair once, in a fixed order.

    Only `most_each` are listed from one point, which bounds memory where points pile up.
    """
    tree = build_quadtree(position, workers)
    found: dict[int, Integers] = {}

    def search(start: int, stop: int) -> None:
        found[start] = _search(tree, reach, most_each, start, stop)

    workers.split(search, len(position), _TASK)
    return np.concatenate([found[start] for start in sorted(found)])


@kernel
def _search(tree: Quadtree, reach: float, most_each: int, start: int, stop: int) -> Integers:
    near, far = np.empty(len(tree.first), np.int32), np.empty(len(tree.first), np.int32)
    pairs, count = np.empty(((stop - start) * most_each + 1, 2), np.int32), 0
    position = tree.position
    for first in range(start, stop, _GROUP):
        last = min(first + _GROUP, stop)
        patch = patch_around(position, first, last)
        near_count, _ = walk(tree, patch, Opening(reach, np.inf, 0.0), near, far)
        for i in range(first, last):
            most = count + most_each
            for place in range(near_count):
                leaf = near[place]
                for j in range(np.uint64(max(tree.first[leaf], i + 1)), np.uint64(tree.stop[leaf])):
                    dx, dy = position[j, 0] - position[i, 0], position[j, 1] - position[i, 1]
                    if dx * dx + dy * dy < reach * reach:
                        if count == most:
                            break
                        pairs[count, 0], pairs[count, 1] = tree.order[i], tree.order[j]
                        count += 1
    return pairs[:count].copy()
