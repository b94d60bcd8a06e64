import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import irongall
from helpers import FLAT_PAPER
from irongall import plugin

SIDE = 200
SQUARE = np.array([[0.2, 0.2], [0.8, 0.2], [0.8, 0.8], [0.2, 0.8]])


def artwork(draw, **keys):
    irongall.register("mine", type("Mine", (plugin.Layer,), {"draw": lambda _, scene: draw(scene)}))
    tables = {"sim": {"kind": "dipoles", "count": 20}, "style.layers.mine": {}, **FLAT_PAPER}
    return irongall.load(tables | {"style.paper.color": "#ffffff"} | keys)


def ink(draw, side=SIDE, **keys):
    """How much black each pixel has."""
    return 1 - artwork(draw, **keys).frame(0, (side, side))[..., 0] / 255


@pytest.mark.parametrize("way", [1, -1])
def test_a_shape_with_a_hole_has_its_area(way):
    hole = (0.5 + (SQUARE - 0.5) / 3)[::way]
    found = ink(lambda _: plugin.shape(SQUARE, holes=[hole], color="#000", opacity=0.5))
    assert found.mean() == pytest.approx(0.5 * (0.36 - 0.04), rel=0.01)


def test_dots_and_polylines_have_their_areas_and_colors():
    dots = ink(lambda _: plugin.dots([[0.3, 0.3], [0.7, 0.7]], [0.2, 0.1], color=np.zeros(3)))
    assert dots.mean() == pytest.approx(np.pi * (0.01 + 0.0025), rel=0.02)
    lines = [SQUARE[:2], SQUARE[1:][::-1][:2]]
    pixels = artwork(lambda _: plugin.polylines(lines, 0.05, color=np.eye(3)[:2])).frame(
        0, "100x100"
    )
    assert [pixels[20, 50].tolist(), pixels[80, 50].tolist()] == [[255, 0, 0], [0, 255, 0]]


def test_text_lies_where_it_is_put_and_stays_text():
    def draw(_):
        return plugin.text("H<b>H", (0.1, 0.25), 0.2, align="left", color="#000")

    rows, columns = np.nonzero(ink(draw) > 0.5)
    assert columns.min() / SIDE == pytest.approx(0.105, abs=0.01)
    assert (rows.min() + rows.max()) / 2 / SIDE == pytest.approx(0.25, abs=0.01)
    assert "<b>" not in artwork(draw).poster("a.svg", at=0).read_text()


def whole_page(scene, values, **options):
    side = 1 / scene.view.scale
    return plugin.image(values, scene.view, (side, side), color="#000", **options)


def test_an_image_has_row_0_at_the_top_and_turns_with_the_camera():
    def draw(scene):
        return whole_page(scene, [[1, 0], [0, 0.5]], smooth=False)

    for turn in range(2):
        found = ink(draw, **{"camera.rotate": 90 * turn})[50::100, 50::100]
        assert np.rot90(found, -turn) == pytest.approx(np.array([[1, 0], [0, 0.5]]), abs=0.01)


def test_a_smooth_image_keeps_a_slope_straight():
    found = ink(lambda scene: whole_page(scene, np.tile((np.arange(10) + 0.5) / 10, (10, 1))))
    assert found[100, 40:160] == pytest.approx((np.arange(40, 160) + 0.5) / SIDE, abs=0.006)


@pytest.mark.parametrize("smooth", [True, False])
def test_a_stepped_image_has_the_same_tone_at_any_size(smooth):
    noise, steps = plugin.uniform(1, "noise", 150 * 150).reshape(150, 150), [0] * 6 + [1] * 4

    def draw(scene):
        return whole_page(scene, noise, opacity=steps, smooth=smooth)

    assert ink(draw, 40).mean() == pytest.approx(ink(draw, 900).mean(), abs=0.004)


