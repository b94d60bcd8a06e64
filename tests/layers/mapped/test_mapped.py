"""Maps that drive a layer's marks, bound them, or are drawn themselves."""

import subprocess
from typing import ClassVar

import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import resolved, write
from irongall.layers import LAYERS
from irongall.plugin import Layer, setting, strokes
from mapping import BOX, PHOTOGRAPHS, art, disc, ink, saved, values

SLOPE, DISC = {"m": {"gradient": "linear"}}, {"m": {"gradient": "radial"}}
NOTHING = {"dots": {"opacity": 0}}
X = (np.arange(200) + 0.5) / 200


class Rules(Layer):
    """A plugin's layer with no keys: ten lines of two vertices across the page."""

    needs: ClassVar = ()

    def draw(self, scene):
        ends = [(x, (row + 0.5) / 10) for row in range(10) for x in (0, 1)]
        return [strokes(np.arange(0, 21, 2), ends, 0.05, 1.0)]


class OwnWords(Rules):
    inside: bool = setting(True, "Something else.")
    clearance: str = setting("none", "Something else.")


@pytest.fixture(autouse=True)
def plugins(monkeypatch):
    monkeypatch.setitem(LAYERS, "rules", Rules)
    monkeypatch.setitem(LAYERS, "own", OwnWords)


@pytest.mark.parametrize("key", ["width", "opacity"])
def test_it_varies_along_one_stroke_of_a_plugins_layer(key):
    drawn = ink(art(SLOPE, layers={"rules": {key: {"map": "m", "range": [0.2, 1]}}}))
    assert drawn.mean(axis=0)[8:-8] == pytest.approx(0.5 * (0.2 + 0.8 * X[8:-8]), abs=0.012)


def test_fine_detail_shows_within_a_long_stroke():
    bars = saved(np.tile(np.repeat([0, 255], 20), (400, 10)))
    rules = {"opacity": {"map": "m"}, "width": {"map": "m", "range": [0.3, 0.3]}}
    drawn = ink(art({"m": {"image": bars}}, layers={"rules": rules}))
    assert drawn[10, 5::10] == pytest.approx(np.tile([1, 0], 10), abs=0.02)


@pytest.mark.parametrize(
    ("kind", "key"),
    [("tendrils", "width"), ("segments", "length"), ("dots", "size"), ("segments", "opacity")],
)
def test_where_the_map_is_dark_or_blank_it_is_as_with_that_value(kind, key):
    halves = {"m": {"image": saved(np.repeat([[255, 0]] * 2, 100, axis=1).repeat(100, axis=0))}}

    def drawn(value):
        return ink(
            art(halves, layers={kind: {key: value} | ({"stretch": 0} if key == "length" else {})}),
            400,
            at=1,
        )

    both = drawn({"map": "m", "range": [0.3, 0.9]})
    for value, part in ((0.3, np.s_[20:-20, 20:180]), (0.9, np.s_[20:-20, 220:-20])):
        assert np.abs(both - drawn(value))[part].mean() < 0.04 * drawn(value)[part].mean()


def test_a_range_can_be_animated_and_is_stored():
    width = {"map": "m", "range": {"keys": [[0, [0, 0]], [1, [1, 1]]], "ease": "linear"}}
    artwork = art(SLOPE, layers={"rules": {"width": width}})
    assert [ink(artwork, at=at).mean() for at in (0.2, 1)] == pytest.approx([0.1, 0.5], abs=0.01)
    assert resolved(write(artwork.to_toml()))["style"]["layers"]["rules"]["width"] == width


