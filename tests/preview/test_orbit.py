"""The pointer on a picture in perspective."""

import numpy as np
import pytest

from irongall.kernels.workers import Workers
from irongall.preview.actions import Actions
from irongall.preview.player import Player
from irongall.preview.recipe_file import RecipeFile


class Preview:
    def __init__(self, name):
        file, workers = RecipeFile(name), Workers(1)
        self.player = Player(file.draft.now.recipe, workers, print)
        self.actions = Actions(file, self.player, workers, print)

    def do(self, action, *arguments):
        getattr(self.actions, action)(*arguments)
        self.player.recipe = self.actions.file.draft.now.recipe
        return self.player.recipe

    def shares(self, x, y):
        """Where a point of the board is shown."""
        recipe, (view, size) = self.player.recipe, self.player.view()
        projection = recipe.style.layers["apparatus"].projection(view, recipe.camera.orbit, 1.0)
        return tuple((projection.points(np.array([x, y, 0.0])) * min(size) / size).tolist())


@pytest.fixture
def preview():
    return Preview("apparatus")


def test_a_drag_orbits_and_keyframes_move_together(preview):
    keys = {"azimuth": {"keys": [[0, 10], [5, 100]]}, "elevation": {"keys": [[0, 20], [5, 60]]}}
    before = preview.do("set", ("camera",), keys).camera
    after = preview.do("move", (0.5, 0.5), (0.6, 0.5)).camera
    assert [after.as_of(time).azimuth for time in (0, 5)] == [-8, 82]
    assert (after.center, after.zoom, after.elevation) == (before.center, before.zoom, 20)
    after = preview.do("move", (0.5, 0.0), (0.5, 1.0)).camera
    assert [after.as_of(time).elevation for time in (0, 5)] == [50, 90]


def test_the_wheel_zooms_about_the_pointer(preview):
    at, before = preview.shares(2, -1), preview.player.recipe.camera
    assert preview.do("move", at, at, 2.0).camera.orbit == before.orbit._replace(zoom=2)
    assert preview.shares(2, -1) == pytest.approx(at, abs=1e-3)


def test_a_click_releases_a_bob_over_that_point_of_the_board(preview):
    preview.do("move", (0.2, 0.5), (0.7, 0.6))
    recipe = preview.do("click", preview.shares(2, -1))
    assert recipe.sim.bobs[-1].at == pytest.approx((2, -1), abs=0.01)
    assert [(name, layer.twin) for name, layer in recipe.style.layers.items()] == [
        ("apparatus", True)
    ]
    assert preview.do("click", (0.5, 0.02)) is recipe


def test_a_flat_picture_still_pans():
    preview = Preview("twins")
    before = preview.player.recipe.camera
    after = preview.do("move", (0.5, 0.5), (0.6, 0.5)).camera
    assert after.center[0] < before.center[0]
    assert after.orbit == before.orbit
