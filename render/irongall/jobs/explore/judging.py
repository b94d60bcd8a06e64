"""Which cells are dull, which repeat another, and which are best."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from irongall.core import color
from irongall.core.log import logger
from irongall.jobs.explore.cells import Cell, Thumbnail
from irongall.kernels.arrays import Floats

_SIDES = (64, 32, 16, 8)  # Of the grids that a picture is averaged onto.
_INKED = 0.02  # In OKLab, from the paper.
_BLANK, _COLLAPSED = 0.002, 0.04  # Shares of the page that are inked.
_SOLID = 0.25  # In OKLab. What is left of a collapse is dense.
_REPEAT = 0.08  # The difference from another, over their own contrast.


def shortlist(cells: Sequence[Cell], count: int | None) -> Sequence[Cell]:
    """Judge the cells. Returns the best few, if a count is given and any are sound; or else all."""
    judge(cells)
    if not count:
        return cells
    sound = sum(not cell.flag for cell in cells)
    if sound < count:
        logger.warning("Only %d of the cells are worth a look.", sound)
    return best(cells, count) or cells


def judge(cells: Sequence[Cell]) -> None:
    """Flag the dull ones, and measure the structure of all."""
    seen: list[tuple[Cell, Floats]] = []
    pictured = [(cell, _ink(cell.picture)) for cell in cells if cell.picture]
    inked = [float((np.linalg.norm(ink, axis=2) > _INKED).mean()) for _, ink in pictured]
    for (cell, ink), share in zip(pictured, inked, strict=True):
        cell.structure = float(np.exp(np.log(_contrasts(ink) + 1e-9).mean()))
        is_small = share < _COLLAPSED and np.linalg.norm(ink, axis=2).max() > _SOLID
        if share < _BLANK and not is_small:
            cell.flag, cell.reason = "blank", "There is almost no ink on the page."
        elif is_small or share < np.median(inked) / 4:
            cell.flag, cell.reason = "collapsed", f"Only {share:.1%} of the page has ink."
        elif twin := next((other for other, its in seen if _is_repeat(ink, its)), None):
            cell.flag, cell.reason = f"like {twin.place}", f"It nearly repeats cell {twin.place}."
        else:
            seen.append((cell, ink))


def best(cells: Sequence[Cell], count: int) -> list[Cell]:
    """Choose cells that are structured and unlike each other.

    The most structured comes first, then each that best joins structure to being unlike the chosen.
    """
    sound = [(cell, _features(cell.picture)) for cell in cells if cell.picture and not cell.flag]
    if not sound:
        return []
    features = np.array([each for _, each in sound])
    features /= features.std(axis=0) + 1e-3
    structure = np.array([cell.structure for cell, _ in sound])
    chosen, distance = [int(structure.argmax())], np.full(len(sound), np.inf)
    while len(chosen) < min(count, len(sound)):
        distance = np.minimum(distance, np.linalg.norm(features - features[chosen[-1]], axis=1))
        merit = structure * structure * distance
        merit[chosen] = -1
        chosen.append(int(merit.argmax()))
    return [sound[index][0] for index in chosen]


def _ink(picture: Thumbnail) -> Floats:
    """How each part of a picture differs from blank paper, in OKLab, as (64, 64, 3)."""
    grid = (_SIDES[0], _SIDES[0])
    small = (Image.fromarray(each).resize(grid, Image.Resampling.BOX) for each in picture)
    drawn, paper = (color.srgb_to_oklab(np.array(each) / 255) for each in small)
    return drawn - paper


def _details(ink: Floats) -> list[Floats]:
    """The detail that each halving of the grid loses."""
    details = []
    for side in _SIDES[1:]:
        blocks = ink.reshape(side, 2, side, 2, 3)
        ink = blocks.mean(axis=(1, 3))
        details.append((blocks - ink[:, None, :, None]).reshape(-1, 3))
    return details


def _contrasts(ink: Floats) -> Floats:
    """The mean size of the detail at each scale. An even gas or one blot has little."""
    return np.array([np.linalg.norm(detail, axis=1).mean() for detail in _details(ink)])


def _features(picture: Thumbnail) -> Floats:
    """Numbers that describe a picture wherever things lie: contrast by scale and hue, and tone."""
    ink = _ink(picture)
    contrasts = np.log(np.array([np.abs(detail).mean(axis=0) for detail in _details(ink)]) + 1e-4)
    return np.concatenate([contrasts.ravel(), 10 * ink.mean(axis=(0, 1))])


def _is_repeat(ink: Floats, other: Floats) -> bool:
    contrast = np.linalg.norm(ink - ink.mean(axis=(0, 1)))
    return bool(np.linalg.norm(ink - other) < _REPEAT * contrast + 1e-9)
