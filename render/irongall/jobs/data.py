"""A simulation's numbers at the poster's moment, or at every step up to it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from irongall.compose.composer import Composer
from irongall.core.errors import Key, SettingError, dotted
from irongall.core.signals import Signal
from irongall.core.snapshot import Snapshot, State
from irongall.formats import tables
from irongall.formats.record import KEYWORD
from irongall.jobs.execution.context import JobContext
from irongall.jobs.simulating import plan_of, record_at, timeline_at
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.traits import Trait
from irongall.timeline.timeline import Timeline, named_within

MAX_MAP_PIXELS = 50_000_000


def take_snapshot(recipe: Recipe, context: JobContext) -> Snapshot:
    time = recipe.poster.at
    return timeline_at(recipe, time, context, is_still=True, drawn=False).snapshot(time)


def about_traits(recipe: Recipe) -> dict[str, Any]:
    """For JSON: the option that each trait took, its rarity, and the names of any forced ones."""
    traits: dict[str, Trait] = {}
    for key, each in recipe.with_all_parts(details=False):
        traits |= named_within(key, each.traits)
    chosen = {name: trait.chosen for name, trait in traits.items()}
    rarity = {name: trait.rarity for name, trait in traits.items()}
    forced = [name for name, trait in traits.items() if trait.forced]
    about = {"traits": chosen, "rarity": rarity, "forced": forced}
    return {name: each for name, each in about.items() if each}


def write_data(recipe: Recipe, path: Path, context: JobContext) -> Snapshot:
    """Write the arrays (.npz) or measures and signals over time (.csv). Returns the last step."""
    time = recipe.poster.at
    if path.suffix == ".csv":
        timeline = Timeline(plan_of(recipe, is_still=True, drawn=False), context.workers)
        steps = sum(run.timeline.steps_to(run.end) + 1 for run in _runs(recipe, timeline, time))
        tables.write_csv(
            path, context.progress.track(_rows(recipe, timeline), steps, "Simulating", "steps")
        )
        return timeline.snapshot(time)
    timeline = timeline_at(recipe, time, context, is_still=True, drawn=False)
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


class _Run(NamedTuple):
    """One of the simulations that a recipe shows."""

    key: Key  # of its figure or shot
    recipe: Recipe
    timeline: Timeline
    end: float


def _runs(recipe: Recipe, timeline: Timeline, end: float, key: Key = ()) -> Iterator[_Run]:
    if recipe.has_system:
        yield _Run(key, recipe, timeline, end)
    for name, its_timeline, its_end in timeline.parts(end):
        yield from _runs(recipe.parts[name], its_timeline, its_end, (*key, *name))


def _rows(recipe: Recipe, timeline: Timeline) -> Iterator[Mapping[str, Any]]:
    """A row for each step. The runs of figures or shots follow one another, each named."""
    end = recipe.poster.at
    runs = [_rows_of(run, is_named=bool(recipe.parts)) for run in _runs(recipe, timeline, end)]
    firsts = [next(rows) for rows in runs]
    blank = dict.fromkeys(name for row in firsts for name in row)
    last = None  # Each row is held back until the next, since the very last takes the record.
    for first, rows in zip(firsts, runs, strict=True):
        for row in chain([first], rows):
            if last:
                yield last
            last = blank | row
    yield {**(last or {"time": end}), KEYWORD: record_at(recipe, timeline, end)}


def _rows_of(run: _Run, *, is_named: bool) -> Iterator[dict[str, Any]]:
    key, recipe, timeline, end = run
    signals = {
        dotted(key): each for key, each in recipe.animations().items() if isinstance(each, Signal)
    }
    earlier = (step / recipe.sim.steps_per_second for step in range(timeline.steps_to(end)))
    for time in chain(earlier, [end]):
        snapshot = timeline.own_snapshot(time)
        cells: dict[str, Any] = {"part": ".".join(map(str, key))} if is_named else {}
        cells |= snapshot.measures
        instant = recipe.video.instant(snapshot.time)
        cells |= {"film_time": instant.film} if signals else {}
        for name, signal in signals.items():
            value = signal.at(instant)
            is_point = isinstance(value, tuple)
            cells |= {f"{name}.x": value[0], f"{name}.y": value[1]} if is_point else {name: value}
        yield cells
