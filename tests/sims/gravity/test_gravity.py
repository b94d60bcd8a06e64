import numpy as np
import pytest

import irongall
from helpers import relative_error, write
from irongall.core.errors import InputError, WorkError
from irongall.kernels import chance
from irongall.sims.gravity.forces import find_forces
from irongall.sims.gravity.system import Gravity
from irongall.sims.region import Region

CORES = ["clamp", "plummer", "collide"]
STARTS = ["disc", "collapse", "collision"]
NO_HALOS = np.zeros((0, 2))


def forces(position, workers, **values):
    sim = Gravity(halo=0, **values)
    return find_forces(sim, np.array(position, float), sim.halos_of([]), NO_HALOS, workers)


def placed(position, velocity, workers, **values):
    """A system with no halo, and a state of it with the stars put by hand."""
    motion = {"position": np.array(position, float), "velocity": np.array(velocity, float)}
    halos = {"halo_position": NO_HALOS, "halo_velocity": NO_HALOS}
    state = motion | halos | forces(position, workers, **values)._asdict()
    return Gravity(count=len(position), halo=0, **values), state


def history(sim, state, steps, workers):
    yield state
    for step in range(steps):
        yield (state := sim.advance(state, step, workers))


def first_and_last(sim, steps, workers):
    first, *_, last = history(sim, sim.begin(1, workers), steps, workers)
    return first, last


def distances(position):
    distance = np.linalg.norm(position[:, None] - position, axis=2)
    return distance + np.diag(np.full(len(position), np.inf))


def even(count):
    return Region.of_area(count, 1, is_round=True).scatter(1, count)


def clustered(count):
    radius = 40 * chance.uniform(1, "radius", count) ** 3
    knots = 20 * even(7)[np.arange(count) % 7]
    return knots + radius[:, None] * chance.directions(1, "way", count)


@pytest.mark.parametrize("far_field", ["exact", "tree"])
@pytest.mark.parametrize("core", CORES)
def test_the_force_follows_the_law(core, far_field, workers):
    position = even(14)
    separation, distance = position[:, None] - position, distances(position)[..., None] / 1.7
    if core == "plummer":
        distance = np.hypot(distance, 0.8)
    expected = (-separation / 1.7 / distance / np.maximum(distance, 0.8) ** 2).sum(1)
    found = forces(position, workers, core=core, far_field=far_field, scale=1.7, clamp=0.8)
    assert found.force == pytest.approx(expected, abs=1e-12 if far_field == "exact" else 1e-5)


@pytest.mark.parametrize("core", ["clamp", "plummer"])
def test_the_acceleration_is_the_slope_of_the_energy(core, workers):
    sim = Gravity(count=14, start="collision", core=core, far_field="exact", scale=1.7, clamp=0.8)
    halos, bodies = sim.halos_of(sim.disc_counts), even(16)
    nudge = 1e-5 * chance.directions(1, "nudge", 16)
    here, ahead, behind = (
        find_forces(sim, each[:14], halos, each[14:], workers)
        for each in (bodies, bodies + nudge, bodies - nudge)
    )
    force = np.vstack([here.acceleration, halos.mass[:, None] * here.halo_acceleration])
    drop = (behind.potential_energy - ahead.potential_energy) / 2
    assert drop == pytest.approx((force * nudge).sum(), rel=1e-6)
    assert force.sum(0) == pytest.approx(0, abs=1e-15)


def kepler_pair(period, eccentricity, workers, **values):
    """Two stars at their furthest, on an ellipse whose semi-major axis is 10."""
    pull = (2 * np.pi / period) ** 2 * 10**3 / 2
    apart = 10 * (1 + eccentricity)
    speed = np.sqrt(2 * pull * (1 - eccentricity) / apart)
    position, velocity = [[apart / 2, 0], [-apart / 2, 0]], [[0, speed / 2], [0, -speed / 2]]
    return placed(position, velocity, workers, gravity=pull, core="clamp", **values)


@pytest.mark.parametrize("far_field", ["exact", "tree"])
def test_two_bodies_have_keplers_period(far_field, workers):
    sim, state = kepler_pair(500, 0.4, workers, clamp=1, far_field=far_field)
    x, y = np.array([each["position"][0] for each in history(sim, state, 600, workers)]).T
    period = np.interp(2 * np.pi, np.unwrap(np.arctan2(y, x)), range(len(x)))
    assert period == pytest.approx(500, rel=3e-4)


@pytest.mark.parametrize("clamp", [1, 8], ids=["outside the clamp", "through it"])
def test_the_energy_error_is_bounded_over_100_orbits(clamp, workers):
    sim, state = kepler_pair(120, 0.3, workers, clamp=clamp, far_field="exact")
    energy = np.array([sim.measure(s)["energy"] for s in history(sim, state, 12_000, workers)])
    error = np.abs(energy / energy[0] - 1)
    assert error.max() < 3e-3
    assert error[-2000:].max() < 1.2 * error[:2000].max()


@pytest.mark.parametrize("cloud", [even, clustered])
@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("clamp", [0.1, 2, 10])
def test_the_tree_agrees_with_the_exact_sum(cloud, core, clamp, workers):
    position, law = cloud(5000), {"core": core, "clamp": clamp}
    tree, exact = (forces(position, workers, far_field=way, **law) for way in ("tree", "exact"))
    assert relative_error(tree.force, exact.force) < 3e-3
    assert tree.potential_energy == pytest.approx(exact.potential_energy, rel=3e-4)


