"""PDFs for a press, checked by qpdf and separated again by Ghostscript."""

import subprocess
from pathlib import Path

import numpy as np
import pikepdf
import pytest
import tifffile
from PIL import Image

import irongall
from helpers import FLAT_PAPER, difference, write
from irongall.formats.profiles import CmykConverter

PRESS = Path("/usr/share/color/icc/ghostscript/default_cmyk.icc")  # scripts/test installs it.
PROCESS = ("Cyan", "Magenta", "Yellow", "Black")
INKS = {"Fluorescent Pink": "#ff48b0", "PANTONE 286 C": "#0033a0", "Sun": "#ffe800"}
LINES = """
sim = { kind = "dipoles", count = 300, species = 3, swim = 0.005 }
plate = { title = "Ink", text_size = 3 }
poster = { at = 1, paper = "60x40mm", dpi = 254 }
style.layers.segments = { revision = 2, width = 3, opacity = 1, color_by = "species" }
"""
MAP = """
sim = { kind = "pendulum", friction = 0.6 }
style = { use = ["basin"], layers.basin = { samples = 1, exposure = -1 } }
poster = { at = 0, paper = "40x30mm", dpi = 254 }
"""

pytestmark = pytest.mark.skipif(not PRESS.exists(), reason="It needs Debian's Ghostscript.")
both_recipes = pytest.mark.parametrize("recipe", [LINES, MAP], ids=["lines", "map"])


def poster(name, recipe=LINES, style=None, more=None, **options):
    overrides = {"poster": options, **(more or {})}
    return irongall.load(write(recipe), style=style, overrides=overrides).poster(name)


def separated(path):
    """Each ink's share of each pixel, by the ink's name, as Ghostscript finds them."""
    assert subprocess.run(["qpdf", "--check", path], capture_output=True).returncode == 0
    folder = Path(f"{path.stem}-inks")
    folder.mkdir()
    command = [
        "gs",
        "-q",
        "-sDEVICE=tiffsep",
        "-r762",
        "-dDownScaleFactor=3",
        "-o",
        folder / "a.tif",
        path,
    ]
    done = subprocess.run(command, capture_output=True, check=True)
    assert done.stdout + done.stderr == b""
    return {each.stem[2:-1]: 1 - np.array(Image.open(each)) / 255 for each in folder.glob("a(*")}


def cmyk(path):
    inks = separated(path)
    assert set(inks) == set(PROCESS)
    return np.stack([inks[name] for name in PROCESS], axis=2)


@both_recipes
def test_a_profile_gives_cmyk_with_that_output_intent(cli, recipe):
    path = poster("a.pdf", recipe, profile=str(PRESS))
    with pikepdf.open(path) as pdf:
        (intent,) = pdf.Root.OutputIntents
        assert (intent.S, intent.DestOutputProfile.N) == ("/GTS_PDFX", 4)
        assert intent.DestOutputProfile.read_bytes() == PRESS.read_bytes()
        assert (pdf.docinfo.Trapped, len(pdf.trailer.ID)) == ("/False", 2)
        assert pdf.pages[0].Group.CS == "/DeviceCMYK"
    assert (b"RGB" not in path.read_bytes(), b"PDFXVersion" not in path.read_bytes()) == (
        True,
        True,
    )
    wanted = tifffile.imread(poster("a.tif", recipe, profile=str(PRESS))) / 255
    assert wanted.std() > 0.1
    assert np.abs(cmyk(path) - wanted).mean() < 0.015
    assert cli(f"verify {path} --set poster.profile={PRESS}").code == 0


@pytest.mark.parametrize("suffix", ["pdf", "tif"])
@pytest.mark.parametrize("style", ["white", "ink"])
def test_black_type_and_hairlines_can_be_in_k_alone(suffix, style):
    def inks(**options):
        more = {"style.layers.segments": {"color_by": "ink", "width": 0.3, "fast_color": "ink"}}
        path = poster(
            f"{len(options)}.{suffix}",
            style=style,
            more=more | FLAT_PAPER,
            profile=str(PRESS),
            **options,
        )
        return cmyk(path) if suffix == "pdf" else tifffile.imread(path) / 255

    rich, plain = inks(), inks(k_only=True)
    assert rich.sum(axis=2).max() > 2.7
    assert plain[..., 3].max() > 0.99
    assert (plain[..., :3] - plain[0, 0, :3]).max() < 0.015  # No more color than the paper's own.
    assert np.array_equal(plain[0, 0], rich[0, 0])


