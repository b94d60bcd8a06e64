"""Values that follow a wave or the soundtrack, and a speed that changes."""

import csv
import json
import subprocess
import wave
from pathlib import Path

import imageio_ffmpeg
import jsonschema
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irongall
from helpers import FLAT_PAPER, decode, resolved, write
from irongall.core.animation import Instant
from irongall.imports import sound
from irongall.recipe.loading.library import bundled
from irongall.recipe.loading.resolve import swept
from irongall.recipe.tables.colophon import colophon

RATE = 44_100
BEATS = np.array([0.31, 0.74, 0.93, 1.52, 1.71, 2.43, 2.66])
TINY = 'sim = { kind = "dipoles", count = 9 }\nposter = { size = "32x32", at = 1 }\n'


def recipe(**overrides):
    changes = {key.replace("__", "."): value for key, value in overrides.items()}
    return irongall.load(write(TINY), overrides=changes)._recipe


def following(track="a.wav", video=None, **keys):
    """The value of a signal over [0, 1] at some seconds of film."""
    video = (video or {}) | ({"soundtrack": track} if "sound" in keys else {})
    own = recipe(sim__drag={"range": [0, 1], **keys}, video=video)
    return np.vectorize(
        lambda film: own.sim.as_of(own.video.clock.instant_at(film)).drag, otypes=[float]
    )


def record(samples, name="a.wav"):
    samples = np.atleast_2d(samples).T
    with wave.open(name, "wb") as file:
        file.setparams((samples.shape[1], 2, RATE, 0, "NONE", ""))
        file.writeframes(np.rint(32_767 * samples).astype("<i2").tobytes())
    return name


def tone(hertz, begins=0.0, ends=9.0, seconds=3.0):
    t = np.arange(round(seconds * RATE)) / RATE
    return 0.25 * np.sin(2 * np.pi * hertz * t) * ((t >= begins) & (t < ends))


def drums(beats=BEATS):
    """Kicks and snares in turn, over a held chord."""
    t, track = np.arange(3 * RATE) / RATE, 0.15 * (tone(330) + tone(415))
    hiss = np.random.default_rng(1).normal(0, 0.2, len(t))
    for n, beat in enumerate(beats):
        since = np.maximum(t - beat, 0)
        hit = hiss if n % 2 else 0.6 * np.sin(2 * np.pi * 55 * since)
        track += hit * np.exp(-since / 0.06) * (t >= beat)
    return track.clip(-1, 1)


def ffmpeg(*arguments):
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-v", "error", *arguments], check=True)
    return arguments[-1]


def struck(value, seconds=3.0):
    """The times at which a value with no release rises from 0."""
    times = np.arange(0, seconds, 1 / sound.CURVE_RATE)
    return times[np.diff(value(times), prepend=0) > 0.01]


@pytest.mark.parametrize(
    ("shape", "values"),
    [
        ("sine", [0, 0.1464, 0.5, 1, 0.5, 0]),
        ("triangle", [0, 0.25, 0.5, 1, 0.5, 0]),
        ("square", [0, 0, 0, 1, 1, 0]),
        ("saw", [0, 0.125, 0.25, 0.5, 0.75, 0]),
    ],
)
def test_waves(shape, values):
    times = np.array([0, 0.5, 1, 2, 3, 4])
    assert following(wave=shape, period=4)(times) == pytest.approx(values, abs=1e-4)
    assert following(wave=shape, period=4, phase=0.25)(times + 7) == pytest.approx(values, abs=1e-4)


def test_noise_is_smooth_and_is_its_seeds_and_its_keys_own():
    noise = {"wave": "noise", "period": 0.5, "range": [0, 1]}

    def curve(seed, key):
        sim = recipe(seed=seed, sim__drag=noise, sim__spin_drag=noise).sim
        return np.array([getattr(sim.as_of(time), key) for time in np.arange(0, 20, 0.02)])

    first = curve(1, "drag")
    assert np.ptp(first) > 0.8
    assert np.abs(np.diff(first)).max() < 1.5 * 0.02 / 0.5
    for other in (curve(2, "drag"), curve(1, "spin_drag")):
        assert abs(np.corrcoef(first, other)[0, 1]) < 0.5


@pytest.mark.parametrize("shape", ["sine", "saw", "noise"])
def test_in_a_loop_they_close_on_themselves(shape):
    keys, times = {"wave": shape, "period": 1.3, "release": 0.4}, np.linspace(0, 5, 41)
    closed, plain = (
        following(video={"duration": 5, "start": 2, "loop": each}, **keys) for each in (True, False)
    )
    assert closed(times + 5) == pytest.approx(closed(times), abs=1e-4)
    assert np.abs(plain(times + 5) - plain(times)).max() > 0.2


