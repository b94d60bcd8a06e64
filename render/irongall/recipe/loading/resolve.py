"""From sources to a Recipe with every default filled in and every draw made."""

import math
from collections.abc import Sequence
from dataclasses import replace

from irongall.core.errors import InputError, SettingError, errors_within
from irongall.core.log import logger, muted
from irongall.core.settings import MAX_TIME
from irongall.formats.record import MAX_RECIPE_BYTES, compact_json
from irongall.layers.particles.trails.layer import Trails
from irongall.recipe.loading.assembling import Assembler, Nesting
from irongall.recipe.loading.building import Builder, check_names, default_drawing
from irongall.recipe.loading.choosing import Forced
from irongall.recipe.loading.layers import drawing_in
from irongall.recipe.loading.parts import Entry, entries_of
from irongall.recipe.loading.signals import Playback
from irongall.recipe.loading.sources import Source, Table, from_option
from irongall.recipe.loading.stack import SourceStack, asks_for_any_seed
from irongall.recipe.loading.values import checked
from irongall.recipe.tables.recipe import FORMAT, Recipe
from irongall.recipe.tables.sweep import Variation

_DRAWN_ONCE = (
    "The runs of this sweep share whatever the seed draws into the recipe, such as a matrix, a "
    "poke or a random value. Sweep that key itself, or use irongall explore."
)
_LONGEST_DEFAULT_FILM = 600  # Seconds.


def resolve(stack: SourceStack, nesting: Nesting | None = None) -> Recipe:
    """The recipe that a stack of sources gives. Raises InputError, naming the source of a fault.

    A part of another recipe is given its `nesting`.
    """
    with stack.locating_errors():
        recipe = _resolved(stack, nesting or Nesting())
        recipe.colophon()  # Which refuses a key that it lacks.
        _check_size(recipe)
        _warn_of_wrapping_trails(stack, recipe)
        if not stack.was_resolved:
            _warn_if_drawn_once(stack, recipe)
            _warn_of_unused_maps(recipe)
            stack.was_resolved = True
            _check_other_options(stack, nesting or Nesting())
        return recipe


def _resolved(stack: SourceStack, nesting: Nesting) -> Recipe:
    _check_format(stack.table)
    check_names(Recipe, stack.table, ())
    if not asks_for_any_seed(stack.table):
        checked(stack.table.get("seed", 1), Recipe.model_fields["seed"], ("seed",))
    entries, builder = entries_of(stack), Builder(stack, stack.seed)
    is_title_card = nesting.files and _has_only_titles(stack.table)
    if "sim" in stack.table or not (entries or is_title_card):
        _check_is_for_the_page(stack.table, entries)
        stack.draw_by_default(default_drawing(stack, stack.seed))
    table = stack.table | {"traits": stack.chooser.traits_record()}
    if entries:
        return Assembler(stack, nesting, resolve).assemble(entries, table)
    if table.get("grid"):
        raise SettingError(("grid",), "there are no figures to lay out. Add some, or take it out.")
    recipe = builder.recipe(table, builder.video(table, nesting.with_soundtrack))
    longer = _lengthened(recipe, max(each.sim.ends_at() for each in (recipe, *swept(recipe))))
    if longer.video.duration == recipe.video.duration or not recipe.animations():
        return longer
    # Its signals were made for the shorter film.
    table |= {"video": table.get("video", {}) | {"duration": longer.video.duration}}
    again = builder.recipe(table, builder.video(table, nesting.with_soundtrack))
    return again.model_copy(update={"poster": longer.poster})


def _has_only_titles(table: Table) -> bool:
    layers = table["style"].get("layers", {})
    return isinstance(layers, dict) and not drawing_in(layers)


def _check_is_for_the_page(table: Table, entries: Sequence[Entry]) -> None:
    if entries and isinstance(table["sim"], dict) and "kind" not in table["sim"]:
        cure = (
            f"For a figure's, write such keys as figures.0.sim.{next(iter(table['sim']), 'count')}."
        )
        raise SettingError(("sim",), f"this page has no system of its own. {cure}")


