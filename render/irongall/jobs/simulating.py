"""What every job does with a recipe's simulation: run it to a time, and record where it got."""

from irongall.compose.follower import CAMERA, Follower
from irongall.compose.schedule import Schedule
from irongall.core.errors import Key
from irongall.core.log import logger
from irongall.core.snapshot import state_hash
from irongall.core.version import VERSION
from irongall.formats.record import Record
from irongall.jobs.execution.checkpoints import DiskCheckpoints
from irongall.jobs.execution.context import JobContext
from irongall.recipe.loading.needed_plugins import plugins_of
from irongall.recipe.loading.resolve import swept
from irongall.recipe.tables.parts import describe_part
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import layer_key
from irongall.recipe.tables.sweep import VALUES_KEY
from irongall.timeline.morph import Morph
from irongall.timeline.plan import Plan
from irongall.timeline.timeline import Timeline


def plan_of(
    recipe: Recipe, morph: Morph | None = None, *, is_still: bool = False, drawn: bool = True
) -> Plan:
    """What a timeline must serve for a recipe. Unless it is to be `drawn`, it keeps no past.

    In a still, each figure shows a moment of its own.
    """
    own = _drawn_plan(recipe, morph) if drawn else Plan(recipe.sim, recipe.seed)
    swept_names, parts, schedule = list(own.runs), dict[Key, Plan](), Schedule(recipe)
    for key, part in recipe.parts.items():
        # A shot is a stretch of its recipe's film, even in a still.
        plan = plan_of(part, morph, is_still=is_still and not recipe.shots, drawn=drawn)
        if (run := recipe.run_of(key)) != key:
            parts[run] = parts[run].also_serving(plan, within=key)
        else:
            label = describe_part(key, recipe.entry(key).origin)
            first_time = part.video.start if recipe.shots else None
            parts[key] = plan._replace(label=label, first_time=first_time)

    def times(time: float) -> dict[Key, float]:
        shown = schedule.times(time, is_still=is_still).items() if parts else ()
        return dict.fromkeys(swept_names, time) | {key: own for key, own in shown if key in parts}

    return own._replace(runs={**own.runs, **parts}, times=times)


def _drawn_plan(recipe: Recipe, morph: Morph | None) -> Plan:
    """The plan of a recipe's own system, and of its sweep."""
    sweep, until, layers = recipe.sweep, recipe.charted_until(), recipe.style.layers
    repeated = [name for name in layers if sweep and sweep.repeats(name)]
    rest = [name for name in layers if name not in repeated]

    def plan(run: Recipe, names: list[str], among: int = 1) -> Plan:
        observers = {layer_key(name): layers[name].for_one_of(among) for name in names}
        charts = [chart for name in names if (chart := layers[name].charts(recipe.end))]
        measures = [name for chart in charts for name in chart.measures]
        return Plan(run.sim, run.seed, observers, (), until if charts else None, measures, morph)

    own, follower, runs = plan(recipe, rest), Follower.of(recipe), swept(recipe)
    return own._replace(
        observers={**own.observers, **({CAMERA: follower} if follower else {})},
        thresholds=recipe.plate.thresholds() if recipe.plate and recipe.has_system else (),
        runs={(*VALUES_KEY, n): plan(run, repeated, len(runs)) for n, run in enumerate(runs)},
    )


def timeline_at(
    recipe: Recipe,
    time: float,
    context: JobContext,
    *,
    is_still: bool = False,
    drawn: bool = True,
    store: DiskCheckpoints | None = None,
    morph: Morph | None = None,
) -> Timeline:
    """The recipe's timeline, run up to a time. See `plan_of`."""
    plan = plan_of(recipe, morph, is_still=is_still, drawn=drawn)
    if store and store.last_step:
        notice = "Carrying on from checkpoints, which reach %.2f s."
        logger.info(notice, store.last_step / recipe.sim.steps_per_second)
    timeline = Timeline(plan, context.workers, store=store)
    approach(timeline, time, context)
    return timeline


def approach(timeline: Timeline, time: float, context: JobContext) -> None:
    """Run a timeline up to a time, showing its progress."""
    steps = timeline.approach(time)
    for _ in context.progress.track(steps, timeline.work_to(time), "Simulating", "steps"):
        pass


def record_at(recipe: Recipe, timeline: Timeline, time: float) -> Record:
    reached, state = timeline.state(time)
    plugins = [each.record() for each in plugins_of(recipe)]
    return Record(recipe.table(), VERSION, reached, state_hash(state), plugins=plugins)
