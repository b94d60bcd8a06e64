"""The promises that every system makes, checked on any recipe: its bits, and its tone."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from irongall.core.errors import WorkError
from irongall.core.snapshot import state_hash
from irongall.jobs.execution.context import JobContext
from irongall.jobs.execution.kept import KeptTimeline
from irongall.jobs.execution.portable import PortableRecipe
from irongall.jobs.loaded import LoadedRecipe
from irongall.jobs.moments import Still
from irongall.jobs.simulating import plan_of
from irongall.kernels.workers import Workers
from irongall.recipe.loading.sources import from_arguments
from irongall.recipe.tables.recipe import Recipe
from irongall.timeline.timeline import Timeline

# Apart, so that a fault of one cannot hide or cancel a fault of the other.
PLAIN_MACHINES = {
    "no SIMD": {"NUMBA_CPU_NAME": "generic"},
    "no FMA": {
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-AVX2",
        "NPY_DISABLE_CPU_FEATURES": "X86_V3",
    },
}
_SMALL, _LARGE = 200, 1600  # Pixels a side.
_TONE = 2  # Levels of 255.


def check_contract(loaded: LoadedRecipe) -> list[str]:
    """The promises that a recipe keeps at its poster's moment. Raises WorkError at a breach."""
    recipe = loaded.recipe
    usual = _hash(recipe, threads=1)
    # For each promise: whether it holds, and the cure if it does not.
    promises: dict[str, tuple[Callable[[], bool], str]] = {
        "A second run gives the same bits": (
            lambda: _hash(recipe, threads=1) == usual,
            "Draw with plugin.uniform and the seed, and keep all that changes in the state.",
        ),
        "A run that goes back gives the same bits": (
            lambda: _hash(recipe, threads=1, by_way_of=2 * recipe.poster.at) == usual,
            "Keep all that changes in the state, and never write to an array of an earlier one.",
        ),
        "Any number of threads gives the same bits": (
            lambda: _hash(recipe, threads=3) == usual,
            "Let each task of workers.split write only its own rows, and read only the old state.",
        ),
        "A plainer CPU gives the same bits": (
            lambda: {_hash_on(each, recipe) for each in PLAIN_MACHINES.values()} == {usual},
            "Keep to + - * /, square roots, and the plugin module's cos_sin, exp, log and atan2.",
        ),
        "A picture is the same each time": (
            lambda: np.array_equal(_pixels(loaded, _SMALL), _pixels(loaded, _SMALL)),
            "Let draw depend only on the scene, and draw with plugin.uniform.",
        ),
        "A large picture has the tone of a small one": (
            lambda: _tones_agree(loaded),
            "Give sizes in page units, and do not let the marks depend on scene.tolerance.",
        ),
    }
    for promise, (holds, cure) in promises.items():
        if not holds():
            raise WorkError(f"This does not hold: {promise[0].lower()}{promise[1:]}. {cure}")
    return list(promises)


def _hash(recipe: Recipe, threads: int, by_way_of: float = 0.0) -> str:
    with Workers(threads) as workers:
        timeline = Timeline(plan_of(recipe, is_still=True, drawn=False), workers)
        if by_way_of:  # The earlier state is taken up again after later steps have been made.
            step = timeline.steps_to(recipe.poster.at / 2)
            earlier = timeline.own_state(recipe.poster.at / 2)[1]
            timeline.state(by_way_of)
            timeline.adopt(step, earlier)
        return state_hash(timeline.state(recipe.poster.at)[1])


def _hash_on(machine: dict[str, str], recipe: Recipe) -> str:
    """The same in another process, which is kept from using some of this CPU's instructions."""
    done = subprocess.run(
        [sys.executable, "-c", f"from {__name__} import _answer; _answer()"],
        input=pickle.dumps(PortableRecipe.of(recipe)),
        env=os.environ | machine | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise WorkError(f"The system could not be run in another process: {cause}")
    return done.stdout.split()[-1].decode()


def _answer() -> None:
    with tempfile.TemporaryDirectory(prefix="irongall-") as folder:
        recipe = pickle.load(sys.stdin.buffer).unpack(Path(folder))
        print(f"\n{_hash(recipe, threads=2)}")


def _tones_agree(loaded: LoadedRecipe) -> bool:
    small, large = (_pixels(loaded, side).mean(axis=(0, 1)) for side in (_SMALL, _LARGE))
    return bool(np.abs(small - large).max() < _TONE)


def _pixels(loaded: LoadedRecipe, side: int) -> np.ndarray:
    recipe = loaded.with_options(from_arguments("poster.", size=(side, side))).recipe
    with Workers() as workers:
        return Still(recipe, KeptTimeline(loaded.job_options), JobContext(workers)).pixels()
