import numpy as np
import pytest

from drawing import VIEW, clusters, scene
from irongall.kernels.quadtree import LEAF_SIZE, cell_squares
from irongall.layers.particles.boxes import Boxes, tree_of


def test_each_square_holds_its_cells_points_and_no_others():
    tree = tree_of(clusters(1500))
    squares = cell_squares(tree)
    unit = (tree.position - squares.corner) / squares.side
    for cell, (level, place) in enumerate(zip(squares.level, squares.place, strict=True)):
        inside = (np.floor(unit.clip(0) * 2.0**level) == place).all(axis=1)
        assert np.flatnonzero(inside).tolist() == [*range(tree.first[cell], tree.stop[cell])]


def test_just_the_crowded_squares_are_crossed_and_each_once():
    position = clusters(1500)
    squares = cell_squares(tree_of(position))
    unit, expected = ((position - squares.corner) / squares.side).clip(0), []
    for level in range(20):
        place, count = np.unique(np.floor(unit * 2**level), axis=0, return_counts=True)
        expected += ((place[count > LEAF_SIZE] + 0.5) / 2**level * 2**21).tolist()

    (lines,) = Boxes().draw(scene(position=position))
    crosses = (VIEW.world(lines.point[:-5]).reshape(-1, 4, 2) - squares.corner) / squares.side
    assert sorted(np.rint(crosses.mean(axis=1) * 2**21).tolist()) == sorted(expected)
    assert (np.diff(lines.width) >= 0).all()  # The finest lie lowest.
    assert lines.width[0] < lines.width[-1] / 4


@pytest.mark.parametrize("count", [1, 100])
def test_particles_in_one_place_have_one_box(count):
    assert len(Boxes().draw(scene(position=np.ones((count, 2))))[0].starts) == 2
