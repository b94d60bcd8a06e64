"""The command that opens the live preview."""

from typing import Any

import click

from irongall.cli.options import device_option, optional_recipe_options, sources_of


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 8734, or any that is free."
)
@click.option("--no-open", is_flag=True, help="Only print the address.")
@device_option
@optional_recipe_options
def preview(
    recipe: str | None,
    port: int | None,
    no_open: bool,
    threads: int | None,
    device: Any,
    **options: Any,
) -> None:
    """Tune a recipe in the browser, as it plays. With none, pick one by its picture."""
    from irongall.jobs.execution.context import JobOptions
    from irongall.preview.launch import run_preview

    def announce(url: str) -> None:
        click.echo(url)
        if not options["quiet"]:
            click.echo("The preview is at that address. Ctrl-C ends it.", err=True)

    sources, job_options = sources_of(**options), JobOptions(threads, device=device)
    run_preview(recipe, sources, job_options, port, announce, opens_browser=not no_open)
