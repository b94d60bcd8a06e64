"""Named inks, and a picture for each."""

import subprocess
from pathlib import Path

import numpy as np
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import irongall
from helpers import difference, resolved, write
from irongall.core import color
from irongall.jobs.execution.work_dir import WorkDir
from irongall.paint import tiles
from irongall.recipe.tables.named_inks import parse_inks

INKS = {"pink": "#ff48b0", "blue": "#0078bf", "yellow": "#ffe800"}
SPECIES = """
sim = { kind = "dipoles", count = 400, species = 3, swim = 0.005 }
plate = { title = "Ink", text_size = 2 }
poster = { at = 1, paper = "60x40mm", dpi = 200 }
[style]
use = ["risograph"]
layers.dots = { revision = 2, size = 1.2, opacity = 1, color_by = "species" }
"""
# A disc of one ink, and a smaller one of another on it.
DISCS = """
sim = { kind = "dipoles", count = 1 }
poster = { at = 0, paper = "40x40mm", dpi = 254, inks = { yellow = "#ffe800", blue = "#0078bf" } }
camera.follow = true
[style.layers]
dots = { size = 1, opacity = 1, color = "#ffe800" }
upper = { kind = "dots", size = 0.5, opacity = 1, color = "#0078bf" }
"""
MAP = """
sim = { kind = "pendulum", friction = 0.6 }
style = { use = ["basin", "risograph"], layers.basin.samples = 1 }
poster = { at = 0, paper = "40x30mm", dpi = 150 }
"""


def pixels(path):
    with Image.open(path) as image:
        return np.array(image)


def separate(recipe=SPECIES, name="plates/", style=None, **poster):
    options = {"poster": {"separations": True, **poster}}
    return irongall.load(write(recipe), style=style, overrides=options).poster(name)


def amounts(folder):
    """Each ink's share of each pixel, by the ink's name."""
    return {path.stem[2:]: 1 - pixels(path) / 255 for path in sorted(folder.glob("?-*.png"))}


def multiplied(plates, inks):
    return 255 * np.prod(
        [1 - plates[n][..., None] * (1 - color.rgb(c)) for n, c in inks.items()], 0
    )


@pytest.mark.parametrize("recipe", [SPECIES, MAP], ids=["strokes", "map"])
@pytest.mark.parametrize(
    "options",
    [{}, {"knockout": True}, {"screen": "dots", "lpi": 30}, {"marks": True, "bleed": 2}],
    ids=str,
)
def test_the_separations_multiply_to_their_proof(recipe, options):
    folder = separate(recipe, inks=INKS, **options)
    names = ["1-pink.png", "2-blue.png", "3-yellow.png", "proof.png"]
    assert sorted(path.name for path in folder.iterdir()) == names
    plates, proof = amounts(folder), pixels(folder / "proof.png")
    assert min(each.mean() for each in plates.values()) > 0.01
    assert np.abs(multiplied(plates, INKS) - proof).max() <= 0.51
    for path in folder.iterdir():
        with Image.open(path) as image:
            assert (image.size, image.mode) == (
                proof.shape[1::-1],
                "RGB" if "proof" in path.name else "L",
            )
            assert image.info["dpi"][0] == pytest.approx(resolved(path)["poster"]["dpi"], abs=0.02)
        assert resolved(path) == resolved(folder)


@pytest.mark.parametrize(
    ("recipe", "style"),
    [(SPECIES, []), (MAP, []), (SPECIES, ["wash"])],
    ids=["strokes", "map", "medium"],
)
def test_the_proof_is_the_poster_in_those_inks_on_white(recipe, style):
    options = {"inks": INKS, "knockout": True, "trap": 0}
    proof = pixels(separate(recipe, style=[*style, "white"], **options) / "proof.png")
    overrides = {"poster.inks": INKS, "style.ink.overprint": False}
    poster = irongall.load(write(recipe), style=[*style, "white"], overrides=overrides).poster(
        "a.png"
    )
    assert proof.std() > 30
    assert difference(proof, pixels(poster)).mean() < 2


