"""Users' systems: what is said of their slips, and the check of their promises."""

import numpy as np
import pytest

import irongall
from irongall import plugin


def register(**members):
    usual = {
        "steps_per_second": 10,
        "exports": {"position": plugin.linearly},
        "extent": lambda _: plugin.Extent(2, 2, 0.1),
        "begin": lambda _, seed, workers: {"position": plugin.directions(seed, "place", 3000)},
        "advance": lambda _, state, step, workers: {"position": 0.99 * state["position"]},
    }
    namespace = {"__module__": "__main__", **usual, **members}
    irongall.register("mine", type("Mine", (plugin.System,), namespace))
    return irongall.load({"sim.kind": "mine"})


def giving(change):
    return {"advance": lambda _, state, step, workers: change(state["position"], step, workers)}


def test_a_sound_system_keeps_every_promise():
    register()
    assert len(irongall.check("mine")) == 6


def with_hidden_state():
    latest = {}

    def advance(_, state, step, workers):
        latest["speed"] = 1.0 if step == 0 else 0.9 * latest["speed"]
        return {"position": state["position"] * latest["speed"]}

    return {"advance": advance}


@pytest.mark.parametrize(
    ("members", "words"),
    [
        (giving(lambda p, *_: {"position": p * np.random.default_rng().random()}), "a second run"),
        (with_hidden_state(), "a run that goes back"),
        (giving(lambda p, _, workers: {"position": p / workers.threads}), "any number of threads"),
        (giving(lambda p, *_: {"position": np.sin(np.exp(5 * p))}), "a plainer CPU"),
    ],
)
def test_a_broken_promise_is_found(members, words):
    register(**members)
    with pytest.raises(irongall.WorkError, match=words):
        irongall.check("mine")


def test_a_layer_whose_tone_follows_the_size_is_found():
    def draw(_, scene):
        return plugin.dots([[0.5, 0.5]], 1000 * scene.tolerance)

    irongall.register(
        "blot", type("Blot", (plugin.Layer,), {"draw": draw, "__module__": "__main__"})
    )
    with pytest.raises(irongall.WorkError, match="the tone of a small one"):
        irongall.check(register(drawing="blot"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda p, *_: None, "advance method of mine must return a dict of numpy arrays"),
        (lambda p, *_: {"position": p.tolist()}, "Wrap it in np.array"),
        (lambda p, *_: {"place": p}, "has no position, which it exports"),
        (lambda p, *_: {"position": p * np.nan}, "cannot draw .* but it holds nan"),
        (lambda p, *_: {"position": p.reshape(-1, 3)}, r"must have the shape \(2000, 2\)"),
        (lambda p, *_: {"position": p[1:]}, "blend it with plugin.stepwise"),
    ],
)
def test_a_bad_state_is_named(change, words):
    with pytest.raises(irongall.WorkError, match=words):
        register(**giving(change)).frame(0.05, (32, 32))


def test_arrays_of_unequal_lengths_never_reach_a_kernel():
    def begin(_, seed, workers):
        return dict.fromkeys(names, np.zeros((900, 2))) | {"moment": np.ones((3, 2))}

    names = "position", "velocity", "moment"
    art = register(begin=begin, exports=dict.fromkeys(names, plugin.linearly))
    with pytest.raises(irongall.WorkError, match=r"moment must have the shape \(900, 2\)"):
        art.changed(style="segments").frame(0, (32, 32))
