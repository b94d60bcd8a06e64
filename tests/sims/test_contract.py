"""What every system promises. A system joins these tests by being listed in SYSTEMS."""

import functools
import json

import numpy as np
import pytest

import irongall
from helpers import difference, python, resolved, write
from irongall.formats.embedded import record_reader
from irongall.jobs.contract import PLAIN_MACHINES
from irongall.recipe.loading.library import bundled
from irongall.sims import SYSTEMS

pytestmark = pytest.mark.parametrize("kind", SYSTEMS)

TIME = 1.5
MOST = 2500  # Particles. Enough for a deep tree, and for more than one task.
PRINT_MEASURES = f"""
import json, sys, irongall
print(json.dumps([irongall.load(name).snapshot({TIME}).measures for name in sys.argv[1:]]))
"""


@pytest.fixture
def recipe(kind):
    """Only the kind is required."""
    return write(f'[sim]\nkind = "{kind}"')


@pytest.fixture
def recipes(kind, recipe):
    """The system as it comes, and as each bundled recipe has it."""
    names = [name for name in bundled("recipes") if sim_of(name)["kind"] == kind]
    return [recipe, *(write(thinned(name), f"{name}.toml") for name in names)]


@functools.cache
def sim_of(name):
    return resolved(name).get("sim", {"kind": None})


@functools.cache
def thinned(name):
    fewer = {"sim.count": MOST} if sim_of(name).get("count", 0) > MOST else {}
    return irongall.load(name, overrides=fewer).to_toml()


def measures(recipe, **options):
    return irongall.load(recipe, **options).snapshot(TIME).measures


@functools.cache
def usual_measures(text):
    """Those on two threads, which several tests compare with."""
    return measures(write(text, "usual.toml"), threads=2)


def test_any_thread_count(recipes):
    for recipe in recipes:
        assert measures(recipe, threads=1) == usual_measures(recipe.read_bytes())


@pytest.mark.parametrize("machine", PLAIN_MACHINES)
def test_any_cpu(recipes, machine):
    elsewhere = python("-c", PRINT_MEASURES, *recipes, **PLAIN_MACHINES[machine])
    assert elsewhere.returncode == 0, elsewhere.stderr
    assert json.loads(elsewhere.stdout) == [usual_measures(each.read_bytes()) for each in recipes]


def test_any_frame_rate_size_or_output(recipe):
    art = irongall.load(recipe)
    outputs = [
        art.render("a.mp4", fps=24, size=(64, 48), start=1, duration=TIME - 1),
        art.render("b.mp4", fps=7, size=(90, 160), start=0.5, duration=TIME - 0.5),
        art.poster("c.png", at=TIME, size=(300, 200)),
    ]
    hashes = {record_reader(path)(path).state_hash for path in outputs}
    assert hashes == {measures(recipe)["state_hash"]}


def test_a_seed_is_a_picture(kind, recipe):
    def picture(seed, threads):
        return irongall.load(recipe, seed=seed, threads=threads).frame(TIME, (320, 320))

    assert (picture(1, threads=1) == picture(1, threads=2)).all()
    if not SYSTEMS[kind].uses_seed:
        assert measures(recipe, seed=1) == measures(recipe, seed=2)
        return
    # A map is the same for every seed, and only what moves over it differs.
    least = 0.1 if SYSTEMS[kind].has_map else 3
    assert difference(picture(1, threads=2), picture(2, threads=2)).mean() > least
    assert measures(recipe, seed=1)["state_hash"] != measures(recipe, seed=2)["state_hash"]


def test_a_snapshot_is_what_the_system_declares(kind, recipe):
    art = irongall.load(recipe)
    snapshot = art.snapshot(TIME)
    assert set(snapshot.samplers) == set(SYSTEMS[kind].samplers)
    assert snapshot.arrays.keys() == SYSTEMS[kind].exports.keys()
    assert list(snapshot.measures) == ["time", *art._recipe.sim.measure_names(), "state_hash"]
    assert snapshot.measures["time"] == TIME
    for array in snapshot.arrays.values():
        assert np.isfinite(array).all()
        assert not array.flags.writeable


def test_a_large_still_has_the_tone_of_a_small_one(kind, recipes):
    side = 80 if SYSTEMS[kind].has_map else 500  # A map simulates each pixel.
    for recipe in recipes:
        side = side if recipe == recipes[0] else min(side, 200)
        # By default a rattleback is one hairline, which at this time has hardly begun.
        least = 6 if kind == "rattleback" and recipe == recipes[0] else 8
        art = irongall.load(recipe)
        large, small = art.frame(TIME, (8 * side, 8 * side)), art.frame(TIME, (side, side))
        assert np.abs(large.mean(axis=(0, 1)) - small.mean(axis=(0, 1))).max() < 2
        assert small.std(axis=(0, 1)).min() > least  # There is something on the page.
