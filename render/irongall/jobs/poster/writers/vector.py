"""A poster as a PDF or an SVG: paths, and images for what is not made of any."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from irongall.compose.crop_marks import cut_at_the_bleed, registration_marks, with_crop_marks
from irongall.compose.paper import paper_field
from irongall.core.log import logger
from irongall.core.marks import Clipped, Field, Mark, Printed, Shape, Strokes
from irongall.core.page import Box
from irongall.core.paths import Drawn, Picture
from irongall.formats import svg
from irongall.formats.pdf.colors import REGISTRATION, Cmyk, Colors, Spots, Srgb
from irongall.formats.pdf.pages import write_pdf
from irongall.formats.record import Record
from irongall.jobs.execution.context import JobContext
from irongall.jobs.poster.writers.base import PosterWriter
from irongall.kernels.arrays import Bytes
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.vector import as_paths, filled_path
from irongall.recipe.tables.recipe import Recipe


class VectorWriter(PosterWriter):
    """Writes the picture as paths, in sRGB or for a press."""

    def __init__(self, recipe: Recipe, suffix: str, context: JobContext) -> None:
        super().__init__(recipe, suffix, context)
        poster, media = recipe.poster, self.leading.media
        self.cmyk = self._converter() if suffix == ".pdf" else None
        self._has_spots = suffix == ".pdf" and bool(poster.inks)
        self.composer = self._composer(has_media=not poster.paths, is_separated=self._has_spots)
        if media and self.composer.has_media:
            notice = "With its medium, the picture is an image at %g dpi. For paths, add --paths."
            logger.info(notice, poster.dpi)
        elif media:
            logger.info("This file has paths, so the medium is left out.")

    def write(self, path: Path, marks: Sequence[Mark], record: Record) -> None:
        sheet, poster = self.sheet, self.recipe.poster
        if not (self.cmyk or self._has_spots):
            drawn = self._drawn(with_crop_marks(marks, sheet) if sheet.slug else marks)
            if self.suffix == ".pdf":
                write_pdf(path, sheet, self.title, record, drawn, Srgb())
            else:
                svg.write_svg(path, sheet, self.title, record, drawn)
            return
        colors: Colors
        drawn = self._drawn([cut_at_the_bleed(marks, sheet)])
        if poster.inks:
            amounts = self.inks(marks).amounts
            colors = Spots(poster.inks, amounts, self.cmyk, knocks_out=poster.knockout)
        else:
            assert self.cmyk
            colors = Cmyk(self.cmyk)
            if poster.ink_limit and _overprints(marks):
                drawn = iter([self._flattened(marks)])
        outlines = registration_marks(sheet) if sheet.slug else ()
        targets = (
            filled_path(Shape(each, np.zeros(3)))._replace(color=REGISTRATION) for each in outlines
        )
        write_pdf(path, sheet, self.title, record, chain(drawn, targets), colors)

    def _flattened(self, marks: Sequence[Mark]) -> Picture:
        """The whole picture as an image, since inks that multiply in a PDF would pass a limit."""
        notice = "To hold its overprinted inks to the limit, the picture is an image at %g dpi."
        logger.info(notice, self.sheet.dpi)
        white = paper_field(self.paper.flat("#ffffff"), self.sheet.window)
        window = self.sheet.bled.overlap(self.sheet.window) or self.sheet.window
        return self._image([white, *marks], window, is_opaque=True)

    def _drawn(self, marks: Sequence[Mark]) -> Iterator[Drawn]:
        return as_paths(marks, self.sheet.trim, self.sheet.window, self._picture)

    def _picture(self, field: Field | Printed, window: Box) -> Picture:
        return self._image([field], window, is_opaque=field.is_opaque)

    def _image(self, marks: Sequence[Mark], window: Box, *, is_opaque: bool) -> Picture:
        """Marks as an image, which is painted as it is written."""
        raster = self.composer.raster(marks, window=window)
        convert = to_rgb if is_opaque else to_rgba

        def bands() -> Iterator[Bytes]:
            return self.stream(lambda band: convert(raster.band(band)), raster.bands)

        return Picture(window, bands, has_alpha=not is_opaque)


def _overprints(marks: Sequence[Mark]) -> bool:
    return any(
        _overprints(mark.marks)
        if isinstance(mark, Clipped)
        else isinstance(mark, Strokes) and mark.overprints
        for mark in marks
    )
