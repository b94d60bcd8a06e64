"""What is refused of figures and shots, and where the error points."""

from pathlib import Path

import pytest

import irongall
from composing import RING, entries, write_parts
from helpers import resolved, write
from irongall.formats.png import write_png
from irongall.formats.record import Record
from irongall.recipe.tables.parts import MAX_NESTING


@pytest.fixture(autouse=True)
def parts():
    write_parts()


def refusal(text, **options):
    with pytest.raises(irongall.InputError) as error:
        irongall.load(write(text, "page.toml"), **options).frame(size=(90, 60))
    return str(error.value)


def after_a_ring(member, name="figures"):
    return entries(name, 'recipe = "ring"', member)


@pytest.mark.parametrize(
    ("member", "words"),
    [
        ('recipe = "chian"', "line 4: figures[1].recipe: chian is not a file or a bundled recipe"),
        ('recipe = "cloud"\nsim.cuont = 5', "line 5: figures[1].sim.cuont: there is no such key"),
        ('recipe = "cloud"\n[figures.sim]\ncount = 0', "line 6: figures[1].sim.count: 0 is out"),
        ('recipe = "cloud"\ncaptoin = "A"', "Did you mean caption?"),
        ('recipe = "cloud"\nlayers = ["dots"]', "its recipe has no layer dots"),
        ('recipe = "cloud"\nbox = [0.5, 0, 0.6, 1]', "runs off the page"),
        ('recipe = "cloud"\nbox = [10, 10, 80, 80]', "in shares of the page"),
        ('recipe = "cloud"\nover = "rnig"', "Did you mean ring?"),
        ('recipe = "cloud"\nmagnify = 2', "only for a detail"),
        ('recipe = "cloud"\nseed = "x"', "figures[1].seed"),
        (
            'recipe = "cloud"\ncamera = { follow = true, follow_only = 900 }',
            "line 5: figures[1].cam",
        ),
        ('recipe = "cloud"\ncaption = "\u4e2d"', "line 5: figures[1].caption: the font"),
        ('detail_of = "ring"\nsim.count = 9', "a detail shares this with its figure"),
        ('caption = "Nothing"', "this figure has nothing to show"),
        ('recipe = "page"', "page ends up including itself"),
        ('recipe = "attraction"', "a film of shots cannot be one figure among others"),
    ],
)
def test_a_fault_in_a_figure(member, words):
    assert words in refusal(after_a_ring(member))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (after_a_ring("duration = 0", "shots"), "shots[1].duration: 0 is out of range"),
        (entries("shots", "dissolve = 3", "duration = 2"), "the next shot lasts only 2 s"),
        (RING + entries("shots", 'recipe = "ring"'), "a film of shots has no system of its own"),
        ('figures = ["ring"]\nshots = ["ring"]', "figures or shots, and not both"),
        ('video.speed = 2\nshots = ["ring"]', "each shot has a speed of its own"),
        ('sim.count = 9\nfigures = ["ring", "cloud"]', "figures.0.sim.count"),
        ('style = "dots"\nfigures = ["ring", "cloud"]', "there is no [sim] for this to draw"),
        ("figures = [" + '"ring",' * 65 + "]", "Use at most 64"),
        ("figures = []", "sim.kind: this is missing"),
    ],
)
def test_a_fault_in_the_whole(text, words):
    assert words in refusal(text)


def test_an_error_names_the_figure_and_both_files():
    write('[sim]\nkind = "chain"\ncount = -1\n', "bad.toml")
    first, second = refusal(after_a_ring('recipe = "bad.toml"')).splitlines()
    assert first == "page.toml, line 3: in figure 2 (figures[1], from bad.toml):"
    assert second.startswith("bad.toml, line 3: sim.count: -1 is out of range.")


def test_a_blow_up_names_its_shot():
    wild = 'recipe = "cloud"\nsim = { permeability = 1000, clamp = 0, drag = 0 }'
    art = irongall.load(write(after_a_ring(wild, "shots")))
    with pytest.raises(irongall.WorkError, match=r"In shot 2 \(shots\[1\], from cloud\): The sim"):
        art.frame(at=10.5, size=(60, 40))


def test_recipes_that_include_each_other_and_deep_nesting_are_refused():
    write('figures = ["page"]', "other.toml")
    assert "ends up including itself" in refusal('figures = ["other"]')
    write('figures = ["ring"]', "1.toml")
    for depth in range(2, MAX_NESTING + 1):
        write(f'figures = ["{depth - 1}.toml"]', f"{depth}.toml")
    shown = irongall.load(f"{MAX_NESTING}.toml").to_toml()
    assert irongall.load(write(shown)).to_toml() == shown
    assert f"at most {MAX_NESTING} deep" in refusal(f'figures = ["{MAX_NESTING}.toml"]')


def test_parts_that_multiply_are_refused():
    write("shots = [" + '"ring",' * 150 + "]", "many.toml")
    assert "over 400 parts in all" in refusal("shots = [" + '"many",' * 150 + "]")


@pytest.mark.parametrize(
    "member",
    [
        {"recipe": "ring.toml"},
        {"recipe": "chain", "style": {"use": ["ring.toml"]}},
        {"recipe": "portrait", "maps": {"subject": {"image": "a.png"}}},
    ],
)
def test_a_recipe_inside_a_file_reads_no_local_file(member):
    write_png(Path("a.png"), (1, 1), 300, Record({"figures": [member]}, "0", 0, ""), [])
    with pytest.raises(irongall.InputError, match=r"may not read others|not a file or a bundled"):
        irongall.load("a.png")


def test_paths_start_from_the_file_that_has_them():
    write(RING + '[style]\nuse = "mine"\n', "sub/inner.toml")
    write('paper.color = "#ffeedd"', "sub/mine.toml")
    write('shots = ["inner"]', "sub/film.toml")
    art = irongall.load("sub/film.toml")
    for name in ("inner", "mine", "film"):
        Path(f"sub/{name}.toml").unlink()
    assert art.frame(at=0.1, size=(90, 60))[30, 8].tolist() == pytest.approx([255, 238, 221], abs=9)


def test_what_an_output_stores_of_its_parts_keeps_its_meaning():
    stored = """seed = 4
[[figures]]
origin = "gone.toml"
page_seed = 4
seed = 10
sim = { kind = "chain", count = 60 }
traits.mood = { chosen = "night", rarity = 0.25, forced = true }

[[figures]]
origin = ""
seed = 20
sim = { kind = "chain", count = 60 }
"""
    first, second = resolved(write(stored), seed=6)["figures"]
    assert (first["name"], first["seed"], first["page_seed"]) == ("gone", 12, 6)
    assert first["traits"] == {"mood": {"chosen": "night", "rarity": 0.25, "forced": True}}
    assert (second["seed"], "page_seed" in second) == (20, False)


def test_set_reaches_a_part_and_can_replace_it_in_a_resolved_recipe():
    page = write(irongall.load(write('figures = ["ring", "cloud"]')).to_toml(), "whole.toml")
    assert resolved(page, overrides={"figures.1.sim.count": 77})["figures"][1]["sim"]["count"] == 77
    swapped = resolved(page, overrides={"figures.1.recipe": "ring.toml"})["figures"]
    assert swapped[1]["sim"] == swapped[0]["sim"]
