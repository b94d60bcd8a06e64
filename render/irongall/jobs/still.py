"""One moment, as a poster or as an array."""

import functools
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from irongall.core.arrays import Bytes
from irongall.core.marks import Mark
from irongall.core.page import Size
from irongall.formats.record import Record
from irongall.jobs.cautions import warn_of_a_full_disk, warn_of_fine_lines
from irongall.jobs.composer import Composer
from irongall.jobs.parts import Job, gather, in_runs, part_name, read_pieces, write_pieces
from irongall.jobs.printer import JPEG, VECTOR, Printer
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.jobs.shelf import Shelf
from irongall.jobs.workshop import Workshop
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.raster import Raster
from irongall.paint.tiles import BAND_HEIGHT
from irongall.recipe.schema import Recipe

_BANDS_IN_A_PART = 2


def usual_suffix(recipe: Recipe) -> str:
    return ".svg" if recipe.poster.plotter else ".tif" if recipe.poster.profile else ".png"


class Still(Job):
    """Its parts are runs of compressed bands."""

    def __init__(
        self, recipe: Recipe, suffix: str, studio: Studio, shelf: Shelf | None = None
    ) -> None:
        super().__init__(recipe, suffix, studio)
        self.printer, self._shelf = Printer(recipe, suffix, studio), shelf
        bands = range(-(-self.printer.sheet.size.height // BAND_HEIGHT))
        self.runs = in_runs(bands, _BANDS_IN_A_PART)

    @functools.cached_property
    def subject(self) -> tuple[list[Mark], Record]:
        recipe, time = self.recipe, self.recipe.poster.at
        timeline = timeline_at(recipe, time, self.studio, shelf=self._shelf)
        marks = self.printer.composer.marks(timeline.moment(time))
        if not recipe.poster.size and not self.printer.is_plot:
            warn_of_fine_lines(marks, min(self.printer.sheet.millimeters))
        return marks, record_at(recipe, timeline, time)

    @functools.cached_property
    def _raster(self) -> Raster:
        return self.printer.raster(self.subject[0])

    def make(self, parts: Sequence[int], folder: Path) -> Iterator[int]:
        packed = self.printer.packed(
            self._raster, [band for part in parts for band in self.runs[part]]
        )
        for part in parts:
            write_pieces(folder / part_name(part), islice(packed, len(self.runs[part])))
            yield part
        next(packed, None)  # Ends the progress bar.


def write_poster(recipe: Recipe, path: Path, studio: Studio, workshop: Workshop) -> None:
    still = Still(recipe, path.suffix, studio, Shelf(workshop))
    if not still.printer.is_plot:
        width, height = still.printer.sheet.size
        copies = 1 if path.suffix in VECTOR else 2  # The parts, then the whole.
        warn_of_a_full_disk(path, copies * width * height * (0.3 if path.suffix in JPEG else 1.3))
    marks, record = still.subject
    if path.suffix in VECTOR:
        still.printer.write(path, marks, record)
    else:
        still.printer.write_packed(
            path, read_pieces(gather(still, len(still.runs), workshop)), record
        )


def paint_still(recipe: Recipe, size: Size, studio: Studio) -> Bytes:
    """The poster's moment as (height, width, 3) sRGB pixels, or 4 on transparent paper."""
    composer, time = Composer(recipe, size), recipe.poster.at
    marks = composer.marks(timeline_at(recipe, time, studio).moment(time))
    pixels = Raster(marks, size, recipe.painter, studio.workers).whole()
    return (to_rgba if recipe.style.paper.transparent else to_rgb)(pixels)
