"""The preview as an artist meets it, in Chromium."""

import shlex
import tomllib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import difference, resolved, write
from irongall.core.shell import program
from previewing import Tab

DIPOLES = """\
# My own.
[sim]
kind = "dipoles"
count = 700   # few
torque = { random = [0.1, 0.2] }
swim = { keys = [[0, 0.002], [4, 0.006]] }

[style]
use = ["segments", "look"]

[video]
size = "320x200"
duration = 4

[poster]
size = "1500x1000"
"""
FILINGS = '[sim]\nkind = "filings"\ncount = 3000\n[video]\nduration = 60\n'
PENDULUM = '[sim]\nkind = "pendulum"\n[style.layers]\nbasin.samples = 4\npath = {}\n'


def assert_renders(still, recipe="mine.toml"):
    time, pixels = still
    assert (irongall.load(recipe).frame(time, pixels.shape[1::-1]) == pixels).all()


def test_a_saved_recipe_renders_the_frame_that_was_shown(preview):
    tab = preview(DIPOLES)
    tab.still()
    tab.drag("#timeline", (0.9,), (0.3,), (0.5,))
    time, before = tab.still()
    assert time == pytest.approx(2, abs=0.02)
    tab.drag(tab.control("sim.clamp", "[type=range]"), (0.5,), (0.55,))
    tab.drag(tab.control("style.layers.segments.width", "[type=range]"), (0.5,), (0.6,))
    tab.drag("#picture", (0.5, 0.5), (0.6, 0.4))
    tab.page.mouse.wheel(0, -200)
    tab.wait('latest.recipe.controls.find((c) => c.id === "camera").members[1].changed')
    tab.page.click("#next-seed")
    tab.page.select_option("#themes", "nocturne")
    shown = tab.still()
    assert difference(before, shown[1]).mean() > 50
    tab.save()
    assert_renders(shown)
    text = Path("mine.toml").read_text()
    assert [line for line in DIPOLES.splitlines() if line not in text] == [
        'use = ["segments", "look"]'
    ]
    assert tomllib.loads(text)["sim"]["clamp"] > 2
    assert tomllib.loads(text)["camera"]["center"][0] < 0
    tab.page.reload()
    tab.page.wait_for_selector("#picture[data-time]")
    assert_renders(tab.still())


def test_controls_show_refuse_undo_and_reset(preview):
    tab = preview(DIPOLES)
    assert tab.control("sim.torque", ".varies i").inner_text() == "seeded"
    assert tab.control("sim.swim", ".varies i").inner_text() == "animated"
    tab.control("sim.drag", "label").hover()
    assert "share of velocity lost" in tab.page.inner_text("#help")
    tab.type("sim.drag", "7")
    assert "at most 1" in tab.page.inner_text("#notice")
    assert tab.control("sim.drag").input_value() == "0.15"
    tab.drag(tab.control("sim.drag", "[type=range]"), (0.2,), (0.4,), (0.6,), pause=30)
    tab.page.keyboard.press("Control+z")
    tab.wait("latest.recipe.can_redo")
    assert tab.script("return [latest.recipe.changed, latest.recipe.can_undo]") == [False, False]
    tab.type("sim.count", "500")
    for value in ("700", "12000"):
        tab.control("sim.count", ".reset").click()
        tab.script('await ask("look")')
        assert tab.control("sim.count").input_value() == value


def test_keys_play_step_and_restart(preview):
    tab = preview(DIPOLES)
    tab.wait("latest.frame.time > 0.3")
    tab.page.keyboard.press(" ")
    tab.wait("!latest.status.playing")
    tab.page.keyboard.press("r")
    tab.page.keyboard.press("Shift+ArrowRight")
    tab.page.keyboard.press("ArrowLeft")
    assert tab.still()[0] == 9 / 60


def test_edits_reload_and_a_broken_file_keeps_the_picture(preview):
    tab = preview(DIPOLES)
    tab.type("sim.clamp", "2.4")
    good = tab.still()
    write(broken := DIPOLES.replace("700", "<b>700"), "mine.toml")
    tab.page.wait_for_selector("#problem")
    assert "mine.toml, line 4: count = <b>700" in tab.page.inner_text("#problem")
    assert (tab.still()[1] == good[1]).all()
    tab.page.click("#save")
    tab.page.wait_for_selector("#notice.refusal")
    assert Path("mine.toml").read_text() == broken

    write(DIPOLES.replace("700", "400"), "mine.toml")
    tab.page.wait_for_selector("#problem", state="hidden")
    write('[paper]\ncolor = "#80c0ff"\n', "look.toml")
    tab.wait('JSON.stringify(latest.recipe).includes("#80c0ff")')
    shown = tab.still()
    tab.save()
    assert (resolved("mine.toml")["sim"] | {"count": 400, "clamp": 2.4}) == resolved("mine.toml")[
        "sim"
    ]
    assert_renders(shown)


