"""Links weighed over recent steps, and what flows along them."""

import math
from typing import NamedTuple

import numpy as np

from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.easing import smoothstep
from irongall.kernels.jit import inline, kernel
from irongall.layers.particles.tendrils.partners import Rule

_FAINTEST = 2e-3  # A link with less of its particle's flow would be too fine to see.


class Links(NamedTuple):
    """Links between particles, sorted by source. The shares of one source add up to at most 1."""

    source: Integers
    target: Integers
    share: Floats


@kernel
def weigh_links(
    partners: Integers,
    votes: Floats,
    position: Floats,
    moment: Floats,
    rule: Rule,
    full_vote: float,
) -> Links:
    """Count (steps, particles) past partners, each step with its share of the vote.

    A particle is drawn at full strength once its links have `full_vote` of the vote. Its flow is
    divided by the cube of the votes. A steady partner so takes nearly all of it, a passing one is
    never seen, and a change of partner is a gradual handover.
    """
    steps, count = partners.shape
    source, target = np.empty(partners.size, np.int32), np.empty(partners.size, np.int32)
    share = np.empty(partners.size, np.float32)
    candidates, tally = np.empty(steps, np.int32), np.empty(steps)
    links = 0
    for i in range(count):
        candidate_count = _count_votes(partners, i, votes, candidates, tally)
        total = cubes = 0.0
        for k in range(candidate_count):
            tally[k] *= _link_strength(position, moment, i, candidates[k], rule)
            total += tally[k]
            cubes += tally[k] * tally[k] * tally[k]
        for k in range(candidate_count):
            portion = smoothstep(total / full_vote) * tally[k] * tally[k] * tally[k] / cubes
            if portion > _FAINTEST:
                source[links], target[links], share[links] = i, candidates[k], portion - _FAINTEST
                links += 1
    return Links(source[:links], target[:links], share[:links])


@inline
def _link_strength(position: Floats, moment: Floats, i: int, j: int, rule: Rule) -> float:
    """A factor from 1 to 0 as a link is stretched or dragged sideways, however steady it was."""
    dx, dy = position[j, 0] - position[i, 0], position[j, 1] - position[i, 1]
    ahead = max(dx * moment[i, 0] + dy * moment[i, 1], 1e-30)
    aside = abs(dx * moment[i, 1] - dy * moment[i, 0])
    nearness = smoothstep(3 - 2 * length_of(dx, dy) / rule.reach)
    return nearness * smoothstep(1.5 - aside / ahead / rule.slope)


@inline
def _count_votes(
    partners: Integers, i: int, votes: Floats, candidates: Integers, tally: Floats
) -> int:
    candidate_count = 0
    for step in range(len(partners)):
        choice = partners[step, i]
        if choice >= 0:
            k = 0
            while k < candidate_count and candidates[k] != choice:
                k += 1
            if k == candidate_count:
                candidates[k], tally[k] = choice, 0.0
                candidate_count += 1
            tally[k] += votes[step]
    return candidate_count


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


@inline
def length_of(x: float, y: float) -> float:
    """A vector's length, which is never quite zero, so that it can be divided by."""
    return math.sqrt(x * x + y * y) + 1e-30
