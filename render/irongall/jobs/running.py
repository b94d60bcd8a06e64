"""The one way from a recipe to pixels, which every film frame and every still takes."""

from irongall.core.marks import Mark
from irongall.core.page import Size, page_box
from irongall.core.version import VERSION
from irongall.formats.record import Record
from irongall.jobs.progress import Studio
from irongall.jobs.timeline import Moment, Timeline
from irongall.layers.layer import Scene
from irongall.recipe.schema import Recipe


def timeline_at(recipe: Recipe, time: float, studio: Studio, *, drawn: bool = True) -> Timeline:
    """The recipe's timeline, run up to a time. Unless it is to be `drawn`, layers take no notes."""
    timeline = Timeline(
        recipe.sim, recipe.seed, studio.workers, recipe.style.layers if drawn else {}
    )
    for _ in studio.track(timeline.approach(time), timeline.steps_to(time), "Simulating", "steps"):
        pass
    return timeline


def compose(recipe: Recipe, moment: Moment, size: Size) -> list[Mark]:
    """The marks of one moment, lowest first. Only the shape of `size` matters."""
    time = moment.snapshot.time
    style, page, extent = recipe.style.as_of(time), page_box(size), recipe.sim.extent()
    view = recipe.camera.as_of(time).view(extent, page)
    marks: list[Mark] = [style.paper.sheet(page)]
    for name, layer in style.layers.items():
        past = moment.pasts.get(name, ())
        marks += layer.draw(Scene(moment.snapshot, past, view, extent.spacing, style.ink))
    return marks


def record_at(recipe: Recipe, timeline: Timeline, time: float) -> Record:
    snapshot = timeline.snapshot(time)
    return Record(recipe.table(), VERSION, snapshot.time, str(snapshot.measures["state_hash"]))
