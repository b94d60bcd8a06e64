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


@pytest.mark.parametrize("style", ["tendrils", "trails", "exposure"])
def test_a_layer_that_draws_the_past_refuses_a_changing_count(style):
    def begin(_, seed, workers):
        return dict.fromkeys(("position", "moment"), plugin.directions(seed, "place", 3000))

    def advance(_, state, step, workers):
        return {name: each[300:] for name, each in state.items()}

    exports = dict.fromkeys(("position", "moment"), plugin.stepwise)
    art = register(begin=begin, advance=advance, exports=exports)
    art.frame(0.5, (32, 32))
    with pytest.raises(irongall.WorkError, match="it began with 3000 particles"):
        art.changed(style=style).frame(0.5, (32, 32))


def with_arrays(**arrays):
    state = {"position": plugin.directions(1, "place", 4), **arrays}
    return register(begin=lambda *_: state, exports=dict.fromkeys(state, plugin.stepwise))


def test_a_position_of_another_shape_never_reaches_a_kernel():
    with pytest.raises(irongall.WorkError, match=r"must have the shape \(4, 2\), and not \(4, 3\)"):
        with_arrays(position=np.zeros((4, 3))).frame(0, (32, 32))


def test_an_index_out_of_range_never_reaches_a_kernel():
    art = with_arrays(parent=np.array([-1, 0, 1, 10**8]), electrodes=np.zeros((0, 4)))
    with pytest.raises(irongall.WorkError, match=r"parent must be from .* to 3"):
        art.changed(style="wires").frame(0, (32, 32))


@pytest.mark.parametrize("species", [[True, False, True, True], [-1, 0, 1, 300]])
def test_species_are_whatever_can_index_a_palette(species):
    art = with_arrays(species=np.array(species))
    assert art.changed({"style.layers.dots.color_by": "species"}).frame(0, (99, 99)).min() < 150


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"extent": lambda _: (2, 2)}, r"the extent of this system is \(2, 2\)"),
        ({"extent": lambda _: plugin.Extent(0, 0, 0)}, "each of those above 0"),
        ({"exports": ["position"]}, "Mine.exports will not do"),
        ({"steps_per_second": 0}, "steps_per_second = 60"),
    ],
)
def test_a_slip_in_a_declaration_is_named(members, words):
    with pytest.raises(irongall.InputError, match=words):
        register(**members)


def test_whole_snapshots_count_against_what_a_layer_may_remember():
    members = {"memory": lambda _: plugin.Memory(2000, 20_000), "draw": lambda *_: []}
    irongall.register("hoard", type("Hoard", (plugin.Layer,), members))
    with pytest.raises(irongall.InputError, match="this would remember 915 MiB"):
        register(drawing="hoard").frame(0, (32, 32))
