"""Loops that morph or have no seam, living stills, and the formats that loop."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import irongall
from helpers import FLAT_PAPER, difference, resolved, write
from irongall.formats.embedded import record_reader
from irongall.jobs.film.job import FilmJob
from irongall.jobs.film.timing import FilmTiming
from irongall.recipe.loading import sources
from irongall.sims.morphing import nearby_partners

SWIMMERS = (
    'sim = { kind = "dipoles", count = 1500, swim = 0.006, clamp = 2.5, repulsion = 0.055 }\n'
)
MORPHING = {
    "tendrils": SWIMMERS + "style.layers.tendrils.linger = 1",
    "trails": SWIMMERS + "style.layers.trails.duration = 1.5",
    "stars": """
        sim = { kind = "gravity", count = 1500, gravity = 0.004 }
        style.layers.dots = { size = 1, variety = 1 }
    """,
    "filings": """
        sim = { kind = "filings", revision = 2, count = 2500, memory_rate = 0.1, magnets = [
            { kind = "lissajous", swings = [1, 1], period = 2.3, phase = 90 },
        ] }
    """,
    "chain": 'sim = { kind = "chain", count = 90 }\nstyle.layers.beads.marked = 3',
}


def loaded(text, **video):
    video = {"size": "160x160", "fps": 20, "duration": 6} | video
    return irongall.load(write(text), overrides={"video": video, **FLAT_PAPER})


def frames(text, **video):
    artwork = loaded(text, **video)
    with artwork._loaded.context() as context:
        return np.array(
            [each[..., :3] for each in FilmJob(artwork._recipe, "", context).painted_frames()]
        )


def contrasts_and_steps(found):
    """Each frame's, over their median. The last step is the one back to the first frame."""
    gray = found.mean(axis=3)
    contrast, step = (
        gray.std(axis=(1, 2)),
        np.abs(np.roll(gray, -1, axis=0) - gray).mean(axis=(1, 2)),
    )
    return contrast / np.median(contrast), step / np.median(step)


@pytest.mark.parametrize("start", [0, 5])
@pytest.mark.parametrize(
    ("drawing", "duration"), [*((each, 6) for each in MORPHING), ("tendrils", 10)]
)
def test_a_morph_keeps_its_contrast_and_never_jumps(drawing, duration, start):
    found = frames(MORPHING[drawing], seam="morph", start=start, duration=duration)
    contrast, step = contrasts_and_steps(found)
    assert contrast.min() > 0.85
    assert step.max() < 1.5


def test_a_dissolve_loses_contrast_and_a_cut_jumps():
    dissolved, cut = (
        contrasts_and_steps(frames(MORPHING["tendrils"], seam=each, start=5))
        for each in ("dissolve", "none")
    )
    assert dissolved[0].min() < 0.85
    assert cut[1][-1] > 1.5


def test_a_morph_leaves_the_rest_of_the_film_and_its_record_as_they_were():
    video = {"start": 2, "duration": 2, "size": "64x64"}
    morphing, plain = (
        frames(SWIMMERS, **video, **each) for each in ({"seam": "morph", "morph": 0.5}, {})
    )
    assert (morphing[:31] == plain[:31]).all()
    assert (morphing[35] != plain[35]).any()
    films = (loaded(SWIMMERS, **video, **each).render("a.mp4") for each in ({"seam": "morph"}, {}))
    assert len({record_reader(path)(path).state_hash for path in films}) == 1


def test_a_morph_simulates_its_earlier_moments_only_once_more(monkeypatch):
    kind, steps = type(loaded(MORPHING["stars"])._recipe.sim), []
    advance = kind.advance
    monkeypatch.setattr(kind, "advance", lambda *given: steps.append(1) or advance(*given))
    frames(MORPHING["stars"], seam="morph", start=3, duration=3, morph=2, size="32x32")
    assert 3 + 3 + 1.9 < len(steps) / kind.steps_per_second < 3 + 3 + 2.5


