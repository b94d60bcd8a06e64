"""Checks on the arrays that users' code hands over. Kernels check no bounds, so these come first.

Each returns a copy in the form that kernels expect, or raises a ValueError that names the argument.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from irongall.core import color
from irongall.kernels.arrays import Floats

ColorLike = ArrayLike | str | Sequence[str]
"""Red, green and blue from 0 to 1, or a color as a recipe writes it."""

LARGEST = 1e15  # The square of a number must still fit in single precision.


def numbers(given: Any, name: str, low: float = -LARGEST, high: float = LARGEST) -> Floats:
    """Real numbers within a range, in an array of any shape."""
    try:
        found = np.asarray(given)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths. Make them equal.") from None
    if found.dtype.kind not in "biuf":
        raise ValueError(f"{name} must be real numbers, and not {given!r:.40}.")
    if found.size and not low <= found.min() <= found.max() <= high:  # NaN fails too.
        wrong = found[~((found >= low) & (found <= high))].flat[0]
        limits = f"from {low:g} to {high:g}"
        if high == LARGEST and not LARGEST < abs(wrong) < np.inf:
            limits = "finite numbers" if low == -LARGEST else f"finite, and at least {low:g}"
        raise ValueError(f"{name} must be {limits}, but it holds {wrong:g}.")
    return np.array(found, np.float64, order="C")


def points(given: Any, name: str) -> Floats:
    """(n, 2) coordinates."""
    found = numbers(given, name)
    if found.shape != (0,) and (found.ndim != 2 or found.shape[1] != 2):
        raise ValueError(f"{name} must be (n, 2) finite numbers, but its shape is {found.shape}.")
    return found.reshape(-1, 2)


def each_or_all(given: Any, name: str, count: int, high: float = LARGEST) -> Floats:
    """(count,) numbers from 0 up, given once or for each."""
    found = numbers(given, name, 0, high)
    if found.shape not in ((), (1,), (count,)):
        raise ValueError(f"{name} must be one number or {count}, but its shape is {found.shape}.")
    return np.full(count, found)


def colors(given: ColorLike, name: str, count: int = 1) -> Floats:
    """(1, 3) or (count, 3) sRGB colors, given once or for each."""
    texts = given if isinstance(given, list | tuple) else [given]
    if texts and all(isinstance(each, str) for each in texts):
        try:
            given = np.array([color.rgb(color.normalize(each)) for each in texts])
        except ValueError as error:
            cure = "For one of the theme's, use scene.inks.rgb."
            raise ValueError(f"{name} {error}. {cure}") from None
    found = numbers(given, name, 0, 1)
    if found.size not in (3, 3 * count) or (found.ndim > 1 and found.shape[-1] != 3):
        several = f", or {count} of them" if count != 1 else ""
        raise ValueError(
            f"{name} must be one (red, green, blue){several}, but its shape is {found.shape}."
        )
    return found.reshape(-1, 3)
