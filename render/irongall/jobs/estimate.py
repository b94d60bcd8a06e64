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
    """The time, memory and disk space that a job is expected to take."""

    seconds: float
    memory_bytes: int
    file_bytes: int


def in_time(seconds: float) -> str:
    return f"{max(seconds, 1):.0f} s" if seconds < 100 else f"{seconds / 60:.0f} min"


def trial_run(
    recipe: Recipe, time: float, context: JobContext, *, is_still: bool = False
) -> tuple[Timeline, float, float]:
    """Simulate for a short while.

    Returns the timeline, the time reached, and the seconds that reaching `time` would take.
    """
    timeline = Timeline(plan_of(recipe, is_still=is_still), context.workers)
    steps, done = timeline.approach(time), 0
    next(steps, None)
    began = perf_counter()
    for done, step in enumerate(steps, start=1):
        if perf_counter() > began + _TRIAL_SECONDS:
            whole = (perf_counter() - began) / done * timeline.work_to(time)
            reached = 0.0 if recipe.parts else step / recipe.sim.steps_per_second
            return timeline, min(reached, time), whole
    return timeline, time, perf_counter() - began


def cost_of_writing(suffix: str, write: Callable[[Path], None]) -> tuple[float, float]:
    """The seconds that writing a trial file takes, and its size in bytes."""
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        path, began = Path(folder) / f"trial{suffix}", perf_counter()
        write(path)
        files = path.iterdir() if path.is_dir() else [path]
        return perf_counter() - began, sum(each.stat().st_size for each in files)


def peak_memory() -> int:
    """The most bytes that this process and the encoder have used; 0 where that is not known."""
    if sys.platform == "win32":
        return 0
    import resource

    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    encoder = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return (own + encoder) * (1 if sys.platform == "darwin" else 1024)
