"""Links of fixed length, by SHAKE (Ryckaert, Ciccotti and Berendsen, 1977).

Link i ends at bead i. All the tensions are solved for at once, since a tug on one link is felt
right round the ring.
"""

import math

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel

_REGULARIZATION = 1e-7  # Keeps the equations solvable when the chain is pulled dead straight.


@kernel
def strain(beads: Floats, length: float) -> float:
    """The most by which any link is too long or too short, as a share of its length."""
    worst = 0.0
    for i in range(len(beads)):
        x, y = beads[i, 0] - beads[i - 1, 0], beads[i, 1] - beads[i - 1, 1]
        worst = max(worst, abs(x * x + y * y - length * length))
    return worst / (2 * length * length)


@kernel
def tighten(before: Floats, after: Floats, length: float) -> None:
    """One Newton step toward the right lengths. Links pull along the way that they lay before."""
    count = len(after)
    link, excess, coupling = np.empty((count, 2)), np.empty(count), np.empty(count)
    for i in range(count):
        x, y = before[i, 0] - before[i - 1, 0], before[i, 1] - before[i - 1, 1]
        size = math.sqrt(x * x + y * y)
        link[i, 0], link[i, 1] = x / size, y / size
        x, y = after[i, 0] - after[i - 1, 0], after[i, 1] - after[i - 1, 1]
        excess[i] = (x * x + y * y - length * length) / (2 * length)
    for i in range(count):
        coupling[i] = -(link[i, 0] * link[i - 1, 0] + link[i, 1] * link[i - 1, 1])
    pull = _solve_ring(2 + _REGULARIZATION, coupling, excess)
    for i in range(count):
        for axis in range(2):
            after[i - 1, axis] += pull[i] * link[i, axis]
            after[i, axis] -= pull[i] * link[i, axis]


@inline
def _solve_ring(diagonal: float, coupling: Floats, wanted: Floats) -> Floats:
    """Solve a symmetric cyclic tridiagonal system, in which coupling[i] joins i to i - 1.

    With the first unknown set aside the rest are an open chain, which Thomas's algorithm solves:
    once as it stands, and once for its response to that unknown.
    """
    count = len(wanted)
    solution, response, ratio = wanted.copy(), np.zeros(count), np.zeros(count)
    solution[0], response[1], response[-1] = 0.0, coupling[1], coupling[0]
    for i in range(1, count):
        pivot = 1 / (diagonal - coupling[i] * ratio[i - 1])
        ratio[i] = coupling[i + 1] * pivot if i + 1 < count else 0.0
        solution[i] = (solution[i] - coupling[i] * solution[i - 1]) * pivot
        response[i] = (response[i] - coupling[i] * response[i - 1]) * pivot
    for i in range(count - 2, 0, -1):
        solution[i] -= ratio[i] * solution[i + 1]
        response[i] -= ratio[i] * response[i + 1]
    remainder = wanted[0] - coupling[1] * solution[1] - coupling[0] * solution[-1]
    first = remainder / (diagonal - coupling[1] * response[1] - coupling[0] * response[-1])
    for i in range(1, count):
        solution[i] -= first * response[i]
    solution[0] = first
    return solution
