"""From sources to a Recipe with every default filled in and every draw made."""

import math
import secrets
from collections.abc import Iterable
from dataclasses import replace

from irongall.core.attachment import Attachment
from irongall.core.errors import InputError, SettingError
from irongall.core.log import logger
from irongall.core.settings import MAX_TIME, Section
from irongall.recipe.building import Builder, check_names, system_named
from irongall.recipe.merge import Stack
from irongall.recipe.schema import FORMAT, Recipe
from irongall.recipe.sources import Source, Table, from_option
from irongall.recipe.sweeping import Variation
from irongall.recipe.values import checked

_DRAWN_ONCE = (
    "The runs of this sweep share whatever the seed draws into the recipe, such as a matrix, a "
    "poke or a random value. Sweep that key itself, or use irongall explore."
)
_LONGEST_DEFAULT_FILM = 600  # Seconds.
RANDOM_SEEDS = 1_000_000  # Short enough to read out and to put in a file name.


def resolve(stack: Stack) -> Recipe:
    """Raises InputError, naming the source of the first fault."""
    with stack.blaming():
        _check_format(stack.table)
        check_names(Recipe, stack.table, ())
        seed = _seed(stack.table)
        stack.draw_by_default(system_named(stack.table).drawing_for(stack.table["sim"]))
        recipe = Builder(stack, seed).build(Recipe, stack.table | {"seed": seed}, ())

        runs = swept(recipe)
        if recipe.sweep and recipe.sweep.key == "seed":
            another = Builder(stack, seed + 1).build(type(recipe.sim), stack.table["sim"], ("sim",))
            if another.table() != recipe.sim.table():
                logger.warning(_DRAWN_ONCE)
    return _lengthened(recipe, max(each.sim.ends_at() for each in (recipe, *runs)))


def _lengthened(recipe: Recipe, ends_at: float) -> Recipe:
    """A poster's time and a film's length that were left to default wait for a system to end."""
    finished = min(math.ceil(ends_at + 1), MAX_TIME)
    if finished <= 1:
        return recipe
    length = min((finished - recipe.video.start) / recipe.video.speed, _LONGEST_DEFAULT_FILM)
    for name, key, least in (("poster", "at", finished), ("video", "duration", length)):
        section = getattr(recipe, name)
        if key not in section.model_fields_set and least > getattr(section, key):
            recipe = amend(recipe, name, [Source("the default", {name: {key: least}})])
    return recipe


def amend(recipe: Recipe, name: str, options: Iterable[Source]) -> Recipe:
    """A resolved recipe with options applied to one of its tables. No file is read again."""
    section: Section = getattr(recipe, name)
    stack = Stack(Source("the recipe", {name: section.table()}), options)
    with stack.blaming():
        amended = Builder(stack, recipe.seed).build(type(section), stack.table[name], (name,))
    # A file that is still the same one is still at hand.
    kept = {}
    for key, old in section:
        new = getattr(amended, key, None)
        if isinstance(old, Attachment) and new and old.table() == new.table():
            kept[key] = old
    return recipe.model_copy(update={name: amended.model_copy(update=kept)})


def swept(recipe: Recipe) -> list[Recipe]:
    """The runs that a recipe overlays."""
    if not recipe.sweep:
        return []
    key, values = Variation(recipe.sweep.key, recipe.sweep.values).suited_to(recipe.table())
    try:
        if key == "seed":
            seeds = (checked(each, Recipe.model_fields["seed"], ("seed",)) for each in values)
            return [recipe.model_copy(update={"seed": seed}) for seed in seeds]
        # With no folder, since a resolved recipe reads no files.
        options = (replace(from_option(f"at {each}", key, each), folder=None) for each in values)
        return [amend(recipe, "sim", [option]) for option in options]
    except (InputError, SettingError) as error:
        raise SettingError(("sweep", "values"), str(error)) from None


def _check_format(table: Table) -> None:
    written = checked(table.get("format", FORMAT), Recipe.model_fields["format"], ("format",))
    if written > FORMAT:
        problem = f"this is format {written}, and this irongall reads up to {FORMAT}"
        raise SettingError(("format",), f"{problem}. Upgrade irongall.")


def _seed(table: Table) -> int:
    field = Recipe.model_fields["seed"]
    if asks_for_any_seed(table):
        return secrets.randbelow(RANDOM_SEEDS)
    return int(checked(table.get("seed", field.default), field, ("seed",)))


def asks_for_any_seed(table: Table) -> bool:
    return str(table.get("seed")).strip().lower() == "random"
