"""What a program may ask of one moment: its numbers, its pixels, its lines and its view."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from irongall.compose.composer import Composer
from irongall.compose.figures.placing import Frame
from irongall.compose.schedule import Schedule
from irongall.core.errors import InputError
from irongall.core.lines import Lines, joined
from irongall.core.marks import Clipped, Mark, Strokes
from irongall.core.page import View
from irongall.core.snapshot import Snapshot
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.kept import KeptTimeline
from irongall.jobs.simulating import approach, plan_of
from irongall.kernels.arrays import Bytes
from irongall.layers.mapped.cutting import Boundary, cut
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Moment, Timeline


class Still:
    """A recipe at its poster's moment and size, reached from the checkpoints that are kept."""

    def __init__(self, recipe: Recipe, kept: KeptTimeline, context: JobContext) -> None:
        self._recipe, self._kept, self._context = recipe, kept, context
        self._time = recipe.poster.at

    def snapshot(self) -> Snapshot:
        with self._timeline(drawn=False) as timeline:
            return timeline.snapshot(self._time)

    def pixels(self) -> Bytes:
        """(height, width, 3) sRGB pixels, or 4 on transparent paper."""
        composer = self._composer()
        return composer.picture(composer.marks(self._moment()), self._context.workers)

    def lines(self) -> dict[str, Lines]:
        """The lines that each layer draws, by its name. A figure's has its key in front."""
        composer = self._composer()
        drawn = (each for each in composer.drawn(self._moment()) if each.name)
        return {each.name: joined(list(_strokes_in(each.marks))) for each in drawn}

    def view(self) -> View:
        recipe, _ = Schedule(self._recipe).leading(self._time)
        if not recipe.has_system:
            cure = "Use strokes, or load the figure's own recipe."
            raise InputError(f"A page of figures has no one world to place. {cure}")
        return self._composer().view(self._time, self._moment() if recipe.camera.follow else None)

    def _composer(self) -> Composer:
        return Composer(self._recipe, self._recipe.poster_size)

    def _moment(self) -> Moment:
        with self._timeline(drawn=True) as timeline:
            return timeline.moment(self._time)

    @contextmanager
    def _timeline(self, *, drawn: bool) -> Iterator[Timeline]:
        plan = plan_of(self._recipe, is_still=True, drawn=drawn)
        with self._kept.serving(plan, only_borrows=not drawn) as timeline:
            approach(timeline, self._time, self._context)
            yield timeline


def _strokes_in(marks: Sequence[Mark]) -> Iterator[Strokes]:
    for mark in marks:
        if isinstance(mark, Clipped):
            inner = list(_strokes_in(mark.marks))
            yield from _strokes_in(cut(inner, Boundary(Frame(mark.box), 0.0, True), mark.box))
        elif isinstance(mark, Strokes):
            yield mark
