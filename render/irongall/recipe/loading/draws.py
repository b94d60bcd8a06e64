"""The forms that leave a value to the seed: { choice = [...] } and { random = [LOW, HIGH] }.

A draw's purpose, which is its key, names its random stream. So no other line can change it.
"""

import math
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from irongall.core.animation import between
from irongall.core.errors import Key, SettingError, suggest
from irongall.kernels import chance, exact

CHOICE_KEYS, RANGE_KEYS = ("choice", "weights"), ("random", "spread", "mean", "deviation")
SPREADS = ("even", "log", "normal")
FORMS = "write { random = [LOW, HIGH] } or { choice = [A, B, C] }."

_MOST_WEIGHT = 1e12
_NORMAL_TRIES = 64


def is_draw(value: Any) -> bool:
    return isinstance(value, dict) and ("choice" in value or "random" in value)


def is_choice(value: Any) -> bool:
    return isinstance(value, dict) and "choice" in value


def listed_in(draw: dict[str, Any], key: Key) -> list[Any]:
    """A choice's options, or a range's ends. Raises SettingError if the draw is not well formed."""
    form, *extras = CHOICE_KEYS if is_choice(draw) else RANGE_KEYS
    listed = draw.get(form)
    if not (isinstance(listed, list) and listed) or ("choice" in draw and "random" in draw):
        raise SettingError(key, FORMS)
    for name in draw.keys() - {form, *extras}:
        raise SettingError((*key, name), f"this does not go with {form}. {suggest(name, extras)}")
    if form == "random" and len(listed) != 2:
        raise SettingError(key, "a random range has two ends: { random = [LOW, HIGH] }.")
    return listed


def is_weight(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= _MOST_WEIGHT


def chosen_index(choice: dict[str, Any], key: Key, seed: int, purpose: str) -> int:
    """Which of a choice's options the seed picks."""
    count, share = len(listed_in(choice, key)), float(chance.uniform(seed, purpose, 1)[0])
    weights = choice.get("weights", [1] * count)
    is_sound = isinstance(weights, list) and len(weights) == count and all(map(is_weight, weights))
    if not (is_sound and any(weights)):
        cure = f"Give {count} numbers, one for each option, of which none is below 0"
        raise SettingError((*key, "weights"), f"these are not weights. {cure} and one is above.")
    totals = list(accumulate(weights))
    return bisect_right(totals, share * totals[-1])


def within_range(draw: dict[str, Any], ends: list[Any], key: Key, seed: int, purpose: str) -> Any:
    """The value that the seed picks between two checked ends. Whole ends give a whole number."""
    low, high = ends
    spread = str(draw.get("spread", "even")).strip().lower()
    spread = "log" if spread == "logarithmic" else spread
    if spread not in SPREADS:
        raise SettingError(
            (*key, "spread"), f"{spread} is not a spread. {suggest(spread, SPREADS)}"
        )
    if spread == "log" and not all(isinstance(end, int | float) and end > 0 for end in ends):
        raise SettingError(key, "a log spread needs two numbers above 0. Raise them, or drop it.")
    if spread == "normal":
        shares = _normal_shares(*_bell(draw, ends, key), seed, purpose)
    elif "mean" in draw or "deviation" in draw:
        raise SettingError(key, 'a mean and a deviation need spread = "normal". Add that.')
    else:
        shares = chance.uniform(seed, purpose, 2).tolist()
    if isinstance(low, tuple):
        return tuple(map(between, low, high, shares))
    if isinstance(low, int) and spread == "even":
        return min(ends) + min(int(shares[0] * (abs(high - low) + 1)), abs(high - low))
    value = between(low, high, shares[0], geometric=spread == "log")
    if spread == "log":  # Rounding must not carry it past a key's limit.
        value = min(max(value, min(ends)), max(ends))
    return round(value) if isinstance(low, int) else value


def _bell(draw: dict[str, Any], ends: list[Any], key: Key) -> tuple[float, float]:
    """A normal spread's mean and deviation, as shares of its range."""
    low, high = ends
    if "mean" not in draw and "deviation" not in draw:
        return 1 / 2, 1 / 6
    if not isinstance(low, int | float) or low == high:
        raise SettingError(
            key, "a mean or a deviation needs a range between two different numbers."
        )
    mean, deviation = draw.get("mean", (low + high) / 2), draw.get("deviation", abs(high - low) / 6)
    if type(mean) not in (int, float) or not min(ends) <= mean <= max(ends):
        raise SettingError((*key, "mean"), f"give a number from {min(ends):g} to {max(ends):g}.")
    if not is_weight(deviation) or not deviation:
        raise SettingError((*key, "deviation"), "give a number above 0.")
    return (mean - low) / (high - low), deviation / abs(high - low)


def _normal_shares(mean: float, deviation: float, seed: int, purpose: str) -> list[float]:
    """Two draws from a normal curve that is cut off at 0 and 1, by Box and Muller's method."""
    evens = chance.uniform(seed, purpose, 2 * _NORMAL_TRIES).tolist()
    tries = (
        mean + deviation * math.sqrt(-2 * exact.log(1 - size)) * exact.cos_sin(math.tau * turn)[0]
        for size, turn in zip(evens[::2], evens[1::2], strict=True)
    )
    # If nearly all miss, the curve is so broad that it is flat within the range.
    return [*(share for share in tries if 0 <= share <= 1), *evens][:2]
