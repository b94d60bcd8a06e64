"""One moment, as a poster or as an array."""

from pathlib import Path

from irongall.core.arrays import Bytes
from irongall.core.page import Size
from irongall.formats import png
from irongall.formats.record import Record
from irongall.jobs.composer import Composer
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.raster import Raster
from irongall.recipe.schema import Recipe


def write_poster(recipe: Recipe, path: Path, studio: Studio) -> None:
    raster, record = _prepare(recipe, recipe.poster.pixels(recipe.sim.extent()), studio)
    write_raster(raster, recipe, record, path, studio)


def write_raster(
    raster: Raster, recipe: Recipe, record: Record, path: Path, studio: Studio
) -> None:
    alpha = recipe.style.paper.transparent
    convert = to_rgba if alpha else to_rgb
    bands = studio.workers.stream(
        lambda band: png.deflate(convert(raster.band(band))), raster.bands
    )
    tracked = studio.track(bands, len(raster.bands), "Painting", "bands")
    png.write_png(path, raster.size, recipe.poster.dpi, record, tracked, alpha=alpha)


def paint_still(recipe: Recipe, size: Size, studio: Studio) -> Bytes:
    """The poster's moment as (height, width, 3) sRGB pixels, or 4 on transparent paper."""
    raster, _ = _prepare(recipe, size, studio)
    return (to_rgba if recipe.style.paper.transparent else to_rgb)(raster.whole())


def _prepare(recipe: Recipe, size: Size, studio: Studio) -> tuple[Raster, Record]:
    composer, time = Composer(recipe, size), recipe.poster.at
    timeline = timeline_at(recipe, time, studio)
    raster = Raster(composer.marks(timeline.moment(time)), size, recipe.painter, studio.workers)
    return raster, record_at(recipe, timeline, time)
