import numpy as np
import pytest

import irongall
from helpers import write
from irongall.compose.composer import Composer
from irongall.core.marks import Shape
from irongall.core.page import Size
from irongall.jobs.execution.context import JobContext
from irongall.jobs.simulating import timeline_at
from irongall.kernels.workers import Workers

CIRCLING = {
    "magnets": 0,
    "friction": 0,
    "restoring": 1,
    "bobs": [{"at": [2, 0], "velocity": [0, 2]}],
}


def marks(layers, time, **sim):
    """On a square page, where a world unit is a sixth of the side."""
    overrides = {"sim": sim, "style.layers": layers}
    recipe = irongall.load(write('sim.kind = "pendulum"'), overrides=overrides)._recipe
    moment = timeline_at(recipe, time, JobContext(Workers(1))).moment(time)
    return Composer(recipe, Size(100, 100)).marks(moment)[1:]


def test_a_path_is_smooth_and_runs_from_the_release_to_the_bob():
    point = marks({"path": {}}, 1.51, **CIRCLING)[0].point - 0.5
    assert point[[0, -1]] == pytest.approx(
        np.array([[1, 0], [np.cos(1.51), -np.sin(1.51)]]) / 3, abs=1e-4
    )
    assert np.hypot(*((point[1:] + point[:-1]) / 2).T) == pytest.approx(1 / 3, abs=5e-5)


def test_an_old_path_fades_to_nothing():
    path = marks({"path": {"duration": 2}}, 5, **CIRCLING)[0]
    assert path.opacity[0] < 0.05 < 0.9 < path.opacity[-1]
    assert path.point[0] - 0.5 == pytest.approx(np.array([np.cos(3), -np.sin(3)]) / 3, abs=0.01)


def test_the_twin_is_violet_and_lies_under_the_bob():
    twin, *_, bob = marks({"path": {"twin": True}}, 1)
    assert (255 * twin.color[0]).round().tolist() == [0x6B, 0x3F, 0xA6]
    assert bob.color.max() < 0.11


def test_a_swarm_has_a_stroke_for_each_bob():
    (lines,) = marks({"swarm": {}}, 1, swarm={"count": 200})
    assert np.hypot(*(lines.point[lines.starts[:-1]] - 0.5).T) == pytest.approx(
        np.full(200, 2.5 / 6)
    )


def test_too_long_an_exposure_is_refused():
    art = irongall.load("corolla", overrides={"sim.swarm.count": 200_000})
    with pytest.raises(irongall.InputError, match=r"style\.layers\.swarm: .*MiB"):
        art.frame()


def test_arrows_point_the_way_of_the_pull_and_grow_with_it():
    (arrows,) = marks({"arrows": {}}, 0, magnets=0)
    tail, tip = arrows.point[0::5] - 0.5, arrows.point[1::5] - 0.5
    middle, along = (tail + tip) / 2, tip - tail
    radius, length = np.hypot(*middle.T), np.hypot(*along.T)
    assert (along * middle).sum(axis=1) == pytest.approx(-radius * length)
    assert np.corrcoef(radius, length)[0, 1] > 0.95


def test_bars_are_as_long_as_the_shares():
    magnets = [{"strength": 1.5}, {}, {}]
    shapes = [each for each in marks({"shares": {}}, 0, magnets=magnets) if isinstance(each, Shape)]
    bars = np.array([each.outline.bounds for each in shapes[1:] if len(each.outline.point) == 4])
    art = irongall.load(write('sim.kind = "pendulum"'), overrides={"sim.magnets": magnets})
    shares = [art.snapshot(0).measures[f"share_{i}"] for i in range(3)]
    lengths = bars[:, 2] - bars[:, 0]
    assert lengths / lengths.sum() == pytest.approx(shares)


def test_the_separation_is_charted_by_decades():
    def height(offset):
        return marks({"separation": {}}, 0, twin_offset=offset)[-1].point[-1, 1]

    assert height(1e-4) - height(1e-3) == pytest.approx(height(1e-2) - height(1e-1))
    assert height(1e-4) > height(1e-3)
