"""Controls, edits and saving, for every bundled recipe."""

import codecs
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irongall
from helpers import resolved, write
from irongall.core.errors import InputError
from irongall.preview.actions import Actions
from irongall.preview.controls import describe
from irongall.preview.handwork import to_keep
from irongall.preview.launch import apply_options
from irongall.preview.player import Player
from irongall.preview.recipe_file import RecipeFile
from irongall.recipe.editing.changes import REMOVED
from irongall.recipe.loading.library import bundled
from irongall.recipe.loading.sources import from_assignment, from_option
from irongall.recipe.text import parse_value

LAYOUTS = [
    'sim.kind = "pendulum"  # dotted\nstyle = "ink"\nsim.bobs = [[1, 2]]\nsim.magnets = 4',
    'sim = { kind = "filings" }  # inline\n[plate]\nnotes = ["a", { text = "b", time = 1 }]\n',
    '[style.layers.tendrils]\nFine-Colour = "ink"\n[sim]\nkind = "dipoles"\n[style.paper]\n',
    '[sim]\nkind = "filings"\n[[sim.magnets]]\nat = [0, 1]  # one\n[video]\n[[sim.magnets]]\n',
    '[sim]\nkind = "filings"\nmagnets = [{  # TOML 1.1\n  at = [0.5, 0],\n  angle = 90,\n}]\n',
    'sim = {\n  kind = "chain",\n  count = 9,\n}\n'
    'style = { layers = { beads = {}, "é".kind = "dots" } }',
]
TEXTS = [*LAYOUTS, *(path.read_text() for path in bundled("recipes").values())]


def leaves(controls):
    for control in controls:
        yield from leaves(control["members"]) if "members" in control else [control]


def edit(file, key, value):
    file.draft.become(file.draft.now.with_values([(key, value)]))


def assert_saved_as_shown(file):
    shown = file.draft.now.recipe.table()
    file.save()
    assert repr(irongall.load(file.path)._recipe.table()) == repr(shown)


@pytest.mark.parametrize("name", bundled("recipes"))
def test_every_control_holds_its_value(name):
    draft = RecipeFile(name).draft
    for control in leaves(describe(draft)):
        assert control["help"], control["id"]
        value = control["value"]
        if control["type"] == "number" and value:
            assert control["slider"]["low"] <= value <= control["slider"]["high"], control["id"]
        if control["type"] == "text" and value:  # Typed back, it changes nothing.
            same = draft.now.with_values([(control["key"], parse_value(value))])
            assert same.recipe.table() == draft.now.recipe.table(), control["id"]


@settings(max_examples=120)
@given(st.sampled_from(TEXTS), st.randoms(use_true_random=False))
def test_any_edits_are_saved_as_shown_with_comments(text, chance):
    file = RecipeFile(str(write(text)))
    for _ in range(4):
        control = chance.choice(list(leaves(describe(file.draft))))
        values = {
            "number": lambda c: (int if c["whole"] else float)(c["slider"]["high"]),
            "choice": lambda c: chance.choice(c["options"]),
            "toggle": lambda c: not c["value"],
            "point": lambda c: [0.5, -1.0],
            "color": lambda c: "#123456",
        }
        try:
            if chance.random() < 0.15:
                file.draft.become(file.draft.now.with_style(chance.choice(list(bundled("styles")))))
            edit(file, control["key"], values.get(control["type"], lambda c: REMOVED)(control))
        except InputError:
            continue
    assert_saved_as_shown(file)
    assert set(re.findall(r"(?m)^#.*", text)) <= set(file.path.read_text().splitlines())


def test_a_value_changes_in_its_place():
    text = bundled("recipes")["whorls"].read_text()
    file = RecipeFile(str(write(text)))
    edit(file, ("sim", "clamp"), 3.5)
    edit(file, ("style", "layers", "tendrils", "swell"), 0.7)
    file.save()
    added = "linger = 1.0\nlayers.tendrils.swell = 0.7\n"
    assert file.path.read_text() == text.replace("2.5 ", "3.5 ").replace("linger = 1.0\n", added)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "cp1252"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
