"""A film's frames: simulating and painting overlap, a few frames apart."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby

from irongall.compose.composer import Composer
from irongall.formats.yuv import to_yuv420
from irongall.jobs.execution.context import JobContext
from irongall.jobs.film.timing import FilmTiming, RunName
from irongall.jobs.simulating import timeline_at
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.blending import LightSum
from irongall.timeline.timeline import Moment, Timeline

Convert = Callable[[Array], Array]
_Sample = tuple[Moment | float, float, bool]
"""A moment or a time of blank paper, with its weight and whether it ends a frame."""
_Painted = tuple[Array, float, bool]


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
    timing, numbers = FilmTiming(recipe), range(settings.frame_count) if frames is None else frames
    runs: dict[RunName, Timeline] = {"film": timeline}
    first = next((each for frame in numbers for each in timing.samples(frame)), None)
    if first and first.run == "overrun":  # Such frames come first, if there are any.
        runs["overrun"] = timeline_at(recipe, first.time, context, morph=timing.morph)

    def samples() -> Iterator[_Sample]:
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

    def paint(workers: Workers | None, sample: _Sample) -> list[_Painted]:
        moment, weight, is_last = sample
        pages = (
            composer.pages(moment) if isinstance(moment, Moment) else [composer.blank_page(moment)]
        )
        painted = []
        for place, (own, marks, share) in enumerate(pages, start=1):
            pixels = own.raster(marks, workers, own.tile_cache).whole()
            share = weight * (share if len(pages) > 1 else 1)
            ends = is_last and place == len(pages)
            painted.append((convert(pixels) if share == 1 else pixels, share, ends))
        return painted

    mapped = {key for key, part in recipe.parts.items() if part.has_map}

    def has_map(sample: _Sample) -> bool:
        shown = sample[0].runs.keys() if isinstance(sample[0], Moment) else set()
        return recipe.style.has_map or bool(mapped & shown if recipe.shots else mapped)

    def painted() -> Iterator[list[_Painted]]:
        frame_bytes = composer.depth // 2 * settings.size.width * settings.size.height
        for is_mapped, some in groupby(samples(), has_map):
            if is_mapped:  # Its frames share their costly tiles, so the threads share each frame.
                yield from map(partial(paint, context.workers), some)
            else:
                yield from context.workers.stream(partial(paint, None), some, frame_bytes)

    return _blended(chain.from_iterable(painted()), convert)


def _blended(samples: Iterable[_Painted], convert: Convert) -> Iterator[Array]:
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
