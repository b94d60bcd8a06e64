"""Contact sheets, and verifying."""

import html
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import irongall
from helpers import resolved, write
from irongall.core.shell import program
from irongall.formats.ffmpeg import run_ffmpeg
from irongall.formats.record import Record
from irongall.jobs.explore.cells import Cell, Thumbnail, neighbours
from irongall.jobs.explore.judging import best, judge

PAPER = np.full((128, 128, 3), 240, np.uint8)


def commands(page):
    found = re.findall("<code>(.*?)</code>", Path(page).read_text())
    listed = [shlex.split(html.unescape(each)) for each in found]
    assert all(words[: len(program())] == program() for words in listed)
    return [words[len(program()) :] for words in listed]


def cells(*masks):
    pictures = (Thumbnail(np.where(mask[..., None], np.uint8(20), PAPER), PAPER) for mask in masks)
    found = [Cell({}, picture=each, place=place) for place, each in enumerate(pictures, start=1)]
    judge(found)
    return found


def test_a_cells_command_gives_its_picture_and_a_bad_cell_spoils_nothing(cli, small):
    varied = "--vary sim.permeability=0.02,900,5000 --vary sim.start=disc,box"
    outcome = cli(f"explore {small} --seeds 3..4 {varied} --cell 160 --set", "plate.title=<b>")
    picture, page = outcome.out.split()
    text = Path(page).read_text()
    assert (text.count("<img"), text.count("Blew up."), text.count("Refused.")) == (4, 4, 4)
    assert not re.search(r'<b>|src="(?!data:)|href', text)
    words = commands(page)[1]
    assert cli(*words, "-o", "b.png", "--set", "plate=false").code == 0
    assert (resolved("b.png")["seed"], resolved("b.png")["sim"]["start"]) == (3, "box")
    assert (np.array(Image.open(picture))[18:138, 236:396] == np.array(Image.open("b.png"))).all()
    assert cli(f"explore {small} --seeds 1").out.split()[0] == "output/small-explore-2.png"


def test_around_keeps_the_seed_and_stays_near(cli, small):
    cli(f"explore {small} --around --amount 0.1 --cell 64 --at 0.2 --set sim.count=60 -o a.png")
    first, *others = commands("a.html")
    own = resolved(small)["sim"]
    assert first[-2:] == ["--seed", "1"]
    assert len({tuple(words) for words in others}) == 23
    for key, _, value in (words[-1].partition("=") for words in others):
        assert float(value) == pytest.approx(own[key.removeprefix("sim.")], rel=0.105)


DETAILED = """
[[figures]]
name = "whole"
sim = { kind = "chain", count = 20 }
poster.at = 0.1
traits.mood.calm = {}

[[figures]]
detail_of = "whole"
"""


@pytest.mark.parametrize("recipe", ["textbook", "film.toml"])
def test_around_changes_figures_and_not_their_details(recipe):
    write(DETAILED, "page.toml")
    write('shots = ["page.toml"]', "film.toml")
    art = irongall.load(recipe)
    for changes in neighbours(art._recipe, 8, 0.1)[1:]:
        assert not art.changed(changes)._recipe.has_runs_of(art._recipe)


def test_a_detail_has_no_measures_or_traits_of_its_own(cli):
    (row,) = irongall.load(write(DETAILED, "page.toml")).sweep("figures.0.sim.count", [20])
    said = cli("data page.toml").out
    assert "figures.0.energy" in row and "figures.0.mood" in said
    assert "figures.1" not in f"{row} {said}"


def test_dull_cells_are_marked_and_the_best_are_structured_and_unlike():
    y, x = np.indices((128, 128))
    gas = np.random.default_rng(0).random((128, 128)) < 0.3
    stripes, spots = np.sin(x / 3.1 + y / 9) > 0, np.sin(x / 4.3) * np.sin(y / 4.3) > 0.3
    blot = np.hypot(x - 64, y - 64) < 7
    found = cells(gas, stripes, np.roll(stripes, 5, 1), spots, x < 0, blot, stripes ^ (x + y < 2))
    assert [cell.flag for cell in found] == ["", "", "", "", "blank", "collapsed", "like 2"]
    assert {cell.place for cell in best(found, 2)} in ({2, 4}, {3, 4})


