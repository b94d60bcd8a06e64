"""A poster as a PNG, a TIFF or a JPEG."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from irongall.compose.crop_marks import with_crop_marks
from irongall.compose.paper import paper_field
from irongall.core.errors import SettingError
from irongall.core.log import logger
from irongall.core.marks import Mark
from irongall.formats import jpeg, png, profiles, tiff
from irongall.formats.record import Record
from irongall.jobs.execution.context import JobContext
from irongall.jobs.poster.writers.base import JPEG, TIFF, BandWriter
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.tiles import BAND_HEIGHT
from irongall.recipe.tables.recipe import Recipe


class ImageWriter(BandWriter):
    """Writes the picture as pixels."""

    def __init__(self, recipe: Recipe, suffix: str, context: JobContext) -> None:
        super().__init__(recipe, suffix, context)
        poster, is_jpeg, is_clear = recipe.poster, suffix in JPEG, recipe.is_transparent
        self.cmyk = self._converter() if suffix in TIFF else None
        if is_jpeg and max(self.sheet.size) > jpeg.MAX_SIDE:
            problem = f"a JPEG has at most {jpeg.MAX_SIDE:,} pixels a side. Lower it, or use PNG."
            raise SettingError(("poster", "size" if poster.size else "dpi"), problem)
        if is_clear and is_jpeg:
            logger.info("JPEG has no transparency, so the paper is a flat color.")
        self._has_alpha = is_clear and not (is_jpeg or self.cmyk)
        self.depth = 8 if is_jpeg or self.cmyk else poster.depth
        copies = 2  # The parts, then the whole.
        self.pixel_bytes = copies * (0.3 if is_jpeg else 1.3 if self.depth == 8 else 5)
        self.composer = self._composer(is_opaque=is_jpeg, depth=self.depth)

    def packer(self, marks: Sequence[Mark]) -> Callable[[int], bytes]:
        sheet, paper = self.sheet, self.paper
        marks = with_crop_marks(marks, sheet) if sheet.slug else marks
        if self.cmyk and paper.transparent:  # No ink where there is no picture.
            marks = [paper_field(paper.flat("#ffffff"), sheet.window), *marks]
        raster = self.composer.raster(marks, self.context.workers, window=sheet.window)

        def pack(band: int) -> bytes:
            pixels = (to_rgba if self._has_alpha else to_rgb)(raster.band(band))
            if self.suffix in JPEG:
                return jpeg.encode(pixels, sheet.dpi)
            if self.suffix in TIFF:
                return tiff.deflate(self.cmyk.separate(pixels) if self.cmyk else pixels)
            return png.deflate(pixels).to_bytes()

        return pack

    def join(
        self, path: Path, bands: Iterator[bytes], marks: Sequence[Mark], record: Record
    ) -> None:
        size, dpi, cmyk, depth = self.sheet.size, self.sheet.dpi, self.cmyk, self.depth
        if self.suffix in JPEG:
            jpeg.write_jpeg(path, size, record, bands, rows=BAND_HEIGHT)
        elif self.suffix in TIFF:
            channels: tiff.Channels = "CMYK" if cmyk else "RGBA" if self._has_alpha else "RGB"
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
            png.write_png(
                path, size, dpi, record, deflated, channels=3 + self._has_alpha, depth=depth
            )
