"""What holds for every medium."""

import base64
import io
import re
import subprocess
from pathlib import Path

import numpy as np
import pypdf
import pytest
import tifffile
from PIL import Image

import irongall
from helpers import FLAT_PAPER, MEDIA, difference, resolved, write
from irongall.core.settings import hints
from irongall.jobs.execution.work_dir import WorkDir
from irongall.paint import media, tiles
from irongall.recipe.loading.values import limits_of
from printing import line, patch, printed

RECIPE = """
sim = { kind = "dipoles", count = 500, swim = 0.005, species = 3, aspect = 1.3 }
plate = { title = "Ink", text_size = 2 }
video = { size = "160x120", start = 1, duration = 0.1 }
poster = { at = 1, paper = "48x36mm", dpi = 254 }
[style.layers]
dots = { size = 1.6, opacity = 0.5, color_by = "species" }
tendrils = {}
"""
MAP = """
sim = { kind = "pendulum", friction = 0.6 }
style = { use = "basin", layers.basin.samples = 4 }
poster = { at = 0, paper = "48x36mm" }
"""

pytestmark = pytest.mark.parametrize("medium", MEDIA)


def load(medium, *styles, recipe=RECIPE, threads=None, **overrides):
    return irongall.load(
        write(recipe), style=[*styles, medium], overrides=overrides, threads=threads
    )


def pixels(path):
    with Image.open(path) as image:
        return np.array(image)


