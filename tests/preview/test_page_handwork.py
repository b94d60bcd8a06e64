"""Whatever is done by hand in Chromium reaches the film, as it was done."""

import numpy as np
import pytest

import irongall
from helpers import resolved

CHAIN = """\
[sim]
kind = "chain"
count = 40
pokes = []
fingers = [{ path = [[0, 3, 3], [1, 3, 2.5]] }]
[video]
size = "160x160"
start = 0.5
duration = 1
[style]
use = ["beads"]
"""
FILINGS = """\
[sim]
kind = "filings"
count = 1000
width = 2
height = 2
[video]
size = "200x200"
duration = 1
[poster]
at = 0.5
"""
PENDULUM = """\
[sim]
kind = "pendulum"
[style.layers.path]
[plate]
title = "A caption"
[video]
duration = 1
"""

# Real events cannot be sent on time from another process of a busy machine.
CIRCLE = """
const picture = document.querySelector("#picture");
const { left, top, width, height } = picture.getBoundingClientRect();
const sent = [];
picture.setPointerCapture = () => {};
const send = (type, turn) => {
  const [x, y] = [Math.cos, Math.sin].map((f) => 0.5 + RADIUS * f(2 * Math.PI * turn));
  const event = new PointerEvent(type, { clientX: left + x * width, clientY: top + y * height });
  picture.dispatchEvent(event);
  sent.push(event.timeStamp / 1000);
};
const times = [];
on("frame", ({ time }) => times.push(time));
send("pointerdown", 0);
for (let move = 1; move <= 120; move++) {
  await new Promise((wake) => setTimeout(wake, 1000 / 60));
  send("pointermove", move / 120);
}
send("pointerup", 1);
return [sent.at(-1) - sent[0], times.at(-1) - times[0]];
"""


def film_end(recipe):
    return recipe["video"]["start"] + recipe["video"]["duration"]


def test_pokes_and_fingers_after_the_films_end_are_in_the_film(preview):
    tab = preview(CHAIN)
    tab.page.mouse.click(*tab.point("#picture", 0.5, 0.2))
    tab.play_from(6)
    tab.page.mouse.click(*tab.point("#picture", 0.2, 0.5))
    tab.told("The film now lasts")
    tab.play_from(11)
    tab.page.keyboard.press("h")
    tab.drag("#picture", (0.05, 0.05), (0.1, 0.05), pause=100)
    tab.script('await ask("set", { key: ["video", "fps"], value: 1 })')
    tab.make("film")
    tab.page.wait_for_selector("#export[data-state=done]")
    film = resolved("output/mine-1.mp4")
    assert len(film["sim"]["pokes"]) == len(film["sim"]["fingers"]) == 2
    assert 6 <= film["sim"]["pokes"][1]["time"] < 11 < film["sim"]["fingers"][1]["lift"]
    assert (
        film["sim"]["fingers"][1]["lift"] < film_end(film) <= tab.script("return latest.status.end")
    )

    tab.script('await ask("seek", { time: 0.1 })')
    tab.page.mouse.click(*tab.point("#picture", 0.5, 0.8))
    tab.told("before the film does")


def test_undo_in_the_middle_of_a_drag_leaves_the_recipes_own_finger(preview):
    tab = preview(CHAIN)
    tab.page.keyboard.press("h")
    tab.page.mouse.move(*tab.point("#picture", 0.05, 0.05))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.point("#picture", 0.1, 0.05), steps=3)
    tab.wait("latest.recipe.changed")
    tab.page.keyboard.press("Control+z")
    tab.page.mouse.move(*tab.point("#picture", 0.2, 0.05), steps=3)
    tab.page.mouse.up()
    tab.settle()
    assert not tab.script("return latest.recipe.changed")
    tab.page.keyboard.press("Control+y")
    own, dragged = tab.saved()["sim"]["fingers"]
    assert (own["path"], "lift" in own, "lift" in dragged) == (
        [[0, 3, 3], [1, 3, 2.5]],
        False,
        True,
    )


