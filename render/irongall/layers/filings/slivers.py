"""Filings as slivers of iron: no two alike, and darker and heavier where they are magnetized."""

import functools
import math
from typing import ClassVar, NamedTuple

import numpy as np

from irongall.core.marks import Mark, Strokes
from irongall.core.settings import setting
from irongall.kernels import chance
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import kernel
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene

_WIDTH = 0.18  # Spacings, at a weight of 1: about 1 px with the default count at 1080p.
_POINTED = 0.85
_LOOSE = 0.1  # Below this magnetization a filing is drawn as loose.
_THICKENING = 0.8  # What full magnetization adds to the width.


class Slivers(Layer):
    """A sliver for each filing."""

    needs: ClassVar = ("position", "direction", "magnetization", "influence", "chain_offset")

    length: float = setting(2.2, "A typical sliver's length.", unit="spacings", ge=0, le=50)
    width: float = setting(1.0, "Line weight. Slivers scale with the spacing.", ge=0, le=50)
    variety: float = setting(1.0, "From all alike (0) to dust and shards (2).", ge=0, le=2)
    chains: float = setting(1.0, "From where they lie (0) to gathered in chains (1).", ge=0, le=1.5)
    color: InkColor = setting("ink", "The ink of a magnetized filing.")
    loose_color: InkColor = setting("pale", "The ink of a loose one.")
    opacity: float = setting(0.94, "How much a magnetized filing hides.", ge=0, le=1)
    loose_opacity: float = setting(0.4, "How much a loose one hides.", ge=0, le=1)

    def draw(self, scene: Scene) -> list[Mark]:
        snapshot, view = scene.snapshot, scene.view
        count = len(snapshot["position"])
        lines = Strokes(
            starts=np.arange(0, 2 * count + 1, 2),
            point=np.empty((2 * count, 2)),
            width=np.empty(2 * count, np.float32),
            opacity=np.empty(2 * count, np.float32),
            color=np.zeros((1, 3), np.float32),
            pointed=_POINTED,
        )
        darkness = np.empty(2 * count, np.float32)
        unit = scene.spacing * view.scale
        look = _Look(
            length=self.length * scene.spacing,
            width=self.width * _WIDTH * unit,
            loose_opacity=self.loose_opacity,
            opacity=self.opacity,
            chains=self.chains,
        )
        filings = _Filings(
            middle=view.points(snapshot["position"]),
            shift=view.vectors(snapshot["chain_offset"]),
            along=view.vectors(snapshot["direction"]),
            magnetization=snapshot["magnetization"],
            influence=snapshot["influence"],
        )
        _fill_strokes(filings, _shapes(count, self.variety), look, lines, darkness)
        return scene.inks.lay(lines, self.loose_color, self.color, darkness)


class _Filings(NamedTuple):
    """The filings' arrays, with positions and vectors in page units."""

    middle: Floats
    shift: Floats  # toward its chain
    along: Floats  # one world unit long
    magnetization: Floats
    influence: Floats


class _Look(NamedTuple):
    length: float  # in world units
    width: float  # in page units
    loose_opacity: float
    opacity: float
    chains: float


@functools.lru_cache(maxsize=2)
def _shapes(count: int, variety: float) -> Floats:
    """(count, 5) shapes: length, the width at each end, skew, and readiness to join a chain."""

    def bell(purpose: str) -> Floats:
        return variety * (chance.uniform(0, purpose, count) + chance.uniform(1, purpose, count) - 1)

    size, stoutness, wedge = bell("sliver size"), bell("sliver stoutness"), bell("sliver wedge")
    length, width = np.exp(1.15 * size), np.exp(0.65 * size + 0.5 * stoutness)
    taper = np.tanh(2.5 * wedge) * 0.6  # Most are thicker toward one end.
    length, width = length / length.mean(), width / width.mean()
    joins = np.clip(1.05 + 1.2 * size, 0.0, 1.0)  # Dust stays between the chains.
    widths = width * (1 + taper), width * (1 - taper)
    return np.stack([length, *widths, 0.16 * bell("skew"), joins], axis=1)


@kernel
def _fill_strokes(
    filings: _Filings, shapes: Floats, look: _Look, lines: Strokes, darkness: Floats
) -> None:
    middle, shift, along, magnetization, influence = filings
    for i in range(len(middle)):
        dark = max(magnetization[i] - _LOOSE, 0.0) * (1 / (1 - _LOOSE))
        # Held filings cling end to end, and so look longer than loose ones.
        half = look.length / 2 * shapes[i, 0] * (0.7 + 0.5 * math.sqrt(max(influence[i], dark)))
        skew, joins = shapes[i, 3], shapes[i, 4] * look.chains
        half_x = half * (along[i, 0] - skew * along[i, 1])
        half_y = half * (along[i, 1] + skew * along[i, 0])
        for end in range(2):
            vertex, side = np.uint64(2 * i + end), 2 * end - 1
            lines.point[vertex, 0] = middle[i, 0] + joins * shift[i, 0] + side * half_x
            lines.point[vertex, 1] = middle[i, 1] + joins * shift[i, 1] + side * half_y
            lines.width[vertex] = look.width * shapes[i, 1 + end] * (1 + _THICKENING * dark)
            lines.opacity[vertex] = look.loose_opacity + (look.opacity - look.loose_opacity) * dark
            darkness[vertex] = dark
