from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import irongall
from helpers import resolved, write

SHEET = (3.0, 2.2)
SVG = '<svg xmlns="http://www.w3.org/2000/svg">{}</svg>'


def load(**magnet):
    return irongall.load(write('sim.kind = "filings"'), overrides={"sim.magnets": [magnet]})


def poses(times, **magnet):
    hand = load(**magnet)._recipe.sim.magnets[0]
    return np.array([hand.pose(time, SHEET) for time in times])


def test_the_default_hand_draws_a_lissajous_figure():
    assert resolved(write('sim.kind = "filings"'))["sim"]["magnets"][0]["kind"] == "lissajous"
    turn = np.linspace(0, 2 * np.pi, 17)
    figure = np.stack([1.5 * np.cos(3 * turn), 1.1 * np.sin(2 * turn)], axis=1)
    assert poses(range(17), period=16, reach=1, phase=90)[:, :2] == pytest.approx(figure, abs=1e-12)


def test_waypoints_are_met_on_time_with_their_pauses_and_without_a_jolt():
    waypoints = [[1, 0, 0], [2, 1, 0], {"time": 3, "at": [1, 1], "pause": 2}, [6, -1, 1]]
    visited = poses([0, 1, 2, 3, 4, 5, 6, 9], waypoints=waypoints)[:, :2]
    assert visited.tolist() == [[0, 0]] * 2 + [[1, 0]] + [[1, 1]] * 3 + [[-1, 1]] * 2
    velocity = np.diff(poses(np.arange(0, 7, 0.001), waypoints=waypoints), axis=0) / 0.001
    assert np.abs(np.diff(velocity, axis=0)).max() < 0.02


def test_path_data_is_drawn_upright_at_an_even_pace_and_lifts_between_strokes():
    drawn = poses([-1, 1, 3, 4.5, 6, 9], svg="M0 0 H4 M4 3 h-2", reach=1, duration=7)
    size = 2.2 / 3
    expected = np.array([[-2, 1.5], [-1, 1.5], [1, 1.5], [2, 0], [1, -1.5], [0, -1.5]]) * size
    assert drawn[:, :2] == pytest.approx(expected, abs=1e-3)
    assert drawn[:, 2].tolist() == [0, 1, 1, 0, 1, 0]


def test_an_svg_file_is_found_beside_its_recipe_and_kept_as_points(cli):
    circle = '<g transform="scale(2 1)"><circle r="5"/></g><path display="none" d="M0 0L99 99"/>'
    drawing = write(SVG.format(circle), "art/oval.svg")
    recipe = write('[sim]\nkind = "filings"\ncount = 99\nmagnets.svg = "oval.svg"', "art/a.toml")
    (stroke,) = resolved(recipe)["sim"]["magnets"][0]["points"]
    x, y = np.reshape(stroke, (-1, 2)).T
    assert np.hypot(x / 2500 - 1, y / 1250 - 1) == pytest.approx(1, abs=2e-3)

    cli(f"new copy --from {recipe}")
    poster = irongall.load(recipe).poster("a.png", size=(40, 30))
    measures = irongall.load(recipe).snapshot().measures
    drawing.unlink()
    assert irongall.load(poster).snapshot().measures == measures
    assert irongall.load("copy.toml").snapshot().measures == measures


def test_a_word_is_left_dark_where_it_was_written_and_nowhere_else():
    snapshot = load(word="Zoë").snapshot(9)
    path = poses(np.linspace(0, 8, 1500), word="Zoë")
    down = path[path[:, 2] == 1, :2]
    distance = np.linalg.norm(snapshot["position"][:, None] - down[::2], axis=2).min(axis=1)
    assert snapshot["magnetization"][distance < 0.02].mean() > 0.8
    assert (snapshot["magnetization"][distance > 0.11] == 0).all()


def test_a_word_can_be_changed_in_an_output_or_a_bundled_recipe(cli):
    other = resolved("signature", overrides={"sim.magnets[0].word": "ore"})["sim"]["magnets"]
    stored = write(irongall.load("signature").to_toml())
    assert resolved(stored, overrides={"sim.magnets.0.word": "ore"})["sim"]["magnets"] == other
    assert other != resolved(stored)["sim"]["magnets"]
    assert "word" not in other[0]


