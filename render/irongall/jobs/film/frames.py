"""A film's frames: simulating and painting overlap, a few frames apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from irongall.compose.composer import Composer
from irongall.formats.yuv import to_yuv420
from irongall.jobs.execution.context import JobContext
from irongall.jobs.film.timing import FilmTiming, RunName
from irongall.jobs.simulating import timeline_at
from irongall.kernels.arrays import Array
from irongall.paint.blending import LightSum
from irongall.paint.brushes import TileCache
from irongall.timeline.timeline import Moment, Timeline

Convert = Callable[[Array], Array]


def paint_frames(
    composer: Composer,
    timeline: Timeline,
    context: JobContext,
    convert: Convert = to_yuv420,
    on_frame: Callable[[float], object] = lambda time: None,
    frames: Sequence[int] | None = None,
) -> Iterator[Array]:
    """Paint some frames in rising order, or all of them.

    The timeline must have the film's morph, if it has one. `on_frame` is told a time of each
    frame, as the timeline passes it.
    """
    recipe, settings = composer.recipe, composer.recipe.video
    cache, size = TileCache.for_page(settings.size), settings.size
    # Frames of a map share their costly tiles, so there the threads share each frame.
    workers = context.workers if recipe.style.has_map else None
    timing, numbers = FilmTiming(recipe), range(settings.frame_count) if frames is None else frames
    runs: dict[RunName, Timeline] = {"film": timeline}
    first = next((each for frame in numbers for each in timing.samples(frame)), None)
    if first and first.run == "overrun":  # Such frames come first, if there are any.
        runs["overrun"] = timeline_at(recipe, first.time, context, morph=timing.morph)

    def samples() -> Iterator[tuple[Moment | float, float, bool]]:
        """Each moment or time of blank paper, with its weight and whether it ends a frame."""
        for frame in numbers:
            opens, wanted = timing.opens(frame), timing.samples(frame)
            for _ in timeline.approach(opens):
                pass
            on_frame(opens)
            blank = 1 - sum(each.weight for each in wanted)
            is_faded = blank > 1e-9
            if wanted and wanted[0].run == "film" and "overrun" in runs:
                del runs["overrun"]
                runs.pop("lead-in", None)
            for place, (run, time, weight) in enumerate(wanted, start=1):
                if run not in runs:
                    runs[run] = runs.get("overrun", timeline).lead_in()
                yield runs[run].moment(time), weight, place == len(wanted) and not is_faded
            if is_faded:
                yield settings.clock.instant_at(frame / float(settings.rate)), blank, True

    def paint(sample: tuple[Moment | float, float, bool]) -> tuple[Array, float, bool]:
        moment, weight, is_last = sample
        marks = composer.marks(moment) if isinstance(moment, Moment) else composer.paper(moment)
        pixels = composer.raster(marks, workers, cache).whole()
        return convert(pixels) if weight == 1 else pixels, weight, is_last

    if workers:
        return _blended(map(paint, samples()), convert)
    frame_bytes = composer.depth // 2 * size.width * size.height
    return _blended(context.workers.stream(paint, samples(), frame_bytes), convert)


def _blended(samples: Iterable[tuple[Array, float, bool]], convert: Convert) -> Iterator[Array]:
    """Sum weighted samples into frames. A sample that is a whole frame comes already converted."""
    light = None
    for pixels, weight, is_last in samples:
        if weight == 1:
            yield pixels
            continue
        light = light or LightSum(pixels)
        light.add(pixels, weight)
        if is_last:
            yield convert(light.pixels())
            light = None