def test_keyframes_a_sweep_and_field_lines_morph_too():
    text = """
    sim = { kind = "dipoles", count = 300, swim = 0.006 }
    camera.zoom = { keys = [[3, 1], [7, 1.6]] }
    style.layers.field_lines = { gap = 50, of = "magnetization" }
    sweep = { key = "seed", values = [1, 2] }
    """
    _, step = contrasts_and_steps(frames(text, seam="morph", start=3, duration=4, size="96x96"))
    assert step[-1] < 1.3
    assert step.max() < 2


@pytest.mark.parametrize("start", [0, 1.5])
def test_any_frame_of_a_morph_can_be_made_by_itself(start):
    """As a worker does, and a job that carries on."""
    artwork = loaded(
        MORPHING["tendrils"].replace("1500", "200"),
        seam="morph",
        start=start,
        duration=1.5,
        size="48x48",
        shutter=180,
        quality="draft",
    )
    with artwork._loaded.context() as context:
        whole = list(FilmJob(artwork._recipe, "", context).stills(range(30)))
        for some in ([0], [7, 14], [13, 29], [22], [28]):
            assert list(FilmJob(artwork._recipe, "", context).stills(some)) == [
                whole[n] for n in some
            ]


@pytest.mark.parametrize(
    ("text", "video", "cause"),
    [
        ('sim.kind = "rattleback"', {}, "this rattleback system has no states in between"),
        (
            'sim = { kind = "dipoles", count = 50, electrodes = [[0, 0]] }',
            {},
            "this dipoles system",
        ),
        (SWIMMERS, {"speed": {"keys": [[0, 1], [0.05, 0]]}}, "the film is held during the morph"),
        (
            SWIMMERS,
            {"speed": {"keys": [[0.1, 1], [0.15, 0], [0.2, 0], [0.25, 1]]}},
            "the film is held",
        ),
    ],
)
def test_what_cannot_morph_says_so_and_dissolves(caplog, text, video, cause):
    video = {"start": 1, "duration": 0.4, "size": "48x48"} | video
    assert (frames(text, seam="morph", **video) == frames(text, loop=True, **video)).all()
    assert cause in caplog.text


@pytest.mark.parametrize("seam", ["dissolve", "morph", "none"])
def test_a_title_does_not_jump_at_the_seam(seam):
    title = 'style.layers.text = { text = "END", size = 0.3, show = [0.5, 99] }\n'
    blank = 'sim = { kind = "dipoles", count = 9 }\nstyle.layers.dots.opacity = 0\n'
    found = frames(blank + title, seam=seam, duration=4, size="48x48")
    assert difference(found[-1], found[0]).mean() < 0.05 * difference(found[40], found[0]).mean()


def test_to_name_a_seam_is_to_ask_for_a_loop(cli, small):
    shown = write(irongall.load(small).to_toml())
    assert not resolved(shown)["video"]["loop"]
    assert resolved(shown, overrides={"video.seam": "morph"})["video"]["loop"]
    assert cli("render", shown, "--seam=morph", "-oa.mp4").code == 0
    assert FilmTiming(irongall.load("a.mp4")._recipe).seam == "morph"


def test_partners_are_near_and_of_the_same_kind():
    first, second = np.random.default_rng(1).uniform(0, 60, (2, 3600, 2))
    kinds = np.arange(3600) % 2
    partner = nearby_partners(first, second, kinds)
    assert sorted(partner) == list(range(3600))
    assert (kinds[partner] == kinds).all()
    assert np.hypot(*(second[partner] - first).T).mean() < 2.2  # Each kind is 1.4 apart.


def test_periodic_filings_come_back_to_their_first_frame():
    artwork = irongall.load("orrery", overrides={"sim.count": 3000})
    first, following, again = (artwork.frame(at, (200, 200)) for at in (12, 12 + 1 / 30, 18))
    assert difference(first, again).mean() < 0.15 * difference(first, following).mean()


STILLS = {
    "tendrils": 'sim = { kind = "dipoles", count = 600, swim = 0.005 }\nstyle.layers.tendrils',
    "field_lines": 'sim = { kind = "filings", count = 9 }\nstyle.layers.field_lines',
    "trace": 'sim.kind = "rattleback"\nstyle.layers.trace',
}


