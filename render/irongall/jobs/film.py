"""A film: simulating, painting and encoding overlap, a few frames apart."""

import functools
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from irongall.core.arrays import Array
from irongall.formats import mp4
from irongall.jobs.picture import compose, record_at, timeline_at
from irongall.jobs.progress import Studio
from irongall.jobs.timeline import Moment, Timeline
from irongall.paint.fields import field_tile
from irongall.paint.raster import Raster
from irongall.paint.tiles import band_count, tiles_of_band
from irongall.recipe.schema import Recipe


def write_film(recipe: Recipe, path: Path, studio: Studio) -> None:
    """Write an MP4, using the folder that `path` is in for its segments."""
    video = recipe.video
    timeline = timeline_at(recipe, video.start, studio)
    frames = studio.track(
        paint_frames(recipe, timeline, studio), video.frame_count, "Filming", "frames"
    )
    parts = []
    for segment in mp4.segments(video.frame_count):
        parts.append(path.with_name(f"frames-{segment.start}.mp4"))
        mp4.encode_segment(parts[-1], islice(frames, len(segment)), video.size, video.rate)
    next(frames, None)  # Ends the progress bar.
    mp4.join_segments(path, parts, record_at(recipe, timeline, video.end))


def paint_frames(recipe: Recipe, timeline: Timeline, studio: Studio) -> Iterator[Array]:
    """Every frame in order, as ARGB32."""
    video = recipe.video
    # Room for one page, so that paper which does not change is painted once.
    tiles = band_count(video.size) * len(tiles_of_band(video.size, 0))
    paint_field = functools.lru_cache(maxsize=tiles)(field_tile)

    def paint(moment: Moment) -> Array:
        marks = compose(recipe, moment, video.size)
        return Raster(marks, video.size, recipe.painter, paint_field=paint_field).whole()

    moments = (timeline.moment(video.time_of(frame)) for frame in range(video.frame_count))
    return studio.workers.stream(paint, moments)
