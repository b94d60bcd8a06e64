"""What a pen plotter is given."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
import shapely
import vpype
import vpype_cli
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import irongall
from helpers import difference, resolved, write
from irongall.core.marks import Outline, Shape, strokes
from irongall.core.medium import Ground
from irongall.core.page import Box
from irongall.kernels.workers import Workers
from irongall.layers.primitives import dots, polylines
from irongall.lettering.fonts import garamond
from irongall.lettering.shaping import Type
from irongall.paint.plotting.lines import Lines
from irongall.paint.plotting.plan import Distances, plan
from irongall.paint.plotting.routes import Polylines, ordered
from irongall.paint.plotting.tracing import Manner, Tracer
from irongall.paint.separating.ink_set import InkSet

PEN, BLACK, WHITE, RED = 0.003, np.zeros(3), np.ones(3), np.array([1.0, 0, 0])
SPECIES = """
sim = { kind = "dipoles", count = 500, species = 3, swim = 0.012 }
poster = { at = 2, paper = "A6", plotter = true }
[style]
use = ["tendrils-trails", "risograph"]
layers.trails = { color_by = "species", palette = ["#ff4f9a", "#1554a8", "#ffb511"] }
layers.tendrils = { color_by = "species", palette = ["#ff4f9a", "#1554a8", "#ffb511"] }
"""
MAP = """
sim = { kind = "pendulum", friction = 0.6 }
style = { use = ["basin"], layers.basin.shading = 0 }
poster = { at = 0, paper = "60x60mm", plotter = true, plot.hatch = true }
"""


def drawn(*marks, **manner):
    """The lines of a black pen and of a red one, on a page of side 1."""
    inks = InkSet(("black", "red"), ("#000000", "#ff0000"), Ground("#ffffff", ("#000000",), 0))
    tracer = Tracer(inks, Manner(PEN, **manner), Workers(1))
    tracer.add(marks, Box(0, 0, 1, 1))
    return plan(tracer, 2, PEN)


def line(*points, width=PEN, ink=BLACK):
    return polylines(np.array([points], float), width, ink)


def length(lines):
    return Distances.of([lines]).drawn


def inked(lines, pen=PEN):
    return shapely.MultiLineString(lines).buffer(pen / 2)


def layers(path):
    """Each layer's lines in millimeters, by its label."""
    return {
        group.get("{http://www.inkscape.org/namespaces/inkscape}label"): [
            np.array(re.split("[ ,]", each.get("points")), float).reshape(-1, 2) for each in group
        ]
        for group in ElementTree.parse(path).findall("{*}g")
    }


def test_named_inks_give_exactly_a_layer_each():
    inks = {'pink <"&">': "#ff48b0", "blue": "#0078bf", "unused": "#000000", "yellow": "#ffe800"}
    found = layers(irongall.load(write(SPECIES), overrides={"poster.inks": inks}).poster())
    assert list(found) == [f"{number} {name}" for number, name in enumerate(inks, start=1)]
    assert [len(each) > 100 for each in found.values()] == [True, True, False, True]
    assert list(layers(irongall.load(write(SPECIES)).poster())) == ["1 yellow", "2 pink", "3 blue"]


def test_arrows_do_not_run_through_the_chart_or_the_magnets():
    def lines(*shown):
        own = {"arrows": {"gap": 12}, "magnets": {"size": 3}, "separation": {"size": 1.5}}
        style = {"layers": {name: own[name] for name in shown}}
        overrides = {"style": style, "poster": {"plotter": True, "at": 1, "paper": "A4"}}
        found = layers(irongall.load(write('sim.kind = "pendulum"'), overrides=overrides).poster())
        return [each for layer in found.values() for each in layer]

    on_top = lines("magnets", "separation")
    bodies = shapely.union_all([shapely.MultiPoint(each).convex_hull for each in on_top]).buffer(
        -0.05
    )
    own, arrows, both = (
        shapely.MultiLineString(each).intersection(bodies).length
        for each in (on_top, lines("arrows"), lines("arrows", "magnets", "separation"))
    )
    assert arrows > 1000
    assert both == pytest.approx(own, abs=1)


