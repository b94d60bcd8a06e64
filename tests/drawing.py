"""Scenes made by hand, for trying a layer without a simulation."""

import numpy as np

from irongall.core.page import Box, View
from irongall.core.snapshot import Snapshot, Subject
from irongall.layers.inks import Inks
from irongall.layers.layer import Scene

VIEW = View(Box(0, 0, 1, 1), (0, 0), 0.01, (1, 0))  # A hundred spacings across.


def scene(past=(), samplers=None, inks=None, paper="#f4ece0", **arrays):
    arrays = {name: np.array(each) for name, each in arrays.items()}
    snapshot = Snapshot(0, arrays, {}, samplers, Subject(arrays.get("position"), is_loop=False))
    return Scene(snapshot, past, VIEW, 1.0, inks or Inks(), paper)


def clusters(count):
    """Clumps whose densities differ ten thousandfold."""
    chance = np.random.default_rng(1)
    clump = chance.integers(3, size=count)
    spread = np.array([10, 1, 0.1])[clump, None]
    return np.array([[0, 0], [25, 10], [-30, -28]])[clump] + spread * chance.normal(size=(count, 2))
