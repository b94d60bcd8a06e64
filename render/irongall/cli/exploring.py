"""Commands that find a good artwork, and that prove one."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from irongall.cli.options import (
    cluster_option,
    load_recipe,
    output_options,
    parse_seeds,
    recipe_options,
    shortcut,
)
from irongall.core.errors import InputError, WorkError
from irongall.core.shell import program

_USUAL_CELLS, _USUAL_AMOUNT = 24, 0.2


@click.command()
@click.option(
    "-o",
    "--output",
    metavar="PATH",
    help="Default: output/NAME-explore.png. An .html goes beside it.",
)
@click.option(
    "--seeds", metavar="1..24", help="Default: 24 from --seed or 1; with --vary, just the one."
)
@click.option(
    "--vary", metavar="KEY=LO..HI:N", multiple=True, help="A parameter to vary. Up to twice."
)
@click.option(
    "--having",
    metavar="TRAIT=OPTION",
    multiple=True,
    help="Only seeds that draw this by themselves. Repeatable.",
)
@click.option(
    "--best", type=click.IntRange(1), metavar="N", help="Keep the N most structured and unlike."
)
@click.option(
    "--around", is_flag=True, help="Keep the seed, and nudge a few parameters in each cell."
)
@click.option(
    "--amount",
    type=click.FloatRange(0, 10, min_open=True),
    metavar="SHARE",
    help="How far --around goes. Default: 0.2.",
)
@click.option(
    "--cell",
    type=click.IntRange(64, 1024),
    default=360,
    metavar="PIXELS",
    help="A cell's longer side. Default: 360.",
)
@shortcut("--at", "poster.at", "T", "The moment, in simulated seconds.")
@cluster_option
@recipe_options
def explore(
    output: str | None,
    seeds: str | None,
    vary: tuple[str, ...],
    having: tuple[str, ...],
    best: int | None,
    around: bool,
    amount: float | None,
    cell: int,
    **options: Any,
) -> None:
    """Make a contact sheet over seeds and parameters."""
    from irongall.jobs.execution.output import Output
    from irongall.jobs.explore import cells, judging, sheet
    from irongall.recipe.loading.sources import trait_and_option
    from irongall.recipe.tables.sweep import Variation

    if len(vary) > 2 or (around and (vary or seeds or having)):
        raise InputError(
            "Give up to two --vary, with or without --seeds and --having; or else --around."
        )
    if amount is not None and (math.isnan(amount) or not around):
        raise InputError("--amount must be a number, and goes with --around.")
    listed = parse_seeds(seeds, options["seed"])
    loaded = load_recipe(**options)
    if not (vary or around):
        loaded.warn_of_settled_traits()
    recipe, table = loaded.recipe, loaded.recipe.table()
    variations = [Variation.of(*each.partition("=")[::2]).suited_to(table) for each in vary]
    if around:
        wanted = cells.neighbours(recipe, _USUAL_CELLS, amount or _USUAL_AMOUNT)
    else:
        first = recipe.seed if vary or options["seed"] else 1
        count = 1 if vary else _USUAL_CELLS
        if having:
            traits = dict(trait_and_option("--having", each) for each in having)
            if len(traits) < len(set(having)):
                raise InputError(
                    "--having names one trait twice, and a seed has one option. Keep one."
                )
            listed = cells.seeds_having(loaded.stack, traits, listed, first, count)
        wanted = cells.grid(listed or range(first, first + count), variations)
    target = Output.choose(output, f"{loaded.name}-explore", (".png", ".html"))
    paths = target.free_pair(".png", ".html")
    for path in paths:
        if path != target.path and path.exists() and not sheet.is_ours(path):
            raise InputError(f"{path} would be replaced, and is no contact sheet. Use another -o.")

    found = cells.resolved(loaded.stack, wanted, cell)
    with ExitStack() as stack, loaded.context() as context:
        picture, page = (stack.enter_context(Output(path).staging()) for path in paths)
        cells.paint(found, context)
        shown = judging.shortlist(found, best)
        in_a_row = len(variations[-1].values) if vary and not best else None
        columns = sheet.columns_for(shown, in_a_row)
        sheet.write_picture(picture, shown, columns)
        sheet.write_page(page, shown, columns, loaded.name, _poster_command(options))
    for path in paths:
        click.echo(path)


def _poster_command(options: dict[str, Any]) -> list[str]:
    from irongall.registry.files import plugin_options

    recipe = options["recipe"]
    words = [*program(), "poster", f"./{recipe}" if recipe.startswith("-") else recipe]
    for flag, name in (("--trait", "traits"), ("--style", "styles"), ("--set", "assignments")):
        words += [word for each in options[name] for word in (flag, each)]
    for flag, name in (("--at", "poster__at"), ("--painter", "painter")):
        words += [flag, options[name]] if options[name] else []
    return [*words, *plugin_options()]


@click.command()
@output_options
def verify(**options: Any) -> None:
    """Simulate again, and say whether a file is what its recipe gives."""
    from irongall.jobs.verify import verify
    from irongall.recipe.loading.needed_plugins import plugins_of

    loaded = load_recipe(**options)
    with loaded.context() as context:
        findings = verify(Path(options["recipe"]).expanduser(), loaded.recipe, context)
    for name, finding in findings.items():
        click.echo(f"{name + ':':<9}{finding.words}")
    if not all(finding.matches for finding in findings.values()):
        hint = " That may be the doing of --set, and no edit." if options["assignments"] else ""
        if plugins_of(loaded.recipe):
            hint += " A change to a plugin would do that too."
        raise WorkError(f"{options['recipe']} is not what its recipe gives.{hint}")
