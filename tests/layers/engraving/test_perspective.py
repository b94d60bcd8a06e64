"""The apparatus and the hull."""

import numpy as np
import pytest

import irongall
from helpers import write
from irongall.compose.composer import Composer
from irongall.core.marks import Field, Strokes
from irongall.core.page import Size
from irongall.jobs.execution.context import JobContext
from irongall.jobs.simulating import timeline_at
from irongall.kernels.workers import Workers
from irongall.layers.engraving.engraver import Engraver
from irongall.layers.engraving.lines import around, full_turn
from irongall.layers.pendulum.apparatus.parts import Instrument
from irongall.layers.rattleback.hull import body

PENDULUM = 'sim = { kind = "pendulum", friction = 0.5 }\nstyle.layers.apparatus.samples = 1'
RATTLEBACK = 'sim = { kind = "rattleback", contact = "rolling" }\nstyle.layers.hull = {}'


def marks(text, time, **overrides):
    recipe = irongall.load(write(text), overrides=overrides)._recipe
    moment = timeline_at(recipe, time, JobContext(Workers(1))).moment(time)
    return Composer(recipe, Size(100, 100), is_film=True).marks(moment)[1:]


def color_at(field, point):
    return field.sample(point[:1], point[1:], 1e-7)[0, 0]


def test_the_bob_stays_at_the_strings_length():
    instrument, place = Instrument(2.0, 5.0), np.array([[0.0, 0], [3.6, -4.8], [500, 0]])
    bob = instrument.lifted(place)
    assert np.linalg.norm(bob - instrument.pivot, axis=1) == pytest.approx(10)
    assert bob[1] - bob[0] == pytest.approx([3.6, -4.8, 2])
    assert instrument.bob(bob[1]).axes[2] == pytest.approx(0.052 * (instrument.pivot - bob[1]))


def test_the_board_has_the_colors_of_the_flat_map():
    board = marks(PENDULUM, 0, **{"camera.azimuth": 0, "camera.elevation": 50})[0]
    flat = marks(PENDULUM.replace("apparatus", "basin"), 0)[0]
    for place in around(full_turn(17), np.linspace(1.5, 2.6, 18)):
        found = color_at(board, board.projection.points(place))
        assert found == pytest.approx(
            color_at(flat, flat.view.points(place[None, :2])[0]), abs=0.01
        )
    assert board.coarse() is not None


def test_the_map_shows_neither_through_the_frame_nor_off_the_board():
    board = marks(PENDULUM, 0, **{"camera.azimuth": 90})[0]
    on_column, beside, beyond = np.array([[3.46, 0, 3], [3.46, 0.3, 3], [0, 3.1, 0]])
    points = board.projection.points(np.array([on_column, beside, beyond]))
    assert [color_at(board, each)[3] for each in points] == [0, 1, 0]


def test_a_still_camera_keeps_the_maps_tiles():
    before, after = (marks(PENDULUM, time)[0] for time in (0, 1))
    assert isinstance(before, Field)
    assert len({before, after}) == 1


def test_no_line_of_the_board_crosses_a_bob():
    _, blank, *_, fixtures = marks(PENDULUM, 0, **{"sim.bobs": [[-0.8, 1.7]]})
    rim = blank.outline.point
    middle = (rim.min(axis=0) + rim.max(axis=0)) / 2
    nearest = np.hypot(*(fixtures.point - middle).T).min()
    assert nearest == pytest.approx(np.ptp(rim[:, 0]) / 2, rel=0.01)


@pytest.mark.parametrize("exaggeration", [1, 4, 1000])
def test_the_hull_touches_the_table_and_never_sinks_in(exaggeration):
    now = irongall.load(write(RATTLEBACK)).snapshot(2.8)
    poses = body.posed(now["attitude"][None], now["center"][None], now["hull"], exaggeration)
    solid, depth = poses.last(), np.linspace(0, np.pi / 2, 400)[:, None]
    skin = solid.world(around(full_turn(400), np.cos(depth), -np.sin(depth))).reshape(-1, 3)
    lowest = skin[skin[:, 2].argmin()]
    assert -1e-12 < lowest[2] < 1e-5
    assert lowest[:2] == pytest.approx(poses.contact[0], abs=2e-3)

    _, x, y, _ = now["attitude"]
    tilt, drawn = 2 * np.arcsin(np.hypot(x, y)), np.arccos(solid.axes[2][2] / now["hull"][2])
    assert drawn == pytest.approx(min(exaggeration * tilt, np.radians(50)), rel=0.05)
    if exaggeration == 1:
        assert poses.contact[0] == pytest.approx(now["contact"])


def test_the_hulls_hatching_moves_with_it():
    projection = marks(PENDULUM, 0)[0].projection
    engraver, hull, own = Engraver(projection, 0.03, 1.0, False), np.array([2, 0.3, 0.2, 0.05]), []
    for half in (0, 0.1):
        attitude = np.array([[np.cos(half), 0, 0, np.sin(half)]])
        solid = body.posed(attitude, np.array([[half, 0, 0]]), hull, 1).last()
        own.append({tuple(each) for each in solid.own(body.figure(engraver, solid).point).round(6)})
    assert len(own[0] & own[1]) > 0.8 * len(own[0])


def test_the_traces_change_ink_at_the_reversal():
    before, after = (marks(RATTLEBACK, time) for time in (2.8, 2.9))
    assert (len(before), len(after)) == (2, 3)
    assert (255 * after[-1].color[0]).round().tolist() == [0x9C, 0x2F, 0x1C]


@pytest.mark.parametrize(
    ("text", "overrides"),
    [
        (PENDULUM, {"sim.magnets": 0, "sim.bobs": [], "camera.elevation": 90}),
        (PENDULUM, {"sim.bobs": [[0, 0], [40, 0]], "camera": {"elevation": 2, "distance": 1.5}}),
        (PENDULUM, {"style.layers.apparatus": {"width": 0, "fineness": 0.2, "twin": True}}),
        (RATTLEBACK, {"sim.spin": 0, "sim.tilt": 0, "camera": {"elevation": 90, "azimuth": 0}}),
        (
            RATTLEBACK,
            {"style.layers.hull": {"track": 0, "spiral": 0, "fineness": 0.2, "board": 20}},
        ),
    ],
)
def test_extremes_are_drawn(text, overrides):
    for time in (0, 0.101):
        lines = [each for each in marks(text, time, **overrides) if isinstance(each, Strokes)]
        assert lines
        assert all(np.isfinite(each.point).all() and (each.width >= 0).all() for each in lines)
        assert all((np.diff(each.starts) > 1).all() for each in lines)