def test_saving_keeps_the_encoding_the_mode_and_a_link(mark, encoding):
    text = '# Café\r\n[sim]\r\nkind = "dipoles"\r\ncount = 5\r\n'
    real = write(mark + text.encode(encoding))
    real.chmod(0o640)
    Path("link.toml").symlink_to(real)
    file = RecipeFile("link.toml")
    edit(file, ("sim", "count"), 6)
    file.save()
    assert real.read_bytes() == mark + text.replace("5", "6").encode(encoding)
    assert real.stat().st_mode & 0o777 == 0o640


def test_an_edit_made_meanwhile_wins_until_undo():
    file = RecipeFile(str(write('[sim]\nkind = "dipoles"\ncount = 5\n')))
    edit(file, ("sim", "count"), 6)
    edit(file, ("sim", "drag"), 0.3)
    write('[sim]\nkind = "dipoles"\ncount = 7  # mine\n')
    file.save()
    assert file.path.read_text() == '[sim]\nkind = "dipoles"\ncount = 7  # mine\ndrag = 0.3\n'
    for expected in ((6, 0.3), (6, 0.15), (7, 0.15)):
        file.draft.undo()
        assert (file.draft.now.recipe.sim.count, file.draft.now.recipe.sim.drag) == expected


def test_changing_one_default_layer_keeps_the_others():
    file = RecipeFile(str(write('[sim]\nkind = "pendulum"')))
    edit(file, ("style", "layers", "path", "width"), 2.0)
    assert list(file.draft.now.recipe.style.layers) == ["basin", "magnets", "path"]


def test_moving_a_hand_keeps_its_kind():
    file = RecipeFile(str(write('[sim]\nkind = "filings"')))
    edit(file, ("sim", "magnets", 0, "at"), [0.2, 0.0])
    assert file.draft.now.recipe.sim.magnets[0].kind == "lissajous"


def test_options_become_the_first_changes():
    file = RecipeFile(str(write(bundled("recipes")["basins"].read_text())))
    options = [from_option("--style", "style.use", ["arrows", "nocturne"])]
    apply_options([*options, from_assignment("sim.magnets.1.strength=2")], file)
    file.save()
    assert resolved(file.path) == resolved(
        "basins", style=["arrows", "nocturne"], overrides={"sim.magnets.1.strength": 2}
    )
    assert file.path.read_text().startswith("# Three magnets")


def test_an_output_is_saved_as_a_new_recipe(small):
    file = RecipeFile(str(irongall.load(small).poster("a.png")))
    edit(file, ("sim", "count"), 50)
    with pytest.raises(InputError, match="new name"):
        file.save()
    file.save_as("b")
    assert resolved("b.toml") == resolved(small, overrides={"sim.count": 50})


BOBS = """\
[sim]
kind = "pendulum"

[[sim.bobs]]
at = [1, 1]  # first

[[sim.bobs]]
at = [2, 1]  # second

# About the style.
[style.layers.basin]  # below
[style.layers.path]  # above

[plate]
notes = [
    "a",  # one
    "b",  # two
]
"""


@pytest.mark.parametrize(
    ("key", "value", "kept"),
    [
        (("plate", "notes", 1, "text"), "B", '"B",  # two'),
        (("plate", "notes", 2), {"text": "c"}, '"b",  # two'),
        (("plate", "notes", 0), REMOVED, '"b",  # two'),
        (("sim", "bobs", 1), REMOVED, "[[sim.bobs]]\nat = [1, 1]  # first"),
    ],
)
def test_a_list_keeps_its_comments(key, value, kept):
    file = RecipeFile(str(write(BOBS)))
    edit(file, key, value)
    assert_saved_as_shown(file)
    assert kept in file.path.read_text()
    assert all(comment in file.path.read_text() for comment in re.findall("#.*", BOBS))


def test_changes_follow_what_an_editor_reorders():
    file = RecipeFile(str(write(BOBS)))
    edit(file, ("sim", "bobs", 0, "time"), 3.0)
    swaps = {"[1, 1]": "[2, 1]", "[2, 1]": "[1, 1]", "basin]": "path]", "path]": "basin]"}
    write(
        re.sub("|".join(map(re.escape, swaps)), lambda found: swaps[found[0]], BOBS)
        + "[[sim.bobs]]"
    )
    file.save()
    recipe = resolved(file.path)
    assert [bob["time"] for bob in recipe["sim"]["bobs"]] == [0, 3, 0]
    assert list(recipe["style"]["layers"]) == ["path", "basin"]


