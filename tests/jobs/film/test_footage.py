"""What a film editor is given: formats, blur, loops, fades, camera moves and sound."""

import subprocess
import wave
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import FLAT_PAPER, decode, difference, resolved, write
from irongall.core import color

SWING = """
[sim]
kind = "pendulum"
restoring = 9
friction = 0
magnets = 0
bobs = [{ at = [2, 0], velocity = [0, 6] }]
[style]
paper = { color = "white", grain = 0, stains = 0, vignette = 0 }
layers.path = { color = "black", duration = 0.05, width = 8, opacity = 0 }
[video]
size = "160x160"
start = 1
"""


def ffmpeg(*arguments):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-hide_banner", *map(str, arguments)]
    return subprocess.run(command, capture_output=True)


def frames(recipe, **overrides):
    folder = irongall.load(recipe, overrides=overrides).render("frames/")
    return np.array([Image.open(path) for path in sorted(folder.iterdir())])


def bob(frame):
    y, x = np.indices(frame.shape[:2])
    ink = 255.0 - frame[..., 0]
    return np.array([(x * ink).sum(), (y * ink).sum()]) / ink.sum()


@pytest.mark.parametrize(
    ("name", "codec", "told"),
    [
        ("a.mp4", "hevc", "hevc (Main) (hvc1"),
        ("a.mov", "h264", "prores (HQ)"),
        ("a.webm", "h264", "vp9"),
        ("a.gif", "h264", "gif"),
    ],
)
def test_every_film_is_true_repeatable_and_its_own_recipe(small, name, codec, told):
    overrides = {"video": {"codec": codec, "duration": 5, "fps": 25, "speed": 0.2, "size": "96x64"}}
    overrides["plate"] = {"title": 'a"<b>\\=;#Ж', "text_size": 0.3, "gutter": 0.1}
    art = irongall.load(small, overrides=overrides)
    path = art.render(name)
    about = ffmpeg("-i", path).stderr.decode(errors="replace")
    assert told in about
    assert name == "a.gif" or "bt709" in about
    _, found = decode(path)
    assert len(found) == 125  # So there are two segments.
    for frame in (0, 119, 120, 124):
        assert difference(found[frame], art.frame(1 + frame / 125, (96, 64))).mean() < 4
    assert resolved(path) == resolved(small, overrides=overrides)
    assert irongall.load(path, threads=1).render(f"again-{name}").read_bytes() == path.read_bytes()


def test_frames_are_exact_and_a_folder_is_a_recipe(cli, small):
    found = frames(small)
    assert len(found) == 6
    assert (found[3] == irongall.load(small).frame(1.1)).all()
    assert resolved("frames") == resolved("frames/frame-00002.png") == resolved(small)
    assert len(frames(small, **{"video.duration": 0.1})) == 3
    write("mine", "frames/notes.txt")
    for taken in ("frames/", "./"):
        assert "in use for something else" in cli(f"render {small} -o {taken}").err
    assert len(list(Path("frames").iterdir())) == 4


@pytest.mark.parametrize(("name", "decoder"), [("a.mov", "prores"), ("a.webm", "libvpx-vp9")])
def test_alpha(small, name, decoder):
    art = irongall.load(small, style="transparent")
    raw = ffmpeg(
        "-c:v",
        decoder,
        "-i",
        art.render(name),
        *["-frames", "1", "-f", "rawvideo", "-pix_fmt", "rgba", "-"],
    )
    alpha = np.frombuffer(raw.stdout, np.uint8).reshape(120, 160, 4)[..., 3]
    assert difference(alpha, art.frame(1)[..., 3]).mean() < 4


def test_quality_buys_fidelity(small):
    art = irongall.load(small)
    truth = art.frame(1.1)
    films = (art.render(f"{each}.mp4", quality=each) for each in ("draft", "good", "master"))
    draft, good, master = (difference(decode(path)[1][3], truth).mean() for path in films)
    assert draft > good > master


@pytest.mark.parametrize("fps", [29.97, "30000/1001"])
def test_a_fractional_rate_is_exact_across_segments(small, fps):
    path = irongall.load(small).render("a.mp4", fps=fps, size="32x32", duration=4.5)
    listed = ffmpeg("-i", path, *["-c", "copy", "-f", "framecrc", "-"]).stdout.decode().splitlines()
    assert "#tb 0: 1/30000" in listed
    times = sorted(int(line.split(",")[2]) for line in listed if line[0] != "#")
    assert times == list(range(0, 135 * 1001, 1001))


