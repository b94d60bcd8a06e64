"""Whole jobs, done in a real browser with no editor."""

import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import ROOT, decode, difference, resolved, write
from irongall.formats import ffmpeg
from irongall.preview.export_request import describe_formats
from irongall.recipe.loading.library import bundled
from mapping import PHOTOGRAPHS
from previewing import Tab, served

CLOUD = """\
[sim]
kind = "dipoles"
count = 400
swim = 0.005

[video]
size = "160x120"
duration = 3

[poster]
at = 1
paper = "60x45mm"
"""
PAVANE = ROOT / "sounds" / "pavane.flac"


def pause_at(tab, time):
    tab.script(f'await ask("play", {{ playing: false }}); await ask("seek", {{ time: {time} }})')


def run_its_command(tab, cli):
    _, _, words = tab.page.inner_text("#export code").partition("irongall ")
    done = cli(*shlex.split(words))
    assert done.code == 0, done.err
    return Path(done.out.strip())


def test_a_dropped_photograph_becomes_a_poster(browser, cli):
    write(CLOUD, "mine.toml")
    write("[project]\nname = 'no recipe'\n", "pyproject.toml")
    with served("--quiet") as server:
        tab = Tab(browser, server.url)
        tab.page.set_viewport_size({"width": 1280, "height": 720})
        assert tab.page.locator("#cells b").all_inner_texts() == ["mine.toml", *bundled("recipes")]
        tab.wait('[...document.querySelectorAll("#cells img")].every((each) => each.naturalWidth)')
        tab.drop(PHOTOGRAPHS / "astronaut.png")
        tab.wait(
            'latest.recipe.name === "portrait" && latest.frame?.serial === latest.recipe.serial'
        )
        tab.type("sim.count", "3000")
        pause_at(tab, 1)
        tab.page.click("#make-poster")
        dpi = tab.page.locator('#making [data-id="poster.dpi"] input[type=text]').first
        dpi.fill("40")
        dpi.press("Enter")
        tab.page.check("#formats [value=jpeg]")
        tab.page.wait_for_selector("#estimate:has-text('About')")
        tab.page.click("#make")
        made = tab.made()
        assert run_its_command(tab, cli).read_bytes() == made.read_bytes()
        assert not tab.faults
        tab.page.close()
    assert Path("astronaut.png").read_bytes() == (PHOTOGRAPHS / "astronaut.png").read_bytes()
    grays = [Image.open(each).convert("L").resize((24, 24)) for each in (made, "astronaut.png")]
    assert np.corrcoef(np.reshape(grays, (2, -1)))[0, 1] > 0.85


def test_a_keyed_and_a_sound_driven_value_become_a_film(preview):
    tab = preview(CLOUD)
    tab.drop(PAVANE)
    tab.page.wait_for_selector("#sound")
    pause_at(tab, 0.5)
    tab.control("camera.zoom", ".keyer").click()
    pause_at(tab, 2)
    tab.type("camera.zoom", "2")
    second = tab.page.locator(".keyframe").nth(1)
    second.hover()
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.point("#timeline", 2.5 / 3), steps=3)
    tab.page.mouse.up()
    tab.page.select_option("#key-lanes select", "in")
    pause_at(tab, 1)
    tab.control("camera.zoom", ".keyer").click()
    tab.wait("latest.recipe.lanes[0].times.length === 3")
    second.press("Delete")
    tab.wait("latest.recipe.lanes[0].times.length === 2")
    tab.control("sim.swim", "select.forms").select_option("sound")
    tab.control("sim.swim", ".subcontrol select").select_option("bass")
    tab.make("film")
    film = tab.made()

    saved = tab.saved()
    assert saved["camera"]["zoom"]["ease"] == "in"
    assert np.ravel(saved["camera"]["zoom"]["keys"]) == pytest.approx([0.5, 1, 2.5, 2], abs=0.02)
    assert saved["sim"]["swim"]["sound"] == "bass"
    assert ffmpeg.has_sound(film, "mp4") and len(decode(film)[1]) == 90
    assert film.read_bytes() == irongall.load("mine.toml").render("offline.mp4").read_bytes()


