"""What the page's actions do to series, figures and shots, with no browser."""

import json
from pathlib import Path

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

import irongall
from helpers import resolved, write
from irongall.core.errors import InputError
from irongall.preview import composing
from irongall.preview.controls import describe
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.sheets import Cell, Sheet
from mapping import PHOTOGRAPHS
from preview_actions import CLOUD, PAVANE, add, leaves, now, upload

SERIES = f"""{CLOUD}
[traits.mood]
day = {{ weight = 0.0001, style.use = "ink" }}
night = {{ style.use = "nocturne" }}

[traits.size]
few = {{ sim.count = 100 }}
many = {{ weight = 0.0001, sim.count = 200 }}
"""
COUNT = ("sim", "count")


def counts(page):
    return [part.sim.count for part in now(page).recipe.parts.values()]


@pytest.mark.parametrize("parts", ["figures", "shots"])
@pytest.mark.parametrize("seed", [12, 13, 14, 15])
def test_a_series_keeps_its_artworks_as_the_first_part(parts, seed):
    series = RecipeFile("currents").draft.now
    whole = composing.with_part(series, parts, "chain")
    alone, whole = (each.with_values([(("seed",), seed)]).recipe for each in (series, whole))
    first = whole.parts[parts, 0]
    assert whole.traits == first.traits == alone.traits
    assert first.style.table() == alone.style.table() and first.camera == alone.camera
    assert first.sim.table() == alone.sim.table()


def test_a_parts_traits_overrule_the_keys_that_are_written_beside_them():
    part = 'sim = { kind = "dipoles", count = 300 }\ntraits.size.few.sim.count = 100\n'
    page = write(f"[[figures]]\n{part}", "page.toml")
    assert resolved(page)["figures"][0]["sim"]["count"] == 100


@pytest.mark.parametrize("within", [(), ("figures", 0), ("shots", 0)])
def test_a_value_that_a_trait_sets_is_changed_and_reset_there(actions, within):
    page, key = actions(SERIES), (*within, *COUNT)
    if within:
        add(page, within[0], "chain")
        page.save()
    page.set(key, 150)
    (control,) = (each for each in leaves(describe(page.file.draft, within)) if each["key"] == key)
    assert control["changed"] and now(page).recipe.part(within).sim.count == 150
    page.reset(key)
    assert now(page).recipe.part(within).sim.count == 100 and not page.file.draft.is_changed


def test_a_theme_can_be_picked_for_a_shot_whose_trait_sets_one(actions):
    page = actions(SERIES)
    add(page, "shots", "chain")
    page.focus(("shots", 0))
    page.style("cyanotype")
    assert now(page).recipe.parts["shots", 0].style.paper.table()["color"] == "#17457c"


def test_a_member_that_a_trait_changes_keeps_its_siblings(actions):
    magnets = "[[sim.magnets]]\nangle = 5\n[[sim.magnets]]\nangle = 6\n"
    page = actions(f'sim.kind = "filings"\ntraits.s.a.sim.magnets.0.angle = 60\n{magnets}')
    page.set(("sim", "magnets", 0, "angle"), 70)
    assert [each.angle for each in now(page).recipe.sim.magnets] == [70, 6]


def test_a_figure_that_a_trait_changes_can_be_tuned(actions):
    page = actions('figures = ["chain", "chain"]\ntraits.s.a.figures.0.sim.count = 60\n')
    page.set(("figures", 0, *COUNT), 70)
    page.set(("figures", 1, *COUNT), 80)
    assert counts(page) == [70, 80]
    assert now(page).table["traits"]["s"]["a"] == {"figures": {"0": {"sim": {"count": 70}}}}


def test_a_shot_has_no_control_that_its_film_overrules(actions):
    page = actions(CLOUD)
    add(page, "shots", "chain")
    keys = {each["key"][2:] for each in leaves(describe(page.file.draft, ("shots", 1)))}
    assert {("duration",), ("video", "start")} <= keys
    assert not keys & {("video", "duration"), ("video", "offset"), ("video", "size")}


def test_a_figures_system_comes_back_as_it_was_tuned(actions):
    page, kind = actions('figures = ["whorls", { detail_of = "whorls" }]'), ("sim", "kind")
    page.set(("figures", 0, *COUNT), 500)
    tuned = now(page).recipe.parts["figures", 0].table()
    page.set(("figures", 0, *kind), "chain")
    assert now(page).recipe.parts["figures", 1].sim.kind == "chain"
    page.set(("figures", 0, *kind), "dipoles")
    assert now(page).recipe.parts["figures", 0].table() == tuned


def test_a_recipe_is_added_as_its_picture_shows_it(actions):
    write(CLOUD, "other.toml")
    page = actions(CLOUD)
    page.open("other.toml")
    page.set(COUNT, 77)
    page.open("mine.toml")
    page.set(COUNT, 55)
    page.browse("figures")
    shown = {cell.label: cell.source().recipe.sim.count for cell in page.sheet.cells[:2]}
    assert shown == {"mine.toml": 55, "other.toml": 300}
    add(page, "figures", "other.toml")
    assert counts(page) == [55, 300]