@pytest.mark.parametrize("earlier", ["1", "{ keys = [[0, 1]] }", '{ map = "m", range = [0, 3] }'])
def test_a_map_and_a_plain_value_replace_each_other(earlier):
    recipe = write(
        f'sim.kind = "dipoles"\nmaps.m.noise = true\n'
        f'style.layers.dots = {{ size = {earlier}, color = "accent" }}'
    )
    later = {"size": {"map": "M", "range": [1, 2]}, "color": {"map": "m"}}
    dots = resolved(recipe, overrides={"style.layers.dots": later})["style"]["layers"]["dots"]
    assert (dots["size"], dots["color"]["map"]) == ({"map": "m", "range": [1, 2]}, "m")
    plain = resolved(recipe, overrides={"style.layers.dots.size": 4})
    assert plain["style"]["layers"]["dots"]["size"] == 4


def test_colors_are_the_photographs_own_or_the_nearest_ink_or_a_blend():
    patches = np.repeat([[(10, 10, 10), (120, 110, 105), (30, 160, 60), (200, 60, 40)]], 4, axis=0)
    maps = {"m": {"image": saved(patches.repeat(50, 0).repeat(50, 1))}, "slope": SLOPE["m"]}

    def row(**color):
        return art(maps, layers={"rules": {"color": {"map": "m", **color}}}).frame(size=(200, 200))[
            10
        ]

    assert np.abs(row()[25::50] - patches[0]).max() <= 2
    assert row(inks=["#000", "#a03020"])[25::50].tolist() == [[0, 0, 0], *3 * [[160, 48, 32]]]
    blend = row(map="slope", range=["#f00", "#00f"]).astype(int)
    assert blend[4, 0] > 240 > 80 > blend[4, 2]
    assert blend[-4, 2] > 240 > 80 > blend[-4, 0]


LAYERS_TO_BOUND = {
    "long strokes": {"kind": "rules"},
    "pointed strokes": {"kind": "segments", "width": 6, "length": 6},
    "large dots": {"kind": "dots", "size": 3},
    "a field": {"kind": "map", "map": "card", "look": "tone"},
    "a shape": {"kind": "map", "map": "card", "look": "solid"},
}


@pytest.mark.parametrize("side", ["inside", "outside"])
@pytest.mark.parametrize("marks", LAYERS_TO_BOUND)
def test_no_ink_crosses_the_edge_and_the_rest_is_untouched(marks, side):
    maps, layer = DISC | {"card": {"gradient": "linear", "range": [1, 1]}}, LAYERS_TO_BOUND[marks]
    whole, bounded = (
        ink(art(maps, layers=NOTHING | {"a": layer | keys}), 400) for keys in ({}, {side: "m"})
    )
    beyond, within = (
        (~disc(400, 0.507), disc(400, 0.4))
        if side == "inside"
        else (disc(400, 0.493), ~disc(400, 0.6))
    )
    assert bounded[beyond].max() < 0.02
    assert np.abs(bounded - whole)[within].mean() < 0.004
    band = disc(400, 0.52) ^ disc(400, 0.48)
    assert bounded[band].sum() > 0.15 * whole[band].sum()


def test_a_clearance_keeps_marks_further_off():
    drawn = ink(art(DISC, layers={"rules": {"outside": "m", "clearance": 50}}), 400)
    assert drawn[disc(400, 0.593)].max() < 0.02 < drawn[disc(400, 0.62)].max()


def test_a_plugin_keeps_its_own_keys_of_the_same_names():
    assert ink(art({}, layers={"own": {"inside": False}})).mean() == pytest.approx(0.5, abs=0.01)


def test_a_pdf_shows_the_same():
    layers = {
        "segments": {"width": {"map": "m", "range": [6, 1]}, "outside": "m"},
        "map": {"look": "outline"},
    }
    artwork = art(DISC, layers=layers, poster={"at": 0, "paper": "2x2in", "dpi": 200})
    subprocess.run(
        ["pdftoppm", "-r", "800", "-gray", "-singlefile", artwork.poster("a.pdf"), "a"], check=True
    )
    shown = 1 - np.array(Image.open("a.pgm").reduce(4)) / 255
    assert np.abs(shown - ink(artwork, 400)).mean() < 0.03
    assert shown[disc(400, 0.48)].max() < 0.02


