"""Charts of measures, and sweeps of a parameter."""

import csv
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import irongall
from helpers import FLAT_PAPER, decode, difference, resolved, write
from irongall.core.history import envelope
from irongall.jobs.sweep import _legend
from irongall.layers.charts.scales import scale_over
from irongall.recipe.tables.sweep import Variation, parse_values

# With no magnets and no friction, the speed is |sin t|.
SWING = """
[sim]
kind = "pendulum"
restoring = 1
friction = 0
magnets = 0
bobs = [[1, 0]]
[style.layers.chart]
measures = "speed"
color = "#0000ff"
playhead_color = "#ff0000"
width = 3
[video]
duration = 6
"""


def where(pixels, channel):
    others = np.delete(pixels, channel, axis=2).max(axis=2)
    return np.nonzero((pixels[..., channel] > 200) & (others < 90))


def test_a_chart_draws_the_measure_up_to_the_playhead():
    art = irongall.load(write(SWING), overrides=FLAT_PAPER)
    y, x = where(art.frame(6, (1200, 800)), 2)
    time, speed = 6 * (x - x.min()) / np.ptp(x), (y.max() - y) / np.ptp(y)
    assert np.abs(speed - np.abs(np.sin(time))).max() < 0.03
    halfway = art.frame(3, (1200, 800))
    assert np.median(where(halfway, 0)[1]) == pytest.approx(x.min() + np.ptp(x) / 2, abs=2)
    assert where(halfway, 2)[1].max() <= x.min() + np.ptp(x) / 2 + 2


def test_a_charted_film_shows_what_the_poster_does():
    art = irongall.load(write(SWING), overrides={"style.layers.path": {}})
    _, frames = decode(art.render("a.mp4", size=(480, 270), fps=1))
    errors = [difference(frames[3], art.frame(time, (480, 270))).mean() for time in (3, 4)]
    assert errors[0] < 0.8 * errors[1]


@given(st.floats(-1e12, 1e12), st.floats(0, 1e12), st.integers(2, 10))
def test_ticks_are_round_distinct_and_say_what_they_are(low, span, most):
    scale = scale_over(np.array([low, low + span, np.nan]), most, padded=True)
    assert scale.low <= low <= low + span <= scale.high
    assert 2 <= len(set(scale.labels)) == len(scale.ticks) <= max(most + 1, 6)
    power = scale.factor[2:].translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
    read = [float(label.replace("−", "-")) * 10.0 ** int(power or 0) for label in scale.labels]
    assert read == pytest.approx(scale.ticks, rel=1e-9, abs=0)


def test_thinning_keeps_the_peaks():
    y = np.sin(np.arange(10_001) / 500)
    y[1234], y[7777] = 9, -9
    _, thin = envelope(np.arange(10_001.0), y, 100)
    assert (len(thin) <= 202, thin.max(), thin.min(), thin[-1]) == (True, 9, -9, y[-1])


def test_a_sweep_tabulates_and_charts(cli):
    words = f"data {write(SWING)} --at 1 --vary sim.restoring=1..4:4"
    rows = list(csv.DictReader(io.StringIO(cli(words).out)))
    k = np.array([float(row["sim.restoring"]) for row in rows])
    assert k.tolist() == [1, 2, 3, 4]
    assert [float(row["speed"]) for row in rows] == pytest.approx(k**0.5 * np.sin(k**0.5))
    for name in ("a.csv", "a.png"):
        assert cli(f"{words} -o {name}").out == f"{name}\n"
        assert resolved(name)["sim"]["restoring"] == 1
    assert np.array(Image.open("a.png").convert("L")).min() < 80


def test_a_swept_key_has_its_unit_however_it_is_written():
    art = irongall.load(write('sim.kind = "chain"'))
    for key in ("sim.pokes[0].width", "sim.pokes.0.width"):
        assert _legend(art._recipe, Variation.of(key, [1, 2])).unit == "degrees"


def test_a_sweep_rounds_counts_and_outlives_a_blow_up(small, caplog):
    art = irongall.load(small)
    assert [row["sim.count"] for row in art.sweep("sim.count", "10..20:4")] == [10, 13, 17, 20]
    sound, blown = art.sweep("sim.permeability", np.array([0.02, 900]))
    assert (sound["state_hash"], blown["rms_speed"]) == (
        art.snapshot().measures["state_hash"],
        None,
    )
    assert "At sim.permeability = 900" in caplog.text


def test_a_recipe_overlays_its_runs_each_in_its_ink():
    plain = SWING.partition("[style")[0] + "[style.layers.path]\nopacity = 1\nwidth = 3\n"
    sweep = '[sweep]\nkey = "sim.restoring"\nvalues = [0.3, 2]\n'
    sweep += 'palette = ["red", "blue"]\nshift = [0, 0.5]'
    art = irongall.load(write(plain + sweep, "both.toml"))
    both = art.frame(2, (400, 400))
    for k, ink, channel, rise in ((0.3, "red", 0, -100), (2, "blue", 2, 100)):
        alone = irongall.load(write(plain), overrides={"sim.restoring": k, "style.ink.color": ink})
        (y, x), (found_y, found_x) = (
            where(alone.frame(2, (400, 400)), channel),
            where(both, channel),
        )
        assert (found_x.mean(), found_y.mean()) == pytest.approx(
            (x.mean(), y.mean() - rise), abs=0.5
        )
    assert (irongall.load(write(art.to_toml())).frame(2, (400, 400)) == both).all()


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("1..100:3:log", (1, 10, 100)),
        ("2..4", (2, 3, 4)),
        ("a, b", ("a", "b")),
        (".5..-1:2", (0.5, -1)),
    ],
)
def test_values(written, values):
    assert parse_values(written) == values


@given(st.text("0123456789.:,-elog[] ", max_size=14))
def test_any_values_are_read_or_refused(written):
    with suppress(ValueError):
        assert 0 < len(parse_values(written)) <= 10_000


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--vary sim.drag", "LOW..HIGH:COUNT"),
        ("--vary sim.drag=0..2:3", "at most 1"),
        ("--vary sim.drg=0..1:3", "Did you mean drag"),
        ("--vary sim.start=disc,box -o a.png", "needs numbers"),
        ("--set style.layers.chart.measures=sped", "no measure sped"),
        ("--set sweep.key=camera.zoom", "only the simulation"),
        ("--set sweep.key=sim.drag", "sweep.values"),
    ],
)
def test_refusals(cli, small, options, words):
    outcome = cli(f"data {small} {options}")
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err