def test_on_dark_paper_grays_are_k_alone_and_keep_their_tone():
    grays = np.repeat(np.array([[60, 90, 128, 200]], np.uint8)[..., None], 3, axis=2)
    inks = CmykConverter(PRESS, k_only_on="#0d0f16").separate(grays)
    assert np.array_equal(inks, CmykConverter(PRESS, k_only_on="#ffffff").separate(grays))
    assert (inks[..., :3].max(), (np.diff(inks[0, :, 3].astype(int)) < -10).all()) == (0, True)


def test_k_alone_leaves_colors_as_they_are():
    usual, plain = (
        tifffile.imread(
            poster(
                f"{k}.tif",
                MAP,
                profile=str(PRESS),
                k_only=k,
                more={"style.layers.basin.exposure": 0.2},
            )
        )
        for k in (False, True)
    )
    assert (difference(usual, plain).max(axis=2) > 0).mean() < 0.05


@pytest.mark.parametrize("suffix", ["pdf", "tif"])
@pytest.mark.parametrize(
    ("recipe", "style"),
    [(LINES, "ink"), (MAP, "ink"), (LINES, "risograph")],
    ids=["lines", "map", "overprinted"],
)
def test_an_ink_limit_holds(suffix, recipe, style):
    def most(**options):
        more = {"style.layers.dots": {"size": 2, "color": "#301860"}} if recipe == LINES else {}
        path = poster(
            f"{len(options)}.{suffix}", recipe, style, more, profile=str(PRESS), **options
        )
        return (cmyk(path) if suffix == "pdf" else tifffile.imread(path) / 255).sum(axis=2).max()

    assert 1.95 < most(ink_limit=200) <= 2.01 < 2.3 < most()


@pytest.mark.parametrize(
    "options", [{"profile": str(PRESS)}, {"inks": INKS}], ids=["cmyk", "spots"]
)
def test_crop_marks_are_in_every_ink(options):
    for name, ink in separated(poster("a.pdf", marks=True, bleed=3, **options)).items():
        assert np.flatnonzero(ink[30] > 0.3).tolist()[:2] == [119, 120], name


@both_recipes
@pytest.mark.parametrize("options", [{}, {"knockout": True}, {"profile": str(PRESS)}], ids=str)
def test_named_inks_are_spot_colors_that_agree_with_the_separations(recipe, options):
    found = separated(poster("a.pdf", recipe, "risograph", inks=INKS, **options))
    assert set(found) == {*PROCESS, *INKS}
    assert not any(found[name].any() for name in PROCESS)
    folder = poster("plates/", recipe, "risograph", inks=INKS, separations=True, trap=0, **options)
    for name, path in zip(INKS, sorted(folder.iterdir()), strict=False):
        wanted = 1 - np.array(Image.open(path)) / 255
        assert wanted.max() > 0.9
        assert np.abs(found[name] - wanted).mean() < 0.015


def test_a_viewer_shows_spot_colors_in_their_colors():
    path = poster("a.pdf", MAP, ["risograph", "white"], inks=INKS)
    subprocess.run(["pdftoppm", "-r", "254", "-png", "-singlefile", path, "seen"], check=True)
    wanted = np.array(Image.open(poster("a.png", MAP, ["risograph", "white"], inks=INKS)))
    assert difference(np.array(Image.open("seen.png"))[:300, :400], wanted).mean() < 6


@pytest.mark.parametrize(("plate", "bled"), [({}, "ltrb"), ({"title": "A"}, "ltb")])
def test_a_plate_with_no_margin_or_border_runs_into_the_bleed(plate, bled):
    more = {"plate": {"margin": 0, "border": "none", **plate}, "style.layers.basin.exposure": 0}
    picture = np.array(Image.open(poster("a.png", MAP, "white", more, bleed=2, dpi=100)))
    edges = {"l": picture[:, 0], "t": picture[0, :80], "r": picture[:, -1], "b": picture[-1, :80]}
    assert "".join(side for side, edge in edges.items() if edge.min(axis=1).max() < 250) == bled
