"""Plots side by side or one above another, which share their horizontal axis."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from irongall.core.marks import Mark, Outline, Shape, Strokes, strokes
from irongall.core.page import Box
from irongall.core.snapshot import Legend
from irongall.kernels.arrays import Floats
from irongall.layers.charts.scales import Scale, scale_over
from irongall.layers.primitives import polylines
from irongall.lettering.fonts import garamond
from irongall.lettering.shaping import Type

# In ems.
_LEFT, _RIGHT, _TITLE, _GAP, _FOOT = 2.9, 1.0, 1.45, 0.55, 2.5
_TICK, _DASH, RULE = 0.28, 0.42, 0.04
_NUMERAL_SIZE = 0.8
_LEAST_PLOT = (9.0, 3.2)
_BEST_ASPECT = 3.0


class Panel(NamedTuple):
    """One plot: its box on the page, its two scales and its legend."""

    box: Box
    x: Scale
    y: Scale
    legend: Legend
    is_lowest: bool

    def points(self, x: Floats | float, y: Floats | float) -> Floats:
        """Values as page points."""
        left, top, width, height = self.box
        across, down = left + width * self.x.share(x), top + height * (1 - self.y.share(y))
        return np.stack(np.broadcast_arrays(across, down), axis=-1)

    def curve(
        self, x: Floats, y: Floats, width: float, opacity: Floats | float, ink: Floats
    ) -> Strokes:
        """The strokes of a curve, which breaks where there is no value."""
        kept = np.flatnonzero(np.isfinite(y))
        runs = np.split(kept, np.flatnonzero(np.diff(kept) > 1) + 1) if len(kept) else []
        runs = [run if len(run) > 1 else run.repeat(2) for run in runs]
        drawn = np.concatenate([kept[:0], *runs])
        starts, shown = np.cumsum([0, *map(len, runs)]), np.broadcast_to(opacity, len(y))[drawn]
        return strokes(starts, self.points(x[drawn], y[drawn]), width, shown, ink)


class Panels:
    """A grid of plots, laid out to suit a box. The type shrinks if it must."""

    def __init__(
        self,
        box: Box,
        em: float,
        x: Floats,
        x_legend: Legend,
        series: Sequence[tuple[Legend, Floats]],
    ) -> None:
        columns = min(range(1, len(series) + 1), key=lambda n: _misfit(box, n, len(series)))
        rows = -(-len(series) // columns)
        self.em = em = min(
            em,
            box.width / columns / (_LEFT + _LEAST_PLOT[0] + _RIGHT),
            box.height / (rows * (_TITLE + _LEAST_PLOT[1] + _GAP) + _FOOT),
        )
        across, down = box.width / columns, (box.height - (_FOOT - _GAP) * em) / rows
        width, height = across - (_LEFT + _RIGHT) * em, down - (_TITLE + _GAP) * em
        x_scale = scale_over(x, min(int(width / em / 2.6), 10), padded=False)
        self.panels = []
        for index, (legend, values) in enumerate(series):
            column, row = divmod(index, rows)
            left = box.left + column * across + _LEFT * em
            place = Box(left, box.top + row * down + _TITLE * em, width, height)
            values = values if legend.level is None else np.append(values, legend.level)
            y_scale = scale_over(values, min(int(height / em / 1.15), 7), padded=True)
            is_lowest = row == rows - 1 or index == len(series) - 1
            self.panels.append(Panel(place, x_scale, y_scale, legend, is_lowest))
        self._x_legend = x_legend
        self._text = [each for panel in self.panels for each in self._labels(panel) if each]
        self._rules = np.array([each for panel in self.panels for each in self._axis_lines(panel)])

    def axis_marks(self, ink: Floats) -> list[Mark]:
        """The marks of the axes, ticks and labels."""
        return [
            polylines(self._rules, RULE * self.em, ink),
            *(Shape(each, ink) for each in self._text),
        ]

    def _axis_lines(self, panel: Panel) -> Iterator[list[tuple[float, float]]]:
        (left, top, width, height), tick = panel.box, _TICK * self.em
        foot = top + height
        yield [(left, top), (left, foot)]
        yield [(left, foot), (left + width, foot)]
        for x in left + width * panel.x.share(np.array(panel.x.ticks)):
            yield [(x, foot), (x, foot + tick)]
        for y in foot - height * panel.y.share(np.array(panel.y.ticks)):
            yield [(left, y), (left - tick, y)]
        if panel.legend.level is not None:
            y, dash = foot - height * float(panel.y.share(panel.legend.level)), _DASH * self.em
            for x in np.arange(left + dash / 2, left + width - dash, 1.8 * dash):
                yield [(x, y), (x + dash, y)]

    def _labels(self, panel: Panel) -> Iterator[Outline | None]:
        (left, top, width, height), em = panel.box, self.em
        numerals, words = Type(garamond(), _NUMERAL_SIZE * em), Type(garamond(italic=True), em)
        title = _title(panel.legend, panel.y)
        yield _fitted(words, title, width).outline(title, left, top - 0.42 * em)
        sideways = _fitted(numerals, max(panel.y.labels, key=len), (_LEFT - 2 * _TICK) * em)
        for tick, label in zip(panel.y.ticks, panel.y.labels, strict=True):
            y = top + height * (1 - float(panel.y.share(tick))) + 0.3 * sideways.size
            yield sideways.outline(label, left - 1.9 * _TICK * em, y, 1.0)
        if panel.is_lowest:
            for tick, label in zip(panel.x.ticks, panel.x.labels, strict=True):
                x = left + width * float(panel.x.share(tick))
                yield numerals.outline(label, x, top + height + 1.1 * em, 0.5)
            title = _title(self._x_legend, panel.x)
            face = _fitted(words, title, width)
            yield face.outline(title, left + width / 2, top + height + 2.2 * em, 0.5)


def _misfit(box: Box, columns: int, count: int) -> float:
    rows = -(-count // columns)
    aspect = (box.width / columns) / (box.height / rows)
    return abs(math.log(aspect / _BEST_ASPECT)) + 0.3 * (rows * columns - count)


def _title(legend: Legend, scale: Scale) -> str:
    unit = f"{scale.factor} {legend.unit}".strip()
    return f"{legend.label}, in {unit}" if unit else legend.label


def _fitted(face: Type, text: str, width: float) -> Type:
    face = Type(garamond(), face.size) if face.lacks(text) else face  # The italic has no powers.
    return Type(face.font, face.size * min(width / max(face.width(text), 1e-9), 1))
