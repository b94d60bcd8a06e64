"""Ways to draw a snapshot. Listing one here makes it a key under `[style.layers]`."""

from irongall.layers.layer import Layer
from irongall.layers.segments import Segments
from irongall.layers.tendrils.layer import Tendrils

LAYERS: dict[str, type[Layer]] = {
    "segments": Segments,
    "tendrils": Tendrils,
}
