"""A simulation's numbers at the poster's moment, or at every step up to it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from irongall.core.snapshot import Snapshot
from irongall.formats import tables
from irongall.formats.record import KEYWORD
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.jobs.timeline import Timeline
from irongall.recipe.schema import Recipe


def take_snapshot(recipe: Recipe, studio: Studio) -> Snapshot:
    return timeline_at(recipe, recipe.poster.at, studio, drawn=False).snapshot(recipe.poster.at)


def write_data(recipe: Recipe, path: Path, studio: Studio) -> Snapshot:
    """Write the arrays (.npz) or the measures over time (.csv), and return the last snapshot."""
    time = recipe.poster.at
    over_time = path.suffix == ".csv"
    timeline = timeline_at(recipe, 0 if over_time else time, studio, drawn=False)
    if over_time:
        steps = timeline.steps_to(time) + 1
        tables.write_csv(path, studio.track(_rows(recipe, timeline), steps, "Simulating", "steps"))
    else:
        tables.write_npz(path, timeline.snapshot(time), record_at(recipe, timeline, time))
    return timeline.snapshot(time)


def _rows(recipe: Recipe, timeline: Timeline) -> Iterator[Mapping[str, Any]]:
    end = recipe.poster.at
    for step in range(timeline.steps_to(end)):
        yield timeline.snapshot(step / recipe.sim.steps_per_second).measures
    yield {**timeline.snapshot(end).measures, KEYWORD: record_at(recipe, timeline, end)}
