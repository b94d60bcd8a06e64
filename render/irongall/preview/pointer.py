"""What a pointer on the picture changes in the recipe. Places are in shares of the picture."""

from irongall.core.errors import Key
from irongall.core.page import Pair, Size, View
from irongall.layers.layer import Layer
from irongall.preview import camera
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.touch import Edits, Phase, Touch


def perspective_layer(recipe: Recipe) -> Layer | None:
    layers = recipe.style.layers.values()
    return next((layer for layer in layers if layer.is_in_perspective), None)


def moved(recipe: Recipe, view: View, size: Size, start: Pair, end: Pair, factor: float) -> Edits:
    """The camera's edits for a drag and a turn of the wheel. In perspective a drag orbits."""
    edits: Edits = {}
    if perspective_layer(recipe):
        edits, end = camera.orbited(recipe.camera, size, start, end), start
    if end != start or factor != 1:
        edits |= camera.moved(recipe.camera, view, size, start, end, factor)
    return edits


def touched(
    recipe: Recipe, view: View, size: Size, phase: Phase, time: float, at: Pair
) -> Edits | None:
    """The system's edits for a touch; or None, if the touch is beside its world."""
    if in_perspective := perspective_layer(recipe):
        place = camera.board_point(recipe, in_perspective, time, view, size, at)
    else:
        place = camera.world_point(view, size, at)
    if place is None:
        return None
    edits = recipe.sim.touched(Touch(phase, time, place))
    return {_as_the_recipe_has_it(key, recipe): value for key, value in edits.items()}


def kept(recipe: Recipe) -> Edits:
    """The edits that keep a passing gesture. The film and the poster move on to show it all."""
    passing, video = recipe.sim.passing_gesture(), recipe.video
    edits = dict(passing.to_keep) if passing else {}
    end = recipe.sim.ends_at() + 1
    if end > video.end:
        edits["video", "duration"] = round((end - video.start) / video.speed, 1)
    if end - 1 > recipe.poster.at:
        edits["poster", "at"] = round(end, 1)
    return edits


def _as_the_recipe_has_it(key: Key, recipe: Recipe) -> Key:
    """A system's key for a layer, changed to name the layer that the recipe has.

    A system names a flat layer by its kind. The recipe may have another name, or perspective.
    """
    if key[:2] != ("style", "layers"):
        return key
    in_perspective = perspective_layer(recipe)
    kind = in_perspective.kind if in_perspective else key[2]
    names = (name for name, layer in recipe.style.layers.items() if layer.kind == kind)
    return ("style", "layers", next(names, kind), *key[3:])
