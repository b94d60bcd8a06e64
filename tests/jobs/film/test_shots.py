"""Recipes one after another."""

import tracemalloc
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import irongall
from composing import CLOUD, SIZE, entries, write_parts
from helpers import decode, difference, resolved, write
from irongall.core import color
from irongall.jobs.execution import checkpoints
from irongall.jobs.film import job

FLAT = "paper = { grain = 0, stains = 0, vignette = 0 }\n"
CLOUDY, RINGED = 'recipe = "cloud"\nduration = 0.6', 'recipe = "ring"\nduration = 0.6'


@pytest.fixture(autouse=True)
def parts():
    write_parts()


def film(*shots, head="", **options):
    return irongall.load(write(head + entries("shots", *shots), "film.toml"), **options)


def frames_of(art, **options):
    folder = art.render("frames/", size=SIZE, fps=10, **options)
    return np.array([Image.open(path) for path in sorted(folder.iterdir())])


def alone(name, duration=0.6, **options):
    return frames_of(irongall.load(f"{name}.toml", **options), duration=duration)


def test_each_shot_has_the_pixels_of_its_recipe():
    looks = 'shutter = 180\n[style]\nuse = ["dots", "nocturne", "glow"]\n[plate]\ntitle = "A"\n'
    write(CLOUD.replace("[poster]", looks + "[poster]"), "night.toml")
    made = frames_of(film(RINGED, 'recipe = "night"', CLOUDY))
    assert np.array_equal(
        made, np.concatenate([alone(name) for name in ("ring", "night", "cloud")])
    )


def test_a_dissolve_adds_the_two_in_light_and_moves_no_later_cut():
    made = frames_of(film(CLOUDY + "\ndissolve = 0.4", RINGED))
    first, second = alone("cloud", 1.0), alone("ring")
    assert np.array_equal(made[:7], first[:7])
    assert np.array_equal(made[10:], second[4:])
    mean = color.to_srgb((color.to_linear(first[8] / 255) + color.to_linear(second[2] / 255)) / 2)
    assert difference(made[8], np.rint(255 * mean)).max() <= 1


def test_a_fade_goes_through_the_paper():
    made = frames_of(film(CLOUDY + "\nfade = 0.8", RINGED, head=f"[style]\n{FLAT}"))
    ink = difference(made, made[0, 0, 0]).sum(axis=(1, 2, 3))
    assert ink[6] == 0
    assert ink[3] > ink[4] > ink[5] > 0 < ink[7] < ink[8] < ink[9]


def test_between_two_papers_a_fade_has_no_jump():
    art = film(CLOUDY + "\nfade = 1", RINGED + '\nstyle.use = "nocturne"')
    light = color.to_linear(frames_of(art)[:, 0, 0, 1] / 255)
    assert light[0] > 0.6 > 0.02 > light[-1]
    assert np.abs(np.diff(light)).max() < 0.25


@pytest.mark.parametrize("frame", [2, 7, 11, 16])
def test_a_poster_is_that_moment_of_the_film(frame):
    art = film(
        CLOUDY + "\ndissolve = 0.4", RINGED + "\nfade = 0.6", CLOUDY, head="video.fade_out = 0.3\n"
    )
    assert difference(art.frame(at=frame / 10, size=SIZE), frames_of(art)[frame]).max() <= 1


def test_a_title_lies_over_any_shot_in_its_ink_and_a_card_needs_no_system():
    title = '[style.layers.t]\nkind = "text"\ntext = "MM"\nsize = 0.5\n'
    title += "show = [0.3, 0.9]\nfade_in = 0\nfade_out = 0\n"
    shots = (
        CLOUDY,
        RINGED + '\nstyle.use = "nocturne"',
        'duration = 0.2\nstyle.layers.text.text = "End"',
    )
    plain, titled = (frames_of(film(*shots, head=head)).astype(int) for head in ("", title))
    change = np.sign((titled - plain).sum(axis=(1, 2, 3)))
    assert change.tolist() == [0] * 3 + [-1] * 3 + [1] * 3 + [0] * 5
    assert plain[-1].min() < 200