def blocks(picture, rows, columns):
    height, width, channels = picture.shape
    return picture.reshape(rows, height // rows, columns, width // columns, channels).mean((1, 3))


def test_it_is_bundled_and_changes_the_picture_and_the_type(medium):
    assert {*MEDIA, "none"} == set(media.MEDIA)
    only_plate = {"style.layers": {"dots": {"opacity": 0}, "tendrils": {"opacity": 0}}}
    for shown in ({"plate": False}, only_plate):
        plain, own = (
            load(each, "white", **shown).frame(size=(480, 360)) for each in ("no-medium", medium)
        )
        is_inked = plain.min(axis=2) < 200
        assert is_inked.sum() > 300
        assert (difference(plain, own).max(axis=2)[is_inked] > 12).mean() > 0.2


@pytest.mark.parametrize("dpi", [90, 254, 1400])
@pytest.mark.parametrize("is_utmost", [False, True])
def test_a_crop_is_that_part_of_the_whole_and_tiles_have_no_seams(
    medium, monkeypatch, dpi, is_utmost
):
    """A crop has other tiles and bands than the whole, so any seam in either would differ."""
    fields = media.MEDIA[medium].model_fields.items()
    lengths = {name: limits_of(each)["le"] for name, each in fields if hints(each).unit == "mm"}
    lengths.pop("border", None)  # At its utmost, nothing is coated.
    art = load(medium, **{"style.medium": lengths if is_utmost else {}, "plate": False})
    left, top = (round(millimeters / 25.4 * dpi) for millimeters in (8, 6))
    whole = pixels(art.poster("a.png", dpi=dpi, crop=(left, top, 120, 100)))
    monkeypatch.setattr(tiles, "TILE_WIDTH", 41)
    part = pixels(art.poster("b.png", dpi=dpi, crop=(left + 13, top + 21, 99, 75)))
    assert whole.std() > 3
    assert np.array_equal(part, whole[21:96, 13:112])


def test_any_threads_or_a_resumed_run_give_the_same_bytes(medium, monkeypatch):
    whole = load(medium, threads=1).poster("one.png").read_bytes()
    assert load(medium, threads=3).poster("three.png").read_bytes() == whole

    def stopping(work_dir, name, mark_done=WorkDir.mark_done):
        if name == "part-1":
            raise KeyboardInterrupt
        mark_done(work_dir, name)

    with monkeypatch.context() as interrupted, pytest.raises(KeyboardInterrupt):
        interrupted.setattr(WorkDir, "mark_done", stopping)
        load(medium).poster("resumed.png")
    assert list(Path().glob(".irongall-*/part-0"))
    assert load(medium).poster("resumed.png").read_bytes() == whole


@pytest.mark.parametrize(
    ("recipe", "theme"),
    [(RECIPE, "ink"), (RECIPE, "nocturne"), (RECIPE, "risograph"), (MAP, "ink")],
    ids=["ink", "dark", "overprinted", "map"],
)
def test_a_small_picture_has_the_tone_of_a_large_one(medium, recipe, theme):
    art = load(medium, theme, recipe=recipe, **{"poster.paper": "64x48mm"})
    small, large = (blocks(art.frame(size=size), 3, 3) for size in ((96, 72), (672, 504)))
    assert np.abs(small - large).max() < 3


@pytest.mark.parametrize("per_mm", [1, 2.5, 4, 5.5, 7, 9])
def test_texture_averages_out_and_makes_no_moire(medium, per_mm):
    """An even tint is no more blotchy when small than the large picture is, shrunk."""

    def blotches(scale):
        tint = printed(medium, [patch(0, 0, 40, 40, "#8c8a86")], scale)[..., 1]
        image = Image.fromarray(tint.astype(np.float32)).resize((20, 20), Image.Resampling.HAMMING)
        return np.array(image)[4:-4, 4:-4], tint[len(tint) // 4 : -len(tint) // 4].std()

    (small, roughness), (large, fine_roughness) = blotches(per_mm), blotches(16)
    assert small.std() < 1.1 * large.std() + 0.3
    assert roughness < fine_roughness + 0.5


def test_in_a_film_the_paper_holds_still(medium):
    art = load(medium, **{"plate": False, "camera.zoom": 0.45, "style.medium.sheet": "A3"})
    first, _, last = map(pixels, sorted(art.render("frames/", fps=30).iterdir()))
    assert difference(first, last)[30:90, 50:110].max() > 10
    assert np.array_equal(first[:, :12], last[:, :12])
    assert first[:, :12].std() > 1
    assert np.array_equal(first, art.frame(1))


def test_a_moving_line_does_not_glitter(medium):
    """At the scale of a film of A3, it keeps its weight as it creeps over the texture."""

    def weights(y):
        sheet = printed(medium, [line([[8, y], [20, y + 0.4], [32, y + 0.8]], 0.4)], 3.6)
        ink = np.abs(sheet - printed(medium, [], 3.6)).sum(axis=(0, 2))
        return ink[36:108].reshape(-1, 4).mean(axis=1)

    steps = np.array([weights(20 + 0.07 * step) for step in range(8)])
    assert np.abs(np.diff(steps, axis=0)).mean() < 0.04 * steps.mean()


@pytest.mark.parametrize("theme", ["ink", "nocturne"])
def test_transparent_paper_laid_on_its_color_is_the_flat_picture(medium, theme):
    clear, flat = load(medium, theme, "transparent"), load(medium, theme, **FLAT_PAPER)
    rgba = pixels(clear.poster("clear.png"))
    paper = Image.new(
        "RGBA", rgba.shape[1::-1], resolved("recipe.toml", style=theme)["style"]["paper"]["color"]
    )
    laid = np.array(Image.alpha_composite(paper, Image.fromarray(rgba)))[..., :3]
    assert (rgba[..., 3].min() < 2, rgba[..., 3].max() > 180) == (True, True)
    assert np.percentile(difference(laid, pixels(flat.poster("flat.png"))), 99.5) <= 3


def test_a_pdf_and_an_svg_hold_it_as_an_image_and_say_so(medium, cli):
    command = f"poster {write(RECIPE)} --style {medium} --dpi 127"
    cli(f"{command} -o a.png")
    for name in ("a.pdf", "a.svg"):
        assert "an image at 127 dpi" in cli(f"{command} -o {name}").err
    (image,) = pypdf.PdfReader("a.pdf").pages[0].images
    assert np.array_equal(image.image, pixels("a.png"))
    svg = Path("a.svg").read_text()
    strips = [
        pixels(io.BytesIO(base64.b64decode(each))) for each in re.findall(r"base64,([^\"]*)", svg)
    ]
    rows = [strip[: tiles.BAND_HEIGHT] for strip in strips]  # Each runs on under the next.
    assert np.array_equal(np.vstack(rows), pixels("a.png"))
    assert "<path" not in svg


def test_paths_leave_it_out_and_say_so(medium, cli):
    command = f"poster {write(RECIPE)} --style white --dpi 127"
    assert "medium is left out" in cli(f"{command} --style {medium} --paths -o a.pdf").err
    cli(f"{command} -o b.pdf")
    drawn = (
        subprocess.check_output(["pdftoppm", "-r", "300", name]) for name in ("a.pdf", "b.pdf")
    )
    assert len(set(drawn)) == 1
    assert "medium is left out" in cli(f"{command} --style {medium} --plotter -o a.svg").err
    assert "<polyline" in Path("a.svg").read_text()


def test_its_slow_gradients_have_no_bands(medium):
    overrides = {"style.paper.grain": 0, "camera.center": [1e4, 0], "plate": False}
    eight, sixteen = (load(medium, **overrides).poster(f"{n}.tif", depth=n) for n in (8, 16))
    error = tifffile.imread(eight) - tifffile.imread(sixteen) / 257
    assert np.abs(blocks(error, 36, 48)).max() < 0.2
