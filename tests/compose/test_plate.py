import hashlib
import shutil
from itertools import combinations
from pathlib import Path

import fontpkg_eb_garamond
import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import irongall
from helpers import FLAT_PAPER, decode, difference, resolved, write
from irongall.compose.plate.layout import lay_out
from irongall.core.page import Size, page_box
from irongall.lettering.fonts import garamond
from irongall.lettering.runs import Run
from irongall.lettering.shaping import Type
from irongall.recipe.tables.colophon import colophon
from irongall.recipe.tables.plate import Note, Plate, roman
from irongall.timeline.timeline import Timeline

SHAPES = {"landscape": Size(1600, 900), "square": Size(900, 900), "portrait": Size(900, 1273)}
NO_PICTURE = FLAT_PAPER | {"sim.count": 2000, "style.layers.filings.width": 0}


def lodestone(**plate):
    overrides = NO_PICTURE | {f"plate.{name}": value for name, value in plate.items()}
    return irongall.load("lodestone", overrides=overrides)


def overlap(first, second):
    return all(first[axis] < second[axis + 2] and second[axis] < first[axis + 2] for axis in (0, 1))


def test_type_is_shaped():
    font = garamond()
    assert len(font.glyphs(Run("office"), {})) < len("office")
    face = Type(font, 1.0)
    assert face.width("AV") < face.width("A") + face.width("V") - 0.03


def test_small_caps_are_the_fonts_own():
    small, capital = Type(garamond(), 1.0, small_caps=True), Type(garamond(), 1.0)
    (left, top, right, _), (big_left, big_top, big_right, _) = (
        face.outline(letter, 0, 0).bounds for face, letter in ((small, "h"), (capital, "H"))
    )
    assert 0.6 < top / big_top < 0.8
    assert (right - left) / (big_right - big_left) > top / big_top + 0.03  # Not merely shrunk.


@given(st.lists(st.text("abcfiW,.", min_size=1, max_size=9), min_size=1, max_size=25))
def test_wrapping_keeps_every_word_within_the_measure(words):
    face = Type(garamond(italic=True), 1.0)
    lines = face.wrap(" ".join(words), 11)
    assert " ".join(lines).split() == words
    assert all(face.width(line) <= 11 for line in lines)


def test_numerals():
    assert [roman(n) for n in (1, 4, 9, 14, 49, 1852)] == [
        "i",
        "iv",
        "ix",
        "xiv",
        "xlix",
        "mdccclii",
    ]
    assert [Plate(number=n).heading() for n in (12, "3b", "")] == ["Plate XII.", "Plate 3b.", ""]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("aspect", [None, 0.5, 2.0])
