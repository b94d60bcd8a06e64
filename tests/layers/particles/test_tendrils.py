import numpy as np
import pytest

import irongall
from helpers import FLAT_PAPER, difference
from irongall.core.memory import PastStep
from irongall.core.page import Box, View
from irongall.core.snapshot import Snapshot
from irongall.layers.inks import Inks
from irongall.layers.layer import Scene
from irongall.layers.particles.tendrils.layer import Tendrils
from irongall.layers.particles.tendrils.partners import Rule, find_partners

VIEW = View(Box(0, 0, 1, 1), (0, 0), 0.01, (1, 0))
ROW = np.stack([np.arange(40.0), np.zeros(40)], axis=1)


def draw_row(linked_since=99.0, linked_until=-1.0):
    """A straight chain of magnets whose links held between two ages."""
    snapshot = Snapshot(0, {"position": ROW, "moment": np.tile([1.0, 0], (40, 1))}, {})
    chain, loose = np.array([*range(1, 40), -1], np.int32), np.full(40, -1, np.int32)
    past = [
        PastStep(age, chain if linked_until < age < linked_since else loose)
        for age in np.linspace(0.575, 0.025, 12)
    ]
    return Tendrils(linger=0.6).draw(Scene(snapshot, past, VIEW, 1.0, Inks()))[0]


def test_partners_follow_the_rule(small, workers):
    snapshot = irongall.load(small).snapshot()
    position, moment = snapshot["position"], snapshot["moment"]
    to = position[None] - position[:, None]
    ahead = (to * moment[:, None]).sum(axis=2)
    aside = np.abs(to[..., 0] * moment[:, None, 1] - to[..., 1] * moment[:, None, 0])
    fits = (moment @ moment.T > 0.85) & (aside < 0.5 * ahead) & (np.hypot(ahead, aside) < 4)
    cheapest = np.where(fits, aside + 0.12 * ahead, np.inf).argmin(axis=1)
    found = find_partners(position, moment, Rule(4.0, 0.85, 0.5), workers)
    assert (found == np.where(fits.any(axis=1), cheapest, -1)).all()
    assert (found >= 0).mean() > 0.5


def test_a_chain_is_one_stroke_that_swells_downstream_and_tapers_at_both_ends():
    line = draw_row()
    assert len(line.starts) == 2
    assert line.width[0] == line.width[-1] == 0
    assert (np.diff(line.width[:25]) > 0).all()


def test_links_fade_in_linger_and_fade_out():
    ages = np.arange(0, 0.61, 0.05)
    arriving = [draw_row(linked_since=age).width.sum() for age in ages]
    leaving = [draw_row(linked_until=age).width.sum() for age in ages]
    assert arriving == sorted(arriving)
    assert leaving == sorted(leaving, reverse=True)
    assert arriving[0] == leaving[-1] == 0
    assert arriving[2] < 0.01 * arriving[-1]
    assert leaving[3] > 0.9 * leaving[0]


def test_the_picture_never_jumps_not_even_when_a_new_step_is_remembered(small):
    art = irongall.load(small, overrides=FLAT_PAPER)
    for step in (60, 63, 66):
        before, after = (art.frame((step + nudge) / 60, (500, 500)) for nudge in (-0.005, 0.005))
        assert difference(before, after).mean() < 0.1
        assert (difference(before, after) > 25).mean() < 2e-4
    assert difference(after, art.frame(1.3, (500, 500))).mean() > 3


@pytest.mark.parametrize("count", [1, 2, 9])
def test_a_handful_of_magnets_can_be_drawn(small, count):
    picture = irongall.load(small, overrides={"sim.count": count}).frame(0.5, (50, 40))
    assert picture.shape == (40, 50, 3)
    assert picture.mean() > 150


def test_thorns_stand_on_the_stem_on_both_sides_and_end_in_points():
    arrays = {"position": ROW, "moment": np.tile([1.0, 0], (40, 1))}
    past = [PastStep(0.3, np.array([*range(1, 40), -1], np.int32))]
    thorns, stem = Tendrils(thorns=1).draw(Scene(Snapshot(0, arrays, {}), past, VIEW, 1.0, Inks()))
    feet, tips = thorns.starts[:-1], thorns.starts[1:] - 1
    assert thorns.point[feet, 1] == pytest.approx(stem.point[0, 1])
    assert thorns.point[tips, 1].min() < 0.495 < 0.505 < thorns.point[tips, 1].max()
    assert 0 == thorns.width[tips].max() < thorns.width[feet].max() <= stem.width.max()


def test_ghosts_add_ink_behind_the_lines_and_never_pop(small):
    ghosts = {"style.layers.tendrils.ghosts": 4, "style.layers.tendrils.ghost_duration": 0.6}
    plain, haunted = (irongall.load(small, overrides=FLAT_PAPER | each) for each in ({}, ghosts))
    assert haunted.frame(1.5, (300, 300)).mean() < plain.frame(1.5, (300, 300)).mean() - 0.5
    for step in (90, 93, 96):
        before, after = (haunted.frame((step + n) / 60, (300, 300)) for n in (-0.005, 0.005))
        assert difference(before, after).mean() < 0.1
