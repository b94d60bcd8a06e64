import tomllib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irongall
from helpers import resolved, write
from irongall.core.animation import Curve
from irongall.recipe.loading.library import bundled
from irongall.recipe.tables.declarations import tables
from irongall.recipe.tables.sizes import parse_size
from irongall.recipe.text import decode

HEAD = '[sim]\nkind = "dipoles"\n'
CLEAN = (
    f"# Café\nseed = 7\n{HEAD}count = 100000\nrepulsion_law = 'inverse-square'\n"
    "[style]\npaper.color = '#ffffff'\n[video]\nsize = [640, 480]\n[poster]\npaper = 'A2'\n"
)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" = ", "\u00a0=\u00a0"),
        CLEAN.replace("7", '"7"').replace("100000", "1e5").replace("A2", "a2"),
        CLEAN.replace("[640, 480]", "'640 × 480'").replace("#ffffff", "White"),
        CLEAN.replace("color", "Colour").replace("n_law", "n-law").replace("[sim]", "[SIM]"),
    ],
    ids=range(9),
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved):
    assert resolved(write(saved, "saved.toml")) == resolved(write(CLEAN))


@pytest.mark.parametrize("name", bundled("recipes"))
def test_a_resolved_recipe_resolves_to_itself(name):
    shown = irongall.load(name).to_toml()
    assert irongall.load(write(shown)).to_toml() == shown


def test_a_draw_depends_on_its_seed_and_key_alone():
    alone = write(HEAD + "clamp = { random = [1.5, 3] }", "a.toml")
    among = write(HEAD + "scale = { random = [1.5, 3] }\nclamp = { random = [1.5, 3] }", "b.toml")
    clamps = [resolved(alone, seed=seed)["sim"]["clamp"] for seed in range(20)]
    assert len(set(clamps)) == 20
    assert 1.5 <= min(clamps) < 2 < 2.5 < max(clamps) <= 3
    sim = resolved(among, seed=4)["sim"]
    assert sim["clamp"] == clamps[4] != sim["scale"]


def test_counts_choices_colors_and_points_can_be_drawn():
    recipe = write(
        HEAD + "count = { random = [5, 7] }\nstart = { choice = ['disc', 'box'] }\n"
        "[style]\nink.color = { random = ['black', 'white'] }\n"
        "[camera]\ncenter = { random = [[0, 10], [1, 11]] }"
    )
    draws = [resolved(recipe, seed=seed) for seed in range(20)]
    assert {draw["sim"]["count"] for draw in draws} == {5, 6, 7}
    assert {draw["sim"]["start"] for draw in draws} == {"disc", "box"}
    assert len({draw["style"]["ink"]["color"] for draw in draws}) > 10
    assert all(0 <= x <= 1 <= 10 <= y <= 11 for x, y in (d["camera"]["center"] for d in draws))


@pytest.mark.parametrize(
    ("ease", "value"), [("linear", 12.5), ("smooth", 11.5625), ("in", 10.625), ("hold", 10)]
)
def test_keyframes(ease, value):
    curve = Curve((1.0, 5.0), (10.0, 20.0), ease)
    assert [curve.at(time) for time in (0, 2, 5, 9)] == [10, value, 20, 20]


def test_points_colors_and_zoom_move_as_they_should():
    overrides = {
        "camera.zoom": {"keys": [[0, 1], [2, 100]]},
        "camera.center": {"keys": [[0, [0, 0]], [2, [4, -2]]]},
        "style.ink.color": {"keys": [[0, "black"], [2, "white"]]},
    }
    midway = irongall.load("whorls", overrides=overrides)._recipe.as_of(1)
    assert midway.camera.zoom == pytest.approx(10)
    assert midway.camera.center == (2, -1)
    assert midway.style.ink.color == "#636363"


def test_later_sources_win(cli):
    write("ink.color = 'red'\nink.wash = 'red'\nink.accent = 'red'\npaper.color = 'red'", "a.toml")
    write("[style.ink]\nwash = 'blue'\naccent = 'blue'", "b.toml")
    recipe = write(HEAD + "[style]\nuse = ['a']\nink.color = 'lime'\nink.wash = 'lime'")
    shown = tomllib.loads(cli(f"show {recipe} --set style.ink.accent=#000 --style b.toml").out)
    assert shown["style"]["paper"]["color"] == "#ff0000"
    inks = [shown["style"]["ink"][name] for name in ("color", "wash", "accent")]
    assert inks == ["#00ff00", "#0000ff", "#000000"]


@pytest.mark.parametrize(
    ("styles", "layers"),
    [
        (["ink"], ["tendrils"]),
        (["segments"], ["segments"]),
        (["segments", "tendrils"], ["segments", "tendrils"]),
    ],
)
def test_a_drawing_replaces_the_drawing_and_a_theme_keeps_it(styles, layers):
    assert list(resolved("whorls", style=styles)["style"]["layers"]) == layers


