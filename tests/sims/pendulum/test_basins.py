import pickle

import numpy as np
import pytest

import irongall
from benchmarks.plain_pendulum import plain_solver, square_grid
from helpers import write
from irongall.kernels import lanes
from irongall.sims.pendulum.basins import _prepare
from irongall.sims.pendulum.table import swing
from tables import LAYOUTS, placed, snapshot


@pytest.mark.parametrize("precise", [False, True])
def test_the_default_map_agrees_with_a_plain_rk4(precise):
    table, release = snapshot(), square_grid(120)
    found = table.samplers["basins"](release, precise=precise).basin
    assert (found == plain_solver(table["magnets"])(release)).mean() >= 0.995


@pytest.mark.parametrize("name", LAYOUTS)
def test_stopping_early_is_sound(name):
    """Against bobs followed with no stopping rule at all, until they are truly at rest."""
    table, release = snapshot(**LAYOUTS[name]), square_grid(36) + 0.013
    basins = table.samplers["basins"]
    pull, (traps, clock) = basins.pull, _prepare(basins)
    until = 80 if (traps.magnet < 0).any() else 160  # A tie is decided at time 80.
    constants = (pull.restoring, pull.friction, pull.height, pull.power)
    solve = plain_solver(table["magnets"], *constants, clock.step, stops_early=False, until=until)
    fates = basins(release, precise=True)
    stopped_early = fates.settle_time != np.float32(clock.most_steps * clock.step)
    assert stopped_early.mean() > 0.95
    assert (fates.basin == solve(release))[stopped_early].all()


@pytest.mark.parametrize("seed", range(40))
def test_on_random_tables_a_bob_rests_where_its_trap_said(seed):
    random = np.random.default_rng(seed)
    magnets = random.uniform([-1.5, -1.5, -0.8], [1.5, 1.5, 1.2], (random.integers(2, 6), 3))
    magnets[1] = *(magnets[0, :2] + random.normal(0, 0.3, 2)), random.uniform(0, 0.15)
    values = {"height": random.choice([0.1, 0.2, 0.5]), "friction": random.choice([0.5, 2.0])}
    basins = snapshot(magnets=placed(*magnets), **values).samplers["basins"]
    release = np.vstack([square_grid(10, 2.0), magnets[1, :2] + square_grid(6, 0.3)])
    clock, fates = _prepare(basins)[1], basins(release, precise=True)

    bobs = lanes.table(release.T, np.zeros_like(release.T), dtype=np.float64)
    step = np.full((1, bobs.shape[1]), clock.step)
    swing(basins.pull.table, bobs, step, int(200 / clock.step), 0, bobs.shape[1])
    rest = bobs[:2, : len(release)].T
    truth = np.linalg.norm(rest[:, None] - magnets[:, :2], axis=2).argmin(axis=1)
    stopped_early = fates.settle_time != np.float32(clock.most_steps * clock.step)
    assert stopped_early.mean() > 0.8
    assert (fates.basin == truth)[stopped_early].all()


def test_wells_far_from_the_pivot_are_not_swallowed():
    table = snapshot(ring_radius=10)
    assert table.samplers["basins"](
        table["magnets"][:, :2] * 0.99, precise=False
    ).basin.tolist() == [
        0,
        1,
        2,
    ]


@pytest.mark.parametrize("friction", [0.4, 1.0, 3.0])
def test_a_tie_is_never_broken_by_rounding(friction):
    shares = snapshot(height=1.5, friction=friction).samplers["basins"].shares()
    assert shares == pytest.approx([1 / 3] * 3, abs=0.01)


def test_a_trough_with_no_well_is_still_shaded():
    basins = snapshot(magnets=placed((0, 0, -1))).samplers["basins"]
    times = basins(np.array([[1.3, 0], [2, 0], [3, 0]]), precise=False).settle_time
    assert times[0] < times[1] < times[2]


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
