"""What a print shop or a plotter is given, read back by other programs."""

import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdf
import pytest
import tifffile
import vpype
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageFilter

import irongall
from helpers import FLAT_PAPER, difference, resolved, write
from irongall.core import lengths
from irongall.core.page import Box
from irongall.paint.plotting.first_revision import clipped
from irongall.paint.plotting.routes import Polylines, ordered
from irongall.recipe.tables import sizes
from previewing import chromium

PRESS = Path("/usr/share/color/icc/ghostscript/default_cmyk.icc")  # scripts/test installs it.
TITLE = """Q"uo'te <b>&amp; \\ (x) Ωμέγα Жук ]]>"""
PICTURES = {
    "tendrils": ("whorls", {"sim.count": 700, "poster.at": 2}),
    "plate": ("lodestone", {"sim.count": 2500, "poster.at": 5}),
    "overprinted": (
        "squall",
        {"sim.count": 600, "poster.at": 2, "style.use": "risograph", "plate.title": "A"},
    ),
    "map": ("basins", {"poster.at": 6, "style.layers.basin": {"samples": 1, "opacity": 0.6}}),
}


def pixels(path, mode="RGB"):
    with Image.open(path) as image:
        return np.array(image.convert(mode))


@pytest.mark.parametrize(
    ("paper", "dpi", "size"),
    [
        ("A2", 300, (4961, 7016)),
        ("b4", 100, (984, 1390)),
        ("Tabloid", 100, (1100, 1700)),
        ("18x24in", 50, (900, 1200)),
        ("70 × 50 cm", 25.4, (700, 500)),
        ('8.5" x 11"', 10, (85, 110)),
    ],
)
def test_paper(paper, dpi, size):
    recipe = irongall.load(
        write('sim.kind = "dipoles"'), overrides={"poster": {"paper": paper, "dpi": dpi}}
    )._recipe
    assert recipe.poster.pixels(recipe.sim.extent()) == size


@given(st.text('0123456789x×., +/cminA"', max_size=12))
def test_any_size_is_read_or_refused(text):
    for parse in (lengths.parse_paper, sizes.parse_size, sizes.parse_crop):
        try:
            once = parse(text)
        except ValueError:
            continue
        assert parse(once) == once


@pytest.mark.parametrize(("suffix", "error"), [(".png", 0), (".tif", 0), (".jpg", 2.5)])
def test_pixels_dpi_and_profile(small, suffix, error):
    art = irongall.load(small)
    with Image.open(art.poster(f"a{suffix}", size=(301, 203), dpi=240)) as image:
        assert image.info["dpi"] == pytest.approx((240, 240), abs=0.02)
        Path("a.icc").write_bytes(image.info["icc_profile"])
        assert difference(np.array(image), art.frame(size=(301, 203))).mean() <= error
    assert "sRGB" in ImageCms.getProfileDescription("a.icc")


def test_a_jpeg_in_strips_is_the_jpeg_of_the_whole(small):
    art = irongall.load(small)
    Image.fromarray(art.frame(size=(205, 700))).save("whole.jpg", quality=92, subsampling=0)
    assert (pixels(art.poster("a.jpg", size=(205, 700))) == pixels("whole.jpg")).all()


def test_transparency_where_the_format_has_it(small):
    art = irongall.load(small, style="transparent")
    rgba = art.frame(size=(160, 120))
    assert (pixels(art.poster("a.tif"), "RGBA") == rgba).all()
    assert rgba[0, 0, 3] == 0
    assert difference(pixels(art.poster("a.jpg"))[0, 0], np.array([244, 236, 224])).max() <= 2
    assert "<image" not in art.poster("a.svg").read_text()


@pytest.mark.skipif(not PRESS.exists(), reason="It needs Debian's libgs-common.")
def test_cmyk_goes_through_the_profile(cli, small):
    assert cli(f"poster {small} --profile {PRESS}").out == "output/small-1.tif\n"
    with tifffile.TiffFile("output/small-1.tif") as file:
        assert file.pages[0].photometric == tifffile.PHOTOMETRIC.SEPARATED
        assert file.pages[0].tags["InterColorProfile"].value == PRESS.read_bytes()
        found = file.asarray()
    wanted = ImageCms.profileToProfile(
        Image.fromarray(irongall.load(small).frame()),
        ImageCms.createProfile("sRGB"),
        str(PRESS),
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
        "CMYK",
        flags=ImageCms.Flags.BLACKPOINTCOMPENSATION,
    )
    assert difference(found, np.array(wanted)).max() <= 2
    again = cli("poster output/small-1.tif")
    assert (again.code, "Give it again" in again.err) == (2, True)
    assert "not a CMYK printer profile" in cli(f"poster {small} --profile {small}").err


