"""What a job would cost, from a rehearsal of a small part of it."""

import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from irongall.core.arrays import Array
from irongall.core.marks import Clipped, Field, Mark
from irongall.core.page import Box
from irongall.formats import png, video
from irongall.jobs.composer import Composer
from irongall.jobs.film import converter, encoding_of, sound_beside
from irongall.jobs.frames import paint_frames
from irongall.jobs.printer import VECTOR, Printer
from irongall.jobs.progress import Studio
from irongall.jobs.running import plan_of, record_at
from irongall.jobs.timeline import Timeline
from irongall.paint.tiles import BAND_HEIGHT
from irongall.recipe.schema import Recipe

_PATIENCE = 2.0  # Seconds to spend simulating.
_FRAMES = 8
_STRIPS = (0.15, 0.4, 0.55, 0.8)  # Places down the page.


class Estimate(NamedTuple):
    seconds: float
    memory_bytes: int
    file_bytes: int


def estimate_poster(recipe: Recipe, suffix: str, studio: Studio) -> Estimate:
    quiet = Studio(studio.workers)
    printer = Printer(recipe, suffix, quiet)
    timeline, time, simulating = _rehearse(recipe, recipe.poster.at, quiet)
    marks, record = printer.composer.marks(timeline.moment(time)), record_at(recipe, timeline, time)
    sheet = printer.sheet
    left, top, width, height = sheet.window

    def cost(strip: Box, some: Sequence[Mark]) -> tuple[float, float]:
        printer.sheet = sheet._replace(crop=strip)
        return _cost(suffix, lambda path: printer.write(path, some, record))

    cost(Box(left, top + height // 2, width, 1), marks)  # Loads the kernels.
    # A path costs the same however little of it a strip shows, so paths are written whole.
    paths, pixels = _paths_and_fields(marks) if suffix in VECTOR else ([], marks)
    rows = min(BAND_HEIGHT * studio.workers.threads, height)
    empty = cost(Box(left, top, 1, 1), pixels)
    tops = (top + int(place * (height - rows)) for place in _STRIPS)
    strips = [cost(Box(left, strip_top, width, rows), pixels) for strip_top in tops]
    fixed = cost(sheet.window, paths) if paths else empty
    seconds, size = (
        once + max(sum(each) / len(each) - base, 0) * height / rows
        for once, base, each in zip(fixed, empty, zip(*strips, strict=True), strict=True)
    )
    return Estimate(simulating + seconds, _peak_memory(), round(size))


def _paths_and_fields(marks: Sequence[Mark]) -> tuple[list[Mark], list[Mark]]:
    paths: list[Mark] = []
    fields: list[Mark] = []
    for mark in marks:
        if isinstance(mark, Clipped):
            inner_paths, inner_fields = _paths_and_fields(mark.marks)
            paths.append(Clipped(mark.box, inner_paths))
            fields.append(Clipped(mark.box, inner_fields))
        else:
            (fields if isinstance(mark, Field) else paths).append(mark)
    return paths, fields


def estimate_film(recipe: Recipe, suffix: str, studio: Studio) -> Estimate:
    quiet, settings, encoding = Studio(studio.workers), recipe.video, encoding_of(recipe, suffix)
    timeline, time, simulating = _rehearse(recipe, (settings.start + settings.end) / 2, quiet)
    simulating *= 2 * settings.start / (settings.start + settings.end)  # The rest is in the frames.
    sample = settings.model_copy(update={"start": time, "fade_in": 0, "fade_out": 0, "loop": False})
    rehearsed = recipe.model_copy(update={"video": sample})
    composer = Composer(rehearsed, settings.size, is_film=True, is_opaque=not encoding.has_alpha)
    frames = paint_frames(composer, timeline, quiet, converter(encoding))
    count = min(_FRAMES, settings.frame_count)
    first = next(frames)  # It loads the kernels, and paints what later frames use again.

    record = record_at(recipe, timeline, time)

    def film(path: Path, some: Iterable[Array], length: int) -> None:
        if not suffix:
            path.write_bytes(b"".join(png.deflate(each).data for each in some))
            return
        part = path.with_name("frames.part")
        video.encode_segment(part, some, settings.size, settings.rate, encoding)
        video.join_segments(path, [(part, length / settings.rate)], record, encoding)

    def opening(path: Path) -> None:
        sound_beside(path, recipe, encoding)
        film(path, [first], 1)

    # A segment's first frame costs far more than those that only say what has changed.
    one = _cost(suffix, opening)
    few = _cost(suffix, lambda path: film(path, chain([first], islice(frames, count - 1)), count))
    starts = 1 if suffix in (".gif", "") else len(video.segments(settings.frame_count))
    seconds, size = (
        starts * alone + max(all_ - alone, 0) / max(count - 1, 1) * (settings.frame_count - starts)
        for alone, all_ in zip(one, few, strict=True)
    )
    return Estimate(simulating + seconds, _peak_memory(), round(size))


def _rehearse(recipe: Recipe, time: float, studio: Studio) -> tuple[Timeline, float, float]:
    """Simulate for a short while. Returns the time reached, and the seconds that all would take."""
    timeline = Timeline(plan_of(recipe), studio.workers)
    steps, done = timeline.approach(time), 0
    next(steps, None)
    began = perf_counter()
    for done, step in enumerate(steps, start=1):
        if perf_counter() > began + _PATIENCE:
            whole = (perf_counter() - began) / done * timeline.work_to(time)
            return timeline, min(step / recipe.sim.steps_per_second, time), whole
    return timeline, time, perf_counter() - began


def _cost(suffix: str, write: Callable[[Path], None]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        path, began = Path(folder) / f"rehearsal{suffix}", perf_counter()
        write(path)
        return perf_counter() - began, path.stat().st_size


def _peak_memory() -> int:
    """Of this process and of the encoder; 0 where the system does not say."""
    if sys.platform == "win32":
        return 0
    import resource

    own = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    encoder = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return (own + encoder) * (1 if sys.platform == "darwin" else 1024)
