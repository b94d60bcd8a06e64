import numpy as np
import pytest

import irongall
from helpers import FLAT_PAPER, write
from irongall.compose.composer import Composer
from irongall.core.page import Size
from irongall.jobs.simulating import plan_of
from irongall.kernels.workers import Workers
from irongall.layers.rattleback.trace.curve import smooth_curve
from irongall.timeline.timeline import Timeline

A0 = 9933  # Pixels across, at 300 dpi.


def drawer(contact="coulomb", side=500, **trace):
    """Gives the strokes at a time, on a square page."""
    overrides = {"sim.contact": contact, "style.layers.trace": trace}
    recipe = irongall.load(write('sim.kind = "rattleback"'), overrides=overrides)._recipe
    timeline = Timeline(plan_of(recipe), Workers(1))
    composer = Composer(recipe, Size(side, side))
    return lambda time: composer.marks(timeline.moment(time))[1:]


def points(marks):
    return np.vstack([marks[0].point, *(each.point[1:] for each in marks[1:])])


def reach(marks):
    return np.abs(points(marks) - 0.5).max()


def test_the_ink_changes_at_the_reversal_without_a_gap():
    draw = drawer()
    assert len(draw(4.221)) == 1
    before, after = draw(4.226)
    assert (255 * before.color[0]).round().tolist() == [0x1A, 0x15, 0x0E]
    assert (255 * after.color[0]).round().tolist() == [0x9C, 0x2F, 0x1C]
    assert (before.point[-1] == after.point[0]).all()


@pytest.mark.parametrize("of", ["tip", "table", "hull"])
@pytest.mark.parametrize("contact", ["rolling", "coulomb"])
def test_any_trace_fills_the_page_and_is_smooth_at_a0(contact, of):
    marks = drawer(contact, A0, of=of)(5)
    assert 0.44 < reach(marks) < 0.46
    # A chord misses its arc by an eighth of its length times the angle that the line turns by.
    chords = np.diff(points(marks) @ [1, 1j])
    turns = np.abs(np.angle(chords[1:] * chords[:-1].conj()))
    shorter = np.minimum(np.abs(chords[1:]), np.abs(chords[:-1]))
    assert (shorter * turns / 8).max() * A0 < 0.5


def test_the_curve_keeps_to_a_coarsely_sampled_circle():
    angles = np.arange(200) * 0.1
    curve, places = smooth_curve(np.stack([np.cos(angles), np.sin(angles)], 1), 150.5, 3e-5)
    assert places[[0, -1]].tolist() == [0, 150.5]
    assert np.hypot(*((curve[1:] + curve[:-1]) / 2).T) == pytest.approx(1, abs=1e-4)


def test_the_framing_widens_smoothly_and_always_holds_the_trace():
    draw, zooms = drawer("rolling"), []
    for time in np.arange(2.2, 3, 1 / 60):
        marks = draw(time)
        assert reach(marks) < 0.451
        zooms.append(np.log(np.hypot(*(marks[0].point[0] - 0.5))))  # Of the launch, a fixed point.
    assert (np.diff(zooms) < 1e-6).all()
    assert np.abs(np.diff(zooms, 2)).max() < 0.02


def test_a_given_radius_is_one_scale_for_all_laws():
    def tilt(contact):
        return np.hypot(*(points(drawer(contact, radius=7)(4)) - 0.5).T).max() / 0.45 * 7

    assert [tilt("rolling"), tilt("coulomb")] == pytest.approx([6.5, 0.92], abs=0.01)


def test_the_pen_moves_between_steps_and_an_old_line_fades():
    draw = drawer(duration=1, radius=1)
    first, middle, last = (draw(time)[0] for time in (3, 3.0001, 3.0002))
    assert middle.point[-1] == pytest.approx((first.point[-1] + last.point[-1]) / 2, abs=1e-4)
    assert (first.point[-1] != last.point[-1]).all()
    assert first.opacity[0] < 0.02 < 0.9 < first.opacity[-1]


@pytest.mark.parametrize("style", ["trace", "trace-table", "trace-hull"])
@pytest.mark.parametrize(("sim", "time"), [({}, 0), ({}, 1e-4), ({"spin": 0, "tilt": 0}, 0.5)])
def test_the_launch_and_a_body_at_rest_leave_at_most_a_speck(style, sim, time):
    overrides = {"sim": sim} | FLAT_PAPER
    art = irongall.load(write('sim.kind = "rattleback"'), style=style, overrides=overrides)
    inked = (art.frame(time, (200, 200)) != (0xF4, 0xEC, 0xE0)).any(axis=2)
    assert inked.sum() <= 9
