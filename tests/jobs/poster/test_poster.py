import tracemalloc
import zlib

import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import difference


def image_data(content):
    offset = 8
    while offset < len(content):
        length = int.from_bytes(content[offset : offset + 4])
        if content[offset + 4 : offset + 8] == b"IDAT":
            yield content[offset + 8 : offset + 8 + length]
        offset += length + 12


def test_a_poster_holds_its_pixels_dpi_and_color_space(small):
    art = irongall.load(small)
    path = art.poster("a.png", size=(2101, 301), dpi=240)
    with Image.open(path) as image:
        assert image.info["dpi"] == pytest.approx((240, 240), abs=0.02)
        assert image.info["icc_profile"][16:20] == b"RGB "
        assert (np.array(image) == art.frame(size=(2101, 301))).all()
    # Unlike Pillow, zlib checks the checksum that was pieced together from the bands.
    assert len(zlib.decompress(b"".join(image_data(path.read_bytes())))) == 301 * (1 + 3 * 2101)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ("--paper A2 --dpi 30", (496, 702)),
        ("--paper letter --dpi 50", (425, 550)),
        ("--paper A6 --dpi 100 --set sim.aspect=2", (583, 413)),
        ("--paper A6 --dpi 100 --set poster.orientation=landscape", (583, 413)),
        ("--set poster.orientation=portrait", (120, 160)),
        ("--size 33×21", (33, 21)),
    ],
)
def test_sizes(cli, small, options, size):
    assert cli(f"poster {small} -o a.png {options}").out == "a.png\n"
    with Image.open("a.png") as image:
        assert image.size == size


def test_a_poster_is_never_whole_in_memory(small):
    art = irongall.load(small, threads=2)
    art.poster("warm.png")
    tracemalloc.start()
    art.poster("a.png", size=(1000, 30_000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 30_000


@pytest.mark.parametrize("style", ["tendrils", "segments"])
def test_the_cairo_painter_draws_the_same_picture(small, style):
    ink, cairo = (
        irongall.load(small, style=style, overrides={"painter": painter}).frame(size=(500, 500))
        for painter in ("ink", "cairo")
    )
    assert 0 < difference(ink, cairo).mean() < 1
    assert abs(ink.mean() - cairo.mean()) < 0.5