def test_a_blow_up_is_shown_and_can_be_undone(preview):
    tab = preview(DIPOLES)
    tab.type("sim.permeability", "900")
    tab.wait('latest.problem.text?.includes("blew up")')
    tab.page.click("#undo")
    tab.page.wait_for_selector("#problem", state="hidden")
    assert_renders(tab.still())


def test_a_drawn_gesture_is_kept_as_the_path(preview):
    tab = preview(FILINGS)
    tab.page.click("[data-tool=hand]")
    tab.drag("#picture", (0.3, 0.8), (0.35, 0.3), (0.7, 0.25), pause=300)
    tab.page.click("#keep-gesture")
    tab.script("const t = latest.frame.time; await until(() => latest.frame.time > t + 0.3)")
    shown = tab.still()
    tab.save()
    assert_renders(shown)
    hand = irongall.load("mine.toml").snapshot(shown[0] + 7)["poles"][0].mean(axis=0)
    assert hand == pytest.approx([0.2 * 2.2 * 16 / 9, 0.25 * 2.2], abs=0.03)


def test_restart_lets_go_of_a_gesture_not_kept(preview):
    tab = preview(FILINGS)
    tab.page.keyboard.press("h")
    tab.drag("#picture", (0.3, 0.8), (0.35, 0.3), pause=100)
    tab.wait("latest.recipe.can_keep")
    tab.page.keyboard.press("r")
    tab.wait("!latest.recipe.changed")


def test_a_click_releases_twins_over_a_map_that_refines(preview):
    tab = preview(PENDULUM)
    tab.page.mouse.click(*tab.point("#picture", 0.7, 0.3))
    tab.script("const t = latest.frame.time; await until(() => latest.frame.time > t + 0.5)")
    shown = tab.still()
    tab.save()
    assert_renders(shown)
    recipe = resolved("mine.toml")
    assert recipe["style"]["layers"]["path"]["twin"]
    assert min(recipe["sim"]["bobs"][1]["at"]) > 0.5
    passes = tab.script("""
        const passes = [];
        on("frame", (frame) => passes.push(frame.exact));
        await ask("set", { key: ["sim", "friction"], value: 0.21 });
        await until(() => passes.at(-1));
        return passes;""")
    assert passes[0] is False


def test_the_loupe_the_poster_and_its_command_agree(preview, cli):
    tab = preview(DIPOLES, "--seed", "5")
    tab.type("sim.clamp", "2.2")
    tab.page.select_option("#drawings", "tendrils")
    tab.script('await ask("play", { playing: false }); await ask("seek", { time: 1.5 })')
    tab.page.keyboard.press("l")
    tab.still()
    tab.page.mouse.move(*tab.point("#picture", 0.4, 0.6))
    tab.wait("latest.loupe?.crop[0] < 500")
    (left, top, width, height), crop = tab.loupe()
    tab.make("poster")
    tab.page.wait_for_selector("#export[data-state=done]")
    poster = Path(tab.page.inner_text("#export a"))
    assert (np.array(Image.open(poster))[top : top + height, left : left + width] == crop).all()
    words = shlex.split(tab.page.inner_text("#export code"))
    assert words[: len(program()) + 2] == [*program(), "poster", "mine.toml"]
    assert cli(*words[len(program()) :], "-o", "again.png").code == 0
    assert Path("again.png").read_bytes() == poster.read_bytes()
    with tab.page.expect_download() as download:
        tab.page.click("#export a")
    assert Path(download.value.path()).read_bytes() == poster.read_bytes()


