import numpy as np
import pytest

from irongall.core.page import Box, Extent
from irongall.core.snapshot import Snapshot
from irongall.layers.inks import Inks
from irongall.layers.layer import Scene
from irongall.layers.particles.segments import Segments
from irongall.recipe.tables.camera import Camera


def draw(camera, speed=0.0):
    """The ends of the stroke of one magnet at (2, 1) that points up."""
    arrays = {"position": [[2.0, 1.0]], "moment": [[0.0, 1.0]], "velocity": [[speed, 0.0]]}
    snapshot = Snapshot(0, {name: np.array(each) for name, each in arrays.items()}, {})
    view = camera.view(Extent(10, 10, 1), Box(0, 0, 2, 1))
    layer = Segments(length=1, stretch=2, fast=0.1)
    return layer.draw(Scene(snapshot, (), view, 1.0, Inks()))[0].point[[0, -1]]


def test_a_stroke_lies_along_the_moment_and_lengthens_with_speed():
    assert draw(Camera()) == pytest.approx(np.array([[1.2, 0.45], [1.2, 0.35]]))
    assert draw(Camera(), speed=0.1) == pytest.approx(np.array([[1.2, 0.5], [1.2, 0.3]]))


@pytest.mark.parametrize(
    ("camera", "middle"),
    [
        (Camera(center=(2, 1)), (1, 0.5)),
        (Camera(zoom=2), (1.4, 0.3)),
        (Camera(fit="cover"), (1.4, 0.3)),
        (Camera(rotate=90), (0.9, 0.3)),
    ],
)
def test_the_camera(camera, middle):
    assert draw(camera).mean(axis=0) == pytest.approx(middle)
