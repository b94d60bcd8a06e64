"""The exposure of any system, and a chain's beads."""

import numpy as np
import pytest

import irongall
from drawing import VIEW, scene
from helpers import write
from irongall.compose.composer import Composer
from irongall.core.memory import PastStep
from irongall.core.page import Size
from irongall.jobs.simulating import plan_of
from irongall.layers.chain.beads import Beads
from irongall.layers.particles.exposure import MAX_POINTS, Exposure
from irongall.sims import SYSTEMS
from irongall.timeline.timeline import Timeline


def film(workers, times, sim, **exposure):
    """The exposure's strokes at each time."""
    overrides = {"sim": sim, "style.use": ["exposure"], "style.layers.exposure": exposure}
    recipe = irongall.load(write(""), overrides=overrides)._recipe
    timeline = Timeline(plan_of(recipe), workers)
    composer = Composer(recipe, Size(200, 200))
    return [composer.marks(timeline.moment(time))[-1] for time in times]


def test_any_frame_rate_gives_the_same_marks(workers):
    slow, quick = (
        film(workers, np.arange(fps + 1) / fps * 1.31, {"kind": "chain"}, duration=1, moments=12)[
            -1
        ]
        for fps in (3, 25)
    )
    assert all(np.array_equal(*pair) for pair in zip(slow, quick, strict=True))


def test_nothing_pops(workers):
    frames = film(workers, 2 + np.arange(40) / 300, {"kind": "chain"}, duration=1, moments=8)
    beads = np.array([each.point.reshape(8, -1, 2)[:, 0] for each in frames])
    assert np.abs(np.diff(beads, axis=0)).max() < 2e-3
    assert all(np.array_equal(each.opacity, frames[0].opacity) for each in frames)


def test_a_chain_is_closed_curves_that_shrink(workers):
    (lines,) = film(workers, [1], {"kind": "chain", "pokes": []}, moments=3, shrink=0.5)
    loops = lines.point.reshape(3, -1, 2)
    assert (loops[:, 0] == loops[:, -1]).all()
    widths = np.ptp(loops[..., 0], axis=1)
    assert widths / widths[-1] == pytest.approx([0.5, 0.75, 1], abs=1e-3)


def test_the_oldest_moment_is_turned_tilted_and_moved():
    layer = Exposure(duration=1, moments=2, shrink=0, rotate=90, tilt=60, drift=(3, 0), fade=1)
    past = [PastStep(1.0, np.array([[10.0, 0.0]]))]
    (lines,) = layer.draw(scene(past, position=[[0.0, 2.0]]))
    assert VIEW.world(lines.point[::2]) == pytest.approx(np.array([[3, 5], [0, 1]]))
    assert lines.opacity[0] == 0


@pytest.mark.parametrize("kind", SYSTEMS)
def test_every_system_can_be_exposed(workers, kind):
    fewer = {"count": 200} if "count" in SYSTEMS[kind].model_fields else {}
    (lines,) = film(workers, [0.1], {"kind": kind} | fewer, duration=0.1, moments=4)
    assert len(lines.starts) > 4
    assert np.isfinite(lines.point).all()


def test_memory_is_bounded():
    crowd = scene(position=np.zeros((300_000, 2))).snapshot
    assert len(Exposure(moments=100).remember(crowd, 1, None)) == MAX_POINTS // 100


def test_beads_show_only_the_fingers_that_are_down():
    ring = np.array([[9.0, 0], [0, 9], [-9, 0]])
    lifted, down = (
        Beads().draw(scene(position=ring, link=ring, fingers=[[0.0, 0.0, radius]]))
        for radius in (0, 2)
    )
    assert len(down) > len(lifted)
    assert lifted[1].point[::4] == pytest.approx(VIEW.points(ring))
