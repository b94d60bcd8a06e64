"""What the page's actions write into the recipe, with no browser."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import irongall
from helpers import ROOT, difference, resolved, write
from irongall.core.errors import InputError
from irongall.jobs.simulating import plan_of
from irongall.lettering.fonts import garamond_file
from irongall.preview import dropping, handles, picking, varying
from irongall.preview.controls import describe
from irongall.preview.renderer import Renderer
from irongall.preview.seam import Seam
from irongall.timeline.timeline import Timeline
from mapping import PHOTOGRAPHS
from preview_actions import CLOUD, PAVANE, add, at, leaves, now, upload

SWIM, WIDTH = ("sim", "swim"), ("style", "layers", "tendrils", "width")


def test_keyframes_are_set_moved_eased_and_deleted(actions):
    page = actions(CLOUD)
    at(page, 1)
    page.key_here(SWIM)
    at(page, 2)
    page.set((*SWIM, "here"), 0.02)
    page.set((*SWIM, "here"), 0.03)
    page.set((*SWIM, "ease"), "linear")
    at(page, 1.5)
    page.key_here(SWIM)
    assert now(page).written(SWIM)["keys"] == [[1, 0.005], [1.5, 0.0175], [2, 0.03]]
    page.move_key(SWIM, 1, 9)  # It stops short of its neighbour.
    page.move_key(SWIM, 0, -3)
    page.save()
    assert resolved("mine.toml")["sim"]["swim"] == {
        "keys": [[0, 0.005], [1.999, 0.0175], [2, 0.03]],
        "ease": "linear",
    }
    assert "# never at rest" in Path("mine.toml").read_text()
    for _ in range(3):
        page.delete_key(SWIM, 0)
    assert now(page).written(SWIM) == 0.03
    with pytest.raises(InputError, match="no longer there"):
        page.delete_key(SWIM, 0)


@pytest.mark.parametrize("kind", ["dipoles", "slime", "pendulum"])
def test_every_form_on_a_menu_can_be_taken_and_undone(actions, kind):
    text = f'sim.kind = "{kind}"\nvideo.soundtrack = "pavane"\nstyle.layers.text.text = "A"\n'
    page, taken, refused = actions(text), 0, []
    for control in list(leaves(describe(page.file.draft)[:2])):
        for form in control.get("forms", ())[1:]:
            try:
                page.vary(control["key"], form)
            except InputError:  # It needs another key too.
                refused.append((control["id"], form))
                continue
            taken += 1
            assert varying.form_of(now(page).written(control["key"])) == form
            try:
                page.vary(control["key"], "plain")
            except InputError:
                refused.append((control["id"], f"{form} to plain"))
            else:
                assert varying.form_of(now(page).written(control["key"])) == "plain"
                page.undo()
            page.undo()
    assert not page.file.draft.is_changed
    assert taken > 60 and len(refused) < taken / 20, refused


def test_a_signals_own_controls_change_it(actions):
    page = actions(CLOUD)
    with pytest.raises(InputError, match="Drop a sound file"):
        page.vary(SWIM, "sound")
    page.vary(SWIM, "wave")
    (control,) = (each for each in leaves(describe(page.file.draft)) if each["key"] == SWIM)
    for each, value in zip(control["subcontrols"], ("saw", 0.001, 0.02, 2), strict=True):
        page.set(each["key"], value)
    assert now(page).written(SWIM) == {"wave": "saw", "period": 2, "range": [0.001, 0.02]}
    page.vary(WIDTH, "map")
    page.set((*WIDTH, "range", 1), 3)
    assert now(page).written(WIDTH) == {"map": "clouds", "range": [0.1, 3]}


def test_a_photograph_is_kept_and_never_replaces_a_file(actions):
    page, cat = actions(CLOUD, "art/mine.toml"), PHOTOGRAPHS / "chelsea.png"
    write("Something else.", "art/cat.png")
    for _ in range(2):
        page.receive(upload(cat, "cat.png"), ())
    assert sorted(path.name for path in Path("art").iterdir()) == [
        "cat-2.png",
        "cat.png",
        "mine.toml",
    ]
    assert Path("art/cat.png").read_text() == "Something else."
    assert now(page).recipe.sim.guide.map == now(page).written(WIDTH)["map"] == "cat_2"
    page.receive(upload(PHOTOGRAPHS / "astronaut.png"), ())
    assert now(page).table["maps"] == {"cat_2": {"image": "astronaut.png"}}
    page.save()
    assert (
        resolved("art/mine.toml")["maps"]["cat_2"]["stored"]
        == now(page).recipe.maps["cat_2"].stored
    )


@pytest.mark.parametrize("name", ["a.jpg", "a.svg", "a.ttf", "a.mp3", "a.toml", "a.icc"])
def test_a_damaged_file_is_refused_and_not_kept(actions, name):
    page = actions(CLOUD)
    with pytest.raises(InputError):
        page.receive(upload("This is not what it says.", name), ())
    assert not Path(name).exists() and not page.file.draft.is_changed


def test_an_svg_a_font_and_a_sound_go_to_their_usual_uses(actions):
    page = actions(CLOUD)
    page.receive(
        upload('<svg xmlns="http://www.w3.org/2000/svg"><circle r="5"/></svg>', "o.svg"), ()
    )
    page.receive(upload(garamond_file(italic=True), "mine.ttf"), ())
    page.receive(upload(PAVANE), ())
    page.press(("video",), "as long as the track")
    recipe = now(page).recipe
    assert [each.map for each in recipe.sim.obstacles] == ["o"]
    assert recipe.style.layers.keys() == {"tendrils", "o", "title"}
    assert recipe.style.layers["title"].font.name == "mine.ttf"
    assert recipe.video.soundtrack.name == "pavane.flac" and recipe.video.duration > 10


def test_an_output_opens_as_its_recipe_and_can_be_given_a_file(actions):
    page = actions(CLOUD)
    page.receive(
        irongall.load("mine.toml", seed=9).poster("uploads/old.png", at=0, size="64x64"), ()
    )
    assert now(page).recipe.seed == 9 and page.file.argument == "old.png"
    page.receive(upload(PHOTOGRAPHS / "chelsea.png"), ())
    page.file.refresh()
    page.undo()
    page.redo()
    page.save("new")
    assert resolved("new.toml")["sim"]["guide"]["map"] == "chelsea"


@given(st.text(max_size=300))
def test_any_name_becomes_one_plain_file(given_name):
    name = dropping.plain_name(given_name)
    assert Path(name).name == name and Path(name).suffix and name[0] not in ".~-"
    assert not set(name) & set('\\/:*?"<>|\0\n') and len(name.encode()) < 250


@pytest.mark.parametrize("camera", ["", "[camera]\nrotate = 40\nzoom = 0.6\n"])
def test_a_map_and_type_follow_the_pointer(actions, camera):
    tables = '[maps.w]\ntext = "A"\nscale = 0.4\n[style.layers]\nmap = {}\ntext.text = "B"\n'
    page = actions(CLOUD + camera + tables)

    def boxes():
        found = handles.movable(now(page).recipe, 0.0, page._player.shown())
        return {each["key"]: np.array(each["box"]) for each in found}

    before = boxes()
    assert len(before) == 2
    for key, box in before.items():
        page.place(key, (0.1, -0.2))
        assert boxes()[key] == pytest.approx(box + np.array([0.1, -0.2, 0, 0]), abs=2e-3)
        page.place(key, factor=2)
        assert boxes()[key][2:] == pytest.approx(2 * box[2:], rel=0.01)


def test_a_figure_is_added_tuned_and_removed(actions):
    page = actions(f'{CLOUD}\n[style]\nuse = ["dots", "nocturne"]\n[plate]\ntitle = "Mine"\n')
    alone = now(page).recipe
    add(page, "figures", "lodestone")
    first, second = now(page).recipe.parts.values()
    assert (first.sim.table(), first.seed) == (alone.sim.table(), alone.seed)
    assert now(page).recipe.plate.title == "Mine" and not first.plate
    assert first.style.paper == alone.style.paper and list(first.style.layers) == ["dots"]

    page.set(("figures", 1, "sim", "magnets", 0, "angle"), 10)
    page.set(("figures", 1, "style", "layers", "filings", "width"), 2)
    page.add_layer("bars")
    page.style("ink", "theme")
    page.save()
    saved = resolved("mine.toml")["figures"][1]
    assert saved["sim"]["magnets"] == [second.sim.magnets[0].table() | {"angle": 10}]
    assert list(saved["style"]["layers"]) == ["filings", "bars"]
    assert saved["style"]["layers"]["filings"]["width"] == 2

    page.focus(("figures", 0))
    page.style("segments")
    assert picking.picked(now(page), "drawing", ("figures", 0)) == "segments"
    page.set(("figures", 0, "sim", "kind"), "chain")
    page.remove(("figures", 1))
    assert [each.sim.kind for each in now(page).recipe.parts.values()] == ["chain"]


def test_a_drag_pans_the_picked_figure_by_as_much_as_the_pointer_moved(actions):
    page = actions(CLOUD)
    add(page, "figures", "chain")
    now(page)
    before = page._player.shown()
    page.move((0.7, 0.5), (0.8, 0.5))
    now(page)
    origin = np.zeros((1, 2))
    moved = page._player.shown().view.points(origin) - before.view.points(origin)
    assert before.key == ("figures", 1) and moved[0] == pytest.approx([0.15, 0], abs=2e-3)


def test_shots_are_added_trimmed_reordered_and_keyed(actions):
    page = actions(CLOUD)
    alone = irongall.load("mine.toml").frame(1)
    add(page, "shots", "lodestone")
    page.save()
    assert np.array_equal(irongall.load("mine.toml").frame(1), alone)
    page.trim(1, "start", 1.5)
    page.trim(1, "end", 0.5)
    page.trim(0, "start", -5)  # There is nothing before its start.
    video = now(page).recipe.parts["shots", 1].video
    assert (video.start, video.duration, now(page).recipe.video.duration) == (1.5, 3, 6)

    at(page, 4)
    key = ("shots", 1, "camera", "zoom")
    page.key_here(key)
    assert now(page).written(key)["keys"] == [[2.5, 1]]
    page.reorder("shots", 1, 0)
    lanes = {each["id"]: each["times"] for each in varying.lanes(now(page).recipe, ("shots", 0))}
    assert lanes["shots[0].camera.zoom"] == [1]
    page.save()
    assert [each["sim"]["kind"] for each in resolved("mine.toml")["shots"]] == [
        "filings",
        "dipoles",
    ]


SERIES = f"""{CLOUD}
[traits.mood]
day = {{ weight = 9, style.use = ["ink"] }}
night = {{ style.use = ["nocturne"] }}