def test_a_loop_that_waits_for_its_hand_closes_too_and_reads_back():
    sim = (
        'sim = { kind = "filings", count = 9, magnets = [{ waypoints = [[0, 0, 0], [13, 1, 0]] }] }'
    )
    shown = irongall.load(
        write(f'{sim}\nvideo.loop = true\ncamera.zoom = {{ wave = "saw", range = [1, 2] }}')
    )
    for own in (shown._recipe, irongall.load(write(shown.to_toml()))._recipe):
        assert own.video.duration == 14
        assert own.camera.as_of(15).zoom == pytest.approx(2 ** (1 / 3.5))


def test_a_release_follows_a_peak_and_an_attack_leads_up_to_it():
    value = following(wave="square", period=4, attack=0.2, release=1)
    assert value([1.8, 2, 3.9, 4.5, 5]) == pytest.approx([0.1, 1, 1, 0.1**0.5, 0.1], abs=0.003)


def test_points_colors_zooms_maps_and_drives_follow_too():
    def sine(low, high):
        return {"wave": "sine", "range": [low, high]}

    own = recipe(
        camera={"center": sine([0, 0], [2, 4]), "zoom": sine(1, 4)},
        style__ink__color=sine("black", "white"),
        maps__m={"noise": True, "rotate": sine(0, 90)},
        style__layers__dots__size={"map": "m", "range": sine([0, 1], [0, 3])},
    )
    values = {key[-1]: each.at(1) for key, each in own.animations().items()}
    assert values.pop("color") == "#636363"
    assert np.hstack(
        [values[key] for key in ("center", "zoom", "rotate", "range")]
    ) == pytest.approx([1, 2, 2, 45, 0, 2])


def test_each_band_hears_its_own_tones_with_no_delay():
    record(tone(60, 0.5, 1) + tone(800, 1.2, 1.7) + tone(7000, 1.9, 2.4))
    times = np.arange(0, 3, 0.002)
    spans = {"bass": (0.5, 1), "middle": (1.2, 1.7), "treble": (1.9, 2.4)}
    for part, span in (*spans.items(), ([600, 1000], spans["middle"])):
        loud = times[following(sound=part, release=0)(times) > 0.7]
        assert (loud[0], loud[-1]) == pytest.approx(span, abs=0.008)
    assert following(sound="level", release=0)([0.3, 0.7, 1.1, 1.5, 2.2]) == pytest.approx(
        [0, 1, 0, 1, 1], abs=0.06
    )


def test_a_quiet_recording_works_like_a_loud_one():
    record(drums()), record(drums() / 100, "quiet.wav")
    times = np.arange(0, 3, 0.01)
    for part in ("level", "bass", "beat"):
        assert following("quiet.wav", sound=part)(times) == pytest.approx(
            following(sound=part)(times), abs=0.02
        )


@pytest.mark.parametrize("flaw", [3.6 * tone(900, 2.5, 2.505), 0.02], ids=["pop", "offset"])
def test_a_flaw_in_a_quiet_recording_does_not_set_its_scale(flaw):
    record(tone(440, 1, 2) / 25 + flaw)
    assert following(sound="level", release=0)([0.7, 1.5]) == pytest.approx([0, 1], abs=0.06)


def test_an_empty_band_is_not_raised_to_full():
    record(tone(1000))
    assert following(sound="bass")(np.arange(0.5, 2.5, 0.1)).max() < 0.1


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".m4a", ".opus"])
def test_uneven_beats_are_found_where_they_are(suffix):
    track = ffmpeg("-i", record(drums()), f"b{suffix}")
    found = struck(following(track, sound="beat", release=0))
    assert found[found > 0.1] == pytest.approx(BEATS, abs=0.006)


@pytest.mark.parametrize("fps", [23.976, 25, 30])
def test_every_beat_is_in_a_frame_at_its_full_strength(fps):
    value = following(record(drums()), sound="beat", release=0)
    begins = struck(value)
    assert value(np.ceil(begins * fps) / fps) == pytest.approx(value(begins))


def test_blocks_leave_no_trace_in_the_curve():
    samples = np.stack([drums()] * 2, axis=1).astype(np.float32)
    whole, pieces = (sound.powers(np.array_split(samples, n), sound.BANDS) for n in (1, 37))
    for name in sound.BANDS:
        assert pieces[name] == pytest.approx(whole[name], abs=1e-9)


