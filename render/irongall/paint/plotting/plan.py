"""What each pen draws, in order, and how far the plotter goes."""

from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.paint.plotting.hiding import covered, doubled
from irongall.paint.plotting.routes import Polylines, ordered
from irongall.paint.plotting.tracing import Tracer

_SAME_LINE, _JOINED = 1 / 6, 1 / 4  # Pen widths: how near lines run to be one, and ends to meet.


class Distances(NamedTuple):
    """How far a plotter goes, in page units, not counting its trips home to change pens."""

    drawn: float
    travelled: float
    lifts: int

    @classmethod
    def of(cls, pens: list[list[Floats]]) -> "Distances":
        drawn = travelled = 0.0
        for lines in filter(None, pens):
            steps = np.hypot(*np.diff(np.concatenate(lines), axis=0).T)
            lifted = steps[np.cumsum([len(each) for each in lines])[:-1] - 1].sum()
            drawn, travelled = drawn + steps.sum() - lifted, travelled + lifted
        return cls(float(drawn), float(travelled), sum(map(len, pens)))


def plan(traced: Tracer, pens: int, width: float) -> list[list[Floats]]:
    """For each of so many pens of a width, the lines that show, in the order to draw them."""
    lines = traced.lines()
    lines = lines.without(covered(lines, traced.covers()))
    lines = lines.without(doubled(lines, _SAME_LINE * width))
    own = (lines.only(lines.pen == pen) for pen in range(pens))
    return [list(ordered(Polylines(*each[:2]), _JOINED * width)) for each in own]
