"""The recent paths of bobs, as smooth curves on the page."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irongall.core.memory import PastStep
from irongall.core.page import View
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.jit import inline, kernel
from irongall.layers.layer import Scene

_MOST_PIECES = 16


class Trajectories(NamedTuple):
    """The paths of bobs as polylines on the page, with the age and speed at each vertex."""

    starts: Integers  # as in Strokes
    point: Floats
    age: Floats  # of each vertex, in seconds
    speed: Floats  # in world units a second


def trajectories(
    past: Sequence[PastStep], present: Floats, view: View, tolerance: float
) -> Trajectories:
    """The paths through past steps and the present, each (bobs, 4): position, then velocity.

    Chords keep within `tolerance` page units of the true curve.
    """
    steps = [*(each for each in past if each.age > 0), PastStep(0.0, present)]
    if len(steps) == 1:
        steps *= 2
    ages, rows = zip(*steps, strict=True)
    history = np.array(rows, np.float64)
    starts, curve = _interpolate(history, np.array(ages), tolerance / view.scale)
    return Trajectories(starts, view.points(curve[:2].T), curve[2], curve[3])


def bobs_and_twins(snapshot: Snapshot) -> Floats:
    """The bobs and their twins in one array, which is what `path_of` needs of each past step."""
    return np.stack([snapshot["bob"], snapshot["twin"]])


def path_of(scene: Scene, bob: int, view: View, tolerance: float, *, is_twin: bool) -> Trajectories:
    """The path of one bob, or of its twin, since it was let go."""
    snapshot, row = scene.snapshot, int(is_twin)
    since = snapshot.time - snapshot["release_time"][bob]
    lived = (each for each in scene.past if each.age < since + 1e-6)
    past = [PastStep(age, kept[row, bob, None]) for age, kept in lived]
    return trajectories(past, snapshot["twin" if is_twin else "bob"][bob, None], view, tolerance)


@kernel
def _interpolate(history: Floats, ages: Floats, tolerance: float) -> tuple[Integers, Floats]:
    """Cubic Hermite curves through (steps, bobs, 4) values, as rows of x, y, age and speed."""
    steps, bobs = len(ages) - 1, history.shape[1]
    pieces, starts = np.empty((steps, bobs), np.uint8), np.ones(bobs + 1, np.int64)
    for step in range(np.uint64(steps)):
        for bob in range(np.uint64(bobs)):
            pieces[step, bob] = _pieces(history, bob, step, ages[step] - ages[step + 1], tolerance)
            starts[bob + 1] += pieces[step, bob]
    starts = starts.cumsum() - 1

    curve, vertex = np.empty((4, starts[-1])), np.uint64(0)
    for bob in range(np.uint64(bobs)):
        for step in range(steps):
            i, j = np.uint64(step), np.uint64(step + 1)
            span, count = ages[i] - ages[j], np.int64(pieces[i, bob])
            for piece in range(1 if step else 0, count + 1):
                t, squared_speed = piece / count, 0.0
                for axis in range(2):
                    start, end = history[i, bob, axis], history[j, bob, axis]
                    leaving, arriving = history[i, bob, 2 + axis], history[j, bob, 2 + axis]
                    swerve = span * t * (1 - t) * ((1 - t) * leaving - t * arriving)
                    curve[axis, vertex] = start + t * t * (3 - 2 * t) * (end - start) + swerve
                    squared_speed += (leaving + t * (arriving - leaving)) ** 2
                curve[2, vertex], curve[3, vertex] = ages[i] - t * span, math.sqrt(squared_speed)
                vertex += np.uint64(1)
    return starts, curve


@inline
def _pieces(history: Floats, bob: int, step: int, span: float, tolerance: float) -> int:
    """How many chords keep one step of a path within tolerance.

    A chord misses its arc by an eighth of the change in velocity times the time.
    """
    du = history[step + 1, bob, 2] - history[step, bob, 2]
    dv = history[step + 1, bob, 3] - history[step, bob, 3]
    gap = math.sqrt(du * du + dv * dv) * (span / 8 / tolerance)
    return int(min(math.sqrt(gap) + 1, _MOST_PIECES))
