"""Earlier scenes, rebuilt from past steps, so that their tendrils can be drawn again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from irongall.core.memory import PastStep
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Array, Integers
from irongall.layers.layer import Scene

_OPACITY = 0.8
_FADE_IN = 0.08  # The share of its life in which a ghost appears, from under the living line.


def pack_step(partners: Integers, snapshot: Snapshot, others: Iterable[str]) -> Array:
    """A step as a structured array: each particle's partner, and its arrays in single precision."""
    arrays = {name: snapshot[name] for name in ("position", "moment", *others)}
    arrays["partner"] = partners
    layout = [
        (name, np.float32 if each.dtype.kind == "f" else each.dtype, each.shape[1:])
        for name, each in arrays.items()
    ]
    records = np.empty(len(partners), layout)
    for name, each in arrays.items():
        records[name] = each
    return records


def present(scene: Scene, since: float = 0.0) -> Scene:
    """The scene with only partners in its past, and their ages counted from some time ago."""
    older = (each for each in scene.past if each.age >= since)
    return replace(scene, past=[PastStep(age - since, kept["partner"]) for age, kept in older])


def scenes(scene: Scene, count: int, life: float) -> Iterator[tuple[Scene, float]]:
    """About `count` earlier scenes, oldest first, each with its opacity.

    A ghost stays where it was left.
    """
    stride = scene.past[0].age - scene.past[1].age
    every = max(round(life / count / stride + 1e-6), 1)
    for age, kept in scene.past:
        time, spent = scene.snapshot.time - age, age / life
        if 0 < spent < 1 and time > 0 and round(time / stride) % every == 0:
            arrays = {name: np.array(kept[name]) for name in kept.dtype.names}
            arrays |= {name: arrays[name].astype(np.float64) for name in ("position", "moment")}
            earlier = replace(present(scene, age), snapshot=Snapshot(time, arrays, {}))
            yield earlier, _OPACITY * min(spent / _FADE_IN, 1) * (1 - spent)