@pytest.mark.parametrize(
    ("cover", "hidden"),
    [
        (Shape(Outline.of_box(Box(0.3, 0.4, 0.2, 0.2)), WHITE), 0.2),
        (Shape(Outline.of_box(Box(0.3, 0.4, 0.2, 0.2)), RED), 0.2),
        (Shape(Outline.of_box(Box(0.3, 0.4, 0.2, 0.2)), RED, 0.3), 0),
        (dots(np.array([[0.5, 0.53]]), 0.1, WHITE), 0.08),
        (line([0.5, 0.2], [0.5, 0.8], width=0.05, ink=RED), 0.05),
        (line([0.5, 0.2], [0.5, 0.8], ink=RED), 0),
    ],
)
def test_what_is_opaque_hides_only_what_is_beneath_it(cover, hidden):
    under = line([0.1, 0.5], [0.9, 0.5])
    assert length(drawn(under, cover)[0]) == pytest.approx(0.8 - hidden, abs=0.001)
    assert length(drawn(cover, under)[0]) == pytest.approx(0.8)


def test_a_disc_hides_the_one_before_it():
    rings = drawn(dots(np.array([[0.45, 0.5], [0.55, 0.5]]), 0.2, BLACK))[0]
    assert length(rings) == pytest.approx(np.pi * 0.197 * 5 / 3, rel=0.01)


@pytest.mark.parametrize(
    ("marks", "total"),
    [
        ([line([0.1, 0.1], [0.4, 0.5]), line([0.4, 0.5], [0.1, 0.1])], 0.5),
        ([line([0.1, 0.5], [0.6, 0.5], [0.3, 0.5])], 0.5),
        ([line([0.1, 0.5], [0.6, 0.5]), line([0.4, 0.5001], [0.9, 0.5001], ink=RED)], 0.8),
        ([line([0.1, 0.5], [0.9, 0.5]), line([0.5, 0.1], [0.5, 0.9])], 1.6),
        ([line([0.1, 0.5], [0.9, 0.5]), line([0.1, 0.502], [0.9, 0.502])], 1.6),
    ],
)
def test_no_line_is_drawn_twice(marks, total):
    assert sum(map(length, drawn(*marks))) == pytest.approx(total, abs=1e-6)


def test_a_dense_bundle_is_thinned_and_still_covers_its_ground():
    bundle = [line([0.1, y], [0.9, y]) for y in np.linspace(0.5, 0.53, 300)]
    lines = drawn(*bundle)[0]
    assert inked(lines).contains(shapely.box(0.1, 0.5, 0.9, 0.53))
    assert length(lines) < 0.8 * 70


@given(st.lists(st.tuples(*[st.integers(-3, 6)] * 2), min_size=2, max_size=6))
def test_lines_are_cut_to_a_box_as_shapely_cuts_them(points):
    lines = Lines.of([np.array(points, float)], 0, 0).within(Box(0.5, 0, 2.5, 3))
    box = shapely.box(0.5, 0, 3, 3)
    wanted = sum(
        shapely.LineString(points[i : i + 2]).intersection(box).length
        for i in range(len(points) - 1)
    )
    steps = lines.point[lines.segments + 1] - lines.point[lines.segments]
    assert np.hypot(*steps.T).sum() == pytest.approx(wanted, abs=1e-9)
    assert shapely.covers(box.buffer(1e-9), shapely.points(lines.point)).all()


def test_with_weight_a_swelling_line_has_its_width_all_along():
    x = np.linspace(0.1, 0.9, 41)
    width = np.interp(x, [0.1, 0.9], [PEN, 7 * PEN])
    swelling = strokes(np.array([0, 41]), np.column_stack([x, np.full(41, 0.5)]), width, 1.0)
    assert length(drawn(swelling)[0]) == pytest.approx(0.8)
    ink = inked(drawn(swelling, has_weight=True)[0])
    for at, wanted in zip(x[1:-1], width[1:-1], strict=True):
        across = ink.intersection(shapely.LineString([(at, 0), (at, 1)]))
        assert (across.geom_type, across.length) == (
            "LineString",
            pytest.approx(wanted, abs=0.45 * PEN),
        )


def test_hatching_fills_shapes_and_discs_to_their_tone():
    square, hole = (
        Outline.of_box(Box(0.1, 0.1, 0.3, 0.3)).point,
        Outline.of_box(Box(0.2, 0.2, 0.1, 0.1)).point,
    )
    frame, disc = Outline.of_polygons(square, hole[::-1]), dots(np.array([[0.7, 0.7]]), 0.2, RED)
    black, red = map(inked, drawn(Shape(frame, BLACK), disc, hatches=True))
    assert (black.area, red.area) == pytest.approx((0.08, np.pi * 0.01), rel=0.04)
    assert inked(drawn(Shape(frame, BLACK, 0.3), hatches=True)[0]).area == pytest.approx(
        0.032, rel=0.15
    )
    assert inked(drawn(Shape(frame, BLACK))[0]).area < 0.006


