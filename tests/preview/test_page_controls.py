"""Controls in Chromium lead to no dead end, and show only what the recipe has."""

import shlex
import subprocess
import sys

import irongall
from helpers import ROOT, resolved, write
from previewing import Tab

SPECIES = """\
[sim]
kind = "dipoles"
count = 110
species = 2
matrix = { interacts = 1, torque = [[1, 0.5], [0.25, 1]] }

[style]
use = ["dots"]

[video]
size = "320x200"

[poster]
size = "200x300"
"""


def test_the_wheel_stops_where_the_poster_does(preview):
    tab = preview('[sim]\nkind = "pendulum"\n[style.layers.magnets]\n', "--set", "camera.zoom=1e9")
    tab.page.mouse.move(*tab.point("#picture", 0.4, 0.4))
    for _ in range(12):
        tab.page.mouse.wheel(0, -500)
    tab.told("as deep as")
    deepest = tab.saved()["camera"]["zoom"]
    assert irongall.load("mine.toml", overrides={"poster.crop": [0, 0, 8, 8]}).poster("a.png")
    tab.type("camera.zoom", str(deepest * 50))
    tab.told("float64")
    tab.page.mouse.move(*tab.point("#picture", 0.4, 0.4))
    tab.page.mouse.wheel(0, 500)
    tab.wait("latest.recipe.changed")
    assert 1e9 < float(tab.value("camera.zoom")) < deepest
    assert tab.page.locator("#problem").is_hidden()


def test_a_matrix_follows_its_species_and_keeps_what_was_given(preview):
    tab = preview(SPECIES)
    tab.type("sim.count", "100")
    cell = tab.control("sim.matrix.torque", ".cell >> nth=1")
    tab.drag(cell, (0.5, 0.5), (0.5, -1))
    tab.page.keyboard.press("Control+z")
    assert (tab.value("sim.count"), cell.input_value()) == ("100", "0.5")
    cell.click()
    tab.page.keyboard.press("Control+z")  # In a box too, the undo is the page's.
    assert tab.value("sim.count") == "110"

    tab.type("sim.species", "3")
    before = tab.saved()["sim"]["matrix"]
    assert [row[:2] for row in before["torque"][:2]] == [[1, 0.5], [0.25, 1]]
    tab.page.click("text=draw anew")
    after = tab.saved()["sim"]["matrix"]
    assert [after[name] == before[name] for name in ("interacts", "torque", "pull")] == [1, 1, 0]
    tab.type("sim.species", "2")
    assert tab.saved()["sim"]["matrix"]["torque"] == [[1, 0.5], [0.25, 1]]


def test_values_that_need_each_other_and_kinds_that_need_values(preview):
    tab = preview('[sim]\nkind = "filings"\ncount = 500\n[plate]\nnotes = ["Dark."]\n')
    tab.type("plate.notes[0].when", "magnetized")
    assert "is waiting" in tab.control("plate.notes[0].when", ".waiting").inner_text()
    assert tab.value("plate.notes[0].when") == ""
    tab.type("plate.notes[0].above", "0.1")
    assert tab.control("plate.notes[0].when", ".waiting").is_hidden()
    tab.type("plate.notes[0].below", "0.2")
    tab.type("sim.magnets[0].period", "9")
    for kind in ("path", "waypoints"):
        tab.control("sim.magnets[0].kind", "select").select_option(kind)
        tab.settle()
    tab.page.click('summary[data-id="sim.magnets[0].waypoints"] button')
    tab.control("sim.magnets[0].at", "label").click()
    tab.page.keyboard.type("{ keys = [[0, [0, 0]], [1, [0.5, 0]]] }\n")
    recipe = tab.saved()
    assert recipe["plate"]["notes"] == [
        {"text": "Dark.", "when": "magnetized", "below": 0.2, "numbered": True}
    ]
    assert len(recipe["sim"]["magnets"][0]["waypoints"]) == 4
    assert "keys" in recipe["sim"]["magnets"][0]["at"]
    tab.control("sim.magnets[0].kind", "select").select_option("lissajous")
    assert tab.value("sim.magnets[0].period") == "9"


