"""One moment, as a poster in any format or as an array."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from irongall.core.arrays import Bytes
from irongall.core.errors import SettingError
from irongall.core.marks import Mark
from irongall.core.page import Box, Size
from irongall.formats import jpeg, pdf, png, profiles, svg, tiff
from irongall.formats.record import Record
from irongall.jobs.cautions import warn_of_a_full_disk, warn_of_fine_lines
from irongall.jobs.composer import Composer
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.layers.crop_marks import with_crop_marks
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.plotting import pens
from irongall.paint.raster import Raster
from irongall.paint.tiles import BAND_HEIGHT
from irongall.paint.vector import as_paths
from irongall.recipe.schema import Recipe

Packed = TypeVar("Packed")

_TIFF, _JPEG = (".tif", ".tiff"), (".jpg", ".jpeg")
SUFFIXES = (".png", *_TIFF, *_JPEG, ".pdf", ".svg")
_BYTES_PER_PIXEL = 1.3  # With paper grain; in a JPEG, far less.


def usual_suffix(recipe: Recipe) -> str:
    return ".svg" if recipe.poster.plotter else ".tif" if recipe.poster.profile else ".png"


def write_poster(recipe: Recipe, path: Path, studio: Studio) -> None:
    printer = Printer(recipe, path.suffix, studio)
    if not recipe.poster.plotter:
        width, height = printer.sheet.size
        warn_of_a_full_disk(
            path, _BYTES_PER_PIXEL * width * height / (5 if path.suffix in _JPEG else 1)
        )
    time = recipe.poster.at
    timeline = timeline_at(recipe, time, studio)
    marks = printer.composer.marks(timeline.moment(time))
    record = record_at(recipe, timeline, time)
    del timeline  # Its notes on the past can be large.
    if not recipe.poster.size and not recipe.poster.plotter:
        warn_of_fine_lines(marks, min(printer.sheet.millimeters))
    printer.write(path, marks, record)


def paint_still(recipe: Recipe, size: Size, studio: Studio) -> Bytes:
    """The poster's moment as (height, width, 3) sRGB pixels, or 4 on transparent paper."""
    composer, time = Composer(recipe, size), recipe.poster.at
    marks = composer.marks(timeline_at(recipe, time, studio).moment(time))
    pixels = Raster(marks, size, recipe.painter, studio.workers).whole()
    return (to_rgba if recipe.style.paper.transparent else to_rgb)(pixels)


class Printer:
    """Writes marks on a recipe's sheet in one format. What does not suit it is refused at once."""

    def __init__(self, recipe: Recipe, suffix: str, studio: Studio) -> None:
        self._recipe, self._suffix, self._studio = recipe, suffix, studio
        poster, notice = recipe.poster, logging.getLogger("irongall").info
        self.sheet = sheet = poster.sheet(recipe.sim.extent())
        self._press = None
        if poster.profile and suffix in _TIFF:
            self._press = profiles.Press(poster.profile.path(("poster", "profile")))
        elif poster.profile:
            notice("Only a TIFF is separated into CMYK, so this file is in sRGB.")
        if poster.plotter and suffix != ".svg":
            notice("Only an SVG is made for a plotter, so this file shows the whole picture.")
        if suffix in _JPEG and max(sheet.size) > jpeg.MAX_SIDE:
            problem = f"a JPEG has at most {jpeg.MAX_SIDE:,} pixels a side. Lower it, or use PNG."
            raise SettingError(("poster", "size" if poster.size else "dpi"), problem)
        self._has_alpha = recipe.style.paper.transparent and suffix not in _JPEG and not self._press
        if recipe.style.paper.transparent and suffix in _JPEG:
            notice("JPEG has no transparency, so the paper is a flat color.")
        bleed = sheet.bleed / min(sheet.trim)
        self.composer = Composer(recipe, sheet.trim, is_opaque=suffix in _JPEG, bleed=bleed)

    def write(self, path: Path, marks: Sequence[Mark], record: Record) -> None:
        sheet, plate = self.sheet, self._recipe.plate
        title = " ".join(plate.title.split()) if plate else ""
        is_plot = self._suffix == ".svg" and self._recipe.poster.plotter
        if is_plot:
            self._write_plot(path, marks, title, record)
            return
        marks = with_crop_marks(marks, sheet) if sheet.slug else marks
        if self._suffix in (".pdf", ".svg"):
            write = pdf.write_pdf if self._suffix == ".pdf" else svg.write_svg
            write(
                path, sheet, title, record, as_paths(marks, sheet.trim, sheet.window, self._stream)
            )
        else:
            self._write_pixels(path, marks, record)

    def _write_pixels(self, path: Path, marks: Sequence[Mark], record: Record) -> None:
        sheet, press, alpha = self.sheet, self._press, self._has_alpha
        if press and self._recipe.style.paper.transparent:  # No ink where there is no picture.
            marks = [self._recipe.style.paper.flat("#ffffff").sheet(sheet.window), *marks]
        raster = Raster(
            marks, sheet.trim, self._recipe.painter, self._studio.workers, window=sheet.window
        )
        convert = to_rgba if alpha else to_rgb

        def bands(pack: Callable[[Bytes], Packed]) -> Iterator[Packed]:
            return self._stream(lambda band: pack(convert(raster.band(band))), raster.bands)

        if self._suffix in _JPEG:
            strips = bands(lambda rgb: jpeg.encode(rgb, sheet.dpi))
            jpeg.write_jpeg(path, sheet.size, record, strips, rows=BAND_HEIGHT)
        elif self._suffix in _TIFF:
            tiff.write_tiff(
                path,
                sheet.size,
                sheet.dpi,
                record,
                bands(lambda rgb: tiff.deflate(press.separate(rgb) if press else rgb)),
                rows=BAND_HEIGHT,
                channels="CMYK" if press else "RGBA" if alpha else "RGB",
                profile=press.profile if press else profiles.srgb(),
            )
        else:
            png.write_png(path, sheet.size, sheet.dpi, record, bands(png.deflate), alpha=alpha)

    def _write_plot(self, path: Path, marks: Sequence[Mark], title: str, record: Record) -> None:
        if pens.has_maps(marks):
            logging.getLogger("irongall").warning("A pen cannot draw a map, so that is left out.")
        sheet = self.sheet._replace(bleed=0, slug=0)
        page = Box(*(side / min(sheet.trim) for side in sheet.window))
        paper = self._recipe.style.paper.as_of(self._recipe.poster.at).color
        svg.write_plot(
            path,
            sheet,
            title,
            record,
            pens.plot(marks, page, paper, svg.PEN / min(sheet.millimeters)),
        )

    def _stream(self, task: Callable[[int], Packed], bands: Sequence[int]) -> Iterator[Packed]:
        return self._studio.track(
            self._studio.workers.stream(task, bands), len(bands), "Painting", "bands"
        )