def test_the_open_recipe_is_added_as_a_copy(actions):
    page = actions(CLOUD)
    add(page, "figures", "mine.toml")
    page.save()
    assert counts(page) == [300, 300]


def test_a_file_has_one_draft_however_its_path_is_spelled(actions):
    page = actions(CLOUD, Path("mine.toml").absolute())
    page.browse("recipes")
    assert [cell.label for cell in page.sheet.cells if cell.group == "Yours"] == ["mine.toml"]


def test_what_cannot_be_removed_is_refused_with_the_reason(actions):
    page = actions('figures = ["portrait"]')
    with pytest.raises(InputError, match="comes with another recipe"):
        page.remove(("figures", 0, "maps", "subject"))
    with pytest.raises(InputError, match="only one"):
        page.remove(("figures", 0))
    assert not page.file.draft.is_changed


def test_no_later_seed_makes_an_outputs_recipe_read_a_file(actions):
    page, private = actions(CLOUD), str(PHOTOGRAPHS / "astronaut.png")
    with Image.open(irongall.load("mine.toml").poster("made.png", at=0, size="64x64")) as image:
        record = json.loads(image.text["irongall"])
        choice = {"choice": ["ammonite", private], "weights": [1000, 1]}
        record["recipe"]["maps"] = {"m": {"image": choice}}
        (text := PngInfo()).add_itxt("irongall", json.dumps(record))
        image.save("theirs.png", pnginfo=text)
    page.receive(upload(Path("theirs.png")), ())
    page.receive(upload(PAVANE), ())
    assert private not in repr(now(page).table)


def test_a_cell_that_fails_does_not_stop_the_others(workers):
    def fail():
        raise MemoryError

    sheet = Sheet("seeds", "Seeds", [Cell("a", print, fail), Cell("b", print, fail)])
    list(sheet.work(workers, print))
    assert [(cell.state, cell.note) for cell in sheet.cells] == [("none", "MemoryError()")] * 2


def test_a_removal_that_is_refused_does_not_wait(actions):
    page = actions('figures = ["chain", "whorls", { detail_of = "whorls" }]')
    with pytest.raises(InputError, match="no earlier figure is called whorls"):
        page.remove(("figures", 1))
    page.remove(("figures", 2))
    assert len(now(page).recipe.parts) == 2


def test_a_shot_is_trimmed_no_shorter_than_the_dissolve_into_it(actions):
    page = actions('shots = [{ recipe = "chain", duration = 3, dissolve = 1 }, "chain"]')
    page.trim(1, "end", -100)
    assert now(page).recipe.parts["shots", 1].video.duration == 1


NUMBERED = """\
{parts} = [
  {{ recipe = "chain", sim.count = 30 }},
  {{ recipe = "chain", sim.count = 40 }},
  {{ recipe = "chain", sim.count = 50 }},
]

[traits.size]
usual = {{ {parts}.1.sim.count = 41 }}  # The one that is drawn.
rare = {{ weight = 0, {parts}.0.sim.count = 32, {parts}.2.sim.count = 52, {parts}.3 = "whorls" }}
"""


@pytest.mark.parametrize("parts", ["figures", "shots"])
@pytest.mark.parametrize("order", [[1, 2, 0], [1, 2], [0, 2], [0, 1]])
def test_traits_follow_the_parts_that_they_name(actions, parts, order):
    def saved_counts(option):
        recipe = irongall.load("mine.toml", traits={"size": option})._recipe
        return [part.sim.count for part in recipe.parts.values()]

    page = actions(NUMBERED.format(parts=parts))
    usual, rare = saved_counts("usual"), saved_counts("rare")
    if len(order) == 3:
        page.reorder(parts, 0, 2)
    else:
        page.remove((parts, *{0, 1, 2}.difference(order)))
    page.save()
    assert saved_counts("usual") == [usual[each] for each in order]
    assert saved_counts("rare") == [rare[each] for each in (*order, 3)]
    assert "# The one that is drawn." in Path("mine.toml").read_text()


@pytest.mark.parametrize("within", [(), ("shots", 0)])
def test_a_trait_follows_the_magnet_that_it_names(actions, within):
    magnets = "sim.magnets = [{ angle = 5 }, { angle = 6 }, { angle = 7 }]\n"
    text = f'sim.kind = "filings"\n{magnets}traits.s.a.sim.magnets.1.angle = 60\n'
    page = actions(f"[[shots]]\n{text}" if within else text)
    page.remove((*within, "sim", "magnets", 0))
    assert [each.angle for each in now(page).recipe.part(within).sim.magnets] == [60, 7]


def test_shots_that_a_trait_lists_are_reordered_there(actions):
    page = actions('traits.s.a.shots = ["chain", "lodestone"]\n')
    page.reorder("shots", 0, 1)
    assert now(page).table == {"traits": {"s": {"a": {"shots": ["lodestone", "chain"]}}}}