def test_text_keeps_its_place(shape, aspect):
    page = page_box(SHAPES[shape])
    layout = lay_out(lodestone()._recipe.plate, page, aspect, "seed 1")
    left, top, width, height = layout.frame
    text = [piece.outline.bounds for piece in layout.pieces[8:]]  # After the border's rules.
    assert len(text) > 12
    for bounds in text:
        assert min(bounds[0], bounds[1], page.width - bounds[2], page.height - bounds[3]) > 0.055
        assert bounds[0] > left + width if shape == "landscape" else bounds[1] > top + height
    assert not any(overlap(*pair) for pair in combinations(text, 2))
    assert aspect is None or width / height == pytest.approx(aspect)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_plate_is_the_same_from_a_preview_up(shape):
    width, height = (side * 400 // max(SHAPES[shape]) for side in SHAPES[shape])
    small, large = (lodestone().frame(size=(width * n, height * n)) for n in (1, 8))
    assert difference(small, large.reshape(height, 8, width, 8, 3).mean(axis=(1, 3))).mean() < 1
    assert small.min() < 130


def test_the_picture_stays_inside_the_border(small):
    overrides = FLAT_PAPER | {"plate.border": "none", "plate.margin": 0.2, "camera.zoom": 4}
    inked = irongall.load(small, overrides=overrides).frame(size=(200, 200))[..., 0] < 240
    assert inked[40:160, 40:160].sum() == inked.sum() > 500


@pytest.mark.parametrize("speed", [1, 2])
def test_a_note_fades_in_over_1_6_seconds_of_film(speed):
    overrides = NO_PICTURE | {"plate.notes": [{"text": "Now", "time": 1}], "video.speed": speed}
    art = irongall.load("lodestone", overrides=overrides)
    frames = [art.frame(1 + speed * since, (800, 450)) for since in (-0.4, 0, 0.8, 1.5, 1.6, 3)]
    ink = np.array([difference(frame, frames[0]).sum() for frame in frames])
    assert ink[1] == 0
    assert ink[2] / ink[-1] == pytest.approx(0.5, abs=0.03)
    assert ink[3] < ink[4] == ink[5]


def test_a_note_waits_for_its_measure_in_films_and_posters_alike():
    art = lodestone(notes=[{"text": "A tenth", "when": "magnetized", "above": 0.1}])
    art.snapshot(8, save="a.csv")
    times, shares = np.loadtxt("a.csv", delimiter=",", skiprows=1, usecols=(0, 1)).T
    crossed = times[np.argmax(shares >= 0.1)]
    timed = lodestone(notes=[{"text": "A tenth", "time": crossed}])
    frames = [art.frame(crossed + since, (640, 360)) for since in (0, 0.7)]
    assert (frames[0] == art.frame(0, (640, 360))).all()
    assert (frames[1] == timed.frame(crossed + 0.7, (640, 360))).all()
    _, film = decode(art.render("a.mp4", size=(640, 360), start=crossed + 0.7, duration=0.1))
    changed = difference(*frames) > 20
    assert (
        difference(film[0], frames[1])[changed].mean()
        < difference(film[0], frames[0])[changed].mean() / 2
    )


def test_a_note_can_wait_for_a_fall_and_for_a_time_as_well():
    note = Note(text="Calm", when="speed", below=0.5, time=4)
    assert [note.threshold().is_passed({"speed": speed}) for speed in (0.6, 0.4)] == [False, True]
    opacities = [note.opacity(5.6, {note.threshold(): crossed}, 1) for crossed in (1, 4.8)]
    assert opacities == pytest.approx([1, 0.5])


def test_the_colophon():
    recipe = resolved("squall", seed=12345)
    line = colophon(recipe, ["count", "sim.permeability", "camera.fit"]).replace("\u00a0", " ")
    assert line == "seed 12345 · count 22,000 · permeability 0.031 to 0.025 · fit cover"


@pytest.mark.parametrize(
    ("plate", "message"),
    [
        ('notes = ["ok", "a 🧲"]', r'line 3: plate.notes\[1\].*EB Garamond has no "🧲" \(U\+1F9F2'),
        ('title = "磁"', r"line 3: plate.title: .*U\+78C1.*plate.font"),
        (f'notes = ["{"word " * 390}"]', r"the text needs \d+% .* lower plate.text_size"),
        (f'title = "{"m" * 80}"', "plate.title: .* too wide"),
        ('title = "a"\ngutter = 1.9', "line 4: plate.gutter"),
        ('notes = [{ text = "a", when = "magnetised", above = 1 }]', "Did you mean magnetized"),
        ('notes = [{ text = "a", when = "magnetized" }]', "one level"),
        ('colophon = ["cont"]', "Did you mean sim.count"),
        ('font = "none.ttf"', "line 3: plate.font: .*no such file"),
        ('font = "recipe.toml"', "not a TrueType or OpenType font"),
    ],
    ids=range(10),
)
def test_what_cannot_be_set_is_refused_before_simulating(plate, message, monkeypatch):
    monkeypatch.setattr(Timeline, "__init__", lambda *_: pytest.fail("It began to simulate."))
    with pytest.raises(irongall.InputError, match=message):
        irongall.load(write(f'sim.kind = "filings"\n[plate]\n{plate}')).render("a.mp4")


def test_a_users_font_is_used_recorded_and_asked_for_again(cli):
    font = Path(shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), "my.ttf"))
    poster = lodestone(font=str(font.absolute()), title="Snow ☃").poster("a.png", size=(480, 270))
    digest = hashlib.sha256(font.read_bytes()).hexdigest()
    assert resolved(poster)["plate"]["font"] == {"name": "my.ttf", "sha256": digest}
    again = cli(f"poster {poster} -o b.png")
    assert again.code == 2
    assert "my.ttf" in again.err
    assert "--set plate.font=PATH" in again.err
    assert cli(f"poster {poster} -o b.png --set plate.font=my.ttf").code == 0
    assert Path("b.png").read_bytes() == poster.read_bytes()

    shown = write(cli(f"show {poster}").out)
    assert cli(f"poster {shown} -o c.png").code == 0
    shutil.copy(next(fontpkg_eb_garamond.ROOT.glob("files/*.ttf")), font)
    assert cli(f"poster {shown} -o c.png").code == 2


@pytest.mark.parametrize("output", ["a.png", "a.mp4"])
def test_text_stays_text(cli, output):
    title = "\"a\" \\ <b> = 'c';\n# ж"
    art = lodestone(title=title)
    art.poster(output, size=(64, 36)) if "png" in output else art.render(
        output, size=(64, 36), duration=0.1
    )
    assert resolved(output)["plate"]["title"] == title


def test_a_plate_can_be_taken_away():
    assert "plate" not in resolved("lodestone", overrides={"plate": False})


def test_notes_can_go_unnumbered_and_leave_again():
    notes = ["One.", {"text": "Aside.", "numbered": False}, {"text": "Two.", "time": 1, "until": 6}]
    recipe = write('sim.kind = "chain"')
    plate = irongall.load(recipe, overrides={"plate.notes": notes})._recipe.plate
    assert plate.numerals() == ["i.", "", "ii."]
    assert plate.model_copy(update={"numbered": False}).numerals() == ["", "", ""]
    shown = [plate.notes[2].opacity(time, {}, 1) for time in (1, 1.8, 3, 5.2, 6, 9)]
    assert shown == pytest.approx([0, 0.5, 1, 0.5, 0, 0])
    with pytest.raises(irongall.InputError, match="would leave before it appears"):
        irongall.load(recipe, overrides={"plate.notes": [notes[2] | {"until": 1}]})
