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
_LOOSE = 0.1  # Below this magnetization a filing is drawn as loose.

# Columns of a table of pieces. A filing is drawn as one piece or more, in consecutive rows.
_LENGTH, _TAIL_WIDTH, _HEAD_WIDTH, _SKEW = range(4)
_JOINS = 4  # its readiness to join a chain
_AHEAD, _BESIDE = 5, 6  # where it is along the filing and across it, in half-lengths
_ASIDE_X, _ASIDE_Y = 7, 8  # and where on the sheet, in spacings, however the filing turns


class Slivers(Layer):
    """A sliver for each filing."""

    needs: ClassVar = ("position", "direction", "magnetization", "influence", "chain_offset")
    pointed: ClassVar[float] = 0.85
    thickening: ClassVar[float] = 0.8  # what full magnetization adds to the width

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
        pieces = self.pieces(len(snapshot["position"]))
        count = len(pieces)
        lines = Strokes(
            starts=np.arange(0, 2 * count + 1, 2),
            point=np.empty((2 * count, 2)),
            width=np.empty(2 * count, np.float32),
            opacity=np.empty(2 * count, np.float32),
            color=np.zeros((1, 3), np.float32),
            pointed=self.pointed,
        )
        darkness = np.empty(2 * count, np.float32)
        unit = scene.spacing * view.scale
        look = _Look(
            length=self.length * scene.spacing,
            width=self.width * _WIDTH * unit,
            loose_opacity=self.loose_opacity,
            opacity=self.opacity,
            chains=self.chains,
            thickening=self.thickening,
            spacing=unit,
        )
        filings = _Filings(
            middle=view.points(snapshot["position"]),
            shift=view.vectors(snapshot["chain_offset"]),
            along=view.vectors(snapshot["direction"]),
            magnetization=snapshot["magnetization"],
            influence=snapshot["influence"],
        )
        _fill_strokes(filings, pieces, look, lines, darkness)
        return scene.inks.lay(lines, self.loose_color, self.color, darkness)

    def pieces(self, count: int) -> Floats:
        """The table of pieces for so many filings."""
        return _wedges(count, self.variety)


class Grit(Slivers, revision=2):
    """A jagged chip of iron for each filing, with a grain of dust beside it.

    A loose one is as black as the rest, but finer. Turned end for end, each looks the same.
    """

    pointed: ClassVar = 0.55
    thickening: ClassVar = 2.1

    opacity: float = setting(1.0, "How much a magnetized filing hides.", ge=0, le=1)
    loose_opacity: float = setting(0.9, "How much a loose one hides.", ge=0, le=1)

    def pieces(self, count: int) -> Floats:
        return _chips(count, self.variety)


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
    thickening: float
    spacing: float  # in page units


def _bell(count: int, variety: float, purpose: str) -> Floats:
    return variety * (chance.uniform(0, purpose, count) + chance.uniform(1, purpose, count) - 1)


@functools.lru_cache(maxsize=2)
def _wedges(count: int, variety: float) -> Floats:
    """One piece for each filing."""
    bell = functools.partial(_bell, count, variety)
    size, stoutness, wedge = bell("sliver size"), bell("sliver stoutness"), bell("sliver wedge")
    length, width = np.exp(1.15 * size), np.exp(0.65 * size + 0.5 * stoutness)
    taper = np.tanh(2.5 * wedge) * 0.6  # Most are thicker toward one end.
    length, width = length / length.mean(), width / width.mean()
    joins = np.clip(1.05 + 1.2 * size, 0.0, 1.0)  # Dust stays between the chains.
    widths = width * (1 + taper), width * (1 - taper)
    return _table(length, *widths, 0.16 * bell("skew"), joins, 0.0, 0.0, 0.0, 0.0)


@functools.lru_cache(maxsize=2)
def _chips(count: int, variety: float) -> Floats:
    """Three pieces for each filing: the two halves of a crooked needle, and a grain nearby."""
    bell = functools.partial(_bell, count, variety)
    size, crook, grain = bell("sliver size"), bell("crook"), bell("grain size")
    length, width = np.exp(1.25 * size), np.exp(0.6 * size + 0.6 * bell("sliver stoutness"))
    length, width = 0.5 * length / length.mean(), 0.52 * width / width.mean()
    skew, joins = 0.22 * bell("skew"), np.clip(1.05 + 1.2 * size, 0.0, 1.0)
    # Each half is the other turned about the middle: stout there, and fine at its tip.
    stout, tip, own_skew = 1.35 * width, 0.65 * width, skew + 0.45 * crook
    ahead, beside = 0.8 * length, 0.8 * length * skew
    fine = 0.46 * np.exp(0.8 * grain) * min(variety, 1)
    aside = 0.55 * chance.directions(0, "grain place", count).T
    pieces = (
        _table(length, stout, tip, own_skew, joins, ahead, beside, 0.0, 0.0),
        _table(length, tip, stout, own_skew, joins, -ahead, -beside, 0.0, 0.0),
        _table(0.25 * fine, fine, fine, 0.9 * bell("grain skew"), joins, 0.0, 0.0, *aside),
    )
    return np.stack(pieces, axis=1).reshape(3 * count, -1)


def _table(*columns: Floats | float) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=1)


@kernel
def _fill_strokes(
    filings: _Filings, pieces: Floats, look: _Look, lines: Strokes, darkness: Floats
) -> None:
    middle, shift, along, magnetization, influence = filings
    each = np.uint32(len(pieces) // len(middle))
    for piece in range(len(pieces)):
        i = np.uint32(piece) // each
        dark = max(magnetization[i] - _LOOSE, 0.0) * (1 / (1 - _LOOSE))
        # Held filings cling end to end, and so look longer than loose ones.
        held = 0.7 + 0.5 * math.sqrt(max(influence[i], dark))
        half = look.length / 2 * pieces[piece, _LENGTH] * held
        ahead, beside = pieces[piece, _AHEAD], pieces[piece, _BESIDE]
        skew, joins = pieces[piece, _SKEW], pieces[piece, _JOINS] * look.chains
        half_x = half * (along[i, 0] - skew * along[i, 1])
        half_y = half * (along[i, 1] + skew * along[i, 0])
        x = middle[i, 0] + joins * shift[i, 0] + look.spacing * pieces[piece, _ASIDE_X]
        y = middle[i, 1] + joins * shift[i, 1] + look.spacing * pieces[piece, _ASIDE_Y]
        x += look.length / 2 * held * (ahead * along[i, 0] - beside * along[i, 1])
        y += look.length / 2 * held * (ahead * along[i, 1] + beside * along[i, 0])
        for end in range(2):
            vertex, side = np.uint64(2 * piece + end), 2 * end - 1
            lines.point[vertex, 0], lines.point[vertex, 1] = x + side * half_x, y + side * half_y
            width = look.width * pieces[piece, _TAIL_WIDTH + end]
            lines.width[vertex] = width * (1 + look.thickening * dark)
            lines.opacity[vertex] = look.loose_opacity + (look.opacity - look.loose_opacity) * dark
            darkness[vertex] = dark
