"""What a release made or offered still opens, verifies, looks the same and is there."""

import numpy as np
import pytest
from PIL import Image

import freezing
import irongall
from freezing import FROZEN, PICTURE_SIZE, PICTURES
from helpers import difference, resolved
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
        ".npz",
        ".csv",
    }
    assert {path.suffix for path in OUTPUTS} == wanted


@pytest.mark.parametrize("path", OUTPUTS, ids=lambda path: path.name)
def test_a_stored_output_opens_whole_and_verifies(cli, path):
    assert is_within(record_reader(path)(path).recipe, resolved(path))
    outcome = cli("verify", path)
    assert outcome.code == 0, outcome


@pytest.mark.parametrize("recipe", PICTURES, ids=lambda path: path.stem)
def test_a_stored_recipe_looks_the_same(recipe):
    stored = np.array(Image.open(recipe.with_suffix(".png")))
    apart = difference(irongall.load(recipe).frame(size=PICTURE_SIZE), stored)
    assert stored.std() > 10
    assert apart.mean() < 0.3
    assert (apart > 12).mean() < 0.001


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


def test_every_bundled_system_and_layer_is_pinned():
    def bundled(kinds):
        return {kind for kind, each in kinds.items() if each.__module__.startswith("irongall.")}

    drawn = (resolved(recipe)["style"]["layers"].values() for recipe in PICTURES)
    assert {layer["kind"] for layers in drawn for layer in layers} == bundled(LAYERS)
    assert {mode["kind"] for mode in freezing.MODES.values()} == bundled(SYSTEMS)