def test_a_layer_reads_a_map():
    class Stipple(plugin.Layer):
        source: plugin.MapUse = plugin.setting(plugin.MapUse(), "The map.")

        def draw(self, scene):
            points = plugin.uniform(1, "place", 60_000).reshape(-1, 2)
            reader = scene.read_map(self.source)
            is_within = reader.distances(points) < 0
            assert (is_within == (reader.values(points) > 0.5)).mean() > 0.995
            return plugin.dots(points[is_within], 0.012)

    irongall.register("stipple", Stipple)
    tables = {"sim.kind": "dipoles", "maps.w.text": "A", "sim.count": 20}
    ours, usual = (
        irongall.load(tables | layers).frame(0, (SIDE, SIDE))[..., 0] < 128
        for layers in (
            {"style.layers.stipple.source": "w"},
            {"style.layers.map": {}, "style.layers.dots.opacity": 0},
        )
    )
    assert usual.mean() > 0.02 and (ours & usual).sum() > 0.8 * (ours | usual).sum()
    with pytest.raises(irongall.InputError, match="there is no map x"):
        irongall.load(tables | {"style.layers.stipple.source": "x"})


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda _: plugin.dots([1, 2, 3], 1), r"point must be \(n, 2\)"),
        (lambda _: plugin.dots([[0, np.nan]], 1), "point must be finite numbers, but it holds nan"),
        (lambda _: plugin.dots(SQUARE, [1, 2]), "diameter must be one number or 4"),
        (lambda _: plugin.dots(SQUARE, 1, color=(255, 0, 0)), "color must be from 0 to 1"),
        (lambda _: plugin.dots(SQUARE, 1, color="ink"), "use scene.inks.rgb"),
        (lambda _: plugin.dots(SQUARE * 1j, 1), "point must be real numbers"),
        (lambda _: plugin.polylines([[[0, 0]]], 1), "two points or more"),
        (lambda _: plugin.shape([[0, 0], [1]]), "rows of different lengths"),
        (lambda _: plugin.text("猫", (0, 0), 0.1), "has no"),
        (lambda _: plugin.text("a", (0, 0), 0.1, align="middle"), "align: "),
        (lambda scene: whole_page(scene, np.zeros(4)), r"values must be \(rows, columns\)"),
        (lambda scene: whole_page(scene, [[2]]), "values must be from 0 to 1, but it holds 2"),
        (lambda _: plugin.neighbors(SQUARE, -1), "reach must be"),
        (lambda _: None, "returned nothing, and not marks"),
        (lambda _: [SQUARE], "returned a value of type ndarray"),
    ],
)
def test_bad_arrays_are_named(draw, words):
    with pytest.raises((ValueError, irongall.WorkError), match=words):
        ink(draw)


WILD = st.sampled_from([0, 0.5, 1, -1, 1e-30, 3e4, 1e9, -1e14, 1e300, np.inf, np.nan])
ANY_ARRAY = arrays(float, array_shapes(min_dims=0, min_side=0, max_side=3), elements=WILD)
POINTS = arrays(float, st.tuples(st.integers(0, 4), st.just(2)), elements=WILD) | ANY_ARRAY


@given(POINTS, WILD | ANY_ARRAY, st.sampled_from(range(5)), st.sampled_from(["no-medium", "pen"]))
def test_any_array_is_drawn_or_refused(points, size, which, medium):
    def draw(scene):
        try:
            return [
                lambda: plugin.dots(points, size),
                lambda: plugin.polylines([points], size),
                lambda: plugin.shape(points),
                lambda: plugin.text("a", points.ravel()[:2], size),
                lambda: plugin.image(np.eye(3), scene.view, (size, size), at=points.ravel()[:2]),
            ][which]()
        except ValueError:
            return []

    assert ink(draw, 32, **{"style.use": medium}).shape == (32, 32)


def test_neighbors_are_all_the_close_pairs():
    points = plugin.uniform(1, "place", 1000).reshape(-1, 2)
    close = np.linalg.norm(points[:, None] - points, axis=2) < 0.05
    found = sorted(map(sorted, plugin.neighbors(points, 0.05).tolist()))
    assert found == np.argwhere(np.triu(close, 1)).tolist()
    assert plugin.neighbors([], 1).shape == (0, 2)
    assert len(plugin.neighbors(np.zeros((100, 2)), 1, most=2)) <= 200


def test_exact_functions_take_arrays():
    x = np.linspace(0.1, 3, 6).reshape(2, 3)
    assert np.array(plugin.cos_sin(x)) == pytest.approx(np.array([np.cos(x), np.sin(x)]))
    assert plugin.log(plugin.exp(x)) == pytest.approx(x)
    assert plugin.atan2(x, -1) == pytest.approx(np.arctan2(x, -1))
    assert plugin.exp(x)[0, 0] == plugin.exp(0.1)


def test_an_image_takes_its_stops_as_text():
    def draw(scene):
        side, stops = 1 / scene.view.scale, ["#ff0000", "#0000ff"]
        return plugin.image(
            [[0, 1]], scene.view, (side, side), color=stops, opacity=1, smooth=False
        )

    assert artwork(draw).frame(0, (40, 40))[20, [5, 35]].tolist() == [[255, 0, 0], [0, 0, 255]]


def test_a_kernel_checks_its_bounds_and_calls_exact_functions():
    @plugin.kernel
    def growth(values, index):
        return plugin.exp(values[index])

    assert growth(np.ones(2), 1) == pytest.approx(np.e)
    with pytest.raises(IndexError):
        growth(np.ones(2), 10**9)
