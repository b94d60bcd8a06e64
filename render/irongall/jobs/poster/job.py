"""One moment, as a poster or as an array."""

import functools
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from irongall.compose.composer import Composer
from irongall.compose.warnings import warn_of_fine_lines
from irongall.core.marks import Mark
from irongall.core.page import Size
from irongall.formats.record import Record
from irongall.jobs.execution.checkpoints import DiskCheckpoints
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.disk import warn_of_a_full_disk
from irongall.jobs.execution.parts import (
    Job,
    gather,
    in_ranges,
    part_name,
    read_pieces,
    write_pieces,
)
from irongall.jobs.execution.work_dir import WorkDir
from irongall.jobs.poster.writer import JPEG, VECTOR, PosterWriter
from irongall.jobs.simulating import record_at, timeline_at
from irongall.kernels.arrays import Bytes
from irongall.paint.raster import Raster
from irongall.paint.tiles import BAND_HEIGHT
from irongall.recipe.tables.recipe import Recipe

_BANDS_IN_A_PART = 2


def usual_suffix(recipe: Recipe) -> str:
    return ".svg" if recipe.poster.plotter else ".tif" if recipe.poster.profile else ".png"


class PosterJob(Job):
    """Makes a poster in parts, which are a few compressed bands each."""

    def __init__(
        self, recipe: Recipe, suffix: str, context: JobContext, store: DiskCheckpoints | None = None
    ) -> None:
        super().__init__(recipe, suffix, context)
        self.writer, self._store = PosterWriter(recipe, suffix, context), store
        bands = range(-(-self.writer.sheet.size.height // BAND_HEIGHT))
        self.ranges = in_ranges(bands, _BANDS_IN_A_PART)

    @functools.cached_property
    def content(self) -> tuple[list[Mark], Record]:
        """The poster's marks and its record. The first use simulates."""
        recipe, time = self.recipe, self.recipe.poster.at
        timeline = timeline_at(recipe, time, self.context, store=self._store)
        marks = self.writer.composer.marks(timeline.moment(time))
        if not recipe.poster.size and not self.writer.is_plot:
            warn_of_fine_lines(marks, min(self.writer.sheet.millimeters))
        return marks, record_at(recipe, timeline, time)

    @functools.cached_property
    def _raster(self) -> Raster:
        return self.writer.raster(self.content[0])

    def make(self, parts: Sequence[int], folder: Path) -> Iterator[int]:
        packed = self.writer.packed(
            self._raster, [band for part in parts for band in self.ranges[part]]
        )
        for part in parts:
            write_pieces(folder / part_name(part), islice(packed, len(self.ranges[part])))
            yield part
        next(packed, None)  # Ends the progress bar.


def write_poster(recipe: Recipe, path: Path, context: JobContext, work_dir: WorkDir) -> None:
    job = PosterJob(recipe, path.suffix, context, DiskCheckpoints(work_dir))
    if not job.writer.is_plot:
        width, height = job.writer.sheet.size
        copies = 1 if path.suffix in VECTOR else 2  # The parts, then the whole.
        pixel_bytes = 0.3 if path.suffix in JPEG else 1.3 if job.writer.composer.depth == 8 else 5
        warn_of_a_full_disk(path, copies * width * height * pixel_bytes)
    marks, record = job.content
    if path.suffix in VECTOR:
        job.writer.write(path, marks, record)
    else:
        job.writer.write_packed(path, read_pieces(gather(job, len(job.ranges), work_dir)), record)


def paint_still(recipe: Recipe, size: Size, context: JobContext) -> Bytes:
    """The poster's moment as (height, width, 3) sRGB pixels, or 4 on transparent paper."""
    composer, time = Composer(recipe, size), recipe.poster.at
    marks = composer.marks(timeline_at(recipe, time, context).moment(time))
    return composer.picture(marks, context.workers)