@pytest.mark.parametrize(
    ("fps", "start", "speed", "offset"),
    [
        (24, 0, 1, 0),
        (60, 1.5, 0.25, 0.4),
        (29.97, 0.2, {"keys": [[0.5, 2], [1, 0], [2, 0], [2.5, 1]]}, -0.25),
    ],
)
def test_in_a_film_a_flash_comes_within_a_frame_of_its_sound(fps, start, speed, offset):
    video = {"fps": fps, "start": start, "speed": speed, "offset": offset, "duration": "track"}
    video |= {"soundtrack": ffmpeg("-i", record(drums()), "a.mp3"), "size": "32x32"}
    flash = {"sound": "beat", "range": ["#202020", "#ffffff"], "release": 0.15}
    changes = {
        "video": video,
        "style.paper.color": flash,
        "style.layers.dots.opacity": 0,
        **FLAT_PAPER,
    }
    film = irongall.load(write(TINY), overrides=changes).render("a.mp4")
    brightness = decode(film)[1].mean(axis=(1, 2, 3))
    assert len(brightness) == pytest.approx((3 - offset) * fps, abs=1)
    rises = np.diff(brightness, prepend=255) > 20
    seen = np.flatnonzero(rises & ~np.roll(rises, 1)) / fps  # A frame may catch one half risen.
    heard = struck(following(str(film), sound="beat", release=0), 3.5)
    true = (BEATS - offset)[offset + 0.1 < BEATS]
    first = max(-offset, 0) + 0.1  # After the chord has come in.
    assert heard[heard > first] == pytest.approx(true, abs=0.006)
    assert seen[seen > first] == pytest.approx(true, abs=1 / fps + 0.002)


def test_the_physics_hears_a_beat_at_its_place_in_the_film():
    beat = {"sound": "beat", "range": [0, 1]}
    sim = recipe(
        sim__drag=beat, video={"soundtrack": record(drums()), "start": 2, "speed": 0.5}
    ).sim
    assert sim.as_of(1.9).drag == 0
    assert sim.as_of(2 + 1.7 / 2).drag < 0.15 < 0.8 < sim.as_of(2 + 1.72 / 2).drag


def test_past_the_end_of_a_loop_the_physics_hears_its_beginning():
    speed = {"keys": [[0, 1], [2, 0.5]]}
    video = {"soundtrack": record(drums()), "duration": 2, "loop": True, "speed": speed}
    own = recipe(sim__drag={"sound": "level", "range": [0, 1]}, video=video)
    first, again = (
        [own.sim.as_of(lap + time).drag for time in np.arange(0, 1.4, 0.05)]
        for lap in (0, own.video.end)
    )
    assert np.ptp(first) > 0.5
    assert again == pytest.approx(first, abs=1e-3)


@pytest.mark.parametrize("change", [{"offset": 1}, {"start": 1}, {"speed": 2}, {"loop": True}])
@pytest.mark.parametrize(
    "tables",
    [
        {"sim.drag": "SIGNAL"},
        {"sim": {"kind": "chain", "count": 20, "drag": "SIGNAL"}},
        {"sim.guide": "m", "maps.m": {"noise": True, "rotate": "SIGNAL"}},
    ],
)
def test_a_run_is_not_kept_when_the_film_moves_its_signal(tables, change):
    signal = json.dumps({"sound": "bass", "range": [0.1, 0.2]})
    tables = json.loads(json.dumps(tables).replace('"SIGNAL"', signal))
    video = {"soundtrack": record(drums())}
    first, same, moved = (
        recipe(**tables, video=video | each).sim for each in ({}, {"fps": 24}, change)
    )
    assert (first.shares_steps_with(same), first.shares_steps_with(moved)) == (np.inf, -1)


def test_a_speed_of_next_to_nothing_is_a_hold():
    value = recipe(sim__drag={"wave": "saw", "range": [0, 1]}, video__speed=1e-310).sim
    assert value.as_of(1).drag == 0.25


def test_silence_and_a_short_track_leave_the_value_at_rest(caplog):
    for part in ("level", "beat"):
        assert not following(record(np.zeros(RATE)), sound=part)(np.arange(0, 2, 0.1)).any()
    assert "Nothing is heard in a.wav" in caplog.text
    assert following(record(tone(440, seconds=1)), sound="level")([0.5, 3]) == pytest.approx(
        [1, 0], abs=0.02
    )


def test_a_track_that_ends_loudly_is_released():
    value = following(record(tone(440, seconds=1)), sound="level", release=1)
    assert value(1.5) == pytest.approx(0.1**0.5, abs=0.03)


