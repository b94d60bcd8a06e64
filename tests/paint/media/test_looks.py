"""Each medium does what it is named for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irongall.core import color
from irongall.core.marks import strokes
from irongall.core.medium import Ground, Surface
from irongall.core.page import Box
from irongall.paint.ink_amounts import Separator
from irongall.paint.media.pen import Pen
from printing import BLACK, SIDE, line, patch, printed

PINK, BLUE, YELLOW = "#ff48b0", "#0078bf", "#ffe800"
NIGHT = {"paper": "#000000", "inks": ("#ffffff",)}
ACROSS = [[2, 20], [38, 20]]


def darkness(sheet):
    return 1 - sheet.mean(axis=-1) / 255


def test_pen_is_sepia_where_thin_and_near_black_where_it_pools():
    def absorbed(*marks, **settings):
        sheet = printed("pen", marks, 24, feather=0, rim=0, **settings)
        return (1 - sheet[460:500, 470:490] / 255).mean(axis=(0, 1))

    hairline, broad = absorbed(line(ACROSS, 0.08)), absorbed(line(ACROSS, 3))
    assert hairline[0] / hairline[2] < 0.8 < broad[0] / broad[2]
    gray = absorbed(line(ACROSS, 0.08), sepia=0)
    assert gray[0] / gray[2] > 0.9
    crossing = absorbed(line(ACROSS, 3), line([[20, 2], [20, 38]], 3))
    assert broad.mean() + 0.03 < crossing.mean()
    assert crossing.max() < 0.98


@pytest.mark.parametrize(("kind", "ink"), [("pen", BLACK), ("wash", BLUE)])
def test_a_rim_is_darker_than_the_middle(kind, ink):
    def rim_over_middle(rim):
        still = {"wander": 0, "blooms": 0} if kind == "wash" else {}
        profile = darkness(printed(kind, [line(ACROSS, 4, ink)], 24, rim=rim, **still))[
            :, 100:-100
        ].mean(1)
        return profile[425:440].max() / profile[470:490].mean()

    assert rim_over_middle(0) < 1.01 < 1.05 < rim_over_middle(1)


def test_pen_feathers_along_fibres_and_not_evenly():
    def beside(feather):
        return darkness(printed("pen", [line(ACROSS, 2)], 24, feather=feather))[510, 100:-100]

    assert beside(0).max() < 0.05
    assert beside(0.17).max() > 0.25
    assert np.median(beside(0.17)) < 0.05


def test_a_nib_runs_dry_along_a_line_and_not_across_the_page():
    along = np.linspace(0, 400, 401)
    rows = [np.column_stack([along, np.full(401, y)]) for y in np.arange(0, 60, 5.0)]
    lines = strokes(np.arange(13) * 401, np.vstack(rows) / SIDE, 0.01, 1.0, np.full(3, 0.9))

    def opacity(dry):
        sheet = Ground("#ffffff", (BLACK,), 0), Surface("smooth", 1, SIDE, Box(0, 0, 1, 1), None)
        return Pen(dry=dry).restroke(lines, *sheet).opacity.reshape(12, 401)

    assert (opacity(0) == 1).all()
    dry = opacity(1)
    assert 0.1 < (dry < 0.99).mean() < 0.5
    assert np.corrcoef(dry[:, :-5].ravel(), dry[:, 5:].ravel())[0, 1] > 0.7
    assert abs(np.corrcoef(dry[:-1].ravel(), dry[1:].ravel())[0, 1]) < 0.25


def test_letterpress_prints_pale_tone_as_less_solid_ink():
    pale = darkness(printed("letterpress", [line(ACROSS, 0.5, opacity=0.4)], 48))[:, 200:-200]
    assert np.median(pale.max(axis=0)) > 0.8
    assert pale.sum(axis=0).mean() / 48 == pytest.approx(0.5 * 0.4 * 0.92, rel=0.08)


def test_letterpress_is_starved_in_the_middle_and_squeezed_to_the_edge():
    bare = darkness(printed("letterpress", [patch(5, 5, 30, 30)], 24, starve=3)) < 0.5
    assert 0.05 < bare[200:760, 200:760].mean() < 0.16
    assert bare[122:125, 200:760].mean() < bare[200:760, 200:760].mean() / 3
    assert (
        darkness(printed("letterpress", [patch(5, 5, 30, 30)], 24, starve=0))[200:760, 200:760]
        > 0.8
    ).all()


def test_a_bite_and_a_plate_mark_are_lit_from_the_upper_left_unless_relief_is_left_out():
    def sheet(relief, **settings):
        plate = Box(0.1, 0.1, 0.8, 0.8)
        own = printed(
            "letterpress",
            [patch(15, 15, 10, 10)],
            paper="#c0c0c0",
            relief=relief,
            plate=plate,
            **settings,
        )
        return own[:, 220:260].mean(axis=(1, 2)) - 192

    lit = sheet(1)
    assert lit[48] < -6 < 2 < lit[432]  # The plate's upper wall, and its lower.
    assert lit[178] < -3 < 3 < lit[301]
    assert abs(sheet(1, plate_mark=False)[48]) < 0.1
    assert np.abs(sheet(0)[[48, 178, 301, 432]]).max() < 0.5


def test_riso_screens_each_ink_at_its_own_angle_and_pitch():
    def strongest_wave(ink, **settings):
        tint = color.from_rgb(0.6 + 0.4 * color.rgb(ink)[None])
        sheet = darkness(
            printed(
                "riso",
                [line([[-9, 20], [49, 20]], 60, tint)],
                inks=(BLUE, PINK, YELLOW),
                **settings,
            )
        )
        power = np.abs(np.fft.fftshift(np.fft.fft2(sheet - sheet.mean()))) ** 2
        down, across = (np.array(np.unravel_index(power.argmax(), power.shape)) - 240) / SIDE
        return (
            np.degrees(np.arctan2(down, across)) % 90,
            1 / np.hypot(down, across),
            power.max() / power.sum(),
        )

    found = np.array([strongest_wave(ink) for ink in (BLUE, PINK, YELLOW)])
    assert found[:, 0] == pytest.approx([45, 15, 75], abs=1)
    assert found[:, 1] == pytest.approx(0.59, rel=0.02)
    assert strongest_wave(BLUE, screen="grain")[2] < 0.001 < 0.03 < found[0, 2]


def test_riso_prints_a_fine_line_in_one_ink_and_mixes_a_broad_one():
    def inks_in(width):
        sheet = printed("riso", [line(ACROSS, width, "#e8407f")], inks=(PINK, YELLOW), slip=1.5)
        return (sheet[..., 1].min() < 128, (sheet[..., 2] < sheet[..., 1] - 40).any())

    assert (inks_in(0.4), inks_in(5)) == ((True, False), (True, True))


def test_letterpress_keeps_a_hairline_whole():
    hairline = darkness(printed("letterpress", [line([[2, 18], [38, 22]], 0.06)]))[:, 40:-40].sum(
        axis=0
    )
    assert np.percentile(hairline, 1) > 0.6 * hairline.mean()


def test_riso_inks_slip_and_overprint():
    marks = [line(ACROSS, 6, BLUE), line([[20, 2], [20, 38]], 6, YELLOW)]
    sheet = printed("riso", marks, inks=(BLUE, YELLOW), starve=0, slip=1)
    assert sheet[240, 240] == pytest.approx(color.rgb(BLUE) * color.rgb(YELLOW) * 255, abs=1)
    blue, yellow = np.flatnonzero(sheet[:, 60, 0] < 128), np.flatnonzero(sheet[60, :, 2] < 128)
    assert (blue.mean(), yellow.mean()) == (239.5, 239.5 + round(0.85 * 12))


@given(st.lists(st.floats(0.15, 0.85), min_size=3, max_size=3))
def test_a_separation_multiplies_back_to_its_color(amounts):
    inks = 1 - np.array([color.rgb(each) for each in (BLUE, PINK, YELLOW)])

    def through(shares):
        return (1 - np.array(shares)[:3, None] * inks).prod(axis=0)

    found = Separator(inks).amounts(1 - through(amounts)[None])[0]
    assert through(found) == pytest.approx(through(amounts), abs=0.03)


@pytest.mark.parametrize(("blue", "yellow"), [("#0000ff", "#ffff00"), ("#275d82", "#dda63f")])
def test_in_a_wash_blue_over_yellow_is_green(blue, yellow):
    sheet = printed("wash", [line(ACROSS, 20, yellow), line(ACROSS, 20, blue)], 4)
    red, green, own_blue = sheet[60:100].mean(axis=(0, 1))
    assert green > 1.25 * max(red, own_blue)


@pytest.mark.parametrize("kind", ["pen", "letterpress", "wash"])
@pytest.mark.parametrize("coats", [1, 40])
def test_an_ink_that_is_lighter_than_the_paper_in_one_channel_keeps_its_hue(kind, coats):
    navy = line(ACROSS, 10, "#1f3a7a")
    crossing = strokes(
        2 * np.arange(coats + 1), np.tile(navy.point, (coats, 1)), navy.width[0], 1, navy.color
    )
    for marks in ([navy] * coats, [crossing]):
        red, green, blue = printed(kind, marks, 4, "#d9a521")[70:90, 40:120].mean(axis=(0, 1))
        assert (red < 90, green < 120, 90 < blue < 135) == (True, True, True)


def test_a_wash_granulates_and_blooms():
    def spreads(**settings):
        own = darkness(printed("wash", [patch(-5, -5, 50, 50, "#6f9ba8")], **settings))
        broad = own.reshape(10, 48, 10, 48).mean(axis=(1, 3))
        return np.diff(own, axis=1).std(), broad.std()

    flat = spreads(granulation=0, blooms=0)
    grained, bloomed = spreads(blooms=0), spreads(granulation=0)
    assert max(flat) < 1e-4
    assert (grained[0] > 0.008, grained[1] < 0.008) == (True, True)
    assert (bloomed[0] < 0.008, bloomed[1] > 0.02) == (True, True)


@pytest.mark.parametrize("theme", [{}, {"paper": "#17457c", "inks": ("#f2f7f8",)}])
def test_a_sunprint_is_blue_with_pale_shadows_and_a_ragged_bare_edge(theme):
    ink = theme.get("inks", [BLACK])[0]
    sheet = printed("sunprint", [patch(15, 15, 10, 10, ink)], border=4, **theme)
    red, _, blue = sheet[100:150, 100:380].mean(axis=(0, 1))
    assert blue > red + 70
    assert min(sheet[200:280, 200:280].min(), sheet[:10].min()) > 220
    begins = (sheet[100:380, :, 0] < 150).argmax(axis=1) / 12
    assert (1 < begins.mean() < 7, begins.std() > 0.5) == (True, True)
    assert printed("sunprint", [], border=0, **theme)[..., 0].max() < 90


def test_glow_adds_up_to_white_and_blooms():
    def lit(count, **settings):
        return printed("glow", [line(ACROSS, 2, "#ff6010", 0.5)] * count, 4, **NIGHT, **settings)

    one, two, many = (lit(count, bloom=0)[80, 80] for count in (1, 2, 80))
    assert (two > 1.45 * one).all()
    assert many.min() > 245
    assert lit(1, bloom=0)[100, 80].max() < 1 < 2 < lit(1)[100, 80, 0] < lit(4)[100, 80, 0]


def test_a_large_glowing_dot_has_a_white_core_and_a_colored_halo():
    sheet = printed("glow", [line([[20, 20]] * 2, 3, "#4080ff")], **NIGHT, bloom=0)
    core, halo = sheet[240, 240], sheet[240, 240 + 23]
    assert core.min() > 240
    assert halo[2] > 2 * halo[0] > 10