def test_blur_spreads_the_light_without_changing_its_sum():
    options = {"video.fps": 10, "video.duration": 0.1, "video.quality": "master"}
    sharp, blurred = (frames(write(SWING), **options, **{"video.shutter": s})[0] for s in (0, 360))
    shade = [(1 - color.to_linear(each[..., 0] / 255)) for each in (sharp, blurred)]
    assert shade[1].sum() == pytest.approx(shade[0].sum(), rel=0.03)
    assert (shade[1] > 0.02).sum() > 1.8 * (shade[0] > 0.02).sum()
    assert bob(blurred) == pytest.approx(bob(sharp), abs=0.5)


def test_slow_motion_keeps_to_the_true_path():
    overrides = {"video.speed": 0.05, "video.duration": 1, "camera.zoom": 1.2}
    places = np.array([bob(frame) for frame in frames(write(SWING), **overrides)])
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert steps.std() < 0.08 * steps.mean()


@pytest.mark.parametrize("start", [0, 0.3, 2])
def test_the_step_round_a_loop_is_not_the_largest(small, start):
    found = frames(small, video={"loop": True, "start": start, "duration": 1.2})
    steps = difference(found, np.roll(found, -1, axis=0)).mean(axis=(1, 2, 3))
    assert steps[-1] <= min(steps[0], steps[:-1].max())
    assert (found[3] == irongall.load(small).frame(start + 0.1)).all()


def test_fades_begin_and_end_on_blank_paper(small):
    overrides = {"video": {"fade_in": 0.3, "fade_out": 0.3, "duration": 1}, **FLAT_PAPER}
    found = frames(small, **overrides)
    assert (found[[0, -1]] == (244, 236, 224)).all()
    tone = found.mean(axis=(1, 2, 3))
    assert (np.diff(tone[:9]) < 0).all()
    assert (found[15] == irongall.load(small, overrides=overrides).frame(1.5)).all()


def test_the_camera_follows_its_subject():
    overrides = {"camera": {"follow": True, "lag": 0.05, "zoom": 0.9}, "video.duration": 0.5}
    found = frames(write(SWING), **overrides)
    assert max(np.linalg.norm(bob(frame) - 79.5) for frame in found) < 9
    assert (found[6] == irongall.load("recipe.toml", overrides=overrides).frame(1.2)).all()


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.webm"])
@pytest.mark.parametrize("seconds", [0.5, 3])
def test_a_soundtrack_is_cut_or_padded_to_the_film(cli, small, name, seconds):
    with wave.open("my 'tune' %d.wav", "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(
            (9000 * np.sin(2 * np.pi * 440 * np.arange(8000 * seconds) / 8000)).astype("<i2")
        )
    for path in (name, f"again-{name}"):
        assert (
            cli(f"render {small} --duration 1 -o {path} --soundtrack", "my 'tune' %d.wav").code == 0
        )
    assert Path(name).read_bytes() == Path(f"again-{name}").read_bytes()
    sound = np.frombuffer(
        ffmpeg("-i", name, *["-f", "s16le", "-ac", "1", "-ar", "8000", "-"]).stdout, "<i2"
    )
    assert len(sound) == pytest.approx(8000, abs=200)
    assert np.abs(np.fft.rfft(sound[:4000])).argmax() == 220
    assert resolved(name)["video"]["soundtrack"]["name"] == "my 'tune' %d.wav"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-o a.gif --fps 60", "at most 50"),
        ("-o a.mov --size 161x120", "Use 162x120"),
        ("-o a.avi", ".webm, .gif, .webp or / for a folder"),
        ("--soundtrack small.toml", "no sound could be read"),
        ("--loop --set video.fade_in=1", "would jump"),
        ("--soundtrack small.toml --dry-run", "no sound could be read"),
        ("--set camera.follow=true --set camera.follow_only=600", "only 600"),
        ("--size 8k", "720p"),
    ],
)
def test_refusals(cli, small, options, words):
    outcome = cli(f"render {small} {options}")
    assert (outcome.code, words in outcome.err) == (2, True), outcome.err


def test_a_film_never_replaces_its_own_soundtrack(cli, small):
    write("sound", "song.mp4")
    assert "would be lost" in cli(f"render {small} --soundtrack song.mp4 -o song.mp4").err
