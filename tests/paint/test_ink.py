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
from irongall.paint import brushes, tiles
from irongall.paint.ink import batches, patches, strips
from irongall.paint.ink.dots import are_dots
from irongall.paint.ink.evenness import is_evenly_colored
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


@pytest.mark.parametrize("width", [0.2, 1.7, 9])
def test_strokes_of_one_color_each_leave_no_seams(monkeypatch, width):
    lines = [*scribbles(200, 5), *scribbles(200, 2), [(-50, 3), (260, 190)], [(9, 260), (12, -90)]]
    lines += [[(-3e4, 50), (3e4, 70)], [(50, 50), (50, 50)]]
    colors = np.random.default_rng(3).random((len(lines), 3)).repeat([*map(len, lines)], axis=0)
    whole = paint(lines, width, 0.7, colors, pointed=0.5)
    monkeypatch.setattr(tiles, "TILE_WIDTH", 37)
    assert (paint(lines, width, 0.7, colors, pointed=0.5) == whole).all()


def by_each_kernel(monkeypatch, *arguments, **options):
    for is_even in (True, False):
        monkeypatch.setattr(brushes, "is_evenly_colored", lambda *_, is_even=is_even: is_even)
        if not is_even:
            monkeypatch.setattr(brushes, "are_dots", lambda _: False)
        yield paint(*arguments, **options).view(np.uint8)


@pytest.mark.parametrize("vertices", [2, 3, 40])
@pytest.mark.parametrize("opacity", [0.01, 1.0])
@pytest.mark.parametrize("is_colored", [False, True])
def test_both_kernels_give_one_picture(monkeypatch, vertices, opacity, is_colored):
    random, lines = np.random.default_rng(4), [*scribbles(150, vertices), *scribbles(50, 2)]
    lines += [[(-20, 30), (220, 30.01)], [(70, -20), (70, 220)], [(-900, 0), (900, 190)]]
    counts = [*map(len, lines)]
    widths = np.exp(random.uniform(-3, 2.5, sum(counts)))
    color = random.random((len(lines), 3)).repeat(counts, axis=0) if is_colored else BLACK
    pair = by_each_kernel(monkeypatch, lines, widths, opacity, color, pointed=0.7)
    differences = difference(*pair)
    assert differences.max() <= 1 and differences.mean() < 0.001


@pytest.mark.parametrize("is_colored", [False, True])
def test_dots_are_inked_as_any_stroke_would_be_and_leave_no_seams(monkeypatch, is_colored):
    random = np.random.default_rng(7)
    middles = np.vstack([random.uniform(-20, SIDE + 20, (600, 2)), [(1e19, 5), (-1e9, -1e9)]])
    widths, opacities = np.exp(random.uniform(-3, 4, 602)), random.random(602)
    color = random.random((2 * 602, 3)) if is_colored else BLACK
    dots = list(middles[:, None].repeat(2, axis=1)), widths.repeat(2), opacities.repeat(2), color
    assert are_dots(strokes(2 * np.arange(603), np.vstack(dots[0]), *dots[1:]))
    whole = paint(*dots)
    monkeypatch.setattr(tiles, "TILE_WIDTH", 37)
    assert (paint(*dots) == whole).all()
    differences = difference(*by_each_kernel(monkeypatch, *dots))
    assert differences.max() <= 1 and differences.mean() < 0.001


@pytest.mark.parametrize(
    "change",
    [
        {"point": np.array([[0.0, 0], [0, 0], [1, 1], [1, 1.001]])},
        {"width": np.array([1, 1, 1, 2], np.float32)},
        {"opacity": np.array([1, 1, 1, 0], np.float32)},
        {"starts": np.array([0, 4])},
        {"pointed": 0.5},
    ],
)
def test_strokes_that_are_almost_dots_are_not_taken_for_them(change):
    dots = strokes([0, 2, 4], np.array([[0, 0], [0, 0], [1, 1], [1, 1]]), 1, 1)
    assert are_dots(dots) and not are_dots(dots._replace(**change))


@pytest.mark.parametrize(
    ("change", "opacity", "is_even"),
    [(3.5, 0.05, True), (3.5, 1, True), (10, 0.05, False), (60, 0.01, False)],
)
def test_colors_that_pass_as_even_stay_within_what_verify_allows(
    monkeypatch, change, opacity, is_even
):
    """The worst case: the page is full of strokes that all change one way, going one way."""
    across = np.linspace((0, 0), (40, 0), 21)
    lines = np.random.default_rng(6).uniform(-40, SIDE, (12_000, 1, 2)) + across
    colors = np.tile(np.linspace((0.4, 0.4, 0.4), 0.4 + change / 255, 21), (len(lines), 1))
    mark = strokes(21 * np.arange(len(lines) + 1), np.vstack(lines) / SIDE, 0, opacity, colors)
    assert is_evenly_colored(mark, SIDE) == is_even
    differences = difference(*by_each_kernel(monkeypatch, list(lines), 2, opacity, colors))
    assert (differences.max() <= 8 and differences.mean() <= 0.25) == is_even


def test_a_leap_of_color_in_one_long_stroke_is_not_even():
    points, colors = np.linspace((0, 0.5), (9, 0.5), 900), np.zeros((900, 3))
    colors[450:] = 20 / 255
    assert not is_evenly_colored(strokes([0, 900], points, 0.01, 1, colors), SIDE)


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
        assert not any(issubclass(type(each), Raster) for each in gc.get_objects())
    finally:
        gc.enable()


@numba.njit
def first_pieces(lines, runs, chosen, tile):
    """The patches of the first batch, how many each of its segments is allowed, and its strips."""
    batch, listed = batches.empty_batch(), strips.no_strips()
    _, count = batches.take_batch(batch, lines, runs, chosen, 0, tile)
    table, spans = np.empty((1_000_000, 6), np.int64), np.empty((6, batches.BATCH_ROOM))
    stop = patches._list_patches(table, 0, batch, spans, count, tile)
    cut = strips.cut(listed, batch, count, tile, tile.height // 2, tile.width // 4)
    return table[:stop], patches._most_patches(tile), listed.numbers, cut


def assert_stays_within(lines, tile):
    runs = tiles.StrokeIndex(lines, tile, Workers(1)).runs
    chosen = np.arange(len(runs.stroke), dtype=np.int32)
    found, allowed, numbers, cut = first_pieces(lines, runs, chosen, tile)
    column, first, stop, _, segment, _ = found.T
    assert 0 < np.bincount(segment).max() <= allowed
    assert segment.max() < batches.BATCH_ROOM
    assert column.min() > 0 and column.max() < tile.width + 8
    assert first.min() >= 0 and stop.max() <= tile.height
    room = np.full((6, tile.height, tile.width + 16), 0.5, np.float32)
    patches._lay_strokes(room[2:4], lines, runs, chosen, tile, None)
    assert (room[:2] == 0.5).all() and (room[4:] == 0.5).all()

    assert 0 < cut <= numbers.shape[1] - 8
    _, first_cell, last_step = numbers[:, :cut].astype(int)
    row, column = np.divmod(first_cell, tile.width // 4)
    assert row.max() < tile.height // 2 and (column + last_step).max() < tile.width // 4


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