def test_a_crop_is_that_part_of_the_poster():
    art = irongall.load("lodestone", overrides={"sim.count": 3000, "poster.at": 2})
    whole = pixels(art.poster("a.png", size=(2600, 700)))
    part = pixels(art.poster("b.png", size=(2600, 700), crop="1500,37,900x333"))
    assert difference(part, whole[37:370, 1500:2400]).max() <= 1


@pytest.mark.parametrize("sim", [{"kind": "filings", "count": 9000}, {"kind": "pendulum"}])
def test_the_artwork_fills_the_bleed(sim):
    overrides = {"sim": sim, "camera.fit": "cover", "poster.at": 0, **FLAT_PAPER}
    art = irongall.load(write(""), overrides=overrides)
    found = pixels(art.poster("a.png", paper="100x80mm", dpi=50.8, bleed="0.5cm"), "L")
    assert found.shape == (180, 220)
    for edge in (found[:8], found[-8:], found[:, :8], found[:, -8:]):
        assert (edge < 228).mean() > 0.3


def test_crop_marks_stand_at_the_trim_on_white(small):
    art = irongall.load(small, overrides={"poster.marks": True})
    found = pixels(art.poster("a.png", paper="50x40mm", dpi=254, bleed=3), "L")
    assert found.shape == (640, 740)  # 3 mm of bleed and 9 of margin, at 10 pixels to each
    assert np.flatnonzero(found[50] < 250).tolist() == [119, 120, 619, 620]
    assert np.flatnonzero(found[:, 50] < 250).tolist() == [119, 120, 519, 520]
    assert found[89, 300] == 255 != found[90, 300]


