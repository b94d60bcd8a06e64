"""Panning and zooming, as changes to the recipe's camera. Keyframes all move together."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from irongall.core.errors import Key
from irongall.core.page import Pair, Size, View
from irongall.recipe.schema import Camera

_LEAST_ZOOM, _MOST_ZOOM = 1e-3, 1e30


def world_point(view: View, size: Size, shares: Pair) -> Pair:
    """The point under a place given in shares of the picture."""
    x, y = view.world(np.array([shares]) * size / min(size))[0].tolist()
    return _tidy(x, view.scale), _tidy(y, view.scale)


def moved(
    camera: Camera, view: View, size: Size, start: Pair, end: Pair, factor: float
) -> dict[Key, Any]:
    """Magnified by a factor, with what was at `start` now at `end`."""
    written = camera.table()
    zooms = [zoom for _, zoom in _keyframes(written["zoom"])]
    factor = min(max(factor, _LEAST_ZOOM / min(zooms)), _MOST_ZOOM / max(zooms))
    held, under = view.world(np.array([start, end]) * size / min(size))
    shift = held - view.center - (under - view.center) / factor
    # A zoom that goes deeper later needs its center to more digits.
    finest = view.scale * factor * max(zooms) / min(zooms)

    def shifted(center: list[float]) -> list[float]:
        return [_tidy(each, finest) for each in (center + shift).tolist()]

    edits: dict[Key, Any] = {("camera", "center"): _mapped(written["center"], shifted)}
    if factor != 1:
        edits["camera", "zoom"] = _mapped(written["zoom"], lambda z: float(f"{z * factor:.4g}"))
    return edits


def _keyframes(written: Any) -> list[Any]:
    return written["keys"] if isinstance(written, dict) else [(0, written)]


def _mapped(written: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(written, dict):
        return written | {"keys": [[time, change(value)] for time, value in written["keys"]]}
    return change(written)


def _tidy(coordinate: float, scale: float) -> float:
    """Rounded to a thousandth of the page or finer."""
    return round(coordinate, math.ceil(math.log10(scale)) + 3) + 0.0