@pytest.mark.parametrize("layer", STILLS)
def test_pulses_run_through_a_held_moment_and_repeat_exactly(layer):
    held = {"start": 3, "speed": 0, "duration": 1, "loop": True}
    found = frames(STILLS[layer] + ".pulses.period = 0.45", **held)  # Which becomes 0.5.
    assert difference(found[:10], found[10:]).max() <= 1
    _, step = contrasts_and_steps(found)
    assert 0.7 < step.min() <= step.max() < 1.3
    plain = frames(STILLS[layer] + " = {}", **held | {"duration": 0.1})
    assert (plain[0] == plain[1]).all()
    assert (
        difference(found.mean(axis=0), plain[0]).mean()
        < 0.4 * difference(found[0], plain[0]).mean()
    )


@pytest.mark.parametrize("backward", [False, True])
def test_pulses_go_one_length_along_the_field_in_a_period(backward):
    text = f"""
    sim = {{ kind = "dipoles", count = 1, field.strength = 1000 }}
    [style.layers.field_lines]
    gap = 100
    pulses = {{ period = 1, length = 0.4, backward = {str(backward).lower()} }}
    """
    first, *_, later = frames(text, speed=0, duration=0.3, size="200x200")
    moved = np.roll(first, -20 if backward else 20, axis=1)  # A quarter of 0.4 of the page.
    assert (
        difference(moved, later)[:, 30:-30].mean()
        < 0.25 * difference(first, later)[:, 30:-30].mean()
    )


def shown_in(path):
    with Image.open(path) as image:
        assert image.info["loop"] == 0
        found = [
            (np.array(each.convert("RGBA")), each.info["duration"])
            for each in ImageSequence.Iterator(image)
        ]
    return np.array([pixels for pixels, _ in found]), [duration for _, duration in found]


@pytest.mark.parametrize("quality", ["draft", "good", "master"])
def test_an_animated_webp(cli, small, quality):
    artwork = irongall.load(small, style="transparent" if quality == "master" else None)
    found, durations = shown_in(artwork.render("a.webp", size=(161, 121), quality=quality))
    assert len(found) == 6
    assert durations == pytest.approx([1000 / 30] * 6, abs=1)
    true = artwork.frame(1.1, (161, 121))
    if quality == "master":
        assert (found[3][true[..., 3] > 0] == true[true[..., 3] > 0]).all()
        assert (found[3][..., 3] == true[..., 3]).all()
    else:
        assert difference(found[3][..., :3], true).mean() < 4
    assert "byte for byte" in cli("verify a.webp").out
    assert cli("verify a.webp --set style.layers.tendrils.width=2").code == 1


@pytest.mark.parametrize(
    "video", [{"speed": 0}, {"duration": 0.03}, {"duration": 4.2, "size": "32x32"}]
)
def test_a_webp_that_is_still_or_has_several_parts_verifies(cli, small, video):
    irongall.load(small, overrides={"video": video}).render("a.webp")
    assert "pixel for pixel" in cli("verify a.webp --set poster.dpi=100").out


def test_a_gif_is_transparent_and_leaves_no_trails(cli, small):
    artwork = irongall.load(
        small, style="transparent", overrides={"video.speed": 20, "video.fps": 25}
    )
    found, _ = shown_in(artwork.render("a.gif"))
    for number in (0, 4):
        alpha, true = found[number][..., 3], artwork.frame(1 + 0.8 * number)[..., 3]
        assert not alpha[true < 12].any()
        assert alpha[true > 240].all()
        assert alpha.mean() == pytest.approx(true.mean(), rel=0.3)
    assert cli("verify a.gif").code == 0


def test_a_gif_from_before_transparency_keeps_its_flat_paper(small):
    stored = irongall.load(small, style="transparent")._recipe.table()
    del stored["video"]["gif_alpha"]
    irongall.load(small, overrides=sources._migrated(stored)).render("a.gif")
    assert shown_in(Path("a.gif"))[0][..., 3].all()