def test_the_sound_keeps_time_though_the_picture_cannot(preview):
    slow = (
        'sim = { kind = "dipoles", count = 150_000 }\nstyle = "dots"\nvideo.soundtrack = "pavane"\n'
    )
    tab = preview(f"{slow}video.offset = 1\n")
    tab.page.click("h1")  # A browser plays nothing before a click.
    tab.wait('document.querySelector("audio").currentTime > 3 && latest.status.heard > 2')
    gap, heard, shown = tab.script("""
        const audio = document.querySelector("audio");
        return new Promise((done) => on("status", ({ heard, time }) => audio.seeking ||
            done([audio.currentTime - 1 - heard, heard, time])));""")
    assert abs(gap) < 0.2 and 0 < shown < heard - 0.3
    inked = 'document.querySelector("#waveform").getContext("2d").getImageData(0, 0, 300, 30).data'
    assert tab.script(f"return {inked}.filter(Boolean).length") > 2000
    tab.page.click("#play")
    tab.wait('document.querySelector("audio").paused')


def test_a_plate_of_two_figures_is_saved_and_opened_again(preview):
    tab = preview(f'{CLOUD}[plate]\ntitle = "Two"\n')
    tab.page.click("[data-browse=figures]")
    tab.take("chain")
    tab.type("figures[1].caption", "A <b>chain</b>")
    tab.type("figures[1].sim.count", "90")
    tab.still()
    left, top, width, height = tab.wait("true", then="latest.frame.figures[0]")
    tab.page.mouse.click(*tab.point("#picture", left + width / 2, top + height / 2))
    tab.page.click("[data-browse=drawing]")
    tab.take("dots")
    tab.save()
    pause_at(tab, 1.5)
    _, shown = tab.still()

    first, second = resolved("mine.toml")["figures"]
    assert list(first["style"]["layers"]) == ["dots"] and first["sim"]["count"] == 400
    assert (second["caption"], second["sim"]["count"]) == ("A <b>chain</b>", 90)
    again = preview("mine.toml")
    pause_at(again, 1.5)
    assert again.page.locator("#part-tabs button").count() == 3
    assert np.array_equal(again.still()[1], shown)
    assert difference(irongall.load("mine.toml").frame(1.5, shown.shape[1::-1]), shown).max() == 0


def test_type_is_dragged_and_typed_in_place_and_shots_are_trimmed(preview):
    tab = preview(f'{CLOUD}[style.layers.text]\ntext = "Title"\nsize = 0.2\n')
    tab.page.keyboard.press("a")
    handle = tab.page.locator(".handle")
    handle.hover()
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.point("#picture", 0.3, 0.25), steps=3)
    tab.page.mouse.up()
    tab.settle()
    handle.press("+")
    handle.press("Enter")
    tab.page.keyboard.type("Iron")
    tab.page.keyboard.press("Enter")
    text = tab.saved()["style"]["layers"]["text"]
    assert (text["text"], text["size"]) == ("Iron", 0.21)
    assert text["at"] == pytest.approx([0.3, 0.25], abs=0.02)

    tab.page.click("[data-browse=shots]")
    tab.take("chain")
    tab.page.hover("#shot-0-end")
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.point("#timeline", 2 / 7), steps=3)
    tab.page.mouse.up()
    tab.settle()
    tab.page.press("#shot-1", "ArrowLeft")
    shots = tab.saved()["shots"]
    assert [each["sim"]["kind"] for each in shots] == ["chain", "dipoles"]
    assert shots[1]["video"]["duration"] == pytest.approx(2, abs=0.1)


