"""What every job does with a recipe's simulation: run it to a time, and record where it got."""

from irongall.compose.follower import CAMERA, Follower
from irongall.core.log import logger
from irongall.core.snapshot import state_hash
from irongall.core.version import VERSION
from irongall.formats.record import Record
from irongall.jobs.execution.checkpoints import DiskCheckpoints
from irongall.jobs.execution.context import JobContext
from irongall.recipe.loading.resolve import swept
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import layer_key
from irongall.recipe.tables.sweep import VALUES_KEY
from irongall.timeline.morph import Morph
from irongall.timeline.timeline import Plan, Timeline


def plan_of(recipe: Recipe, morph: Morph | None = None) -> Plan:
    """What a timeline must serve for a recipe to be drawn."""
    sweep, until = recipe.sweep, recipe.charted_until()
    layers = recipe.style.layers
    repeated = [name for name in layers if sweep and sweep.repeats(name)]
    rest = [name for name in layers if name not in repeated]

    runs = swept(recipe)

    def plan(run: Recipe, names: list[str], among: int = 1) -> Plan:
        observers = {layer_key(name): layers[name].for_one_of(among) for name in names}
        charts = [chart for name in names if (chart := layers[name].charts(recipe.end))]
        measures = [name for chart in charts for name in chart.measures]
        return Plan(
            run.sim,
            run.seed,
            observers,
            (),
            until if charts else None,
            charted=measures,
            morph=morph,
        )

    own, follower = plan(recipe, rest), Follower.of(recipe)
    return own._replace(
        observers={**own.observers, **({CAMERA: follower} if follower else {})},
        thresholds=recipe.plate.thresholds() if recipe.plate else (),
        overlaid=tuple(plan(run, repeated, len(runs))._replace(key=VALUES_KEY) for run in runs),
    )


def timeline_at(
    recipe: Recipe,
    time: float,
    context: JobContext,
    *,
    drawn: bool = True,
    store: DiskCheckpoints | None = None,
    morph: Morph | None = None,
) -> Timeline:
    """The recipe's timeline, run up to a time. Unless it is to be `drawn`, it keeps no past."""
    plan = plan_of(recipe, morph) if drawn else Plan(recipe.sim, recipe.seed)
    if store and store.last_step:
        notice = "Carrying on from checkpoints, which reach %.2f s."
        logger.info(notice, store.last_step / recipe.sim.steps_per_second)
    timeline = Timeline(plan, context.workers, store=store)
    for _ in context.progress.track(
        timeline.approach(time), timeline.work_to(time), "Simulating", "steps"
    ):
        pass
    return timeline


def record_at(recipe: Recipe, timeline: Timeline, time: float) -> Record:
    reached, state = timeline.state(time)
    return Record(recipe.table(), VERSION, reached, state_hash(state))
