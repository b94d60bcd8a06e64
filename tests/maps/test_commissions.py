"""The bundled recipes that take an artist's own photograph or title."""

import numpy as np
import pytest
from PIL import Image

import irongall
from irongall.maps.edges import distances
from irongall.recipe.loading.library import bundled
from mapping import PHOTOGRAPHS, correlation


def tone(picture, shape):
    width, height = shape
    return np.array(
        picture.convert("L").resize((48, round(48 * height / width)), Image.Resampling.BOX)
    )


def likeness(recipe, photograph, **options):
    artwork = irongall.load(
        recipe, overrides={"maps.subject.image": PHOTOGRAPHS / photograph}, **options
    )
    source, drawn = (
        Image.open(PHOTOGRAPHS / photograph),
        Image.open(artwork.poster("a.png", dpi=30)),
    )
    assert drawn.width / drawn.height == pytest.approx(source.width / source.height, rel=0.005)
    return correlation(tone(drawn, source.size), tone(source, source.size))


@pytest.mark.parametrize("photograph", ["astronaut.png", "chelsea.png", "rocket.jpg"])
def test_a_portrait_has_the_tone_and_the_shape_of_its_photograph(photograph):
    assert likeness("portrait", photograph) >= 0.9


@pytest.mark.parametrize("recipe", ["portrait", "dust"])
def test_it_is_no_negative_on_dark_paper(recipe):
    assert likeness(recipe, "camera.png", style="nocturne") >= 0.9


def test_a_cut_page_fits_its_paper_and_a_size_in_pixels_is_kept():
    def size(**poster):
        changes = {"maps.subject.image": PHOTOGRAPHS / "coffee.png", "poster": poster}
        return tuple(irongall.load("portrait", overrides=changes)._recipe.poster_size)

    assert size(dpi=25.4) == (594, 396)
    assert size(dpi=25.4, cut=False) == (594, 420)
    assert size(dpi=25.4, orientation="portrait") == (420, 280)
    assert size(size=[100, 100]) == (100, 100)


def test_a_picture_gathers_and_melts():
    artwork = irongall.load("apparition", overrides={"sim.count": 10_000})
    source = Image.open(bundled("pictures")["ammonite"])
    frames = (Image.fromarray(artwork.frame(at, size=(160, 200))) for at in (3, 8.5, 13))
    before, during, after = (correlation(tone(f, f.size), tone(source, f.size)) for f in frames)
    assert during > 0.6
    assert max(abs(before), abs(after)) < 0.3


def test_no_line_of_a_cover_touches_its_title():
    changes = {"maps.title.text": "The Iron Sea", "style.layers.title.opacity": 0, "poster.at": 1}
    artwork = irongall.load("cover", style=["white", "no-medium"], overrides=changes)
    letters = irongall.load(
        "cover", style=["white", "no-medium"], overrides=changes | {"style.layers.title.opacity": 1}
    )
    lines, whole = (each.frame(size=(600, 900)).astype(int) for each in (artwork, letters))
    is_letter = np.abs(lines - whole).max(axis=2) > 30
    assert is_letter.mean() > 0.02
    assert lines[is_letter].min() > 235
    edges = artwork._recipe.sim.placed_maps().placed("title", 0).edges()
    assert distances(edges, artwork.snapshot()["position"]).min() > 0
