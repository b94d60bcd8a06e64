"""Marks made from a user's arrays, which are checked. Each function raises ValueError at a fault.

Places and sizes are in page units.
"""

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from irongall.core import checks
from irongall.core.checks import ColorLike
from irongall.core.errors import SettingError
from irongall.core.marks import Mark, Outline, Shape, strokes
from irongall.kernels.arrays import Floats
from irongall.layers.text import set_on_page
from irongall.lettering.blocks import Lettered

INK = "#1a150e"


def polylines(
    lines: Iterable[ArrayLike],
    width: ArrayLike,
    *,
    color: ColorLike = INK,
    opacity: ArrayLike = 1.0,
) -> Mark:
    """Lines through (n, 2) points each. The other values are given once, or for each line."""
    if isinstance(lines, np.ndarray) and lines.ndim == 3:
        count, vertices, axes = lines.shape
        point, lengths = lines.reshape(count * vertices, axes), np.full(count, vertices)
    else:
        each = [checks.points(line, "each line") for line in lines]
        point, lengths = np.vstack([np.empty((0, 2)), *each]), np.array([*map(len, each)], int)
    if (lengths < 2).any():
        raise ValueError("each line must have two points or more.")
    return _repeated(lengths, checks.points(point, "lines"), (width, "width"), opacity, color)


def dots(
    point: ArrayLike, diameter: ArrayLike, *, color: ColorLike = INK, opacity: ArrayLike = 1.0
) -> Mark:
    """Round dots at (n, 2) points. The other values are given once, or for each dot."""
    centers = checks.points(point, "point")
    lengths, twice = np.full(len(centers), 2), np.repeat(centers, 2, axis=0)
    return _repeated(lengths, twice, (diameter, "diameter"), opacity, color)


def shape(
    outline: ArrayLike,
    *,
    holes: Iterable[ArrayLike] = (),
    color: ColorLike = INK,
    opacity: float = 1.0,
) -> Mark:
    """A filled polygon with (n, 2) corners, and perhaps holes that are given in the same way."""
    rings = [checks.points(outline, "outline"), *(checks.points(h, "each hole") for h in holes)]
    if min(map(len, rings)) < 3:
        raise ValueError("an outline or a hole must have three points or more.")
    # A hole is what runs against the outline.
    rings[1:] = [h[::-1] if _area(h) * _area(rings[0]) > 0 else h for h in rings[1:]]
    return _filled(Outline.of_polygons(*rings), color, opacity)


def text(
    words: str,
    at: ArrayLike,
    size: float,
    *,
    color: ColorLike = INK,
    opacity: float = 1.0,
    align: Literal["left", "center", "right"] = "center",
    italic: bool = False,
    rotate: float = 0.0,
) -> list[Mark]:
    """Words in EB Garamond, with their middle or their aligned side at a point."""
    if np.shape(at) != (2,):
        raise ValueError(f"at must be one (x, y), but its shape is {np.shape(at)}.")
    (x, y), em = checks.numbers(at, "at").tolist(), _single(size, "size", 0, checks.LARGEST)
    degrees = _single(rotate, "rotate", -checks.LARGEST, checks.LARGEST)
    try:
        lettered = Lettered(text=str(words), align=align, italic=italic)
        lines = set_on_page(lettered, (x, y), em, degrees) if lettered.text and em else []
    except SettingError as error:
        raise ValueError(error.problem.partition(" Take it out")[0]) from None
    except ValidationError as error:
        (key,), problem = error.errors()[0]["loc"], error.errors()[0]["msg"]
        raise ValueError(f"{key}: {problem.removeprefix('Value error, ')}.") from None
    return [_filled(line, color, opacity) for line in lines]


def _repeated(
    lengths: Any, point: Floats, size: tuple[ArrayLike, str], opacity: ArrayLike, color: ColorLike
) -> Mark:
    """Strokes of some lengths, each with one width, opacity and color."""
    count = len(lengths)
    width = np.repeat(checks.each_or_all(*size, count), lengths)
    opacities = np.repeat(checks.each_or_all(opacity, "opacity", count, high=1), lengths)
    inks = checks.colors(color, "color", count)
    inks = inks if len(inks) == 1 else np.repeat(inks, lengths, axis=0)
    return strokes(np.concatenate([[0], np.cumsum(lengths)]), point, width, opacities, inks)


def _filled(outline: Outline, color: ColorLike, opacity: float) -> Mark:
    return Shape(outline, checks.colors(color, "color")[0], _single(opacity, "opacity", 0, 1))


def _single(given: float, name: str, low: float, high: float) -> float:
    if np.size(given) != 1:
        raise ValueError(f"{name} must be one number, but its shape is {np.shape(given)}.")
    return float(checks.numbers(given, name, low, high).item())


def _area(ring: Floats) -> float:
    """Twice its signed area."""
    x, y = ring.T
    return float((x * np.roll(y, -1) - y * np.roll(x, -1)).sum())
