"""Revision 2, whose map follows each bob in steps of its own."""

import numpy as np
import pytest

from benchmarks.plain_pendulum import plain_solver, square_grid
from irongall.sims.pendulum.adaptive import STAGES, WEIGHTS
from irongall.sims.pendulum.basins import _prepare
from tables import LAYOUTS, snapshot


@pytest.mark.parametrize("name", LAYOUTS)
def test_its_fates_are_those_of_rk4_with_a_far_shorter_step(name):
    table, release = snapshot(revision=2, **LAYOUTS[name]), square_grid(30) + 0.013
    basins = table.samplers["basins"]
    pull, (traps, clock) = basins.pull, _prepare(basins)
    if (traps.magnet < 0).any():  # A tie is left to revision 1's rule.
        first = snapshot(**LAYOUTS[name]).samplers["basins"]
        assert np.array_equal(basins(release, precise=True), first(release, precise=True))
        return
    constants = (pull.restoring, pull.friction, pull.height, pull.power)
    solve = plain_solver(table["magnets"], *constants, clock.step / 4, stops_early=False, until=100)
    assert clock.is_adaptive
    assert (basins(release, precise=False).basin == solve(release)).mean() >= 0.995


def test_it_has_no_more_wrong_fates_than_revision_1():
    tables, release = [snapshot(revision=each, friction=0.15) for each in (1, 2)], square_grid(70)
    solve = plain_solver(tables[0]["magnets"], 0.5, 0.15, 0.25, 1.5, 0.005, False, 120)
    first, second = (each.samplers["basins"](release + 0.013, precise=False) for each in tables)
    truth = solve(release + 0.013)
    assert (second.basin != truth).sum() <= (first.basin != truth).sum()
    assert 0 < np.median(np.abs(first.settle_time - second.settle_time)) < 0.05


def test_the_weights_are_of_the_sixth_order():
    def error(steps):
        """After a radian of a circular orbit, under an inverse-square pull."""
        place, speed, step = 1 + 0j, 1j, 1 / steps
        for _ in range(steps):
            pushes = np.zeros(STAGES, complex)
            for stage in range(STAGES):
                here = place + step * (speed * stage / 4 + step * WEIGHTS[stage] @ pushes)
                pushes[stage] = -here / abs(here) ** 3
            place += step * (speed + step * WEIGHTS[STAGES] @ pushes)
            speed += step * WEIGHTS[STAGES + 1] @ pushes
        return abs(place - np.exp(1j))

    assert np.log2(error(8) / error(16)) == pytest.approx(6, abs=0.3)


def test_a_bob_that_overflows_still_ends():
    basins = snapshot(revision=2).samplers["basins"]
    assert basins(np.array([[1e20, 0.0], [0, 1]]), precise=False).basin[1] == 0


def test_its_bobs_move_as_those_of_revision_1():
    first, second = (snapshot(at=3, revision=each) for each in (1, 2))
    assert np.array_equal(first["bob"], second["bob"])
