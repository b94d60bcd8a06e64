"""Panning, zooming and orbiting, as changes to the recipe's camera. Keyframes all move together."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from irongall.compose.precision import excess_depth
from irongall.core.errors import Key
from irongall.core.log import logger
from irongall.core.orbit import HIGHEST, LOWEST
from irongall.core.page import Pair, Size, View, page_box
from irongall.core.signals import is_signal
from irongall.layers.layer import Layer
from irongall.preview.screen import LARGEST_SIDE
from irongall.recipe.tables.camera import Camera
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.sizes import shrunk

_LEAST_ZOOM, _MOST_ZOOM = 1e-3, 1e30
_SPARE_DEPTH = 0.8  # Leaves room for bleed, and for panning.
# Degrees of orbit, for a drag as long as the picture's shorter side.
_AZIMUTH_DRAG, _ELEVATION_DRAG = 180, 90


def world_point(view: View, size: Size, shares: Pair) -> Pair:
    """The point under a place given in shares of the picture."""
    x, y = view.world(np.array([shares]) * size / min(size))[0].tolist()
    return _rounded(x, view.scale), _rounded(y, view.scale)


def board_point(
    recipe: Recipe, layer: Layer, time: float, view: View, size: Size, shares: Pair
) -> Pair | None:
    """The world point under a place, through a layer in perspective; or None, beside its board."""
    x, y = (np.array(shares) * size / min(size)).tolist()
    orbit, spacing = recipe.camera.as_of(time).orbit, recipe.sim.extent().spacing
    place = layer.as_of(time).pointed_at((x, y), view, orbit, spacing)
    return place and (_rounded(place[0], view.scale), _rounded(place[1], view.scale))


def orbited(camera: Camera, size: Size, start: Pair, end: Pair) -> dict[Key, Any]:
    """The edits that orbit the camera, so that the near side of the subject follows a drag."""
    written = camera.table()
    right, down = (np.subtract(end, start) * size / min(size)).tolist()
    heights = [height for _, height in _keyframes(written["elevation"])]
    rise = min(max(_ELEVATION_DRAG * down, LOWEST - min(heights)), HIGHEST - max(heights))
    return {
        ("camera", name): each_value(written[name], partial(_turned, by))
        for name, by in (("azimuth", -_AZIMUTH_DRAG * right), ("elevation", rise))
        if by
    }


def moved(
    recipe: Recipe, view: View, size: Size, start: Pair, end: Pair, factor: float
) -> dict[Key, Any]:
    """The edits that magnify by a factor, and bring what was at `start` to `end`."""
    written = recipe.camera.table()
    if factor > 1 and factor > (room := _room_to_zoom(recipe)):
        logger.info("That is as deep as the poster and the film can be drawn.")
        if room < 1.01:
            return {}
        factor = room
    zooms = [zoom for _, zoom in _keyframes(written["zoom"])]
    factor = min(max(factor, _LEAST_ZOOM / min(zooms)), _MOST_ZOOM / max(zooms))
    held, under = view.world(np.array([start, end]) * size / min(size))
    shift = held - view.center - (under - view.center) / factor
    # A zoom that goes deeper later needs its center to more digits.
    finest = view.scale * factor * max(zooms) / min(zooms)

    def shifted(center: list[float]) -> list[float]:
        return [_rounded(each, finest) for each in (center + shift).tolist()]

    edits: dict[Key, Any] = {("camera", "center"): each_value(written["center"], shifted)}
    if factor != 1:
        edits["camera", "zoom"] = each_value(written["zoom"], lambda z: float(f"{z * factor:.4g}"))
    return edits


def within_limit(recipe: Recipe) -> dict[Key, Any]:
    """The edit that brings a zoom which is too deep back to the limit."""
    zoom, factor = recipe.camera.table()["zoom"], _room_to_zoom(recipe)
    return {("camera", "zoom"): each_value(zoom, lambda each: max(each * factor, _LEAST_ZOOM))}


def _room_to_zoom(recipe: Recipe) -> float:
    """By how much more the camera can magnify, before rounding shows in some picture of it."""
    camera, extent = recipe.camera, recipe.sim.extent()
    sizes = [recipe.video.size, recipe.poster_size]
    sizes += [shrunk(size, LARGEST_SIDE) for size in sizes]

    def excess(size: Size) -> float:
        views = (camera.as_of(time).view(extent, page_box(size)) for time in camera.key_times())
        return excess_depth(views, extent, min(size))

    return _SPARE_DEPTH / max(map(excess, sizes))


def _keyframes(written: Any) -> list[Any]:
    if is_signal(written):
        return list(enumerate(written["range"]))
    return written["keys"] if isinstance(written, dict) else [(0, written)]


def each_value(written: Any, change: Callable[[Any], Any]) -> Any:
    """A value with a change made to it, to each of its keyframes, or to both ends of its range."""
    if is_signal(written):
        return written | {"range": [*map(change, written["range"])]}
    if isinstance(written, dict):
        return written | {"keys": [[time, change(value)] for time, value in written["keys"]]}
    return change(written)


def _turned(by: float, angle: float) -> float:
    return round(angle + by, 2) + 0.0


def _rounded(coordinate: float, scale: float) -> float:
    """A coordinate rounded to a thousandth of the page or finer."""
    return round(coordinate, math.ceil(math.log10(scale)) + 3) + 0.0
