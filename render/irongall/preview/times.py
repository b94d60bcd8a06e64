"""How the playhead's time goes with that of a key, which may be a figure's or a shot's own."""

from itertools import accumulate

from irongall.core.errors import Key
from irongall.recipe.editing.changes import owner_of
from irongall.recipe.tables.recipe import Recipe


def shot_starts(recipe: Recipe) -> list[float]:
    """When each shot begins, and last when they are all over."""
    return [0.0, *accumulate(part.video.duration for part in recipe.parts.values())]


def playhead_time(recipe: Recipe, key: Key, time: float) -> float:
    """Where the playhead is, when a key's own time has some value."""
    within, owner = owner_of(recipe, key)
    counts_film = key[len(within)] == "video"  # as the keyframes of the speed do
    if not (within or counts_film):
        return time
    film = time if counts_film else owner.video.clock.film_time(time)
    if within and recipe.shots:
        return shot_starts(recipe)[int(within[1])] + film
    return recipe.video.clock.time_at(film)


def own_time(recipe: Recipe, key: Key, time: float, digits: int | None = 3) -> float:
    """The reverse of `playhead_time`, rounded for writing in a recipe."""
    within, owner = owner_of(recipe, key)
    film = recipe.video.instant(time).film
    if within and recipe.shots:
        film = time - shot_starts(recipe)[int(within[1])]
    if key[len(within)] == "video":
        time = film
    elif within:
        time = owner.video.clock.instant_at(film)
    return time if digits is None else round(max(time, 0.0), digits)