def test_paper_takes_no_ink_and_a_themes_ink_is_the_named_one_like_it():
    plates = amounts(separate(inks=INKS, knockout=True, trap=0))
    assert all(not each[:8].any() for each in plates.values())
    solid = np.array([each > 0.99 for each in plates.values()])
    assert solid.sum(axis=(1, 2)).min() > 500
    assert sum(plates.values())[solid.any(axis=0)].max() < 1.02


@pytest.mark.parametrize("inks", ["black,red", None])
def test_black_marks_take_black_alone(inks):
    recipe = 'sim = { kind = "filings", count = 300 }\nplate = { title = "Ink", notes = ["A"] }'
    options = {"inks": inks} if inks else {}
    plates = amounts(separate(recipe, paper="60x40mm", dpi=600, at=1, **options))
    black = plates.pop("black")
    assert black.max() == 1
    assert max(each[black > 0.3].mean() for each in plates.values()) < 0.005


def test_a_screen_leaves_solid_type_whole_and_smooth():
    recipe = SPECIES.replace("opacity = 1", "opacity = 0")
    smooth, screened = (
        amounts(separate(recipe, dpi=600, screen=each))["blue"] for each in ("none", "dots")
    )
    title = np.s_[50:120, 1050:]
    assert (screened != (smooth > 0.5))[title].sum() < 0.02 * screened[title].sum()
    # The rules under it are finer than a pixel here. They break up, and keep their ink.
    rules = np.s_[125:160, 1050:]
    assert smooth[rules].max() < 0.9
    assert screened[rules].sum() == pytest.approx(smooth[rules].sum(), rel=0.15)


def test_riso_is_left_out_beside_another_medium():
    recipe = SPECIES + 'layers.segments = { medium = "pen", opacity = 0 }'
    own, plain = (separate(recipe, f"{style}/", style, inks=INKS) for style in (["riso"], []))
    assert difference(pixels(own / "proof.png"), pixels(plain / "proof.png")).mean() < 0.5


def test_a_dark_theme_gets_a_notice_and_a_proof_on_its_paper(cli):
    assert "dark stock" in cli(f"poster {write(SPECIES)} --style nocturne --separations -o a/").err
    proof = pixels("a/proof.png")
    assert (proof[0, 0].tolist(), proof.max() > 220) == ([0x0D, 0x0F, 0x16], True)


def test_without_names_the_inks_are_those_of_the_theme_that_are_used(cli):
    folder = separate()
    assert list(amounts(folder)) == ["yellow", "pink", "blue"]
    theirs = {"yellow": "#ffb511", "pink": "#ff4f9a", "blue": "#1554a8"}
    assert np.abs(multiplied(amounts(folder), theirs) - pixels(folder / "proof.png")).max() <= 0.51
    for style, inks in (("tendrils", ["brown", "black"]), ("sunprint", ["blue"])):
        folder = Path(
            cli(f"poster recipe.toml --separations --style ink --style {style}").out.strip()
        )
        assert list(amounts(folder)) == inks
    assert folder == Path("output/recipe-1-2")


def test_a_color_that_is_not_the_themes_gets_an_ink():
    recipe = SPECIES.replace('color_by = "species"', 'color = "#30c8e8"')
    assert len(amounts(separate(recipe, style="ink"))) == 2  # With the type's black.
    assert np.abs(pixels("plates/proof.png") - np.array([0x30, 0xC8, 0xE8])).max(axis=2).min() < 3


@pytest.mark.parametrize("options", ["--separations -o a/", "-o a.png", "-o a.pdf", "--plotter"])
def test_a_color_that_the_inks_cannot_make_gets_a_notice(cli, options):
    command = f"poster {write(SPECIES)} {options} --inks pink=#ff48b0,blue=#0078bf"
    assert "cannot make #ffb511" in cli(command).err
    assert "cannot make" not in cli(f"{command},yellow=#ffe800").err


