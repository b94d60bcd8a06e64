"""Interpolates the pull of remote cells, which is almost alike on a whole group of targets.

It is summed at only eight nodes, the corners and mid-sides of the group's box, and interpolated
between them as in a serendipity finite element, which is exact for any quadratic.
"""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.kernels.lanes import LANES, Lanes, load
from irongall.kernels.quadtree import Patch
from irongall.sims.gravity.law import Sums
from irongall.sims.pairs import X, Y

_NODES = np.array([[-1, 1, -1, 1, 0, 0, -1, 1], [-1, -1, 1, 1, -1, 1, 0, 0]], np.float32)
_CORNERS = 4
_REMOTE = 5.0  # Half-sides of the box from its middle.
_THINNEST = 1e-6  # Of a box's half-side, so that one with no width can be divided by.


@inline
def is_remote(patch: Patch, x: float, y: float) -> bool:
    least = _REMOTE * max(patch.half_width, patch.half_height)
    return (x - patch.x) * (x - patch.x) + (y - patch.y) * (y - patch.y) > least * least


@inline
def nodes_around(patch: Patch) -> tuple[Lanes, Lanes]:
    """The x and y of a box's eight nodes, measured from its middle."""
    return load(_NODES, (X, 0)) * patch.half_width, load(_NODES, (Y, 0)) * patch.half_height


@inline
def add_interpolated(sums: Sums, x: Lanes, y: Lanes, patch: Patch, at_nodes: Floats) -> Sums:
    """Add the sums at the nodes to those of eight targets, each weighted by its place."""
    force_x, force_y, potential = sums
    s, t = x * (1 / max(patch.half_width, _THINNEST)), y * (1 / max(patch.half_height, _THINNEST))
    for node in range(LANES):
        across, up = s * _NODES[X, node], t * _NODES[Y, node]
        if node < _CORNERS:
            weight = (1 + across) * (1 + up) * (across + up - 1) * 0.25
        elif _NODES[X, node] == 0:
            weight = (1 - s * s) * (1 + up) * 0.5
        else:
            weight = (1 - t * t) * (1 + across) * 0.5
        force_x += weight * at_nodes[0, node]
        force_y += weight * at_nodes[1, node]
        potential += weight * at_nodes[2, node]
    return Sums(force_x, force_y, potential)
