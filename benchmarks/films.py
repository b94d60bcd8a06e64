"""Where each bundled film's time goes, in CPU milliseconds a frame on one thread."""

import statistics
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import irongall
from benchmarks.timing import cpu_seconds, note
from irongall.formats import video
from irongall.formats.yuv import to_yuv420
from irongall.jobs.film.job import composer_for, encoding_of
from irongall.jobs.film.timing import FilmTiming
from irongall.jobs.simulating import plan_of
from irongall.kernels.workers import Workers
from irongall.recipe.loading.library import bundled
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Timeline

STAGES = ("step", "layers", "paint", "encode")
FIRST_SECOND, FRAMES = 2, 12
ENOUGH = 5.0  # Seconds of painting, after which a costly film gets no more frames.


def stages_of(recipe: Recipe, folder: Path, first_second: float = FIRST_SECOND) -> dict[str, float]:
    """Seconds a frame in each stage. The first frame only fills the caches, and is not counted."""
    settings, encoding, spent = recipe.video, encoding_of(recipe, ".mp4"), Counter[str]()
    composer, timing, frames = composer_for(recipe, encoding), FilmTiming(recipe), []
    first = min(round(first_second * settings.rate), max(settings.frame_count - FRAMES - 1, 0))

    @contextmanager
    def counting(stage: str) -> Iterator[None]:
        began = time.process_time()
        yield
        spent[stage] += (time.process_time() - began) * bool(frames)

    with Workers(1) as workers:
        timeline = Timeline(plan_of(recipe), workers)
        for frame in range(first, first + FRAMES + 1):
            for sample in timing.samples(frame):
                with counting("step"):
                    moment = timeline.moment(sample.time)
                with counting("layers"):
                    pages = composer.pages(moment)
                with counting("paint"):
                    for own, marks, _ in pages:
                        pixels = to_yuv420(own.raster(marks, workers, own.tile_cache).whole())
            frames.append(pixels)
            if spent["paint"] > ENOUGH:
                break
    began, counted = cpu_seconds(), len(frames) - 1
    there_and_back = [*frames, *frames[-2:0:-1]] * 3  # So that its start counts for little.
    video.encode_segment(folder / "a", there_and_back, settings.size, settings.rate, encoding)
    encode = (cpu_seconds() - began) / len(there_and_back)
    (folder / "a").unlink()
    return {stage: spent[stage] / counted for stage in STAGES} | {"encode": encode}


def run() -> Iterator[bool]:
    ratios = []
    note("", "".join(f"{each:>8}" for each in STAGES) + "  whole over encoder")
    with TemporaryDirectory() as folder:
        for name in bundled("recipes"):
            found = stages_of(irongall.load(name)._recipe, Path(folder))
            ratios.append(sum(found.values()) / found["encode"])
            times = "".join(f"{1e3 * each:8.0f}" for each in found.values())
            note(name, f"{times}  {ratios[-1]:.1f}x")
    note("The median film, over its encoder", f"{statistics.median(ratios):.1f}x")
    yield from ()
