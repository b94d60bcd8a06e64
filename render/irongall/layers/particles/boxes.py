"""The quadtree that sums a cloud's forces, drawn as its nested squares."""

from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark, strokes
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.quadtree import Quadtree, Squares, build_quadtree, cell_squares
from irongall.kernels.workers import Workers
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene

_WIDTH = 0.0026  # Page units, for the outermost box at a weight of 1.
_CROSS = np.array([[0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]])
_BORDER = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


class Boxes(Layer):
    """The quadtree's boxes, in finer lines the deeper they lie."""

    needs: ClassVar = ("position",)

    width: float = setting(1.0, "Line weight.", ge=0, le=50)
    thinning: float = setting(0.8, "A line's weight over that of the level above.", ge=0.1, le=1)
    depth: int = setting(20, "The deepest level to draw.", ge=0, le=20)
    color: InkColor = setting("ink", "The ink of the largest boxes.")
    deep_color: InkColor = setting("wash", "The ink that the smallest tend to.")
    opacity: float = setting(0.95, "How much one line hides.", ge=0, le=1)

    def draw(self, scene: Scene) -> list[Mark]:
        """Draw a border, and a cross in each divided square, so that no edge is inked twice."""
        tree = tree_of(scene.snapshot["position"])
        squares = cell_squares(tree)
        level, place = _divided(tree, squares, self.depth)
        crosses = (place[:, None] + _CROSS) * 0.5 ** level[:, None, None]
        unit = np.vstack([crosses.reshape(-1, 2), _BORDER])
        weight = self.thinning ** np.append(np.repeat(level + 1, len(_CROSS)), [0] * len(_BORDER))
        lines = strokes(
            starts=np.append(2 * np.arange(2 * len(level) + 1), len(unit)),
            point=scene.view.points(squares.corner + squares.side * unit),
            width=self.width * _WIDTH * weight,
            opacity=self.opacity,
        )
        return scene.inks.lay(lines, self.deep_color, self.color, 3 * weight - 0.5)


def tree_of(position: Floats) -> Quadtree:
    """Build a quadtree on the caller's thread, since frames are drawn side by side."""
    with Workers(1) as alone:
        return build_quadtree(np.array(position, np.float64, order="C"), alone)


def _divided(tree: Quadtree, squares: Squares, depth: int) -> tuple[Integers, Integers]:
    """The level and place of every square above a depth that is divided, deepest first.

    The tree skips a square whose points all lie in one quarter. It is put back here, or the boxes
    inside it would float.
    """
    is_parent = tree.after > np.arange(len(tree.after)) + 1
    level, place = squares.level[is_parent], squares.place[is_parent]
    rows = [np.empty((0, 3), np.int64)]
    for each in reversed(range(depth)):
        within = level >= each
        column, row = (place[within] >> (level[within] - each)[:, None]).T
        column, row = np.divmod(np.unique(column << each | row), 1 << each)
        rows.append(np.stack([np.full_like(row, each), column, row], axis=1))
    table = np.vstack(rows)
    return table[:, 0], table[:, 1:]
