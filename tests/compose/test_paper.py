import numpy as np

import irongall
from helpers import FLAT_PAPER, difference
from irongall.compose.paper import paper_field
from irongall.core.page import Size, page_box
from irongall.paint import tiles
from irongall.paint.pixels import to_rgb
from irongall.paint.raster import Raster
from irongall.recipe.tables.style import Paper


def sheet(side, **values):
    size = Size(side, side)
    return to_rgb(Raster([paper_field(Paper(**values), page_box(size))], size).whole())


def test_plain_paper_is_exactly_its_color(small):
    overrides = FLAT_PAPER | {"style.layers.tendrils.opacity": 0}
    assert (irongall.load(small, overrides=overrides).frame() == (0xF4, 0xEC, 0xE0)).all()


def test_grain_belongs_to_the_page():
    def grain(side):
        rough = sheet(side, stains=0, vignette=0, grain=3)[..., 1]
        return rough.reshape(200, side // 200, 200, side // 200).mean(axis=(1, 3)).ravel()

    assert np.corrcoef(grain(800), grain(2400))[0, 1] > 0.9


def test_a_smooth_sheet_has_no_bands():
    profile = sheet(1000, grain=0)[:40, :, 2].mean(axis=0)
    assert np.ptp(profile) > 5
    assert np.abs(np.diff(profile)).max() < 0.3


def test_paper_has_no_seams(monkeypatch):
    whole = sheet(300)
    monkeypatch.setattr(tiles, "TILE_WIDTH", 41)
    assert not difference(sheet(300), whole).any()
