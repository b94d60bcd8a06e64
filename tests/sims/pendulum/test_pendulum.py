import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import irongall
from helpers import resolved, write
from irongall.core.snapshot import Snapshot
from irongall.kernels.workers import Workers
from irongall.timeline.plan import Plan
from irongall.timeline.timeline import Timeline


def pendulum(seed=1, **values):
    overrides = {f"sim.{name}": value for name, value in values.items()}
    return irongall.load(write('sim.kind = "pendulum"'), seed=seed, overrides=overrides)


def history(art, seconds):
    """Snapshots at every step, without the basins' shares, which are slow to find."""
    sim = art._recipe.sim
    timeline = Timeline(Plan(sim, art.seed), Workers(1))
    return [
        Snapshot(time, sim.export(state), sim.measure_some(state, ()))
        for time, state in (timeline.state(step / 40) for step in range(int(seconds * 40) + 1))
    ]


def period(art, cycles, expected):
    """From the times at which x falls through zero."""
    x = np.array([each["bob"][0, 0] for each in history(art, (cycles + 0.5) * expected)])
    steps = np.flatnonzero((x[:-1] > 0) & (x[1:] <= 0))
    times = (steps + x[steps] / (x[steps] - x[steps + 1])) / 40
    assert len(times) == cycles + 1
    return (times[-1] - times[0]) / cycles


def test_without_magnets_the_period_is_two_pi_over_root_k():
    art = pendulum(magnets=0, friction=0, restoring=2, bobs=[[1, 0]])
    assert period(art, 6, 2 * np.pi / np.sqrt(2)) == pytest.approx(2 * np.pi / np.sqrt(2), rel=1e-6)


@pytest.mark.parametrize("power", [1.5, 2.5, 1.37])
def test_small_swings_over_one_magnet(power):
    magnet = {"at": [0, 0], "strength": 0.7}
    art = pendulum(magnets=[magnet], friction=0, height=0.6, power=power, bobs=[[1e-4, 0]])
    expected = 2 * np.pi / np.sqrt(0.5 + 0.7 * 0.6 ** (-2 * power))
    assert period(art, 6, expected) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("power", [1.5, 2.5, 1.05])
def test_without_friction_energy_holds(power):
    snapshots = history(pendulum(friction=0, power=power, bobs=[[2, 0.7]]), 32)
    assert np.ptp([each.measures["energy"] for each in snapshots]) < 1e-4
    assert max(each.measures["speed"] for each in snapshots) > 2


def test_friction_takes_energy_at_c_v_squared():
    snapshots = history(pendulum(bobs=[[2, 0.7]]), 5)
    energy, speed = (
        np.array([each.measures[name] for each in snapshots]) for name in ("energy", "speed")
    )
    assert energy[0] - energy[-1] == pytest.approx(
        0.2 * np.trapezoid(speed**2, dx=1 / 40), rel=1e-4
    )


@given(st.floats(1.001, 10), st.floats(-50, 50), st.floats(-50, 50))
def test_the_pull_follows_the_law_at_any_power(power, x, y):
    magnets = [{"at": [0.5, -1], "strength": -2}]
    pull = pendulum(power=power, magnets=magnets, height=0.9).snapshot(0).samplers["pull"]
    to = np.array([0.5 - x, -1 - y])
    magnetic = -2 * to / (to @ to + 0.81) ** power
    assert pull(np.array([[x, y]]))[0] == pytest.approx(
        magnetic - 0.5 * np.array([x, y]), abs=1e-12
    )


def test_twins_part_roughly_exponentially():
    gap = np.array([each.measures["separation"] for each in history(irongall.load("twins"), 24)])
    assert gap[0] == pytest.approx(1e-4)
    assert gap[-1] > 0.1
    assert np.corrcoef(np.arange(len(gap)), np.log(gap))[0, 1] > 0.9


def test_three_equal_magnets_take_equal_shares_and_a_strong_one_more():
    measures = pendulum().snapshot(0).measures
    assert [measures[f"share_{i}"] for i in range(3)] == pytest.approx([1 / 3] * 3, abs=0.003)
    assert pendulum(**{"magnets.0.strength": 1.5}).snapshot(0).measures["share_0"] > 0.5


def test_magnets_on_a_ring_by_hand_and_scattered():
    def magnets(**values):
        return pendulum(**values).snapshot(0)["magnets"]

    ring = [[0, 2, 1], [-2, 0, 1], [0, -2, 1], [2, 0, 1]]
    assert magnets(magnets=4, ring_radius=2) == pytest.approx(np.array(ring), abs=1e-12)
    assert magnets(magnets=[{}, {"at": [3, 4], "strength": -1}]).tolist() == [[0, 1, 1], [3, 4, -1]]
    scattered = [magnets(magnets=6, layout="scatter", seed=seed) for seed in (1, 1, 2)]
    assert (scattered[0] == scattered[1]).all()
    assert not np.isclose(scattered[0][:, :2], scattered[2][:, :2]).any()
    assert {len(magnets(magnets={"random": [2, 4]}, seed=seed)) for seed in range(15)} == {2, 3, 4}
    stronger = resolved("basins", overrides={"sim.magnets.1.strength": 2})["sim"]["magnets"]
    assert [each["strength"] for each in stronger] == [1, 2, 1]


def test_a_bob_waits_for_its_time_and_a_swarm_moves_as_bobs_do():
    art = pendulum(bobs=[[0, 2.5], {"at": [0, 2.5], "time": 1}], swarm={"count": 9})
    assert art.snapshot(1)["bob"][1].tolist() == [0, 2.5, 0, 0]
    assert (art.snapshot(3)["bob"][1] == art.snapshot(2)["bob"][0]).all()
    assert (art.snapshot(3)["swarm"][0] == art.snapshot(3)["bob"][0]).all()


def test_overriding_magnets_never_drops_one_silently():
    with pytest.raises(irongall.InputError, match=r"Say which, as in sim.magnets\[0\].strength"):
        pendulum(**{"magnets.strength": 2})
    added = pendulum(**{"magnets.4.strength": 2, "magnets.3.strength": 3}).snapshot(0)["magnets"]
    assert added[:, 2].tolist() == [1, 1, 1, 3, 2]


def test_a_table_too_stiff_to_follow_is_refused_even_mid_film():
    with pytest.raises(irongall.InputError, match=r"sim\.height: .*Raise it"):
        pendulum(power=2.5, height={"keys": [[0, 0.25], [5, 0.01]]})
