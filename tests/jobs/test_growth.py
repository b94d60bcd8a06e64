"""Within the limits, work grows no faster than the job needs. Work is counted here, not timed."""

import numpy as np
import pytest

import irongall
from helpers import write
from irongall.compose.composer import Composer
from irongall.core import memory
from irongall.core.page import Size
from irongall.formats import record
from irongall.jobs.simulating import plan_of
from irongall.layers.particles import exposure
from irongall.layers.particles.trails import layer as trails
from irongall.recipe import text
from irongall.sims.dipoles import sums
from irongall.sims.pendulum import basins
from irongall.timeline.timeline import Timeline


def swept(style, runs, count=500):
    overrides = {"sim": {"kind": "dipoles", "count": count}, "sweep.values": f"1..{runs}"}
    return irongall.load(write(""), style=style, overrides=overrides)


@pytest.mark.parametrize("style", ["exposure", "trails"])
def test_the_runs_of_a_sweep_share_one_budget(workers, monkeypatch, style):
    monkeypatch.setattr(exposure, "MAX_POINTS", 120 * 500)
    monkeypatch.setattr(trails, "MAX_SAMPLES", 16 * 500)

    def strokes(runs):
        recipe = swept(style, runs)._recipe
        marks = Composer(recipe, Size(96, 64)).marks(Timeline(plan_of(recipe), workers).moment(0))
        return sum(len(mark.starts) - 1 for mark in marks[1:])

    assert strokes(12) == 12 * strokes(1)  # What fits is drawn as it always was.
    assert strokes(40) == 4 * strokes(1)


@pytest.mark.parametrize(("style", "budget"), [("segments", 1 << 20), ("exposure", 40 << 20)])
def test_a_sweep_that_cannot_fit_is_refused(monkeypatch, style, budget):
    monkeypatch.setattr(memory, "MAX_SHARED_BYTES", budget)
    assert swept(style, 3).frame(0, (32, 32)).std()
    with pytest.raises(irongall.InputError, match=r"sweep\.values: these runs would need"):
        swept(style, 40).frame(0, (32, 32))


def test_sampling_the_field_walks_only_the_cells_that_hold_magnets(monkeypatch):
    field = (
        irongall.load(write('sim = { kind = "dipoles", count = 20 }'))
        .snapshot(0.5)
        .samplers["field"]
    )
    points = np.random.default_rng(0).uniform(-4, 4, (5000, 2))
    cells, pruned = [], sums.cells_holding
    monkeypatch.setattr(
        sums, "cells_holding", lambda *given: cells.append(pruned(*given)) or cells[0]
    )
    found = field(points)
    assert len(cells[0].first) < 20 * 6
    monkeypatch.setattr(sums, "cells_holding", lambda tree, _: tree)
    assert (found == field(points)).all()


def test_shares_are_found_only_for_a_chart_that_shows_them(monkeypatch):
    recipe = write('[sim]\nkind = "pendulum"\nfriction = { keys = [[0, 0.5], [10, 0.4]] }')
    calls, shares = [], basins.Basins.shares
    monkeypatch.setattr(basins.Basins, "shares", lambda self: calls.append(1) or shares(self))
    note = {"text": "Slow.", "when": "speed", "below": 0}
    overrides = {"style.layers.chart.until": 0.1, "plate.notes": [note]}
    irongall.load(recipe, style="chart", overrides=overrides).frame(0.1, (300, 200))
    assert not calls
    overrides["style.layers.chart.measures"] = "share_1"
    irongall.load(recipe, style="chart", overrides=overrides).frame(0.1, (300, 200))
    assert len(calls) == 5


def gestures(magnets):
    points = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))
    hand = {"gesture": np.column_stack([np.arange(20_000) / 30_000, points]).tolist()}
    small = {"video": {"size": "32x32", "duration": 0.1}, "poster": {"size": "32x32", "at": 0}}
    return {"sim": {"kind": "filings", "count": 9, "magnets": [hand] * magnets}, **small}


def test_whatever_is_shown_can_be_opened():
    shown = irongall.load(write(""), overrides=gestures(2)).to_toml()
    assert len(shown) > 2 << 20
    assert irongall.load(write(shown)).to_toml() == shown
    # TOML at worst has a space after each one-digit number and its comma, and Base64 adds a third.
    assert 1.5 * record.MAX_RECIPE_BYTES < text.MAX_BYTES - (2 << 20)
    assert 4 / 3 * record.MAX_RECIPE_BYTES < record.MAX_BYTES - (1 << 20)


def test_a_recipe_too_large_for_an_output_is_refused_at_once():
    with pytest.raises(irongall.InputError, match=r"sim: the recipe comes to .* at most 23"):
        irongall.load(write(""), overrides=gestures(22))
