"""Links weighed over recent steps, and what flows along them."""

import math
from typing import NamedTuple

import numpy as np

from irongall.core.arrays import Floats, Integers
from irongall.core.jit import inline, kernel

_FULL_VOTE = 0.6  # A particle linked for this share of the window is drawn at full strength.
_FAINTEST = 2e-3  # A link with less of its particle's flow would be too fine to see.


class Links(NamedTuple):
    """Sorted by source. The shares of one source add up to at most 1."""

    source: Integers
    target: Integers
    share: Floats


@kernel
def weigh_links(partners: Integers, votes: Floats, position: Floats, reach: float) -> Links:
    """Count (steps, particles) past partners, each step with its share of the vote.

    A particle's flow is divided by the cube of the votes. A steady partner so takes nearly all of
    it, a passing one is never seen, and a change of partner is a gradual handover.
    """
    steps, count = partners.shape
    source, target = np.empty(partners.size, np.int32), np.empty(partners.size, np.int32)
    share = np.empty(partners.size, np.float32)
    rivals, tally = np.empty(steps, np.int32), np.empty(steps)
    links = 0
    for i in range(count):
        rival_count = _count_votes(partners[:, i], votes, rivals, tally)
        total = cubes = 0.0
        for k in range(rival_count):
            # A link that is being pulled apart lets go, however steady it was.
            dx, dy = (
                position[rivals[k], 0] - position[i, 0],
                position[rivals[k], 1] - position[i, 1],
            )
            tally[k] *= smoothstep(3 - 2 * math.sqrt(dx * dx + dy * dy) / reach)
            total += tally[k]
            cubes += tally[k] * tally[k] * tally[k]
        for k in range(rival_count):
            portion = smoothstep(total / _FULL_VOTE) * tally[k] * tally[k] * tally[k] / cubes
            if portion > _FAINTEST:
                source[links], target[links], share[links] = i, rivals[k], portion - _FAINTEST
                links += 1
    return Links(source[:links], target[:links], share[:links])


@inline
def _count_votes(choices: Integers, votes: Floats, rivals: Integers, tally: Floats) -> int:
    rival_count = 0
    for step in range(len(choices)):
        if choices[step] >= 0:
            k = 0
            while k < rival_count and rivals[k] != choices[step]:
                k += 1
            if k == rival_count:
                rivals[k], tally[k] = choices[step], 0.0
                rival_count += 1
            tally[k] += votes[step]
    return rival_count


@inline
def smoothstep(x: float) -> float:
    x = min(max(x, 0.0), 1.0)
    return x * x * (3 - 2 * x)


@kernel
def gather(source: Integers, target: Integers, share: Floats, count: int, hops: int) -> Floats:
    """For each particle, how many links lead to it within so many hops, each counted by its share.

    The limit on hops is what gives a closed ring a finite flow.
    """
    upstream, following = np.zeros(count, np.float32), np.empty(count, np.float32)
    for _ in range(hops):
        following[:] = 0
        for link in range(len(share)):
            flow = share[link] * (upstream[np.uint32(source[link])] + np.float32(1))
            following[np.uint32(target[link])] += flow
        upstream, following = following, upstream
    return upstream


@kernel
def relax(links: Links, flow: Floats, point: Floats, amount: float, passes: int) -> Floats:
    """Ease (particles, 2) points toward the line through their neighbours, weighted by flow.

    A trunk so takes no notice of a hair that joins it, and a free end stays where it is.
    """
    point = point.copy()
    for _ in range(passes):
        behind, ahead = _mean_links(links, flow, point)
        for i in range(len(point)):
            pull = amount / 3 * min(behind[i, 2], ahead[i, 2], 1.0)
            for axis in range(2):
                point[i, axis] += pull * (ahead[i, axis] - behind[i, axis])
    return point


@kernel
def headings(links: Links, flow: Floats, point: Floats, moment: Floats) -> Floats:
    """(particles, 2) unit tangents: the way that the flow runs, or failing that the moment."""
    behind, ahead = _mean_links(links, flow, point)
    heading = np.empty_like(point)
    for i in range(len(point)):
        back, forth = min(behind[i, 2], 1.0), min(ahead[i, 2], 1.0)
        x = back * behind[i, 0] + forth * ahead[i, 0] + 0.1 * moment[i, 0]
        y = back * behind[i, 1] + forth * ahead[i, 1] + 0.1 * moment[i, 1]
        length = math.sqrt(x * x + y * y) + 1e-30
        heading[i, 0], heading[i, 1] = x / length, y / length
    return heading


@kernel
def _mean_links(links: Links, flow: Floats, point: Floats) -> tuple[Floats, Floats]:
    """For the links into and out of each particle: their mean vector, and their summed share."""
    sums = np.zeros((2, len(point), 4))
    for link in range(len(flow)):
        i, j = np.uint32(links.source[link]), np.uint32(links.target[link])
        for side, particle in enumerate((j, i)):
            sums[side, particle, 0] += flow[link] * (point[j, 0] - point[i, 0])
            sums[side, particle, 1] += flow[link] * (point[j, 1] - point[i, 1])
            sums[side, particle, 2] += links.share[link]
            sums[side, particle, 3] += flow[link]
    for side in range(2):
        for i in range(len(point)):
            for axis in range(2):
                sums[side, i, axis] /= sums[side, i, 3] + 1e-30
    return sums[0], sums[1]
