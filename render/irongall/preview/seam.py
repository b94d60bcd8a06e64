"""The seam of a loop, as the preview plays it."""

from collections.abc import Generator

from irongall.jobs.film.timing import FilmTiming, RunName, Sample
from irongall.jobs.simulating import plan_of
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Moment, Timeline

Blend = list[tuple[Moment, float]]
"""Moments, each with its share of one picture."""


class Seam:
    """Gives the moments of which a loop's last frames are made, without their motion blur."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self._timing = recipe, FilmTiming(recipe)
        self._timelines: dict[bool, Timeline] = {}  # with the morph, and without

    def samples(self, time: float) -> list[Sample]:
        """Those of the frame at a time of the playhead; or none, if it is a plain frame."""
        video = self.recipe.video
        frame = round(video.instant(time).film * float(video.rate))
        if self._timing.seam == "none" or not 0 <= frame <= video.frame_count:
            return []
        by_run: dict[RunName, list[Sample]] = {}
        for each in self._timing.samples(min(frame, video.frame_count - 1)):
            by_run.setdefault(each.run, []).append(each)
        middles = [each[len(each) // 2] for each in by_run.values()]
        total = sum(each.weight for each in middles)
        is_plain = all(each.run == "film" and not each.time.morph for each in middles)
        return [] if is_plain else [each._replace(weight=each.weight / total) for each in middles]

    def blend(self, samples: list[Sample], main: Timeline) -> Generator[float, None, Blend]:
        """Work toward some samples' moments, from the checkpoints of the playhead's timeline."""
        moments = []
        for run, time, weight in samples:
            timeline = main if run == "film" and not time.morph else self._branch(run, main)
            yield from (0.0 for _ in timeline.approach(time))
            moments.append((timeline.moment(time), weight))
        return moments

    def _branch(self, run: RunName, main: Timeline) -> Timeline:
        morphs = run != "lead-in"
        if morphs not in self._timelines:
            plan = plan_of(self.recipe, self._timing.morph if morphs else None)
            self._timelines[morphs] = main.branch(plan)
        return self._timelines[morphs]
