"""The default basin map, 512 px square at one sample a pixel, against a plain compiled RK4."""

from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

import numpy as np

import irongall
from benchmarks.plain_pendulum import plain_solver, square_grid
from benchmarks.timing import at_least, at_most, best_times, note, race
from irongall.compose.composer import Composer
from irongall.core.page import Size
from irongall.kernels.arrays import Array
from irongall.kernels.workers import Workers
from irongall.paint.raster import Raster
from irongall.sims.pendulum import basins, table
from irongall.timeline.plan import Plan
from irongall.timeline.timeline import Timeline

SIDE = 512
BARE = {"style.layers.basin.samples": 1, "plate": False, "camera.fit": "contain"}


def run() -> Iterator[bool]:
    recipe, size = irongall.load("basins", style="basin", overrides=BARE)._recipe, Size(SIDE, SIDE)
    moment = Timeline(Plan(recipe.sim, recipe.seed), Workers(1)).moment(0)
    marks, release = Composer(recipe, size).marks(moment), square_grid(SIDE)
    plain = plain_solver(moment.snapshot["magnets"])
    found = moment.snapshot.samplers["basins"](release, precise=False).basin
    agreement = (found == plain(release)).mean()

    with Workers(1) as one, Workers(2) as two:
        peer, alone, threaded = race(
            3,
            lambda: plain(release),
            *(lambda each=each: Raster(marks, size, workers=each).whole() for each in (one, two)),
        )
    note("Plain RK4, basins only", f"{peer:.2f} s")
    note("irongall, shaded pixels", f"{alone:.2f} s; {agreement:.2%} of basins agree")
    yield at_least("Per core", peer / alone, 15, aim=30)
    yield at_least("Two threads over one", alone / threaded, 1.8)
    for name in ("low-friction", "strong-magnet"):
        yield from _film_under_revision_2(name)


def _film_under_revision_2(name: str) -> Iterator[bool]:
    """Three of its frames at half size.

    Errors are against 64 samples a pixel by revision 1 at a third of its step. At its own step,
    it would repeat revision 1's mistakes and count them as right. That figure is given too.
    """
    times, video = (0.5, 3.0, 5.5), irongall.load(name)._recipe.video
    size = video.size.width // 2, video.size.height // 2

    def frames(threads: int = 1, **overrides: int) -> Array:
        art = irongall.load(name, overrides=overrides, threads=threads, device="cpu")
        return np.array([art.frame(at=time, size=size) for time in times], float)

    fine, quick = {"style.layers.basin.samples": 64}, {"sim.revision": 2}
    with _steps_shortened(3):
        truth = frames(2, **fine)
    both, own_step = (frames(2), frames(2, **quick)), frames(2, **fine)
    first, second = (np.abs(each - truth).mean() for each in both)
    favored, other = (np.abs(each - own_step).mean() for each in both)
    slower, quicker = best_times(2, frames, lambda: frames(**quick))
    note(f"{name}: mean errors, in levels", f"{first:.3f} under revision 1, {second:.3f} under 2")
    note("Their ratio against revision 1's own step", f"{other / favored:.2f}x")
    yield at_most("The second error over the first", second / first, 1)
    yield at_least("Per core, revision 2 over 1", slower / quicker, 2, aim=4)


@contextmanager
def _steps_shortened(times: int) -> Iterator[None]:
    def forget() -> None:
        basins._prepare.cache_clear()
        basins._statistics.cache_clear()

    def longest_step(each: table.Table) -> float:
        return table.longest_step(each) / times

    forget()
    with mock.patch.multiple(basins, MAP_STEP=basins.MAP_STEP / times, longest_step=longest_step):
        yield
    forget()