def test_inks_overprint_or_knock_out_with_a_trap():
    def widths(**options):
        """Across the discs' middle, the millimeters of each ink and of both."""
        yellow, blue = (each[200] for each in amounts(separate(DISCS, **options)).values())
        return yellow.sum() / 10, blue.sum() / 10, np.minimum(yellow, blue).sum() / 10

    outer, inner, both = widths()
    assert (outer, both) == pytest.approx((2 * inner, inner), abs=0.1)
    assert inner > 3
    assert widths(knockout=True, trap=0) == pytest.approx((inner, inner, 0), abs=0.11)
    assert widths(knockout=True, trap=0.5) == pytest.approx((inner + 1, inner, 1), abs=0.11)
    assert widths(knockout=True)[0] == pytest.approx(inner + 0.2, abs=0.05)


@pytest.mark.parametrize("screen", ["dots", "grain"])
def test_a_screen_leaves_ink_or_none_and_keeps_the_tone(screen):
    smooth, screened = (
        amounts(separate(MAP, inks=INKS, dpi=300, screen=each)) for each in ("none", screen)
    )
    for name in INKS:
        assert set(np.unique(screened[name])) == {0, 1}
        assert len(np.unique(smooth[name])) > 100
        error = (screened[name] - smooth[name])[:352, :448].reshape(4, 88, 4, 112).mean(axis=(1, 3))
        assert np.abs(error).max() < 0.025


def test_marks_are_in_every_ink_and_each_has_its_own_name():
    plates = list(amounts(separate(inks=INKS, marks=True)).values())
    slug = round(9 / 25.4 * 200)
    assert plates[0][:slug].sum() > 50
    assert all(np.array_equal(each[:slug], plates[0][:slug]) for each in plates)
    names = [(each - np.minimum.reduce(plates))[-slug:] for each in plates]
    middles = [np.nonzero(each > 0.5)[1].mean() for each in names]
    assert middles == sorted(middles)
    assert not (names[0] * names[1]).any()


def test_a_pdf_has_a_page_for_each_ink(cli):
    plates, path = amounts(separate(inks=INKS, bleed=2)), separate(name="a.pdf", inks=INKS, bleed=2)
    reader = pypdf.PdfReader(path, strict=True)
    assert reader.page_labels == list(INKS)
    for page, plate in zip(reader.pages, plates.values(), strict=True):
        (image,) = page.images
        assert np.array_equal(1 - np.array(image.image) / 255, plate)
        assert float(page.trimbox.width) == pytest.approx(60 / 25.4 * 72, abs=0.01)
    assert subprocess.run(["qpdf", "--check", path], capture_output=True).returncode == 0
    assert cli("verify", path).code == 0


@pytest.mark.parametrize(
    "options",
    [{"knockout": True, "trap": 0.4, "screen": "dots", "lpi": 40}, {"style": "pen"}],
    ids=str,
)
def test_they_have_no_seams_and_carry_on_after_an_interruption(monkeypatch, options):
    whole = separate(name="whole/", inks=INKS, **options)
    with monkeypatch.context() as narrow:
        narrow.setattr(tiles, "TILE_WIDTH", 41)
        part = separate(name="part/", inks=INKS, crop="37,45,200x150", **options)
    assert np.array_equal(pixels(part / "proof.png"), pixels(whole / "proof.png")[45:195, 37:237])

    def stopping(work_dir, name, mark_done=WorkDir.mark_done):
        if name == "part-1":
            raise KeyboardInterrupt
        mark_done(work_dir, name)

    with monkeypatch.context() as interrupted, pytest.raises(KeyboardInterrupt):
        interrupted.setattr(WorkDir, "mark_done", stopping)
        separate(inks=INKS, **options)
    assert list(Path().glob(".irongall-*/part-0"))
    assert not Path("plates").exists()
    for path in separate(inks=INKS, **options).iterdir():
        assert path.read_bytes() == (whole / path.name).read_bytes()


