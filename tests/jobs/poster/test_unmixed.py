"""Drawing in named inks, one at a time."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import irongall
from helpers import difference, write
from irongall.compose.unmixing import unmixed
from irongall.core import color
from irongall.core.medium import Ground
from irongall.jobs.explore import cells
from irongall.paint.separating.ink_set import InkSet

TEAL, ORANGE, YELLOW, PINK = "#00838a", "#ff6c2f", "#ffe800", "#ff48b0"
INKS = f"--inks teal={TEAL},orange={ORANGE}"
# Blank at the left and dark at the right.
SHADED = """
maps.tone.gradient = "linear"
sim = { kind = "dipoles", count = 200, start = "box", boundary = "box", shape = "tone" }
poster = { at = 0.2, paper = "40x40mm", dpi = 200 }
camera.fit = "cover"
[style.layers.field_lines]
gap = 40
even = 1
opacity = 1
width = { map = "tone", range = [1, 2] }
"""
DISCS = """
sim = { kind = "dipoles", count = 1 }
poster = { at = 0, paper = "40x40mm", dpi = 100 }
camera.follow = true
[style.layers]
dots = { size = 1, opacity = 1, color = "accent" }
upper = { kind = "dots", size = 0.5, opacity = 1, color = "ink" }
"""


def pixels(path):
    with Image.open(path) as image:
        return np.array(image)


def plates(cli, recipe, options):
    assert cli(f"poster {write(recipe)} {INKS} --separations {options} -o a/").code == 0
    return [1 - pixels(f"a/{name}.png") / 255 for name in ("1-teal", "2-orange")]


def theme(style, *inks):
    own = irongall.load(write(DISCS), style=style)._recipe.style
    return unmixed(own.model_copy(update={"ink": own.ink.adopting(inks)}), inks).ink


def test_every_ink_of_a_theme_gives_way_and_unlike_ones_stay_unlike():
    two, three = theme("ink", ORANGE, TEAL), theme("risograph", YELLOW, TEAL, PINK)
    assert (two.color, two.pale, two.wash, two.accent) == (TEAL, TEAL, ORANGE, ORANGE)
    assert two.series(4) == (ORANGE, TEAL, ORANGE, TEAL)
    assert (three.color, three.wash, three.accent) == (TEAL, PINK, YELLOW)
    assert three.series(3) == (PINK, TEAL, YELLOW)
    one = theme("nocturne", PINK, PINK)
    assert {one.color, one.pale, one.wash, one.accent, one.twin, *one.palette} == {PINK}


@given(st.tuples(*[st.floats(0, 1)] * 3), st.sampled_from(["#f4ece0", "#0d0f16"]))
def test_any_color_prints_from_one_plate_as_it_is_shown(srgb, paper):
    own = (TEAL, ORANGE, YELLOW, "#000080")
    inks = InkSet(own, own, Ground(paper, (TEAL,), 0), is_unmixed=True)
    shown = inks(np.array([srgb]))
    amounts = inks.amounts(shown)
    assert np.count_nonzero(amounts) <= 1
    assert inks.mixed(amounts) == pytest.approx(shown, abs=0.01 if amounts.max() > 0.1 else 0.05)


def test_a_gray_ink_is_not_taken_for_a_tint_of_black():
    own = ("#000000", "#808080")
    inks = InkSet(own, own, Ground("#ffffff", own, 0), is_unmixed=True)
    assert inks.amounts(np.array([*map(color.rgb, own)])) == pytest.approx(np.eye(2), abs=1e-4)


@pytest.mark.parametrize(
    ("options", "is_teal_on_the_right"),
    [
        ("", True),
        ("--style pen", True),
        ("--set style.layers.field_lines.width.range=[2,1]", False),
        ("--style nocturne", False),
    ],
)
def test_the_strongest_ink_takes_the_widest_lines(cli, options, is_teal_on_the_right):
    teal, orange = plates(cli, SHADED, f"--unmixed {options}")
    right, left = (teal, orange) if is_teal_on_the_right else (orange, teal)
    assert min(left[:, :140].mean(), right[:, -140:].mean()) > 0.1
    assert max(right[:, :140].mean(), left[:, -140:].mean()) < 0.005


def test_a_layer_with_a_color_of_its_own_keeps_it(cli):
    teal, orange = plates(cli, SHADED + 'color = "accent"', "--unmixed")
    assert (teal.any(), orange.mean() > 0.1) == (False, True)


@pytest.mark.parametrize("medium", ["no-medium", "riso", "pen"])
def test_the_picture_is_what_the_plates_print(cli, medium):
    options = f"--unmixed --style white --style {medium}"
    options += " --set style.medium.slip=0 --set style.medium.starve=0" * (medium == "riso")
    plates(cli, SHADED, options)
    cli(f"poster {write(SHADED)} {INKS} {options} -o a.png")
    shown, printed = (
        pixels(each).reshape(9, 35, 9, 35, 3).mean(axis=(1, 3)) for each in ("a.png", "a/proof.png")
    )
    assert difference(shown, printed).mean() < 3


@pytest.mark.parametrize("medium", ["no-medium", "wash"])
def test_inks_still_overprint_where_marks_cross(cli, medium):
    teal, orange = plates(cli, DISCS, f"--unmixed --style {medium}")
    assert min(teal[76:82, 76:82].mean(), orange[76:82, 76:82].mean()) > 0.4


def test_mixed_inks_get_a_notice_that_names_the_cure(cli):
    command = f"poster {write(SHADED)} -o a.png"
    assert "mixed from teal and orange" in cli(f"{command} {INKS}").err
    assert "--unmixed" not in cli(f"{command} --inks black,red").err
    assert "ink" not in cli(f"{command} {INKS} --unmixed").err


def test_without_inks_it_changes_nothing_and_says_so(cli):
    assert "--unmixed needs --inks" in cli(f"poster {write(SHADED)} --unmixed -o a.png").err
    assert np.array_equal(pixels("a.png"), pixels(irongall.load(write(SHADED)).poster("b.png")))


def test_a_figure_is_drawn_in_the_pages_inks():
    page = write(f'figures = [{{ recipe = "{write(SHADED).name}" }}]', "page.toml")
    inks = {"teal": TEAL, "orange": ORANGE}
    made = irongall.load(page).poster("a.png", size=(500, 500), inks=inks, unmixed=True)
    for ink in inks.values():
        assert (np.abs(pixels(made) - 255 * color.rgb(ink)).max(axis=2) < 12).sum() > 500


def test_an_ink_that_is_like_the_paper_is_warned_of(cli):
    command = f"poster {write(DISCS)} --inks white,red --unmixed -o a.png"
    assert "The ink white is so like the paper" in cli(command).err
    assert "like the paper" not in cli(f"{command} --style nocturne").err


def test_a_contact_sheet_is_drawn_in_the_same_inks(cli):
    recipe = write(DISCS.replace("dpi = 100", f'inks = {{ teal = "{TEAL}" }}, unmixed = true'))
    assert cli(f"explore {recipe} --seeds 1 --cell 64 -o a.png").code == 0
    (cell,) = cells.resolved(irongall.load(recipe)._loaded.stack, [{"seed": 1}], 64)
    wanted = irongall.load(recipe).poster("b.png", size=cell.recipe.poster_size)
    assert np.array_equal(cells.thumbnail(cell.recipe).pixels, pixels(wanted))


@pytest.mark.parametrize(("kind", "name"), [("plotter", "a.svg"), ("separations", "a/")])
def test_what_is_made_from_a_proof_is_made_again_as_itself(cli, kind, name):
    proving = cli(f"poster {write(DISCS)} {INKS} --unmixed --{kind} --proof -o proof.png")
    assert proving.code == 0 and "only the proof" not in proving.err
    assert cli(f"poster proof.png -o {name}").code == cli(f"verify {name}").code == 0
    assert irongall.load(name).poster().suffix == Path(name).suffix
    assert irongall.load("proof.png").poster().suffix == ".png"


def test_a_cropped_plot_is_not_judged_against_the_whole_picture(cli):
    command = f"poster {write(SHADED)} {INKS} --unmixed --plotter --crop 0,0,60x300 -o a.svg"
    outcome = cli(command)
    assert "The plot draws" in outcome.err and "of the picture's ink" not in outcome.err
