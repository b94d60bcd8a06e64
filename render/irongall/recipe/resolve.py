"""From sources to a Recipe with every default filled in and every draw made."""

import secrets
from collections.abc import Iterable

from irongall.core.errors import SettingError
from irongall.recipe.building import build, check_names
from irongall.recipe.merge import Stack
from irongall.recipe.schema import FORMAT, Recipe
from irongall.recipe.sources import Source, Table, blame
from irongall.recipe.values import checked
from irongall.sims.system import System

_RANDOM_SEEDS = 1_000_000  # Short enough to read out and to put in a file name.


def resolve(recipe: Source, options: Iterable[Source] = ()) -> Recipe:
    """Raises InputError, naming the source of the first fault."""
    stack = Stack()
    stack.add_recipe(recipe)
    for option in options:
        stack.add_option(option)
    try:
        _check_format(stack.table)
        check_names(Recipe, stack.table, ())
        seed = _seed(stack.table)
        system = build(System, stack.table.get("sim", {}), ("sim",), seed)  # type: ignore[type-abstract]
        stack.draw_by_default(system.drawing)
        return build(Recipe, stack.table | {"seed": seed}, (), seed)
    except SettingError as error:
        is_set = any(source.depth_of(error.key) for source in stack.sources)
        raise blame(stack.sources if is_set else [recipe], error) from None


def _check_format(table: Table) -> None:
    written = checked(table.get("format", FORMAT), Recipe.model_fields["format"], ("format",))
    if written > FORMAT:
        problem = f"this is format {written}, and this irongall reads up to {FORMAT}"
        raise SettingError(("format",), f"{problem}. Upgrade irongall.")


def _seed(table: Table) -> int:
    field = Recipe.model_fields["seed"]
    written = table.get("seed", field.default)
    if isinstance(written, str) and written.strip().lower() == "random":
        return secrets.randbelow(_RANDOM_SEEDS)
    return int(checked(written, field, ("seed",)))
