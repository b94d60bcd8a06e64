"""Several recipes on one page."""

import csv
import json
import re
import subprocess
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import irongall
from composing import CLOUD, SIZE, entries, write_parts
from helpers import decode, difference, resolved, write
from irongall.compose.composer import Composer
from irongall.compose.figures.grid import Request, cells_for
from irongall.core import memory
from irongall.core.page import Box, Size

WHITE = '[style]\nuse = "white"\n'
BARE = "[grid]\ngap = 0\nmargin = 0\nborder = false\nnumbered = false\n"
RED = 'recipe = "cloud"\nstyle.use = "dots"\nstyle.layers.dots = { color = "#ff0000", size = 1 }'
BLUE = RED.replace("#ff0000", "#0000ff") + "\nseed = 9"


@pytest.fixture(autouse=True)
def parts():
    write_parts()


def page(*figures, head=WHITE, **options):
    return irongall.load(write(head + entries("figures", *figures), "page.toml"), **options)


def inked(pixels, channel):
    """Where a pure red or blue shows."""
    return pixels[..., channel].astype(int) - pixels[..., 2 - channel] > 60


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()]) / (mask.shape[::-1] * 2)


@pytest.mark.parametrize(
    "extra", ["", '[style]\nuse = ["dots", "nocturne", "glow"]\n[plate]\ntitle = "Mine"\n']
)
def test_an_only_figure_has_the_pixels_of_its_recipe(extra):
    write(CLOUD + extra, "cloud.toml")
    alone, whole = irongall.load("cloud.toml"), page('recipe = "cloud"', head="")
    assert np.array_equal(whole.frame(), alone.frame())
    assert np.array_equal(whole.frame(at=0.3), alone.frame(at=0.3))
    films = [decode(art.render("a.mp4", start=0.2))[1] for art in (whole, alone)]
    assert np.array_equal(*films)


def test_each_figure_is_its_recipe_at_its_own_moment_and_seed():
    both = page('recipe = "cloud"', 'recipe = "ring"', head=WHITE + BARE).frame(size=(240, 120))
    for half, name in zip(np.split(both, 2, axis=1), ("cloud", "ring"), strict=True):
        alone = irongall.load(f"{name}.toml", style="white").frame(size=(120, 120))
        assert alone.min() < 200
        assert difference(half, alone).max() <= 2


def test_in_a_film_each_runs_from_its_own_start_and_at_gives_that_moment():
    art = page('recipe = "cloud"', 'recipe = "ring"\nvideo.speed = 2', head=WHITE + BARE)
    art.render("frames/", size=(240, 120), fps=10, duration=0.4)
    frame = np.array(Image.open("frames/frame-00003.png"))
    assert np.array_equal(frame, art.frame(at=0.3, size=(240, 120)))
    for half, (name, time) in zip(
        np.split(frame, 2, 1), (("cloud", 0.8), ("ring", 0.6)), strict=True
    ):
        alone = irongall.load(f"{name}.toml", style="white").frame(at=time, size=(120, 120))
        assert difference(half, alone).max() <= 2


@pytest.mark.parametrize(("size", "axis"), [((400, 200), 0), ((200, 400), 1)])
def test_the_grid_suits_the_page(size, axis):
    pixels = page(RED, BLUE).frame(size=size)
    red, blue = bounds(inked(pixels, 0)), bounds(inked(pixels, 2))
    assert red[2 + axis] < 0.5 < blue[axis]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.integers(1, 3), st.integers(1, 2)), min_size=1, max_size=9),
    st.floats(0.7, 2),
)
def test_cells_and_their_captions_never_overlap_or_leave_the_space(spans, width):
    space = Box(0.1, 0.1, width, 1)
    cells = cells_for([Request(span, 1.0, lambda _: 0.02) for span in spans], space, 0.01, None)
    cells = [cell._replace(height=cell.height + 0.02).outset(-1e-9) for cell in cells]
    assert all(cell.overlap(space) == pytest.approx(cell) for cell in cells)
    assert not any(first.overlap(second) for first, second in combinations(cells, 2))