@pytest.mark.parametrize("layout", ["opposed", "lowest", "rear"])
def test_every_channel_is_heard(layout):
    bass, silence = tone(60, 1, 2), np.zeros(3 * RATE)
    channels = {
        "opposed": [bass, -bass],
        "lowest": [*3 * [silence], bass, silence, silence],
        "rear": [*5 * [silence], bass],
    }
    value = following(record(channels[layout]), sound="bass", release=0)
    assert value([0.5, 1.5]) == pytest.approx([0, 1], abs=0.06)


def test_an_output_needs_no_sound_file_until_it_asks_for_another_part(cli):
    write(
        TINY + 'video.soundtrack = "a.wav"\ncamera.zoom = { sound = "bass", range = [1, 2] }',
        "a.toml",
    )
    record(drums())
    assert cli("poster a.toml -o a.png --at 0.33").code == 0
    Path("a.wav").unlink()
    assert cli("poster a.png -o b.png").code == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert cli("poster a.png -o b.png --set camera.zoom.release=1 --set video.offset=1").code == 0
    assert "--set video.soundtrack=PATH" in cli("show a.png --set camera.zoom.sound=treble").err
    stored = resolved("a.png")["camera"]["zoom"]["stored"]
    assert (
        resolved("a.png", overrides={"video.soundtrack": record(tone(60))})["camera"]["zoom"][
            "stored"
        ]
        != stored
    )


def test_a_film_with_the_bundled_track_remakes_itself(cli):
    assert (
        cli("render cadence --size 32x32 --start 0 --duration 0.2 --set sim.count=50 -o a.mp4").code
        == 0
    )
    assert "byte for byte" in cli("verify a.mp4").out
    assert resolved("cadence")["video"]["duration"] == 14.4


def test_what_show_prints_finds_the_bundled_track(cli):
    shown = irongall.load(write(cli("show cadence").out))
    assert shown._recipe.video.soundtrack.path(()) == bundled("sounds")["pavane"]


def test_a_table_shows_each_signal():
    changes = {
        "video.soundtrack": record(drums()),
        "sim.drag": {"sound": "beat", "range": [0.1, 0.9]},
    }
    changes["camera.center"] = {"wave": "saw", "period": 2, "range": [[0, 0], [2, 4]]}
    irongall.load(write(TINY), overrides=changes).snapshot(save="a.csv")
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert (float(rows[30]["camera.center.x"]), float(rows[30]["camera.center.y"])) == (0.5, 1)
    assert float(rows[30]["film_time"]) == 0.5
    assert float(rows[18]["sim.drag"]) < 0.2 < 0.6 < float(rows[19]["sim.drag"])


def test_the_speed_is_summed_over_the_seconds_of_film():
    video = recipe(video={"start": 1, "speed": {"keys": [[1, 1], [3, 0], [4, 0], [5, 2]]}}).video
    films, times = [-1, 0, 1, 2, 3, 3.5, 5, 7], [0, 1, 2, 2.75, 3, 3, 4, 8]
    assert list(map(video.clock.time_at, films)) == pytest.approx(times, abs=1e-5)
    assert list(map(video.clock.film_time, times)) == pytest.approx([*films[:5], 3, 5, 7], abs=1e-3)
    waving = recipe(video={"speed": {"wave": "triangle", "period": 2, "range": [0, 1]}}).video
    assert waving.end == pytest.approx(5)


def test_a_wave_goes_on_while_the_simulation_is_held():
    own = recipe(
        video={"speed": 0, "start": 2},
        camera__rotate={"wave": "saw", "period": 2, "range": [0, 90]},
    )
    assert own.video.end == 2
    assert own.camera.as_of(Instant(2, 1)).rotate == 45


def test_a_misspelt_form_over_another_is_named():
    write(TINY + 'camera.zoom = { wave = "saw", range = [1, 2] }')
    with pytest.raises(irongall.InputError, match="Did you mean sound"):
        irongall.load("recipe.toml", overrides={"camera.zoom": {"sond": "bass", "range": [1, 2]}})


def test_one_form_replaces_another():
    write(
        TINY
        + 'video.soundtrack = "a.wav"\ncamera.zoom = { wave = "saw", period = 1, range = [1, 2] }'
    )
    record(drums())
    zoom = resolved("recipe.toml", overrides={"camera.zoom.sound": "bass"})["camera"]["zoom"]
    assert (zoom["sound"], zoom["range"], "wave" in zoom) == ("bass", [1, 2], False)
    assert resolved("recipe.toml", overrides={"camera.zoom": {"keys": [[0, 3]]}})["camera"]["zoom"][
        "keys"
    ] == [[0, 3]]


