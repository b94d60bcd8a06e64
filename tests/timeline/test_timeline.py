"""Going back in time, and changing the recipe, without simulating more than is needed."""

import numpy as np
import pytest

import irongall
from helpers import write
from irongall.jobs.simulating import plan_of
from irongall.timeline.checkpoints import MemoryCheckpoints
from irongall.timeline.timeline import Timeline

GESTURE = [[0.5, 1.0, 0.5], [0.7, -1.0, 0.5]]


def parts(kind, **overrides):
    path = write(f'[sim]\nkind = "{kind}"\ncount = 500')
    return plan_of(irongall.load(path, overrides=overrides)._recipe)


def timeline_of(plan, workers, budget_bytes=1 << 26):
    return Timeline(plan, workers, budget_bytes)


def assert_same(found, fresh):
    assert all(
        (found.snapshot[name] == array).all() for name, array in fresh.snapshot.arrays.items()
    )
    assert found.crossings == fresh.crossings
    for name, past in fresh.pasts.items():
        assert np.array_equal(
            [each.note for each in found.pasts[name]], [each.note for each in past]
        )


@pytest.mark.parametrize("budget_bytes", [0, 1 << 19, 1 << 26])
def test_moments_in_any_order(workers, budget_bytes):
    notes = [{"text": "a", "when": "rms_speed", "above": 0.02}]
    recipe = parts("dipoles", **{"plate.notes": notes})
    timeline = timeline_of(recipe, workers, budget_bytes)
    for time in (1.5, 0.0, 0.71, 1.2, 0.3):
        assert_same(timeline.moment(time), timeline_of(recipe, workers, 0).moment(time))


@pytest.mark.parametrize(
    ("kind", "change", "steps"),
    [
        ("dipoles", {"style.layers.tendrils.width": 2}, 0),
        ("dipoles", {"style.layers.tendrils.reach": 3}, 0),
        ("dipoles", {"sim.drag": 0.2}, 60),
        ("dipoles", {"seed": 9}, 60),
        ("filings", {"sim.magnets.0.gesture": GESTURE}, 31),
        ("filings", {"sim.magnets.0": {"gesture": GESTURE, "handover": "only"}}, 60),
    ],
)
def test_a_change_replays_only_what_it_must(workers, kind, change, steps):
    timeline = timeline_of(parts(kind), workers)
    timeline.moment(1)
    timeline.revise(parts(kind, **change))
    assert len(list(timeline.approach(1))) == steps
    assert_same(timeline.moment(1), timeline_of(parts(kind, **change), workers).moment(1))


def test_checkpoints_stay_bounded_and_spread():
    kept = MemoryCheckpoints(budget_bytes=40 * 8200)
    for step in range(5000):
        kept.evict()
        kept.add(step, {"a": np.zeros(1000)})
    assert len(kept._recent) + len(kept._sampled) <= 40
    assert max(step - kept.latest_by(step)[0] for step in range(5000)) < 2 * 5000 / 20


def test_an_idle_hand_resumes_its_figure_after_four_seconds():
    def hand(time, **magnet):
        path = write('[sim]\nkind = "filings"\ncount = 10')
        art = irongall.load(path, overrides={"sim.magnets": [magnet]})
        return art.snapshot(time)["poles"][0].mean(axis=0)

    passing = {"gesture": GESTURE, "handover": "resume"}
    assert hand(0.5, **passing) == pytest.approx(hand(0.5))
    assert hand(4.7, **passing) == pytest.approx([-1, 0.5])
    assert hand(6.4, **passing) == pytest.approx(hand(6.4))
    assert hand(6.4, gesture=GESTURE) == pytest.approx([-1, 0.5])