def test_a_box_a_circle_and_a_span():
    filling = "\ncamera.zoom = 3"
    pixels = page(
        RED + filling + "\nbox = [0.5, 0.25, 0.4, 0.5]",
        BLUE + filling + "\nround = true\nbox = [0, 0, 0.4, 0.4]",
    ).frame(size=(400, 400))
    assert bounds(inked(pixels, 0)) == pytest.approx([0.5, 0.25, 0.9, 0.75], abs=0.03)
    rows, columns = np.nonzero(inked(pixels, 2))
    assert 72 < np.hypot(rows - 79.5, columns - 79.5).max() <= 80.5
    wide = page(
        RED + filling + "\nspan = 2",
        BLUE + filling,
        BLUE + filling,
        head=WHITE + BARE + "columns = 2\n",
    ).frame(size=(200, 200))
    assert bounds(inked(wide, 0)) == pytest.approx([0, 0, 1, 0.5], abs=0.05)


def test_one_lies_over_a_pale_one_or_covers_it():
    lower, upper = RED + '\nname = "a"', BLUE + '\nover = "a"'
    both = page(lower, upper).frame(size=(300, 300))
    assert bounds(inked(both, 0)) == pytest.approx(bounds(inked(both, 2)), abs=0.08)
    assert not inked(page(lower, upper + "\ncovers = true").frame(size=(300, 300)), 0).any()
    strengths = [
        np.ptp(
            page(f"{lower}\nopacity = {opacity}", head=WHITE + BARE).frame(size=(200, 200)), 2
        ).sum()
        for opacity in (0.4, 0.8)
    ]
    assert strengths[0] / strengths[1] == pytest.approx(0.5, abs=0.06)


def test_a_detail_is_that_part_enlarged_with_its_place_marked_and_shares_the_run(steps):
    detail = 'detail_of = "cloud"\nspot = [0.6, 0.4]\nmagnify = 4'
    whole, enlarged = np.split(page(RED, detail, head=WHITE + BARE).frame(size=(200, 100)), 2, 1)
    together = steps.pop("dipoles")
    alone = page(RED, head=WHITE).frame(size=(400, 400))
    assert together == steps["dipoles"]
    assert inked(enlarged, 0).any()
    assert difference(enlarged, alone[110:210, 190:290]).max() <= 2
    rows, columns = np.nonzero(whole[..., 0] < 250)  # Only the marker takes any red away.
    assert [columns.min(), rows.min(), columns.max(), rows.max()] == pytest.approx(
        [47, 27, 72, 52], abs=1
    )


def test_a_detail_may_be_drawn_otherwise(steps):
    detail = 'detail_of = "cloud"\nstyle.use = "trails"\nstyle.layers.trails.color = "#0000ff"'
    art = page(RED, detail + "\nstyle.layers.trails.width = 3", head=WHITE + BARE)
    pixels = art.frame(size=(300, 150))
    assert steps["dipoles"] == art._recipe.parts["figures", 0].sim.steps_per_second
    assert inked(pixels[:, 150:], 2).any()
    assert not inked(pixels[:, 150:], 0).any()
    assert np.array_equal(irongall.load(write(art.to_toml())).frame(size=(300, 150)), pixels)


def test_the_page_has_one_paper_and_inks_that_show_on_it():
    write(CLOUD + '[style]\nuse = ["nocturne", "glow"]\n', "night.toml")
    write(CLOUD + '[style]\nink.color = "#800000"\n', "red.toml")
    art = page(
        'recipe = "night"', 'recipe = "red"', 'recipe = "cloud"', head='style.use = "risograph"\n'
    )
    night, red, cloud = (each["style"] for each in resolved(write(art.to_toml()))["figures"])
    assert {each["paper"]["color"] for each in (night, red, cloud)} == {"#f7f2e7"}
    assert "medium" not in night
    assert [each["ink"]["color"] for each in (night, red, cloud)] == [
        "#1554a8",
        "#800000",
        "#1554a8",
    ]
    plain = page('recipe = "night"', 'recipe = "cloud"', head="")._recipe
    assert plain.parts["figures", 0].style.ink.color == plain.style.ink.color


