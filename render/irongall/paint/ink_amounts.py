"""Colors as amounts of a few see-through inks, which multiply where they overprint."""

import functools
import threading

import numpy as np

from irongall.kernels.arrays import Array, Floats
from irongall.kernels.jit import inline, kernel
from irongall.kernels.lanes import LANES, load, maximum, minimum, spread, store

_STEPS = 64  # Of absorption, in each channel of the table.
_TURNS, _SWEEPS, _SETTLED = 24, 100, 1e-3
_FUSS = 1e-4  # The squared error that is worth using a later ink, or a second.
_THRIFT = 0.006  # The cost of ink, against error. So none is added where it would barely show.
_LEAST = 0.05  # A press holds no finer dot or hole, and the table's own error is less.


class Separator:
    """Separates absorptions into at most eight inks. Its table is solved as it is needed."""

    def __init__(self, inks: Floats) -> None:
        """`inks` are (n, 3) absorptions. The earlier of two that would serve is preferred."""
        self._inks, self._lock = np.array(inks, float), threading.Lock()
        self._table = np.zeros(((_STEPS + 1) ** 3, LANES), np.float32)
        self._is_solved = np.zeros(len(self._table), bool)

    def amounts(self, absorption: Floats) -> Floats:
        """(n, 8) amounts from 0 to 1, for (n, 3) absorptions."""
        absorption = np.ascontiguousarray(absorption, np.float32)
        with self._lock:
            _solve_around(absorption, self._inks, self._table, self._is_solved)
        return _interpolate(absorption, self._table)

    def solved(self, absorption: Floats) -> Floats:
        """The same for a few colors, without the table."""
        return _solve_each(1 - np.array(absorption, float).clip(0, 1), self._inks)


@functools.lru_cache(maxsize=4)
def separator(inks: tuple[tuple[float, ...], ...]) -> Separator:
    return Separator(np.array(inks))


def in_threes(amounts: Floats, count: int) -> Floats:
    """The amounts of so many inks, with zeros up to the multiple of three that a canvas needs."""
    return np.pad(amounts[:, :count], ((0, 0), (0, -count % 3)))


@inline
def _cell(absorption: Floats, i: int) -> tuple[int, float, float, float]:
    """The table's entry below a color, and how far the color is toward the next in each channel."""
    red, green, blue = _place(absorption[i, 0]), _place(absorption[i, 1]), _place(absorption[i, 2])
    entry = (int(red) * (_STEPS + 1) + int(green)) * (_STEPS + 1) + int(blue)
    return entry, red - int(red), green - int(green), blue - int(blue)


@inline
def _place(absorption: float) -> float:
    return min(absorption * _STEPS, _STEPS - 1e-4) if absorption > 0 else 0.0


@inline
def _corner(entry: int, corner: int) -> int:
    return entry + ((corner >> 2) * (_STEPS + 1) + (corner >> 1 & 1)) * (_STEPS + 1) + (corner & 1)


@kernel
def _interpolate(absorption: Floats, table: Floats) -> Floats:
    amounts = np.empty((len(absorption), LANES), np.float32)
    for i in range(len(absorption)):
        entry, red, green, blue = _cell(absorption, i)
        total = spread(np.float32(0))
        for corner in range(8):
            weight = (red if corner & 4 else 1 - red) * (green if corner & 2 else 1 - green)
            total += (
                weight
                * (blue if corner & 1 else 1 - blue)
                * load(table, (_corner(entry, corner), 0))
            )
        total = maximum(minimum(total, 2 * (total - _LEAST)), 1 - 2 * (1 - total - _LEAST))
        store(amounts, (i, 0), minimum(maximum(total, 0), 1))
    return amounts


@kernel
def _solve_each(wanted: Floats, inks: Floats) -> Floats:
    amounts = np.zeros((len(wanted), LANES), np.float32)
    for i in range(len(wanted)):
        _solve(wanted[i], inks, amounts[i])
    return amounts


@kernel
def _solve_around(absorption: Floats, inks: Floats, table: Floats, is_solved: Array) -> None:
    side, wanted, last = _STEPS + 1, np.empty(3), -1
    for i in range(len(absorption)):
        entry = _cell(absorption, i)[0]
        for corner in range(8 if entry != last else 0):
            own = _corner(entry, corner)
            if not is_solved[own]:
                for channel, step in enumerate(
                    (own // side // side, own // side % side, own % side)
                ):
                    wanted[channel] = 1 - step / _STEPS
                _solve(wanted, inks, table[own])
                is_solved[own] = True
        last = entry


@kernel
def _solve(wanted: Floats, inks: Floats, amounts: Floats) -> None:
    """Find the amounts that let through the light that is wanted, by improving each in turn.

    It starts from the best one or two inks, so that no more are used than a color needs.
    """
    best, least = (0, 0), np.inf
    for first in range(len(inks)):
        for second in range(len(inks)):
            error = _mix_two(wanted, inks, amounts, first, second)
            error += _FUSS * (max(first, second) + (first != second))
            if error < least:
                best, least = (first, second), error
    _mix_two(wanted, inks, amounts, best[0], best[1])
    for _ in range(_SWEEPS):
        change = 0.0
        for ink in range(len(inks)):
            change += _improve(wanted, inks, amounts, ink)[0]
        if change < _SETTLED:
            break


@inline
def _mix_two(wanted: Floats, inks: Floats, amounts: Floats, first: int, second: int) -> float:
    """Use only these inks. Returns the squared error."""
    for ink in range(len(inks)):
        amounts[ink] = 0
    error = 0.0
    for turn in range(_TURNS if first != second else 1):
        error = _improve(wanted, inks, amounts, second if turn % 2 else first)[1]
    return error


@inline
def _improve(wanted: Floats, inks: Floats, amounts: Floats, ink: int) -> tuple[float, float]:
    """Give one ink its best amount. Returns how far that moved, and the squared error left."""
    power = match = excess = 0.0
    for channel in range(3):
        through = 1.0
        for other in range(len(inks)):
            through *= 1 - amounts[other] * inks[other, channel] if other != ink else 1.0
        takes, too_much = through * inks[ink, channel], through - wanted[channel]
        power, match, excess = power + takes**2, match + takes * too_much, excess + too_much**2
    cost = _THRIFT * (1 + 0.15 * ink)
    earlier, amounts[ink] = amounts[ink], min(max((match - cost) / (power + 1e-9), 0.0), 1.0)
    return abs(amounts[ink] - earlier), excess - amounts[ink] * (2 * match - amounts[ink] * power)