@pytest.mark.parametrize("look", ["inks", "engraved"])
def test_each_basin_is_hatched_by_its_own_pen(look):
    inks = {"red": "#b8402a", "blue": "#275d82", "yellow": "#dda63f"}
    found = layers(
        irongall.load(
            write(MAP), overrides={"poster.inks": inks, "style.layers.basin.look": look}
        ).poster()
    )
    picture = irongall.load(write(MAP)).frame(size=(600, 600)).astype(int)
    for lines, ink in zip(found.values(), inks.values(), strict=True):
        column, row = (
            (10 * np.array([each[:2].mean(axis=0) for each in lines])).astype(int).clip(0, 599).T
        )
        is_its_own = np.abs(picture[row, column] - list(bytes.fromhex(ink[1:]))).max(axis=1) < 12
        assert (is_its_own.mean() > 0.9, length(lines) > 1200) == (True, True)


def test_single_strokes_take_the_place_of_type():
    words = Shape(Type(garamond(), 0.08).outline("Éclair · 10⁻³", 0.1, 0.5), BLACK)
    outlined, single = drawn(words)[0], drawn(words, has_single_strokes=True)[0]
    assert length(single) < 0.5 * length(outlined)
    assert shapely.MultiLineString(single).bounds == pytest.approx(words.outline.bounds, abs=0.015)


def test_type_that_the_single_stroke_font_lacks_is_outlined_with_a_notice(cli):
    outcome = cli(f"poster {write(SPECIES)} --single-stroke --set plate.title=Ωμέγα")
    assert (outcome.code, '"Ωμέγα" is outlined' in outcome.err) == (0, True)


def test_it_says_how_far_it_goes_and_travels_no_further_than_vpype(cli):
    outcome = cli(f"poster {write(SPECIES)} --set poster.plot.speed=10")
    plot, meter = vpype.read_multilayer_svg(outcome.out.strip(), 0.1), 96 / 0.0254
    draws, travels, lifts, minutes = re.search(
        r"draws (\S+) m and travels (\S+) m, in (\S+) .* (\d+) min", outcome.err
    ).groups()
    assert float(draws) == pytest.approx(plot.length() / meter, abs=0.01)
    assert float(travels) == pytest.approx(plot.pen_up_length() / meter, abs=0.01)
    seconds = float(draws) * 100 + float(travels) * 10 + 0.3 * int(lifts.replace(",", ""))
    assert int(minutes) == pytest.approx(seconds / 60, abs=0.6)
    theirs = vpype_cli.execute(
        "linemerge linesort", vpype.read_multilayer_svg(outcome.out.strip(), 0.1)
    )
    assert plot.pen_up_length() <= theirs.pen_up_length() * 1.0001


def test_shortening_beats_always_taking_the_nearest_end():
    chance = np.random.default_rng(1)
    ends = chance.random((3000, 1, 2)) + 0.01 * chance.normal(size=(3000, 2, 2))
    lines = Polylines(np.arange(0, 6001, 2), ends.reshape(-1, 2))
    greedy, short = (
        Distances.of([list(ordered(lines, 0, is_shortened=each))]) for each in (False, True)
    )
    assert short.drawn == pytest.approx(greedy.drawn)
    assert short.travelled < 0.92 * greedy.travelled


def test_a_plot_of_the_first_release_is_made_again_as_it_was():
    stored = Path(__file__).parents[2] / "release/frozen/outputs/format-1-plot.svg"
    assert resolved(stored)["poster"]["plot"]["revision"] == 1
    assert str(layers(irongall.load(stored).poster("a.svg"))) == str(layers(stored))
    assert resolved(write(SPECIES))["poster"]["plot"]["revision"] == 2


def test_a_stored_plot_takes_new_choices():
    stored = Path(__file__).parents[2] / "release/frozen/outputs/format-1-plot.svg"
    again = irongall.load(stored, overrides={"poster.inks": "red,blue"}).poster("a.svg")
    assert list(layers(again)) == ["1 red", "2 blue"]


