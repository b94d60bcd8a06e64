import numpy as np
import pytest

import irongall
from helpers import FLAT_PAPER, decode, difference, write
from irongall.compose.composer import Composer
from irongall.jobs.execution.context import JobContext
from irongall.jobs.film.frames import paint_frames
from irongall.jobs.simulating import timeline_at
from irongall.kernels.workers import Workers
from irongall.paint import tiles
from irongall.paint.pixels import to_rgb
from irongall.sims.pendulum.basins import Basins

BOUNDARY = [0.31234567, 2.1]


def load(style="basin", **values):
    overrides = {name.replace("__", "."): value for name, value in values.items()}
    return irongall.load(
        write('sim.kind = "pendulum"'), style=style, overrides=FLAT_PAPER | overrides
    )


@pytest.fixture
def releases(monkeypatch):
    """The size and precision of each batch that the map is asked for."""
    calls, real = [], Basins.__call__

    def counting(self, release, *, precise):
        calls.append((len(release), precise))
        return real(self, release, precise=precise)

    load().frame(0, (8, 8))  # The table's census is not part of any picture.
    monkeypatch.setattr(Basins, "__call__", counting)
    return calls


def painted(art):
    with Workers(2) as workers:
        recipe, context = art._recipe, JobContext(workers)
        composer = Composer(recipe, recipe.video.size, is_film=True)
        return np.array(
            list(paint_frames(composer, timeline_at(recipe, 0, context), context, to_rgb))
        )


def test_each_basin_has_its_magnets_ink_and_is_paler_where_sooner():
    flat = load(style__layers__basin__shading=0).frame(0, (120, 120))
    inks = [flat[40, 60], flat[70, 43], flat[70, 77]]
    assert (
        difference(np.array(inks), np.array([[184, 64, 42], [39, 93, 130], [221, 166, 63]])).max()
        <= 1
    )
    shaded = load().frame(0, (120, 120)).sum(axis=2)
    assert shaded[40, 60] > shaded[40, 66] > shaded[40, 72]


def test_extra_samples_go_only_to_boundaries_and_smooth_them(releases):
    def picture(side, **values):
        return load(sim__friction=0.35, **values).frame(0, (side, side))

    smooth = picture(150)
    assert sum(count for count, _ in releases) < 4 * 150 * 150
    truth = (
        picture(900, style__layers__basin__samples=1).reshape(150, 6, 150, 6, 3).mean(axis=(1, 3))
    )
    jagged = picture(150, style__layers__basin__samples=1)
    assert ((smooth - truth) ** 2).mean() < ((jagged - truth) ** 2).mean() / 8


@pytest.mark.parametrize("style", ["basin", "engraved"])
def test_the_map_has_no_seams(style, monkeypatch):
    whole = load(style).frame(0, (130, 90))
    monkeypatch.setattr(tiles, "TILE_WIDTH", 23)
    assert (load(style).frame(0, (130, 90)) == whole).all()


def test_an_engraving_is_lines_on_paper_heavier_where_later():
    art = load("engraved", style__layers__basin__gap=40, sim__friction=0.5)
    is_paper = (art.frame(0, (300, 300)) == (0xF4, 0xEC, 0xE0)).all(axis=2)
    assert is_paper[90:110, 135:165].mean() > 0.6 > 0.35 > is_paper[:30, :30].mean() > 0.02


def test_a_map_that_does_not_change_is_computed_once_for_a_film(releases):
    art = load("pendulum", video={"size": "96x160", "duration": 0.5})
    art.frame(0)
    for_one = sum(count for count, _ in releases)
    _, frames = decode(art.render("a.mp4"))
    assert sum(count for count, _ in releases) == 2 * for_one
    assert difference(frames[0], frames[-1]).max() > 40  # The bob did move.


def test_an_animated_table_flows_and_its_frames_are_posters():
    art = load(
        sim__friction={"keys": [[0, 0.4], [0.1, 0.25]]}, video={"size": "64x64", "duration": 0.1}
    )
    frames = painted(art)
    assert difference(frames[0], frames[2]).mean() > 10
    assert (frames[2] == art.frame(2 / 30)).all()


def test_a_zoom_does_not_shimmer_and_reuses_its_samples(releases):
    zoom = {"keys": [[0, 1.45], [0.4, 1.55]]}  # Across a change of level.
    camera = {"zoom": zoom, "center": [2.2, -1.2], "rotate": 10}
    art = load(
        camera=camera, video={"size": "128x128", "duration": 0.4}, style__layers__basin__samples=4
    )
    film = painted(art).astype(float)
    for_film = sum(count for count, _ in releases)
    stills = np.array([art.frame(frame / 30) for frame in range(12)], float)
    assert for_film < sum(count for count, _ in releases) - for_film

    def jitter(frames):
        return np.abs(np.diff(frames, n=2, axis=0)).mean(axis=(1, 2, 3))

    assert jitter(film).max() < jitter(stills).mean() / 3
    assert np.abs(film - stills).mean() < 14
    assert abs(film.mean() - stills.mean()) < 1


def test_precision_is_chosen_once_from_the_deepest_zoom(releases):
    load(camera__zoom=25).frame(0, (16, 16))
    assert {precise for _, precise in releases} == {False}
    releases.clear()
    load(camera__zoom={"keys": [[0, 1], [9, 1e6]]}).frame(0, (16, 16))
    assert {precise for _, precise in releases} == {True}


def test_a_boundary_is_still_sharp_a_billion_times_deep():
    basins = load().snapshot(0).samplers["basins"]

    def basin(y):
        return basins(np.array([[0.4, y]]), precise=True).basin[0]

    inside, outside = 1.0, 1.5
    assert basin(inside) != basin(outside)
    for _ in range(45):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if basin(middle) == basin(inside) else (inside, middle)
    camera = {"center": [0.4, inside], "zoom": 1e9}
    column = load(camera=camera, style__layers__basin__shading=0).frame(0, (41, 40))[:, 20]
    is_red = difference(column, np.array([184, 64, 42])).max(axis=1) <= 1
    assert is_red[21:].all()
    assert not is_red[19]


def test_past_float64_it_says_so():
    art = load(camera__zoom={"keys": [[0, 1], [9, 1e14]]})
    with pytest.raises(irongall.InputError, match=r"camera\.zoom: .* float64 can resolve"):
        art.render("a.mp4")


@pytest.mark.parametrize("magnets", [0, 1, 20])
@pytest.mark.parametrize("style", ["pendulum", "twins", "arrows", "swarm"])
def test_any_number_of_magnets_can_be_drawn(style, magnets):
    values = {"sim__swarm__count": 50, "sim__friction": 0.6}
    picture = load(style, sim__magnets=magnets, **values).frame(1.01, (64, 48))
    assert picture.std(axis=(0, 1)).min() > 0
    charted = load(style, sim__magnets=magnets, style__layers__shares={}, **values)
    assert (charted.frame(1.01, (64, 48)) != picture).any() == (magnets > 0)
