"""The spinning chain against theory, and a pointer against the recipe that it leaves."""

import math

import numpy as np
import pytest

import irongall
from helpers import write
from irongall.core.snapshot import state_hash
from irongall.preview.version import DraftVersion
from irongall.recipe.loading.sources import read_file
from irongall.sims.touch import Touch
from irongall.timeline.run import Run

RATE = 120  # Steps in a second.


def chain(edits=None, **sim):
    table = {"kind": "chain", "count": 120, "pokes": []} | sim
    return irongall.load(write(""), overrides={"sim": table} | (edits or {}))._recipe.sim


def states(system, seconds, state=None):
    state = state or system.begin(1, None)
    for step in range(round(seconds * RATE)):
        state = system.advance(state, step, None)
        yield state


def final(system, seconds):
    return list(states(system, seconds))[-1]


def places(state):
    return state["position"] @ np.array([1, 1j])


def winding(system, state, finger=0):
    x, y, _ = system.export(state)["fingers"][finger]
    arm = places(state) - complex(x, y)
    return round(np.angle(np.roll(arm, -1) / arm).sum() / (2 * math.pi))


def clearance(system, state):
    """The nearest link's distance from the first finger's edge."""
    x, y, radius = system.export(state)["fingers"][0]
    arm = places(state) - complex(x, y)
    link = np.roll(arm, -1) - arm
    return np.abs(arm + (-arm / link).real.clip(0, 1) * link).min() - radius


@pytest.mark.parametrize("links", ["springs", "fixed"])
def test_the_radius_holds_for_a_hundred_turns(links):
    system = chain(rate=2, count=48, links=links)
    radii = np.abs([places(state) for state in states(system, 50)])
    assert np.abs(radii - 1).max() < 2e-4


def test_without_spin_the_ring_shrinks_to_a_point():
    assert np.abs(places(final(chain(rate=0.5, spin=0), 0.5))).max() < 1e-4


@pytest.mark.parametrize("mode", [1, 2, 7, 20])
def test_the_frequency_of_a_mode(mode):
    system = chain(count=40, spin=0)
    shape = np.cos(2 * math.pi * mode * np.arange(40) / 40)
    start = {**system.begin(1, None), "position": np.stack([shape, 0 * shape], axis=1)}
    swing = [state["position"][0, 0] for state in states(system, 4, start)]
    root = 2 * math.pi * system.rate / (2 * math.sin(math.pi / 40))
    frequency = 2 * root * math.sin(math.pi * mode / 40)
    assert swing == pytest.approx(np.cos(frequency * np.arange(1, 481) / RATE), abs=1e-3)


@pytest.mark.parametrize("links", ["springs", "fixed"])
def test_momentum_changes_by_exactly_the_poke(links):
    system = chain(links=links, damping=50, pokes=[{"at": [1, 0], "strength": 0.07, "slant": 30}])
    measures = system.measure(final(system, 1))
    momentum = complex(measures["momentum_x"], measures["momentum_y"])
    assert momentum == pytest.approx(0.07 * np.exp(1j * math.radians(210)), abs=1e-12)


def test_a_free_ring_keeps_its_energy_and_angular_momentum():
    system = chain(pokes=[[1, 0]])
    first, *_, last = map(system.measure, states(system, 8))
    assert last["energy"] == pytest.approx(first["energy"], rel=1e-5)
    assert last["angular_momentum"] == pytest.approx(first["angular_momentum"], rel=1e-11)


def test_the_dent_stands_while_the_runner_goes_at_twice_the_spin():
    system = chain(count=360, pokes=[{"at": [1, 0], "strength": 0.002, "width": 3}])
    for step, state in enumerate(states(system, 3), start=1):
        if step % 60 == 0:
            turned = 2 * math.pi * system.rate * step / RATE
            ring = np.exp(1j * (2 * math.pi * np.arange(360) / 360 + turned))
            slope = np.gradient((places(state) - ring).real)
            dent, runner = ring[slope.argmin()], ring[slope.argmax()]
            assert abs(np.angle(dent)) < 0.03
            assert abs(np.angle(runner / np.exp(2j * turned))) < 0.03


def test_opposite_pokes_leave_a_centered_oval_that_turns():
    system = chain(pokes=[{"at": [1, 0], "copies": 2, "width": 25, "strength": 0.06}])
    rings = np.array([places(state) for state in states(system, 1.5)])
    assert np.abs(rings.mean(axis=1)).max() < 1e-12
    early, late = (rings[[60, -1]] ** 2).mean(axis=1)  # Its angle is twice the long axis's.
    assert min(abs(early), abs(late)) > 0.05
    assert np.angle(late / early) > 0.3


def test_a_puff_along_the_chain_speeds_it_up():
    still, blown = chain(), chain(puffs=[{"at": [0, -1], "push": [1, 0], "duration": 0.5}])
    before, after = (each.measure(final(each, 0.6)) for each in (still, blown))
    assert after["angular_momentum"] > before["angular_momentum"] + 0.01