def test_one_soundtrack_drives_them_all():
    time = np.arange(8000 * 2) / 8000
    with wave.open("a.wav", "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes((9000 * np.sin(900 * time) * (time > 0.95)).astype("<i2").tobytes())
    heard = '\nstyle.use = "dots"\nstyle.layers.dots.opacity = { sound = "level", range = [0, 1] }'
    head = f'video.soundtrack = "a.wav"\n[style]\n{FLAT}'
    art = film(*[CLOUDY + heard] * 2, RINGED, RINGED, RINGED, head=head)
    made = frames_of(art)
    assert (made[:12].min(axis=(1, 2, 3)) < 150).tolist() == [False] * 10 + [True] * 2
    about, _ = decode(art.render("a.mp4"))
    assert about["audio_codec"] == "aac"
    Path("a.wav").unlink()
    assert np.array_equal(frames_of(irongall.load("a.mp4")), made)


def test_shots_of_one_run_simulate_it_once(steps):
    later = "\nvideo.start = {}\ncamera.zoom = {}"
    art = film(CLOUDY, CLOUDY + later.format(1.1, 2), RINGED, CLOUDY + later.format(1.7, 3))
    made = frames_of(art)
    rate = art._recipe.parts["shots", 0].sim.steps_per_second
    assert steps["dipoles"] <= 2.3 * rate
    changes = {"video.start": 1.7, "camera.zoom": 3}
    assert np.array_equal(made[18:], alone("cloud", overrides=changes))


def test_an_earlier_stretch_in_another_drawing_does_not_begin_again(steps):
    art = film(CLOUDY + "\nvideo.start = 4", CLOUDY + '\nvideo.start = 3\nstyle.use = "dots"')
    made = frames_of(art)
    assert steps["dipoles"] < 5.5 * art._recipe.parts["shots", 0].sim.steps_per_second
    assert np.array_equal(made[6:], alone("cloud", style="dots", overrides={"video.start": 3}))


def test_memory_does_not_grow_with_the_shots():
    def peak(count):
        shot = (
            'recipe = "cloud"\nduration = 0.2\nsim.count = 3000\nvideo.start = 0\nstyle.use = "pen"'
        )
        art = film(*(f"{shot}\nseed = {n}" for n in range(count)), threads=1)
        tracemalloc.start()
        art.render("a.mp4", size=(320, 240))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(16) < 1.2 * peak(5)


def test_a_shot_may_be_a_page_or_another_film():
    write(entries("figures", 'recipe = "cloud"', 'recipe = "ring"'), "page.toml")
    write(entries("shots", RINGED, 'recipe = "page"\nduration = 0.3'), "inner.toml")
    made = frames_of(film(CLOUDY, 'recipe = "inner"'))
    assert np.array_equal(made[6:], np.concatenate([alone("ring"), alone("page", 0.3)]))


def test_the_film_remakes_itself_and_follows_its_shots_lengths(cli):
    film(CLOUDY + "\ndissolve = 0.2", RINGED, head="video.loop = true\n").render("a.mp4")
    assert "Time:" in cli("render film.toml --dry-run").out
    for name in ("film", "cloud", "ring"):
        Path(f"{name}.toml").unlink()
    assert cli("verify a.mp4").code == 0
    assert cli("poster a.mp4 --at 0.7 -o a.pdf").code == cli("verify a.pdf").code == 0
    assert len(frames_of(irongall.load("a.mp4", overrides={"shots.0.duration": 1}))) == 16
    restyled = resolved("a.mp4", style="nocturne")["shots"]
    assert {each["style"]["paper"]["color"] for each in restyled} == {"#0d0f16"}


def test_an_interrupted_film_carries_on_from_each_shots_checkpoints(monkeypatch, steps):
    art = film(RINGED, CLOUDY + "\nvideo.start = 3", CLOUDY)
    whole, at_first = frames_of(art), steps.pop("dipoles")
    monkeypatch.setattr(checkpoints, "INTERVAL", 0)
    monkeypatch.setattr(checkpoints, "_PATIENCE", 0)
    with monkeypatch.context() as patch:
        patch.setattr(job, "read_pieces", lambda _: 1 / 0)
        patch.setattr(job.WorkDir, "has", lambda _, name: not name.startswith("part"))
        with pytest.raises(ZeroDivisionError):
            frames_of(art)
    for part in Path().glob(".irongall-*/part-*"):
        part.unlink()
    steps.clear()
    assert np.array_equal(frames_of(art), whole)
    assert steps["dipoles"] < 0.8 * at_first


def test_a_cluster_makes_the_same_film_of_pages():
    write(entries("figures", 'recipe = "cloud"', 'recipe = "ring"'), "page.toml")
    here = frames_of(film(CLOUDY + "\ndissolve = 0.3", 'recipe = "page"\nduration = 1'))
    assert np.array_equal(frames_of(irongall.load("film.toml", cluster="local", threads=1)), here)