[traits.size]
few = {{ sim.count = 100 }}
many = {{ sim.count = 200 }}
"""


def test_new_seeds_keep_what_is_locked(actions):
    page, seen = actions(SERIES), {}
    page.lock("mood", "night")
    for pick in ("next", "next", "random", "next", "previous", "next", "next"):
        page.seed(pick)
        seed = now(page).recipe.seed
        seen[seed] = irongall.load("mine.toml", seed=seed).traits
    assert len(seen) >= 5 and {each["mood"] for each in seen.values()} == {"night"}
    page.style("cyanotype")
    assert now(page).table["traits"]["mood"]["night"]["style"]["use"] == ["cyanotype"]
    page.lock("mood", None)
    seed = now(page).recipe.seed
    page.seed("next")
    assert now(page).recipe.seed == seed + 1


@pytest.mark.parametrize("topic", ["seeds", "variations", "drawing", "theme"])
def test_a_cell_shows_what_taking_it_gives(actions, workers, topic):
    page = actions(CLOUD.replace("96x64", "320x200"))
    at(page, 2.5)
    page.browse(topic)
    sheet = page.sheet
    sheet.cells = sheet.cells[2:4]
    list(sheet.work(workers, lambda *_: None))
    page.take(sheet.name, 1)
    page.save()
    frame = irongall.load("mine.toml").frame(2.5)
    gaps = [difference(np.array(Image.open(write(c.painted, "a.jpg"))), frame) for c in sheet.cells]
    assert gaps[1].mean() < 4 and gaps[1].mean() < gaps[0].mean() / 1.5


@pytest.mark.parametrize(("seam", "start"), [("dissolve", 2), ("morph", 2), ("morph", 0)])
def test_a_loop_plays_the_frames_of_its_film(workers, seam, start):
    changes = {"video": {"seam": seam, "start": start, "duration": 2, "fps": 10}}
    art = irongall.load(write(CLOUD), overrides=changes)
    frames = sorted(art.render("frames/").iterdir())
    recipe = art._recipe
    main, played = Timeline(plan_of(recipe), workers, 64 << 20), Seam(recipe)
    renderer, in_seam = Renderer(recipe.video.size, workers), 0
    for frame in [*range(20), *range(20)]:  # Twice round.
        time = recipe.video.time_of(frame)
        blend = [(main.moment(time), 1.0)]
        if samples := played.samples(time):
            work, in_seam = played.blend(samples, main), in_seam + 1
            try:
                while True:
                    next(work)
            except StopIteration as done:
                blend = done.value
        shown = np.array(Image.open(write(renderer.sketch(recipe, blend), "a.jpg")))
        assert difference(shown, np.array(Image.open(frames[frame]))).mean() < 3.5, frame
    assert in_seam > 12


def test_saving_a_new_layer_leaves_the_others_as_they_were_written(actions):
    text = (ROOT / "recipes" / "portrait.toml").read_text(encoding="utf-8")
    page = actions(text)
    page.add_layer("text")
    page.save()
    assert Path("mine.toml").read_text(encoding="utf-8").startswith(text)


def test_a_file_of_text_is_refused_as_that(actions):
    with pytest.raises(InputError, match=r"no use for notes\.txt"):
        actions(CLOUD).receive(upload("Buy ink.", "notes.txt"), ())


def test_the_film_plays_on_once_a_file_has_closed_a_sheet(actions):
    page = actions(CLOUD)
    page.browse("theme")
    page.receive(upload(garamond_file(), "mine.ttf"), ())
    assert page.sheet is None and page._player.is_playing
