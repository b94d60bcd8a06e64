import signal
import subprocess
import sys
import time
from pathlib import Path

import imageio.v3 as iio
import numpy as np
import pytest

import irongall
from helpers import FLAT_PAPER, decode, difference, write
from irongall.compose.composer import Composer
from irongall.core.page import Size
from irongall.formats.video import Encoding, encode_segment, segments
from irongall.formats.yuv import to_yuv420
from irongall.jobs.execution.context import JobContext
from irongall.jobs.film.frames import paint_frames
from irongall.jobs.simulating import timeline_at
from irongall.kernels.workers import Workers
from irongall.paint.pixels import to_rgb


@pytest.mark.parametrize(
    ("size", "fps", "frames"),
    [((1920, 1080), 30, 3), ((50, 34), 24, 1), ((50, 34), 60, 121), ((34, 50), 29.97, 244)],
)
def test_a_film_is_exactly_what_was_asked_for(small, size, fps, frames):
    path = irongall.load(small).render("a.mp4", size=size, fps=fps, duration=frames / fps)
    about, pictures = decode(path)
    assert (about["codec"], about["size"], len(pictures)) == ("h264", size, frames)
    assert about["fps"] == fps
    assert about["pix_fmt"] == "yuv420p(tv, bt709/bt709/iec61966-2-1, progressive)"
    content = path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


@pytest.mark.parametrize("count", [1, 2, 120, 122, 123, 241, 1000])
def test_segments_cover_the_film_and_none_is_too_short_to_join(count):
    parts = segments(count)
    assert [frame for part in parts for frame in part] == list(range(count))
    assert len(parts) == 1 or min(map(len, parts)) >= 3


@pytest.mark.parametrize("color", ["#f4ece0", "#1a150e", "#d02010", "#10a040", "#2030c0"])
def test_flat_colors_survive(small, color):
    overrides = FLAT_PAPER | {"style.paper.color": color, "style.layers.tendrils.opacity": 0}
    _, frames = decode(irongall.load(small, overrides=overrides).render("a.mp4"))
    assert difference(frames, np.array(list(bytes.fromhex(color[1:])))).max() <= 2


def test_yuv_has_the_levels_of_bt709():
    bars = {0xFFFFFF: [235, 128, 128], 0: [16, 128, 128], 0xFF0000: [63, 102, 240]}
    for rgb, levels in (bars | {0x00FF00: [173, 42, 26], 0x0000FF: [32, 240, 118]}).items():
        assert to_yuv420(np.full((2, 2), 0xFF000000 | rgb, np.uint32))[3:].tolist() == levels


def test_color_stays_where_it_was():
    pixels = np.full((64, 64), 0xFF808080, np.uint32)
    pixels[:, 20:41] = 0xFF808080 + (60 << 16)
    encode_segment(
        Path("a.mp4").absolute(),
        [to_yuv420(pixels)],
        Size(64, 64),
        30,
        Encoding.of(".mp4", "h264", "good", transparent=False),
    )
    assert difference(decode("a.mp4")[1][0], to_rgb(pixels)).mean() < 1.5
    redness = to_yuv420(pixels)[-32:] - 128.0
    assert 2 * np.average(np.arange(32), weights=redness) == pytest.approx(30, abs=0.05)


@pytest.mark.parametrize("style", ["tendrils", "segments"])
@pytest.mark.parametrize(("fps", "speed"), [(24, 1), (30, 0.5)])
def test_the_poster_at_a_time_is_the_frame_at_that_time(small, style, fps, speed):
    overrides = {
        "video": {"fps": fps, "speed": speed, "start": 0.2, "duration": 1},
        "camera.zoom": {"keys": [[0, 1], [2, 2]]},
        "style.paper.color": {"keys": [[0, "#f4ece0"], [2, "#d0e0f0"]]},
    }
    art = irongall.load(small, style=style, overrides=overrides)
    with Workers(2) as workers:
        recipe, context = art._recipe, JobContext(workers)
        composer, timeline = Composer(recipe, recipe.video.size), timeline_at(recipe, 0.2, context)
        painted = list(paint_frames(composer, timeline, context, to_rgb))
    _, decoded = decode(art.render("a.mp4"))
    for frame in (0, 7, fps - 1):
        poster = iio.imread(art.poster("a.png", at=0.2 + frame / fps * speed))
        assert (poster == painted[frame]).all()
        assert np.argmin([difference(poster, each).mean() for each in decoded]) == frame


def test_frames_between_steps_are_in_between(small):
    art = irongall.load(small, style="segments")
    before, between, after = (art.frame((30 + part) / 60, (600, 600)) for part in (0, 0.5, 1))
    whole = difference(before, after).mean()
    assert 0.3 < difference(before, between).mean() / whole < 0.7
    assert 0.3 < difference(between, after).mean() / whole < 0.7


def test_the_same_command_gives_the_same_bytes(small):
    films = [irongall.load(small, threads=n).render(f"{n}.mp4").read_bytes() for n in (1, 2)]
    assert films[0] == films[1]


@pytest.mark.parametrize("before_failing", ["", "cat >/dev/null;"])
def test_an_encoder_failure_is_told_in_its_words(cli, small, monkeypatch, before_failing):
    encoder = write(f"#!/bin/sh\n{before_failing} echo 'no room for b-frames' >&2; exit 3", "fake")
    encoder.chmod(0o755)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", f"./{encoder}")
    earlier = write("an earlier film", "films/earlier.mp4")
    for name in ("new", "earlier"):
        outcome = cli(f"render {small} -o films/{name}.mp4")
        assert (outcome.code, outcome.out) == (1, "")
        assert "no room for b-frames" in outcome.err
    assert list(Path("films").iterdir()) == [earlier]
    assert earlier.read_text() == "an earlier film"


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_film_leaves_only_its_parts(small, interruption):
    command = [sys.executable, "-m", "irongall", "render", small, "--duration", "9000"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(interruption, signal.SIG_DFL),
    ) as process:
        while not list(Path().glob("output/.*/part-0.sha256")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(interruption)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "Traceback" not in said
    assert "Finished parts are kept" in said
    assert not list(Path("output").glob("[!.]*"))
