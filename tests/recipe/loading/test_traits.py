"""Traits, and the forms of a draw."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irongall
from composing import CLOUD
from helpers import resolved, write
from irongall.preview.version import DraftVersion
from irongall.recipe.loading.sources import Source, read_file
from irongall.recipe.loading.traits import Traits
from irongall.recipe.loading.values import read_value
from irongall.sims import SYSTEMS

MOOD = """[traits.mood]
day = { weight = 3, style.use = ["tendrils", "ink"] }
night = { weight = 1, style.use = ["dots", "nocturne"], sim.count = { random = [50, 90] } }
"""
STARS = """[traits.stars]
none = {}
many = { weight = 3, when.mood = "night", style.layers.dots.size = 0.1 }
"""
HEAD = '[sim]\nkind = "dipoles"\n'


def traits_of(table):
    return Traits([Source("", {"traits": table})])


def drawn(value, key="clamp", count=3000):
    field = SYSTEMS["dipoles"].model_fields[key]
    return np.array([read_value(value, field, ("sim", key), seed) for seed in range(count)])


def test_an_option_sets_its_keys_together():
    path, seen = write(CLOUD + MOOD), set()
    for seed in range(16):
        art = irongall.load(path, seed=seed)
        style, count = art._recipe.style, art._recipe.sim.count
        seen.add((art.traits["mood"], *style.layers, style.paper.color, count < 100))
    assert seen == {("day", "tendrils", "#f4ece0", False), ("night", "dots", "#0d0f16", True)}


def test_the_draws_have_the_rarity_that_is_stated():
    traits = Traits([read_file(write(MOOD + STARS))])
    picks = Counter(tuple(traits.drawn(seed, {}).values()) for seed in range(4000))
    shares = {pair: count / 4000 for pair, count in picks.items()}
    expected = {("day", "none"): 3 / 4, ("night", "none"): 1 / 16, ("night", "many"): 3 / 16}
    assert shares == pytest.approx(expected, abs=0.02)
    assert traits.record({"mood": "night", "stars": "many"}) == {
        "mood": {"chosen": "night", "rarity": 1 / 4},
        "stars": {"chosen": "many", "rarity": 3 / 16},
    }


NAMES = st.text("abcdef", min_size=1, max_size=3)
TRAITS = st.dictionaries(
    NAMES, st.dictionaries(NAMES, st.builds(dict, weight=st.integers(1, 9)), min_size=1), min_size=2
)


@settings(max_examples=50)
@given(TRAITS, st.integers(0, 10**9))
def test_adding_a_trait_or_reordering_changes_no_other_draw(table, seed):
    fewer = {name: dict(reversed(table[name].items())) for name in reversed(list(table)[1:])}
    assert traits_of(fewer).drawn(seed, {}).items() <= traits_of(table).drawn(seed, {}).items()


def test_a_new_option_changes_only_the_seeds_that_it_wins():
    two, three = (traits_of({"t": {name: {} for name in names}}) for names in ("ab", "acb"))
    pairs = {(two.drawn(seed, {})["t"], three.drawn(seed, {})["t"]) for seed in range(99)}
    assert pairs == {("a", "a"), ("b", "b"), ("a", "c"), ("b", "c")}


def test_forcing_brings_what_an_option_depends_on(cli):
    path = write(CLOUD + MOOD + STARS)
    for seed in range(4):
        art = irongall.load(path, seed=seed, traits={"Stars": "Many"})
        assert art.traits == {"mood": "night", "stars": "many"}
    assert "never occur together" in cli(f"show {path} --trait stars=many --trait mood=day").err
    assert "Did you mean night?" in cli(f"show {path} --trait mood=nigth").err
    assert "Did you mean mood?" in cli(f"show {path} --trait mod=day").err
    assert "write TRAIT=OPTION" in cli(f"show {path} --trait mood").err
    assert "count = 7\n" in cli(f"show {path} --trait mood=night --set sim.count=7").out


def test_traits_are_shown_with_their_rarity(cli):
    write(CLOUD + MOOD.replace("night", '"Deep <i>"') + "[plate]\ncolophon = true\n")
    forced = ("recipe.toml", "--trait", "mood=deep <i>")
    stated = {"traits": {"mood": "Deep <i>"}, "rarity": {"mood": 0.25}}
    assert stated.items() <= json.loads(cli("data", *forced).out).items()
    assert cli("poster", *forced, "--seeds", "1,2", "-o", "a.png").code == 0
    manifest = json.loads(Path("a-edition.png.json").read_text())
    assert all(stated.items() <= entry.items() for entry in manifest["edition"])
    again = irongall.load("a-1.png")
    assert again.traits == stated["traits"]
    assert again._recipe.colophon().replace("\u00a0", " ") == "seed 1 · mood Deep <i> (25%, forced)"
    assert cli("verify a-1.png").code == 0
    assert "Use the recipe that it came from" in cli("show a-1.png --trait mood=day").err
    assert cli("explore", *forced, "--seeds", "1", "--cell", "64", "-o", "b.png").code == 0
    assert "mood Deep &lt;i&gt; (25%, forced)" in Path("b.html").read_text()


def test_an_option_that_the_seed_would_not_draw_is_marked_as_forced(cli):
    path = write(CLOUD + MOOD + STARS + "[plate]\ncolophon = true\n")
    own = {seed: irongall.load(path, seed=seed).traits for seed in range(40)}
    lucky, unlucky = (
        next(seed for seed in own if own[seed]["stars"] == stars and own[seed]["mood"] == mood)
        for mood, stars in (("night", "many"), ("day", "none"))
    )
    forcing = f"{path} --trait stars=many"
    assert cli(f"show {forcing} --seed {lucky}").out == cli(f"show {path} --seed {lucky}").out
    assert json.loads(cli(f"data {forcing} --seed {unlucky}").out)["forced"] == ["mood", "stars"]

    assert cli(f"poster {forcing} --seeds {lucky},{unlucky} -o a.png").code == 0
    entries = json.loads(Path("a-edition.png.json").read_text())["edition"]
    assert [entry.get("forced") for entry in entries] == [None, ["mood", "stars"]]
    colophon = irongall.load(f"a-{unlucky}.png")._recipe.colophon().replace("\u00a0", " ")
    assert colophon.endswith("mood night (25%, forced) · stars many (19%, forced)")
    assert cli(f"verify a-{unlucky}.png").code == 0
    colophon = irongall.load(f"a-{lucky}.png")._recipe.colophon().replace("\u00a0", " ")
    assert colophon.endswith("mood night (25%) · stars many (19%)")


def test_explore_simulates_only_the_seeds_that_have_some_traits(cli, steps):
    path = write(CLOUD + MOOD)
    wanted = [n for n in range(1, 21) if irongall.load(path, seed=n).traits["mood"] == "night"]
    assert cli(f"explore {path} --seeds 1..20 --having mood=night --cell 64 -o a.png").code == 0
    assert re.findall(r"--seed (\d+)", Path("a.html").read_text()) == list(map(str, wanted))
    assert steps["dipoles"] == len(wanted) * SYSTEMS["dipoles"].steps_per_second
    assert "Did you mean night?" in cli(f"explore {path} --having mood=nigth").err


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "[traits.a]\nx = {}\ny = { weight = 1e-9, sim.count = -1 }",
            "line 5: traits.a.y.sim.count",
        ),
        ('[traits.a]\nx = {}\ny = { weight = 0, style.use = "basin" }', "with the trait a = y"),
        ('[traits.a]\nx = {}\ny = { weight = 0, style.use = "inc" }', "Did you mean ink?"),
        ("[traits.a]\nx = { weight = -1 }", "traits.a.x.weight: this is not a weight"),
        ("[traits.a]\nx = { weight = 0 }", "every weight is 0"),
        ("[traits.a]\nx = 3", "an option is a table"),
        ('[traits.a]\nx = {}\nforced = "x"', "an option is a table"),
        ('[traits.a]\nchosen = "x"\nrarity = 2', "traits.a.rarity: 2 is out of range"),
        ("[traits.a]\nx = { seed = 3 }", "an option cannot set this"),
        ('[traits.a]\nx = { when.b = "y" }', "there is no trait b"),
        ('[traits.a]\nx.when.b = "y"\n[traits.b]\ny.when.a = "x"', "it depends on itself"),
        ("magnets = { choice = [[], [{ at = 1 }]], weights = [1, 0] }", "magnets[0].at"),
        ("clamp = { choice = [1, { choice = [2, -1] }], weights = [1, 0] }", "-1 is out of range"),
        ("clamp = { choice = [1, 2], weights = [1] }", "Give 2 numbers"),
        ('clamp = { random = [0, 2], spread = "log" }', "needs two numbers above 0"),
        ("clamp = { normal = [0, 2] }", 'spread = "normal"'),
        ("clamp = { random = [1, 2], weights = [1, 1] }", "this does not go with random"),
    ],
)
def test_every_option_is_checked_at_once(text, words):
    with pytest.raises(irongall.InputError, match=re.escape(words)):
        irongall.load(write(HEAD + text))


def test_an_option_of_the_command_need_suit_only_this_seed():
    kinds = '[traits.a]\nx.sim.kind = "dipoles"\ny = { weight = 0, sim.kind = "chain" }'
    assert resolved(write(kinds), overrides={"sim.swim": 0.01})["sim"]["swim"] == 0.01


def test_a_choice_may_be_of_lists_tables_styles_or_keyframes():
    path = write(
        HEAD + "magnets = { choice = [[{ at = [1, 0] }], [{ at = [0, 0] }, { at = [5, 5] }]] }\n"
        "swim = { choice = [0, { keys = [[0, 0], [1, 0.01]] }] }\n"
        '[style]\nuse = ["dots", { choice = ["ink", "nocturne"] }]\n'
        'medium = { choice = ["pen", { choice = [false, { kind = "riso" }] }] }\n'
    )
    recipes = [irongall.load(path, seed=seed)._recipe for seed in range(24)]
    assert {len(each.sim.magnets) for each in recipes} == {1, 2}
    assert {each.sim.is_animated for each in recipes} == {False, True}
    assert {each.style.paper.color for each in recipes} == {"#f4ece0", "#0d0f16"}
    assert {each.style.medium_of(None).kind for each in recipes} == {"pen", "none", "riso"}


def test_weights_and_nesting():
    values = drawn({"choice": [1, {"choice": [2, {"random": [3, 4]}]}], "weights": [1, 4]})
    assert np.bincount(values.astype(int)) / 3000 == pytest.approx([0, 0.2, 0.4, 0.4], abs=0.03)


def test_a_log_spread_is_even_in_its_logarithm():
    exponents = np.log10(drawn({"random": [10, 100_000], "spread": "log"}, "count"))
    assert np.histogram(exponents, 4, (1, 5))[0] / 3000 == pytest.approx([0.25] * 4, abs=0.03)


def test_a_normal_spread_has_its_mean_and_deviation():
    values = drawn({"random": [0, 100], "spread": "normal", "mean": 30, "deviation": 4})
    assert (values.mean(), values.std()) == pytest.approx((30, 4), abs=0.2)
    assert np.mean(abs(values - 30) < 4) == pytest.approx(0.6827, abs=0.025)
    cut = drawn({"random": [1, 7], "spread": "normal"})
    assert 1 < cut.min() < cut.max() < 7
    assert cut.std() == pytest.approx(0.9866, abs=0.04)  # Of a curve cut off at three deviations.


def test_in_the_preview_a_key_that_a_trait_sets_is_changed_there():
    version = DraftVersion.of(read_file(write(CLOUD + MOOD.replace("weight = 3", "weight = 0"))))
    changed = version.with_values(
        [(("sim", "count"), 70), (("style", "paper", "color"), "#000000")]
    )
    assert (changed.recipe.sim.count, changed.recipe.style.paper.color) == (70, "#000000")
    assert changed.table["sim"] == version.table["sim"]
