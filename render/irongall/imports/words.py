"""A word in heavy type, as a grid of darkness."""

import math

import numpy as np

from irongall.core.errors import SettingError, describe
from irongall.core.marks import Outline
from irongall.imports.images import DARKEST
from irongall.kernels.arrays import Bytes, Floats
from irongall.lettering.fonts import garamond
from irongall.lettering.shaping import Type

WORD_SIDE = 1024
_CHORDS = 8  # For each curve of a letter.


def darkness_of_word(text: str) -> Bytes:
    """The text filled in, in EB Garamond's heaviest weight, with lines centered."""
    face = Type(garamond(weight=800), 1.0)
    if missing := next(filter(None, map(face.lacks, text.splitlines())), None):
        problem = f"the font has no {describe(missing)}. Draw it, and give that as sim.image."
        raise SettingError(("word",), problem)
    lines = (face.outline(line, 0.0, row, 0.5) for row, line in enumerate(text.splitlines()))
    edges = [_edges(outline) for outline in lines if outline]
    if not edges:
        raise SettingError(("word",), "this is blank. Give it something to write.")
    ends = np.vstack(edges)
    ends -= ends.min(axis=(0, 1))
    filled = _filled(ends * (WORD_SIDE / ends.max()))
    if not filled.any():
        raise SettingError(("word",), "this is too long for its height. Break it into lines.")
    return filled * np.uint8(DARKEST)


def _edges(outline: Outline) -> Floats:
    """(edges, 2, 2) straight pieces of closed contours."""
    contours = outline.polygons(_CHORDS)
    return np.vstack([np.stack([each, np.roll(each, -1, axis=0)], axis=1) for each in contours])


def _filled(edges: Floats) -> Bytes:
    """A grid that is 1 inside the contours, by the winding number at each cell's center.

    cairo is not used, because its edges could differ between versions.
    """
    columns, rows = (min(math.ceil(side), WORD_SIDE) for side in edges.max(axis=(0, 1)))
    (x, y), (end_x, end_y) = edges[:, 0].T, edges[:, 1].T
    turns = np.zeros((rows, columns + 1), np.int32)
    for row in range(rows):
        cut = (y <= row + 0.5) != (end_y <= row + 0.5)
        crossing = x[cut] + (row + 0.5 - y[cut]) / (end_y - y)[cut] * (end_x - x)[cut]
        column = (crossing + 0.5).astype(np.int64).clip(0, columns)
        np.add.at(turns[row], column, np.where((end_y > y)[cut], 1, -1))
    return (turns.cumsum(axis=1)[:, :-1] != 0).astype(np.uint8)