@pytest.mark.parametrize(
    "traits",
    [
        'traits.s.a.shots.2 = "chain"',
        'traits.s.a.shots.1.duration = 2\ntraits.s.b = { weight = 0, shots = ["chain", "chain"] }',
    ],
)
def test_shots_that_differ_by_the_seed_are_not_renumbered(actions, traits):
    page = actions(f'shots = ["chain", "lodestone"]\n{traits}\n')
    for change in (lambda: page.reorder("shots", 0, 1), lambda: page.remove(("shots", 0))):
        with pytest.raises(InputError, match="change that in the recipe's file"):
            change()
    assert not page.file.draft.is_changed


def test_a_poster_of_figures_has_their_own_moments_until_the_playhead_is_moved(actions):
    page = actions('figures = ["chain", "whorls"]')
    page.step(3)
    assert page._request("poster", "png").at is None
    page.seek(1.5)
    assert page._request("poster", "png").at == 1.5


def test_a_shot_is_added_whatever_the_traits_say_of_the_others(actions):
    page = actions(NUMBERED.format(parts="shots"))
    add(page, "shots", "lodestone")
    assert list(now(page).table["traits"]["size"]["rare"]["shots"]) == ["0", "2", "4"]
    page = actions('traits.s.a.shots = ["chain"]\n')
    add(page, "shots", "lodestone")
    assert [each.sim.kind for each in now(page).recipe.parts.values()] == ["chain", "filings"]


@pytest.mark.parametrize("focus", [(), ("figures", 1)])
def test_variations_on_a_detail_change_its_figure(actions, focus):
    page = actions('figures = ["chain", { detail_of = "chain" }]')
    before = now(page).recipe.parts["figures", 0].sim
    page.focus(focus)
    page.browse("variations")
    for cell in page.sheet.cells:
        cell.take()
        whole, detail = now(page).recipe.parts.values()
        assert whole.sim == detail.sim != before
        page.undo()


@pytest.mark.parametrize("within", [(), ("figures", 0)])
def test_picking_trails_for_a_wrapping_slime_is_warned_of(actions, within, caplog):
    text = 'sim = { kind = "slime", cells = 64, count = 100, boundary = "wrap" }\n'
    page = actions(f"[[figures]]\n{text}" if within else text)
    page.focus(within)
    assert "wraps around an edge" not in caplog.text
    page.style("trails")
    assert "wraps around an edge" in caplog.text


@pytest.mark.parametrize("holder", ["", "traits.s.a."])
def test_a_colophon_follows_the_figures_that_it_names(actions, holder):
    def said():
        recipes = now(page).recipe.with_all_parts()  # An only figure prints its page's.
        return "".join(each.colophon() for _, each in recipes).replace("\u00a0", " ")

    figures = ", ".join(f'{{ recipe = "chain", sim.count = {each} }}' for each in (30, 40, 50))
    colophon = 'plate.colophon = ["figures.0.sim.count", "figures.2.sim.count"]'
    page = actions(f"figures = [{figures}]\n{holder}{colophon}\n")
    page.reorder("figures", 0, 2)
    assert said().endswith("count 30 · count 50")
    page.remove(("figures", 0))
    assert said().endswith("count 30 · count 50")
    page.remove(("figures", 0))
    assert said().endswith("count 30") and "50" not in said()


MAGNETS = """\
sim = { kind = "filings", magnets = [{ angle = 5 }, { angle = 6 }, { angle = 7 }] }
sweep = { key = "sim.magnets[1].angle", values = [1, 2] }
plate.colophon = "magnets.2.angle"
"""


@pytest.mark.parametrize(
    ("text", "within"),
    [
        (MAGNETS, ()),
        (f"{MAGNETS}traits.s.a.sim.magnets.1.angle = 60\n", ()),
        (f"[[shots]]\n{MAGNETS}", ("shots", 0)),
        ('shots = ["other.toml"]\n', ("shots", 0)),
    ],
)
def test_a_sweep_and_a_colophon_follow_the_magnets_that_they_name(actions, text, within):
    def keys():
        recipe = now(page).recipe.part(within)
        return recipe.sweep.key, *recipe.plate.colophon

    write(MAGNETS, "other.toml")
    page, magnets = actions(text), (*within, "sim", "magnets")
    page.remove((*magnets, 0))
    assert keys() == ("sim.magnets.0.angle", "magnets.1.angle")
    with pytest.raises(InputError, match="The sweep varies"):
        page.remove((*magnets, 0))
    page.remove((*magnets, 1))
    assert keys() == ("sim.magnets.0.angle", "seed")


@pytest.mark.parametrize("parts", ["figures", "shots"])
def test_a_colophon_that_is_handed_down_names_the_keys_of_the_part(parts):
    art = irongall.load(
        {parts: [{"recipe": "chain", "sim": {"count": 30}}], "plate.colophon": "count"}
    )
    assert art._recipe.parts[parts, 0].colophon().endswith("30")
    assert art.frame(0, (320, 240)).std()
