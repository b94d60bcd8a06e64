import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from skimage.morphology import skeletonize

import irongall
from benchmarks import plain_slime
from irongall.core.snapshot import frozen
from irongall.kernels import jit
from irongall.preview.version import DraftVersion
from irongall.recipe.loading.stack import from_tables
from irongall.sims.touch import Touch
from irongall.slime.system import Slime

WORD = {"maps.word": {"text": "IO", "weight": 800, "scale": 0.8}}


def slime(more=(), **sim):
    return irongall.load(
        {"sim": {"kind": "slime", "cells": 128, "count": 4000} | sim, **dict(more)}
    )


class Coin:
    def __init__(self, side):
        self.side = side

    def integers(self, _, size, dtype):
        return np.full(size, self.side, dtype)


def test_a_step_follows_the_rules(workers):
    system = Slime(count=20_000, cells=128, boundary="wrap", capacity=0)
    state = frozen(system.begin(1, workers))
    for step in range(20):
        state = frozen(system.advance(state, step, workers))
    found = system.advance(state, 20, workers)["agents"]
    left, right = (
        np.array(plain_slime.step(state["agents"], state["trail"][0, :, :128], Coin(side))[0])
        for side in (True, False)
    )
    went_left, went_right = (np.abs(found - each).max(axis=0) < 1e-4 for each in (left, right))
    assert (went_left | went_right).all()
    undecided = went_left != went_right
    assert undecided.sum() > 200
    assert went_left[undecided].mean() == pytest.approx(0.5, abs=0.1)


def test_a_deposit_spreads_and_fades_as_it_should(workers):
    system = Slime(count=1, cells=64, boundary="wrap", capacity=0, speed=0, fade=0.2)
    state = dict(system.begin(1, workers))
    state["agents"] = np.array([[32.5], [32.5], [1], [0]], np.float32)
    state = frozen(state)
    for step in range(60):
        state = frozen(system.advance(state, step, workers))
    trail = state["trail"][0, :, :64].astype(float)
    assert trail.mean() == pytest.approx(1, rel=1e-4)
    # Deposits of age k have the weight 0.8^k and the variance 2k/3, and their mean age is 5.
    for profile in (trail.sum(axis=0), trail.sum(axis=1)):
        variance = np.average((np.arange(64) - 32) ** 2, weights=profile)
        assert variance == pytest.approx(5 * 2 / 3, rel=1e-3)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_food_is_joined_into_one_network_that_shortens(seed):
    art = slime({"seed": seed}, cells=256, count=6000, crumbs=12)
    lengths = []
    for snapshot in art.snapshots([1, 4, 12, 36]):
        is_vein = ndimage.gaussian_filter(snapshot["trail"][0], 1.5) > 1
        lengths.append(skeletonize(is_vein).sum())
    parts, _ = ndimage.label(is_vein, np.ones((3, 3)))
    food = snapshot["food"][:, :2]
    rows, columns = (128 - food[:, 1]).astype(int), (128 + food[:, 0]).astype(int)
    assert len(set(parts[rows, columns])) == 1 and parts[rows, columns].all()
    assert snapshot.measures["fed"] == 1
    assert lengths == sorted(lengths, reverse=True) and lengths[-1] < 0.6 * lengths[0]
    assert lengths[-1] < 2.5 * minimum_spanning_tree(cdist(food, food)).sum()


@pytest.mark.parametrize(("others", "low", "high"), [(-1, -1, 0), (1, 0.7, 1)])
def test_species_shun_or_follow_each_other(others, low, high):
    trail = slime(species=[{}, {}], others=others, boundary="wrap", capacity=4).snapshot(4)["trail"]
    assert low < np.corrcoef(trail.reshape(2, -1))[0, 1] < high


def test_species_have_their_shares_and_their_own_habits():
    snapshot = slime(species=[{"share": 3}, {"speed": 2}]).snapshot(0.5)
    assert np.bincount(snapshot["species"]).tolist() == [3000, 1000]
    speed = np.linalg.norm(snapshot["velocity"], axis=1)
    assert speed == pytest.approx(1 + snapshot["species"], rel=1e-5)


def distances_to_the_word(art, snapshot):
    system = art._recipe.sim
    use = (*system.obstacles, *system.food_maps, system.density)[0]
    return system.read_map(use).distances(snapshot["position"])


def test_none_enters_an_obstacle_or_leaves_the_dish():
    art = slime(WORD, obstacles=[{"map": "word", "margin": 2}], facing="outward", turn=5)
    for snapshot in art.snapshots([0, 1, 3]):
        assert distances_to_the_word(art, snapshot).min() > 1
        assert np.linalg.norm(snapshot["position"], axis=1).max() < 63


@pytest.mark.parametrize("dish", [{"cells": 32}, {"cells": 256, "aspect": 10}, {"speed": 6}])
def test_none_steps_over_the_wall(dish):
    art = slime(boundary="box", count=1000, turn=0, capacity=0, **dish)
    places = [each["position"] for each in art.snapshots(np.arange(60) / 60)]
    assert np.abs(np.diff(places, axis=0)).max() < 6.001