def test_a_plain_value_and_keyframes_replace_each_other():
    recipe = write(HEAD + "drag = { keys = [[0, 0.1], [1, 0.2]], ease = 'in' }")
    assert resolved(recipe, overrides={"sim.drag": 0.3})["sim"]["drag"] == 0.3
    drawn = resolved(recipe, overrides={"sim.drag": {"random": [0.4, 0.5]}})["sim"]["drag"]
    assert 0.4 <= drawn <= 0.5


NAMES = st.sampled_from(
    [
        *(name for _, section in tables() for name in section.model_fields),
        "use",
        "keys",
        "ease",
        "random",
        "choice",
        *bundled("styles"),
    ]
)
VALUES = st.recursive(
    st.one_of(st.booleans(), st.integers(), st.floats(), st.text(max_size=6), NAMES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=8,
)


def dotted_keys(table, prefix=""):
    for name, value in table.items():
        yield prefix + name
        if isinstance(value, list) and value and isinstance(value[0], dict):
            value = {"0": value[0]}
        if isinstance(value, dict):
            yield from dotted_keys(value, f"{prefix}{name}.")


@pytest.mark.parametrize("name", bundled("recipes"))
def test_any_value_at_any_key_is_taken_or_clearly_refused(name):
    @settings(max_examples=200)
    @given(st.sampled_from([*dotted_keys(resolved(name)), "style.use"]), VALUES)
    def check(key, value):
        try:
            shown = irongall.load(name, overrides={key: value}).to_toml()
        except irongall.InputError:
            return
        assert irongall.load(write(shown)).to_toml() == shown

    check()


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.binary(max_size=4))
def test_any_damage_to_the_text_is_taken_or_clearly_refused(place, lost, noise):
    content = CLEAN.encode()
    with suppress(irongall.InputError):
        assert irongall.load(write(content[:place] + noise + content[place + lost :])).to_toml()


@given(st.integers(1, 10**6), st.integers(1, 10**6), st.sampled_from(["x", "X", " × "]))
def test_sizes_read_back(width, height, times):
    assert parse_size(f"{width}{times}{height}") == parse_size([width, height]) == (width, height)


def test_only_declared_rivals_displace_one_another():
    recipe = write(HEAD + 'word = "A"\n[style.layers.points]\nkind = "dots"')
    table = resolved(recipe, overrides={"style.layers.mask.kind": "graph", "sim.word": "B"})
    assert list(table["style"]["layers"]) == ["points", "mask"]
    drawn = write('[sim]\nkind = "filings"\nmagnets = [{ word = "A" }]', "drawn.toml")
    (hand,) = resolved(drawn, overrides={"sim.magnets.svg": "M 0 0 L 5 0"})["sim"]["magnets"]
    assert hand["points"] == [[0, 0, 5000, 0]]


def test_clearing_a_key_leaves_its_rivals():
    recipe = write('[sim]\nkind = "dipoles"\nword = "Hi"\n[poster]\norientation = "landscape"\n')
    assert resolved(recipe, overrides={"sim.image": False, "poster.size": False}) == resolved(
        recipe
    )


@pytest.mark.parametrize("quotes", ['"', "'", '"""', "'''"])
def test_odd_spaces_in_text_are_kept(quotes):
    title = "Oui\u202f! a\xa0b"
    between = "\n" if len(quotes) == 3 else ""
    lines = f"# It's 6\"\nplate.title\xa0=\xa0{quotes}{between}{title}{quotes}\xa0\n"
    assert resolved(write(f'{lines}sim.kind\xa0= "dipoles"'))["plate"]["title"] == title


def test_a_mixture_of_encodings_gets_a_warning(cli):
    clean = 'sim.kind = "dipoles"\nplate.title = "Étude"\n'
    mixed = cli("show", write(clean.encode() + "# café".encode("cp1252")))
    assert "line 3, is not UTF-8" in mixed.err
    assert not cli("show", write(clean.encode("cp1252"))).err


@given(
    st.text(st.characters(categories=["L", "N", "S"]), min_size=1, max_size=30)
    | st.sampled_from(["Ω≈ç√∫", "ÄÖÜ" * 5, "½ × ° ± µ", "Ã©"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
)
def test_no_text_is_mistaken_for_another_encoding(title, encoding):
    content = f'{HEAD}[plate]\ntitle = "{title}"\n'
    assert decode(content.encode(encoding), "the file") == content


def test_an_old_end_of_file_mark_is_passed_over():
    assert resolved(write(HEAD + "\x1a", "old.toml")) == resolved(write(HEAD))
