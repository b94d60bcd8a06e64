"""Marks made by hand and printed in a medium, for trying one without a simulation."""

import numpy as np

from irongall.compose.paper import paper_field
from irongall.core import color
from irongall.core.marks import Outline, Pass, Printed, Shape, strokes
from irongall.core.medium import Ground, Surface
from irongall.core.page import Box, Size
from irongall.paint.media import MEDIA
from irongall.paint.pixels import to_rgb
from irongall.paint.raster import Raster
from irongall.recipe.tables.style import Paper

SIDE = 40.0  # Millimeters, of a square sheet.
PAGE = Box(0, 0, 1, 1)
BLACK, WHITE = "#1a150e", "#ffffff"


def line(points, width, ink=BLACK, opacity=1.0):
    """One stroke. Lengths are in millimeters."""
    points = np.array(points) / SIDE
    return strokes(np.array([0, len(points)]), points, width / SIDE, opacity, color.rgb(ink))


def patch(left, top, width, height, ink=BLACK):
    box = Box(*np.array([left, top, width, height]) / SIDE)
    return Shape(Outline.of_box(box), color.rgb(ink))


def printed(kind, marks, per_mm=12, paper=WHITE, inks=(BLACK,), relief=0.0, plate=None, **settings):
    """The sheet as (rows, columns, 3) levels. The paper is flat, but its tooth shapes the ink."""
    medium, side = MEDIA[kind](kind=kind, **settings), round(SIDE * per_mm)
    sheet = Printed(
        paper_field(Paper(color=paper).flat(), PAGE),
        Ground(paper, inks, relief),
        Surface(medium.usual_stock, 1, SIDE, PAGE, plate),
        [Pass(medium, marks)],
    )
    return to_rgb(Raster([sheet], Size(side, side), depth=16).whole()) / 257
