"""Options that commands share. Most are short for a `--set`, and are checked as one."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import click
from click.shell_completion import CompletionItem

from irongall.core.errors import InputError
from irongall.core.log import logger

if TYPE_CHECKING:
    from irongall.jobs.loaded import LoadedRecipe
    from irongall.recipe.loading.sources import Source

Command = TypeVar("Command", bound=Callable[..., Any])

_SEPARATOR = "__"
_PATHS = ("video.soundtrack", "poster.profile")  # Taken as typed, not as TOML.


def shortcut(flag: str, key: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """An option that sets one key of the recipe."""
    return click.option(flag, key.replace(".", _SEPARATOR), metavar=metavar, help=help)


def switch(flag: str, key: str, help: str) -> Callable[[Command], Command]:
    """A flag that turns one key of the recipe on."""
    name = key.replace(".", _SEPARATOR)
    return click.option(flag, name, flag_value="true", default=None, help=help)


cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help='Share the work on a Dask scheduler; "local" starts one.'
)


device_option = click.option(
    "--device",
    type=click.Choice(["cpu", "opencl", "auto"], case_sensitive=False),
    default="auto",
    help="What computes basin maps. The default, auto, takes a GPU if there is one.",
)


def _run_plugins(context: click.Context, _option: click.Parameter, paths: tuple[str, ...]) -> None:
    for path in () if context.resilient_parsing else paths:  # Not while a shell completes a word.
        from irongall.registry.files import run_file

        run_file(Path(path).expanduser())


plugin_option = click.option(
    "--plugin",
    metavar="FILE",
    type=click.Path(readable=False),
    multiple=True,
    expose_value=False,
    callback=_run_plugins,
    help="Run this Python file first, for the systems, layers and filters that it registers.",
)


def parse_seeds(written: str | None, seed: str | None) -> list[int]:
    """The seeds that --seeds lists, or none if it was not given. `seed` is the value of --seed."""
    from irongall.jobs.edition import seeds_in

    if not written:
        return []
    if seed:
        raise InputError("--seed and --seeds both set the seed. Give only one.")
    return seeds_in(written, f"--seeds {written[:100]}")


def _completing(collection: Literal["recipes", "styles"]) -> Callable[..., list[CompletionItem]]:
    def complete(
        _context: click.Context, _option: click.Parameter, begun: str
    ) -> list[CompletionItem]:
        from irongall.recipe.loading.library import bundled

        names = [name for name in bundled(collection) if name.startswith(begun)]
        if not names:
            return [CompletionItem(begun, type="file")]
        files = [path.name for path in Path().glob("*.toml") if path.name.startswith(begun)]
        return [CompletionItem(each) for each in (*names, *files)]

    return complete


_RECIPE = click.argument("recipe", shell_complete=_completing("recipes"))
_SET = click.option(
    "--set",
    "assignments",
    metavar="KEY=VALUE",
    multiple=True,
    help="Change one value, as in sim.count=20000. Repeatable.",
)
_LOOK = (
    shortcut("--seed", "seed", "N|random", "The seed of every random draw."),
    click.option(
        "--style",
        "styles",
        metavar="NAME|FILE",
        shell_complete=_completing("styles"),
        multiple=True,
        help="Use this drawing, theme or medium. Repeatable.",
    ),
    click.option(
        "--trait",
        "traits",
        metavar="TRAIT=OPTION",
        multiple=True,
        help="Force one of the recipe's traits, as in mood=night. Repeatable.",
    ),
    shortcut(
        "--painter", "painter", "ink|cairo", "What draws strokes; cairo is the slow reference."
    ),
)
_WORKING = (
    plugin_option,
    click.option("--threads", type=int, metavar="N", help="Default: one for each core."),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress or notices."),
)


def recipe_options(command: Command) -> Command:
    """Add RECIPE and the options that alter it or say how to work. `load_recipe` takes them."""
    return _decorated(command, _RECIPE, *_LOOK, _SET, *_WORKING)


def optional_recipe_options(command: Command) -> Command:
    """The same for a command that needs no RECIPE."""
    recipe = click.argument("recipe", required=False, shell_complete=_completing("recipes"))
    return _decorated(command, recipe, *_LOOK, _SET, *_WORKING)


def output_options(command: Command) -> Command:
    """Add those of `recipe_options` that suit a finished file, whose look is settled.

    `--set` can give its font again.
    """
    return _decorated(command, _RECIPE, _SET, *_WORKING)


def _decorated(command: Command, *decorators: Callable[[Any], Any]) -> Command:
    for decorate in reversed(decorators):
        command = decorate(command)
    return command


def load_recipe(
    recipe: str,
    threads: int | None,
    cluster: str | None = None,
    device: Any = "cpu",  # for the commands that do not offer a choice
    **options: Any,
) -> "LoadedRecipe":
    from irongall.jobs.execution.context import JobOptions
    from irongall.jobs.loaded import LoadedRecipe

    job_options = JobOptions(threads, not options["quiet"], cluster, device)
    return LoadedRecipe.open(recipe, sources_of(**options), job_options)


def sources_of(
    assignments: tuple[str, ...],
    quiet: bool,
    styles: tuple[str, ...] = (),
    traits: tuple[str, ...] = (),
    **shortcuts: str | None,
) -> list["Source"]:
    """The sources that a command's options stand for. It also sets how much is logged."""
    from irongall.recipe.loading.sources import from_assignment, from_option, from_trait
    from irongall.recipe.text import parse_value

    logger.setLevel(logging.ERROR if quiet else logging.INFO)
    options = [from_option("--style", "style.use", styles), *map(from_assignment, assignments)]
    options += map(from_trait, traits)
    flags = {each.name: each.opts[0] for each in click.get_current_context().command.params}
    for name, value in shortcuts.items():
        if value is not None:
            key = name.replace(_SEPARATOR, ".")
            given = value if key in _PATHS else parse_value(value)
            options.append(from_option(f"{flags[name]} {value}", key, given))
    return options
