"""Ways to draw a snapshot. Listing one here makes it a key under `[style.layers]`."""

from irongall.layers.chain.beads import Beads
from irongall.layers.charts.layer import Chart
from irongall.layers.field_lines.layer import FieldLines
from irongall.layers.filings.bars import BarMagnets
from irongall.layers.filings.slivers import Slivers
from irongall.layers.layer import Layer
from irongall.layers.map import DrawnMap
from irongall.layers.particles.boxes import Boxes
from irongall.layers.particles.dots import Dots
from irongall.layers.particles.exposure import Exposure
from irongall.layers.particles.graph.layer import Graph
from irongall.layers.particles.segments import Segments
from irongall.layers.particles.tendrils.layer import Tendrils
from irongall.layers.particles.trails.layer import Trails
from irongall.layers.particles.wires import Wires
from irongall.layers.pendulum.apparatus.layer import Apparatus
from irongall.layers.pendulum.basin.layer import Basin
from irongall.layers.pendulum.bobs import BobPaths, SwarmPaths
from irongall.layers.pendulum.insets import Separation, Shares
from irongall.layers.pendulum.table_top import Arrows, MagnetDiscs
from irongall.layers.rattleback.hull.layer import Hull
from irongall.layers.rattleback.trace.layer import Trace
from irongall.layers.text import FreeText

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
    "bars": BarMagnets,
    "basin": Basin,
    "apparatus": Apparatus,
    "arrows": Arrows,
    "swarm": SwarmPaths,
    "path": BobPaths,
    "trace": Trace,
    "magnets": MagnetDiscs,
    "chart": Chart,
    "shares": Shares,
    "separation": Separation,
    "hull": Hull,
    "map": DrawnMap,
    "text": FreeText,
}
Layer.classes_by_kind = LAYERS
