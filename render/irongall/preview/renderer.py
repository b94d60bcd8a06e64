"""Moments painted for the page, by the same composer and painter as a poster."""

import io
from collections.abc import Generator
from itertools import pairwise
from typing import Literal

from PIL import Image

from irongall.compose.composer import Composer
from irongall.core.page import Box, Size
from irongall.formats import png
from irongall.kernels.workers import Workers
from irongall.paint.blending import LightSum
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.raster import Raster
from irongall.paint.tiles import BAND_HEIGHT
from irongall.preview.progressive import ProgressiveTiles
from irongall.preview.seam import Blend
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Moment

Page = Literal["film", "poster"]


def full_size(recipe: Recipe, page: Page) -> Size:
    return recipe.video.size if page == "film" else recipe.poster_size


class Renderer:
    """Paints at one size, and keeps what the next picture can use again."""

    def __init__(self, size: Size, workers: Workers, window: Size | None = None) -> None:
        self.size, self.progressive = size, ProgressiveTiles(window or size)
        self._workers = workers
        self._composer: Composer | None = None
        self._moment: Moment | None = None
        self._raster: Raster | None = None

    def composer(self, recipe: Recipe) -> Composer:
        if self._composer is None or self._composer.recipe is not recipe:
            self._composer, self._moment = Composer(recipe, self.size, like=self._composer), None
        return self._composer

    def sketch(self, recipe: Recipe, blend: Blend, crop: Box | None = None) -> bytes:
        """Paint a picture at once, as JPEG, or as PNG if the paper is transparent.

        Costly fields may be coarse.
        """
        rasters = (self._prepare(recipe, moment) for moment, _ in blend)
        pixels, *others = (each.crop(crop) if crop else each.whole() for each in rasters)
        if others:
            light = LightSum(pixels)
            for each, (_, weight) in zip((pixels, *others), blend, strict=True):
                light.add(each, weight)
            pixels = light.pixels()
        file = io.BytesIO()
        if recipe.is_transparent:
            Image.fromarray(to_rgba(pixels)).save(file, "PNG", compress_level=1)
        else:
            Image.fromarray(to_rgb(pixels)).save(file, "JPEG", quality=90, subsampling=0)
        return file.getvalue()

    def finish(
        self, recipe: Recipe, moment: Moment, crop: Box | None = None
    ) -> Generator[float, None, bytes]:
        """Paint a moment and return it as PNG, yielding after every few rows."""
        raster, composer = self._prepare(recipe, moment), self.composer(recipe)
        left, top, width, height = map(int, crop or (0, 0, *self.size))
        tops = [top, *range(top - top % BAND_HEIGHT + BAND_HEIGHT, top + height, BAND_HEIGHT)]
        strips = [Box(left, a, width, b - a) for a, b in pairwise([*tops, top + height])]

        def packed(strip: Box) -> png.Deflated:
            return png.deflate(composer.channels(raster.crop(strip)))

        bands: list[png.Deflated] = []
        for first in range(0, len(strips), self._workers.threads):
            yield 0.0
            bands += self._workers.stream(packed, strips[first : first + self._workers.threads])
        file = io.BytesIO()
        png.write_image(file, Size(width, height), bands, {}, channels=3 + composer.has_alpha)
        return file.getvalue()

    def _prepare(self, recipe: Recipe, moment: Moment) -> Raster:
        composer, cache = self.composer(recipe), self.progressive.for_next_picture()
        if self._raster is None or moment is not self._moment:
            marks = composer.marks(moment)
            self._raster = composer.raster(marks, self._workers, cache)
            self._moment = moment
        return self._raster
