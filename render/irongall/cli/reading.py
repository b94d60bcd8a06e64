"""Commands about recipes themselves."""

import json
from typing import Any

import click
from click.shell_completion import get_completion_class

from irongall.cli.options import commission_of, recipe_options


@click.command()
@recipe_options
def show(**options: Any) -> None:
    """Print the resolved recipe as TOML."""
    from irongall.recipe.writing import to_toml

    click.echo(to_toml(commission_of(**options).recipe).encode(), nl=False)


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print the names as one JSON object.")
def list_(as_json: bool) -> None:
    """List the bundled recipes, styles and systems."""
    from irongall.recipe.library import bundled, summary
    from irongall.recipe.plugins import load_plugins
    from irongall.sims import SYSTEMS

    load_plugins()
    shelves = {
        "recipes": {name: summary(path) for name, path in bundled("recipes").items()},
        "styles": {name: summary(path) for name, path in bundled("styles").items()},
        "sims": {name: str(system.__doc__).splitlines()[0] for name, system in SYSTEMS.items()},
    }
    if as_json:
        click.echo(json.dumps({shelf: list(entries) for shelf, entries in shelves.items()}))
        return
    for shelf, entries in shelves.items():
        click.echo(f"{shelf.capitalize()}:")
        for name, about in entries.items():
            click.echo(f"  {name:<12} {about}")


@click.command()
@click.argument("name")
@click.option(
    "--from", "origin", metavar="RECIPE", default="whorls", show_default=True, help="What to copy."
)
def new(name: str, origin: str) -> None:
    """Write NAME.toml: a commented copy of a recipe, to edit."""
    from irongall.recipe.copying import copy_recipe

    click.echo(copy_recipe(origin, name))


@click.command()
def schema() -> None:
    """Print a JSON Schema of recipes, for an editor."""
    from irongall.recipe.json_schema import json_schema

    click.echo(json.dumps(json_schema()))


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print a script that makes a shell complete irongall's commands."""
    completer = get_completion_class(shell)
    assert completer
    root = context.find_root().command
    click.echo(completer(root, {}, "irongall", "_IRONGALL_COMPLETE").source())