@pytest.mark.parametrize(
    "unseen",
    [
        '<rect width="99" height="99" fill="none"/>',
        '<mask><rect width="99" height="99"/></mask>',
        '<marker><rect width="99" height="99"/></marker>',
        '<symbol id="unused"><rect width="99" height="99"/></symbol>',
        "<path/>",
    ],
)
def test_what_an_svg_does_not_show_is_not_drawn(unseen):
    used = '<symbol id="s"><path d="M0 0L2 1"/></symbol><use href="#s"/>'
    drawing = write(SVG.format(unseen + used), "a.svg")
    assert load(svg=str(drawing))._recipe.sim.magnets[0].points == ((0, 2500, 5000, 0),)


def test_a_longer_word_gets_a_finer_pen_and_all_the_time_it_needs():
    short, long = (load(word=word)._recipe for word in ("Ada", "Straße in Łódź, again"))
    assert long.sim.magnets[0].scale < short.sim.magnets[0].scale / 2
    assert long.sim.count > 4 * short.sim.count
    for recipe in (short, long):
        assert min(recipe.poster.at, recipe.video.duration) > recipe.sim.magnets[0].duration
    assert load(word=1984).to_toml() == load(word="1984").to_toml()
    assert load(word="Ada", scale=0.5, duration=3)._recipe.sim.magnets[0].scale == 0.5


def test_one_key_of_a_member_can_be_set_and_the_rest_stays():
    overrides = {"plate.notes.0.time": 2, "sim.magnets.waypoints.1.pause": 0.2}
    recipe = resolved("lodestone", overrides=overrides)
    assert recipe["plate"]["notes"][0] == resolved("lodestone")["plate"]["notes"][0] | {"time": 2}
    assert recipe["sim"]["magnets"][0]["waypoints"][1] == {
        "time": 2.9,
        "at": [-0.8, 0.45],
        "pause": 0.2,
    }
    redrawn = resolved("signature", overrides={"sim.magnets.0.svg": "M0 0H1"})["sim"]["magnets"][0]
    assert (redrawn["points"], redrawn["duration"]) == ([[0, 0, 5000, 0]], 20)


BOMB = '<path id="a0" d="M0 0L1 1"/>' + "".join(
    f'<g id="a{n + 1}"><use href="#a{n}"/><use href="#a{n}"/></g>' for n in range(40)
)


@pytest.mark.parametrize(
    ("magnet", "drawing", "cause"),
    [
        ({"word": "鉄"}, "", "U\\+9244"),
        ({"word": " "}, "", "blank"),
        ({"word": "a", "svg": "M0 0L1 1"}, "", "not both"),
        ({"kind": "path"}, "", "nothing to draw"),
        ({"svg": "missing.svg"}, "", "no such file"),
        ({"svg": "a.svg"}, "<svg", "not valid SVG"),
        ({"svg": "a.svg"}, SVG.format("<text>hello</text>"), "Convert any text to paths"),
        ({"svg": "a.svg"}, SVG.format(BOMB), "Simplify"),
        ({"waypoints": [[0, 0, 0, 2], [1, 1, 1]]}, "", r"waypoints\[1\]: .* leaves .* at 2 s"),
        ({"points": [[1, 2, 3]]}, "", "not a drawing"),
        ({"waypoints": [[0, 0]]}, "", "TIME, X, Y"),
        ({"svg": "M 0 0 L"}, "", "this path"),
        (
            {"svg": "a.svg"},
            SVG.format(
                f'<polyline id="p" points="{"1 2 3 4 " * 5000}"/>' + '<use href="#p"/>' * 99
            ),
            "Simplify",
        ),
    ],
    ids=range(13),
)
def test_refusals(magnet, drawing, cause):
    write(drawing, "a.svg")
    with pytest.raises(irongall.InputError, match=cause) as refusal:
        load(**magnet)
    assert "sim.magnets[0]" in str(refusal.value)


def test_a_fault_is_placed_in_the_right_magnet():
    recipe = write(
        'sim.kind = "filings"\n' + "[[sim.magnets]]\nscale = 1\n[[sim.magnets]]\nscale = 0"
    )
    with pytest.raises(irongall.InputError, match=r"line 5: sim.magnets\[1\].scale"):
        irongall.load(recipe)


@given(st.text("MmLlHhCcQqAaZz0123456789 .,-e", max_size=30), st.text(max_size=5))
def test_any_path_or_word_is_drawn_or_clearly_refused(data, word):
    for magnet in ({"svg": f"M1 1 {data}"}, {"word": word}):
        with suppress(irongall.InputError):
            assert np.isfinite(poses([0, 3, 8], **magnet)).all()
