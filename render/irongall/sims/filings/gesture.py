"""A magnet taken over by a pointer.

Where it is depends only on what the pointer did earlier, so a gesture can grow while it is played.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator

from irongall.core.log import logger
from irongall.core.settings import MAX_COORDINATE
from irongall.sims.touch import Touch

MAX_SAMPLES = 20_000
_IDLE = 4.0  # Seconds before a magnet that was let go resumes its own path.
_RETURN = 1.5  # Seconds that it takes to get back.
_LAGS = tuple(step / 60 for step in range(6))  # A pointer moves in jerks, so these are averaged.

Samples = tuple[tuple[float, float, float], ...]
Handover = Literal["resume", "stay", "only"]


class Pose(NamedTuple):
    """Where a magnet is, and whether it is on the sheet."""

    x: float
    y: float
    contact: float = 1.0  # 0 when the magnet is lifted clear of the sheet


def _checked(samples: Samples) -> Samples:
    if len(samples) > MAX_SAMPLES:
        raise ValueError(f"is too long. Use at most {MAX_SAMPLES:,} points")
    if any(later[0] <= earlier[0] for earlier, later in pairwise(samples)):
        raise ValueError("is out of order. Write [[TIME, X, Y], ...], with times that rise")
    if any(abs(number) > MAX_COORDINATE for sample in samples for number in sample):
        raise ValueError("is far off the sheet. Bring it nearer")
    return samples


Gesture = Annotated[Samples, AfterValidator(_checked)]


def guided(own: Pose, gesture: Samples, handover: Handover, time: float) -> Pose:
    """The pose of a magnet that follows a gesture, and would be at `own` if left alone."""
    if handover == "only":  # It waits, lifted, where the gesture begins.
        own = Pose(*gesture[0][1:], contact=0.0)
    x, y, contact = own
    for lag in _LAGS:
        if passed := bisect_left(gesture, time - lag, key=lambda sample: sample[0]):
            since, held_x, held_y = gesture[passed - 1]
            back = min(max((time - lag - since - _IDLE) / _RETURN, 0), 1) * (handover == "resume")
            grip = (1 - back * back * (3 - 2 * back)) / len(_LAGS)
            x += grip * (held_x - own.x)
            y += grip * (held_y - own.y)
            contact += grip * (1 - own.contact)
    return Pose(x, y, contact)


def spliced(older: Samples, touches: Sequence[Touch], *, is_over: bool) -> list[list[float]]:
    """A gesture with a drag in it, which replaces only what was done during the same time."""
    start, end = touches[0].time, touches[-1].time
    before = [each for each in older if each[0] < start]
    after = [each for each in older if each[0] > end]
    overlaps = len(before) < len(older) and len(after) < len(older)
    if len(before) < len(older) and all(each[1:] == touches[0][1:] for each in touches):
        if is_over:
            logger.info("A click leaves the gesture as it is. Drag to draw over a part of it.")
        return [*map(list, older)]
    if is_over and overlaps:
        notice = "That replaces the gesture from %.1f to %.1f s. Undo brings it back."
        logger.info(notice, start, end)
    return [*map(list, [*before, *touches, *(after if is_over else ())])]


def divergence_time(first: Samples, second: Samples) -> float:
    """When two gestures first differ."""
    pairs = zip_longest(first, second, fillvalue=(math.inf,))
    return next((min(one[0], other[0]) for one, other in pairs if one != other), math.inf)
