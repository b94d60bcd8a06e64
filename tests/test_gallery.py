"""The bundled recipes as a collection, and the page that shows them."""

import pytest
from PIL import Image

import gallery
import irongall
from helpers import MEDIA
from irongall.layers import LAYERS
from irongall.recipe.loading.library import bundled, summary
from irongall.sims import SYSTEMS

NAMES = list(bundled("recipes"))


@pytest.fixture(scope="module")
def recipes():
    return [irongall.load(name)._recipe for name in NAMES]


def test_there_are_at_least_two_dozen():
    assert len(NAMES) >= 24


def test_every_system_is_shown(recipes):
    assert {recipe.sim.kind for recipe in recipes if recipe.has_system} == set(SYSTEMS)


def test_every_layer_is_shown(recipes):
    shown = {layer.kind for recipe in recipes for layer in recipe.style.layers.values()}
    assert shown == set(LAYERS)


def test_every_medium_has_a_recipe_and_a_crop():
    shown = {
        each.kind for name in gallery.CROPS for each in irongall.load(name)._recipe.style.media
    }
    assert shown == set(MEDIA)
    assert {path.stem for path in (gallery.PICTURES / "crops").iterdir()} == set(gallery.CROPS)


def test_the_plates_are_numbered_from_one_with_no_gap_or_repeat(recipes):
    numbers = sorted(int(recipe.plate.number) for recipe in recipes if recipe.plate)
    assert numbers == list(range(1, len(numbers) + 1))


@pytest.mark.parametrize("name", NAMES)
def test_a_recipe_is_short_and_opens_by_saying_what_it_is(name):
    path = bundled("recipes")[name]
    lines = path.read_text(encoding="utf-8").splitlines()
    assert lines[0].startswith("# ")
    assert len(summary(path).split()) >= 5
    assert summary(path).endswith(".")
    assert len(lines) <= 60


@pytest.mark.parametrize("name", NAMES)
def test_a_recipe_has_a_picture_of_the_shape_that_it_is_composed_for(name):
    width, height = gallery._shape(irongall.load(name))
    with Image.open(gallery.picture_of(name)) as picture:
        assert max(picture.size) == gallery.LONG_SIDE
        assert picture.width / picture.height == pytest.approx(width / height, rel=0.005)


def test_the_page_is_current():
    written = gallery.PAGE.read_text(encoding="utf-8")
    assert written == gallery.page(), "Run scripts/regenerate gallery."


def test_the_pictures_have_no_strays_and_are_light():
    paths = list(gallery.PICTURES.glob("*.jpg"))
    assert {path.stem for path in paths} == {*NAMES, "sheet", "preview"}
    assert sum(path.stat().st_size for path in paths) < 270_000 * len(NAMES)
    assert sum(path.stat().st_size for path in gallery.PICTURES.rglob("*.jpg")) < 20_000_000


def test_an_unknown_name_is_refused():
    with pytest.raises(SystemExit, match="Not a bundled recipe: whirls"):
        gallery.main(["whirls"])
