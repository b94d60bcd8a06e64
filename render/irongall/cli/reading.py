"""Commands about recipes themselves."""

import json
import logging
from typing import Any

import click
from click.shell_completion import get_completion_class

from irongall.cli.options import load_recipe, plugin_option, recipe_options
from irongall.core.log import logger


@click.command()
@recipe_options
def show(**options: Any) -> None:
    """Print the resolved recipe as TOML."""
    from irongall.recipe.editing.writing import to_toml

    click.echo(to_toml(load_recipe(**options).recipe).encode(), nl=False)


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print the names as one JSON object.")
@plugin_option
def list_(as_json: bool) -> None:
    """List the bundled recipes, styles and systems."""
    from irongall.recipe.loading.library import bundled, summary
    from irongall.registry.installed import load_installed
    from irongall.sims import SYSTEMS

    load_installed()
    collections = {
        "recipes": {name: summary(path) for name, path in bundled("recipes").items()},
        "styles": {name: summary(path) for name, path in bundled("styles").items()},
        "sims": {
            name: (system.__doc__ or "").strip().partition("\n")[0]
            for name, system in SYSTEMS.items()
        },
    }
    if as_json:
        click.echo(
            json.dumps({collection: list(entries) for collection, entries in collections.items()})
        )
        return
    for collection, entries in collections.items():
        click.echo(f"{collection.capitalize()}:")
        for name, about in entries.items():
            click.echo(f"  {name:<12} {about}")


@click.command()
@click.argument("name")
@click.option(
    "--from", "origin", metavar="RECIPE", default="whorls", show_default=True, help="What to copy."
)
@plugin_option
def new(name: str, origin: str) -> None:
    """Write NAME.toml: a commented copy of a recipe, to edit."""
    from irongall.recipe.editing.copying import copy_recipe

    logger.setLevel(logging.INFO)
    click.echo(copy_recipe(origin, name))


@click.command()
@plugin_option
def schema() -> None:
    """Print a JSON Schema of recipes, for an editor."""
    from irongall.recipe.editing.json_schema import json_schema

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
