"""What a poster would cost, from a few strips of it."""

from collections.abc import Sequence

from irongall.core.marks import Clipped, Field, Mark, Printed
from irongall.core.page import Box
from irongall.jobs.estimate import Estimate, cost_of_writing, peak_memory, trial_run
from irongall.jobs.execution.context import JobContext
from irongall.jobs.poster.writers import writer_for
from irongall.jobs.poster.writers.base import BandWriter
from irongall.jobs.poster.writers.plot import PlotWriter
from irongall.jobs.simulating import record_at
from irongall.paint.tiles import BAND_HEIGHT
from irongall.recipe.tables.recipe import Recipe

_STRIPS = (0.15, 0.4, 0.55, 0.8)  # Places down the page.


def estimate_poster(recipe: Recipe, suffix: str, context: JobContext) -> Estimate:
    quiet = JobContext(context.workers)
    writer = writer_for(recipe, suffix, quiet)
    timeline, time, simulating = trial_run(recipe, recipe.poster.at, quiet, is_still=True)
    marks, record = writer.composer.marks(timeline.moment(time)), record_at(recipe, timeline, time)
    sheet = writer.sheet
    left, top, width, height = sheet.window

    if isinstance(writer, PlotWriter):  # Its lines hide each other, so no part tells of the rest.
        taken, written = cost_of_writing(suffix, lambda path: writer.write(path, marks, record))
        return Estimate(simulating + taken, peak_memory(), round(written))

    def cost(strip: Box, some: Sequence[Mark]) -> tuple[float, float]:
        writer.sheet = sheet._replace(crop=strip)
        return cost_of_writing(suffix, lambda path: writer.write(path, some, record))

    cost(Box(left, top + height // 2, width, 1), marks)  # Loads the kernels.
    # A path costs the same however little of it a strip shows, so paths are written whole.
    paths, pixels = ([], marks) if isinstance(writer, BandWriter) else _paths_and_fields(marks)
    rows = min(BAND_HEIGHT * context.workers.threads, height)
    empty = cost(Box(left, top, 1, 1), pixels)
    tops = (top + int(place * (height - rows)) for place in _STRIPS)
    strips = [cost(Box(left, strip_top, width, rows), pixels) for strip_top in tops]
    fixed = cost(sheet.window, paths) if paths else empty
    seconds, size = (
        once + max(sum(each) / len(each) - base, 0) * height / rows
        for once, base, each in zip(fixed, empty, zip(*strips, strict=True), strict=True)
    )
    return Estimate(simulating + seconds, peak_memory(), round(size))


def _paths_and_fields(marks: Sequence[Mark]) -> tuple[list[Mark], list[Mark]]:
    paths: list[Mark] = []
    fields: list[Mark] = []
    for mark in marks:
        if isinstance(mark, Clipped):
            inner_paths, inner_fields = _paths_and_fields(mark.marks)
            paths.append(Clipped(mark.box, inner_paths))
            fields.append(Clipped(mark.box, inner_fields))
        else:
            (fields if isinstance(mark, Field | Printed) else paths).append(mark)
    return paths, fields
