"""Sixteen bits a channel, read back by other programs."""

import imageio_ffmpeg
import numpy as np
import pytest
import tifffile

import irongall
from helpers import difference, write

FAINT = """
sim = { kind = "dipoles", count = 300, swim = 0.005 }
video = { size = "160x120", start = 1, duration = 0.1 }
poster = { at = 1, size = "160x120" }
style = { use = "white", layers.dots = { size = 6, opacity = 0.0004 } }
"""


def decode16(path):
    """The first picture in a file, as RGBA by way of ffmpeg."""
    exact = ["-sws_flags", "accurate_rnd+full_chroma_int"]
    reader = imageio_ffmpeg.read_frames(
        str(path), "rgba64le", bits_per_pixel=64, output_params=exact
    )
    width, height = next(reader)["size"]
    return np.frombuffer(next(iter(list(reader))), "<u2").reshape(height, width, 4)


@pytest.mark.parametrize("style", [[], ["pen"], ["transparent"]])
def test_png_tiff_and_frames_agree_and_verify(cli, small, style):
    art = irongall.load(small, style=style)
    deep = tifffile.imread(art.poster("a.tif", depth=16))
    channels = deep.shape[2]
    assert np.array_equal(decode16(art.poster("a.png", depth=16))[..., :channels], deep)
    first = min(art.render("frames/", depth=16).iterdir())
    assert np.array_equal(decode16(first)[..., :channels], deep)
    is_seen = deep[..., -1] > 30_000 if channels == 4 else ...  # Faint ink has few levels of color.
    assert difference(np.rint(deep / 257), art.frame())[is_seen].max() <= 3
    assert [cli("verify", each).code for each in ("a.tif", "a.png", "frames")] == [0, 0, 0]


def test_the_extra_bits_hold_what_eight_cannot():
    art = irongall.load(write(FAINT))
    assert len(np.unique(art.frame()[..., 1])) < 6
    ink = 1 - tifffile.imread(art.poster("a.tif", depth=16))[..., 1] / 65535
    assert len(np.unique(ink)) > 300
    layers = ink / (0.0004 * (1 - 0x15 / 255))  # Within each dot, a whole number of them.
    assert (np.abs(layers - np.rint(layers))[ink > 0] < 0.05).mean() > 0.25  # By chance, 0.1.


def test_blurred_frames_keep_their_depth():
    sharp, blurred = (
        irongall.load(write(FAINT), overrides={"video.shutter": shutter}).render(
            f"{shutter}/", depth=16
        )
        for shutter in (0, 180)
    )
    first, second = (decode16(min(each.iterdir()))[..., 1] for each in (sharp, blurred))
    assert len(np.unique(second)) > 300
    assert 0 < difference(first, second).mean() < 10


def test_prores_has_more_than_eight_bits():
    art = irongall.load(write(FAINT), overrides={"style.layers.dots.opacity": 0.001})
    true = tifffile.imread(art.poster("a.tif", depth=16))[..., 1] / 257
    film = decode16(art.render("a.mov", quality="master"))[..., 1] / 257
    inked = true < 254.9
    assert (film - true)[inked].std() < 0.7 * (art.frame()[..., 1] - true)[inked].std()


@pytest.mark.parametrize("command", ["poster -o a.jpg", "poster -o a.pdf", "render -o a.mp4"])
def test_a_format_with_eight_bits_says_so(cli, small, command):
    outcome = cli(f"{command} {small} --depth 16")
    assert (outcome.code, " has 8" in outcome.err) == (0, True), outcome.err
