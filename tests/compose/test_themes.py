from itertools import combinations

import imageio.v3 as iio
import numpy as np
import pytest

import irongall
from helpers import FLAT_PAPER, decode, difference, resolved
from irongall.compose.paper import paper_field
from irongall.core.marks import strokes
from irongall.core.page import Box, Size, View
from irongall.core.snapshot import Snapshot
from irongall.layers.filings.slivers import Slivers
from irongall.layers.inks import Inks
from irongall.layers.layer import Scene
from irongall.paint.pixels import to_rgb
from irongall.paint.raster import Raster
from irongall.recipe.tables.style import Paper

THEMES = ["ink", "cyanotype", "nocturne", "risograph"]
DRAWINGS = {"tendrils": "whorls", "segments": "whorls", "filings": "lodestone", "bars": "faraday"}
SMALL = {"sim.count": 1500, "poster.at": 2, "poster.size": "320x200"}


@pytest.mark.parametrize("drawing", DRAWINGS)
@pytest.mark.parametrize("theme", [*THEMES, "white"])
def test_any_theme_goes_with_any_drawing(theme, drawing):
    overrides = SMALL | FLAT_PAPER | {"plate": False}
    art = irongall.load(DRAWINGS[drawing], style=[drawing, theme], overrides=overrides)
    picture = art.frame(size=(320, 200)).astype(int)
    contrast = (picture - picture[0, 0]).mean(axis=2)
    is_dark = theme in ("cyanotype", "nocturne")
    assert (contrast > 40 if is_dark else contrast < -40).mean() > 0.02


@pytest.mark.parametrize("theme", THEMES)
def test_a_theme_leaves_nothing_of_the_one_before(theme):
    after = {str(resolved("whorls", style=[other, theme])) for other in [*THEMES, "transparent"]}
    assert len(after) == 1


@pytest.mark.parametrize("painter", ["ink", "cairo"])
def test_overprinted_inks_multiply(painter):
    inks = Inks(color="#0080ff", wash="#ff8080", overprint=True)
    line = strokes(np.array([0, 2]), np.array([[0.1, 0.5], [0.9, 0.5]]), 0.2, 1.0)
    white = paper_field(Paper(color="white").flat(), Box(0, 0, 1, 1))

    def printed(share):
        marks = [white, *inks.lay(line, "wash", "ink", np.full(2, share))]
        return to_rgb(Raster(marks, Size(200, 200), painter).whole())[100, 100].tolist()

    assert [printed(0), printed(0.5), printed(1)] == [[255, 128, 128], [0, 64, 128], [0, 128, 255]]


@pytest.mark.parametrize("drawing", ["basin", "engraved", "twins", "arrows"])
def test_the_pendulums_drawings_take_each_themes_inks(drawing):
    overrides = FLAT_PAPER | {"plate": False, "style.paper.color": "gray", "sim.friction": 0.5}
    arts = (irongall.load("twins", style=[drawing, theme], overrides=overrides) for theme in THEMES)
    pictures = [art.frame(3, (160, 120)) for art in arts]
    assert all(difference(*pair).max() > 40 for pair in combinations(pictures, 2))


def test_transparent_paper_laid_on_white_is_the_white_picture():
    clear, white = (
        iio.imread(irongall.load("lodestone", style=style, overrides=SMALL).poster(f"{style}.png"))
        for style in ("transparent", "white")
    )
    assert (clear[0, 0, 3], white[0, 0].tolist()) == (0, [255, 255, 255])
    alpha = clear[..., 3:] / 255
    assert difference(np.rint(clear[..., :3] * alpha + 255 * (1 - alpha)), white).max() <= 2


def test_a_film_on_transparent_paper_gets_its_flat_color(cli, small):
    assert "no transparency" in cli(f"render {small} --style transparent -o a.mp4").err
    assert difference(decode("a.mp4")[1][0, 0, 0], np.array([0xF4, 0xEC, 0xE0])).max() <= 2


def test_ink_that_would_not_show_is_pointed_out(cli, small):
    assert "nearly the color" in cli(f"poster {small} --style cyanotype --style white").err
    assert "nearly the color" not in cli(f"poster {small} --style white").err


def slivers(magnetization, **values):
    count = len(magnetization)
    arrays = {
        "position": np.zeros((count, 2)),
        "direction": np.tile([1.0, 0], (count, 1)),
        "magnetization": np.array(magnetization),
        "influence": np.zeros(count),
        "chain_offset": np.zeros((count, 2)),
    }
    scene = Scene(
        Snapshot(0, arrays, {}), (), View(Box(0, 0, 1, 1), (0, 0), 1, (1, 0)), 1.0, Inks()
    )
    return Slivers(**values).draw(scene)[0]


def test_memory_darkens_and_thickens_a_filing():
    lines = slivers([0, 0.1, 1], variety=0)
    assert (255 * lines.color[::2]).round().tolist() == [[38, 32, 22], [38, 32, 22], [26, 21, 14]]
    assert lines.opacity[::2] == pytest.approx([0.4, 0.4, 0.94])
    assert lines.width[::2] / lines.width[0] == pytest.approx([1, 1, 1.8])


def test_slivers_vary_in_length_and_weight():
    lines = slivers([0.0] * 500)
    for sizes in (np.diff(lines.point[:, 0])[::2], lines.width[::2] + lines.width[1::2]):
        assert np.percentile(sizes, 95) > 2.5 * np.percentile(sizes, 5)
