"""A film: simulating, painting and encoding overlap, a few frames apart."""

import logging
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from irongall.core.arrays import Array
from irongall.formats import mp4
from irongall.formats.yuv import to_yuv420
from irongall.jobs.composer import Composer
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.jobs.timeline import Moment, Timeline
from irongall.paint.raster import Raster, Reuse
from irongall.recipe.schema import Recipe


def write_film(recipe: Recipe, path: Path, studio: Studio) -> None:
    """Write an MP4, using the folder that `path` is in for its segments."""
    video = recipe.video
    composer = Composer(recipe, video.size, is_film=True)
    if recipe.style.paper.transparent:
        logging.getLogger("irongall").info("MP4 has no transparency, so the paper is a flat color.")
    timeline = timeline_at(recipe, video.start, studio)
    frames = studio.track(
        paint_frames(composer, timeline, studio), video.frame_count, "Filming", "frames"
    )
    parts = []
    for segment in mp4.segments(video.frame_count):
        parts.append(path.with_name(f"frames-{segment.start}.mp4"))
        mp4.encode_segment(parts[-1], islice(frames, len(segment)), video.size, video.rate)
    next(frames, None)  # Ends the progress bar.
    mp4.join_segments(path, parts, record_at(recipe, timeline, video.end))


def paint_frames(
    composer: Composer,
    timeline: Timeline,
    studio: Studio,
    convert: Callable[[Array], Array] = to_yuv420,
) -> Iterator[Array]:
    """Every frame in order, converted from ARGB32 on the thread that painted it."""
    video, painter = composer.recipe.video, composer.recipe.painter
    reuse = Reuse.for_page(video.size)

    # Frames of a map share their costly tiles, so there the threads share each frame.
    by_bands = "basins" in composer.recipe.sim.samplers

    def paint(moment: Moment) -> Array:
        workers = studio.workers if by_bands else None
        return convert(Raster(composer.marks(moment), video.size, painter, workers, reuse).whole())

    moments = (timeline.moment(video.time_of(frame)) for frame in range(video.frame_count))
    if by_bands:
        return map(paint, moments)
    return studio.workers.stream(paint, moments, 4 * video.size.width * video.size.height)
