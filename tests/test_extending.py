"""Other programs' ways in: plugins, notebooks, editors and shells."""

import io
import json
import re
import tomllib
from typing import ClassVar

import jsonschema
import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import ROOT, python, resolved, write
from irongall.plugin import Extent, System, linearly, setting
from irongall.preview.controls import describe
from irongall.preview.recipe_file import RecipeFile
from irongall.recipe.loading.library import bundled
from irongall.sims import SYSTEMS

CONTROLS = """
from irongall.preview.controls import describe
from irongall.preview.recipe_file import RecipeFile
draft = RecipeFile("a.toml").draft
draft.become(draft.now.with_values([(("style", "layers", "thread", "width"), 2.0)]))
print(describe(draft))
"""


def test_the_manuals_plugin_works_in_every_command():
    manual = (ROOT / "docs" / "python.md").read_text()
    write(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[-1], "irongall_rings.py")
    groups = tomllib.loads(re.findall(r"```ini\n(.*?)```", manual, re.DOTALL)[0])["project"][
        "entry-points"
    ]
    groups["irongall.layers"]["text"] = groups["irongall.layers"]["thread"]
    groups["irongall.layers"]["dots"] = groups["irongall.layers"]["thread"]
    groups["irongall.layers"]["broken"] = "no_such_module:Layer"
    entries = (
        f"[{group}]\n" + "".join(f"{n} = {v}\n" for n, v in each.items())
        for group, each in groups.items()
    )
    write("".join(entries), "irongall_rings-1.dist-info/entry_points.txt")
    write("Name: irongall-rings\nVersion: 1\n", "irongall_rings-1.dist-info/METADATA")
    write(
        'sim.kind = "rings"\nvideo = { size = "64x64", duration = 0.2 }\n'
        'poster = { at = 1, size = "200x200" }',
        "a.toml",
    )
    commands = [
        "list",
        "poster a.toml -o a.png",
        "verify a.png",
        "render a.toml",
        "data a.toml",
        "explore a.toml --seeds 1..2",
        "schema",
    ]
    script = f"from irongall.cli import irongall\nfor each in {commands}:\n"
    script += "    irongall.main(each.split(), standalone_mode=False)"
    done = python("-c", script + CONTROLS)
    assert done.returncode == 0, done.stderr
    for words in (
        "Beads on rings",
        "byte for byte",
        "state_hash",
        "sim.shear",
        "thread.width",
        '"const": "rings"',
    ):
        assert words in done.stdout
    assert done.stderr.count("that name is taken") == 1  # "text" came after plugins did.
    assert "no_such_module:Layer is passed over" in done.stderr
    assert Image.open("a.png").convert("L").getextrema()[0] < 200


def test_an_artwork_shows_itself_in_a_notebook(small):
    assert Image.open(io.BytesIO(irongall.load(small)._repr_png_())).size == (720, 540)


@pytest.fixture
def validator(cli):
    schema = json.loads(cli("schema").out)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_schema_takes_every_bundled_recipe(validator):
    for name, path in bundled("recipes").items():
        validator.validate(tomllib.loads(path.read_text()))
        validator.validate(resolved(name))


@pytest.mark.parametrize(
    "slip", ["count = 0", "cuont = 5", 'start = "disk"', 'drag = "much"', "friction = 1"]
)
def test_the_schema_finds_slips(validator, slip):
    assert not validator.is_valid(tomllib.loads(f'[sim]\nkind = "dipoles"\n{slip}'))


def test_completion(cli):
    assert "_IRONGALL_COMPLETE" in cli("completion zsh").out
    asking = {
        "_IRONGALL_COMPLETE": "bash_complete",
        "COMP_WORDS": "irongall poster lod",
        "COMP_CWORD": "2",
    }
    assert python("-m", "irongall", **asking).stdout == "plain,lodestone\n"


class Bare(System):
    """The least that a system can be: no measures, and nothing for a camera to follow."""

    steps_per_second: ClassVar = 10
    drawing: ClassVar = "exposure"
    exports: ClassVar = {"place": linearly}

    image: float = setting(1.0, "The dipoles have a key of this name, which names a file.")
    mask: float = setting(1.0, "And a hidden one of this, which the other displaces.")

    def extent(self):
        return Extent(2, 2, 1)

    def begin(self, seed, workers):
        return {"place": np.zeros((1, 2))}

    def advance(self, state, step, workers):
        return state


@pytest.fixture
def bare(monkeypatch):
    monkeypatch.setitem(SYSTEMS, "bare", Bare)
    return write('[sim]\nkind = "bare"\nmask = 2')


def test_a_systems_keys_are_its_own(bare):
    assert resolved(bare, overrides={"sim.image": 3})["sim"]["mask"] == 2
    physics = describe(RecipeFile(str(bare)).draft)[0]
    assert [control["name"] for control in physics["members"]] == ["kind", "image", "mask"]


def test_what_a_system_lacks_is_refused(bare):
    with pytest.raises(irongall.InputError, match="nothing to follow"):
        irongall.load(bare, overrides={"camera.follow": True}).frame(0, (32, 32))
    with pytest.raises(irongall.InputError, match="no measures to chart"):
        irongall.load(bare, overrides={"style.layers.chart": {}}).frame(0, (32, 32))
    with pytest.raises(irongall.InputError, match="no measures to chart"):
        irongall.load(bare).sweep("sim.mask", [1, 2], save="chart.png")


class Charged(Bare):
    exports: ClassVar = {"field": linearly}

    def begin(self, seed, workers):
        return {"field": np.ones((1, 2))}


def test_an_array_does_not_pass_for_a_sampler_of_the_same_name(bare, monkeypatch):
    monkeypatch.setitem(SYSTEMS, "bare", Charged)
    with pytest.raises(irongall.InputError, match="field_lines cannot draw bare"):
        irongall.load(bare, style="field-lines")


def test_an_exposure_draws_a_plugins_own_array(bare):
    art = irongall.load(bare, overrides={"style.layers.exposure.width": 50})
    dark = np.argwhere(art.frame(1, (101, 101))[..., 0] < 100)
    assert dark.mean(axis=0) == pytest.approx([50, 50])