def test_captions_are_numbered_and_every_figure_is_paths():
    art = page(
        'recipe = "cloud"\ncaption = "A <b> & c"',
        'recipe = "ring"\ncaption = false',
        'recipe = "ring"\nround = true',
        head=WHITE + "paper.transparent = true\n",
    )
    composer = Composer(art._recipe, Size(*SIZE))
    lines = [
        each.wording.text for set_ in composer._drawing._arrangement._type.values() for each in set_
    ]
    assert lines == ["Fig. 1.", "A <b> & c", "Fig. 2."]
    drawn = art.poster("a.svg", size=(300, 200)).read_text()
    assert "<image" not in drawn
    assert "<b>" not in drawn
    art.poster("a.pdf", size=(600, 400), dpi=72)
    assert len(subprocess.check_output(["pdfimages", "-list", "a.pdf"]).splitlines()) == 2
    subprocess.run(
        ["pdftocairo", "-png", "-transp", "-singlefile", "-r", "72", "a.pdf", "a"], check=True
    )
    seen, painted = np.array(Image.open("a.png"))[..., 3], art.frame(size=(600, 400))[..., 3]
    coarse = [each.reshape(20, 20, 30, 20).mean(axis=(1, 3)).ravel() for each in (seen, painted)]
    assert np.corrcoef(*coarse)[0, 1] > 0.9


@pytest.mark.parametrize(
    "how",
    [
        "poster -o a.png --size 120x90",
        "poster -o a.svg --size 120x90 --plotter",
        "poster -o a/ --size 120x90 --separations",
        "render -o a.mp4 --size 120x90 --duration 0.3 --loop",
        "data -o a.npz",
        "data -o a.csv",
    ],
)
def test_an_output_remakes_itself_with_the_parts_gone(cli, how):
    page('recipe = "cloud"', 'recipe = "ring"\nsim.count = 50', 'detail_of = "cloud"\nround = true')
    command, *options = how.split()
    assert cli(command, "page.toml", *options).code == 0
    for name in ("page", "cloud", "ring"):
        Path(f"{name}.toml").unlink()
    outcome = cli("verify", options[1])
    assert outcome.code == 0, outcome
    assert cli("verify", options[1], "--set", "figures.1.sim.count=51").code == 1


def test_data_names_each_figures_measures_and_arrays(cli):
    art = page('recipe = "cloud"', 'recipe = "ring"')
    alone = [irongall.load(name).snapshot() for name in ("cloud.toml", "ring.toml")]
    printed = json.loads(cli("data page.toml -o a.csv").out)
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    for index, own in enumerate(alone):
        assert printed[f"figures.{index}.state_hash"] == own.measures["state_hash"]
        assert np.array_equal(art.snapshot()[f"figures.{index}.position"], own["position"])
        last = [row for row in rows if row["part"] == f"figures.{index}"][-1]
        assert last["state_hash"] == own.measures["state_hash"]
    swept = art.sweep("figures.1.sim.count", [40, 50], save="a.png")
    assert len({row["figures.0.state_hash"] for row in swept}) == 1
    assert len({row["figures.1.state_hash"] for row in swept}) == 2


def test_seeds_move_every_figure_but_one_that_has_its_own(cli):
    page('recipe = "cloud"', 'recipe = "cloud"\nseed = 20')

    def seeds(recipe, **options):
        return [each["seed"] for each in resolved(recipe, **options)["figures"]]

    assert seeds("page.toml") == [3, 20]
    assert seeds("page.toml", seed=5) == [7, 20]
    assert cli("poster page.toml --seeds 4,5 --size 60x40 -o a.png").code == 0
    assert seeds("a-5.png") == seeds("a-4.png", seed=5) == [7, 20]
    assert cli("explore page.toml --seeds 1..2 --cell 64 -o b.png").code == 0
    assert cli("explore page.toml --vary figures.0.sim.count=50,90 --cell 64 -o b.png").code == 0


def test_a_page_may_have_its_own_system_and_a_figure_its_own_figures():
    write(WHITE + entries("figures", RED, BLUE), "pair.toml")
    head = '[sim]\nkind = "chain"\ncount = 40\n[poster]\nat = 0.1\n' + WHITE
    art = page('recipe = "pair"\nbox = [0.5, 0.5, 0.5, 0.25]', head=head)
    pixels = art.frame(size=(400, 400))
    assert (bounds(inked(pixels, 0) | inked(pixels, 2)) >= 0.5).all()
    assert pixels[:200, :200].min() < 200
    assert np.array_equal(irongall.load(write(art.to_toml())).frame(size=(400, 400)), pixels)


def test_the_figures_share_one_budget(monkeypatch):
    monkeypatch.setattr(memory, "MAX_SHARED_BYTES", 6_000_000)
    many = [f'recipe = "cloud"\nseed = {n}\nsim.count = 6000\nposter.at = 0' for n in range(12)]
    page(*many[:2]).frame(size=SIZE)
    with pytest.raises(irongall.InputError, match=re.escape("figures: these runs would need")):
        page(*many).frame(size=SIZE)
