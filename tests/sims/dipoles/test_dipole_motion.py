import numpy as np
import pytest

import irongall
from helpers import write

STEP = 1 / 60


def dipoles(**values):
    overrides = {f"sim.{name}": value for name, value in ({"count": 300} | values).items()}
    return irongall.load(write('sim.kind = "dipoles"'), overrides=overrides)


@pytest.mark.parametrize("law", ["soft", "inverse-square"])
@pytest.mark.parametrize("far_field", ["exact", "tree"])
def test_a_step_follows_the_equations(law, far_field):
    rates = {"permeability": 0.03, "torque": 0.2, "drag": 0.1, "spin_drag": 0.3, "swim": 0.01}
    shape = {"scale": 1.7, "clamp": 0.8, "repulsion": 0.05, "repulsion_range": 1.4}
    art = dipoles(count=14, far_field=far_field, repulsion_law=law, **rates, **shape)
    before, after = art.snapshot(5 * STEP), art.snapshot(6 * STEP)

    moment = before["moment"]
    separation = before["position"][:, None] - before["position"]
    distance = np.linalg.norm(separation, axis=2, keepdims=True)
    distance[distance == 0] = np.inf
    u, r = separation / distance, np.maximum(distance / 1.7, 0.8)
    mi, mj = moment[:, None], moment[None]
    mi_u, mj_u, mi_mj = ((a * b).sum(2, keepdims=True) for a, b in [(mi, u), (mj, u), (mi, mj)])
    field = ((3 * mj_u * u - mj) / r**3).sum(1)
    force = (3 * (mj_u * mi + mi_u * mj + (mi_mj - 5 * mi_u * mj_u) * u) / r**4).sum(1)
    falloff = 1 - distance / 1.4 if law == "soft" else np.maximum(distance, 0.35) ** -2
    push = (np.where(distance < 1.4, falloff, 0) * u).sum(1)
    velocity = (before["velocity"] + 0.03 * force + 0.05 * push + 0.01 * moment) * 0.9
    spin = (before["spin"] + 0.2 * (moment[:, 0] * field[:, 1] - moment[:, 1] * field[:, 0])) * 0.7
    angle = np.arctan2(moment[:, 1], moment[:, 0]) + spin

    close = {"abs": 1e-12 if far_field == "exact" else 1e-4}
    assert before["field"] == pytest.approx(field, **close)
    assert before["force"] == pytest.approx(force, **close)
    assert after["velocity"] == pytest.approx(velocity, **close)
    assert after["position"] == pytest.approx(before["position"] + velocity, **close)
    assert after["moment"] == pytest.approx(np.stack([np.cos(angle), np.sin(angle)], 1), **close)


@pytest.mark.parametrize(("start", "share_of_box"), [("disc", np.pi / 4), ("box", 1)])
def test_the_start_has_one_magnet_per_unit_area(start, share_of_box):
    position = dipoles(count=20_000, start=start, aspect=2).snapshot(0)["position"]
    width, height = np.ptp(position, axis=0)
    assert width * height * share_of_box == pytest.approx(20_000, rel=0.02)
    assert width / height == pytest.approx(2, rel=0.02)


@pytest.mark.parametrize(("boundary", "norm"), [("dish", 2), ("box", np.inf)])
def test_walls_hold_what_would_escape(boundary, norm):
    def farthest(boundary):
        position = dipoles(boundary=boundary, swim=0.05, room=1.2).snapshot(2)["position"]
        return np.linalg.norm(position, norm, axis=1).max()

    wall = 1.2 * np.sqrt(300 / np.pi)
    assert farthest(boundary) == pytest.approx(wall)
    assert farthest("open") > 1.5 * wall


def test_drag_settles_the_cloud_into_lower_energy():
    early, late = (dipoles().snapshot(time).measures for time in (0.1, 10))
    assert late["rms_speed"] < early["rms_speed"] / 5
    assert late["magnetic_energy"] < early["magnetic_energy"] < 0


def test_an_animated_parameter_acts_when_its_keys_say():
    plain = dipoles(torque=0.1)
    animated = dipoles(torque={"keys": [[0, 0.1], [0.5, 0.1], [1, 0.3]]})
    assert plain.snapshot(0.5).measures == animated.snapshot(0.5).measures
    assert plain.snapshot(0.6).measures != animated.snapshot(0.6).measures


@pytest.mark.parametrize(
    ("parameter", "value", "cure"),
    [
        ("permeability", 2.3, "Lower"),
        ("repulsion", 900, "Lower"),
        ("torque", 50, "Lower"),
        ("clamp", 0.25, "raise"),
    ],
)
def test_a_blow_up_stops_and_names_the_cause_first(cli, small, parameter, value, cure):
    outcome = cli(f"render {small} -o a.mp4 --set sim.{parameter}={value}")
    assert outcome.code == 1
    assert "blew up" in outcome.err
    assert f"{cure} sim.{parameter} (now {value})" in outcome.err
    assert list(small.parent.iterdir()) == [small]


def test_a_tight_wall_squeezes_the_start_and_stacks_nothing():
    position = dipoles(start="box", boundary="box", room=0.3).snapshot(0)["position"]
    assert len(np.unique(position, axis=0)) == 300
    assert np.abs(position).max() < 0.3 * np.sqrt(300) / 2
