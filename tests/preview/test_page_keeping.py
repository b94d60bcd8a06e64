"""Nothing that an artist has tuned in Chromium is lost: to an editor, a menu or a favorite."""

import signal
from pathlib import Path

from helpers import resolved, write

PENDULUM = """\
[sim]
kind = "pendulum"
friction = 0.2

[[sim.magnets]]
at = [0, 1]

[style]
use = ["twins"]
paper.color = "#e0f0e0"
layers.path.width = 1.1

[plate]
title = "Mine"
text_size = 0.6
notes = ["First word.", "Second.", "Third.", "Fourth.", "Fifth."]
"""
DIPOLES = """\
[sim]
kind = "dipoles"
count = 200
species = 2
word = "Ink"
torque = { random = [0.1, 0.2] }

[style]
use = ["segments", "ink"]
layers.segments.width = 2.5
ink.color = "#223344"

[plate]
title = "Mine"
text_size = 0.6
"""


def button(tab, group, label):
    tab.page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
    return tab.page.locator(f'summary[data-id="{group}"] button:text-is("{label}")')


def save_in_an_editor(tab, *swaps):
    tab.settle()
    serial, text = tab.script("return latest.recipe.serial"), Path("mine.toml").read_text()
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    write(text, "next.toml").replace("mine.toml")
    tab.wait(f"latest.recipe.serial > {serial}")


def test_both_sides_changes_are_kept_and_a_conflict_can_be_undone(preview):
    tab = preview(PENDULUM)
    button(tab, "plate.notes[3]", "remove").dblclick()  # It removes only one.
    tab.type("plate.notes[1].text", "Quite another.")
    button(tab, "sim.magnets", "add").click()
    tab.page.select_option("#themes", "nocturne")
    save_in_an_editor(
        tab,
        ("First word", "First line"),
        ("[style]", "[[sim.magnets]]\nat = [1, 0]\n\n[style]"),
        ('["twins"]', '["twins", "arrows"]'),
    )
    recipe = tab.saved()
    notes = [note["text"] for note in recipe["plate"]["notes"]]
    assert notes == ["First line.", "Quite another.", "Third.", "Fifth."]
    assert [magnet.get("at") for magnet in recipe["sim"]["magnets"]] == [[0, 1], [1, 0], None]
    assert recipe["style"]["paper"]["color"] == "#0d0f16"
    assert "arrows" in recipe["style"]["layers"]
    tab.page.select_option("#themes", "its own")
    assert tab.value("style.paper.color") == "#e0f0e0"

    tab.type("sim.friction", "0.3")
    save_in_an_editor(tab, ("friction = 0.2", "friction = 0.4\nheight = 0.3"))
    tab.told("overrules your unsaved change to sim.friction")
    assert tab.value("sim.friction") == "0.4"
    tab.page.click("#undo")
    assert (tab.value("sim.friction"), tab.value("sim.height")) == ("0.3", "0.3")


def test_an_order_of_layers_outlasts_an_editor_and_ctrl_c(preview):
    tab = preview('[sim]\nkind = "pendulum"\n[style.layers]\nmagnets = {}\npath.width = 1.1\n')
    button(tab, "style.layers.path", "lower").click()
    save_in_an_editor(tab, ("1.1", "2.2"))
    save_in_an_editor(tab, ("2.2", "1.1"))
    tab.server.send_signal(signal.SIGINT)
    tab.server.wait(60)
    assert list(resolved("output/mine-unsaved.toml")["style"]["layers"]) == ["path", "magnets"]
    tab.page.close()
    tab.faults.clear()  # The page has rightly said that its server is gone.


def test_a_refused_value_is_not_called_saved(preview):
    tab = preview(PENDULUM)
    tab.type("sim.height", "0.3")
    for save in (lambda: tab.page.keyboard.press("Control+s"), lambda: tab.page.click("#save")):
        tab.control("sim.friction").fill("0,3")
        save()
        tab.settle()
        assert tab.page.inner_text("#notice").startswith("sim.friction: ")
        assert Path("mine.toml").read_text() == PENDULUM
    tab.control("sim.friction").fill("0.3")
    tab.page.keyboard.press("Control+s")
    tab.told("Saved")
    assert resolved("mine.toml")["sim"]["friction"] == 0.3


def test_a_favorite_is_the_draft_as_it_was_and_only_of_its_recipe(preview, cli):
    write(DIPOLES, "mine-2.toml")
    Path("output/favorites").mkdir(parents=True)
    cli("poster mine-2.toml --size 64x64 --at 0 --set plate=false -o output/favorites/mine-2-1.png")
    tab = preview(DIPOLES)
    tab.page.select_option("#themes", "risograph")
    tab.page.click("[data-page=poster]")
    tab.type("poster.paper", "50x70cm")
    tab.save()
    tab.page.click("#favor")
    tab.page.select_option("#themes", "nocturne")
    tab.type("sim.torque", "0.5")
    tab.type("sim.word", "Gall")
    tab.type("poster.paper", "A4")
    tab.page.click("[data-page=film]")
    tab.page.click("#next-seed")

    assert tab.page.locator("#favorites figure").count() == 1
    tab.page.click("#favorites .forget")
    tab.wait("!latest.favorites.favorites.length")
    tab.page.keyboard.press("Control+z")
    tab.page.click("#favorites .recall")
    tab.wait('latest.status.page === "poster" && !latest.recipe.changed')
    assert (tab.page.input_value("#themes"), tab.value("sim.word")) == ("risograph", "Ink")
    assert tab.control("sim.torque", ".varies i").inner_text() == "seeded"
    assert Path("output/favorites/mine-2-1.png").exists()


def test_what_is_tried_and_left_comes_back_as_it_was(preview):
    tab = preview(DIPOLES)
    plate = tab.page.locator('summary[data-id="plate"] input')
    tab.page.select_option("#drawings", "dots")
    tab.type("style.layers.dots.size", "0.7")
    tab.page.select_option("#themes", "nocturne")
    tab.page.select_option("#themes", "white")
    assert tab.value("style.ink.color") == "#1a150e"
    plate.uncheck()
    tab.control("sim.kind", "select").select_option("chain")
    tab.control("sim.links", "select").wait_for()
    tab.control("sim.kind", "select").select_option("dipoles")
    assert tab.value("style.layers.dots.size") == "0.7"
    tab.page.select_option("#drawings", "segments")
    tab.page.select_option("#themes", "ink")
    plate.check()
    assert tab.saved() == resolved(write(DIPOLES))
