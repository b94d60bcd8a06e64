"""Warnings that come before a long job, or before a costly print."""

import logging
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from irongall.core.marks import Clipped, Mark, Strokes

_FINEST_LINE = 0.05  # Millimeters: about what an offset press or an inkjet can hold.
_SAMPLES = 50_000


def in_bytes(count: float) -> str:
    unit, name = next(
        each
        for each in ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"))
        if count >= each[0] or each[0] == 1e3
    )
    return f"{float(f'{count / unit:.2g}'):,g} {name}"


def warn_of_a_full_disk(path: Path, needed: float) -> None:
    folder = next(each for each in path.absolute().parents if each.exists())
    if needed > (free := shutil.disk_usage(folder).free):
        warning = "This may need about %s, and the disk has %s free. Make room, or use -o."
        logging.getLogger("irongall").warning(warning, in_bytes(needed), in_bytes(free))


def warn_of_fine_lines(marks: Iterable[Mark], short_side: float) -> None:
    """If most of the ink is in lines that would not print on a page so many millimeters across."""
    ink = fine = 0.0
    for lines in _strokes_in(marks):
        stride = max(len(lines.point) // _SAMPLES, 1) | 1
        here = np.arange(0, len(lines.point) - 1, stride)
        here = here[~np.isin(here + 1, lines.starts)]
        width = lines.width[here]
        length = np.linalg.norm(lines.point[here + 1] - lines.point[here], axis=1) + width
        areas = stride * length * width * lines.opacity[here]
        ink, fine = ink + areas.sum(), fine + areas[width * short_side < _FINEST_LINE].sum()
    if fine > ink / 2:
        logging.getLogger("irongall").warning(
            "%.0f%% of the ink is in lines under %g mm, which may not print. Use larger paper, or "
            "raise the layer's width.",
            100 * fine / ink,
            _FINEST_LINE,
        )


def _strokes_in(marks: Iterable[Mark]) -> Iterator[Strokes]:
    for mark in marks:
        if isinstance(mark, Clipped):
            yield from _strokes_in(mark.marks)
        elif isinstance(mark, Strokes):
            yield mark