def test_a_drag_keeps_its_duration_and_its_shape(preview):
    tab = preview(FILINGS, "--set", "video.speed=0.5")
    tab.page.keyboard.press("h")
    lasted, played = tab.script(CIRCLE.replace("RADIUS", "0.3"))
    recipe = tab.saved()
    time, x, y = np.array(recipe["sim"]["magnets"][0]["gesture"]).T
    assert np.ptp(time) / 0.5 == pytest.approx(lasted, rel=0.02)
    assert len(time) > 110
    assert np.hypot(x, y) == pytest.approx(0.6, abs=0.01)
    assert played > 0  # The clock ran.
    assert time[-1] < recipe["video"]["duration"] * 0.5


def test_a_kept_gesture_grows_and_is_never_silently_replaced(preview):
    tab = preview(FILINGS)
    tab.page.keyboard.press("h")
    tab.play_from(0.5)
    tab.drag("#picture", (0.2, 0.2), (0.5, 0.2), pause=100)
    tab.page.click("#keep-gesture")
    tab.play_from(8)
    tab.drag("#picture", (0.2, 0.8), (0.8, 0.8), pause=100)
    tab.page.click("#keep-gesture")
    kept = tab.saved()
    gesture = kept["sim"]["magnets"][0]["gesture"]
    assert gesture[0][0] < 8 < gesture[-1][0] < min(film_end(kept), kept["poster"]["at"])
    poles = irongall.load("mine.toml").snapshot(film_end(kept))["poles"][0]
    assert poles.mean(axis=0) == pytest.approx([0.6, -0.6], abs=0.02)

    tab.page.keyboard.press("r")
    tab.page.mouse.click(*tab.point("#picture", 0.5, 0.5))
    tab.told("A click leaves the gesture")
    assert not tab.script("return latest.recipe.changed")
    tab.play_from(4)
    tab.drag("#picture", (0.5, 0.5), (0.6, 0.5))
    tab.told("Undo brings it back")
    grown = tab.saved()["sim"]["magnets"][0]["gesture"]
    assert len(grown) > len(gesture)
    assert all(sample in grown for sample in gesture)


def test_restart_takes_back_a_gesture_with_the_time_that_it_added(preview):
    tab = preview(FILINGS)
    tab.page.keyboard.press("h")
    tab.page.reload()  # The tool stays as it was.
    tab.page.wait_for_selector("[data-tool=hand][aria-pressed=true]")
    tab.page.wait_for_selector("#picture[data-time]")
    tab.drag("#picture", (0.2, 0.2), (0.5, 0.2), pause=100)
    tab.told("The film now lasts")
    tab.page.keyboard.press("r")
    tab.told("was not kept")
    tab.wait("!latest.recipe.changed")
    tab.page.keyboard.press("Control+z")
    assert tab.saved()["sim"]["magnets"][0]["gesture"]


def test_a_click_on_a_caption_releases_nothing_and_a_late_bob_is_filmed(preview):
    tab = preview(PENDULUM)
    tab.page.mouse.click(*tab.point("#picture", 0.9, 0.1))
    tab.settle()
    assert not tab.script("return latest.recipe.changed")
    tab.page.mouse.click(*tab.point("#picture", 0.3, 0.3))
    recipe = tab.saved()
    assert film_end(recipe) >= recipe["sim"]["bobs"][1]["time"] + 3


def test_a_drag_from_the_margin_begins_where_it_meets_the_picture(preview):
    tab = preview(FILINGS + "[plate]\nmargin = 0.2\n")
    tab.page.keyboard.press("h")
    tab.drag("#picture", (0.02, 0.5), (0.1, 0.5), (0.5, 0.5), pause=100)
    _, x, _ = np.array(tab.saved()["sim"]["magnets"][0]["gesture"]).T
    assert -1.1 < x[0] < x[-1] == pytest.approx(0, abs=0.02)