def test_the_glitchy_far_fields_lump_or_ignore_what_is_beyond_their_range(workers):
    # Two rods of 64, so that each is one cell and one group.
    rod = np.stack([np.linspace(-4, 4, 64), np.zeros(64)], axis=1)
    position, law = np.vstack([rod, rod + np.array([30, 0])]), {"core": "clamp", "scale": 2}

    def from_the_other(far_field, reach):
        found = forces(position, workers, far_field=far_field, approximation_range=reach, **law)
        return (found.force[:64] - forces(rod, workers, **law).force)[:, 0]

    lumped = 64 / ((30 - rod[:, 0]) / 2) ** 2
    assert from_the_other("coarse", 15) == pytest.approx(lumped, rel=5e-3)
    assert from_the_other("none", 15) == pytest.approx(0, abs=1e-5)
    truth = from_the_other("exact", 15)
    assert relative_error(lumped, truth) > 0.01
    for far_field in ("coarse", "none"):
        assert from_the_other(far_field, 40) == pytest.approx(truth, rel=1e-4)


@pytest.mark.parametrize("far_field", ["exact", "tree", "coarse", "none"])
@pytest.mark.parametrize(("core", "clamp"), [("clamp", 0), *((core, 1) for core in CORES)])
def test_coincident_stars_exert_nothing(core, clamp, far_field, workers):
    values = {"core": core, "clamp": clamp, "far_field": far_field, "cooling": 0.1}
    sim, state = placed(np.ones((300, 2)), np.zeros((300, 2)), workers, **values)
    assert not state["force"].any()
    assert all(np.isfinite(array).all() for array in sim.advance(state, 0, workers).values())


def test_hard_discs_keep_their_momentum_and_stay_apart(workers):
    values = {"core": "collide", "clamp": 0.5, "scale": 2, "far_field": "exact"}
    sim = Gravity(count=150, start="collapse", **values)
    first, last = first_and_last(sim, 300, workers)
    assert sim.measure(last)["rms_radius"] < 0.6 * sim.measure(first)["rms_radius"]
    assert last["velocity"].sum(0) == pytest.approx(0, abs=1e-12)
    for state in (first, last):
        assert 0.95 < distances(state["position"]).min() < 1.01


@pytest.mark.parametrize("halo", [0, 7])
def test_a_disc_starts_in_balance(halo, workers):
    sim = Gravity(count=4000, halo=halo, arms=0)
    first, last = (sim.measure(state) for state in first_and_last(sim, 40, workers))
    assert last["rms_radius"] == pytest.approx(first["rms_radius"], rel=0.01)
    assert first["angular_momentum"] > 0


@pytest.mark.parametrize("start", STARTS)
def test_a_run_conserves_what_it_should(start, workers):
    sim = Gravity(count=500, start=start, swirl=0.3, far_field="exact", scale=1.2)
    first, last = (sim.measure(state) for state in first_and_last(sim, 300, workers))
    assert last["energy"] == pytest.approx(first["energy"], rel=2e-3)
    assert last["angular_momentum"] == pytest.approx(first["angular_momentum"], rel=1e-10)


def test_cooling_takes_energy_and_leaves_angular_momentum(workers):
    sim = Gravity(count=500, cooling=0.1, dispersion=0.5, far_field="exact")
    first, last = (sim.measure(state) for state in first_and_last(sim, 60, workers))
    assert last["energy"] < 1.02 * first["energy"] < 0
    assert last["angular_momentum"] == pytest.approx(first["angular_momentum"], rel=1e-10)


def test_a_collision_has_two_discs_that_approach(workers):
    state = Gravity(count=1000, start="collision", companion=0.5).begin(1, workers)
    assert np.bincount(state["species"]).tolist() == [800, 200]
    second = state["species"] == 1
    assert state["position"][second].mean(0) @ state["velocity"][second].mean(0) < 0
    assert state["velocity"].sum(0) == pytest.approx(0, abs=1e-10)


def load(**values):
    return irongall.load(write('sim.kind = "gravity"'), overrides={"sim": values})


@pytest.mark.parametrize(("start", "count"), [("disc", 1), ("collapse", 1), ("collision", 2)])
def test_the_fewest_stars(start, count):
    assert np.isfinite(load(start=start, count=count).snapshot(0.2)["position"]).all()


def test_a_lone_star_cannot_collide():
    with pytest.raises(InputError, match="at least 2"):
        load(start="collision", count=1)


def test_a_blow_up_names_its_cure():
    with pytest.raises(WorkError, match=r"blew up at .* Lower sim.gravity \(now 50\)"):
        load(count=300, gravity=50).snapshot(1)


def test_a_sparse_group_beside_a_dense_knot_is_still_accurate(workers):
    rng = np.random.default_rng(1)
    position = np.vstack([rng.normal(0, 0.5, (3000, 2)), rng.uniform(-200, 200, (203, 2))])
    tree, exact = (
        forces(position, workers, far_field=each, clamp=0.01) for each in ("tree", "exact")
    )
    assert relative_error(tree.force[3000:], exact.force[3000:]) < 0.005
