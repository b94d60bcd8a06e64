"""Takes the jitter out of a network, so that its lines flow as if drawn by one sweep of a pen."""

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.easing import smoothstep
from irongall.kernels.jit import kernel
from irongall.layers.particles.tendrils.network import Links, length_of

_SMOOTHING_GAIN = 4.0  # A line is smoothed in full once it has a quarter of its strength.
_LEAN = 0.25  # Per pass. Much more and tributaries vanish into their trunks.


@kernel
def relax(links: Links, flow: Floats, point: Floats, amount: float, passes: int) -> Floats:
    """Ease (particles, 2) points toward the line through their neighbours, weighted by flow.

    A trunk so takes no notice of a hair that joins it, and a free end stays where it is.
    """
    point = point.copy()
    for _ in range(passes):
        behind, ahead = _mean_links(links, flow, point)
        for i in range(len(point)):
            back, forth = length_of(behind[i, 0], behind[i, 1]), length_of(ahead[i, 0], ahead[i, 1])
            linked = smoothstep(_SMOOTHING_GAIN * min(behind[i, 2], ahead[i, 2]))
            pull = amount / 2 * linked / (back + forth)
            for axis in range(2):
                point[i, axis] += pull * (back * ahead[i, axis] - forth * behind[i, axis])
        _lean_tributaries(links, flow, point, behind, amount)
    return point


@kernel
def _lean_tributaries(
    links: Links, flow: Floats, point: Floats, behind: Floats, amount: float
) -> None:
    """Swing each minor link toward the stream that it joins, so that they meet at a fine angle."""
    shift = np.zeros((len(point), 2))
    for link in range(len(flow)):
        i, j = np.uint32(links.source[link]), np.uint32(links.target[link])
        dx, dy = point[j, 0] - point[i, 0], point[j, 1] - point[i, 1]
        stretch = length_of(dx, dy) / length_of(behind[j, 0], behind[j, 1])
        minor = 1 - flow[link] / behind[j, 3]
        pull = amount * _LEAN * minor * links.share[link]
        shift[i, 0] += pull * (dx - stretch * behind[j, 0])
        shift[i, 1] += pull * (dy - stretch * behind[j, 1])
    point += shift


@kernel
def headings(links: Links, flow: Floats, point: Floats, moment: Floats) -> Floats:
    """(particles, 2) unit tangents: the way that the flow runs, or failing that the moment."""
    behind, ahead = _mean_links(links, flow, point)
    heading = np.empty_like(point)
    for i in range(len(point)):
        # As on a circle through the three points, the shorter link has the greater weight.
        back, forth = length_of(behind[i, 0], behind[i, 1]), length_of(ahead[i, 0], ahead[i, 1])
        slack = 0.1 * length_of(moment[i, 0], moment[i, 1])
        weight_behind = min(behind[i, 2], 1.0) * (forth + slack) / (back + slack)
        weight_ahead = min(ahead[i, 2], 1.0) * (back + slack) / (forth + slack)
        x = weight_behind * behind[i, 0] + weight_ahead * ahead[i, 0] + 0.1 * moment[i, 0]
        y = weight_behind * behind[i, 1] + weight_ahead * ahead[i, 1] + 0.1 * moment[i, 1]
        length = length_of(x, y)
        heading[i, 0], heading[i, 1] = x / length, y / length
    return heading


@kernel
def straightness(links: Links, point: Floats, heading: Floats, slope: float) -> Floats:
    """For each link, 1 if it runs with the headings at its ends, falling to 0 once past `slope`."""
    result = np.empty(len(links.share), np.float32)
    for link in range(len(result)):
        i, j = np.uint32(links.source[link]), np.uint32(links.target[link])
        dx, dy = point[j, 0] - point[i, 0], point[j, 1] - point[i, 1]
        x, y = heading[i, 0] + heading[j, 0], heading[i, 1] + heading[j, 1]
        across = abs(dx * y - dy * x) / max(dx * x + dy * y, 1e-30)
        result[link] = smoothstep(1.4 - across / slope)
    return result


@kernel
def _mean_links(links: Links, flow: Floats, point: Floats) -> tuple[Floats, Floats]:
    """The mean vector (2), summed share and summed flow of links into and out of each particle."""
    sums = np.zeros((2, len(point), 4))
    for link in range(len(flow)):
        i, j = np.uint32(links.source[link]), np.uint32(links.target[link])
        for side, particle in enumerate((j, i)):
            sums[side, particle, 0] += flow[link] * (point[j, 0] - point[i, 0])
            sums[side, particle, 1] += flow[link] * (point[j, 1] - point[i, 1])
            sums[side, particle, 2] += links.share[link]
            sums[side, particle, 3] += flow[link]
    for side in range(2):
        for row in range(len(point)):
            per_flow = 1 / (sums[side, row, 3] + 1e-30)
            sums[side, row, 0] *= per_flow
            sums[side, row, 1] *= per_flow
    return sums[0], sums[1]