def test_a_sweep_a_colophon_and_the_schema_take_signals(cli):
    changes = {"sim.drag": {"wave": "sine", "range": [0.1, 0.2]}, "plate.colophon": ["drag"]}
    artwork = irongall.load(
        write(TINY), overrides=changes | {"sweep": {"key": "sim.drag.period", "values": [1, 2]}}
    )
    runs = swept(artwork._recipe)
    assert [run.sim.as_of(1).drag for run in runs] == pytest.approx([0.1, 0.2])
    assert colophon(artwork._recipe.table(), ["drag"]).split()[-4:] == ["drag", "0.1", "to", "0.2"]
    assert artwork.frame(size=(200, 200)).std() > 1
    jsonschema.validate(resolved(write(artwork.to_toml())), json.loads(cli("schema").out))


def test_a_layer_may_be_named_as_a_signal_is():
    table = recipe(style__layers__wave={"kind": "dots", "opacity": 0.5}).table()
    assert colophon(table, ["style.layers.wave.opacity"]).split()[-2:] == ["opacity", "0.5"]


def test_a_sweep_cannot_follow_a_sound_that_is_not_stored():
    with pytest.raises(irongall.InputError, match="must all follow the same sound"):
        recipe(
            video__soundtrack=record(drums()),
            sim__drag={"sound": "bass", "range": [0, 1]},
            sweep={"key": "sim.drag.sound", "values": ["bass", "treble"]},
        )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('camera.zoom = { wave = "sine" }', r"camera.zoom.range: give the two values"),
        ('camera.zoom = { wave = "sign", range = [1, 2] }', "Did you mean sine"),
        ('camera.zoom = { wave = "sine", range = [0, 2] }', r"range\[0\]: 0 is out of range"),
        ('camera.zoom = { wave = "sine", perod = 1, range = [1, 2] }', "Did you mean period"),
        ('seed = 1\nvideo.fps = { wave = "sine", range = [1, 2] }', "cannot change with time"),
        (
            'camera.zoom = { sound = "bass", range = [1, 2] }',
            "there is none. Give one: --soundtrack",
        ),
        ('camera.zoom = { sound = "base", range = [1, 2] }', "Did you mean bass"),
        ("camera.zoom = { sound = [900, 100], range = [1, 2] }", r"\[LOW, HIGH\] in Hz"),
        ('camera.zoom = { wave = "sine", range = [1, 2], phase = 90 }', "phase: 90 is out of"),
        ('camera.zoom = { sound = "bass", range = [1, 2], release = 300 }', "300 is out of range"),
        ('camera.zoom = { sound = "bass", min = 1, max = 2 }', "min: there is no such .*range"),
        ("video.speed = [[0, 1], [2, 0]]", "Write keyframes as"),
        ("camera.zoom = '{sound=bass}'", "put words in quotes"),
        ('video = { soundtrack = "a.wav", offset = 5 }', "over by then, at 3.00 s"),
        ('video.duration = "track"', "video.duration: there is no track"),
        (
            'video = { duration = "track", soundtrack = "a.wav", offset = 5 }',
            "over by then, at 3.00 s",
        ),
        (
            'video.soundtrack = "recipe.toml"\ncamera.zoom = { sound = "bass", range = [1, 2] }',
            "no sound could be read",
        ),
        (
            'camera.zoom = { sound = "bass", range = [1, 2], stored = "a:bass:AAAA" }',
            "stored: this is damaged",
        ),
    ],
)
def test_a_fault_is_named(line, said):
    record(drums())
    with pytest.raises(irongall.InputError, match=rf"recipe.toml, line \d: .*{said}"):
        irongall.load(write(TINY + line))


def test_too_long_a_track_is_refused(monkeypatch):
    monkeypatch.setattr(sound, "MAX_SECONDS", 2)
    with pytest.raises(irongall.InputError, match="lasts over"):
        following(record(drums()), sound="level")


NUMBERS = st.sampled_from([0, 1e-9, 0.5, 3, 1e9, -1, float("nan"), "2", [1, 2], True])


@settings(max_examples=80)
@given(
    st.fixed_dictionaries(
        {"wave": st.sampled_from(["sine", "noise", "saw", 3]), "range": st.just([0, 1]) | NUMBERS},
        optional=dict.fromkeys(["period", "phase", "attack", "release"], NUMBERS),
    ),
    st.booleans(),
)
def test_any_wave_is_refused_or_stays_in_its_range(written, loop):
    try:
        sim = recipe(sim__drag=written, video__loop=loop).sim
    except irongall.InputError as error:
        assert "sim.drag" in str(error)
    else:
        assert all(0 <= sim.as_of(time).drag <= 1 for time in (0, 0.7, 1e4))
