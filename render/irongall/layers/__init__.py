"""Ways to draw a snapshot. Listing one here makes it a key under `[style.layers]`."""

from irongall.layers.apparatus.layer import Apparatus
from irongall.layers.bars import Bars
from irongall.layers.basin.layer import Basin
from irongall.layers.beads import Beads
from irongall.layers.bobs import Path, Swarm
from irongall.layers.boxes import Boxes
from irongall.layers.chart.layer import Chart
from irongall.layers.dots import Dots
from irongall.layers.exposure import Exposure
from irongall.layers.field_lines.layer import FieldLines
from irongall.layers.graph.layer import Graph
from irongall.layers.hull.layer import Hull
from irongall.layers.insets import Separation, Shares
from irongall.layers.layer import Layer
from irongall.layers.segments import Segments
from irongall.layers.slivers import Slivers
from irongall.layers.table_top import Arrows, Magnets
from irongall.layers.tendrils.layer import Tendrils
from irongall.layers.trace.layer import Trace
from irongall.layers.trails.layer import Trails
from irongall.layers.wires import Wires

LAYERS: dict[str, type[Layer]] = {
    "segments": Segments,
    "tendrils": Tendrils,
    "wires": Wires,
    "dots": Dots,
    "trails": Trails,
    "exposure": Exposure,
    "beads": Beads,
    "graph": Graph,
    "quadtree": Boxes,
    "field_lines": FieldLines,
    "filings": Slivers,
    "bars": Bars,
    "basin": Basin,
    "apparatus": Apparatus,
    "arrows": Arrows,
    "swarm": Swarm,
    "path": Path,
    "trace": Trace,
    "magnets": Magnets,
    "chart": Chart,
    "shares": Shares,
    "separation": Separation,
    "hull": Hull,
}
Layer.classes_by_kind = LAYERS
