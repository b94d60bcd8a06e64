"""One moment, as a poster or as an array."""

from pathlib import Path

from irongall.core.arrays import Bytes
from irongall.core.page import Size
from irongall.formats import png
from irongall.formats.record import Record
from irongall.jobs.picture import compose, record_at, timeline_at
from irongall.jobs.progress import Studio
from irongall.paint.raster import Raster, to_rgb
from irongall.recipe.schema import Recipe


def write_poster(recipe: Recipe, path: Path, studio: Studio) -> None:
    raster, record = _prepare(recipe, recipe.poster.pixels(recipe.sim.extent()), studio)
    bands = studio.workers.stream(lambda band: png.deflate(to_rgb(raster.band(band))), raster.bands)
    tracked = studio.track(bands, len(raster.bands), "Painting", "bands")
    png.write_png(path, raster.size, recipe.poster.dpi, record, tracked)


def paint_still(recipe: Recipe, size: Size, studio: Studio) -> Bytes:
    """(height, width, 3) sRGB pixels of the poster's moment."""
    raster, _ = _prepare(recipe, size, studio)
    return to_rgb(raster.whole())


def _prepare(recipe: Recipe, size: Size, studio: Studio) -> tuple[Raster, Record]:
    time = recipe.poster.at
    timeline = timeline_at(recipe, time, studio)
    raster = Raster(
        compose(recipe, timeline.moment(time), size), size, recipe.painter, studio.workers
    )
    return raster, record_at(recipe, timeline, time)