def test_the_camera_moves_over_a_map():
    camera = {"zoom": 2.16, "center": [10, 0], "rotate": 90}
    drawn = ink(art(SLOPE, layers=NOTHING | {"map": {}}, camera=camera))
    assert drawn[:, 100] == pytest.approx(1 - X / 2, abs=0.01)


def test_a_map_is_drawn_as_tone_a_solid_an_outline_or_in_color():
    def drawn(look, maps=DISC):
        return art(maps, layers=NOTHING | {"map": {"look": look, "width": 10}})

    assert ink(drawn("tone"))[100] == pytest.approx(1 - abs(2 * X - 1), abs=0.015)
    assert ink(drawn("solid")).mean() == pytest.approx(np.pi / 16, rel=0.005)
    assert ink(drawn("outline")).mean() == pytest.approx(np.pi / 2 * 0.01, rel=0.02)
    photograph = PHOTOGRAPHS / "astronaut.png"
    pixels = drawn("color", {"m": {"image": str(photograph)}}).frame(size=(512, 512))
    assert np.abs(pixels.astype(int) - Image.open(photograph)).mean() < 1


def test_an_island_in_a_hole_is_kept_when_a_shape_is_cut():
    target = saved(255 * ~(disc(radius=0.9) ^ disc(radius=0.6) ^ disc(radius=0.3)))
    layers = NOTHING | {"map": {"map": "target", "look": "solid", "inside": "m"}}
    drawn = ink(art(SLOPE | {"target": {"image": target}}, layers=layers))
    assert drawn[:, :99].max() < 0.02
    assert drawn.mean() == pytest.approx(np.pi / 8 * (0.81 - 0.36 + 0.09), rel=0.02)


def test_even_field_lines_ink_every_part_alike():
    def spread(even):
        lines = {"field_lines": {"gap": 15, "even": even, "opacity": 1, "of": "magnetization"}}
        blocks = ink(art({}, layers=lines), 400, at=1).reshape(20, 20, 20, 20).mean(axis=(1, 3))
        return blocks.mean(), blocks.std() / blocks.mean()

    (mean, even), (_, uneven) = spread(1), spread(0)
    assert mean == pytest.approx(0.3, abs=0.015)
    assert even < uneven / 2


def test_magnetization_is_the_moment_in_a_unit_of_area():
    artwork = art({}, BOX | {"moments": "aligned"})
    found = artwork.snapshot(0).samplers["magnetization"]
    inside = found(np.random.default_rng(1).uniform(-15, 15, (2000, 2)))
    assert inside.mean(axis=0) == pytest.approx([1, 0], abs=0.04)
    assert not found(np.array([[40.0, 0], [1e6, 0]])).any()
    with pytest.raises(irongall.InputError, match="filings gives no magnetization"):
        art({}, {"kind": "filings"}, {"field_lines": {"of": "magnetization"}})


def test_a_map_layer_draws_the_map_of_its_own_name_or_else_the_first():
    layers = {"dark": {"kind": "map"}, "other": {"kind": "map"}}
    shown = art(SLOPE | {"dark": {"noise": True}}, layers=layers)._recipe.style.layers
    assert (shown["dark"].map, shown["other"].map) == ("dark", "")


@pytest.mark.parametrize("table", [{"noise": 0.02}, {"gradient": "linear", "scale": 0.3}])
def test_an_endless_map_is_solid_all_over_the_page(table):
    drawn = ink(art({"m": table}, layers=NOTHING | {"map": {"look": "solid"}}), 400)
    assert ((drawn > 0.5) == (values(table, 400) > 0.5)).mean() > 0.97


def test_inks_replace_a_range_of_colors():
    shown = write(art(DISC, layers={"dots": {"color": {"map": "m", "range": ["ink"]}}}).to_toml())
    layers = resolved(shown, overrides={"style.layers.dots.color.inks": True})["style"]["layers"]
    assert layers["dots"]["color"] == {"map": "m", "inks": ["ink", "accent"], "range": []}