@pytest.mark.parametrize(
    ("links", "count", "radius", "seconds"),
    [
        ("springs", 120, 0.1, 1.0),
        ("springs", 12, 0.01, 0.01),  # Far smaller than a link, and across the ring in a step.
        ("fixed", 60, 0.1, 0.1),
        ("fixed", 12, 0.02, 0.05),
    ],
)
@pytest.mark.parametrize(("start", "inside"), [(0.0, 1), (1.5, 0)])
def test_no_link_crosses_a_finger(links, count, radius, seconds, start, inside):
    path = [[0, start, 0.1], [0.3, start, 0.1], [0.3 + seconds, -3, 0], [0.3 + 2 * seconds, 2, 1]]
    fingers = [{"path": path, "radius": radius}]
    system = chain(links=links, count=count, friction=0.3, fingers=fingers)
    gaps = []
    for state in states(system, 0.6 + 2 * seconds):
        assert winding(system, state) == inside
        gaps.append(clearance(system, state))
    assert -0.1 * radius < min(gaps) < 0.05


def test_a_finger_may_come_down_on_the_chain_itself():
    system = chain(fingers=[[[0, 1, 0]]])
    assert len({winding(system, state) for state in states(system, 1)}) == 1


def test_friction_is_coulombs():
    """Springs hug a finger with the force w^2 r - v^2 / r, and so slow at `friction` times that."""
    system = chain(
        count=240, spin=0.5, friction=0.2, fingers=[{"path": [[0, 0, 0]], "radius": 0.9}]
    )
    speeds = [np.hypot(*state["velocity"].T).mean() for state in states(system, 2)]
    middle = speeds[-31]
    pressing = (2 * math.pi * system.rate) ** 2 * 0.9 - middle**2 / 0.9
    assert (speeds[-61] - speeds[-1]) / 0.5 == pytest.approx(0.2 * pressing, rel=0.02)


def test_fixed_links_keep_their_length_and_wrap_a_rough_finger():
    rough = irongall.load("tangle")._recipe.sim
    run = list(states(rough, 8))
    lengths = np.array([np.hypot(*rough.export(state)["link"].T) for state in run])
    assert np.abs(lengths / rough.extent().spacing - 1).max() < 2e-3
    assert {winding(rough, state) for state in run} == {1}
    assert rough.measure(run[-1])["wrap"] > 4
    # Going along the chain, it circles the finger one way for turns on end, and then back.
    assert np.ptp(np.unwrap(np.angle(places(run[-1])))) > 2 * 2 * math.pi
    energies = [rough.measure(state)["energy"] for state in run[3 * RATE :: 12]]
    assert max(np.diff(energies)) < 1e-3  # A finger at rest does no work.

    smooth = irongall.load("tangle", overrides={"sim.friction": 0})._recipe.sim
    assert smooth.measure(final(smooth, 8))["wrap"] < 1


def test_fingers_that_would_break_the_chain_say_so():
    fingers = [[[0, 0.3 * side, 0], [1, 4 * side, 0]] for side in (1, -1)]
    with pytest.raises(irongall.WorkError, match="pulled taut"):
        final(chain(links="fixed", count=24, fingers=fingers), 1)


@pytest.mark.parametrize(
    "finger", [{"path": []}, {"path": [[1, 0, 0], [1, 1, 0]]}, {"path": [[2, 0, 0]], "lift": 1}]
)
def test_an_impossible_finger_is_refused(finger):
    with pytest.raises(irongall.InputError, match=r"sim\.fingers\[0\]"):
        chain(fingers=[finger])


def test_a_pointer_gives_the_same_live_as_offline_and_replays_nothing():
    first = [(0.5, 1.4, 0.0), (0.51, 1.3, 0.0), (0.53, 1.1, 0.1), (1.2, 0.6, 0.1), (1.4, 0.5, 0.3)]
    version = DraftVersion.of(read_file(write('sim = { kind = "chain", count = 120 }')))
    run = Run(version.recipe.sim, 1, None, budget_bytes=1 << 24)

    def edited(before, edits, time):
        run.state(int(time * RATE) + 1)
        after = before.with_values(edits.items())
        assert run.change(after.recipe.sim, 1) >= time * RATE - 2
        return after

    version = edited(version, version.recipe.sim.clicked(Touch(0.3, 0.0, 1.0)), 0.3)
    for drag in (first, [(1.8, 0.0, 0.0), (2.0, -1.2, 0.0)]):
        before, touches = version, [Touch(*each) for each in drag]
        for count, touch in enumerate(touches, start=1):
            edits = before.recipe.sim.dragged(touches[:count], is_over=count == len(touches))
            version = edited(before, edits, touch.time)

    system = version.recipe.sim
    assert (len(system.pokes), len(system.fingers)) == (2, 2)
    assert system.ends_at() == pytest.approx(2.08)
    assert state_hash(run.state(300)) == state_hash(final(system, 2.5))
    assert not system.export(run.state(300))["fingers"][:, 2].any()
    assert system.shares_steps_with(chain(**system.table() | {"drag": 1})) == -1
