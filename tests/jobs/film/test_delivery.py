"""Films as other programs meet them: their tags, their level, their rate and their record."""

import re
import subprocess
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import decode, difference, python, resolved, write
from irongall.formats import video
from irongall.formats.ffmpeg import frame_sizes
from irongall.formats.levels import LEVELS
from irongall.paint.raster import Raster

BUSY = """
[sim]
kind = "dipoles"
count = 2500
aspect = 1.5
agitation = 0.08
[style]
use = ["segments"]
[camera]
fit = "cover"
zoom = 1.5
[video]
size = "320x240"
duration = 1
"""


def ffmpeg(*arguments):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-hide_banner", "-y", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True).stderr


def megabits(path, seconds):
    return 8e-6 * Path(path).stat().st_size / seconds


@pytest.mark.parametrize("suffix", ["mp4", "mov", "webm"])
def test_the_curve_is_tagged_as_srgb(small, suffix):
    assert "bt709/bt709/iec61966-2-1" in ffmpeg("-i", irongall.load(small).render(f"a.{suffix}"))


@pytest.mark.parametrize(
    ("codec", "name", "allowed"),
    [
        ("h264", "level_idc", {13: 0.96, 20: 2.5, 21: 5, 30: 12.5, 31: 17.5}),
        ("hevc", "general_level_idc", {60: 1.5, 63: 3, 90: 6, 93: 10, 120: 12}),
    ],
)
def test_the_level_is_the_lowest_that_allows_the_rate(codec, name, allowed):
    path = irongall.load(write(BUSY), overrides={"video.codec": codec}).render("a.mp4")
    headers = ffmpeg("-i", path, "-c", "copy", "-bsf:v", "trace_headers", "-f", "null", "-")
    (level,) = set(map(int, re.findall(rf" {name} +[01]+ = (\d+)", headers)))
    rate = 8e-6 * sum(frame_sizes(path, "mp4"))
    assert level == min(each for each, most in allowed.items() if most >= rate) > min(allowed)
    assert LEVELS[codec].stated_in(path.read_bytes()) == level


def test_a_burst_needs_a_higher_level_than_its_mean():
    steady, burst = [80_000] * 900, [800_000] * 60 + [1000] * 840  # Each under 20 Mbit/s.
    assert [LEVELS["h264"].needed(40, each, 30) for each in (steady, burst)] == [40, 50]
    assert LEVELS["h264"].needed(40, [170_000] * 300, 30) == 41


@pytest.mark.parametrize(("codec", "suffix"), [("h264", "mp4"), ("hevc", "mp4"), ("h264", "webm")])
def test_a_cap_on_the_rate_holds_and_gives_the_same_bytes(codec, suffix, caplog):
    options = {"video": {"codec": codec, "duration": 5, "size": "160x120"}, "sim.count": 600}
    free = irongall.load(write(BUSY), overrides=options).render(f"free.{suffix}")
    art = irongall.load(write(BUSY), overrides=options | {"video.max_bitrate": 0.3})
    first, second = (art.render(f"{name}.{suffix}") for name in "ab")
    assert 0.18 < megabits(first, 5) <= 0.3 < megabits(free, 5) / 1.5
    assert first.read_bytes() == second.read_bytes()
    assert len(decode(first)[1]) == 150
    assert not caplog.text


def test_a_cap_that_cannot_be_met_or_used_says_so(cli):
    assert "could not go below" in cli(f"render {write(BUSY)} --set video.max_bitrate=0.01").err
    assert "is not used" in cli("render recipe.toml --set video.max_bitrate=9 -o a.gif").err


@pytest.fixture
def long_recipe():
    noise = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    hand = {"gesture": np.column_stack([np.arange(2000) / 2000, noise])}
    table = {"sim": {"kind": "filings", "count": 50, "magnets": [hand]}}
    table["video"] = {"size": "32x32", "duration": 0.1}
    return write(irongall.load(write(""), overrides=table).to_toml(), "long.toml")


def test_a_mov_holds_a_long_record(cli, long_recipe):
    assert long_recipe.stat().st_size > 1 << 16
    outcome = cli(f"render {long_recipe} --seeds 1..2 -o a.mov")
    assert outcome.code == 0, outcome.err
    assert resolved("a-1.mov") == resolved(long_recipe)
    assert "comment" in ffmpeg("-i", "a-1.mov")


def test_a_mov_whose_comment_overflowed_its_length_still_opens(cli, long_recipe, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setitem(video._LAYOUTS, "mov", "-movflags +faststart")
        path = irongall.load(long_recipe).render("old.mov")
    assert resolved(path) == resolved(long_recipe)
    assert cli("verify", path).code == 0


def painting(monkeypatch, change):
    """Make films whose pixels are changed, as another machine or a forger would."""
    whole = Raster.whole

    def changed(raster):
        pixels = whole(raster)
        channels = pixels.view(np.uint8).reshape(*pixels.shape, 4)[..., :3]
        channels[:] = change(channels.astype(int)).clip(0, 255)
        return pixels

    monkeypatch.setattr(Raster, "whole", changed)


def rounding(pixels):
    return pixels + (np.random.default_rng(0).random(pixels.shape[:2]) < 0.01)[..., None]


def smudge(pixels):
    pixels[60:100, 60:100] -= 28
    return pixels


def blot(pixels):
    pixels[100:112, 100:112] = 20
    return pixels


@pytest.mark.parametrize(
    "options",
    [
        "--quality draft -o a.mp4",
        "--quality draft -o a.webm",
        "--set video.max_bitrate=0.6 -o a.mp4",
    ],
)
@pytest.mark.parametrize(
    ("change", "code"), [(rounding, 0), (blot, 1), (smudge, 1), (lambda p: p - 5, 1)]
)
def test_verify_allows_for_rounding_and_not_for_edits(cli, monkeypatch, options, change, code):
    with monkeypatch.context() as elsewhere:
        painting(elsewhere, change)
        path = cli(f"render {write(BUSY)} {options}").out.strip()
    outcome = cli("verify", path)
    assert (outcome.code, "byte for byte" in outcome.out) == (code, False), outcome.out


def test_a_chart_with_an_end_of_its_own_is_alike_in_poster_and_film():
    text = '[sim]\nkind = "chain"\ncount = 20\n[video]\nduration = 2\nfps = 1\nsize = "320x200"'
    art = irongall.load(write(text), style="chart", overrides={"style.layers.chart.until": 3})
    frame = np.array(Image.open(art.render("frames/") / "frame-00001.png"))
    assert not difference(frame, art.frame(1)).any()


def test_an_encoder_that_is_ended_by_a_signal_is_explained(small):
    script = write("#!/bin/sh\nkill -XFSZ $$\n", "ffmpeg")
    script.chmod(0o755)
    done = python("-m", "irongall", "render", small, IMAGEIO_FFMPEG_EXE=str(script.absolute()))
    assert done.returncode == 1
    assert "was ended by SIGXFSZ. A file passed the largest size" in done.stderr
    assert "nothing" not in done.stderr
