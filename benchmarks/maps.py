"""What a guide and an obstacle add to a step, and a portrait from a large photograph."""

import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

import irongall
from benchmarks.timing import at_most, best_times, cost, note, verdict
from irongall.core.snapshot import frozen
from irongall.kernels.workers import Workers
from irongall.recipe.loading.library import bundled

CLOUD = {"count": 100_000, "clamp": 2, "permeability": 0.02, "repulsion": 0.08}  # The defaults.
PLAIN, SHAPED = CLOUD | {"guide": False}, CLOUD | {"obstacles": ["title"]}
SETTLING, STEPS = 60, 10


def stepper(sim: dict[str, object], workers: Workers) -> Callable[[], None]:
    """A job that takes some more steps of a cloud that has begun to order itself."""
    changes = {"sim": sim, "maps.title": {"text": "The Iron Sea", "aspect": 1.2, "scale": 0.8}}
    system, steps = irongall.load("portrait", overrides=changes)._recipe.sim, itertools.count()
    state = frozen(system.begin(1, workers))

    def advance(count: int = STEPS) -> None:
        nonlocal state
        for step in itertools.islice(steps, count):
            state = frozen(system.advance(state, step, workers))

    advance(SETTLING)
    return advance


def photograph(path: Path) -> None:
    """The bundled picture at 24 megapixels, with a sensor's noise."""
    large = Image.open(bundled("pictures")["ammonite"]).resize((4000, 6000))
    noise = np.random.default_rng(1).integers(0, 16, (6000, 4000, 1), np.uint8)
    Image.fromarray(np.minimum(np.array(large), 240) + noise).save(path, quality=92)


def run() -> Iterator[bool]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        cost("poster portrait --crop 600,600,64x48 -o a.png", folder)  # Compiles the kernels.
        photograph(folder / "me.jpg")
        seconds, peak = cost("poster portrait --set maps.subject.image=me.jpg -o a.png", folder)
    yield verdict("portrait at A2, CPU time", f"{seconds:.1f} s", "30 s", seconds < 30)
    yield verdict("  Its memory", f"{peak:.0f} MB", "1000 MB", peak < 1000)
    with Workers(1) as workers:
        plain, shaped = best_times(8, stepper(PLAIN, workers), stepper(SHAPED, workers))
    note("A step of 100,000 dipoles", f"{1000 * plain / STEPS:.1f} ms")
    yield at_most("  With a guide and an obstacle", shaped / plain, 1.15)
