import gc

import numba
import numpy as np
import pytest

import irongall
from helpers import difference
from irongall import plugin
from irongall.core.marks import strokes
from irongall.core.page import Size
from irongall.kernels.workers import Workers
from irongall.paint import coverage, ink, tiles
from irongall.paint.pixels import to_rgb
from irongall.paint.raster import Raster
from irongall.paint.tiles import Tile

SIDE = 200
BLACK = np.zeros(3)


def paint(lines, width, opacity=1.0, color=BLACK, painter="ink", pointed=0.0):
    """Polylines, given in pixels, on a clear page."""
    starts = np.cumsum([0, *map(len, lines)])
    marks = strokes(starts, np.vstack(lines) / SIDE, np.divide(width, SIDE), opacity, color)
    return Raster([marks._replace(pointed=pointed)], Size(SIDE, SIDE), painter).whole()


def alpha(pixels):
    return (pixels >> 24) / 255


def scribbles(count, vertices):
    random = np.random.default_rng(vertices)
    heading = random.random((count, 1)) * 7 + random.normal(0, 0.3, (count, vertices)).cumsum(1)
    steps = 9 * np.stack([np.cos(heading), np.sin(heading)], axis=2)
    return list(random.random((count, 1, 2)) * SIDE + steps.cumsum(axis=1))


@pytest.mark.parametrize("width", [0.15, 0.5, 1.0, 2.5, 7.0])
@pytest.mark.parametrize("length", [0, 3, 11])
def test_a_stroke_lays_its_own_area_of_ink(width, length):
    random = np.random.default_rng(1)
    middles = np.indices((9, 9)).reshape(2, -1).T * 20 + 15 + random.random((81, 2))
    angles = random.random(81) * np.pi
    halves = length / 2 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    laid = alpha(paint(list(np.stack([middles - halves, middles + halves], axis=1)), width)).sum()
    assert laid / 81 == pytest.approx(length * width + np.pi * width**2 / 4, rel=0.04, abs=1 / 255)


@pytest.mark.parametrize("painter", ["ink", "cairo"])
def test_crossings_darken_but_joints_do_not(painter):
    bent = [(20, 100), (60, 100), (100, 100), (150, 140)]
    laid = alpha(paint([bent, [(40, 20), (40, 180)]], 8, 0.5, painter=painter))
    assert [laid[100, 60], laid[100, 100], laid[100, 40]] == pytest.approx(
        [0.5, 0.5, 0.75], abs=0.01
    )


@pytest.mark.parametrize("painter", ["ink", "cairo"])
def test_a_pointed_stroke_is_a_parabolic_spindle(painter):
    widths = alpha(paint([[(20.5, 100), (180.5, 100)]], 8, painter=painter, pointed=1.0)).sum(
        axis=0
    )
    assert widths[[100, 60, 140, 19]] == pytest.approx([8, 6, 6, 0], abs=0.15)


def test_faint_ink_adds_up_in_its_own_color():
    pixels = paint([[(20, 100), (180, 100)]] * 1000, 6, 0.001, np.array([1.0, 0.0, 0.0]))
    assert alpha(pixels)[100, 100] == pytest.approx(1 - 0.999**1000, abs=0.005)
    assert list(to_rgb(pixels)[100, 100]) == [161, 0, 0]


@pytest.mark.parametrize("vertices", [2, 6])
@pytest.mark.parametrize("varying", [False, True])
def test_the_kernel_agrees_with_cairo(vertices, varying):
    lines, count = scribbles(120, vertices), 120 * vertices
    random = np.random.default_rng(2)
    looks = (2.0, 0.8, np.array([0.2, 0.5, 0.9]))
    if varying:
        shades = random.random((120, 1, 3)) / 2 + np.linspace(0, 0.2, vertices)[:, None]
        looks = (random.uniform(1, 3, count), random.uniform(0.6, 0.9, count), shades)
    ours, theirs = (paint(lines, *looks, painter=each).view(np.uint8) for each in ("ink", "cairo"))
    inked = np.maximum(ours, theirs) > 0
    assert difference(ours, theirs)[inked].mean() < 4
    assert difference(ours, theirs).max() < 40
    assert ours.mean() == pytest.approx(theirs.mean(), rel=0.02)


def test_tiles_leave_no_seams(monkeypatch):
    lines = [*scribbles(300, 5), *scribbles(300, 2), [(-50, 3), (260, 190)], [(9, 260), (12, -90)]]
    colors = np.random.default_rng(3).random((sum(map(len, lines)), 3))
    whole = paint(lines, 1.7, 0.7, colors)
    monkeypatch.setattr(tiles, "TILE_WIDTH", 37)
    assert (paint(lines, 1.7, 0.7, colors) == whole).all()


