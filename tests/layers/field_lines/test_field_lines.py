import pickle

import numpy as np
import pytest

import irongall
from drawing import VIEW, scene
from helpers import FLAT_PAPER, difference
from irongall.layers.field_lines.layer import FieldLines

GAP = 0.04


def poles(position):
    north, south = position - (15, 5), position + np.array([15, 5])
    return 40 * sum(
        s * r / ((r * r).sum(axis=1)[:, None] + 4) for s, r in ((1, north), (-1, south))
    )


def vortex(position):
    return position[:, ::-1] * (-1, 1)


def uniform(position):
    return np.tile([3.0, 1.0], (len(position), 1))


def draw(field):
    """The lines, the number of each vertex's line, and which vertices are plain to see."""
    (lines,) = FieldLines(gap=1000 * GAP, blur=0).draw(scene(samplers={"field": field}))
    owner = np.repeat(np.arange(len(lines.starts) - 1), np.diff(lines.starts))
    shows = (np.abs(lines.point - 0.5) < 0.5).all(axis=1) & (lines.width > 0.04 * GAP)
    return lines, owner, shows


@pytest.mark.parametrize("field", [poles, vortex, uniform])
def test_lines_follow_the_field(field):
    lines, owner, shows = draw(field)
    point, joined = VIEW.world(lines.point), (np.diff(owner) == 0) & shows[1:]
    step, true = np.diff(point, axis=0)[joined], field((point[1:] + point[:-1])[joined] / 2)
    cosine = (step * true).sum(axis=1) / np.hypot(*step.T) / np.hypot(*true.T)
    assert np.percentile(cosine, 1) > np.cos(np.radians(2))


@pytest.mark.parametrize("field", [poles, vortex, uniform])
def test_lines_neither_crowd_nor_leave_holes(field):
    lines, owner, shows = draw(field)
    x, y = (lines.point[shows] / GAP).T.astype(np.float32)
    apart = np.hypot(x[:, None] - x, y[:, None] - y)
    nearest = np.where(owner[shows][:, None] == owner[shows], np.inf, apart).min(axis=1)
    assert np.percentile(nearest, 1) > 0.45
    assert 0.8 < np.median(nearest) < 1.3
    probe_x, probe_y = np.random.default_rng(0).uniform(1, 1 / GAP - 1, (2, 500, 1))
    assert np.hypot(probe_x - x, probe_y - y).min(axis=1).max() < 1.3


def test_lines_end_in_points_and_are_heavier_in_a_strong_field():
    lines, _, shows = draw(poles)
    assert not lines.width[[*lines.starts[:-1], *(lines.starts[1:] - 1)]].any()
    strength, width = np.hypot(*poles(VIEW.world(lines.point[shows])).T), lines.width[shows]
    assert np.median(width[strength > 2]) > 1.25 * np.median(width[strength < 0.7])


def test_no_field_has_no_lines():
    assert not draw(np.zeros_like)[0].width.any()


def test_the_picture_changes_only_as_much_as_the_field():
    def picture(x):
        overrides = FLAT_PAPER | {"plate": False, "sim.count": 9, "sim.magnets": [{"at": [x, 0]}]}
        return irongall.load("faraday", style="field-lines", overrides=overrides).frame(
            0, (400, 400)
        )

    gap, still = 0.012 * 3, picture(0)
    redrawn = difference(still, picture(3 * gap)).mean()
    assert difference(still, picture(0.003 * gap)).mean() < 0.03 * redrawn
    assert difference(still, picture(0.03 * gap)).mean() < 0.2 * redrawn


def test_the_filings_sampler_is_the_field_that_turns_them():
    snapshot = irongall.load("lodestone", overrides={"sim.count": 501}).snapshot(0.5)
    sampler = snapshot.samplers["field"]
    strength = np.hypot(*sampler(snapshot["position"]).T)
    assert strength / (1 + strength) == pytest.approx(snapshot["influence"], rel=1e-5)
    assert len({sampler, pickle.loads(pickle.dumps(sampler))}) == 1
