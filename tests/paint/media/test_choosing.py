"""How a recipe picks its media, and what is refused."""

import json

import jsonschema
import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import MEDIA, difference, resolved, write

PEN = """
sim = { kind = "dipoles", count = 300 }
video = { size = "160x120", start = 1, duration = 0.2 }
poster = { at = 1, paper = "40x30mm", dpi = 200 }
[style]
use = ["tendrils", "pen"]
medium = { dry = 2, sheet = "A6" }
"""


def medium_of(**options):
    return resolved(write(PEN), **options)["style"].get("medium")


@pytest.mark.parametrize(
    "options",
    [
        {"style": "wash"},
        {"overrides": {"style.medium": "Wash"}},
        {"overrides": {"style.medium.kind": "wash"}},
    ],
)
def test_another_medium_keeps_only_the_sheet(options):
    assert medium_of(**options) == resolved("whorls", style="wash")["style"]["medium"] | {
        "sheet": "A6"
    }


def test_a_theme_keeps_the_medium_and_the_same_medium_keeps_its_keys():
    assert (
        medium_of(style="nocturne") == medium_of(overrides={"style.medium": "pen"}) == medium_of()
    )
    assert (medium_of()["dry"], medium_of(overrides={"style.medium": False})) == (2, None)


def test_a_layers_medium_can_be_named_and_then_tuned_or_replaced():
    def own(*changes):
        path = write(PEN + 'layers.tendrils.medium = { kind = "wash", blooms = 0.5 }')
        return resolved(path, overrides=dict(changes))["style"]["layers"]["tendrils"]["medium"]

    assert own(("style.layers.tendrils.medium.rim", 2)) == own() | {"rim": 2}
    assert own(("style.layers.tendrils.medium", "glow"))["radius"] == 6


def test_no_medium_is_exactly_the_plain_picture():
    plain = irongall.load(write(PEN), overrides={"style.medium": False}).frame()
    assert np.array_equal(irongall.load(write(PEN), style="no-medium").frame(), plain)
    assert difference(irongall.load(write(PEN)).frame(), plain).max() > 20


def test_a_layer_keeps_its_own_medium_with_a_notice_unless_there_is_to_be_none(cli):
    path = write(PEN + 'layers.tendrils.medium = "wash"')
    assert "tendrils keeps its own medium" in cli(f"show {path} --style riso").err
    assert cli(f"show {path} --style no-medium").err == ""
    assert irongall.load(path, style="no-medium")._recipe.style.media == []


def test_a_layer_with_its_own_medium_leaves_the_rest_in_the_styles():
    def frame(medium, dots):
        layers = {"tendrils": {"medium": medium}, "dots": {"size": 0.5, "opacity": dots}}
        options = {"style.layers": layers, "style.paper.stock": "smooth", "plate.title": "A"}
        return irongall.load(write(PEN), overrides=options).frame(size=(320, 240))

    mixed, all_pen, lines = frame("riso", 1), frame("pen", 1), frame("riso", 0)
    away = difference(lines, frame("pen", 0)).max(axis=2) == 0
    has_dots = difference(mixed, lines).max(axis=2) > 50
    assert (away & has_dots).sum() > 300
    assert np.median(difference(mixed, all_pen)[away & has_dots]) <= 1
    assert difference(mixed, all_pen).max() > 30


@pytest.mark.parametrize("own", ["filings", "bars"])
def test_a_body_hides_what_is_under_it_in_another_medium(own):
    recipe = """
    sim = { kind = "filings", count = 3000, magnets = [{ at = [0, 0] }], pole_separation = 1.5 }
    style = { use = ["bars", "white", "pen"], layers.filings.width = 4 }
    plate.margin = 0
    """
    picture = irongall.load(write(recipe), overrides={f"style.layers.{own}.medium": "wash"}).frame(
        1, (300, 220)
    )
    assert picture[105:115, 115:140].min() == 255
    assert picture[60:80].mean() < 200


def test_the_sheet_decides_the_textures_whatever_the_size_of_the_print():
    def poster(**sheet):
        options = {"style.medium.sheet": False, **{f"poster.{k}": v for k, v in sheet.items()}}
        return irongall.load(write(PEN), overrides=options).frame(size=(320, 240))

    named = irongall.load(write(PEN)).frame(size=(320, 240))
    assert np.array_equal(poster(paper="A6"), named)
    assert difference(poster(paper="40x30mm"), named).mean() > 1


def test_a_sheet_is_coated_once(cli):
    layers = {"dots": {"medium": "none", "opacity": 0}, "again": {"kind": "dots", "opacity": 0}}
    once, between = (
        irongall.load(write(PEN), style="sunprint", overrides={"style.layers": each}).frame()
        for each in ({}, layers)
    )
    assert np.array_equal(once, between)
    tuned = "style.layers.tendrils.medium={kind='sunprint',softness=0.1}"
    assert "one coating" in cli(f"show {write(PEN)} --style sunprint --set {tuned}").err


def test_a_fade_keeps_the_coating():
    art = irongall.load(write(PEN), style="sunprint", overrides={"video.fade_in": 0.2})
    first = np.array(Image.open(min(art.render("frames/").iterdir())))
    assert first[20:100, 20:140, 0].max() < 90


@pytest.mark.parametrize("medium", MEDIA)
def test_any_paper_can_be_printed_on_at_any_size(medium):
    for paper, size in (("#ff0000", (1, 1)), ("#000000", (3000, 1)), ("#1a150e", (2, 70))):
        art = irongall.load(write(PEN), style=medium, overrides={"style.paper.color": paper})
        assert art.frame(size=size).shape == (*size[::-1], 3)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("--set style.medium=ink", 'there is no medium called "ink"'),
        ("--set style.medium.pitch=1", 'belongs in [style.medium] with kind = "riso"'),
        ("--set style.medium.feather=3", "at most 0.6"),
        ("--set style.medium.sheet=big", "is not a paper size"),
        ("--set style.medium.sheet=1x1mm", "Name a larger sheet"),
        ("--depth 12", "8, 16"),
    ],
)
def test_refusals(cli, option, words):
    outcome = cli(f"poster {write(PEN)} {option}")
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err


def test_a_length_may_have_a_unit():
    assert medium_of(overrides={"style.medium.feather": "0.01in"})["feather"] == 0.254


def test_the_schema_knows_each_mediums_keys(cli):
    validator = jsonschema.Draft7Validator(json.loads(cli("schema").out))

    def takes(medium):
        styles = ({"medium": medium}, {"layers": {"dots": {"medium": medium}}})
        return {validator.is_valid({"sim": {"kind": "dipoles"}, "style": each}) for each in styles}

    assert takes("wash") == takes({"sheet": "A4"}) == takes({"kind": "pen", "dry": 2}) == {True}
    assert takes("oil") == takes({"kind": "pen", "pitch": 1}) == {False}
