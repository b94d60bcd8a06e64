"""The live charts: the present run's measures, and those of the last few runs."""

import itertools
from collections import deque
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from irongall.core.errors import InputError, dotted
from irongall.core.history import MAX_CHARTED_STEPS, History, envelope
from irongall.recipe.editing.changes import REMOVED, differences
from irongall.recipe.editing.writing import inline
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Timeline

_RUNS_KEPT, _MOST_OVERLAID = 12, 6
_COLUMNS = 220  # For each curve sent to the page.
_COLUMNS_KEPT = 10_000  # For a past run.
# Seconds. An unfinished run that lasted less was only a slider passing through.
_SHORTEST_KEPT = 1.5


class PastRun(NamedTuple):
    """What the charts keep of one run."""

    number: int
    physics: dict[str, Any]
    reached: float
    results: list[float | None]
    curves: dict[str, tuple[Any, Any]]


class _Present(NamedTuple):
    recipe: Recipe
    physics: dict[str, Any]
    history: History | None
    is_whole: bool


class Charts:
    """Collects the measures of the present run and of past ones, and describes them to the page."""

    def __init__(self) -> None:
        self.is_open = False
        self.window: tuple[float, float] | None = None
        self._runs: deque[PastRun] = deque(maxlen=_RUNS_KEPT)
        self._overlaid: set[int] = set()
        self._numbers = itertools.count(1)
        self._present: _Present | None = None
        self._since = 0.0

    def log_ahead(self, timeline: Timeline, end: float, seconds: float) -> bool:
        """Work for so long on steps beyond the playhead. Returns whether any were wanted."""
        until = perf_counter() + seconds
        log, last = timeline.measure_log, min(timeline.steps_to(end), MAX_CHARTED_STEPS)
        if not self.is_open or log.length > last:
            return False
        for _ in log.extend(last):
            if perf_counter() > until:
                break
        return True

    def follow(self, recipe: Recipe) -> None:
        """Take a recipe as the present one. If its physics differs, the last run becomes past."""
        if self._present and self._present.recipe is recipe:
            return
        physics = {"seed": recipe.seed, **recipe.sim.physics_table()}
        if self._present and self._present.physics == physics:
            self._present = self._present._replace(recipe=recipe)
        else:
            self._keep_as_past(recipe)
            self._present = _Present(recipe, physics, history=None, is_whole=False)

    def read(self, timeline: Timeline, end: float) -> None:
        """Take in as much of the present run as is logged."""
        if self.is_open and self._present:
            log, last = timeline.measure_log, timeline.steps_to(end)
            history, is_whole = log.history(last), log.length > last
            self._present = self._present._replace(history=history, is_whole=is_whole)

    def overlay(self, number: int, shown: bool) -> None:
        self._overlaid &= {run.number for run in self._runs}
        if shown and len(self._overlaid - {number}) >= _MOST_OVERLAID:
            raise InputError(f"At most {_MOST_OVERLAID} runs can be overlaid. Untick one first.")
        self._overlaid = self._overlaid | {number} if shown else self._overlaid - {number}

    def describe(self, end: float) -> dict[str, Any]:
        if not self.is_open or not self._present:
            return {"open": self.is_open, "panels": [], "runs": []}
        recipe, physics, history, _ = self._present
        sim, window = recipe.sim, self.window or (0.0, end)
        runs = [_run(0, physics, recipe, history), *reversed(self._runs)]
        shown = [run for run in runs if not run.number or run.number in self._overlaid]

        def panel(name: str) -> dict[str, Any]:
            having = (run for run in shown if name in run.curves)
            curves = {run.number: _within(run.curves[name], window) for run in having}
            return sim.legend(name)._asdict() | {"curves": curves}

        def row(run: PastRun) -> dict[str, Any]:
            return {
                "number": run.number,
                "reached": run.reached,
                "results": run.results,
                "differs": _differences(physics, run.physics),
                "shown": run.number in self._overlaid,
            }

        return {
            "open": True,
            "window": window,
            "panels": [panel(name) for name in sim.charted_names()],
            "results": [sim.legend(name)._asdict() for name in sim.result_names()],
            "runs": [row(run) for run in runs],
        }

    def _keep_as_past(self, successor: Recipe) -> None:
        if self._present:
            recipe, physics, history, is_whole = self._present
            if recipe.sim.kind != successor.sim.kind:
                self._runs.clear()
                self.window = None
            elif history and (is_whole or perf_counter() > self._since + _SHORTEST_KEPT):
                self._runs.append(_run(next(self._numbers), physics, recipe, history))
        self._since = perf_counter()


def _run(number: int, physics: dict[str, Any], recipe: Recipe, history: History | None) -> PastRun:
    sim = recipe.sim
    if history is None or not len(history.time):
        return PastRun(number, physics, 0.0, [None] * len(sim.result_names()), {})
    results = _plain(np.array([history.values[name][-1] for name in sim.result_names()]))
    time, values = history.time, history.values
    curves = {name: envelope(time, values[name], _COLUMNS_KEPT) for name in sim.charted_names()}
    return PastRun(number, physics, float(history.time[-1]), results, curves)


def _within(curve: tuple[Any, Any], window: tuple[float, float]) -> list[list[float | None]]:
    x, y = curve
    first, stop = np.searchsorted(x, window)
    part = slice(max(first - 1, 0), stop + 1)
    return [_plain(each) for each in envelope(x[part], y[part], _COLUMNS)]


def _plain(values: Any) -> list[float | None]:
    return [float(f"{each:.7g}") if np.isfinite(each) else None for each in values.tolist()]


def _differences(present: dict[str, Any], past: dict[str, Any]) -> str:
    changes = (
        f"{dotted(key).removeprefix('sim.')} {'unset' if value is REMOVED else inline(value)[:40]}"
        for key, value in itertools.islice(differences(present, past), 6)
    )
    return ", ".join(changes)