def test_long_strokes_of_many_colors_leave_no_seams(monkeypatch):
    random = np.random.default_rng(5)
    lines = random.uniform(0, SIDE, (40, 1, 2)) + random.normal(1, 1.5, (40, 150, 2)).cumsum(1)
    colors = random.random((40 * 150, 3))
    whole = paint(list(lines), 1.2, 0.9, colors)
    monkeypatch.setattr(tiles, "TILE_WIDTH", 37)
    assert (paint(list(lines), 1.2, 0.9, colors) == whole).all()


def test_bands_leave_no_seams():
    lines = [line * 0.3 + 20 for line in scribbles(200, 5)]
    here = paint(lines, 1.7, 0.7)[:110]
    moved = paint([line + np.array([0, 80]) for line in lines], 1.7, 0.7)[80:190]
    assert difference(alpha(here) * 255, alpha(moved) * 255).max() <= 1


def test_strokes_far_off_the_page_are_harmless():
    laid = alpha(paint([[(-1e12, -1e12), (-1e11, 1e13)], [(-1e5, 100), (1e5, 100)]], 2))
    assert laid.sum() == pytest.approx(2 * SIDE, rel=0.01)


def test_a_painted_frame_is_freed_without_the_cycle_collector(small):
    art = irongall.load(small, overrides={"plate.title": "Type"})
    gc.collect()
    gc.disable()
    try:
        art.frame(0.1)
        assert not any(isinstance(each, Raster) for each in gc.get_objects())
    finally:
        gc.enable()


@numba.njit
def first_patches(lines, runs, chosen, tile):
    """The patches of the first batch, and how many each of its segments is allowed."""
    table, owners = np.zeros((coverage.ROWS, 1000)), np.zeros((1000, 2), np.int64)
    _, count = ink._take_batch(table, owners, lines, runs, chosen, 0, tile)
    coverage.work_out(table, table.astype(np.float32), count, tile.scale)
    patches = np.empty((1_000_000, 6), np.int64)
    listed = ink._list_patches(patches, 0, table, owners, count, tile)
    return patches[:listed], ink._most_patches(tile)


def assert_stays_within(lines, tile):
    runs = tiles.StrokeIndex(lines, tile, Workers(1)).runs
    chosen = np.arange(len(runs.stroke), dtype=np.int32)
    patches, allowed = first_patches(lines, runs, chosen, tile)
    column, first, stop, _, segment, _ = patches.T
    assert 0 < np.bincount(segment).max() <= allowed
    assert segment.max() < ink._BATCH + tiles.RUN_SEGMENTS
    assert column.min() > 0 and column.max() < tile.width + 8
    assert first.min() >= 0 and stop.max() <= tile.height
    room = np.full((6, tile.height, tile.width + 16), 0.5, np.float32)
    ink._lay_strokes(room[2:4], lines, runs, chosen, tile, None)
    assert (room[:2] == 0.5).all() and (room[4:] == 0.5).all()


@pytest.mark.parametrize("width", [0.1, 9, 5000])
def test_a_stroke_far_larger_than_the_page_stays_within_its_tables(width):
    points = np.random.default_rng(1).normal(0, 30, (200, 2))
    assert_stays_within(strokes([0, 200], points, width / 64, 1.0), Tile(0, 0, 2048, 64, 64.0))


@pytest.mark.parametrize("far", np.geomspace(1e17, 1e22, 12))
def test_a_stroke_from_absurdly_far_stays_within_its_tile(far):
    lines = strokes(np.array([0, 3]), np.array([[-far, 0.5], [far, 0.5], [far, 0.6]]), 0.5, 0.9)
    assert_stays_within(lines, Tile(2048, 0, 2048, 64, 64.0))


@pytest.mark.parametrize(
    ("slip", "blamed"),
    [
        ({"starts": [0, 50]}, "starts"),
        ({"starts": [0]}, "starts"),
        ({"starts": []}, "starts"),
        ({"starts": [0, 3, 4]}, "starts"),
        ({"point": np.full((4, 2), np.nan)}, "point"),
        ({"point": np.zeros((4, 3))}, "point"),
        ({"color": np.zeros((2, 3))}, "color"),
        ({"color": [255, 0, 0]}, "color"),
        ({"width": np.inf}, "width"),
    ],
)
def test_a_plugins_strokes_are_checked(slip, blamed):
    sound = {"starts": [0, 2, 4], "point": np.zeros((4, 2)), "width": 0.01, "opacity": 1}
    assert len(plugin.strokes(**sound).point) == 4
    with pytest.raises(ValueError, match=blamed):
        plugin.strokes(**sound | slip)
