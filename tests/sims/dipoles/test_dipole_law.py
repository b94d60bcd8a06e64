import magpylib
import numpy as np
import pytest

import irongall
from helpers import relative_error
from irongall.kernels import chance
from irongall.recipe.loading.library import bundled
from irongall.sims.dipoles.law import Law
from irongall.sims.dipoles.sums import Magnets, exact_sums, tree_sums
from irongall.sims.far_field import Reach
from irongall.timeline.run import Run

BARE = Law(0.0, 0.0, False)
EAST, NORTH = [1.0, 0.0], [0.0, 1.0]


@pytest.fixture(params=["exact", "tree"])
def sums(request, workers):
    def compute(position, moment, law=BARE):
        position, moment = np.array(position, float), np.array(moment, float)
        if request.param == "exact":
            return exact_sums(Magnets(position, moment), law, workers)
        return tree_sums(Magnets(position, moment), law, Reach(0.5), workers)

    return compute


def cloud(count, clustered=False):
    random = np.random.default_rng(count)
    position = random.random((count, 2)) * np.sqrt(count)
    if clustered:
        spread = np.resize([1.0, 3.0, 8.0, 2.0], count)[:, None]
        position = np.resize(position[:12], (count, 2)) + spread * random.normal(size=(count, 2))
    return position, chance.directions(count, "moment", count)


def test_head_to_tail_attract(sums):
    field, force, _ = sums([[0, 0], [2, 0]], [EAST, EAST])
    assert field == pytest.approx(np.array([[2 / 8, 0], [2 / 8, 0]]))
    assert force == pytest.approx(np.array([[6 / 16, 0], [-6 / 16, 0]]))


def test_side_by_side_repel(sums):
    field, force, _ = sums([[0, 0], [2, 0]], [NORTH, NORTH])
    assert field == pytest.approx(np.array([[0, -1 / 8], [0, -1 / 8]]))
    assert force == pytest.approx(np.array([[-3 / 16, 0], [3 / 16, 0]]))


def test_inside_the_clamp_the_law_is_as_at_the_clamp(sums):
    inside = sums([[0, 0], [0.3, 0.4]], [EAST, NORTH], Law(2.5, 0.0, False))
    assert inside == pytest.approx(sums([[0, 0], [1.5, 2]], [EAST, NORTH]), rel=1e-5)


@pytest.mark.parametrize(
    ("distance", "inverse_square", "push"),
    [(0.5, False, 0.75), (2.1, False, 0), (1.25, True, 0.64), (0.1, True, 4), (2.1, True, 0)],
)
def test_repulsion(sums, distance, inverse_square, push):
    found = sums([[0, 0], [0, distance]], [EAST, EAST], Law(1.0, 2.0, inverse_square))[2]
    assert found == pytest.approx(np.array([[0, -push], [0, push]]))


def test_force_is_the_gradient_of_moment_dot_field(workers):
    position, moment = cloud(30)

    def coupling(shift):
        moved = position.copy()
        moved[0] += shift
        return exact_sums(Magnets(moved, moment), BARE, workers)[0, 0] @ moment[0]

    gradient = [(coupling(shift) - coupling(-shift)) / 2e-6 for shift in 1e-6 * np.eye(2)]
    assert exact_sums(Magnets(position, moment), BARE, workers)[1, 0] == pytest.approx(
        gradient, rel=1e-6
    )


def test_forces_are_equal_and_opposite(workers):
    _, force, push = exact_sums(Magnets(*cloud(501)), Law(1.0, 1.5, False), workers)
    assert np.abs(force).max() > 1
    assert np.abs([force.sum(axis=0), push.sum(axis=0)]).max() < 1e-11


def test_field_and_force_agree_with_magpylib(workers):
    position, moment = cloud(20)
    in_space = [np.pad(each, ((0, 0), (0, 1))) for each in (position, moment)]
    target, *sources = (
        magpylib.misc.Dipole(position=p, moment=m) for p, m in zip(*in_space, strict=True)
    )
    unit = magpylib.mu_0 / (4 * np.pi)
    field, force, _ = exact_sums(Magnets(position, moment), BARE, workers)[:, 0]
    their_force, _ = magpylib.getFT(magpylib.Collection(sources), target)
    assert field == pytest.approx(magpylib.getB(sources, target.position, sumup=True)[:2] / unit)
    assert force == pytest.approx(their_force[:2] / unit, rel=1e-4)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("clamp", [0.5, 2.0, 3.0, 8.0])
def test_the_tree_agrees_with_all_pairs(clustered, clamp, workers):
    position, moment = cloud(6001, clustered)
    law = Law(clamp, 1.5, False)
    tree = tree_sums(Magnets(position, moment), law, Reach(0.5), workers)
    exact = exact_sums(Magnets(position, moment), law, workers)
    field, force, push = map(relative_error, tree, exact)
    assert 0 < field < 0.01
    assert force < 0.02
    assert push < 1e-5


def test_a_cluster_is_right_to_first_order(workers):
    """What is left out is second order: ten times as far, it is a hundred times smaller."""
    position, moment = cloud(64)
    errors = []
    for distance in (100, 1000):
        points = np.vstack([position, np.tile([0.6 * distance, 0.8 * distance], (32, 1))])
        moments = np.vstack([moment, np.tile(NORTH, (32, 1))])
        tree = tree_sums(Magnets(points, moments), BARE, Reach(0.5), workers)[:2, -1]
        exact = exact_sums(Magnets(points, moments), BARE, workers)[:2, -1]
        errors.append(np.array(list(map(relative_error, tree, exact))))
    assert errors[0] / errors[1] == pytest.approx(100, rel=0.3)


@pytest.mark.parametrize(
    "name",
    [name for name in bundled("recipes") if irongall.load(name)._recipe.sim.kind == "dipoles"],
)
def test_the_tree_is_true_in_the_bundled_regimes(name, workers):
    sim = irongall.load(name, overrides={"sim.count": 4000})._recipe.sim
    snapshot = Run(sim, 1, workers).state(240)
    exact = sim.model_copy(update={"far_field": "exact"})
    truth = exact.advance(snapshot, 240, workers)
    snapshot, field, force = sim.advance(snapshot, 240, workers), truth["field"], truth["force"]
    assert relative_error(snapshot["field"], field) < 0.01
    assert relative_error(snapshot["force"], force) < 0.02


@pytest.mark.parametrize("count", [1, 2, 17, 5000])
def test_coincident_dipoles_do_nothing_to_each_other(sums, count):
    position = np.vstack([np.full((count, 2), 3.0), [[5.0, 3.0]]])
    field, force, push = sums(position, np.tile(EAST, (count + 1, 1)), Law(0.0, 1.0, True))
    assert field[:-1] == pytest.approx(np.tile([0.25, 0], (count, 1)))
    assert force[-1] == pytest.approx([-count * 6 / 16, 0], rel=1e-4)
    assert not push.any()
