"""Electrodes, and the wires of beads that grow from them.

Steel balls in oil under a high voltage do this. Here a bead that is joined to an electrode is held
fast and magnetized along its wire. A chain's field cancels except at its ends, so the tips are what
draw the loose beads in.
"""

import math
from typing import Any, ClassVar

import numpy as np

from irongall.core.errors import Key
from irongall.core.settings import Point, Section, ShortForm, setting
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import kernel
from irongall.maps.edges import cell_size, distance_at, outward_at
from irongall.maps.grid import Grid
from irongall.maps.uses import MapName
from irongall.sims.vectors import squares

LOOSE, ROOT = -2, -1  # In place of the bead through which one is joined.
_CONTACT = 1.1  # Diameters between centers.


class Electrode(Section):
    """One of `sim.electrodes`, or for short [x, y] or a map. It magnetizes what touches it."""

    short_form: ClassVar = ShortForm(list, "at")

    at: Point = setting((0.0, 0.0), "Its middle.", unit="spacings")
    radius: float = setting(2.0, "Its size.", unit="spacings", ge=0, le=1e6)
    hollow: bool = setting(False, "Whether it is a ring, which wires grow inward from.")
    map: MapName | None = setting(None, "A map whose darker half it is, in place of a disc.")

    @classmethod
    def longhand(cls, written: Any) -> Any:
        return {"map": written} if isinstance(written, str) else super().longhand(written)

    def named_maps(self) -> dict[Key, str]:
        return {} if self.map is None else {("map",): self.map}


@kernel
def rejoin(
    parent: Integers,
    position: Floats,
    pairs: Integers,
    electrodes: Floats,
    is_on_a_map: Array,
    diameter: float,
) -> Integers:
    """For each bead, the next one toward an electrode. A link lasts while its way back does.

    `electrodes` has rows of x, y, radius and whether hollow. A wire gains one bead a step at most,
    as its magnetization must have time to reach the tip.
    """
    joined = np.where(is_on_a_map, ROOT, LOOSE).astype(np.int32)
    for i in range(len(parent)):
        for row in range(len(electrodes)):
            dx, dy = position[i, 0] - electrodes[row, 0], position[i, 1] - electrodes[row, 1]
            gap = math.sqrt(dx * dx + dy * dy) - electrodes[row, 2]
            if (abs(gap) if electrodes[row, 3] else gap) < _CONTACT * diameter / 2:
                joined[i] = ROOT
    for i in range(len(parent)):
        if joined[i] == LOOSE and parent[i] >= 0 and parent[parent[i]] != LOOSE:
            joined[i] = parent[i]
    held = joined != LOOSE
    for pair in range(len(pairs)):
        for i, j in ((pairs[pair, 0], pairs[pair, 1]), (pairs[pair, 1], pairs[pair, 0])):
            dx, dy = position[j, 0] - position[i, 0], position[j, 1] - position[i, 1]
            is_touching = math.sqrt(dx * dx + dy * dy) < _CONTACT * diameter
            if is_touching and parent[i] == LOOSE and joined[i] == LOOSE and held[j]:
                joined[i] = j
    return _drop_disconnected(joined)


@kernel
def _drop_disconnected(parent: Integers) -> Integers:
    is_known, trail = parent < 0, np.empty(len(parent), np.int32)
    for first in range(len(parent)):
        i, length = first, 0
        while not is_known[i]:
            is_known[i], trail[length] = True, i
            i, length = parent[i], length + 1
        if parent[i] == LOOSE:
            parent[trail[:length]] = LOOSE
    return parent


@kernel
def align(
    parent: Integers,
    position: Floats,
    field: Floats,
    electrodes: Floats,
    is_on_a_map: Array,
    moment: Floats,
) -> None:
    """Point a joined bead along its wire, away from the electrode; a loose one along the field."""
    for i in range(len(parent)):
        x, y = field[i, 0], field[i, 1]
        if parent[i] >= 0:
            x, y = position[i, 0] - position[parent[i], 0], position[i, 1] - position[parent[i], 1]
        elif is_on_a_map[i]:
            continue
        elif parent[i] == ROOT:
            least = np.inf
            for row in range(len(electrodes)):
                dx, dy = position[i, 0] - electrodes[row, 0], position[i, 1] - electrodes[row, 1]
                gap = math.sqrt(dx * dx + dy * dy) - electrodes[row, 2]
                side = 1 - 2 * electrodes[row, 3]
                if abs(gap) < least:
                    least, x, y = abs(gap), side * dx, side * dy
        length = math.sqrt(x * x + y * y)
        if length > 0:
            moment[i, 0], moment[i, 1] = x / length, y / length


@kernel
def root_on_map(
    edges: Grid, margin: float, position: Floats, is_rooted: Array, moment: Floats
) -> None:
    """Note the beads that touch an electrode which is a map, and point them away from it."""
    for i in range(len(position)):
        if distance_at(edges, position[i, 0], position[i, 1]) < _CONTACT * margin:
            x, y = outward_at(edges, position[i, 0], position[i, 1], cell_size(edges))
            is_rooted[i], length = True, math.sqrt(x * x + y * y)
            if length > 0:
                moment[i, 0], moment[i, 1] = x / length, y / length


def drift(force: Floats, half_pull: float) -> Floats:
    """The share of full thrust toward the stronger field, which is a half where |F| = half_pull."""
    size = np.sqrt(squares(force))
    return force / (size + half_pull)[:, None]
