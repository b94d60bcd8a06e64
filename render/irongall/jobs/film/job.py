"""A film as a file, made a few frames at a time."""

import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from irongall.compose.composer import Composer
from irongall.core.errors import SettingError
from irongall.core.log import logger
from irongall.formats import audio, gif, png, video, webp
from irongall.formats.record import Record
from irongall.formats.yuv import to_yuv420
from irongall.jobs.execution.checkpoints import DiskCheckpoints
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.disk import warn_of_a_full_disk
from irongall.jobs.execution.parts import (
    Job,
    gather,
    in_ranges,
    part_name,
    read_pieces,
    write_pieces,
)
from irongall.jobs.execution.work_dir import WorkDir
from irongall.jobs.film.frames import Convert, paint_frames
from irongall.jobs.film.timing import FilmTiming
from irongall.jobs.simulating import record_at, timeline_at
from irongall.kernels.arrays import Array
from irongall.paint.pixels import to_rgb, to_rgba
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Timeline

FILM_SUFFIXES = (".mp4", ".mov", ".webm", ".gif", ".webp", "")  # The last is a folder of frames.

_FRAMES_IN_A_PART = 12
_MAX_FPS = {".gif": gif.MAX_FPS, ".webp": webp.MAX_FPS}
_LEAST_HEVC_SIDE = 32


def encoding_of(recipe: Recipe, suffix: str) -> video.Encoding:
    """How to encode a recipe's film in a format. Raises SettingError if that cannot hold it."""
    settings = recipe.video
    transparent = recipe.is_transparent
    if not suffix:
        depth = recipe.poster.depth
        encoding = video.Encoding(
            "",
            "",
            has_alpha=transparent,
            needs_even_sides=False,
            bits_per_pixel=12 if depth == 8 else 40,
            depth=depth,
        )
    else:
        keeps_alpha = transparent and (suffix != ".gif" or settings.gif_alpha)
        encoding = video.Encoding.of(
            suffix, settings.codec, settings.quality, transparent=keeps_alpha
        )
    name, (width, height) = suffix[1:].upper() or "A folder of frames", settings.size
    if encoding.needs_even_sides and (width % 2 or height % 2):
        even = f"{width + width % 2}x{height + height % 2}"
        problem = f"{width}x{height} has an odd side, and {name} needs even ones. Use {even}."
        raise SettingError(("video", "size"), problem)
    if suffix == ".mp4" and settings.codec == "hevc" and min(width, height) < _LEAST_HEVC_SIDE:
        raise SettingError(
            ("video", "size"), f"HEVC needs {_LEAST_HEVC_SIDE} pixels a side. Raise it."
        )
    if settings.rate > (most := _MAX_FPS.get(suffix, settings.rate)):
        raise SettingError(
            ("video", "fps"), f"a {name} plays at most {most} frames a second. Lower it."
        )
    if settings.loop and settings.seam == "morph" and FilmTiming(recipe).seam == "dissolve":
        cause = (
            "the film is held during the morph (lower video.morph, or move the hold)"
            if recipe.can_morph
            else "its parts do not all morph, and start together at one speed"
            if recipe.parts
            else f"this {recipe.sim.kind} system has no states in between"
        )
        logger.warning("The loop cannot morph, since %s. It dissolves instead.", cause)
    if transparent and not encoding.has_alpha:
        logger.info(f"{name} has no transparency, so the paper is a flat color.")
    if recipe.poster.depth > encoding.depth:
        logger.info(f"{name} has 8 bits a channel. For more, write a .mov or a FOLDER/ of frames.")
    if settings.soundtrack and not encoding.audio:
        logger.info(f"{name} has no sound, so the soundtrack is left out.")
    if settings.max_bitrate and encoding.codec:
        return encoding.capped(settings.max_bitrate, settings.frame_count, settings.rate)
    if settings.max_bitrate:
        logger.info(f"{name} cannot be held to a rate, so video.max_bitrate is not used.")
    return encoding


def composer_for(recipe: Recipe, encoding: video.Encoding) -> Composer:
    size, is_opaque = recipe.video.size, not encoding.has_alpha
    return Composer(recipe, size, is_film=True, is_opaque=is_opaque, depth=encoding.depth)


def converter(encoding: video.Encoding, suffix: str) -> Convert:
    """The function that turns painted pixels into what an encoder takes."""
    if suffix == ".gif" and encoding.has_alpha:
        return lambda pixels: gif.with_two_opacities(to_rgba(pixels))
    return to_yuv420 if encoding.takes_yuv else to_rgba if encoding.has_alpha else to_rgb


