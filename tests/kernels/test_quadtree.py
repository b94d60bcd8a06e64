import threading

import numpy as np
import pytest

from irongall.kernels.hilbert import INDEX_BITS, sorted_by_place
from irongall.kernels.quadtree import LEAF_SIZE, Opening, build_quadtree, patch_around, walk

RANDOM = np.random.default_rng(0)
CLOUDS = {
    "one": np.zeros((1, 2)),
    "even": RANDOM.random((3000, 2)) * 55,
    "line": np.stack([np.arange(500.0), np.zeros(500)], axis=1),
    "outlier": np.vstack([RANDOM.random((800, 2)) * 30, [[1e6, -1e6]]]),
    "stacked": np.repeat(RANDOM.random((5, 2)), 100, axis=0),
}


@pytest.mark.parametrize("name", CLOUDS)
def test_a_walk_meets_every_point_once(name, workers):
    points = CLOUDS[name]
    tree = build_quadtree(points, workers)
    near, far = np.empty((2, len(tree.first)), np.int32)
    patch = patch_around(tree.position, 0, 1)
    near_count, far_count = walk(tree, patch, Opening(2.0, 0.5), near, far)

    def members(cell):
        return tree.order[tree.first[cell] : tree.stop[cell]]

    met = np.concatenate([members(cell) for cell in [*near[:near_count], *far[:far_count]]])
    assert sorted(met) == list(range(len(points)))
    for cell in far[:far_count]:
        assert np.hypot(*(points[members(cell)] - tree.position[0]).T).min() > 2
        assert tree.center[cell] == pytest.approx(points[members(cell)].mean(axis=0))


def test_leaves_are_small_and_the_curve_never_jumps(workers):
    grid = np.indices((64, 64)).reshape(2, -1).T.astype(float)
    tree = build_quadtree(grid, workers)
    leaves = tree.after == np.arange(len(tree.after)) + 1
    assert (tree.stop - tree.first)[leaves].max() <= LEAF_SIZE
    assert (np.abs(np.diff(tree.position, axis=0)).sum(axis=1) == 1).all()


def test_work_is_really_shared_between_threads(workers):
    both_at_once = threading.Barrier(2, timeout=30)
    spans = []
    workers.split(lambda *span: spans.append((both_at_once.wait(), span)[1]), 7, 4)
    assert sorted(spans) == [(0, 4), (4, 7)]


@pytest.mark.parametrize("places", [3, 1 << 40])
def test_keys_sort_as_numpy_sorts_them(places):
    place = np.random.default_rng(1).integers(0, places, 5000, dtype=np.uint64)
    keys = place << np.uint64(INDEX_BITS) | np.arange(5000, dtype=np.uint64)
    assert (sorted_by_place(keys.copy()) == np.sort(keys)).all()
