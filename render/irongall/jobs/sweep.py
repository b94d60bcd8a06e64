"""Measures against a parameter, as a table or as a chart."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from irongall.core.errors import InputError, WorkError
from irongall.core.log import logger
from irongall.core.marks import Mark
from irongall.core.page import Box, Size, page_box
from irongall.core.settings import Section, traits
from irongall.core.snapshot import Legend
from irongall.formats import tables
from irongall.formats.record import KEYWORD
from irongall.jobs.data import take_snapshot
from irongall.jobs.printer import Printer
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.layers.chart.panels import RULE, Panels
from irongall.layers.figures import dots
from irongall.recipe.editing import built_at
from irongall.recipe.poster import Poster
from irongall.recipe.schema import Recipe
from irongall.recipe.sweeping import Variation

Row = dict[str, Any]

_CHART_SIZE, _MARGIN, _EM = Size(2100, 1485), 0.06, 0.024


def sweep(variation: Variation, runs: Sequence[Recipe], studio: Studio) -> list[Row]:
    """Each value with its measures at the poster's moment. A run that fails has none."""

    def measures(run: tuple[Any, Recipe]) -> Row:
        value, recipe = run

        def name_the_run(notice: logging.LogRecord) -> bool:
            if notice.levelno >= logging.WARNING:
                notice.msg, notice.args = f"At {variation.key} = {value}: {notice.getMessage()}", ()
            return True

        logger.addFilter(name_the_run)
        try:
            found = take_snapshot(recipe, Studio(studio.workers)).measures
        except WorkError as error:
            logger.warning("%s", error)
            found = {}
        finally:
            logger.removeFilter(name_the_run)
        return {variation.key: value, **dict.fromkeys(names), **found}

    names = ["time", *{name: 0 for run in runs for name in run.sim.measure_names()}, "state_hash"]
    rows = map(measures, zip(variation.values, runs, strict=True))
    found = list(studio.track(rows, len(runs), "Sweeping", "runs"))
    if not any(row["state_hash"] for row in found):
        raise WorkError("Every run failed, for the reasons above.")
    return found


def check_chartable(variation: Variation) -> None:
    if any(isinstance(each, str | bool) for each in variation.values):
        raise InputError(f"A chart needs numbers for {variation.key}. Write a .csv instead.")


def write_sweep(
    path: Path, recipe: Recipe, runs: Sequence[Recipe], rows: list[Row], studio: Studio
) -> None:
    """The file's record is of the first run that did not fail."""
    first = next(run for run, row in zip(runs, rows, strict=True) if row["state_hash"])
    record = record_at(
        first, timeline_at(first, first.poster.at, studio, drawn=False), first.poster.at
    )
    record = record._replace(shows="sweep")
    if path.suffix == ".csv":
        tables.write_csv(path, [*rows[:-1], rows[-1] | {KEYWORD: record}])
    else:
        size = recipe.poster.size or _CHART_SIZE
        sized = recipe.model_copy(update={"poster": Poster(size=size), "plate": None})
        Printer(sized, path.suffix, studio).write(
            path, _chart(recipe, rows, page_box(size)), record
        )


def _chart(recipe: Recipe, rows: Sequence[Mapping[str, Any]], page: Box) -> list[Mark]:
    key, style = next(iter(rows[0])), recipe.style.as_of(0)
    rows = sorted(rows, key=lambda row: row[key])
    x, *columns = (
        np.array([row.get(name) for row in rows], float)
        for name in (key, *recipe.sim.result_names())
    )
    legends = map(recipe.sim.legend, recipe.sim.result_names())
    *path, name = key.split(".")
    holder = built_at(recipe, tuple(int(part) if part.isdecimal() else part for part in path))
    field = type(holder).model_fields.get(name) if isinstance(holder, Section) else None
    across = Legend(key.removeprefix("sim.").replace("_", " "), traits(field).unit if field else "")
    box = Box(_MARGIN, _MARGIN, page.width - 2 * _MARGIN, page.height - 2 * _MARGIN)
    panels = Panels(box, _EM, x, across, list(zip(legends, columns, strict=True)))
    ink, weight = style.ink.rgb("ink"), 1.6 * RULE * panels.em
    marks = [] if style.paper.transparent else [style.paper.sheet(page)]
    drawn: list[Mark] = [*marks, *panels.furniture(ink)]
    for panel, y in zip(panels.panels, columns, strict=True):
        points = panel.points(x[np.isfinite(y)], y[np.isfinite(y)])
        drawn += [
            panel.curve(x, y, weight, 1.0, ink),
            dots(points, 4.5 * weight, style.ink.rgb("accent")),
        ]
    return drawn
