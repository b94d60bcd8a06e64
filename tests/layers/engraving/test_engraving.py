"""The projection, and the cutting of lines."""

import numpy as np
import pytest

from irongall.core.orbit import Orbit
from irongall.core.page import Box, View
from irongall.layers.engraving.engraver import Engraver
from irongall.layers.engraving.lines import around, full_turn, lines
from irongall.layers.engraving.projection import Projection
from irongall.layers.engraving.solids import ball, ellipsoid, rod

DRUM = np.array([(3.0, -4.0), (3.0, 4.0)])  # Its radius is 5.
EYE = (0.0, -5.0, 0.0)
SQUARE = Box(0, 0, 1, 1)


def projection(azimuth=0, elevation=0, zoom=1, frame=SQUARE):
    return Projection.framing(
        DRUM, Orbit(azimuth, elevation, 2, zoom), View(frame, (0, 0), 0.1, (1, 0))
    )


def ends(cut):
    return cut.point[np.column_stack([cut.starts[:-1], cut.starts[1:] - 1])]


def length(cut):
    return np.linalg.norm(np.diff(ends(cut), axis=1), axis=2).sum()


def test_projection_by_hand():
    # The eye is 10 off, so the drum's near side is 7 off and 8 high. It fills 0.95 of the page.
    focus = 0.95 * 7 / 8
    points = np.array([[0.0, 0, 0], [0, -3, 4], [2, 0, 0], [2, 10, 0]])
    expected = [[0.5, 0.5], [0.5, 0.025], [0.5 + focus / 5, 0.5], [0.5 + focus / 10, 0.5]]
    assert projection().points(points) == pytest.approx(np.array(expected))
    assert projection(zoom=2).points(points) - 0.5 == pytest.approx(2 * (np.array(expected) - 0.5))
    assert projection(90, 30).eye == pytest.approx((5 * 3**0.5, 0, 5))


@pytest.mark.parametrize("frame", [Box(0.1, 0.2, 1.5, 0.4), Box(0.6, 0, 0.3, 1)])
@pytest.mark.parametrize("elevation", [2, 35, 90])
def test_the_subject_fits_any_frame_and_the_table_is_found_again(frame, elevation):
    seeing = projection(40, elevation, frame=frame)
    point = seeing.points(around(full_turn(500)[:, None], *DRUM.T)).reshape(-1, 2)
    assert np.abs((point - frame[:2]) / frame[2:] - 0.5).max() == pytest.approx(0.475, abs=1e-3)
    place = around(full_turn(7), 2.0)
    assert seeing.on_table(seeing.points(place)) == pytest.approx(place[:, :2])


def test_a_line_behind_a_ball_is_cut_where_sight_grazes_it():
    behind, solids = (
        lines(np.array([[-20.0, 7, 0], [20, 7, 0]]), np.array([0, 4])),
        [ball((0, 0, 0), 3)],
    )
    seen = behind.seen(EYE, solids)  # The tangent's slope is 3 in 4, and the line is 12 off.
    assert ends(seen)[..., 0] == pytest.approx(np.array([[-20, -9], [9, 20]]), abs=0.03)
    assert seen.width == pytest.approx([0, 1.1, 2.9, 4], abs=0.01)
    assert ends(behind.hidden(EYE, solids))[..., 0] == pytest.approx(np.array([[-9, 9]]), abs=0.03)


def test_lines_in_front_stay_whole_and_those_behind_are_gone():
    point = np.array([[[x, y, 0] for x in (-0.5, 0, 0.5)] for y in (-4, 4, -3.5, 0)])
    seen = lines(point, 1.0).seen(EYE, [ball((0, 0, 0), 3)])
    assert seen.starts.tolist() == [0, 3, 6]
    assert seen.point.tolist() == point[[0, 2]].reshape(-1, 3).tolist()


def test_a_thread_cuts_a_long_segment():
    thread = rod((0.1, 0, -1), (0.1, 0, 1), 1e-3)
    hidden = lines(np.array([[-9.0, 5, 0], [9, 5, 0]]), 1.0).hidden(EYE, [thread])
    assert length(hidden) == pytest.approx(4e-3, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_cuts_agree_with_marching_along_each_line_of_sight(seed):
    chance = np.random.default_rng(seed)
    solids = [
        rod(*chance.normal(size=(2, 3)), 0.5),
        ellipsoid(chance.normal(size=3) / 2, chance.normal(size=(3, 3)), -0.7, 0.2),
    ]
    share, march = np.linspace(0, 1, 200)[:, None], np.linspace(0, 1, 500)[:, None, None]
    for start, end in 1.3 * chance.normal(size=(12, 2, 3)):
        point = start + share * (end - start)
        is_hidden = np.zeros(len(share), bool)
        for solid in solids:
            x, y, z = solid.own(point + march * (EYE - point)).T
            inside = (x * x + y * y + solid.bulge * z * z < 1) & (solid.low < z) & (z < solid.high)
            is_hidden |= inside.any(axis=1)
        line = lines(np.array([start, end]), 1.0)
        hidden, seen = (length(cut(EYE, solids)) / length(line) for cut in (line.hidden, line.seen))
        assert (hidden, hidden + seen) == (
            pytest.approx(is_hidden.mean(), abs=0.02),
            pytest.approx(1),
        )


def test_a_solid_hides_its_own_back_but_not_its_outline():
    engraver, solid = Engraver(projection(20, 30), 0.1, 1.0, False), ball((0, 0, 0), 2)
    outline, eye = engraver.outlines(solid), engraver.projection.eye
    assert np.array_equal(outline.seen(eye, [solid]).point, outline.point)
    rings = lines(solid.world(around(full_turn(64), 1.0)), 1.0).seen(eye, [solid]).point
    assert (rings @ eye).min() == pytest.approx(4, abs=1.2)  # At the silhouette it is radius².


def test_hatching_swells_in_the_shade_and_on_dark_paper_in_the_light():
    for is_on_dark in (False, True):
        side = Engraver(projection(0, 30), 0.1, 1.0, is_on_dark).side(rod((0, 0, -1), (0, 0, 1), 1))
        left, right = (side.width[side.point[:, 0] * sign > 0].sum() for sign in (-1, 1))
        assert left > 1.5 * right if is_on_dark else right > 1.5 * left


def test_a_shadow_falls_away_from_the_lamp():
    engraver = Engraver(projection(0, 30), 0.05, 1.0, False)
    shadow = engraver.shadow(engraver.ruling(5), [ball((0, 0, 2), 0.5)], 0.5)
    center = np.array([0, 0, 2]) - 2 * engraver.light / engraver.light[2]
    assert shadow.point.mean(axis=0) == pytest.approx(center, abs=0.05)
    assert length(shadow) * 0.05 == pytest.approx(np.pi / 4 / engraver.light[2], rel=0.05)