def test_a_pen_that_is_too_wide_or_of_the_wrong_color_gets_a_notice(cli):
    command = f"poster {write(SPECIES)} --inks pink=#ff48b0,blue=#0078bf"
    assert "cannot make #ffb511, which prints as #ff48b0" in cli(command).err
    assert ["far darker" in cli(f"{command} --pen {pen}").err for pen in (0.1, 5)] == [False, True]
    assert (
        "cannot make"
        not in cli(f"poster {write(MAP)} --inks black --set poster.plot.hatch=false").err
    )


def test_nothing_to_draw_is_an_empty_plot(cli):
    outcome = cli(f"poster {write(SPECIES)} --set camera.center=[1e6,0] --weight --hatch")
    assert (outcome.code, layers(outcome.out.strip())) == (0, {})


def test_a_line_changes_pen_with_its_color_only_if_asked():
    x = np.linspace(0.1, 0.9, 9)
    point = np.column_stack([np.tile(x, 2), np.repeat([0.3, 0.6], 9)])
    colors = np.array([*[BLACK] * 6, *[RED] * 3, RED, *[WHITE] * 2, *[BLACK] * 5, RED])
    lines = strokes(np.array([0, 9, 18]), point, PEN, 1.0, colors)
    assert [*map(length, drawn(lines))] == pytest.approx([1.6, 0])
    assert [*map(length, drawn(lines, changes_pens=True))] == pytest.approx([1.1, 0.3])


@pytest.mark.parametrize("inks", ["", "--inks yellow=#ffe800,pink=#ff48b0,teal=#00838a"])
def test_unmixed_pens_keep_their_shares_and_others_get_a_notice(cli, inks):
    recipe = """
    sim = { kind = "dipoles", count = 1500, species = 3 }
    poster = { paper = "A5", plotter = true, pen = 0.2 }
    style = { use = ["risograph"], layers.tendrils = { revision = 2, color_by = "species" } }
    """
    mixed, unmixed = (cli(f"poster {write(recipe)} {inks} {each}") for each in ("", "--unmixed"))
    assert re.search("The yellow pen draws .* Try --unmixed and --weight", mixed.err)
    assert "pen draws" not in unmixed.err
    before, after = (
        np.array([*map(length, layers(each.out.strip()).values())]) for each in (mixed, unmixed)
    )
    assert before.min() / before.sum() < 0.15 < 0.25 < after.min() / after.sum()


def pixels(path):
    with Image.open(path) as image:
        return np.array(image.convert("RGB"))


@pytest.mark.parametrize("options", ["--weight", "--set poster.plot.revision=1"])
def test_a_proof_is_the_plot_as_another_program_paints_it(cli, options):
    command = f"poster {write(SPECIES)} --paper 4x4in --dpi 300 --pen 0.5 {options}"
    proved, plotted = cli(f"{command} --proof"), cli(command)
    proof, plot = (Path(each.out.strip()) for each in (proved, plotted))
    assert (proof.suffix, plot.suffix, proved.err) == (".png", ".svg", plotted.err)
    painted = resvg_py.svg_to_bytes(svg_path=str(plot), background="#ffffff", dpi=300)
    theirs = pixels(io.BytesIO(bytes(painted)))
    assert theirs.std() > 20
    assert difference(pixels(proof), theirs).mean() < 1


def test_a_proof_verifies_and_gives_its_plot(cli):
    command = f"poster {write(SPECIES)} --dpi 50"
    cli(f"{command} --proof -o proof.png")
    cli(f"{command} -o a.svg")
    cli("poster proof.png -o b.svg")
    assert str(layers("a.svg")) == str(layers("b.svg"))
    assert cli("verify proof.png").code == 0


def test_a_png_without_proof_is_still_the_poster_and_says_how_to_get_one(cli):
    command = f"poster {write(SPECIES)} --dpi 50"
    assert "--proof" in cli(f"{command} -o a.png").err
    assert "needs --plotter" in cli(f"{command} --set poster.plotter=false --proof -o b.png").err
    assert np.array_equal(pixels("a.png"), pixels("b.png"))


@pytest.mark.parametrize(
    ("style", "paper"), [("transparent", [255] * 3), ("nocturne", [0x0D, 0x0F, 0x16])]
)
def test_an_empty_proof_is_white_or_the_dark_paper(cli, style, paper):
    options = f"--style {style} --set camera.center=[1e6,0] --inks gold --crop 5,5,40x30 --bleed 2"
    proof = pixels(cli(f"poster {write(SPECIES)} --proof {options}").out.strip())
    assert (proof.shape, np.unique(proof.reshape(-1, 3), axis=0).tolist()) == ((30, 40, 3), [paper])
