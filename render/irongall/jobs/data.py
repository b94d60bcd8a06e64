"""A simulation's numbers at the poster's moment, or at every step up to it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from irongall.compose.composer import Composer
from irongall.core.errors import SettingError, dotted
from irongall.core.signals import Signal
from irongall.core.snapshot import Snapshot, State
from irongall.formats import tables
from irongall.formats.record import KEYWORD
from irongall.jobs.execution.context import JobContext
from irongall.jobs.simulating import record_at, timeline_at
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Timeline

MAX_MAP_PIXELS = 50_000_000


def take_snapshot(recipe: Recipe, context: JobContext) -> Snapshot:
    return timeline_at(recipe, recipe.poster.at, context, drawn=False).snapshot(recipe.poster.at)


def write_data(recipe: Recipe, path: Path, context: JobContext) -> Snapshot:
    """Write the arrays (.npz) or measures and signals over time (.csv). Returns the last step."""
    time = recipe.poster.at
    over_time = path.suffix == ".csv"
    timeline = timeline_at(recipe, 0 if over_time else time, context, drawn=False)
    if over_time:
        steps = timeline.steps_to(time) + 1
        tables.write_csv(
            path, context.progress.track(_rows(recipe, timeline), steps, "Simulating", "steps")
        )
        return timeline.snapshot(time)
    snapshot = timeline.snapshot(time)
    has_map = recipe.poster.size and recipe.sim.has_map
    written = _with_map(snapshot, recipe, context) if has_map else snapshot
    tables.write_npz(path, written, record_at(recipe, timeline, time))
    return snapshot


def _with_map(snapshot: Snapshot, recipe: Recipe, context: JobContext) -> Snapshot:
    """Add what the system maps at the center of each of the poster's pixels."""
    size = recipe.poster_size
    if size.width * size.height > MAX_MAP_PIXELS:
        problem = f"a map in an NPZ file has at most {MAX_MAP_PIXELS:,} pixels. Lower it."
        raise SettingError(("poster", "size"), problem)
    composer = Composer(recipe, size)
    view, x = composer.view(snapshot.time), np.arange(size.width) + 0.5

    def map_row(row: int) -> State:
        points = view.world(np.stack([x, np.full_like(x, row + 0.5)], axis=1) / min(size))
        return recipe.sim.map_at(snapshot.samplers, points, precise=composer.is_deep)

    mapping = context.workers.stream(map_row, range(size.height))
    rows = list(context.progress.track(mapping, size.height, "Mapping", "rows"))
    mapped = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
    return replace(snapshot, arrays={**snapshot.arrays, **mapped})


def _rows(recipe: Recipe, timeline: Timeline) -> Iterator[Mapping[str, Any]]:
    end = recipe.poster.at
    signals = {
        dotted(key): each for key, each in recipe.animations().items() if isinstance(each, Signal)
    }

    def row(time: float) -> dict[str, Any]:
        snapshot = timeline.snapshot(time)
        cells: dict[str, Any] = dict(snapshot.measures)
        instant = recipe.video.instant(snapshot.time)
        cells |= {"film_time": instant.film} if signals else {}
        for name, signal in signals.items():
            value = signal.at(instant)
            is_point = isinstance(value, tuple)
            cells |= {f"{name}.x": value[0], f"{name}.y": value[1]} if is_point else {name: value}
        return cells

    for step in range(timeline.steps_to(end)):
        yield row(step / recipe.sim.steps_per_second)
    yield {**row(end), KEYWORD: record_at(recipe, timeline, end)}