def test_a_sheet_closes_only_when_the_file_really_changes(preview):
    tab = preview(CLOUD)
    tab.page.click("[data-browse=theme]")
    tab.page.wait_for_selector("#sheet")
    serial = tab.script("return latest.recipe.serial")
    Path("mine.toml").write_text(f"# A remark.\n{CLOUD}")
    tab.wait(f"latest.recipe.serial > {serial}")
    tab.script('await ask("look")')
    assert tab.page.is_visible("#sheet")
    Path("mine.toml").write_text(f"seed = 7\n{CLOUD}")
    tab.page.wait_for_selector("#sheet", state="hidden")


def test_the_loupe_shows_one_ink_as_its_separation_prints(preview):
    inks = 'inks = { red = "#c02010", blue = "#1040c0" }\n[style.layers]\n'
    tab = preview(f'{CLOUD}{inks}dots.color = "#c02010"\nsegments.color = "#1040c0"\n')
    pause_at(tab, 1)
    tab.page.keyboard.press("l")
    tab.page.select_option("#inks", "blue")
    tab.wait('latest.loupe?.ink === "blue"')
    (left, top, width, height), shown = tab.loupe()
    tab.make("poster", "separations")
    plate = np.array(Image.open(tab.made() / "2-blue.png"))[top : top + height, left : left + width]
    assert np.corrcoef(plate.ravel(), shown[..., 0].ravel())[0, 1] > 0.999
    assert (shown[..., 2] >= shown[..., 0]).all() and shown.min() < 100


def test_search_traits_and_seeds_work_by_keyboard_and_all_has_a_name(preview):
    traits = "[traits.mood]\nday = {}\nnight = { style.use = ['nocturne'] }\n"
    keyed = "camera.zoom.keys = [[0, 1], [1, 2]]\n"
    tab = preview(f"{keyed}{CLOUD}{traits}")
    page = tab.page
    page.set_viewport_size({"width": 1280, "height": 720})
    page.keyboard.press("/")
    page.keyboard.type("spin drag")
    visible = page.locator("#controls .control:visible")
    assert visible.evaluate_all("(all) => all.map((each) => each.dataset.id)") == ["sim.spin_drag"]
    page.keyboard.press("Escape")
    assert visible.nth(2).get_attribute("data-id") == "sim.permeability"

    page.get_by_label("Trait mood").select_option("night")
    tab.wait("latest.recipe.traits[0].locked")
    page.locator("#timeline").press("g")
    tab.wait('latest.sheet.cells?.[1].state === "ready"')
    page.keyboard.press("ArrowRight")
    label = page.locator("#cells .cell:focus b").inner_text()
    page.keyboard.press("Enter")
    tab.wait(f'`seed ${{latest.recipe.seed}}` === "{label}" && !latest.sheet.topic')
    assert tab.wait("true", then="latest.recipe.traits[0].chosen") == "night"

    overflowing = """[...document.querySelectorAll("header > *, #toolbar > *, #seeds > *, #lanes")]
        .filter((each) => each.getBoundingClientRect().right > 1280 - 372 * !each.closest("header")
            || each.getBoundingClientRect().bottom > 720).length"""
    assert page.evaluate(overflowing) == 0
    tab.control("seed")  # Which opens every group.
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    roles = ("button", "combobox", "textbox", "slider", "checkbox", "ColorWell", "searchbox")
    controls = [each for each in tree if each.get("role", {}).get("value") in roles]
    assert len(controls) > 300
    assert [each for each in controls if not each["name"]["value"]] == []


PLUGIN = """\
import irongall
from irongall import plugin

class Blot(plugin.Layer):
    size: float = plugin.setting(0.3, "Its diameter.")

    def check(self):
        pass

    def draw(self, scene):
        return plugin.dots([[0.5, 0.5]], self.size, color="#ff0000")

irongall.register("blot", Blot)
"""


