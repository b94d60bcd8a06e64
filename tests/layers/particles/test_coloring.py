import numpy as np
import pytest

import irongall
from drawing import VIEW, scene
from helpers import FLAT_PAPER, difference, resolved
from irongall.core import color
from irongall.core.errors import InputError
from irongall.layers.inks import Inks
from irongall.layers.particles.dots import Dots


def inks_of(layer, values, **given):
    arrays = {"position": np.zeros((len(values), 2)), layer.color_array: values}
    (dots,) = layer.draw(scene(**arrays, **given))
    return ["#" + np.rint(255 * each).astype(np.uint8).tobytes().hex() for each in dots.color[::2]]


def test_species_take_the_palette_and_sixteen_all_differ():
    inks = inks_of(Dots(color_by="species"), np.arange(16, dtype=np.uint8))
    assert inks[:2] == list(Inks().palette[:2])
    assert len(set(inks)) == 16


def test_a_plugins_negative_species_count_back_from_the_last():
    inks = inks_of(Dots(color_by="species"), np.array([-2, -1, 0, 1, 2]))
    assert inks[:2] == inks[3:] and len(set(inks)) == 3


@pytest.mark.parametrize("color_by", ["speed", "field"])
def test_a_scale_is_fixed_whatever_else_is_in_the_picture(color_by):
    layer = Dots(color_by=color_by, palette=("black", "white"), mid_speed=2, mid_field=2)
    low, middle, high = inks_of(layer, [[0, 0], [0, 2.0], [1e9, 0]])
    assert (low, high) == ("#000000", "#ffffff")
    assert color.to_oklab(middle)[0] == pytest.approx(0.5, abs=0.01)
    assert inks_of(layer, [[2.0, 0]]) == [middle]


def test_directions_go_round_without_a_seam():
    angle = np.radians(np.arange(361))
    inks = inks_of(Dots(color_by="direction"), np.stack([np.cos(angle), np.sin(angle)], axis=1))
    lab = np.array([color.to_oklab(each) for each in inks])
    assert np.abs(np.diff(lab, axis=0)).max() < 0.01
    assert np.linalg.norm(lab[:180] - lab[180:360], axis=1).min() > 0.05


@pytest.mark.parametrize("theme", ["ink", "cyanotype", "nocturne", "risograph"])
def test_every_species_stands_out_from_the_paper(theme):
    style = resolved("whorls", style=theme)["style"]
    paper, species = style["paper"]["color"], np.arange(16, dtype=np.uint8)
    for ink in inks_of(Dots(color_by="species"), species, inks=Inks(**style["ink"]), paper=paper):
        assert abs(color.to_oklab(ink)[0] - color.to_oklab(paper)[0]) > 0.2


@pytest.mark.parametrize("layer", ["dots", "segments", "trails", "tendrils", "graph"])
def test_each_layer_can_be_colored_each_way(small, layer):
    def picture(way):
        overrides = FLAT_PAPER | {f"style.layers.{layer}.color_by": way, "sim.count": 200}
        return irongall.load(small, style=layer, overrides=overrides).frame(0.7, (120, 120))

    plain = picture("ink")
    for way in ("species", "speed", "direction", "field"):
        assert difference(picture(way), plain).max() > 30


@pytest.mark.parametrize("way", ["species", "speed", "direction", "field"])
def test_a_color_that_the_system_lacks_is_refused_at_once(way):
    with pytest.raises(InputError, match="filings does not have"):
        irongall.load("lodestone", style="dots", overrides={"style.layers.dots.color_by": way})


def test_dots_are_sized_in_spacings_and_variety_adds_no_ink():
    cloud = scene(position=np.zeros((5000, 2)))
    (even,), (varied,) = (Dots(size=2, variety=each).draw(cloud) for each in (0, 1))
    assert even.width == pytest.approx(2 * VIEW.scale)
    assert (varied.width**2).sum() == pytest.approx((even.width**2).sum(), rel=1e-3)
    assert varied.width.max() > 5 * varied.width.min()