def test_a_conflict_costs_only_the_change_that_it_is_with(caplog):
    file = RecipeFile(str(write('[sim]\nkind = "pendulum"')))
    edit(file, ("sim", "friction"), 0.3)
    edit(file, ("seed",), 9)
    write('[sim]\nkind = "filings"')
    file.refresh()
    assert file.draft.now.recipe.seed == 9
    assert "sim.friction" in caplog.text


@pytest.mark.parametrize("text", [BOBS, bundled("recipes")["basins"].read_text()])
def test_layers_can_be_reordered(text):
    file = RecipeFile(str(write(text)))
    file.draft.become(file.draft.now.with_layers(["path", "basin"]))
    assert_saved_as_shown(file)
    assert list(resolved(file.path)["style"]["layers"]) == ["path", "basin"]


def test_a_title_that_cannot_be_set_is_a_fault_of_the_file():
    text = '[sim]\nkind = "dipoles"\n[plate]\ntitle = "Iron"\n'
    file = RecipeFile(str(write(text)))
    edit(file, ("sim", "count"), 6)
    write(text.replace("Iron", "Iron 🧲"))
    file.refresh()
    assert "recipe.toml, line 4: plate.title" in file.fault
    assert file.draft.now.recipe.plate.title == "Iron"
    with pytest.raises(InputError, match="left as it is"):
        file.save()


def test_a_kept_gesture_is_all_in_the_film_and_the_poster():
    hand = {"gesture": [[12, 0, 0], [19, 1, 0]], "handover": "resume"}
    recipe = irongall.load("lodestone", overrides={"sim.magnets": [hand]})._recipe
    edits = to_keep(recipe)
    assert edits["poster", "at"] == edits["video", "duration"] == 20


def test_typed_text_must_fit_the_page_that_is_shown(workers):
    pages = '[video]\nsize = "400x200"\n[poster]\nsize = "200x400"\n'
    file = RecipeFile(str(write(f'[sim]\nkind = "dipoles"\ncount = 9\n[plate]\n{pages}')))
    player = Player(file.draft.now.recipe, workers, lambda *_: None)
    actions = Actions(file, player, workers, lambda *_: None)
    try:
        with pytest.raises(InputError, match="too wide"):
            actions.set(("plate", "title"), "Electromagnetohydrodynamically")
        actions.look(page="poster")
        actions.set(("plate", "title"), "Electromagnetohydrodynamically")
    finally:
        player.screen.close()
    assert file.draft.is_changed


def test_a_table_over_several_lines_is_read_and_saved_in_place():
    file = RecipeFile(str(write(LAYOUTS[4])))
    edit(file, ("sim", "magnets", 0, "angle"), 45)
    assert_saved_as_shown(file)
    expected = LAYOUTS[4].replace("90", "45").replace("  at", '  kind = "still",\n  at')
    assert file.path.read_text() == expected


def test_layers_in_an_inline_table_can_be_reordered():
    file = RecipeFile(str(write(LAYOUTS[5])))
    file.draft.become(file.draft.now.with_layers(["é", "beads"]))
    assert_saved_as_shown(file)


def test_the_last_member_of_a_headed_list_can_be_removed():
    file = RecipeFile(str(write('[sim]\nkind = "pendulum"  # mine\n[[sim.bobs]]\nat = [1, 1]\n')))
    edit(file, ("sim", "bobs", 0), REMOVED)
    assert_saved_as_shown(file)
    assert file.path.read_text().startswith('[sim]\nkind = "pendulum"  # mine\nbobs = []')


def test_a_plain_file_that_gains_an_accent_is_saved_as_utf8():
    file = RecipeFile(str(write('[sim]\nkind = "chain"\n')))
    edit(file, ("plate",), {"title": "Étude"})
    file.save()
    assert "Étude".encode() in file.path.read_bytes()
