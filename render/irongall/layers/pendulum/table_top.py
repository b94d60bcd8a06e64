"""What lies still on a pendulum's table: the magnets, and arrows of their pull."""

import math
from typing import ClassVar

import numpy as np

from irongall.core import color
from irongall.core.marks import Mark
from irongall.core.page import Box
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.layers.primitives import circles, dots, polylines

_DISC, _RULE = 0.026, 0.0012  # Page units, at a size of 1.
_BARB_LENGTH, _BARB_SPREAD = 0.3, 0.13  # Shares of an arrow's length.


class MagnetDiscs(Layer):
    """A disc for each magnet in its basin's ink, larger if stronger. One that repels is hollow."""

    needs: ClassVar = ("magnets",)

    size: float = setting(1.0, "Scales the discs.", ge=0, le=20)
    color: InkColor = setting("ink", "The ink of their outlines.")

    def draw(self, scene: Scene) -> list[Mark]:
        magnets = scene.snapshot["magnets"]
        if not len(magnets):
            return []
        centers, strength = scene.view.points(magnets[:, :2]), magnets[:, 2]
        diameter, rule = self.size * _DISC * np.abs(strength) ** (1 / 3), self.size * _RULE
        inks = np.array([color.rgb(ink) for ink in scene.inks.series(len(magnets))])
        paper = color.rgb(scene.paper_color)
        hollow = np.clip(-8 * strength, 0, 1) * diameter * 0.45
        return [
            dots(centers, diameter, paper),
            dots(centers, 0.72 * diameter, inks),
            dots(centers, hollow, paper),
            circles(centers, diameter, rule, scene.inks.rgb(self.color)),
        ]


class Arrows(Layer):
    """The pull on a bob at rest, as arrows that are longer and heavier where it is strong."""

    needs: ClassVar = ()
    needs_samplers: ClassVar = ("pull",)  # from (n, 2) positions to (n, 2) accelerations

    gap: float = setting(
        30.0, "From one to the next.", unit="thousandths of the page", ge=4, le=300
    )
    strong: float = setting(1.2, "The pull that gives half the full length.", ge=1e-6, le=1e6)
    width: float = setting(1.0, "Line weight.", ge=0, le=20)
    color: InkColor = setting("ink", "The ink of a strong pull.")
    weak_color: InkColor = setting("wash", "The ink of a weak one.")

    def draw(self, scene: Scene) -> list[Mark]:
        gap, view = self.gap / 1000, scene.view
        middle = _hexagonal(view.frame.outset(scene.bleed and scene.bleed + gap), gap)
        pull = view.vectors(scene.snapshot.samplers["pull"](view.world(middle))) / view.scale
        size = np.hypot(*pull.T)
        share = size / (size + self.strong)
        along = pull * (1.25 * gap * share**0.75 / np.maximum(size, 1e-300))[:, None]
        across, tip = along[:, ::-1] * (-1, 1), middle + along / 2
        barb = tip - _BARB_LENGTH * along
        left, right = barb + _BARB_SPREAD * across, barb - _BARB_SPREAD * across
        arrows = np.stack([tip - along, tip, left, tip, right], axis=1)
        lines = polylines(arrows, self.width * gap * 0.075 * (0.15 + share), np.zeros(3))
        return scene.inks.lay(lines, self.weak_color, self.color, np.repeat(1.6 * share, 5))


def _hexagonal(frame: Box, gap: float) -> Floats:
    """(n, 2) points, symmetric about a frame's middle and clear of its edges."""
    rise = gap * math.sqrt(3) / 2
    across, down = frame.width / 2 - gap / 2, frame.height / 2 - gap / 2
    columns, rows = int(across / gap) + 1, int(down / rise)
    column, row = np.meshgrid(np.arange(-columns, columns + 1), np.arange(-rows, rows + 1))
    x, y = (column + row % 2 / 2) * gap, row * rise
    inside = np.abs(x) <= across
    x, y = x[inside] + frame.left + frame.width / 2, y[inside] + frame.top + frame.height / 2
    return np.stack([x, y], axis=1)
