import numpy as np
import pytest

import irongall
from helpers import write
from irongall.kernels.workers import Workers
from irongall.timeline.plan import Plan
from irongall.timeline.timeline import Timeline

CHECKS = ("contact_held", "energy_never_rose", "normal_positive", "denominator_positive")
ROLLING = {"contact": "rolling"}


def load(**sim):
    return irongall.load(write('sim.kind = "rattleback"'), overrides={"sim": sim})


def measures(at=8, **sim):
    return load(**sim).snapshot(at).measures


def failed(found):
    return {check for check in CHECKS if not found[check]}


@pytest.mark.parametrize(
    ("sim", "reversal_time", "spin", "tilt", "lost"),
    [
        (ROLLING, 2.83, 5.0, 6.5, 0),
        ({}, 4.22, 1.012, 0.92, 12.4),
        ({"patch_radius": 5e-4}, 3.98, 0.018, 0.92, 12.9),
        ({"contact": "viscous"}, 2.90, 1.396, 3.23, 11.9),
    ],
)
def test_the_papers_runs(sim, reversal_time, spin, tilt, lost, caplog):
    found = measures(**sim)
    assert found["reversal_time"] == pytest.approx(reversal_time, abs=0.01)
    assert found["spin"] == pytest.approx(spin, abs=0.001)
    assert found["max_tilt"] == pytest.approx(tilt, abs=0.01)
    assert found["energy_lost"] == pytest.approx(lost, abs=0.05)
    assert not failed(found)
    assert not caplog.messages


def test_the_papers_shortcut_reverses_early_and_gains_energy(caplog):
    found = measures(4, friction=1, normal="weight")
    assert found["reversal_time"] == pytest.approx(2.43, abs=0.01)
    assert found["min_normal"] == found["max_normal"] == 1
    assert failed(found) == {"energy_never_rose"}
    assert ["gained energy" in message for message in caplog.messages] == [True]


def test_rolling_hammers_the_table_and_keeps_its_energy():
    found = measures(**ROLLING)
    assert [found["min_normal"], found["max_normal"]] == pytest.approx([0.2, 5.86], abs=0.005)
    assert found["energy"] == pytest.approx(0.169025, rel=1e-7)


@pytest.mark.parametrize("contact", ["rolling", "coulomb", "viscous"])
def test_the_preferred_sense_keeps_spinning(contact):
    found = measures(contact=contact, spin=5)
    assert found["reversal_time"] is None
    assert found["spin"] == pytest.approx(5, abs=0.001)
    assert found["max_tilt"] < 0.01


def test_a_mirrored_body_prefers_the_other_sense():
    assert measures(4, **ROLLING, body={"skew": 5e-5})["reversal_time"] is None
    assert measures(4, **ROLLING, body={"skew": 5e-5}, spin=5)["reversal_time"] < 4


@pytest.mark.parametrize(
    ("sim", "expected"),
    [
        ({"friction": 0.1}, 6.841),
        ({"friction": 0.2}, 3.365),
        ({"friction": 0.5}, 2.839),
        ({"friction": 1}, 2.830),
        ({"creep": 1e-5}, 4.215),
        ({"creep": 1e-3}, 4.850),
        ({"contact": "viscous", "viscosity": 1e5}, 2.830),  # So sticky that it all but rolls.
    ],
)
def test_the_inner_step_suits_any_stiffness(sim, expected):
    found = measures(expected + 0.01, **sim)
    assert found["reversal_time"] == pytest.approx(expected, abs=0.001)
    assert not failed(found)


def test_a_sticking_contact_needs_the_force_that_rolling_does():
    sticking, rolling = measures(2, friction=1, creep=1e-5), measures(2, **ROLLING)
    for name in ("tangential_force", "normal", "tilt"):
        assert sticking[name] == pytest.approx(rolling[name], rel=0.02)


@pytest.mark.parametrize(
    ("sim", "check", "warning"),
    [
        (ROLLING | {"tilt": 0.1, "body": {"half_width": 0.01}}, "contact_held", "over its rim"),
        (ROLLING | {"tilt": 0.1, "body": {"half_width": 0.01}}, "normal_positive", "hopped"),
        (
            {"friction": 3, "tilt": 0.3, "creep": 1e-3, "normal": "weight"},
            "denominator_positive",
            "jammed",
        ),
    ],
)
def test_a_failed_check_is_reported_and_told_once(sim, check, warning, caplog):
    assert check in failed(measures(5, **sim))
    assert sum(warning in message for message in caplog.messages) == 1


def test_a_diverging_force_stops_the_run():
    with pytest.raises(irongall.WorkError, match="blew up"):
        measures(friction=2, tilt=0.3)


@pytest.mark.parametrize(
    ("sim", "said"),
    [
        ({"friction": 50}, "sim.friction: .* too slow"),
        ({"contact": "viscous", "viscosity": 1e8}, "sim.viscosity: .* too slow"),
        (ROLLING | {"normal": "weight"}, "sim.normal"),
        ({"body": {"skew": 1e-3}}, "sim.body.skew"),
        ({"body": {"drop": 0.02}}, "sim.body.drop"),
    ],
)
def test_refusals(sim, said):
    with pytest.raises(irongall.InputError, match=said):
        load(**sim)


def test_the_exported_hull_touches_the_table_at_the_contact():
    timeline = Timeline(Plan(load(**ROLLING)._recipe.sim, 1), Workers(1))
    assert timeline.moment(2.8).snapshot["reversed"] == [0]
    snapshot = timeline.moment(2.851).snapshot  # Between two steps.
    assert snapshot["reversed"] == [1]
    (scalar, *vector), (*axes, drop) = snapshot["attitude"], snapshot["hull"]
    assert np.linalg.norm(snapshot["attitude"]) == pytest.approx(1, abs=1e-12)
    crossing = np.cross(np.eye(3), vector)
    frame = np.eye(3) + 2 * scalar * crossing + 2 * crossing @ crossing
    lowest = [0, 0, drop] - np.square(axes) * frame[2] / np.linalg.norm(axes * frame[2])
    point = snapshot["center"] + frame @ lowest
    assert point[:2] == pytest.approx(snapshot["contact"], abs=2e-3)
    assert point[2] == pytest.approx(0, abs=1e-4)
