"""Longer runs of the page's messages, in which work could be lost."""

import pytest
from PIL import Image

from helpers import write
from irongall.core.errors import InputError
from irongall.preview import picking
from irongall.preview.favorites import favorites_of
from irongall.recipe.loading.library import bundled
from irongall.sims.filings import gesture

FILINGS = '[sim]\nkind = "filings"\ncount = 50\n[video]\nduration = 2\n'
TWINS = '[sim]\nkind = "pendulum"\nfriction = 0.2\n[style]\nuse = ["twins"]\n'


def recipe_of(page):
    page._player.recipe = page.file.draft.now.recipe
    return page._player.recipe


def stroke(page, time, *places):
    page.seek(time)
    page.grab("a", (0.5, 0.5))
    page.drag("a", [(n / 10, *at) for n, at in enumerate(places, start=1)], is_over=True)


def test_a_kind_comes_back_with_what_was_done_meanwhile(actions):
    page = actions(FILINGS)
    page.set(("sim", "magnets", 0, "period"), 9)
    page.set(("sim", "magnets", 0, "kind"), "waypoints")
    stroke(page, 1, (0.6, 0.5))
    page.set(("sim", "magnets", 0, "kind"), "lissajous")
    (hand,) = recipe_of(page).sim.magnets
    assert (hand.kind, hand.period, len(hand.gesture)) == ("lissajous", 9, 2)


def test_restart_leaves_the_film_long_enough_for_a_saved_gesture(actions):
    page = actions(FILINGS)
    stroke(page, 10, (0.6, 0.5))
    page.save()
    stroke(page, 1, (0.6, 0.5))
    page.restart()
    assert (page.file.draft.is_changed, recipe_of(page).video.end) == (False, 11.1)


def test_what_the_film_misses_is_said(actions, caplog, monkeypatch):
    page = actions(FILINGS)
    stroke(page, 0, (1.4, 0.5))
    assert "outside the film's frame" in caplog.text
    page.type(("video", "duration"), "0.05")
    assert "ends before all is done" in caplog.text
    stroke(page, 80_000, (0.6, 0.5))
    assert "cannot be made longer" in caplog.text
    page, _ = actions(FILINGS), monkeypatch.setattr(gesture, "MAX_SAMPLES", 3)
    stroke(page, 0, *[(0.6, 0.5)] * 4)
    assert "The drag ends here" in caplog.text


def test_each_drawing_of_a_recipes_own_can_be_had_back(actions):
    page = actions('[sim]\nkind = "pendulum"\n[style.layers]\npath.width = 2.7\n')
    page.style("pendulum", "drawing")
    page.layers(["path", "basin"])
    page.style("twins", "drawing")
    page.set(("sim", "kind"), "chain")
    page.style("beads", "drawing")
    page.set(("sim", "kind"), "pendulum")
    names = picking.menu(page.file.draft, "drawing", ["pendulum", "twins"])["names"]
    assert names[:2] == ["its own: path", "its own: path, basin"]
    page.style(names[0], "drawing")
    assert not page.file.draft.is_changed


@pytest.mark.parametrize(
    ("do", "edit", "named"),
    [
        (("layers", ["magnets"]), ("]\n\n", "]\nlayers.path.width = 3\n"), "style.layers.path"),
        (("set", ("sim", "kind"), "chain"), ("0.2", "0.3"), "sim.kind"),
        (("style", "cyanotype"), ('"]', '", "nocturne"]'), "style.use"),
    ],
)
def test_a_hidden_conflict_goes_to_the_file_and_can_be_undone(actions, caplog, do, edit, named):
    page = actions(TWINS + "\n")
    getattr(page, do[0])(*do[1:])
    mine = recipe_of(page).table()
    write((TWINS + "\n").replace(*edit), "mine.toml")
    page.file.refresh()
    assert named in caplog.text
    now, saved = recipe_of(page).table(), page.file.draft.saved.recipe.table()
    assert (now["sim"], now["style"]["paper"]) == (saved["sim"], saved["style"]["paper"])
    assert now["style"]["layers"]["path"] == saved["style"]["layers"]["path"]
    page.undo()
    assert recipe_of(page).table() == mine


def test_a_grid_outlasts_a_visit_to_fewer_species(actions):
    grid = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
    page = actions(f'[sim]\nkind = "dipoles"\nspecies = 3\nmatrix.torque = {grid}\n')
    for species in "213":
        page.type(("sim", "species"), species)
    assert not page.file.draft.is_changed
    page.type(("sim", "species"), "2")
    page.reset(("sim", "species"))
    assert not page.file.draft.is_changed


def test_a_waiting_value_outlasts_save_and_other_changes(actions, caplog):
    page = actions(FILINGS + '[plate]\nnotes = ["a"]\n')
    with pytest.raises(InputError, match="makes it fit"):
        page.type(("plate", "notes", 0, "when"), "magnetized")
    page.save()
    assert "waiting for plate.notes[0].when" in caplog.text
    page.seed("next")
    page.type(("sim", "count"), "60")
    page.type(("plate", "notes", 0, "above"), "0.1")
    assert recipe_of(page).plate.notes[0].when == "magnetized"


def test_another_system_takes_the_notes_without_their_cues(actions):
    page = actions(bundled("recipes")["lodestone"].read_text())
    cues = [note.when for note in recipe_of(page).plate.notes]
    page.set(("sim", "kind"), "chain")
    page.type(("plate", "title"), "A chain")
    page.set(("sim", "kind"), "filings")
    assert any(cues)
    assert [note.when for note in recipe_of(page).plate.notes] == cues
    page.reset(("plate", "title"))
    assert not page.file.draft.is_changed


def test_a_list_keeps_a_line_for_each_member(actions):
    text = FILINGS + '[plate]\nnotes = [\n  "a",\n  "b",\n  "c",\n]\n'
    page = actions(text)
    page.remove(("plate", "notes", 1))
    page.save()
    assert page.file.path.read_text() == text.replace('  "b",\n', "")


def test_the_wheel_gets_out_of_a_zoom_that_the_file_has_too_deep(actions):
    page = actions(TWINS + "[camera]\nzoom = 1e20\n")
    page.move((0.5, 0.5), (0.5, 0.5), 0.5)
    page.file.draft.now.check_page(recipe_of(page).poster_size)
    assert recipe_of(page).camera.zoom > 1e9


def test_favorites_know_their_recipe_their_order_and_their_image(actions, caplog):
    text = '[sim]\nkind = "dipoles"\ncount = 30\nimage = "a.png"\n[style.layers]\ndots = {}\n'
    Image.linear_gradient("L").save("a.png")
    actions(text, "mine-1.toml").favor()  # mine-1-1.png, which could be a copy of mine-1.png.
    page = actions(text + "segments = {}\n")
    for order in (["dots", "segments"], ["dots", "segments"], ["segments", "dots"]):
        page.layers(order)
        recipe_of(page)
        page.favor()
    first, _ = favorites_of("mine")
    assert len(favorites_of("mine-1")) == 1
    page.type(("sim", "word"), "Ink")
    page.recall(str(first.path))
    assert not page.file.draft.is_changed
    mask = recipe_of(page).sim.mask
    Image.radial_gradient("L").save("a.png")
    page.recall(str(first.path))
    assert (recipe_of(page).sim.mask, "has changed" in caplog.text) == (mask, True)
