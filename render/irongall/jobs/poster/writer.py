"""Marks on a sheet, as a file in any of the still formats."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from irongall.compose.composer import Composer
from irongall.compose.crop_marks import with_crop_marks
from irongall.compose.paper import paper_field
from irongall.core import color
from irongall.core.errors import SettingError
from irongall.core.log import logger
from irongall.core.marks import Field, Mark, Printed
from irongall.core.page import Box
from irongall.core.paths import Picture
from irongall.formats import jpeg, pdf, png, profiles, svg, tiff
from irongall.formats.record import Record
from irongall.jobs.execution.context import JobContext
from irongall.kernels.arrays import Bytes
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.plotting import pens
from irongall.paint.raster import Raster
from irongall.paint.tiles import BAND_HEIGHT
from irongall.paint.vector import as_paths
from irongall.recipe.tables.recipe import Recipe

Packed = TypeVar("Packed")

TIFF, JPEG, VECTOR = (".tif", ".tiff"), (".jpg", ".jpeg"), (".pdf", ".svg")
POSTER_SUFFIXES = (".png", *TIFF, *JPEG, *VECTOR)


class PosterWriter:
    """Writes marks on a recipe's sheet in one format. What does not suit it is refused at once."""

    def __init__(self, recipe: Recipe, suffix: str, context: JobContext) -> None:
        self._recipe, self._suffix, self._context = recipe, suffix, context
        poster = recipe.poster
        self.sheet = sheet = poster.sheet(recipe.sim.extent())
        self.is_plot = poster.plotter and suffix == ".svg"
        if self.is_plot and (sheet.bleed or sheet.slug):
            logger.info("A plot has no bleed or crop marks, so those are left out.")
            self.sheet = sheet = sheet._replace(bleed=0, slug=0)
        if poster.crop:
            logger.info("This is a proof of one region. For the whole, --set poster.crop=false.")
        self._cmyk = None
        if poster.profile and suffix in TIFF:
            self._cmyk = profiles.CmykConverter(poster.profile.path(("poster", "profile")))
        elif poster.profile:
            logger.info("Only a TIFF is separated into CMYK, so this file is in sRGB.")
        if poster.plotter and suffix != ".svg":
            logger.info("Only an SVG is made for a plotter, so this file shows the whole picture.")
        if suffix in JPEG and max(sheet.size) > jpeg.MAX_SIDE:
            problem = f"a JPEG has at most {jpeg.MAX_SIDE:,} pixels a side. Lower it, or use PNG."
            raise SettingError(("poster", "size" if poster.size else "dpi"), problem)
        self._has_alpha = recipe.style.paper.transparent and suffix not in JPEG and not self._cmyk
        if recipe.style.paper.transparent and suffix in JPEG:
            logger.info("JPEG has no transparency, so the paper is a flat color.")
        bleed = sheet.bleed / min(sheet.trim)
        self.composer = Composer(
            recipe,
            sheet.trim,
            is_opaque=suffix in JPEG,
            has_media=self._keeps_media(),
            bleed=bleed,
            depth=self._depth(),
        )

    def write(self, path: Path, marks: Sequence[Mark], record: Record) -> None:
        sheet, plate = self.sheet, self._recipe.plate
        title = " ".join(plate.title.split()) if plate else ""
        if self.is_plot:
            self._write_plot(path, marks, title, record)
        elif self._suffix in VECTOR:
            write = pdf.write_pdf if self._suffix == ".pdf" else svg.write_svg
            drawn = as_paths(self._trimmable(marks), sheet.trim, sheet.window, self._picture)
            write(path, sheet, title, record, drawn)
        else:
            raster = self.raster(marks)
            self.write_packed(path, self.packed(raster, raster.bands), record)

    def raster(self, marks: Sequence[Mark]) -> Raster:
        sheet, paper, marks = self.sheet, self._recipe.style.paper, self._trimmable(marks)
        if self._cmyk and paper.transparent:  # No ink where there is no picture.
            marks = [paper_field(paper.flat("#ffffff"), sheet.window), *marks]
        return self.composer.raster(marks, self._context.workers, window=sheet.window)

    def packed(self, raster: Raster, bands: Sequence[int]) -> Iterator[bytes]:
        """Paint some bands, and compress each by itself."""

        def pack(band: int) -> bytes:
            pixels = (to_rgba if self._has_alpha else to_rgb)(raster.band(band))
            if self._suffix in JPEG:
                return jpeg.encode(pixels, self.sheet.dpi)
            if self._suffix in TIFF:
                return tiff.deflate(self._cmyk.separate(pixels) if self._cmyk else pixels)
            return png.deflate(pixels).to_bytes()

        return self._stream(pack, bands)

    def write_packed(self, path: Path, bands: Iterator[bytes], record: Record) -> None:
        """Join the bands that `packed` gave into a file."""
        size, dpi, cmyk, alpha = self.sheet.size, self.sheet.dpi, self._cmyk, self._has_alpha
        depth = self.composer.depth
        if self._suffix in JPEG:
            jpeg.write_jpeg(path, size, record, bands, rows=BAND_HEIGHT)
        elif self._suffix in TIFF:
            channels: tiff.Channels = "CMYK" if cmyk else "RGBA" if alpha else "RGB"
            profile = cmyk.profile if cmyk else profiles.srgb()
            tiff.write_tiff(
                path,
                size,
                dpi,
                record,
                bands,
                rows=BAND_HEIGHT,
                channels=channels,
                profile=profile,
                depth=depth,
            )
        else:
            deflated = map(png.Deflated.from_bytes, bands)
            png.write_png(path, size, dpi, record, deflated, alpha=alpha, depth=depth)

    def _keeps_media(self) -> bool:
        """Whether this file shows the recipe's media. A PDF or an SVG gets a notice either way."""
        poster, is_vector = self._recipe.poster, self._suffix in VECTOR
        if poster.paths and not is_vector:
            logger.info("Only a PDF or an SVG has paths, so --paths changes nothing here.")
        if not (is_vector and self._recipe.style.media):
            return True
        if self.is_plot or poster.paths:
            logger.info("This file has paths, so the medium is left out.")
            return False
        notice = "With its medium, the picture is an image at %g dpi. For paths, add --paths."
        logger.info(notice, poster.dpi)
        return True

    def _depth(self) -> int:
        depth = self._recipe.poster.depth
        if depth > 8 and (self._cmyk or self._suffix in (*JPEG, *VECTOR)):
            logger.info("Only a PNG or an RGB TIFF takes 16 bits a channel, so this file has 8.")
            return 8
        return depth

    def _picture(self, field: Field | Printed, window: Box) -> Picture:
        """A field or a printed sheet as an image for a PDF or an SVG, painted as it is written."""
        raster = self.composer.raster([field], window=window)
        convert = to_rgb if field.is_opaque else to_rgba

        def bands() -> Iterator[Bytes]:
            return self._stream(lambda band: convert(raster.band(band)), raster.bands)

        return Picture(window, bands, has_alpha=not field.is_opaque)

    def _trimmable(self, marks: Sequence[Mark]) -> Sequence[Mark]:
        return with_crop_marks(marks, self.sheet) if self.sheet.slug else marks

    def _write_plot(self, path: Path, marks: Sequence[Mark], title: str, record: Record) -> None:
        if pens.has_maps(marks):
            logger.warning("A pen cannot draw a map, so that is left out.")
        sheet, pen = self.sheet, self._recipe.poster.pen
        page = Box(*(side / min(sheet.trim) for side in sheet.window))
        paper = self._recipe.style.paper.as_of(self._recipe.poster.at).color
        if color.is_dark(paper):
            logger.info("These pens are for dark paper. For white, add --style ink.")
        lines = pens.plot(marks, page, paper, pen / min(sheet.millimeters))
        svg.write_plot(path, sheet, title, record, pen, lines)

    def _stream(self, task: Callable[[int], Packed], bands: Sequence[int]) -> Iterator[Packed]:
        return self._context.progress.track(
            self._context.workers.stream(task, bands), len(bands), "Painting", "bands"
        )
