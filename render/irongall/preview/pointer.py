"""What a pointer on the picture changes in the recipe. Places are in shares of the picture."""

from collections.abc import Sequence

import numpy as np

from irongall.core.errors import Key
from irongall.core.page import Box, Pair, Size, View, page_box
from irongall.kernels.arrays import Floats
from irongall.layers.layer import Layer
from irongall.preview import camera
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.touch import Edits, Touch


def perspective_layer(recipe: Recipe) -> Layer | None:
    layers = recipe.style.layers.values()
    return next((layer for layer in layers if layer.is_in_perspective), None)


def moved(recipe: Recipe, view: View, size: Size, start: Pair, end: Pair, factor: float) -> Edits:
    """The camera's edits for a drag and a turn of the wheel. In perspective a drag orbits."""
    edits: Edits = {}
    if perspective_layer(recipe):
        edits, end = camera.orbited(recipe.camera, size, start, end), start
    if end != start or factor != 1:
        edits |= camera.moved(recipe, view, size, start, end, factor)
    return edits


def place_under(recipe: Recipe, view: View, size: Size, time: float, at: Pair) -> Pair | None:
    """The world point under a place; or None, if that is beside a board in perspective."""
    if in_perspective := perspective_layer(recipe):
        return camera.board_point(recipe, in_perspective, time, view, size, at)
    return camera.world_point(view, size, at)


def is_on_picture(view: View, size: Size, at: Pair) -> bool:
    """Whether a place is on the picture, and not on a margin, a caption or a chart."""
    return _is_within(view.frame, np.array(at) * size / min(size))


def are_in_film(recipe: Recipe, touches: Sequence[Touch]) -> bool:
    """Whether the film's frame takes in some touches, so far as can be told without simulating."""
    if perspective_layer(recipe) or recipe.camera.follow:
        return True
    view = recipe.camera.as_of(touches[0].time).view(
        recipe.sim.extent(), page_box(recipe.video.size)
    )
    return _is_within(view.frame, view.points(np.array(touches)[:, 1:]))


def for_recipe(edits: Edits, recipe: Recipe) -> Edits:
    """A system's edits, with any key of a layer changed to name the layer that the recipe has."""
    return {_as_the_recipe_has_it(key, recipe): value for key, value in edits.items()}


def _is_within(frame: Box, points: Floats) -> bool:
    return bool((abs((points - frame[:2]) / frame[2:] - 0.5) <= 0.5).all())


def _as_the_recipe_has_it(key: Key, recipe: Recipe) -> Key:
    # A system names a flat layer by its kind. The recipe may have another name, or perspective.
    if key[:2] != ("style", "layers"):
        return key
    in_perspective = perspective_layer(recipe)
    kind = in_perspective.kind if in_perspective else key[2]
    names = (name for name, layer in recipe.style.layers.items() if layer.kind == kind)
    return ("style", "layers", next(names, kind), *key[3:])
