"""A film's frames: simulating and painting overlap, a few frames apart."""

from collections.abc import Callable, Iterable, Iterator

from irongall.compose.composer import Composer
from irongall.formats.yuv import to_yuv420
from irongall.jobs.execution.context import JobContext
from irongall.jobs.film.timing import times_of
from irongall.jobs.simulating import timeline_at
from irongall.kernels.arrays import Array
from irongall.paint.blending import LightSum
from irongall.paint.brushes import TileCache
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Moment, Timeline

Convert = Callable[[Array], Array]


def first_time(recipe: Recipe, frame: int = 0) -> float:
    """The simulated time at which a frame's shutter opens."""
    plain = recipe.video.model_copy(update={"fade_in": 0, "fade_out": 0, "loop": False})
    return times_of(plain, frame).film[0][0]


def paint_frames(
    composer: Composer,
    timeline: Timeline,
    context: JobContext,
    convert: Convert = to_yuv420,
    on_frame: Callable[[float], object] = lambda time: None,
    frames: Iterable[int] | None = None,
) -> Iterator[Array]:
    """Paint some frames in rising order, or all of them.

    `on_frame` is told a time of each, as the timeline passes it.
    """
    recipe, settings = composer.recipe, composer.recipe.video
    cache, size = TileCache.for_page(settings.size), settings.size
    # Frames of a map share their costly tiles, so there the threads share each frame.
    workers = context.workers if recipe.style.has_map else None

    def samples() -> Iterator[tuple[Moment | float, float, bool]]:
        """Each moment or time of blank paper, with its weight and whether it ends a frame."""
        lead_in = None
        for frame in range(settings.frame_count) if frames is None else frames:
            times = times_of(settings, frame)
            opens = first_time(recipe, frame)
            for _ in timeline.approach(opens):
                pass
            on_frame(opens)
            if times.lead_in and not lead_in:
                lead_in = timeline_at(recipe, times.lead_in[0][0], JobContext(context.workers))
            wanted = [(timeline, *each) for each in times.film]
            wanted += [(lead_in, *each) for each in times.lead_in if lead_in]
            is_faded = times.blank > 1e-9
            for place, (source, time, weight) in enumerate(wanted, start=1):
                yield source.moment(time), weight, place == len(wanted) and not is_faded
            if is_faded:
                yield settings.time_of(frame), times.blank, True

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
