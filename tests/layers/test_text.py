"""Free type."""

import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import resolved, write
from irongall.lettering.fonts import garamond_file
from irongall.sims import SYSTEMS
from mapping import BOX, art, ink

NOTHING = {"dots": {"opacity": 0}}


def lettered(tables=None, **keys):
    return art({}, layers=NOTHING | {"text": {"text": "HIH", "size": 0.2} | keys}, **tables or {})


def bounds(artwork):
    """The left, top, right and bottom of the ink, in shares of the page."""
    rows, columns = np.nonzero(ink(artwork, 400) > 0.3)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]) / 400


@pytest.mark.parametrize("system", SYSTEMS)
def test_any_system_keeps_its_own_drawing_under_a_title(system):
    recipe = f'sim.kind = "{system}"\n'
    plain = list(resolved(write(recipe))["style"]["layers"])
    titled = write(recipe + 'style.layers.title = { kind = "text", text = "A" }')
    assert list(resolved(titled)["style"]["layers"]) == [*plain, "title"]


def test_type_and_maps_stay_where_they_are_when_another_drawing_is_picked():
    layers = {"map": {}, "tendrils": {}, "text": {"text": "A"}}
    shown = write(art({"m": {"noise": True}}, layers=layers).to_toml())
    assert list(resolved(shown, style="dots")["style"]["layers"]) == ["map", "dots", "text"]


@pytest.mark.parametrize(
    ("align", "side"), [("left", [1, 0]), ("center", [0.5, 0.5]), ("right", [0, 1])]
)
def test_it_is_placed_by_its_aligned_side_and_the_middle_of_its_capitals(align, side):
    left, top, right, bottom = bounds(lettered(at=[0.45, 0.8], align=align))
    assert np.dot([left, right], side) == pytest.approx(0.45, abs=0.01)
    assert (top + bottom) / 2 == pytest.approx(0.8, abs=0.004)
    assert bottom - top == pytest.approx(0.2 * 0.655, abs=0.005)


def test_a_size_in_points_is_that_size_on_the_poster():
    poster = {"poster": {"at": 0, "paper": "5x5in"}}
    assert bounds(lettered(poster, size="72 pt")) == pytest.approx(bounds(lettered(size=0.2)))


def test_weight_tracking_leading_turning_and_color():
    def extent(**keys):
        left, top, right, bottom = bounds(lettered(**keys))
        return np.array([right - left, bottom - top])

    assert ink(lettered(weight=800)).sum() > 1.5 * ink(lettered()).sum()
    assert extent(tracking=0.5) - extent() == pytest.approx([0.2, 0], abs=0.006)
    assert extent(text="HIH\nHIH", leading=2) - extent() == pytest.approx([0, 0.4], abs=0.006)
    assert (
        np.abs(ink(lettered(text="Lo", rotate=90)) - np.rot90(ink(lettered(text="Lo")))).mean()
        < 1e-3
    )
    pixels = lettered(color="#ff0000").frame(size=(200, 200)).reshape(-1, 3)
    assert pixels[pixels[:, 1].argmin()].tolist() == [255, 0, 0]


def test_a_long_line_is_broken_to_stay_on_the_page_or_within_its_measure():
    words = {"text": "lines of force " * 6, "size": 0.06}
    assert 0.035 < bounds(lettered(**words))[0] < 0.15
    assert 0.3 <= bounds(lettered(**words, measure=0.4))[0] < 0.4


def test_its_time_on_screen_is_counted_from_the_start_of_the_film():
    video = {"video": {"start": 1, "speed": 0.5}}
    artwork, whole = lettered(video, show=[1, 3], fade_out=1), ink(lettered()).sum()
    shares = [ink(artwork, at=1 + film / 2).sum() / whole for film in (0.9, 1.25, 1.8, 2.5, 3)]
    assert shares == pytest.approx([0, 0.5, 1, 0.5, 0], abs=0.02)


def test_a_poster_that_misses_its_text_says_so(caplog):
    lettered(show=[2, 3]).poster("a.png", size=(40, 40))
    assert "--set style.layers.text.show=false" in caplog.text


def test_it_clears_the_marks_behind_it_as_it_appears():
    def drawn(at, **keys):
        text = {"text": "III", "size": 0.3, "opacity": 0, "show": [1, 9], "fade_in": 1} | keys
        return ink(art({}, BOX, {"segments": {"width": 4}, "text": text}), at=at)

    behind = np.s_[72:128, 72:128]
    assert drawn(2, clear=0.25)[behind].max() < 0.02
    assert drawn(1.5, clear=0.25)[behind].mean() == pytest.approx(
        drawn(1.5)[behind].mean() / 2, rel=0.25
    )
    assert np.abs(drawn(2, clear=0.25) - drawn(2))[:50].mean() < 1e-3
    assert (drawn(0.9, clear=0.25) == drawn(0.9)).all()


def test_it_may_lie_in_a_plates_margin_and_is_set_once_in_a_sweep():
    tables = {
        "plate": {"margin": 0.2, "border": "none"},
        "sweep": {"key": "seed", "values": [1, 2]},
    }
    keys = {"at": [0.5, 0.1], "size": 0.1, "opacity": 0.5}
    assert (ink(lettered(tables, **keys)) == ink(lettered(**keys))).all()


def test_its_font_is_asked_for_again_before_any_work(cli):
    font = write(garamond_file(italic=True).read_bytes(), "mine.ttf")
    lettered(font="mine.ttf").poster("a.png", size=(60, 60))
    assert Image.open("a.png").convert("L").getextrema()[0] < 100
    assert "--set style.layers.text.font=PATH" in cli("poster a.png -o b.png").err
    assert cli("poster a.png -o b.png", f"--set=style.layers.text.font={font}").code == 0


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"size": 14}, 'size: 14 is not a size.*"14pt"'),
        ({"size": "big"}, "is not a size"),
        ({"show": [3, 1]}, "show: it would never be seen"),
        ({"text": "海"}, "text: the font EB Garamond has no"),
    ],
)
def test_a_fault_is_named(keys, said):
    with pytest.raises(irongall.InputError, match=said):
        lettered(**keys)
