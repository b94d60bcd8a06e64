"""A film: simulating, painting and encoding overlap, a few frames apart."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from irongall.core.arrays import Array
from irongall.core.errors import SettingError
from irongall.formats import gif, png, video
from irongall.formats.record import Record
from irongall.formats.yuv import to_yuv420
from irongall.jobs.cautions import warn_of_a_full_disk
from irongall.jobs.composer import Composer
from irongall.jobs.progress import Studio
from irongall.jobs.running import record_at, timeline_at
from irongall.jobs.shots import shot_of
from irongall.jobs.timeline import Moment, Timeline
from irongall.paint.exposure import Exposure
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.paint.raster import Raster, Reuse
from irongall.recipe.schema import Recipe

SUFFIXES = (".mp4", ".mov", ".webm", ".gif", "")  # The last is a folder of frames.

Convert = Callable[[Array], Array]


def encoding_of(recipe: Recipe, suffix: str) -> video.Encoding:
    """Raises SettingError if the format cannot hold this film."""
    settings, notice = recipe.video, logging.getLogger("irongall").info
    transparent = recipe.style.paper.transparent
    if not suffix:
        encoding = video.Encoding(
            "", "", has_alpha=transparent, needs_even_sides=False, bits_per_pixel=12
        )
    else:
        encoding = video.Encoding.of(
            suffix, settings.codec, settings.quality, transparent=transparent
        )
    name, (width, height) = suffix[1:].upper() or "A folder of frames", settings.size
    if encoding.needs_even_sides and (width % 2 or height % 2):
        even = f"{width + width % 2}x{height + height % 2}"
        problem = f"{width}x{height} has an odd side, and {name} needs even ones. Use {even}."
        raise SettingError(("video", "size"), problem)
    if suffix == ".gif" and settings.rate > gif.MAX_FPS:
        raise SettingError(
            ("video", "fps"), f"a GIF plays at most {gif.MAX_FPS} frames a second. Lower it."
        )
    if transparent and not encoding.has_alpha:
        notice(f"{name} has no transparency, so the paper is a flat color.")
    if settings.soundtrack and not encoding.audio:
        notice(f"{name} has no sound, so the soundtrack is left out.")
    return encoding


def converter(encoding: video.Encoding) -> Convert:
    return to_yuv420 if encoding.takes_yuv else to_rgba if encoding.has_alpha else to_rgb


def write_film(recipe: Recipe, path: Path, studio: Studio) -> None:
    """The folder that `path` is in takes the segments."""
    settings, encoding = recipe.video, encoding_of(recipe, path.suffix)
    composer = Composer(recipe, settings.size, is_film=True, is_opaque=not encoding.has_alpha)
    pixels = settings.frame_count * settings.size.width * settings.size.height
    copies = 2 if path.suffix else 1  # The segments, and then the whole.
    warn_of_a_full_disk(path, copies * pixels * encoding.bits_per_pixel / 8)
    sound = None
    if settings.soundtrack and encoding.audio:
        source, sound = (
            settings.soundtrack.path(("video", "soundtrack")),
            path.with_name("sound.flac"),
        )
        seconds = float(settings.frame_count / settings.rate)
        video.prepare_sound(source, sound, seconds, (settings.fade_in, settings.fade_out))
    timeline = timeline_at(recipe, first_time(recipe), studio)
    if not path.suffix:
        _write_frames(composer, timeline, path, studio, encoding)
        return
    painted = paint_frames(composer, timeline, studio, converter(encoding))
    frames = studio.track(painted, settings.frame_count, "Filming", "frames")
    parts = []
    for segment in video.segments(settings.frame_count):
        part = path.with_name(f"frames-{segment.start}.part")
        video.encode_segment(
            part, islice(frames, len(segment)), settings.size, settings.rate, encoding
        )
        parts.append((part, len(segment) / settings.rate))
    next(frames, None)  # Ends the progress bar.
    video.join_segments(path, parts, record_at(recipe, timeline, settings.end), encoding, sound)


def first_time(recipe: Recipe) -> float:
    shot = shot_of(recipe.video.model_copy(update={"fade_in": 0, "fade_out": 0, "loop": False}), 0)
    return shot.film[0][0]


def paint_frames(
    composer: Composer,
    timeline: Timeline,
    studio: Studio,
    convert: Convert = to_yuv420,
    on_frame: Callable[[float], object] = lambda time: None,
) -> Iterator[Array]:
    """Every frame in order. `on_frame` is told each one's last time, as the timeline leaves it."""
    recipe, settings = composer.recipe, composer.recipe.video
    reuse, size = Reuse.for_page(settings.size), settings.size
    # Frames of a map share their costly tiles, so there the threads share each frame.
    workers = studio.workers if "basins" in recipe.sim.samplers else None
    shots = (shot_of(settings, frame) for frame in range(settings.frame_count))

    def parts() -> Iterator[tuple[Moment | float, float, bool]]:
        """A moment, or a time of blank paper; its weight; and whether it ends a frame."""
        lead_in, reached = None, first_time(recipe)
        for frame, shot in enumerate(shots):
            if shot.lead_in and not lead_in:
                lead_in = timeline_at(recipe, shot.lead_in[0][0], Studio(studio.workers))
            wanted = [(timeline, *each) for each in shot.film]
            wanted += [(lead_in, *each) for each in shot.lead_in if lead_in]
            is_faded = shot.blank > 1e-9
            for place, (source, time, weight) in enumerate(wanted, start=1):
                moment = source.moment(time)
                reached = time if source is timeline else reached
                if place == len(wanted):
                    on_frame(reached)
                yield moment, weight, place == len(wanted) and not is_faded
            if not wanted:
                on_frame(reached)
            if is_faded:
                yield settings.time_of(frame), shot.blank, True

    def paint(part: tuple[Moment | float, float, bool]) -> tuple[Array, float, bool]:
        moment, weight, is_last = part
        marks = composer.marks(moment) if isinstance(moment, Moment) else composer.paper(moment)
        pixels = Raster(marks, size, recipe.painter, workers, reuse).whole()
        return convert(pixels) if weight == 1 else pixels, weight, is_last

    painted = (
        map(paint, parts())
        if workers
        else studio.workers.stream(paint, parts(), 4 * size.width * size.height)
    )
    return _exposed(painted, convert)


def _exposed(parts: Iterable[tuple[Array, float, bool]], convert: Convert) -> Iterator[Array]:
    """A part that is a whole frame comes already converted."""
    exposure = None
    for pixels, weight, is_last in parts:
        if weight == 1:
            yield pixels
            continue
        exposure = exposure or Exposure(pixels.shape)
        exposure.add(pixels, weight)
        if is_last:
            yield convert(exposure.developed())
            exposure = None


def _write_frames(
    composer: Composer, timeline: Timeline, folder: Path, studio: Studio, encoding: video.Encoding
) -> None:
    """Each frame records the state at its own time."""
    recipe, settings = composer.recipe, composer.recipe.video
    records: deque[Record] = deque()
    painted = paint_frames(
        composer,
        timeline,
        studio,
        converter(encoding),
        lambda t: records.append(record_at(recipe, timeline, t)),
    )
    folder.mkdir()
    digits = max(len(str(settings.frame_count - 1)), 5)
    packed = studio.track(
        studio.workers.stream(png.deflate, painted), settings.frame_count, "Filming", "frames"
    )
    for frame, band in enumerate(packed):
        path = folder / f"frame-{frame:0{digits}}.png"
        png.write_png(
            path,
            settings.size,
            recipe.poster.dpi,
            records.popleft(),
            [band],
            alpha=encoding.has_alpha,
        )
