"""What every job does with a recipe's simulation: run it to a time, and record where it got."""

from collections.abc import Mapping

from irongall.core.log import logger
from irongall.core.snapshot import state_hash
from irongall.core.version import VERSION
from irongall.formats.record import Record
from irongall.jobs.progress import Studio
from irongall.jobs.shelf import Shelf
from irongall.jobs.timeline import Plan, Timeline
from irongall.layers import follower
from irongall.layers.layer import Layer
from irongall.recipe.resolve import swept
from irongall.recipe.schema import Recipe


def follower_of(recipe: Recipe) -> follower.Follower | None:
    camera = recipe.camera
    if not camera.follow:
        return None
    return follower.Follower(array=recipe.sim.subject, member=camera.follow_only, lag=camera.lag)


def plan_of(recipe: Recipe) -> Plan:
    layers, sweep, until = recipe.style.layers, recipe.sweep, recipe.charted_until()
    watched = recipe.plate.thresholds() if recipe.plate else ()
    following = follower_of(recipe)
    camera = {follower.NAME: following} if following else {}
    if not sweep:
        return Plan(recipe.sim, recipe.seed, layers | camera, watched, until)
    repeated = {name: layer for name, layer in layers.items() if sweep.repeats(name)}
    rest = {name: layer for name, layer in layers.items() if name not in repeated}

    def charted_until(some: Mapping[str, Layer]) -> float | None:
        return until if any(layer.charts(recipe.end) for layer in some.values()) else None

    runs = (Plan(run.sim, run.seed, repeated, (), charted_until(repeated)) for run in swept(recipe))
    return Plan(recipe.sim, recipe.seed, rest | camera, watched, charted_until(rest), tuple(runs))


def timeline_at(
    recipe: Recipe, time: float, studio: Studio, *, drawn: bool = True, shelf: Shelf | None = None
) -> Timeline:
    """The recipe's timeline, run up to a time. Unless it is to be `drawn`, layers take no notes."""
    plan = plan_of(recipe) if drawn else Plan(recipe.sim, recipe.seed)
    if shelf and shelf.last_step:
        notice = "Carrying on from checkpoints, which reach %.2f s."
        logger.info(notice, shelf.last_step / recipe.sim.steps_per_second)
    timeline = Timeline(plan, studio.workers, shelf=shelf)
    for _ in studio.track(timeline.approach(time), timeline.work_to(time), "Simulating", "steps"):
        pass
    return timeline


def record_at(recipe: Recipe, timeline: Timeline, time: float) -> Record:
    reached, state = timeline.state(time)
    return Record(recipe.table(), VERSION, reached, state_hash(state))