@pytest.mark.parametrize("depth", [8, 16])
def test_the_folder_and_each_file_verify_until_edited(cli, depth):
    folder = separate(inks=INKS, depth=depth)
    assert [cli("verify", each).code for each in (folder, *folder.iterdir())] == [0] * 5
    (folder / "1-pink.png").replace(folder / "4-pink.png")
    assert cli("verify", folder).code == 1


def test_only_a_folder_of_separations_is_replaced(cli):
    separate(inks=INKS)
    assert len(list(separate(inks={"black": "black"}).iterdir())) == 2
    write("mine", "plates/notes.txt")
    assert "in use" in cli("poster recipe.toml --separations -o plates/").err
    assert Path("plates/notes.txt").exists()


def test_an_inks_name_is_kept_exactly_and_is_only_text():
    inks = {"PANTONE 286 C": "#0033a0", '../<a&"b">': "#ff48b0", "藍": "#2a9fd0"}
    folder = separate(inks=inks, marks=True)
    assert resolved(folder)["poster"]["inks"] == inks
    assert sorted(each.name for each in folder.iterdir())[:3] == [
        "1-PANTONE-286-C.png",
        "2-a-b.png",
        "3-藍.png",
    ]
    assert resolved(write(irongall.load(folder).to_toml()))["poster"]["inks"] == inks


def test_an_ink_can_be_set_by_its_name(cli):
    path = write(SPECIES.replace("dpi = 200", 'inks = { "Hot Pink" = "#ff48b0", blue = "blue" }'))
    shown = cli("show", path, "--set", 'poster.inks."Hot Pink"=false').out
    assert 'inks = { blue = "#0000ff" }' in shown


def test_ways_to_write_inks():
    clean = {"pink": "#ff48b0", "navy": "#000080"}
    for written in (" pink = #FF48B0 , navy,", ["pink=ff48b0", "navy"], {**clean, "red": False}):
        assert parse_inks(written) == clean


@given(
    st.one_of(
        st.text("ab#=, 0f\n", max_size=20),
        st.dictionaries(st.text(max_size=3), st.sampled_from(["red", 1, False, []])),
    )
)
def test_any_inks_are_read_or_refused(written):
    try:
        once = parse_inks(written)
    except ValueError:
        return
    assert parse_inks(once) == once


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--inks pink=#ff48", "has pink, which is not a color"),
        ("--inks Federal", "write Federal=#ff48b0"),
        ("-o a/", "add --separations"),
        ("--inks red,Red", "two inks called"),
        ("--inks All=red", "Rename it"),
        ("--inks " + ",".join(f"{n}=red" for n in range(9)), "from 1 to 8"),
        ("--separations --screen dots --lpi 90", "Lower this to 50"),
        ("--separations --plotter", "Take one out"),
        ("--separations -o a.tif", "/ for a folder"),
    ],
)
def test_refusals(cli, options, words):
    outcome = cli(f"poster {write(SPECIES)} {options}")
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err


def test_revision_2_keeps_yellow_yellow():
    def has_yellow(revision):
        art = irongall.load(
            write(SPECIES), style="white", overrides={"style.layers.dots.revision": revision}
        )
        return (art.frame(size=(300, 200)) == (0xFF, 0xB5, 0x11)).all(axis=2).sum() > 100

    assert (has_yellow(1), has_yellow(2)) == (False, True)


def test_a_dry_run_knows_the_size(cli):
    said = cli(f"poster {write(MAP)} --separations --dry-run -o a/").out
    size = sum(each.stat().st_size for each in separate(MAP).iterdir())
    assert float(said.split("File size: about ")[1].split()[0]) == pytest.approx(
        size / 1000, rel=0.5
    )


def test_proof_makes_the_proof_alone(cli):
    command = f"poster {write(SPECIES)} --separations"
    alone, folder = (Path(cli(f"{command} {each}").out.strip()) for each in ("--proof", ""))
    assert np.array_equal(pixels(alone), pixels(folder / "proof.png"))
