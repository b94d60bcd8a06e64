"""What a film would cost, from a few frames of it."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from irongall.core.log import muted
from irongall.formats import png, video
from irongall.jobs.estimate import Estimate, cost_of_writing, peak_memory, trial_run
from irongall.jobs.execution.context import JobContext
from irongall.jobs.film.frames import paint_frames
from irongall.jobs.film.job import composer_for, converter, encoding_of, sound_beside
from irongall.jobs.film.timing import FilmTiming
from irongall.jobs.simulating import record_at
from irongall.kernels.arrays import Array
from irongall.recipe.tables.recipe import Recipe

_FRAMES, _SHOTS_TRIED = 8, 4


def estimate_film(recipe: Recipe, suffix: str, context: JobContext) -> Estimate:
    if recipe.is_filled_by_parts:
        return _of_its_parts(recipe, suffix, context)
    quiet, settings, encoding = (
        JobContext(context.workers),
        recipe.video,
        encoding_of(recipe, suffix),
    )
    timeline, time, simulating = trial_run(recipe, (settings.start + settings.end) / 2, quiet)
    # Only what comes before the first frame counts here. The rest is in the frames.
    if recipe.parts:
        middle = (settings.start + settings.end) / 2
        simulating *= timeline.work_to(settings.start) / (timeline.work_to(middle) or 1)
    else:
        unseen = settings.start + FilmTiming(recipe).simulated_again
        simulating *= 2 * unseen / (settings.start + settings.end or 1)
    sample = settings.model_copy(update={"start": time, "fade_in": 0, "fade_out": 0, "loop": False})
    trial = recipe.model_copy(update={"video": sample})
    composer = composer_for(trial, encoding)
    frames = paint_frames(composer, timeline, quiet, converter(encoding, suffix))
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
    one = cost_of_writing(suffix, opening)
    few = cost_of_writing(
        suffix, lambda path: film(path, chain([first], islice(frames, count - 1)), count)
    )
    starts = (
        1 if suffix in (*video.ENCODED_WHOLE, "") else len(video.segments(settings.frame_count))
    )
    seconds, size = (
        starts * alone + max(all_ - alone, 0) / max(count - 1, 1) * (settings.frame_count - starts)
        for alone, all_ in zip(one, few, strict=True)
    )
    return Estimate(simulating + seconds, peak_memory(), round(size))


def _of_its_parts(recipe: Recipe, suffix: str, context: JobContext) -> Estimate:
    """The cost of a film of shots, from a few that are spread through it, each as a film alone."""
    composer_for(recipe, encoding_of(recipe, suffix))  # Which refuses what cannot be made.
    parts, video = list(recipe.parts.values()), recipe.video
    shared = {name: getattr(video, name) for name in ("size", "fps", "quality", "codec")}
    tried = [
        part.model_copy(
            update={"video": part.video.model_copy(update=shared | {"soundtrack": None})}
        )
        for part in parts[:: -(-len(parts) // _SHOTS_TRIED)]
    ]
    with muted():
        costs = [estimate_film(part, suffix, context) for part in tried]
    times = video.duration / sum(part.video.duration for part in tried)
    seconds, size = sum(each.seconds for each in costs), sum(each.file_bytes for each in costs)
    return Estimate(times * seconds, peak_memory(), round(times * size))
