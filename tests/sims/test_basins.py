import pickle

import numpy as np
import pytest

import irongall
from benchmarks.plain_pendulum import plain_solver, square_grid
from helpers import write
from irongall.sims.pendulum.basins import _prepare


def snapshot(**values):
    overrides = {f"sim.{name}": value for name, value in values.items()}
    return irongall.load(write('sim.kind = "pendulum"'), overrides=overrides).snapshot(0)


def placed(*magnets):
    return [{"at": [x, y], "strength": strength} for x, y, strength in magnets]


@pytest.mark.parametrize("precise", [False, True])
def test_the_default_map_agrees_with_a_plain_rk4(precise):
    table, release = snapshot(), square_grid(120)
    found = table.samplers["basins"](release, precise=precise).basin
    assert (found == plain_solver(table["magnets"])(release)).mean() >= 0.995


LAYOUTS = {
    "uneven": {"magnets": placed((0, 1, 2), (-0.9, -0.4, 0.3), (1.2, -0.8, 0.8))},
    "repelling": {
        "magnets": placed((0, 1, 1), (-0.9, -0.5, -1.5), (0.8, -0.6, 1), (0.3, 0.1, -0.2))
    },
    "merged": {"magnets": placed((0.5, 0, 1), (0.72, 0.05, 0.7), (-1, 0.3, 1))},
    "a well away from all": {"magnets": placed((2.2, 0, 0.25), (-1.6, 1.9, 0.3))},
    "all repel": {"magnets": placed((0, 1, -1), (-0.8, -0.5, -0.7), (0.9, -0.4, -1.2))},
    "dipole law": {"power": 2.5, "height": 0.5},
    "odd power": {"power": 1.2, "height": 0.35},
    "heavy friction": {"friction": 3.0},
    "many": {"magnets": 9, "layout": "scatter", "friction": 0.3, "ring_radius": 1.5},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_stopping_early_is_sound(name):
    """Against bobs followed with no stopping rule at all, until they are truly at rest."""
    table, release = snapshot(**LAYOUTS[name]), square_grid(36) + 0.013
    basins = table.samplers["basins"]
    pull, (_, clock) = basins.pull, _prepare(basins)
    constants = (pull.restoring, pull.friction, pull.height, pull.power)
    solve = plain_solver(table["magnets"], *constants, clock.step, stops_early=False, until=160)
    fates = basins(release, precise=True)
    stopped_early = fates.settle_time != np.float32(clock.most_steps * clock.step)
    assert stopped_early.mean() > 0.95
    assert (fates.basin == solve(release))[stopped_early].all()


@pytest.mark.parametrize(
    ("values", "rests_near_a_magnet"),
    [({"height": 1.5}, False), ({"magnets": placed((-0.1, 0, 1), (0.1, 0, 1), (0, 1.6, 1))}, True)],
)
def test_between_equally_near_magnets_the_plain_rule_decides(values, rests_near_a_magnet):
    """Where the bob rests far from every magnet, its stop could only misfire at a turning point."""
    table, release = snapshot(**values), square_grid(40)
    basins = table.samplers["basins"]
    assert (_prepare(basins)[0].magnet == -1).any()
    expected = plain_solver(
        table["magnets"], d=basins.pull.height, stops_early=rests_near_a_magnet
    )(release)
    assert (basins(release, precise=False).basin == expected).mean() > 0.99
    assert len(set(expected)) == 3


def test_settling_time_is_smooth_from_the_middle_of_a_basin_to_its_edge():
    release = np.stack([np.linspace(0.02, 0.75, 400), np.full(400, 0.98)], axis=1)
    basin, time = snapshot().samplers["basins"](release, precise=False)
    assert (basin == 0).all()
    slope = np.diff(time)
    assert (slope > 0).all()
    assert np.abs(np.diff(slope[20:]) / slope[21:]).max() < 0.08


def test_settling_time_is_about_when_the_bob_comes_to_rest():
    art = irongall.load(write('sim.kind = "pendulum"\nsim.bobs = [[2.1, 0.9]]'))
    (time,) = art.snapshot(0).samplers["basins"](np.array([[2.1, 0.9]]), precise=True).settle_time
    left = art.snapshot(float(time)).measures["energy"] - art.snapshot(200).measures["energy"]
    assert 0.4 < left / (0.025**2 / 2) < 2.5


def test_a_fate_does_not_depend_on_its_company():
    basins, release = snapshot().samplers["basins"], square_grid(15)
    forward, backward = basins(release, precise=False), basins(release[::-1], precise=False)
    alone = pickle.loads(pickle.dumps(basins))(release[7:8], precise=False)
    assert (forward.settle_time == backward.settle_time[::-1]).all()
    assert alone.settle_time == forward.settle_time[7]


def test_data_holds_the_map(cli):
    cli("data basins --set plate=false --size 30x20 -o a.npz")
    with np.load("a.npz") as arrays:
        release, basin = arrays["release"], arrays["basin"]
        assert (release.shape, basin.shape, arrays["settle_time"].shape) == (
            (20, 30, 2),
            (20, 30),
            (20, 30),
        )
        assert release[0, 0] == pytest.approx([-2.9, 1.9])
        assert (
            basin.ravel() == plain_solver(arrays["magnets"])(release.reshape(-1, 2))
        ).mean() > 0.99