def test_a_map_is_food_or_the_start():
    fed, dense = slime(WORD, food_maps=["word"], count=1500), slime(WORD, density="word")
    assert (distances_to_the_word(fed, fed.snapshot(0)) < 1).mean() < 0.25
    assert (distances_to_the_word(fed, fed.snapshot(6)) < 1).mean() > 0.6
    assert (distances_to_the_word(dense, dense.snapshot(0)) < 1.5).all()


def test_starts():
    ring = slime(start="ring", start_size=0.5, hole=0.8, facing="inward").snapshot(0)
    radius = np.linalg.norm(ring["position"], axis=1)
    assert (radius.min(), radius.max()) == pytest.approx((0.8 * 31, 31), abs=1)
    assert ring["velocity"] == pytest.approx(-ring["position"] / radius[:, None], abs=1e-5)
    x, y = slime(start="clusters", clusters=3, count=40_000).snapshot(0)["position"].T
    assert np.histogram2d(x, y, 64, [[-64, 64]] * 2)[0].astype(bool).mean() < 0.3


def test_threads_share_a_large_step_to_the_same_bits():
    recipe = {"sim": {"kind": "slime", "count": 100_000, "cells": 300, "species": [{}, {}]}}
    one, three = (irongall.load(recipe, threads=n).snapshot(0.2).measures for n in (1, 3))
    assert one == three


def test_a_click_drops_food_and_changes_only_what_follows():
    before = DraftVersion.of(from_tables({"sim": {"kind": "slime", "cells": 64, "count": 500}}))
    after = before.with_values(before.recipe.sim.clicked(Touch(1.0, 5.0, -9.0)).items())
    assert before.recipe.sim.shares_steps_with(after.recipe.sim) == 59
    plain, fed = irongall.load(before.table), irongall.load(after.table)
    assert plain.snapshot(59 / 60).measures == fed.snapshot(59 / 60).measures
    assert fed.snapshot(1)["food"].tolist() == [[5, -9, 10]]
    nearby = [(cdist(art.snapshot(3)["position"], [[5, -9]]) < 8).sum() for art in (plain, fed)]
    assert nearby[1] > nearby[0] + 20


def test_no_cell_shows_in_a_large_print():
    look = {"camera.zoom": 8, "style.paper.grain": 0, "style.layers.veins.softness": 1}
    art = slime(look, count=6000)  # A cell is some 60 pixels wide.
    gray = art.frame(2, (1024, 1024)).mean(axis=2)
    smooth = ndimage.gaussian_filter(gray, 2)
    assert np.ptp(gray) > 60 and np.abs(gray - smooth)[8:-8, 8:-8].max() < 2


def test_a_track_does_not_cross_the_page_when_its_agent_wraps():
    lines = slime({"style": "tracks"}, boundary="wrap", capacity=0).strokes(2, (200, 200))["tracks"]
    assert len(lines) == 4000
    assert max(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in lines) < 37 / 128


@pytest.mark.parametrize(
    ("style", "boundary", "warnings"),
    [("trails", "wrap", 1), ("trails", "box", 0), ("tracks", "wrap", 0)],
)
def test_trails_that_would_cross_the_page_are_warned_of_once(style, boundary, warnings, caplog):
    slime({"style": style}, boundary=boundary).changed(seed=2)
    assert caplog.text.count("wraps around an edge") == warnings


@pytest.mark.parametrize(
    ("style", "boundary", "change"),
    [("tracks", "wrap", {"style.use": "trails"}), ("trails", "box", {"sim.boundary": "wrap"})],
)
def test_a_change_that_makes_trails_cross_the_page_is_warned_of(style, boundary, change, caplog):
    slime({"style": style}, boundary=boundary).changed(change).changed(seed=2)
    assert caplog.text.count("wraps around an edge") == 1


def test_its_kernels_are_not_compiled_again_after_an_edit_that_they_cannot_see(monkeypatch):
    def key(edited):
        def source(path):
            return read(path) + "# Edited." * (path == jit._PACKAGE / edited)

        monkeypatch.setattr(jit, "_source", source)
        return jit._sources_hash.__wrapped__(jit._PACKAGE / "slime" / "trail.py")

    read = jit._source
    assert key("") == key("artwork/artwork.py") == key("recipe/text.py") == key("paint/canvas.py")
    assert key("") != key("slime/agents.py")


def test_tracks_move_smoothly_between_samples():
    art = slime({"style": "tracks"}, count=50)
    points = [art.strokes(1 + n / 240, (200, 200))["tracks"].point for n in range(24)]
    assert np.abs(np.diff(points, axis=0)).max() < 0.26 / 128


@pytest.mark.parametrize(
    ("sim", "words"),
    [
        ({"species": [{"likes": [1]}, {}]}, r"sim.species\[0\].likes: this needs a number"),
        ({"cells": 4096, "species": [{}, {}, {}]}, "sim.cells: the trails of 3 species"),
        ({"food": [{"at": [5000, 0]}]}, "this is off the grid"),
        ({"obstacles": ["word"]}, "the recipe has no maps"),
        ({"start": "disc", "start_size": 0.01, "cells": 32}, "sim.start_size: this leaves them"),
    ],
)
def test_refusals(sim, words):
    with pytest.raises(irongall.InputError, match=words):
        slime(**sim).snapshot(0)
