"""Text in any script: its order, its joins and its line breaks; and web fonts."""

from pathlib import Path

import matplotlib
import numpy as np
import pytest
from fontTools import subset
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st

import irongall
from helpers import write
from irongall.lettering.fonts import Font, garamond
from irongall.lettering.runs import Run, reads_from_the_right, visual_runs
from irongall.lettering.shaping import Type

DEJAVU = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
JAPANESE = "鉄の粉は磁石のまわりでゆっくりと向きを変え、見えない力の線を紙の上に描き出します。"


@pytest.fixture(scope="module")
def font():
    return Font("DejaVu", DEJAVU.read_bytes())


def seen(face, text):
    """The characters that the glyphs stand for, from left to right."""
    file = TTFont(DEJAVU)
    characters = {file.getGlyphID(name): chr(code) for code, name in file.getBestCmap().items()}
    return "".join(characters.get(each.glyph.number, "?") for each in face._shape(text))


@pytest.mark.parametrize(
    ("text", "from_left"),
    [
        ("שדה מגנטי בשנת 1831", "1831 " + "שדה מגנטי בשנת"[::-1]),
        ("Iron is ברזל, 26.", "Iron is 26 ," + "ברזל"[::-1] + "."),
        ("שדה Iron (1831)", "Iron (1831) " + "שדה"[::-1]),
        ("(שדה) 1,831.5", "1,831.5 (" + "שדה"[::-1] + ")"),
        ("a \u2067שדה 12\u2069 b", "a  12 " + "שדה"[::-1] + "  b"),
    ],
)
def test_mixed_directions_come_in_reading_order(font, text, from_left):
    assert seen(Type(font, 1.0), text) == from_left


def test_arabic_keeps_its_joins_and_its_digits_in_order(font):
    title = Type(font, 1.0, small_caps=True, tracking=0.1)
    assert seen(title, "حقل مغناطيسي 1831").startswith("1831 ")
    assert seen(title, "A حقل") == "A \ufede\ufed8\ufea3"  # Final, medial and initial forms.
    assert [each.gap for each in title._shape("حقل")] == [0, 0, 0]
    assert seen(title, "ح\u200cق")[0] == "ق"  # A non-joiner still parts them.


def test_a_later_line_keeps_its_paragraphs_direction(font):
    face = Type(font, 1.0)
    assert seen(face.for_paragraph("שדה Iron!"), "Iron!") == "!Iron"
    assert seen(face, "Iron!") == "Iron!"


@given(st.text("aב ع1٢.(),\u200d\u0301", max_size=12))
def test_runs_hold_every_letter_once(text):
    runs = visual_runs(text, from_the_right=reads_from_the_right(text))
    found = "".join(run.text for run in runs)
    assert sorted(found.replace("\u200d", "")) == sorted(text.replace("\u200d", ""))


def test_plain_text_is_one_run():
    assert visual_runs("Ampère — Ω, 磁", from_the_right=False) == [Run("Ampère — Ω, 磁")]


@pytest.fixture(scope="module")
def any_script(tmp_path_factory):
    """A font that has one glyph for every Japanese and Thai character."""
    file = TTFont(DEJAVU)
    for table in file["cmap"].tables:
        if table.isUnicode():
            table.cmap |= dict.fromkeys([*map(ord, JAPANESE), *range(0xE01, 0xE5C)], "H")
    file.save(path := tmp_path_factory.mktemp("fonts") / "any.ttf")
    return path


@pytest.mark.parametrize("per_line", range(4, 24))
def test_japanese_fills_its_lines_and_starts_none_with_a_stop(any_script, per_line):
    face = Type(Font("any", any_script.read_bytes()), 1.0)
    lines = face.wrap(JAPANESE, face.width("鉄" * per_line) + 1e-9)
    assert "".join(lines) == JAPANESE
    assert all(per_line - 2 <= len(line) <= per_line for line in lines[:-1])
    assert not any(line[0] in "、。" for line in lines)


def test_thai_breaks_between_words(any_script):
    face, words = Type(Font("any", any_script.read_bytes()), 1.0), ["ภาษา", "ไทย", "สวยงาม"]
    assert face.wrap("".join(words), face.width("ก" * 6) + 1e-9) == words


def test_a_japanese_note_is_set(any_script):
    plate = {"font": str(any_script), "notes": [JAPANESE]}
    art = irongall.load(write('sim = { kind = "chain", count = 9 }'), overrides={"plate": plate})
    rows = (art.frame(0, (800, 500))[:, 620:, 0] < 120).any(axis=1)
    assert np.count_nonzero(np.diff(rows.astype(int)) == 1) >= 3


def test_latin_text_breaks_at_a_hyphen_only_if_it_must():
    face = Type(garamond(), 1.0)
    assert face.wrap("a well-made plate", face.width("well-made")) == ["a", "well-made", "plate"]
    assert face.wrap("electro-magnet", face.width("electro-m")) == ["electro-", "magnet"]
    assert face.wrap("electro\u00admagnet", face.width("electro-m")) == ["electro-", "magnet"]


@pytest.mark.parametrize("flavor", ["woff", "woff2"])
def test_a_web_font_sets_as_its_plain_one_does(flavor):
    file, cutter = TTFont(DEJAVU), subset.Subsetter()
    cutter.populate(text="AVTOavto ")
    cutter.subset(file)
    file.save("plain.ttf")
    file.flavor = flavor
    file.save(f"web.{flavor}")
    recipe = write('sim = { kind = "chain", count = 9 }\nplate.title = "Avto"')
    plain, web = (
        irongall.load(recipe, overrides={"plate.font": name}).frame(0, (400, 250))
        for name in ("plain.ttf", f"web.{flavor}")
    )
    assert (plain == web).all()
    write(Path(f"web.{flavor}").read_bytes()[:-200], "cut")
    with pytest.raises(irongall.InputError, match="not a TrueType"):
        irongall.load(recipe, overrides={"plate.font": "cut"})