def test_pdf_boxes(small):
    art = irongall.load(small, overrides={"poster.marks": True})
    page = pypdf.PdfReader(art.poster("a.pdf", paper="A5", dpi=127, bleed=3), strict=True).pages[0]
    for box, outset in ((page.trimbox, 0), (page.bleedbox, 3), (page.mediabox, 12)):
        corners = np.array([12 - outset] * 2 + [160 + outset, 222 + outset]) * 72 / 25.4
        assert [float(each) for each in box] == pytest.approx(corners, abs=0.01)
    assert [image.image.size for image in page.images] == [(770, 1080)]  # The paper alone.


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.mark.parametrize("picture", PICTURES)
def test_pdf_and_svg_look_like_the_png(browser, picture):
    name, overrides = PICTURES[picture]
    art, (width, height) = irongall.load(name, overrides=overrides), (600, 420)
    png, pdf, svg = (
        art.poster(f"a.{each}", size=(width, height), dpi=96) for each in ("png", "pdf", "svg")
    )
    # poppler thickens lines near a pixel wide, so it draws large.
    command = ["pdftoppm", "-r", "576", "-png", "-singlefile", pdf, "poppler"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""
    page = browser.new_page(viewport={"width": width, "height": height}, device_scale_factor=3)
    page.goto(svg.absolute().as_uri())
    page.screenshot(path="chromium.png")
    page.close()

    def seen(path):
        with Image.open(path) as image:
            small = image.convert("RGB").resize((width, height), Image.Resampling.BOX)
            return np.array(small.filter(ImageFilter.GaussianBlur(1)))

    truth = seen(png)
    assert truth.std(axis=(0, 1)).max() > 15
    for drawn in ("poppler.png", "chromium.png"):
        error = difference(seen(drawn), truth)
        assert (error.mean() < 2.5, np.percentile(error, 99.5) < 16) == (True, True), (
            drawn,
            error.mean(),
            np.percentile(error, 99.5),
        )


def test_vpype_reads_a_plot_at_its_size_with_a_layer_for_each_ink():
    overrides = {
        "poster.plotter": True,
        "camera.zoom": 2.5,
        "plate": False,
        "poster.orientation": "landscape",
    }
    art = irongall.load("twins", overrides=overrides | {"style.layers.magnets.size": 0})
    path = art.poster(paper="A4")
    plot, millimeter = vpype.read_multilayer_svg(str(path), 0.1, crop=False), 96 / 25.4
    assert np.array(plot.page_size) / millimeter == pytest.approx([297, 210], abs=0.01)
    assert np.array(plot.bounds()) / millimeter == pytest.approx([0, 0, 297, 210], abs=0.01)
    assert sorted(layer.property("vp_color").as_hex() for layer in plot.layers.values()) == [
        "#1a150e",
        "#6b3fa6",
    ]
    assert {element.tag.partition("}")[2] for element in ElementTree.parse(path).iter()} == {
        "svg",
        "metadata",
        "g",
        "polyline",
    }


def test_a_plot_is_joined_and_ordered():
    chance = np.random.default_rng(1)
    ends = chance.random((2000, 1, 2)) + 0.01 * chance.normal(size=(2000, 2, 2))
    lines = list(ordered(Polylines(np.arange(0, 4001, 2), ends.reshape(-1, 2)), 0.0))
    assert sorted(map(tuple, np.vstack(lines))) == sorted(map(tuple, ends.reshape(-1, 2)))
    travel = np.linalg.norm(np.diff(np.vstack(lines), axis=0)[1::2], axis=1).sum()
    assert travel < 0.04 * np.linalg.norm(ends[1:, 0] - ends[:-1, 1], axis=1).sum()
    chain = np.array(
        [[[n, 0], [n + 1, 0]][:: (-1) ** n] for n in chance.permutation(9).tolist()], float
    )
    assert len(list(ordered(Polylines(np.arange(0, 19, 2), chain.reshape(-1, 2)), 1e-9))) == 1


def test_a_line_is_cut_where_it_leaves_the_page():
    zigzag = Polylines(np.array([0, 4]), np.array([[0.5, 0.5], [1.5, 0.5], [1.5, 0.7], [-1, 0.7]]))
    starts, point = clipped(zigzag, np.array([True]), Box(0, 0, 1, 1))
    assert starts.tolist() == [0, 2, 4]
    assert point == pytest.approx(np.array([[0.5, 0.5], [1, 0.5], [1, 0.7], [0, 0.7]]))


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.jpg", "a.pdf", "a.svg", "plot.svg"])
def test_every_still_is_repeatable_and_is_its_own_recipe(small, name):
    overrides = {
        "plate.title": TITLE,
        "plate.notes": [TITLE * 8],
        "plate.text_size": 0.4,
        "poster.plotter": "plot" in name,
    }
    first = irongall.load(small, overrides=overrides, threads=1).poster(name)
    assert resolved(first) == resolved(small, overrides=overrides)
    assert (
        irongall.load(first, threads=2).poster(f"again-{name}").read_bytes() == first.read_bytes()
    )
    if name == "a.pdf":
        assert pypdf.PdfReader(first).metadata.title == TITLE
    if first.suffix == ".svg":
        assert ElementTree.parse(first).findtext("{*}title") == TITLE


def test_warnings(cli, small, monkeypatch):
    assert (
        "may not print"
        in cli(f"poster {small} --paper A6 --dpi 30 --set style.layers.tendrils.width=0.02").err
    )
    assert not cli(f"poster {small} --paper A6 --dpi 30").err.count("may not")
    monkeypatch.setattr("shutil.disk_usage", lambda _: type("Usage", (), {"free": 5000}))
    for command in ("poster", "render", "poster --dry-run"):
        assert "the disk has 5 kB free" in cli(f"{command} {small}").err


@pytest.mark.parametrize(
    "job",
    [
        "poster -o a.png --size 1500x2000",
        "poster -o a.pdf --size 900x1500",
        "render -o a.mp4 --duration 2",
    ],
)
def test_a_dry_run_writes_nothing_and_knows_the_size(cli, small, job):
    lines = dict(line.split(":") for line in cli(f"{job} {small} --dry-run").out.splitlines())
    path = Path(lines["Output"].strip())
    assert list(lines) == ["Output", "Time", "Memory", "File size"]
    assert list(Path().iterdir()) == [Path(small.name)]
    cli(f"{job} {small}")
    _, figure, unit = lines["File size"].split()
    assert 0.4 < float(figure) * {"kB": 1e3, "MB": 1e6}[unit] / path.stat().st_size < 2.5


def test_a_large_svg_has_no_attribute_that_readers_refuse(small):
    path = irongall.load(small).poster("a.svg", size=(3500, 3500))
    assert path.stat().st_size > 11e6 > 10 * max(map(len, path.read_bytes().splitlines()))


def test_a_default_name_spares_a_file_that_was_edited(small):
    art = irongall.load(small, overrides={"poster.plotter": True})
    first = art.poster()
    assert art.poster() == first
    first.write_text(first.read_text() + "<!-- mine -->")
    assert art.poster() != first
