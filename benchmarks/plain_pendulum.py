"""The basin map the obvious way: compiled float64 RK4 with fastmath, one bob at a time.

It is the baseline for speed, and the tests' oracle. It shares no code with irongall.
"""

import numba
import numpy as np

compiled = numba.njit(fastmath=True, error_model="numpy")


def plain_solver(magnets, k=0.5, c=0.2, d=0.25, p=1.5, step=0.03, stops_early=True, until=80.0):
    """A function from (n, 2) releases to magnets. The table is compiled in, as constants."""
    magnets = np.array(magnets, np.float64)

    @compiled
    def slope(x, y, u, v):
        ax, ay = -k * x - c * u, -k * y - c * v
        for i in range(len(magnets)):
            dx, dy = magnets[i, 0] - x, magnets[i, 1] - y
            square = dx * dx + dy * dy + d * d
            pull = magnets[i, 2] / (square * np.sqrt(square) if p == 1.5 else square**p)
            ax, ay = ax + pull * dx, ay + pull * dy
        return u, v, ax, ay

    @compiled
    def moved(state, rate, time):
        x, y, u, v = state
        return x + time * rate[0], y + time * rate[1], u + time * rate[2], v + time * rate[3]

    @compiled
    def closest(x, y):
        index, least = 0, 1e300
        for i in range(len(magnets)):
            square = (magnets[i, 0] - x) ** 2 + (magnets[i, 1] - y) ** 2
            if square < least:
                index, least = i, square
        return index, least

    @compiled
    def solve(release):
        basin = np.empty(len(release), np.int64)
        for n in range(len(release)):
            state = (release[n, 0], release[n, 1], 0.0, 0.0)
            for _ in range(int(until / step)):
                k1 = slope(*state)
                k2 = slope(*moved(state, k1, step / 2))
                k3 = slope(*moved(state, k2, step / 2))
                k4 = slope(*moved(state, k3, step))
                state = moved(state, moved(moved(moved(k1, k2, 2.0), k3, 2.0), k4, 1.0), step / 6)
                x, y, u, v = state
                if stops_early and u * u + v * v < 0.025**2 and closest(x, y)[1] < 0.45**2:
                    break
            basin[n] = closest(state[0], state[1])[0]
        return basin

    return solve


def square_grid(side, reach=3.0):
    """(side * side, 2) pixel centers."""
    line = ((np.arange(side) + 0.5) / side * 2 - 1) * reach
    return np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
