"""What a release made or offered still opens, verifies, looks the same and is there."""

import functools
import json
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

import freezing
import irongall
from freezing import FROZEN, PICTURE_SIZE, PICTURES
from helpers import MEDIA, difference, resolved
from irongall.core.errors import dotted
from irongall.formats.embedded import record_reader
from irongall.layers import LAYERS
from irongall.sims import SYSTEMS

OUTPUTS = sorted((FROZEN / "outputs").glob("format-*"))


def is_within(stored, now):
    """Later releases may add keys."""
    if isinstance(stored, dict):
        return all(key in now and is_within(value, now[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(now) and all(map(is_within, stored, now))
    return stored == now


def test_every_format_has_a_stored_output():
    wanted = {
        "",
        ".png",
        ".tif",
        ".jpg",
        ".pdf",
        ".svg",
        ".mp4",
        ".mov",
        ".webm",
        ".gif",
        ".webp",
        ".npz",
        ".csv",
    }
    assert {path.suffix for path in OUTPUTS} == wanted


@pytest.mark.parametrize("path", OUTPUTS, ids=lambda path: path.name)
def test_a_stored_output_opens_whole_and_verifies(cli, path):
    assert is_within(record_reader(path)(path).recipe, resolved(path))
    outcome = cli("verify", path)
    assert outcome.code == 0, outcome


@pytest.mark.parametrize(
    ("name", "suffix", "changes"),
    [("figures", "png", {}), ("shots", "mp4", {}), ("traits", "png", {"traits.size": "rare"})],
)
def test_a_stored_composition_or_series_still_resolves_as_it_did(name, suffix, changes):
    path = FROZEN / "outputs" / f"format-1-{name}.{suffix}"
    stored = record_reader(path)(path).recipe
    product = "video" if suffix == "mp4" else "poster"
    sized = {f"{product}.size": stored[product]["size"]}
    now = irongall.load(FROZEN / f"{name}.toml", overrides=changes | sized)._recipe.table()
    assert stored[name] and is_within(stored, json.loads(json.dumps(now)))


def looks_as_stored(recipe, overrides=None):
    stored = np.array(Image.open(recipe.with_suffix(".png")))
    assert stored.std() > 10
    drawn = irongall.load(recipe, overrides=overrides).frame(size=PICTURE_SIZE)
    if drawn.shape != stored.shape:
        return False
    apart = difference(drawn, stored)
    return apart.mean() < 0.3 and (apart > 12).mean() < 0.001


@pytest.mark.parametrize("recipe", PICTURES, ids=lambda path: path.stem)
def test_a_stored_recipe_looks_the_same(recipe):
    assert looks_as_stored(recipe)


@functools.cache
def drawing_choices():
    """Each choice of how to draw, with the stored recipe that makes it."""
    return [
        (recipe, choice)
        for recipe in PICTURES
        for choice in freezing.choices(irongall.load(recipe)._recipe, switches=True)
        if choice.key[0] not in ("sim", "video", "poster", "traits")  # The last is only a record.
    ]


def test_every_choice_of_how_to_draw_is_pinned():
    found = [choice for _, choice in drawing_choices()]
    offered = {(each.section, each.key[-1], option) for each in found for option in each.options}
    assert {(each.section, each.key[-1], each.taken) for each in found} == offered


def test_every_choice_shows_in_a_stored_picture():
    """So that the pin would fail if that choice began to draw as another does."""
    unseen = {(each.section, each.key[-1], each.taken) for _, each in drawing_choices()}
    for recipe, choice in drawing_choices():
        if (pin := (choice.section, choice.key[-1], choice.taken)) in unseen:
            key, others = dotted(choice.key), (o for o in choice.options if o != choice.taken)
            with suppress(irongall.InputError):  # This system may not have what another needs.
                if any(not looks_as_stored(recipe, {key: other}) for other in others):
                    unseen.remove(pin)
    # The two painters are meant to agree, and tests/paint holds them to it.
    assert {pin for pin in unseen if pin[1] != "painter"} == set()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("thorns", {"style.layers.tendrils.thorns": 0.8}),
        ("ghosts", {"style.layers.tendrils.ghosts": 3}),
        ("paper", {"style.paper.grain": 0}),
        ("paper", {"style.paper.stains": 3}),
        ("paper", {"style.paper.vignette": 3}),
        ("camera-moved", {"camera.rotate": 21}),
        ("camera-following", {"camera.lag": 0.7}),
        ("engraved-apparatus", {"camera.distance": 3.2}),
        ("sweep", {"sweep.shift": [0.2, 0.28]}),
    ],
)
def test_a_small_change_fails_its_pin(name, change):
    assert not looks_as_stored(FROZEN / "pictures" / f"{name}.toml", change)


def test_the_usual_grain_is_pinned_at_print_size(cli):
    assert (
        cli("verify", FROZEN / "outputs/format-1-proof.png", "--set=style.paper.grain=0").code == 1
    )


def test_the_public_surface_only_grows_and_on_purpose():
    stored, now = (
        set((FROZEN / "surface.txt").read_text(encoding="utf-8").splitlines()),
        set(freezing.surface()),
    )
    lost = [line for line in sorted(stored - now) if not freezing.is_widened(line, now)]
    assert lost == [], "This was released, and must keep working."
    assert sorted(now - stored) == [], "To promise this for good, run: scripts/regenerate release"


@pytest.mark.parametrize(
    ("now", "is_kept"),
    [
        ("a ranges from 0 to 9", True),
        ("a ranges from 1 to 9", False),
        ("b ranges from 0 to 9", False),
    ],
)
def test_a_range_may_widen_and_not_narrow(now, is_kept):
    assert freezing.is_widened("a ranges from 0 to 5", [now]) == is_kept


def test_every_bundled_system_layer_and_medium_is_pinned():
    def bundled(kinds):
        return {kind for kind, each in kinds.items() if each.__module__.startswith("irongall.")}

    drawn = (resolved(recipe)["style"]["layers"].values() for recipe in PICTURES)
    assert {layer["kind"] for layers in drawn for layer in layers} == bundled(LAYERS)
    media = (irongall.load(recipe)._recipe.style.media for recipe in PICTURES)
    assert {medium.kind for each in media for medium in each} == set(MEDIA)
    assert {mode["kind"] for mode in freezing.MODES.values()} == bundled(SYSTEMS)
