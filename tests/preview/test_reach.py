"""Every table, key and choice that a recipe can have is reached through the page's controls."""

from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest

import freezing
from irongall.core.errors import InputError
from irongall.core.settings import IS_HIDDEN
from irongall.layers.layer import Layer
from irongall.preview.controls import describe
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import built_at, differences, lookup
from irongall.recipe.editing.writing import inline
from irongall.recipe.loading.library import bundled
from irongall.recipe.loading.sources import Source, read_file
from irongall.recipe.tables.declarations import tables
from irongall.sims import SYSTEMS


@pytest.fixture
def page(actions):
    return actions('sim.kind = "chain"')


def everything(controls):
    for control in controls:
        yield control
        yield from everything(control.get("members", ()))


def controls_of(page):
    return {each["key"]: each for each in everything(describe(page.file.draft))}


def unfold(page, key, seen):
    """Use each menu and button in a group that brings up another table, and note what has one."""
    controls, draft = controls_of(page), page.file.draft
    group, before = controls[key], draft.now
    if group.get("switch") is False:
        page.switch(key, True)
        controls = controls_of(page)
    if group.get("adds"):
        page.add(key)
    if group.get("kinds"):
        for kind in group["kinds"]:
            page.add_layer(kind)
    kinds = controls.get((*key, "kind"), {}).get("options", [None]) if key != ("sim",) else [0]
    revisions = controls.get((*key, "revision"), {}).get("options", [None])
    for kind, revision in product(kinds, revisions):
        if kind:
            page.set((*key, "kind"), kind)
        if revision:
            page.set((*key, "revision"), revision)
        members = controls_of(page)[key]["members"]
        section = type(built_at(draft.now.recipe, key))
        is_new = section not in seen or section in (tuple, dict)
        seen.setdefault(section, set()).update(each["name"] for each in members)
        for member in members if is_new else ():
            if "members" in member:
                unfold(page, member["key"], seen)
    draft.become(before)


def test_every_declared_key_has_a_control(page):
    seen = {}
    page.add(("maps",))
    for kind in SYSTEMS:
        page.set(("sim", "kind"), kind)
        for group in describe(page.file.draft):
            unfold(page, group["key"], seen)
    for parts in ("figures", "shots"):
        before = page.file.draft.now
        for _ in range(2):
            page._add(parts, "chain")
        for focus in ((), (parts, 1)):
            group = describe(page.file.draft, focus)[0]
            section = type(built_at(page.file.draft.now.recipe, group["key"]))
            seen.setdefault(section, set()).update(each["name"] for each in group["members"])
        page.file.draft.become(before)
    for heading, section in tables():
        fields = section.model_fields.items()
        wanted = {name for name, f in fields if f.description and IS_HIDDEN not in f.metadata}
        wanted -= {"kind", "revision", "painter", "maps"}  # These are in other places.
        if section in Layer.mappable.values():
            continue  # It is typed in place of a value, as keyframes are.
        if heading == "[style]":
            wanted.remove("medium")  # A group of its own, whose tables are among these.
        assert wanted <= seen.get(section, set()), heading


def shape(page, control, wanted):
    """Give a group the members that are wanted."""
    key, have = control["key"], [each["name"] for each in control["members"]]
    if control.get("switch") not in (None, wanted is not None):
        page.switch(key, wanted is not None)
    elif key == ("maps",):
        pass  # They come first, since other keys name them.
    elif control.get("adds") and wanted is not None and len(have) != len(wanted):
        page.add(key) if len(have) < len(wanted) else page.remove((*key, have[-1]))
    elif "kinds" in control and have != list(wanted):
        for name in wanted.keys() - have:
            page.add_layer(wanted[name]["kind"])
        page.layers(list(wanted))


def copy_by_hand(page, target):
    """Work the controls, from top to bottom and again, until they all hold a recipe's values."""
    wanted, layers = target.recipe.table(), {}
    for layer in wanted["style"]["layers"].values():  # Under the names that the page gives.
        count = 1 + sum(each["kind"] == layer["kind"] for each in layers.values())
        layers[layer["kind"] + f"_{count}" * (count > 1)] = layer
    wanted["style"]["layers"] = layers
    for name in wanted.get("maps", {}).keys() - page.file.draft.now.recipe.maps.keys():
        page.set(("maps", name), {"gradient": "linear"})
    page.set(("sim", "kind"), wanted["sim"]["kind"])
    page.type(("seed",), str(wanted["seed"]))
    for _ in range(8):
        for key, control in controls_of(page).items():
            value, table = lookup(wanted, key), page.file.draft.now.recipe.table
            if key[-1] in ("word", "image", "svg"):  # A resolved recipe has only what these give.
                value = lookup(target.stack.table, key)
                value = (
                    str(target.source.folder / value)
                    if key == ("sim", "image") and value
                    else value
                )
            with suppress(InputError):
                if "members" in control:
                    if all(lookup(each, key[:-1]) is not None for each in (wanted, table())):
                        shape(page, control, value)
                elif value != control["value"] and value != lookup(table(), key):
                    page.type(key, "" if value is None else inline(value))
        if page.file.draft.now.recipe.table() == wanted:
            break
    assert dict(differences(page.file.draft.now.recipe.table(), wanted)) == {}


@pytest.mark.parametrize("name", bundled("recipes"))
def test_a_bundled_recipe_or_its_first_part_can_be_made_from_nothing(page, name):
    whole = DraftVersion.of(read_file(bundled("recipes")[name]))
    if not (whole.recipe.parts or whole.recipe.traits):
        copy_by_hand(page, whole)
    elif whole.recipe.traits:  # One artwork of the series, that is.
        table = {key: each for key, each in whole.recipe.table().items() if key != "traits"}
        copy_by_hand(page, DraftVersion.of(Source("", table, Path())))
    else:  # Its first part, as a recipe by itself.
        part = next(iter(whole.recipe.parts.values()))
        copy_by_hand(page, DraftVersion.of(Source("", part.table(), Path())))


def test_every_choice_of_physics_can_be_made_from_any_other(page):
    every = [freezing.tables_of(name) for name in freezing.MODES]
    maps = {}
    for wanted in every:
        maps = wanted["maps"] | maps
        copy_by_hand(page, DraftVersion.of(Source("", wanted | {"maps": maps}, Path())))
