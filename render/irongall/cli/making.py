"""Commands that simulate."""

import json
from typing import TYPE_CHECKING, Any

import click

from irongall.cli.options import (
    cluster_option,
    device_option,
    load_recipe,
    parse_seeds,
    recipe_options,
    shortcut,
    switch,
)
from irongall.core.errors import InputError
from irongall.core.log import logger

if TYPE_CHECKING:
    from irongall.jobs.products import Product

_at = shortcut("--at", "poster.at", "T", "The moment, in simulated seconds.")
_depth = shortcut("--depth", "poster.depth", "8|16", "Bits a channel, in PNG or TIFF files.")
_seeds = click.option(
    "--seeds", metavar="1..24", help="Make an edition: a file for each, and a manifest."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Only estimate the time, memory and size.")


@click.command()
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="A .mp4, .mov, .webm, .gif or .webp, or FOLDER/ of frames. Default: output/NAME-SEED.mp4.",
)
@shortcut("--size", "video.size", "WxH", "In pixels; or 720p, 1080p, 4k, square or vertical.")
@shortcut("--fps", "video.fps", "N", "Frames per second, such as 25, 29.97 or 24000/1001.")
@shortcut("--duration", "video.duration", "S", "The film's length in seconds; or track.")
@shortcut("--start", "video.start", "T", "The simulated time of the first frame.")
@shortcut("--quality", "video.quality", "draft|good|master", "Default: good.")
@shortcut("--codec", "video.codec", "h264|hevc", "For an MP4.")
@_depth
@shortcut("--shutter", "video.shutter", "DEGREES", "Motion blur; 180 is the cinema's.")
@switch("--loop", "video.loop", "Lead into the first frame at the end.")
@shortcut("--seam", "video.seam", "dissolve|morph|none", "How a loop closes. It implies --loop.")
@shortcut("--soundtrack", "video.soundtrack", "FILE", "An audio file.")
@_seeds
@_dry_run
@cluster_option
@device_option
@recipe_options
def render(**options: Any) -> None:
    """Make a film."""
    from irongall.jobs.products import FILM

    _make(FILM, **options)


@click.command()
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="A .png, .tif, .jpg, .pdf, .svg or FOLDER/ of separations. Default: output/NAME-SEED.png.",
)
@_at
@shortcut("--paper", "poster.paper", "NAME", "Such as A2, B1, Letter, 18x24in or 50x70cm.")
@shortcut("--orientation", "poster.orientation", "portrait|landscape", "How the paper lies.")
@shortcut("--dpi", "poster.dpi", "N", "Pixels per inch.")
@shortcut("--size", "poster.size", "WxH", "In pixels, in place of --paper.")
@_depth
@shortcut("--bleed", "poster.bleed", "LENGTH", "Run past the trim by so much, such as 3mm.")
@switch("--marks", "poster.marks", "Add crop marks.")
@shortcut("--crop", "poster.crop", "X,Y,WxH", "Proof only this region, in pixels.")
@shortcut("--inks", "poster.inks", "NAME=COLOR,...", "The inks or pens to print with, in order.")
@switch("--unmixed", "poster.unmixed", "Draw in those inks, one at a time, and not in the theme's.")
@switch("--separations", "poster.separations", "Write a grayscale picture for each ink.")
@shortcut("--screen", "poster.screen", "none|dots|grain", "Break a separation's tone into ink.")
@shortcut("--lpi", "poster.lpi", "N", "Rows of the screen's dots to an inch.")
@switch("--knockout", "poster.knockout", "Marks clear the other inks, and do not overprint.")
@shortcut("--trap", "poster.trap", "LENGTH", "Spread lighter inks under darker, such as 0.2mm.")
@shortcut("--profile", "poster.profile", "FILE", "A printer's ICC profile, for a CMYK TIFF or PDF.")
@switch("--k-only", "poster.k_only", "In CMYK, print blacks in black ink alone.")
@shortcut("--ink-limit", "poster.ink_limit", "PERCENT", "In CMYK, the most ink in one place.")
@switch("--paths", "poster.paths", "In a PDF or an SVG, keep the paths and leave the medium out.")
@switch("--plotter", "poster.plotter", "Make an SVG for a pen plotter.")
@shortcut("--pen", "poster.pen", "LENGTH", "The width of its pens, such as 0.5mm.")
@switch("--weight", "poster.plot.weight", "In a plot, build wide lines from several passes.")
@switch("--hatch", "poster.plot.hatch", "In a plot, hatch fills and basins.")
@switch("--single-stroke", "poster.plot.single_stroke", "In a plot, set type in single strokes.")
@switch("--proof", "poster.proof", "Make a PNG of what the plot or the separations will print.")
@_seeds
@_dry_run
@cluster_option
@device_option
@recipe_options
def poster(**options: Any) -> None:
    """Make a still at print resolution."""
    from irongall.jobs.products import POSTER

    if options["poster__paper"] and options["poster__size"]:
        raise InputError("--paper and --size both set the poster's size. Give only one.")
    _make(POSTER, **options)


def _make(
    product: "Product", output: str | None, seeds: str | None, dry_run: bool, **options: Any
) -> None:
    from irongall.jobs.edition import make_edition

    edition = parse_seeds(seeds, options["seed"])
    loaded = load_recipe(**options)
    is_for_a_plot = any(each for name, each in options.items() if name.startswith("poster__plot__"))
    if is_for_a_plot and not loaded.recipe.poster.plotter:
        logger.warning("--weight, --hatch and --single-stroke need --plotter.")
    if dry_run:
        click.echo(loaded.estimate_in_words(product, output, copies=len(edition) or 1))
    elif edition:
        for path in make_edition(loaded, product, edition, output):
            click.echo(path)
    else:
        click.echo(loaded.make(product, output))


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
    from irongall.artwork import Artwork
    from irongall.jobs.data import about_traits

    if len(vary) > 1:
        raise InputError("data takes one --vary. Fix the other parameter with --set.")
    wants_map = options["poster__size"] and not vary
    if wants_map and not str(output).lower().endswith(".npz"):
        raise InputError("--size adds a basin map to the arrays. Give -o NAME.npz as well.")
    loaded = load_recipe(**options)
    if vary:
        key, _, values = vary[0].partition("=")
        _report_sweep(Artwork(loaded).sweep(key, values, save=output), output)
        return
    snapshot = Artwork(loaded).snapshot(save=output)
    if wants_map and not loaded.recipe.sim.has_map:
        logger.warning("This system has no map, so --size added nothing.")
    click.echo(json.dumps(dict(snapshot.measures) | about_traits(loaded.recipe)))
    if output:  # Not on stdout, which stays one JSON object.
        logger.info("Wrote %s", output)


def _report_sweep(rows: list[dict[str, Any]], output: str | None) -> None:
    from irongall.formats.tables import as_csv

    click.echo(f"{output}\n" if output else as_csv(rows), nl=False)