def test_a_plugin_is_run_again_when_it_is_saved(preview):
    write(PLUGIN, "mine.py")
    tab = preview(f"{CLOUD}[style.layers.blot]\n", "--plugin", "mine.py")
    assert tab.value("style.layers.blot.size") == "0.3"

    def middle():
        pixels = tab.still()[1]
        return pixels[len(pixels) // 2, len(pixels) // 2].tolist()

    assert middle() == [255, 0, 0]
    for old, new, words in (
        ("pass", "pass)", "mine.py, line 8: SyntaxError"),
        ("pass", "nothing", "mine.py, line 8: NameError"),
        ("self.size", "self.sise", "mine.py, line 11: AttributeError"),
    ):
        write(PLUGIN.replace(old, new), "mine.py")
        tab.page.wait_for_selector(f"#problem:has-text('{words}')")
    write(PLUGIN.replace("#ff0000", "#0000ff"), "mine.py")
    tab.page.wait_for_selector("#problem", state="hidden")
    assert middle() == [0, 0, 255]


def test_a_click_feeds_the_slime(preview):
    tab = preview('[sim]\nkind = "slime"\ncount = 2000\ncells = 96\n')
    pause_at(tab, 1)
    tab.still()
    tab.page.mouse.click(*tab.point("#picture", 0.5, 0.25))
    (food,) = tab.saved()["sim"]["food"]
    assert food["time"] == 1 and food["at"] == pytest.approx([0, 24], abs=3)


def test_a_poster_is_of_the_paused_moment_or_else_of_its_own(preview):
    tab = preview(f"{CLOUD}dpi = 50\n".replace("duration = 3", "duration = 3000"))

    def moment_made():
        tab.page.click("#make-poster")
        said = tab.page.inner_text("#moment:not(:empty)")
        tab.page.click("#make")
        tab.page.wait_for_selector("#making", state="hidden")
        at = resolved(tab.made())["poster"]["at"]
        tab.page.click("#export-end")
        tab.script('document.querySelector("#export").dataset.state = ""')
        assert said == f"It shows the moment at {at:.2f} s." and tab.still()[0] == at
        return at

    tab.play_from(1.5)
    assert moment_made() == 1
    pause_at(tab, 2.25)
    assert moment_made() == 2.25
    tab.play_from(1.5)
    tab.page.click("#make-film")  # That stops the film, but chooses no moment.
    tab.page.click("#make-cancel")
    assert moment_made() == 1
    assert not tab.script("return latest.recipe.changed")


def test_a_drawn_value_can_be_made_plain_in_the_dialog(preview):
    tab = preview(f"{CLOUD}dpi = {{ random = [40, 50] }}\n")
    tab.page.click("#make-poster")
    dpi = tab.page.locator('#making [data-id="poster.dpi"]')
    dpi.locator(".varies input").fill("30")
    dpi.locator(".varies input").press("Enter")
    dpi.locator(".subcontrol").first.wait_for(state="detached")
    assert dpi.locator(".figure").input_value() == "30"


def test_a_plot_is_proved_in_unmixed_pens_and_a_forced_trait_is_marked(preview):
    tab = preview(
        'sim = { kind = "chain", count = 20 }\nposter = { at = 0, paper = "40x40mm", dpi = 72 }\n'
        'traits.mood = { chosen = "rare", usual = {}, rare = { weight = 0 } }\n'
    )
    assert tab.page.inner_text("#traits i") == "0%, forced"
    tab.page.click("#make-poster")
    tab.page.check("#formats [value=plotter-proof]")
    tab.page.check('#making [data-id="poster.unmixed"] input')
    tab.wait("latest.recipe.changed")
    tab.page.click("#make")
    poster = resolved(tab.made())["poster"]
    assert poster["plotter"] and poster["proof"] and poster["unmixed"]
    assert "--plotter --proof" in tab.page.inner_text("#export code")


@pytest.mark.parametrize("kind", ["separations", "plotter"])
def test_a_recipe_that_asks_for_a_proof_gets_one_only_in_that_format(actions, kind):
    page = actions(f'sim.kind = "chain"\nposter = {{ {kind} = true, proof = true }}\n')
    assert describe_formats(page.file.draft.now.recipe)["poster"]["usual"] == f"{kind}-proof"
    assert page._request("poster", f"{kind}-proof").output.suffix == ".png"
    assert not any(page._request("poster", each).recipe.poster.proof for each in (kind, "png"))
