"""A second revision beside the first, for a system and for a layer."""

import json
from typing import ClassVar

import jsonschema
import numpy as np
import pytest

import irongall
from helpers import resolved, write
from irongall import plugin
from irongall.jobs.simulating import plan_of
from irongall.layers import LAYERS
from irongall.preview.controls import describe
from irongall.preview.recipe_file import RecipeFile
from irongall.recipe.tables.declarations import tables
from irongall.sims import SYSTEMS
from irongall.timeline.timeline import Timeline


class Drift(plugin.System):
    """One point that moves to the right."""

    steps_per_second: ClassVar = 10
    drawing: ClassVar = "dash"
    exports: ClassVar = {"position": plugin.linearly}

    speed: float = plugin.setting(0.01, "How far it goes in a step.")

    def check(self):
        """A plugin's own check, which calls no other."""

    def extent(self):
        return plugin.Extent(2, 2, 1)

    def begin(self, seed, workers):
        return {"position": np.zeros((1, 2))}

    def advance(self, state, step, workers):
        return {"position": state["position"] + (self.speed, 0)}


class RisingDrift(Drift, revision=2):
    speed: float = plugin.setting(0.02, "How far it goes in a step.")
    rise: float = plugin.setting(0.03, "How far it climbs.")

    def advance(self, state, step, workers):
        return {"position": state["position"] + (self.speed, self.rise)}


class Dash(plugin.Layer):
    """A line from the corner of the page to the point."""

    needs: ClassVar = ("position",)
    memory_settings: ClassVar = ()
    weight: ClassVar = 0.05

    def memory(self):
        return plugin.Memory(0.5, 5)

    def remember(self, snapshot, spacing, workers):
        return self.weight

    def draw(self, scene):
        ends = np.vstack([[0, 0], scene.view.points(scene.snapshot["position"])])
        return [plugin.strokes([0, 2], ends, scene.past[0].note, 1.0)]


class HeavyDash(Dash, revision=2):
    weight: ClassVar = 0.2


@pytest.fixture
def recipe(monkeypatch):
    monkeypatch.setitem(SYSTEMS, "drift", Drift)
    monkeypatch.setitem(LAYERS, "dash", Dash)
    return write('[sim]\nkind = "drift"\n[poster]\nat = 1\nsize = "60x60"\n')


def inked(art):
    return (art.frame(size=(60, 60))[..., 0] < 100).sum()


def test_a_recipe_that_names_no_revision_means_the_first(recipe):
    table = resolved(recipe)
    assert table["sim"] == {"kind": "drift", "revision": 1, "speed": 0.01}
    assert table["style"]["layers"]["dash"]["revision"] == 1
    assert irongall.load(recipe).snapshot()["position"][0] == pytest.approx([0.1, 0])


def test_a_revision_has_its_own_law_keys_and_defaults(recipe):
    second = irongall.load(recipe, overrides={"sim.revision": 2})
    assert second.snapshot()["position"][0] == pytest.approx([0.2, 0.3])
    with pytest.raises(irongall.InputError, match=r'belongs in .* "drift" and revision = 2'):
        irongall.load(recipe, overrides={"sim.rise": 0.1})


def test_a_layers_revision_draws_its_own_way(recipe):
    heavy = irongall.load(recipe, overrides={"style.layers.dash.revision": 2})
    assert inked(heavy) > 3 * inked(irongall.load(recipe)) > 0


@pytest.mark.parametrize("revision", [1, 2])
def test_an_output_keeps_its_revisions(recipe, cli, revision):
    asked = {"sim.revision": revision, "style.layers.dash.revision": revision}
    path = irongall.load(recipe, overrides=asked).poster("a.png")
    assert resolved(path) == resolved(recipe, overrides=asked)
    assert "byte for byte" in cli("verify", path).out


@pytest.mark.parametrize("key", ["sim.revision", "style.layers.dash.revision"])
def test_a_revision_from_the_future_is_refused_whatever_check_does(recipe, key):
    with pytest.raises(irongall.InputError, match=rf"{key}: .* up to revision 2. Upgrade"):
        irongall.load(recipe, overrides={key: 3, key.replace("revision", "new_key"): 1})


def test_revisions_share_no_steps_and_no_memory(recipe, workers):
    def plan(**changes):
        return plan_of(irongall.load(recipe, overrides=changes)._recipe)

    timeline = Timeline(plan(), workers, 1 << 20)
    timeline.moment(1)
    timeline.revise(plan(**{"style.layers.dash.revision": 2}))
    assert {each.note for each in timeline.moment(1).pasts["style", "layers", "dash"]} == {0.2}
    timeline.revise(plan(sim={"revision": 2, "speed": 0.01}))
    assert timeline.moment(1).snapshot["position"][0, 1] == pytest.approx(0.3)


def test_the_schema_the_manual_and_the_preview_know_each_revision(recipe, cli):
    validator = jsonschema.Draft7Validator(json.loads(cli("schema").out))
    assert validator.is_valid({"sim": {"kind": "drift", "revision": 2, "rise": 0.1}})
    assert not validator.is_valid({"sim": {"kind": "drift", "rise": 0.1}})
    assert dict(tables())["[style.layers.dash] with revision = 2"] is HeavyDash
    physics = describe(RecipeFile(str(recipe)).draft)[0]["members"]
    assert (physics[1]["id"], physics[1]["options"]) == ("sim.revision", [1, 2])


def test_new_starts_at_the_latest_revisions_but_never_alters_a_stored_artwork(cli, monkeypatch):
    for first in (SYSTEMS["dipoles"], LAYERS["tendrils"]):
        monkeypatch.setattr(first, "revisions", dict(first.revisions))
        latest = max(first.revisions) + 1
        type("Better", (first,), {"__module__": __name__}, revision=latest)
    assert "style.layers.tendrils.revision is" in cli("new fresh --from whorls").err
    fresh = resolved("fresh.toml")
    assert fresh["sim"]["revision"] == max(SYSTEMS["dipoles"].revisions) > 1
    assert fresh["style"]["layers"]["tendrils"]["revision"] == latest
    assert resolved("whorls")["sim"]["revision"] == 1

    cli("new copy --from", write('[sim]\nkind = "dipoles"\n', "old.toml"))
    assert resolved("copy.toml") == resolved("old.toml")


def test_a_revision_must_follow_the_last():
    with pytest.raises(TypeError, match="earlier revision"):
        type("Skipping", (Dash,), {"__module__": __name__}, revision=4)
    with pytest.raises(TypeError, match="earlier revision"):
        type("WithNoFirst", (plugin.Layer,), {"__module__": __name__}, revision=2)
    with pytest.raises(TypeError, match="already"):
        type("Usurping", (Dash,), {"__module__": __name__}, revision=2)