def _check_other_options(stack: SourceStack, nesting: Nesting) -> None:
    """Resolve the recipe with each option that this seed passed over, since another will not.

    One that fails only with the command's options is allowed, as they are meant for this seed.
    """
    known: set[object] = set()
    waiting = list(stack.chooser.alternatives(known))

    def tried(forced: Forced, *, has_options: bool) -> InputError | None:
        try:
            other = stack.forcing(forced, has_options=has_options)
            with other.locating_errors():
                _resolved(other, replace(nesting, resolved=[])).colophon()
        except InputError as error:
            return error
        waiting.extend(other.chooser.alternatives(known))
        return None

    with muted():
        for forced in waiting:
            error = tried(forced, has_options=True)
            may_be_allowed = error and not nesting.files and stack.has_own_choice(forced)
            if error and (not may_be_allowed or tried(forced, has_options=False)):
                raise InputError(f"{error}\nThat happens with {forced.described}.")


def _check_size(recipe: Recipe) -> None:
    """Refuse a recipe whose outputs could not be opened again."""
    sizes = {name: len(compact_json(table)) for name, table in recipe.table().items()}
    if sum(sizes.values()) > MAX_RECIPE_BYTES:
        size, most = sum(sizes.values()) / (1 << 20), MAX_RECIPE_BYTES >> 20
        problem = f"the recipe comes to {size:.1f} MiB, and an output holds at most {most}"
        largest = max(sizes, key=sizes.__getitem__)
        cure = "Use fewer points, or give them fewer digits."
        cure = "Use fewer images, or smaller ones." if largest == "maps" else cure
        raise SettingError((largest,), f"{problem}. {cure}")


def _warn_if_drawn_once(stack: SourceStack, recipe: Recipe) -> None:
    if recipe.sweep and recipe.sweep.key == "seed":
        builder = Builder(stack.with_options(), recipe.seed + 1, Playback.of(recipe.video))
        another = builder.build(type(recipe.sim), stack.table["sim"], ("sim",))
        if recipe.with_sim(another).sim.table() != recipe.sim.table():
            logger.warning(_DRAWN_ONCE)


def _warn_of_unused_maps(recipe: Recipe) -> None:
    used = dict.fromkeys(name or next(iter(recipe.maps)) for name in recipe.named_maps().values())
    for name in (each for each in recipe.maps if each not in used):
        cure = "Name it in a layer or under [sim]."
        cure = f"The recipe uses {' and '.join(f'maps.{each}' for each in used)}." if used else cure
        logger.warning("Nothing uses maps.%s. %s", name, cure)


def _warn_of_wrapping_trails(stack: SourceStack, recipe: Recipe) -> None:
    """Warn of each such layer once, whether the recipe has it or a later change brings it."""
    trails = (name for name, layer in recipe.style.layers.items() if isinstance(layer, Trails))
    wrapping = frozenset(name for name in trails if recipe.sim.extent().wraps)
    for name in sorted(wrapping - stack.wrapping_trails):
        problem = "draws a line across the page for each particle that wraps around an edge"
        cure = "Give the system a wall, or use another drawing, such as tracks for a slime."
        logger.warning("The layer %s %s. %s", name, problem, cure)
    stack.wrapping_trails = wrapping


def _lengthened(recipe: Recipe, ends_at: float) -> Recipe:
    """The recipe with a default poster time and film length that wait for the system to end."""
    finished = min(math.ceil(ends_at + 1), MAX_TIME)
    if finished <= 1:
        return recipe
    length = min(recipe.video.clock.film_time(finished), _LONGEST_DEFAULT_FILM)
    for name, key, least in (("poster", "at", finished), ("video", "duration", length)):
        section = getattr(recipe, name)
        if key not in section.model_fields_set and least > getattr(section, key):
            section = section.model_copy(update={key: float(least)})
            with errors_within((name,)):
                section.check()
            recipe = recipe.model_copy(update={name: section})
    recipe.check()
    return recipe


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
        return [_with_sim_option(recipe, option) for option in options]
    except (InputError, SettingError) as error:
        raise SettingError(("sweep", "values"), str(error)) from None


def _with_sim_option(recipe: Recipe, option: Source) -> Recipe:
    """One run of a sweep. It starts from the resolved system, so all share its fitted defaults."""
    stack = SourceStack(Source("the recipe", {"sim": recipe.sim.table()}), [option])
    with stack.locating_errors():
        builder = Builder(stack, recipe.seed, Playback.of(recipe.video)._replace(may_analyse=False))
        sim = builder.build(type(recipe.sim), stack.table["sim"], ("sim",))
        return recipe.with_sim(sim)


def _check_format(table: Table) -> None:
    written = checked(table.get("format", FORMAT), Recipe.model_fields["format"], ("format",))
    if written > FORMAT:
        problem = f"this is format {written}, and this irongall reads up to {FORMAT}"
        raise SettingError(("format",), f"{problem}. Upgrade irongall.")