def test_a_film_can_be_cancelled_or_finished(preview):
    tab = preview(DIPOLES)
    tab.type("video.duration", "3000")
    tab.make("film")
    tab.wait("latest.export?.share > 0")
    tab.page.click("#export-end")
    tab.wait('latest.export.state === "cancelled"')
    assert not list(Path("output").iterdir())
    tab.type("video.duration", "0.3")
    tab.make("film")
    tab.page.wait_for_selector("#export[data-state=done]")
    assert resolved("output/mine-1.mp4")["video"]["duration"] == 0.3


def test_a_favorite_brings_back_its_picture(preview):
    tab = preview(DIPOLES)
    tab.page.keyboard.press("]")
    tab.wait("latest.frame.time > 0.3")
    time, kept = tab.still()
    tab.page.keyboard.press("f")
    tab.page.keyboard.press("n")
    tab.type("sim.clamp", "3")
    tab.page.select_option("#drawings", "tendrils")
    tab.page.click("#favorites .recall")
    assert (tab.still()[1] == kept).all()
    assert_renders((time, kept), "output/favorites/mine-2.png")
    tab.page.click("#favorites .forget")
    tab.wait("!latest.favorites.favorites.length")


def test_a_bundled_recipe_is_saved_anew_and_two_tabs_agree(preview, browser):
    tab = preview(DIPOLES)
    other = Tab(browser, tab.page.url)
    tab.page.select_option("#recipes", "forces")
    other.wait('latest.recipe.name === "forces"')
    other.type("sim.friction", "0.3")
    other.page.close()
    tab.page.click("#save")
    for name, refusal in (("../out", "plain name"), ("mine", "already exists")):
        tab.page.fill("#name", name)
        tab.page.keyboard.press("Enter")
        tab.page.wait_for_selector(f"#naming p:has-text('{refusal}')")
    tab.page.fill("#name", "ours")
    tab.page.keyboard.press("Enter")
    tab.wait("latest.recipe.own")
    assert resolved("ours.toml") == resolved("forces", overrides={"sim.friction": 0.3})
    assert resolved("forces")["sim"]["friction"] != 0.3


def test_the_species_matrix_is_a_grid_that_can_be_drawn_anew(preview):
    tab = preview(DIPOLES, "--set", "sim.species=3")
    drawn = resolved("mine.toml", overrides={"sim.species": 3})["sim"]["matrix"]
    cell = tab.control("sim.matrix.pull", ".cell >> nth=1")
    cell.fill("-0.75")
    cell.press("Enter")
    tab.save()
    drawn["pull"][0][1] = -0.75
    assert resolved("mine.toml")["sim"]["matrix"] == drawn
    tab.page.click("text=draw anew")
    tab.save()
    assert resolved("mine.toml")["sim"]["matrix"]["torque"] != drawn["torque"]
    assert_renders(tab.still())


def test_charts_seek_zoom_and_compare_runs(preview):
    tab = preview(DIPOLES)
    tab.type("sim.count", "60")
    tab.type("video.duration", "1")
    tab.type("poster.at", "1")
    tab.still()
    tab.page.keyboard.press("c")
    for drag in range(14):
        tab.script(f'await ask("set", {{ key: ["sim", "drag"], value: {drag + 20} / 100 }})')
        tab.wait(
            "latest.charts.serial === latest.reply.serial && latest.charts.runs[0]?.reached === 1"
        )
    assert tab.page.locator("#runs tbody tr").count() == 12
    assert "drag 0.32" in tab.page.inner_text("#runs tbody tr")
    speed = irongall.load("mine.toml", overrides={"sim.count": 60, "sim.drag": 0.32}).snapshot(1)
    found = tab.script("return latest.charts.runs[1].results[0]")
    assert found == pytest.approx(speed.measures["rms_speed"], rel=1e-6)
    for row in range(6):
        tab.page.locator("#runs tbody input").nth(row).click()
        tab.wait(f"Object.keys(latest.charts.panels[0].curves).length === {row + 2}")
    tab.page.locator("#runs tbody input").nth(6).click()
    tab.page.wait_for_selector("#notice.refusal")

    area = tab.page.locator(".plot .area").first
    tab.drag(area, (0.5,), (0.75,))
    tab.wait("latest.charts.window[0] > 0.48 && latest.charts.window[1] < 0.77")
    tab.page.mouse.click(*tab.point(area, 0.4))
    tab.wait("latest.status.time > 0.55 && latest.status.time < 0.65")
    assert tab.still()[0] == pytest.approx(0.6, abs=0.02)
    area.dblclick()
    tab.wait("latest.charts.window[0] === 0")
