"""Collisions of links with fingers. They test the area that a link sweeps, so none is too fast.

A disc is x, y and radius. Each function takes the beads and the disc before and after one move.
"""

import math

from irongall.core.page import Pair
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline


@inline
def _from_center(beads: Floats, index: int, disc: Floats) -> Pair:
    return beads[index, 0] - disc[0], beads[index, 1] - disc[1]


@inline
def _axis_crossing(start: Pair, end: Pair) -> int:
    """1 or -1 if a segment cuts the positive x axis upward or downward, and otherwise 0."""
    if (start[1] > 0) == (end[1] > 0):
        return 0
    turn = start[0] * end[1] - start[1] * end[0]
    return int(turn > 0) if end[1] > 0 else -int(turn < 0)


@inline
def _has_crossed(before: Floats, after: Floats, i: int, j: int, was: Floats, disc: Floats) -> bool:
    """Whether the outline of what a link swept, as the disc sees it, winds round the center."""
    a, b = _from_center(before, i, was), _from_center(before, j, was)
    c, d = _from_center(after, j, disc), _from_center(after, i, disc)
    return (
        _axis_crossing(a, b) + _axis_crossing(b, c) + _axis_crossing(c, d) + _axis_crossing(d, a)
        != 0
    )


@inline
def crossings(before: Floats, after: Floats, was: Floats, disc: Floats) -> int:
    """How many links passed over the disc's center."""
    count = 0
    for j in range(len(after)):
        count += _has_crossed(before, after, j - 1, j, was, disc)
    return count


@inline
def push_out(before: Floats, after: Floats, was: Floats, disc: Floats, friction: float) -> float:
    """Put each link back on the disc's edge, on the side that it came from.

    Returns the deepest overlap. The push is the normal impulse, so by Coulomb's law it can undo
    `friction` times as much slip.
    """
    deepest = 0.0
    for j in range(len(after)):
        i = j - 1
        x, y = _from_center(after, i, disc)
        link_x, link_y = after[j, 0] - after[i, 0], after[j, 1] - after[i, 1]
        squared = link_x * link_x + link_y * link_y + 1e-300
        far = min(max(-(x * link_x + y * link_y) / squared, 0.0), 1.0)
        near = 1 - far  # The two beads' shares in the point that is closest to the center.
        x, y = x + far * link_x, y + far * link_y
        has_crossed = _has_crossed(before, after, i, j, was, disc)
        if x * x + y * y >= disc[2] * disc[2] and not has_crossed:
            continue
        distance = math.sqrt(x * x + y * y) * (-1 if has_crossed else 1)
        if distance == 0:
            continue  # Dead center has no way out. The next move will show one.
        normal_x, normal_y, depth = x / distance, y / distance, disc[2] - distance

        (ix, iy), (jx, jy) = _from_center(before, i, was), _from_center(before, j, was)
        slip = (y - near * iy - far * jy) * normal_x - (x - near * ix - far * jx) * normal_y
        grip = min(max(-slip, -friction * depth), friction * depth)
        mobility = near * near + far * far
        push_x = (depth * normal_x - grip * normal_y) / mobility
        push_y = (depth * normal_y + grip * normal_x) / mobility
        after[i, 0] += near * push_x
        after[i, 1] += near * push_y
        after[j, 0] += far * push_x
        after[j, 1] += far * push_y
        deepest = max(deepest, depth)
    return deepest
