"""Carrying one arrangement of particles into another, for a loop."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from irongall.core.snapshot import Blend, State, linearly, stepwise
from irongall.kernels.arrays import Array, Floats, Integers
from irongall.kernels.jit import kernel

Morpher = Callable[[State, State, float], State]
"""Gives a system's exported arrays, a share of the way from some to others, with its own easing."""

_EASING = 0.2  # The share of a morph in which it gathers speed.
_NEIGHBOURS, _ROUNDS = 24, 4


@dataclass(frozen=True)
class ParticleMorph:
    """Each particle goes to a partner's place, and takes on all else about it."""

    partner: Integers
    blends: Mapping[str, Blend]
    shared: tuple[str, ...] = ()  # the arrays that have no row for each particle

    def __call__(self, first: State, second: State, share: float) -> State:
        def blended(name: str, blend: Blend) -> Array:
            mine, theirs = first[name], second[name]
            if mine.dtype.kind != "f":
                return mine
            theirs = theirs if name in self.shared else theirs[self.partner]
            return (linearly if blend is stepwise else blend)(mine, theirs, eased(share))

        return {name: blended(name, blend) for name, blend in self.blends.items()}


def eased(share: float) -> float:
    """A share that starts and ends at rest, and goes evenly in between, so as never to hurry."""
    nearer = min(share, 1 - share)
    done = nearer * nearer / (2 * _EASING) if nearer < _EASING else nearer - _EASING / 2
    return done / (1 - _EASING) if share < 0.5 else 1 - done / (1 - _EASING)


def nearby_partners(first: Floats, second: Floats, kinds: Integers) -> Integers:
    """For each of (n, 2) points a different one of as many others, near it and of its own kind.

    Both sets are split at their medians again and again, and then neighbours trade partners.
    """
    partner = np.empty(len(first), np.int64)
    for kind in np.unique(kinds):
        members = np.flatnonzero(kinds == kind)
        mine, theirs = (np.array(each[members], np.float64) for each in (first, second))
        order, others = _split_alike(mine, theirs)
        _trade(mine[order], theirs, others)
        partner[members[order]] = members[others]
    return partner


@kernel
def _split_alike(first: Floats, second: Floats) -> tuple[Integers, Integers]:
    """An order for each set, in which points of the same rank lie near each other."""
    orders = np.arange(len(first)), np.arange(len(first))
    waiting = [(0, len(first))]
    while waiting:
        start, stop = waiting.pop()
        if stop - start > 1:
            own = first[orders[0][start:stop]]
            axis = 0 if np.ptp(own[:, 0]) > np.ptp(own[:, 1]) else 1
            for points, order in ((first, orders[0]), (second, orders[1])):
                part = order[start:stop]
                order[start:stop] = part[np.argsort(points[:, axis][part], kind="mergesort")]
            waiting += [(start, (start + stop) // 2), ((start + stop) // 2, stop)]
    return orders


@kernel
def _trade(first: Floats, second: Floats, partner: Integers) -> None:
    """Swap the partners of points that are near in their order, if that shortens their ways."""
    for _ in range(_ROUNDS):
        for i in range(len(first)):
            for j in range(i + 1, min(i + _NEIGHBOURS, len(first))):
                mine, theirs = partner[i], partner[j]
                dx, dy = first[j, 0] - first[i, 0], first[j, 1] - first[i, 1]
                gap_x, gap_y = (
                    second[theirs, 0] - second[mine, 0],
                    second[theirs, 1] - second[mine, 1],
                )
                if dx * gap_x + dy * gap_y < 0:
                    partner[i], partner[j] = theirs, mine
