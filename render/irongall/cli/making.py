"""Commands that simulate."""

import json
import logging
from typing import Any

import click

from irongall.cli.options import open_artwork, recipe_options, shortcut
from irongall.core.errors import InputError

_at = shortcut("--at", "poster.at", "T", "The moment, in simulated seconds.")


@click.command()
@click.option("-o", "--output", metavar="PATH", help="Default: output/NAME-SEED.mp4.")
@shortcut("--size", "video.size", "WxH", "In pixels; both even.")
@shortcut("--fps", "video.fps", "N", "Frames per second.")
@shortcut("--duration", "video.duration", "S", "The film's length in seconds.")
@shortcut("--start", "video.start", "T", "The simulated time of the first frame.")
@recipe_options
def render(output: str | None, **options: Any) -> None:
    """Make a film (H.264 MP4)."""
    click.echo(open_artwork(**options).render(output))


@click.command()
@click.option("-o", "--output", metavar="PATH", help="Default: output/NAME-SEED.png.")
@_at
@shortcut("--paper", "poster.paper", "NAME", "A0 to A6, Letter or Tabloid.")
@shortcut("--dpi", "poster.dpi", "N", "Pixels per inch.")
@shortcut("--size", "poster.size", "WxH", "In pixels, in place of --paper.")
@recipe_options
def poster(output: str | None, **options: Any) -> None:
    """Make a still at print resolution (PNG)."""
    if options["poster__paper"] and options["poster__size"]:
        raise InputError("--paper and --size both set the poster's size. Give only one.")
    click.echo(open_artwork(**options).poster(output))


@click.command()
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="Also write the arrays (.npz), or the measures at every step (.csv).",
)
@_at
@shortcut("--size", "poster.size", "WxH", "Add a pendulum's basin map, so large, to the arrays.")
@click.option(
    "--vary",
    metavar="KEY=LO..HI:N",
    multiple=True,
    help="Tabulate the measures against a parameter, as CSV; or with -o, as .csv or a .png chart.",
)
@recipe_options
def data(output: str | None, vary: tuple[str, ...], **options: Any) -> None:
    """Print a moment's measures and state hash as JSON."""
    if len(vary) > 1:
        raise InputError("data takes one --vary. Fix the other parameter with --set.")
    if vary:
        key, _, values = vary[0].partition("=")
        _report_sweep(open_artwork(**options).sweep(key, values, save=output), output)
        return
    if options["poster__size"] and not str(output).lower().endswith(".npz"):
        raise InputError("--size adds a basin map to the arrays. Give -o NAME.npz as well.")
    snapshot = open_artwork(**options).snapshot(save=output)
    if options["poster__size"] and "basins" not in snapshot.samplers:
        logging.getLogger("irongall").warning("This system has no map, so --size added nothing.")
    click.echo(json.dumps(dict(snapshot.measures)))
    if output:  # Not on stdout, which stays one JSON object.
        logging.getLogger("irongall").info("Wrote %s", output)


def _report_sweep(rows: list[dict[str, Any]], output: str | None) -> None:
    from irongall.formats.tables import as_csv

    click.echo(f"{output}\n" if output else as_csv(rows), nl=False)
