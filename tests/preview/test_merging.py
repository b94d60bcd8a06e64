"""The page's unsaved changes and an editor's saved ones, merged."""

import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import write
from irongall.preview.recipe_file import RecipeFile
from irongall.recipe.editing.merging import Merge, Sides


def merge(*texts):
    return Merge(Sides(*map(tomllib.loads, texts)))


@pytest.mark.parametrize(
    ("key", "mine", "base", "theirs", "expected"),
    [
        ("sim.magnets", "[{}, {}, {}, {}]", "3", "4", "[{}, {}, {}, {}, {}]"),
        ("sim.magnets", "[{}, {a = 1}, {}, {}]", "3", "{1.b = 2}", "[{}, {b = 2, a = 1}, {}, {}]"),
        ("sim.magnets", "[{a = 2}, {}]", "{a = 1}", "{a = 1, b = 1}", "[{a = 2, b = 1}, {}]"),
        ("plate.notes", '[{text = "a", time = 1}]', '"a"', '["b"]', '[{text = "b", time = 1}]'),
        ("plate.notes", '["a", "x"]', '["a"]', '["y", "a", "x"]', '["y", "a", "x"]'),
        ("plate", "{title = 'a'}", "true", "{margin = 0}", "{title = 'a', margin = 0}"),
        ("style", "{use = ['a', 'b']}", "'a'", "['a', 'c']", "{use = ['a', 'c', 'b']}"),
    ],
)
def test_short_forms_merge_as_what_they_stand_for(key, mine, base, theirs, expected):
    def recipe(value):
        return f'sim.kind = "pendulum"\n{key} = {value}'

    found = merge(*map(recipe, (mine, base, theirs)))
    assert (found.table, found.conflicts) == (tomllib.loads(recipe(expected)), [])


@pytest.mark.parametrize(
    ("mine", "theirs", "key"),
    [
        ('plate.notes = ["One."]', 'plate.notes = ["One.", "Two!"]', ("plate", "notes", 1)),
        ("", 'plate.notes = ["One."]', ("plate",)),
    ],
)
def test_what_one_side_removes_and_the_other_changes_is_a_conflict(mine, theirs, key):
    found = merge(mine, 'plate.notes = ["One.", "Two."]', theirs)
    assert (found.table, found.conflicts) == (tomllib.loads(theirs), [key])


NOTES = ["Iron lies still.", "A magnet passes by.", "Chains grow.", "The field fades!", "Rust?"]
CHANGES = st.tuples(st.sampled_from(["mine", "theirs"]), st.sampled_from(["", "edit", "remove"]))


@given(st.lists(CHANGES, min_size=5, max_size=5), st.booleans(), st.booleans())
def test_changes_to_different_members_are_all_kept(changes, i_add, they_add):
    def notes(*sides):
        verbs = (verb if side in sides else "" for side, verb in changes)
        return [note + "+" * bool(v) for note, v in zip(NOTES, verbs, strict=True) if v != "remove"]

    mine, theirs = notes("mine") + ["1234"] * i_add, notes("theirs") + ["5678"] * they_add
    found = Merge(Sides(*({"plate": {"notes": each}} for each in (mine, NOTES, theirs))))
    expected = notes("mine", "theirs") + ["5678"] * they_add + ["1234"] * i_add
    assert sorted(found.table["plate"]["notes"]) == sorted(expected)
    assert not found.conflicts


def test_an_order_of_a_styles_layers_survives_the_files_tuning(caplog):
    text = '[sim]\nkind = "pendulum"\n[style]\nuse = ["pendulum"]\n'
    file = RecipeFile(str(write(text)))
    file.draft.become(file.draft.now.with_layers(["path", "basin"]))
    write(f"{text}layers.basin.samples = 2\nlayers.path.width = 3\nlayers.arrows = {{}}\n")
    file.refresh()
    layers = file.draft.now.recipe.style.layers
    assert (list(layers), layers["path"].width, caplog.text) == (["path", "basin", "arrows"], 3, "")


def test_an_overruled_theme_takes_nothing_of_the_files_with_it(caplog):
    text = '[sim]\nkind = "chain"\n[style]\nuse = ["beads", "white"]\npaper.color = "#eeeeff"\n'
    file = RecipeFile(str(write(text)))
    file.draft.become(file.draft.now.with_style("nocturne"))
    write(text.replace("white", "risograph"))
    file.refresh()
    assert "overrules" in caplog.text
    assert not file.draft.is_changed
    file.draft.undo()
    assert file.draft.now.recipe.style.paper.color == "#0d0f16"