def test_each_key_goes_where_it_is_meant(preview):
    tab = preview(SPECIES)
    keys = tab.page.keyboard
    tab.script('await ask("play", { playing: false }); await ask("seek", { time: 0 })')
    tab.page.focus("#themes")
    keys.press("n")
    keys.press("ArrowRight")
    assert (tab.still()[0], tab.page.input_value("#themes")) == (1 / 60, "nocturne")
    assert tab.page.input_value("#seed") == "1"

    box = tab.page.locator('summary[data-id="plate"] input')
    box.focus()
    keys.press(" ")
    tab.control("plate.title").wait_for()
    keys.press(" ")  # It has kept the focus, though the panel was built anew.
    tab.page.locator('.control[data-id="plate.title"]').wait_for(state="detached")
    tab.control("video.loop", "input").click()
    keys.press(" ")  # After a click, the key is a shortcut again.
    tab.wait("latest.status.playing")
    assert tab.saved()["video"]["loop"]


def test_what_is_made_is_shown_and_its_command_runs(preview, monkeypatch):
    script = write(
        f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m irongall "$@"\n', "my tools/run"
    )
    script.chmod(0o755)
    monkeypatch.setenv("IRONGALL_SCRIPT", str(script))
    assert "export IRONGALL_SCRIPT=$0" in (ROOT / "scripts/run").read_text()
    tab = preview(SPECIES)
    tab.type("sim.count", "90")
    tab.make("poster")
    tab.page.wait_for_selector("#export[data-state=done]")
    tab.wait("latest.frame.size[0] < latest.frame.size[1]")  # It shows the poster's shape.
    command = tab.page.inner_text("#export code")
    assert command.startswith("'my tools/run' poster")
    subprocess.run(f"{command} -o again.png", shell=True, check=True)
    assert resolved("again.png") == resolved("output/mine-1.png")


def test_the_loupe_charts_and_a_second_tab_leave_each_other_alone(preview, browser):
    tab = preview(SPECIES, "--set", "poster.size=1200x900")
    tab.page.set_viewport_size({"width": 1280, "height": 720})
    for key in "cl":
        tab.page.keyboard.press(key)
    tab.page.wait_for_selector(".plot")
    tab.wait("latest.loupe?.exact && latest.frame.size[0] > 300")
    tab.page.mouse.move(*tab.point("#picture", 0.5, 0.9), steps=2)
    tab.page.evaluate("document.querySelector('#loupe').style.pointerEvents = 'auto'")
    x, y = tab.point("#loupe", 0.5, 0.97)
    assert y > tab.point("#charts", 0, 0)[1]
    assert tab.page.evaluate(f"!!document.elementFromPoint({x}, {y}).closest('#loupe')")

    sharp = tab.script("return latest.frame.size")
    other = Tab(browser, tab.page.url)
    other.page.set_viewport_size({"width": 400, "height": 400})
    tab.wait("latest.frame.exact")
    other.script('await ask("look", { still_side: 64 }); await ask("seek", { time: 0.25 })')
    tab.wait(f"latest.frame.time === 0.25 && latest.frame.size[0] >= {sharp[0]}")
    other.page.close()

    labels = tab.script("""
        const { ticks, tickLabel } = await import("/static/ticks.js");
        return ticks(0.999e-4, 1.031e-4, 3.5).map(tickLabel);""")
    assert labels == ["1e−4", "1.01e−4", "1.02e−4", "1.03e−4"]


CLIPPED_MENUS = """[...document.querySelectorAll("select")].filter((menu) => {
    if (!menu.checkVisibility({ opacityProperty: true })) return false;
    const copy = menu.cloneNode();
    copy.append(new Option(menu.selectedOptions[0].text));
    copy.style.cssText = "position: absolute; width: auto; max-width: none";
    menu.after(copy);
    const needed = copy.offsetWidth - 1; // Both are rounded.
    copy.remove();
    const edge = menu.closest("header, main, aside").getBoundingClientRect().right;
    return menu.offsetWidth < needed || menu.getBoundingClientRect().right > edge;
}).map((menu) => menu.ariaLabel ?? menu.id)"""


def test_every_menu_shows_its_whole_choice(preview):
    tab = preview(
        'sim = { kind = "filings", count = 50 }\nstyle = ["cyanotype", "letterpress"]\n'
        'poster.size = "300x200"\ntraits.mood."a stormy night at sea" = {}\n'
    )
    tab.script('await ask("look", { playing_side: 400 })')  # One that its menu has.
    tab.page.keyboard.press("l")
    tab.wait("latest.inks")
    tab.control("seed")  # Which opens every group.
    for width in (800, 1000, 1100, 1280, 1440):
        tab.page.set_viewport_size({"width": width, "height": 720})
        assert tab.page.evaluate(CLIPPED_MENUS) == [], width
        if width >= 1280:  # Neither bar takes a second row.
            assert tab.page.locator("#stage").bounding_box()["y"] < 110
