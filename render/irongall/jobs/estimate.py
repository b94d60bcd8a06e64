"""What a job would cost, from a trial of a small part of it."""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from irongall.jobs.execution.context import JobContext
from irongall.jobs.simulating import plan_of
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Timeline

_TRIAL_SECONDS = 2.0  # Seconds to spend simulating.


class Estimate(NamedTuple):
    seconds: float
    memory_bytes: int
    file_bytes: int


def trial_run(recipe: Recipe, time: float, context: JobContext) -> tuple[Timeline, float, float]:
    """Simulate for a short while. Returns the time reached, and the seconds that all would take."""
    timeline = Timeline(plan_of(recipe), context.workers)
    steps, done = timeline.approach(time), 0
    next(steps, None)
    began = perf_counter()
    for done, step in enumerate(steps, start=1):
        if perf_counter() > began + _TRIAL_SECONDS:
            whole = (perf_counter() - began) / done * timeline.work_to(time)
            return timeline, min(step / recipe.sim.steps_per_second, time), whole
    return timeline, time, perf_counter() - began


def cost_of_writing(suffix: str, write: Callable[[Path], None]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        path, began = Path(folder) / f"trial{suffix}", perf_counter()
        write(path)
        return perf_counter() - began, path.stat().st_size


def peak_memory() -> int:
    """Of this process and of the encoder; 0 where the system does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    encoder = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return (own + encoder) * (1 if sys.platform == "darwin" else 1024)
