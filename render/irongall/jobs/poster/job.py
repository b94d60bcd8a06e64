"""One moment, as a poster."""

import functools
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from irongall.compose.composer import Composer
from irongall.compose.warnings import mention_what_is_left_out, warn_of_fine_lines
from irongall.core.marks import Mark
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
from irongall.jobs.poster.writers import writer_for
from irongall.jobs.poster.writers.base import BandWriter
from irongall.jobs.poster.writers.plot import PlotWriter
from irongall.jobs.simulating import record_at, timeline_at
from irongall.recipe.tables.recipe import Recipe

_BANDS_IN_A_PART = 2


class PosterJob(Job):
    """Makes a poster. One of pixels comes in parts, which are a few compressed bands each."""

    def __init__(
        self, recipe: Recipe, suffix: str, context: JobContext, store: DiskCheckpoints | None = None
    ) -> None:
        super().__init__(recipe, suffix, context)
        self.writer, self._store = writer_for(recipe, suffix, context), store
        bands = self.writer.bands if isinstance(self.writer, BandWriter) else range(0)
        self.ranges = in_ranges(bands, _BANDS_IN_A_PART)

    @functools.cached_property
    def content(self) -> tuple[list[Mark], Record]:
        """The poster's marks and its record. The first use simulates."""
        recipe, time, writer = self.recipe, self.recipe.poster.at, self.writer
        timeline = timeline_at(recipe, time, self.context, is_still=True, store=self._store)
        moment = timeline.moment(time)
        marks = writer.composer.marks(moment)
        if not recipe.poster.size and not isinstance(writer, PlotWriter):
            warn_of_fine_lines(marks, min(writer.sheet.millimeters))
        if writer.composer.is_separated:
            writer.warn_of_missed_colors(marks)
        elif recipe.poster.inks and not recipe.poster.unmixed:
            # These marks have been brought within the inks' reach already.
            as_drawn = Composer(recipe, writer.sheet.trim, is_separated=True, like=writer.composer)
            writer.warn_of_missed_colors(as_drawn.marks(moment))
        if recipe.poster.proof and self.writer.suffix != ".png":
            # A plot or separations that were made from their proof must not remake as that proof.
            poster = recipe.poster.model_copy(update={"proof": False})
            recipe = recipe.model_copy(update={"poster": poster})
        return marks, record_at(recipe, timeline, time)

    @functools.cached_property
    def _packer(self) -> Callable[[int], bytes]:
        assert isinstance(self.writer, BandWriter)
        return self.writer.packer(self.content[0])

    def make(self, parts: Sequence[int], folder: Path) -> Iterator[int]:
        bands = [band for part in parts for band in self.ranges[part]]
        packed = self.writer.stream(self._packer, bands)
        for part in parts:
            write_pieces(folder / part_name(part), islice(packed, len(self.ranges[part])))
            yield part
        next(packed, None)  # Ends the progress bar.


def write_poster(recipe: Recipe, path: Path, context: JobContext, work_dir: WorkDir) -> None:
    job = PosterJob(recipe, path.suffix, context, DiskCheckpoints(work_dir))
    writer, (width, height) = job.writer, job.writer.sheet.size
    warn_of_a_full_disk(path, width * height * writer.pixel_bytes)
    mention_what_is_left_out(recipe)
    marks, record = job.content
    if isinstance(writer, BandWriter):
        writer.join(path, read_pieces(gather(job, len(job.ranges), work_dir)), marks, record)
    else:
        writer.write(path, marks, record)
