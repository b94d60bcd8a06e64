"""Measures against a parameter, as a table or as a chart."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from irongall.compose.paper import paper_field
from irongall.core.errors import InputError, WorkError
from irongall.core.log import logger
from irongall.core.marks import Mark
from irongall.core.page import Box, Size, page_box
from irongall.core.settings import Section, hints
from irongall.core.snapshot import Legend
from irongall.formats import tables
from irongall.formats.record import KEYWORD
from irongall.jobs.data import take_snapshot
from irongall.jobs.execution.context import JobContext
from irongall.jobs.loaded import LoadedRecipe, PathLike
from irongall.jobs.poster.writers import POSTER_SUFFIXES, writer_for
from irongall.jobs.simulating import record_at, timeline_at
from irongall.layers.charts.panels import RULE, Panels
from irongall.layers.primitives import dots
from irongall.recipe.editing.changes import built_at
from irongall.recipe.loading.sources import from_arguments, from_option
from irongall.recipe.tables.poster import Poster
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.sweep import Variation
from irongall.timeline.timeline import named_within

Row = dict[str, Any]

_CHART_SIZE, _MARGIN, _EM = Size(2100, 1485), 0.06, 0.024


def sweep(
    loaded: LoadedRecipe, variation: Variation, at: float | None, save: PathLike | None
) -> list[Row]:
    """Run a recipe for each value, and return a row of its measures at one moment.

    A run that fails has no measures. `save` also writes the rows as a table or a chart.
    """
    runs = _runs(loaded, variation, at)
    with loaded.context() as context:
        if save is None:
            return _measure(variation, runs, context)
        output = loaded.output(save, (".csv", *POSTER_SUFFIXES))
        if output.suffix != ".csv":
            _check_chartable(variation, loaded.recipe)
        with output.staging() as staged:
            rows = _measure(variation, runs, context)
            _write(staged, loaded.recipe, variation, runs, rows, context)
        return rows


def _runs(loaded: LoadedRecipe, variation: Variation, at: float | None) -> list[Recipe]:
    key, values = variation
    timed = loaded.with_options(from_arguments("poster.", at=at))
    runs = [timed.with_options([from_option(f"{key}={value}", key, value)]) for value in values]
    if variation.path != ("poster", "at") and not loaded.recipe.figures:
        # Left to their defaults, runs that end at different times would be measured at those.
        latest = from_option("the sweep", "poster.at", max(run.recipe.poster.at for run in runs))
        runs = [run.with_options([latest]) for run in runs]
    return [run.recipe for run in runs]


def _measure(variation: Variation, runs: Sequence[Recipe], context: JobContext) -> list[Row]:
    systems = [(key, each.sim) for run in runs for key, each in run.with_all_parts(details=False)]
    blank: Row = {}
    for key, sim in systems:
        blank |= named_within(key, dict.fromkeys(("time", *sim.measure_names(), "state_hash")))
    blank |= {"state_hash": blank.pop("state_hash")}

    def row(value: Any, recipe: Recipe) -> Row:
        with _prefixing_warnings(f"At {variation.key} = {value}: "):
            try:
                found = take_snapshot(recipe, JobContext(context.workers)).measures
            except WorkError as error:
                logger.warning("%s", error)
                found = {}
        return {variation.key: value, **blank, **found}

    rows = list(
        context.progress.track(map(row, variation.values, runs), len(runs), "Sweeping", "runs")
    )
    if not any(each["state_hash"] for each in rows):
        raise WorkError("Every run failed, for the reasons above.")
    return rows


@contextmanager
def _prefixing_warnings(prefix: str) -> Iterator[None]:
    def add_prefix(notice: logging.LogRecord) -> bool:
        if notice.levelno >= logging.WARNING:
            notice.msg, notice.args = prefix + notice.getMessage(), ()
        return True

    logger.addFilter(add_prefix)
    try:
        yield
    finally:
        logger.removeFilter(add_prefix)


def _check_chartable(variation: Variation, recipe: Recipe) -> None:
    if any(isinstance(each, str | bool) for each in variation.values):
        raise InputError(f"A chart needs numbers for {variation.key}. Write a .csv instead.")
    if not _results(recipe, variation):
        raise InputError(
            f"{recipe.sim.kind or 'This'} has no measures to chart. Write a .csv instead."
        )


def _write(
    path: Path,
    recipe: Recipe,
    variation: Variation,
    runs: Sequence[Recipe],
    rows: list[Row],
    context: JobContext,
) -> None:
    """Write the rows as a table or a chart, with the record of the first run that did not fail."""
    first = next(run for run, row in zip(runs, rows, strict=True) if row["state_hash"])
    timeline = timeline_at(first, first.poster.at, context, is_still=True, drawn=False)
    record = record_at(first, timeline, first.poster.at)._replace(shows="sweep")
    if path.suffix == ".csv":
        tables.write_csv(path, [*rows[:-1], rows[-1] | {KEYWORD: record}])
    else:
        size = recipe.poster.size or _CHART_SIZE
        blank = {"plate": None, "figures": (), "shots": ()}
        sized = recipe.with_parts({}, poster=Poster(size=size), **blank)
        chart = _chart(recipe, variation, rows, page_box(size))
        writer_for(sized, path.suffix, context).write(path, chart, record)


def _results(recipe: Recipe, variation: Variation) -> dict[str, Legend]:
    """The measures that sum a run up: those of the part that is varied, or else of the first."""
    key, systems = ".".join(map(str, variation.path)), recipe.systems()
    innermost_first = sorted(filter(key.startswith, systems), key=len, reverse=True)
    for prefix in (*innermost_first, *systems):
        if names := systems[prefix].result_names():
            return {prefix + name: systems[prefix].legend(name) for name in names}
    return {}


def _legend(recipe: Recipe, variation: Variation) -> Legend:
    holder, name = built_at(recipe, variation.path[:-1]), str(variation.path[-1])
    field = type(holder).model_fields.get(name) if isinstance(holder, Section) else None
    label = variation.key.removeprefix("sim.").replace("_", " ")
    return Legend(label, hints(field).unit if field else "")


def _chart(recipe: Recipe, variation: Variation, rows: Sequence[Row], page: Box) -> list[Mark]:
    style, names = recipe.style.as_of(0), _results(recipe, variation)
    rows = sorted(rows, key=lambda row: row[variation.key])
    x = np.array([row[variation.key] for row in rows], float)
    columns = [np.array([row.get(name) for row in rows], float) for name in names]
    series = list(zip(names.values(), columns, strict=True))
    panels = Panels(page.outset(-_MARGIN), _EM, x, _legend(recipe, variation), series)
    ink, weight = style.ink.rgb("ink"), 1.6 * RULE * panels.em
    marks = [] if style.paper.transparent else [paper_field(style.paper, page)]
    drawn: list[Mark] = [*marks, *panels.axis_marks(ink)]
    for panel, y in zip(panels.panels, columns, strict=True):
        points = panel.points(x[np.isfinite(y)], y[np.isfinite(y)])
        drawn.append(panel.curve(x, y, weight, 1.0, ink))
        drawn.append(dots(points, 4.5 * weight, style.ink.rgb("accent")))
    return drawn
