"""Marks on a sheet, as a file in any of the still formats."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from irongall.core import color
from irongall.core.errors import SettingError
from irongall.core.log import logger
from irongall.core.marks import Mark
from irongall.core.page import Box
from irongall.formats import jpeg, pdf, png, profiles, svg, tiff
from irongall.formats.record import Record
from irongall.jobs.composer import Composer
from irongall.jobs.progress import Studio
from irongall.layers.crop_marks import with_crop_marks
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.plotting import pens
from irongall.paint.raster import Raster
from irongall.paint.tiles import BAND_HEIGHT
from irongall.paint.vector import as_paths
from irongall.recipe.schema import Recipe

Packed = TypeVar("Packed")

TIFF, JPEG, VECTOR = (".tif", ".tiff"), (".jpg", ".jpeg"), (".pdf", ".svg")
SUFFIXES = (".png", *TIFF, *JPEG, *VECTOR)


class Printer:
    """Writes marks on a recipe's sheet in one format. What does not suit it is refused at once."""

    def __init__(self, recipe: Recipe, suffix: str, studio: Studio) -> None:
        self._recipe, self._suffix, self._studio = recipe, suffix, studio
        poster = recipe.poster
        self.sheet = sheet = poster.sheet(recipe.sim.extent())
        self.is_plot = poster.plotter and suffix == ".svg"
        if self.is_plot and (sheet.bleed or sheet.slug):
            logger.info("A plot has no bleed or crop marks, so those are left out.")
            self.sheet = sheet = sheet._replace(bleed=0, slug=0)
        if poster.crop:
            logger.info("This is a proof of one region. For the whole, --set poster.crop=false.")
        self._press = None
        if poster.profile and suffix in TIFF:
            self._press = profiles.Press(poster.profile.path(("poster", "profile")))
        elif poster.profile:
            logger.info("Only a TIFF is separated into CMYK, so this file is in sRGB.")
        if poster.plotter and suffix != ".svg":
            logger.info("Only an SVG is made for a plotter, so this file shows the whole picture.")
        if suffix in JPEG and max(sheet.size) > jpeg.MAX_SIDE:
            problem = f"a JPEG has at most {jpeg.MAX_SIDE:,} pixels a side. Lower it, or use PNG."
            raise SettingError(("poster", "size" if poster.size else "dpi"), problem)
        self._has_alpha = recipe.style.paper.transparent and suffix not in JPEG and not self._press
        if recipe.style.paper.transparent and suffix in JPEG:
            logger.info("JPEG has no transparency, so the paper is a flat color.")
        bleed = sheet.bleed / min(sheet.trim)
        self.composer = Composer(recipe, sheet.trim, is_opaque=suffix in JPEG, bleed=bleed)

    def write(self, path: Path, marks: Sequence[Mark], record: Record) -> None:
        sheet, plate = self.sheet, self._recipe.plate
        title = " ".join(plate.title.split()) if plate else ""
        if self.is_plot:
            self._write_plot(path, marks, title, record)
        elif self._suffix in VECTOR:
            write = pdf.write_pdf if self._suffix == ".pdf" else svg.write_svg
            drawn = as_paths(self._trimmable(marks), sheet.trim, sheet.window, self._stream)
            write(path, sheet, title, record, drawn)
        else:
            raster = self.raster(marks)
            self.write_packed(path, self.packed(raster, raster.bands), record)

    def raster(self, marks: Sequence[Mark]) -> Raster:
        sheet, paper, marks = self.sheet, self._recipe.style.paper, self._trimmable(marks)
        if self._press and paper.transparent:  # No ink where there is no picture.
            marks = [paper.flat("#ffffff").sheet(sheet.window), *marks]
        return Raster(
            marks, sheet.trim, self._recipe.painter, self._studio.workers, window=sheet.window
        )

    def packed(self, raster: Raster, bands: Sequence[int]) -> Iterator[bytes]:
        """Some bands, each compressed by itself."""

        def pack(band: int) -> bytes:
            pixels = (to_rgba if self._has_alpha else to_rgb)(raster.band(band))
            if self._suffix in JPEG:
                return jpeg.encode(pixels, self.sheet.dpi)
            if self._suffix in TIFF:
                return tiff.deflate(self._press.separate(pixels) if self._press else pixels)
            return png.deflate(pixels).to_bytes()

        return self._stream(pack, bands)

    def write_packed(self, path: Path, bands: Iterator[bytes], record: Record) -> None:
        size, dpi, press, alpha = self.sheet.size, self.sheet.dpi, self._press, self._has_alpha
        if self._suffix in JPEG:
            jpeg.write_jpeg(path, size, record, bands, rows=BAND_HEIGHT)
        elif self._suffix in TIFF:
            channels: tiff.Channels = "CMYK" if press else "RGBA" if alpha else "RGB"
            profile = press.profile if press else profiles.srgb()
            tiff.write_tiff(
                path, size, dpi, record, bands, rows=BAND_HEIGHT, channels=channels, profile=profile
            )
        else:
            png.write_png(path, size, dpi, record, map(png.Deflated.from_bytes, bands), alpha=alpha)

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
        return self._studio.track(
            self._studio.workers.stream(task, bands), len(bands), "Painting", "bands"
        )
