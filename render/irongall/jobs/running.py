"""What every job does with a recipe's simulation: run it to a time, and record where it got."""

from irongall.core.snapshot import state_hash
from irongall.core.version import VERSION
from irongall.formats.record import Record
from irongall.jobs.progress import Studio
from irongall.jobs.timeline import Timeline
from irongall.recipe.schema import Recipe


def timeline_at(recipe: Recipe, time: float, studio: Studio, *, drawn: bool = True) -> Timeline:
    """The recipe's timeline, run up to a time. Unless it is to be `drawn`, layers take no notes."""
    layers = recipe.style.layers if drawn else {}
    watched = recipe.plate.thresholds() if drawn and recipe.plate else ()
    timeline = Timeline(recipe.sim, recipe.seed, studio.workers, layers, watched)
    for _ in studio.track(timeline.approach(time), timeline.steps_to(time), "Simulating", "steps"):
        pass
    return timeline


def record_at(recipe: Recipe, timeline: Timeline, time: float) -> Record:
    reached, state = timeline.state(time)
    return Record(recipe.table(), VERSION, reached, state_hash(state))
