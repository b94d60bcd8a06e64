"""The default basin map, 512 px square at one sample a pixel, against a plain compiled RK4."""

from collections.abc import Iterator

import irongall
from benchmarks.plain_pendulum import plain_solver, square_grid
from benchmarks.timing import at_least, note, race
from irongall.compose.composer import Composer
from irongall.core.page import Size
from irongall.kernels.workers import Workers
from irongall.paint.raster import Raster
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
