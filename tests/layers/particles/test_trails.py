import numpy as np
import pytest

import irongall
from drawing import VIEW, scene
from helpers import FLAT_PAPER, difference
from irongall.compose.composer import Composer
from irongall.compose.paper import paper_field
from irongall.core.memory import PastStep
from irongall.core.page import Box, Size
from irongall.jobs.simulating import plan_of
from irongall.layers.particles.trails import layer as trails
from irongall.layers.particles.trails.layer import Trails
from irongall.layers.particles.trails.splines import Detail, splines
from irongall.paint.pixels import to_rgb
from irongall.paint.raster import Raster
from irongall.recipe.tables.style import Paper
from irongall.timeline.layer_memory import MAX_REMEMBERED_BYTES
from irongall.timeline.timeline import Timeline


def draw(layer, place, now):
    """The trails of particles whose (n, 2) positions are a function of time."""
    seconds, samples = layer.memory()
    stride = seconds / samples
    times = stride * np.arange(np.floor((now - seconds) / stride) + 1, np.floor(now / stride) + 1)
    past = [
        PastStep(now - time, layer.remember(scene(position=place(time)).snapshot, 1, None))
        for time in times
    ]
    return layer.draw(scene(past, position=place(now)))[0]


def circling(time):
    return 30 * np.array([[np.cos(2 * time), np.sin(2 * time)]])


def painted(lines):
    white = paper_field(Paper(color="white").flat(), Box(0, 0, 1, 1))
    return to_rgb(Raster([white, lines], Size(300, 300), "ink").whole())


@pytest.mark.parametrize("now", [5.0, 5.03, 5.11])
def test_a_trail_is_the_path_of_exactly_its_length(now):
    line = draw(Trails(duration=2), circling, now)
    path = VIEW.world(line.point)
    assert path[[0, -1]] == pytest.approx(np.vstack([circling(now - 2), circling(now)]), abs=0.02)
    middles = np.hypot(*((path[1:] + path[:-1]) / 2).T)
    assert np.median(np.abs(middles - 30)) < 0.02  # Straight chords would miss by 0.25.


def test_a_tail_tapers_to_nothing_and_an_exposure_is_even():
    tail, exposure = (draw(Trails(fade=fade), circling, 5) for fade in (1, 0))
    assert tail.opacity[0] == pytest.approx(0, abs=1e-6)
    assert (np.diff(tail.opacity) >= 0).all()
    assert (np.diff(tail.width) > 0).all()
    assert np.ptp(exposure.opacity) == np.ptp(exposure.width) == 0


@pytest.mark.parametrize("fade", [0, 1])
def test_the_paper_is_left_perfectly_clean(fade):
    def passing(time):
        return np.array([[40 * time - 40, 0.0]])

    layer = Trails(duration=1, fade=fade, width=10)
    assert painted(draw(layer, passing, 1))[:, :140].min() < 100
    assert painted(draw(layer, passing, 2))[:, :140].min() == 255


@pytest.mark.parametrize("fade", [0, 1])
def test_nothing_jumps_as_a_sample_enters_and_another_leaves(fade):
    layer = Trails(duration=2, samples=5, fade=fade, width=10)
    seconds, samples = layer.memory()
    moment = 20 * seconds / samples
    before, after = (painted(draw(layer, circling, moment + nudge)) for nudge in (-1e-5, 1e-5))
    assert difference(before, after).max() < 12


def test_any_frame_rate_gives_the_posters_picture(small, workers):
    art = irongall.load(small, style="trails", overrides={"style.layers.trails.duration": 0.5})
    recipe, size = art._recipe, Size(200, 200)
    for fps in (8, 24, 100):
        timeline = Timeline(plan_of(recipe), workers)
        *_, last = (timeline.moment(frame / fps) for frame in range(fps * 5 // 4 + 1))
        picture = to_rgb(Raster(Composer(recipe, size).marks(last), size, "ink").whole())
        assert (picture == art.frame(1.25, size)).all()


def test_a_share_is_spread_over_all_the_particles():
    row = np.stack([np.linspace(-40, 40, 1000), np.zeros(1000)], axis=1)
    lines = draw(Trails(share=0.2), lambda _: row, 5)
    heads = lines.point[lines.starts[1:] - 1, 0]
    assert len(heads) == 200
    assert 0.4 < (heads < 0.5).mean() < 0.6


def test_notes_and_marks_are_bounded(monkeypatch):
    assert 2 * trails.MAX_SAMPLES * 16 < MAX_REMEMBERED_BYTES
    monkeypatch.setattr(trails, "MAX_SAMPLES", 4000)
    monkeypatch.setattr(trails, "MAX_VERTICES", 8000)
    chance = np.random.default_rng(0)
    lines = draw(Trails(), lambda _: 30 * chance.normal(size=(5000, 2)), 5)
    assert 4000 <= len(lines.point) <= 8000


@pytest.mark.parametrize("length", [0.02, 0.1, 600])
@pytest.mark.parametrize("samples", [4, 2000])
def test_any_length_can_be_drawn_from_the_start(small, length, samples):
    values = {"style.layers.trails.duration": length, "style.layers.trails.samples": samples}
    art = irongall.load(small, style="trails", overrides=FLAT_PAPER | values | {"sim.count": 9})
    assert all(art.frame(at, (60, 60)).min() < 200 for at in (0, 0.21))


def test_a_midpoint_that_is_nearly_a_tie_rounds_as_it_was_released():
    """A stored PDF is verified by its numbers, so the order of the arithmetic matters."""
    x = [-0.10883326828479767, -0.052961207926273346, -0.004699447192251682, 0.035952016711235046]
    samples = np.array([x, [0, 1, 0, 1]], np.float32).T[:, None]
    curve = splines(list(samples), np.array([0.7, 0.55, 0.4, 0.25]), 0.7, Detail(1e-9, 2))
    assert float(curve.value[3, 0]) == -0.02787904068827629