class FilmJob(Job):
    """Makes a film in parts, which are encoded segments or a few PNG frames each."""

    def __init__(
        self, recipe: Recipe, suffix: str, context: JobContext, store: DiskCheckpoints | None = None
    ) -> None:
        super().__init__(recipe, suffix, context)
        settings, self.encoding, self._store = recipe.video, encoding_of(recipe, suffix), store
        self._composer = composer_for(recipe, self.encoding)
        self._timing = FilmTiming(recipe)
        self._timeline: Timeline | None = None
        everything = range(settings.frame_count)
        ranges = in_ranges(everything, _FRAMES_IN_A_PART)
        self.ranges = video.segments(len(everything)) if suffix else ranges

    def make(self, parts: Sequence[int], folder: Path) -> Iterator[int]:
        settings = self.recipe.video
        numbers = [frame for part in parts for frame in self.ranges[part]]
        made: Iterator[Any] = self._paint(numbers) if self.suffix else self.stills(numbers)
        frames = self.context.progress.track(made, len(numbers), "Filming", "frames")
        for part in parts:
            path, run = folder / part_name(part), islice(frames, len(self.ranges[part]))
            if self.suffix:
                video.encode_segment(path, run, settings.size, settings.rate, self.encoding)
            else:
                write_pieces(path, run)
            yield part
        next(frames, None)  # Ends the progress bar.

    def stills(self, numbers: Sequence[int]) -> Iterator[bytes]:
        """Some frames as PNG files. Each records the state at its own time."""
        recipe, timeline = self.recipe, self.timeline(self._timing.opens(numbers[0]))
        records: deque[Record] = deque()
        painted = self._paint(
            numbers, lambda time: records.append(record_at(recipe, timeline, time))
        )
        bands = self.context.workers.stream(png.deflate, painted)
        for number, band in zip(numbers, bands, strict=True):
            record, file = records.popleft()._replace(shows=f"frame {number}"), io.BytesIO()
            about = png.chunks_about(recipe.poster.dpi, record)
            channels, depth = 3 + self.encoding.has_alpha, self.encoding.depth
            png.write_image(file, recipe.video.size, [band], about, channels=channels, depth=depth)
            yield file.getvalue()

    def painted_frames(self) -> Iterator[Array]:
        """Every frame as RGBA in levels of 255, before any encoding."""
        timeline = self.timeline(self._timing.opens(0))
        level = np.float32(255 / (2**self.encoding.depth - 1))
        return paint_frames(
            self._composer, timeline, self.context, lambda each: level * to_rgba(each)
        )

    def timeline(self, time: float) -> Timeline:
        """The job's one timeline. The first call runs it up to `time`."""
        self._timeline = self._timeline or timeline_at(
            self.recipe, time, self.context, store=self._store, morph=self._timing.morph
        )
        return self._timeline

    def _paint(
        self, numbers: Sequence[int], on_frame: Callable[[float], object] = lambda time: None
    ) -> Iterator[Array]:
        timeline = self.timeline(self._timing.opens(numbers[0]))
        return paint_frames(
            self._composer,
            timeline,
            self.context,
            converter(self.encoding, self.suffix),
            on_frame,
            numbers,
        )


def sound_beside(path: Path, recipe: Recipe, encoding: video.Encoding) -> Path | None:
    """Write the soundtrack, fitted to the film, beside `path`. Returns None if there is none."""
    settings = recipe.video
    if not settings.soundtrack or not encoding.audio:
        return None
    source, sound = settings.soundtrack.path(("video", "soundtrack")), path.with_name("sound.flac")
    seconds = float(settings.frame_count / settings.rate)
    audio.prepare_sound(
        source, sound, settings.offset, seconds, (settings.fade_in, settings.fade_out)
    )
    return sound


def write_film(recipe: Recipe, path: Path, context: JobContext, work_dir: WorkDir) -> None:
    """Make a film's parts, and join them at `path`, which lies in the work folder."""
    film = FilmJob(recipe, path.suffix, context, DiskCheckpoints(work_dir))
    settings, encoding = recipe.video, film.encoding
    pixels = settings.frame_count * settings.size.width * settings.size.height
    copies = 2  # The parts, then the whole.
    warn_of_a_full_disk(path, copies * pixels * encoding.bits_per_pixel / 8)
    sound = sound_beside(path, recipe, encoding)
    parts = list(gather(film, len(film.ranges), work_dir))
    if path.suffix:
        record = record_at(recipe, film.timeline(settings.end), settings.end)
        lengths = [len(run) / settings.rate for run in film.ranges]
        video.join_segments(path, list(zip(parts, lengths, strict=True)), record, encoding, sound)
        if settings.max_bitrate and encoding.codec:
            _warn_if_over_rate(parts, float(sum(lengths)), settings.max_bitrate)
        return
    path.mkdir()
    digits = max(len(str(settings.frame_count - 1)), 5)
    for number, content in enumerate(read_pieces(parts)):
        (path / f"frame-{number:0{digits}}.png").write_bytes(content)


def _warn_if_over_rate(parts: Sequence[Path], seconds: float, most: float) -> None:
    rate = 8e-6 * sum(part.stat().st_size for part in parts) / seconds
    if rate > most:
        notice = "The encoder could not go below %.3g Mbit/s, which is over video.max_bitrate. %s"
        logger.warning(notice, rate, "Lower the size or the frame rate.")