@pytest.mark.parametrize(
    "name", ["a.png", "a.tif", "a.jpg", "a.pdf", "a.svg", "a.mp4", "a.gif", "a.npz", "a.csv"]
)
def test_verify_passes_a_whole_file_and_not_a_cut_one(cli, small, name):
    command = {"mp4": "render", "gif": "render", "npz": "data", "csv": "data"}.get(
        name[2:], "poster"
    )
    cli(f"{command} {small} --seed random -o {name}")
    whole = cli(f"verify {name}")
    assert (whole.code, "byte for byte" in whole.out) == (0, True)
    content = Path(name).read_bytes()
    write(content[: len(content) * 9 // 10], name)
    cut = cli(f"verify {name}")
    assert cut.code
    assert re.search("cut short|holds no recipe", cut.out + cut.err)


@pytest.mark.parametrize(("command", "name"), [("poster", "a.svg"), ("data", "a.csv")])
def test_verify_passes_text_as_an_editor_saves_it(cli, small, command, name):
    cli(f"{command} {small} -o {name}")
    content = Path(name).read_bytes()
    for saved in (b"\xef\xbb\xbf" + content, content.rstrip()):
        outcome = cli(f"verify {write(saved, name)}")
        assert outcome.code == 0, outcome


def test_verify_of_an_archive_with_a_damaged_directory(cli, small):
    cli(f"data {small} -o a.npz")
    content = bytearray(Path("a.npz").read_bytes())
    content[content.index(b"PK\x01\x02") + 8] |= 1  # Marks its first member as encrypted.
    assert "damaged" in cli(f"verify {write(bytes(content), 'a.npz')}").out


def test_verify_of_frames(cli, small):
    cli(f"render {small} --shutter 180 -o frames/")
    assert cli("verify frames").code == cli("verify frames/frame-00004.png").code == 0
    Path("frames/frame-00005.png").unlink()
    assert "cut short" in cli("verify frames").out


@pytest.mark.parametrize(
    ("spoil", "code", "words"),
    [
        ("nothing", 0, "pixel for pixel"),
        ("a pixel", 1, "The file was edited"),
        ("the seed", 1, "differs at 1 s"),
        ("the record", 2, "holds no recipe"),
    ],
)
def test_verify_of_a_file_saved_again(cli, small, spoil, code, words):
    with Image.open(irongall.load(small).poster("a.png")) as image:
        about, record = PngImagePlugin.PngInfo(), image.info["irongall"]
        if spoil != "the record":
            about.add_itxt(
                "irongall",
                record.replace('"seed":1', '"seed":2') if spoil == "the seed" else str(record),
            )
        if spoil == "a pixel":
            image.putpixel((3, 3), (200, 0, 0))
        image.save("b.png", pnginfo=about)
    outcome = cli("verify b.png")
    assert (outcome.code, words in outcome.out + outcome.err) == (code, True), outcome


@pytest.mark.parametrize("name", ["a.png", "a.pdf", "a.svg", "a.npz", "a.csv"])
def test_verify_passes_another_version_and_compression(cli, small, name, monkeypatch):
    with monkeypatch.context() as other:
        other.setattr("irongall.jobs.simulating.VERSION", "0.0.1.dev")
        for module in ("pdf.objects", "png"):
            other.setattr(f"irongall.formats.{module}._LEVEL", 1)
        cli(f"{'data' if name[2:] in ('npz', 'csv') else 'poster'} {small} -o {name}")
    outcome = cli(f"verify {name}")
    assert (outcome.code, "byte for byte" in outcome.out) == (0, False), outcome


@pytest.mark.parametrize("name", ["a.png", "a.pdf", "a.svg"])
@pytest.mark.parametrize("change", ["style.layers.tendrils.width=1.2", "style.paper.color=#f6eee2"])
def test_verify_sees_a_slight_change(cli, small, name, change, monkeypatch):
    honest = irongall.load(small)._recipe.table()
    with monkeypatch.context() as forger:
        forger.setattr(
            "irongall.jobs.simulating.Record",
            lambda _, *rest, **more: Record(honest, *rest, **more),
        )
        cli(f"poster {small} --set {change} -o {name}")
    outcome = cli(f"verify {name}")
    assert (outcome.code, "edited" in outcome.out) == (1, True), outcome


def test_verify_sees_a_slowed_film(cli, small):
    cli(f"render {small} -o a.mp4")
    run_ffmpeg(["-itsscale", "2", "-i", "a.mp4", "-c", "copy", "b.mp4"], Path())
    assert "differs" in cli("verify b.mp4").out


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("verify whorls", "is a recipe, not an output"),
        ("explore whorls --around --amount nan", "--amount must be a number"),
        ("explore whorls -o mine.html", "mine.png would be replaced"),
        ("render whorls --seeds 1..2 -o ./", "Name a new folder"),
    ],
)
def test_refusals(cli, command, words):
    write("precious", "mine.png")
    outcome = cli(command)
    assert (outcome.code, words in outcome.err) == (2, True), outcome


def test_verify_sees_damage_within_a_gif(cli, small):
    content = bytearray(irongall.load(small).render("a.gif").read_bytes())
    middle = len(content) * 2 // 3
    content[middle : middle + 40] = b"\xff" * 40
    assert cli("verify", write(bytes(content), "a.gif")).code == 1


@pytest.mark.parametrize("output", ["", "-o a.png"])
def test_another_recipes_edition_has_its_own_manifest(cli, small, output):
    drag, torque = "--set sim.drag=0.2", "--set sim.torque=0.1"
    first, again, other = (
        cli(f"poster {small} {output} --seeds {more}").out.split()[-1]
        for more in (f"3,7 {drag} {torque}", f"4 {torque} {drag}", "3")
    )
    assert first == again != other
    assert [Path(each).read_text().count('"seed"') for each in (first, other)] == [3, 1]
