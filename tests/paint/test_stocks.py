"""The papers' textures."""

import numpy as np
import pytest

import irongall
from irongall.core.medium import Surface
from irongall.core.page import Box
from irongall.paint.textures.noise import Patch
from irongall.paint.textures.stocks import shading, tooth, tooth_seen

STOCKS = ["smooth", "laid", "rough"]
PER_MM = 300 / 25.4


def patch(stock, left=0, top=0, width=528, height=516, per_mm=PER_MM):
    return Patch(
        Surface(stock, 1, 841.0, Box(0, 0, 1, 1.41), None), left, top, width, height, per_mm
    )


def lit(stock, **place):
    return shading(patch(stock, **place))[2:-2, 2:-14]


@pytest.mark.parametrize("stock", STOCKS)
@pytest.mark.parametrize("per_mm", [2, PER_MM, 40])
def test_the_tooth_has_the_deviation_that_screens_count_on(stock, per_mm):
    own = patch(stock, per_mm=per_mm, width=1024, height=1024)
    assert tooth(own).std() == pytest.approx(tooth_seen(own), rel=0.04)


@pytest.mark.parametrize("stock", ["smooth", "rough"])
def test_the_surface_has_no_direction_of_its_own(stock):
    power = np.abs(np.fft.fft2(tooth(patch(stock, width=512, height=512)))) ** 2
    down, across = np.meshgrid(*[np.fft.fftfreq(512)] * 2, indexing="ij")
    sector = np.rint(np.arctan2(down, across) / (np.pi / 8)).astype(int) % 8
    ring = (np.hypot(down, across) > 0.05) & (np.hypot(down, across) < 0.35)
    by_direction = [power[ring & (sector == each)].mean() for each in range(8)]
    assert max(by_direction) < 1.25 * min(by_direction)


def test_laid_paper_has_its_lines():
    rows = tooth(patch("laid", width=64)).mean(axis=1)
    pitch = len(rows) / np.abs(np.fft.rfft(rows)).argmax() / PER_MM
    assert pitch == pytest.approx(1.15, rel=0.03)


@pytest.mark.parametrize("stock", ["smooth", "rough"])
@pytest.mark.parametrize(
    "shape", [{"width": 14_064, "height": 68}, {"width": 80, "height": 14_050}]
)
def test_nothing_repeats_along_an_a0_sheet(stock, shape):
    strip = lit(stock, **shape)
    strip = strip if strip.shape[1] > strip.shape[0] else strip.T
    spectrum = np.fft.rfft(strip - strip.mean(), 2 * strip.shape[1])
    likeness = np.fft.irfft(np.abs(spectrum) ** 2).sum(axis=0)
    assert np.abs(likeness[200 : strip.shape[1]]).max() < 0.06 * likeness[0]


def test_rough_is_rougher_than_smooth_and_either_needs_no_medium(small):
    def grain(stock, **more):
        options = {
            "style.paper": {"stock": stock, **more},
            "camera.center": [1e4, 0],
            "poster.paper": "30x20mm",
        }
        return np.diff(
            irongall.load(small, overrides=options).frame(size=(300, 200))[..., 1].astype(int)
        ).std()

    assert grain("rough") > 1.3 * grain("smooth") > 2 * grain("rough", grain=0)
