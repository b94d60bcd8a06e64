import numpy as np
import pytest

from drawing import VIEW, clusters, scene
from irongall.layers.particles.boxes import tree_of
from irongall.layers.particles.graph.layer import Graph
from irongall.layers.particles.graph.nearest import NOBODY, find_nearest


def distances(position):
    apart = np.linalg.norm(position[:, None] - position, axis=2)
    np.fill_diagonal(apart, np.inf)
    return apart


def links(position, **values):
    """The width of each link, by its pair of particles."""
    (lines,) = Graph(**values).draw(scene(position=position))
    ends = np.linalg.norm(VIEW.world(lines.point)[:, None] - position, axis=2).argmin(axis=1)
    widths = dict(zip(map(frozenset, ends.reshape(-1, 2).tolist()), lines.width[::2], strict=True))
    assert len(widths) == len(ends) // 2  # None is drawn twice.
    return widths


@pytest.mark.parametrize("reach", [0.5, 1000.0])
def test_the_search_agrees_with_brute_force(reach):
    position = clusters(900)
    apart = distances(position)
    expected = np.where(np.sort(apart)[:, :7] < reach, np.argsort(apart)[:, :7], NOBODY)
    assert (find_nearest(tree_of(position), 7, reach).neighbor == expected).all()


def test_the_nearest_are_joined_and_beyond_them_only_near_ties():
    position = clusters(400)
    apart, drawn = distances(position), links(position, neighbors=3, reach=100)
    assert {frozenset((i, j)) for i in range(400) for j in np.argsort(apart[i])[:3]} <= set(drawn)
    third = np.sort(apart)[:, 2]
    assert all(apart[i, j] < 1.15 * max(third[i], third[j]) for i, j in drawn)


def test_a_short_reach_joins_only_beads_that_touch():
    beads = np.array([[0, 0], [1, 0], [2, 0], [1, 1], [4.0, 0]])
    assert set(links(beads, reach=1.3)) == {frozenset((1, other)) for other in (0, 2, 3)}


def test_links_do_not_pop_as_neighbours_change():
    position, drift = clusters(60), np.random.default_rng(2).normal(size=(60, 2))
    position = position[np.abs(position).max(axis=1) < 20] / 3
    frames = [links(position + drift[: len(position)] * t) for t in np.linspace(0, 0.5, 250)]
    assert set(frames[0]) != set(frames[-1])
    widths = np.array([[each.get(pair, 0) for each in frames] for pair in set().union(*frames)])
    assert np.abs(np.diff(widths)).max() < 0.06 * widths.max()


@pytest.mark.parametrize("count", [1, 2, 100])
def test_particles_may_all_lie_in_one_place(count):
    (lines,) = Graph().draw(scene(position=np.ones((count, 2))))
    assert np.isfinite(lines.width).all()
