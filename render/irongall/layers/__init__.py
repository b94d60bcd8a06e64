"""Ways to draw a snapshot. Listing one here makes it a key under `[style.layers]`."""

from irongall.layers.bars import Bars
from irongall.layers.layer import Layer
from irongall.layers.segments import Segments
from irongall.layers.slivers import Slivers
from irongall.layers.tendrils.layer import Tendrils

LAYERS: dict[str, type[Layer]] = {
    "bars": Bars,
    "filings": Slivers,
    "segments": Segments,
    "tendrils": Tendrils,
}
