"""Wires of beads as trees: heavy at the electrode, and finer with every fork."""

from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import kernel
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.layers.primitives import circles, dots, polylines

_TWIG, _RIM = 0.13, 0.8  # Spacings, at a weight of 1.
_ON_THE_ELECTRODE = -1  # As a parent. A loose bead has -2.
_DARK_LOAD = 25.0  # Beads beyond a link at which its ink is halfway to full.


class Wires(Layer):
    """Beads that are joined to an electrode, as lines that swell with all that they carry."""

    needs: ClassVar = ("position", "parent", "electrodes")

    width: float = setting(1.0, "Line weight. Lines scale with the spacing.", ge=0, le=50)
    swell: float = setting(0.27, "How much heavier a trunk is than a twig.", ge=0, le=0.6)
    color: InkColor = setting("ink", "The ink of the trunks.")
    fine_color: InkColor = setting("wash", "The ink of the twigs.")
    loose_size: float = setting(0.2, "The size of a loose bead.", unit="spacings", ge=0, le=2)
    loose_color: InkColor = setting("wash", "Its ink.")
    electrode_color: InkColor = setting("accent", "The ink of an electrode.")

    def draw(self, scene: Scene) -> list[Mark]:
        parent, unit = scene.snapshot["parent"], scene.spacing * scene.view.scale
        point = scene.view.points(scene.snapshot["position"])
        load = _loads(parent)
        beads = np.flatnonzero(parent >= 0)
        beads = beads[np.argsort(load[beads], kind="stable")]  # Trunks go on top.
        width = self.width * _TWIG * unit * load[beads] ** self.swell
        ends = np.stack([point[beads], point[parent[beads]]], axis=1)
        links = polylines(ends, width, np.zeros(3))
        darkness = np.repeat(load[beads] / (load[beads] + _DARK_LOAD), 2)
        is_loose = parent < _ON_THE_ELECTRODE
        loose = dots(point[is_loose], self.loose_size * unit, scene.inks.rgb(self.loose_color))
        wires = scene.inks.lay(links, self.fine_color, self.color, darkness)
        return [loose, *wires, *self._electrodes(scene)]

    def _electrodes(self, scene: Scene) -> list[Mark]:
        rows, ink = scene.snapshot["electrodes"], scene.inks.rgb(self.electrode_color)
        center, diameter = scene.view.points(rows[:, :2]), 2 * scene.view.scale * rows[:, 2]
        rim, is_solid = self.width * _RIM * scene.spacing * scene.view.scale, rows[:, 3] == 0
        return [
            dots(center[is_solid], diameter[is_solid], ink),
            circles(center, diameter, rim, ink),
        ]


@kernel
def _loads(parent: Integers) -> Floats:
    """How many beads are joined through each, itself included."""
    load, waiting = np.ones(len(parent)), np.zeros(len(parent), np.int32)
    for i in range(len(parent)):
        if parent[i] >= 0:
            waiting[parent[i]] += 1
    for tip in np.flatnonzero(waiting == 0):
        bead = tip
        while parent[bead] >= 0 and not waiting[bead]:
            load[parent[bead]] += load[bead]
            bead = parent[bead]
            waiting[bead] -= 1
    return load
