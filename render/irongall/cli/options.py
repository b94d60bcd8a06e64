"""Options that commands share. Most are short for a `--set`, and are checked as one."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from irongall.artwork import Artwork
    from irongall.recipe.sources import Source

Command = TypeVar("Command", bound=Callable[..., Any])

_SEPARATOR = "__"
_PATHS = ("video.soundtrack", "poster.profile")  # Taken as typed, not as TOML.


def shortcut(flag: str, key: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """An option that sets one key of the recipe."""
    return click.option(flag, key.replace(".", _SEPARATOR), metavar=metavar, help=help)


def switch(flag: str, key: str, help: str) -> Callable[[Command], Command]:
    """A flag that turns one key of the recipe on."""
    return click.option(
        flag, key.replace(".", _SEPARATOR), flag_value="true", default=None, help=help
    )


def recipe_options(command: Command) -> Command:
    """RECIPE, and the options that alter it or say how to work. `open_artwork` takes them all."""
    decorators = [
        click.argument("recipe"),
        shortcut("--seed", "seed", "N|random", "The seed of every random draw."),
        click.option(
            "--set",
            "assignments",
            metavar="KEY=VALUE",
            multiple=True,
            help="Change one value, as in sim.count=20000. Repeatable.",
        ),
        click.option(
            "--style",
            "styles",
            metavar="NAME|FILE",
            multiple=True,
            help="Use this drawing or theme instead. Repeatable.",
        ),
        shortcut(
            "--painter", "painter", "ink|cairo", "What draws strokes; cairo is the slow reference."
        ),
        click.option("--threads", type=int, metavar="N", help="Default: one for each core."),
        click.option("-q", "--quiet", is_flag=True, help="Show no progress or notices."),
    ]
    for decorate in reversed(decorators):
        command = decorate(command)
    return command


def open_artwork(recipe: str, threads: int | None, **options: Any) -> "Artwork":
    from irongall import artwork

    return artwork.open_artwork(recipe, sources_of(**options), threads, not options["quiet"])


def sources_of(
    assignments: tuple[str, ...], styles: tuple[str, ...], quiet: bool, **shortcuts: str | None
) -> list["Source"]:
    from irongall.recipe.sources import from_assignment, from_option
    from irongall.recipe.text import parse_value

    logging.getLogger("irongall").setLevel(logging.ERROR if quiet else logging.INFO)
    options = [from_option("--style", "style.use", styles), *map(from_assignment, assignments)]
    flags = {each.name: each.opts[0] for each in click.get_current_context().command.params}
    for name, value in shortcuts.items():
        if value is not None:
            key = name.replace(_SEPARATOR, ".")
            given = value if key in _PATHS else parse_value(value)
            options.append(from_option(f"{flags[name]} {value}", key, given))
    return options
