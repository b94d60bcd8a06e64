"""One parameter taken through a series of values."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator

from irongall.core import color
from irongall.core.errors import InputError, Key, SettingError
from irongall.core.settings import Point, Section, canonical, setting
from irongall.kernels import exact
from irongall.layers.inks import InkColor, Inks
from irongall.recipe import text

MAX_VALUES = 10_000
MAX_OVERLAID = 64
VALUES_KEY: Key = ("sweep", "values")

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?)\s*"
_FORMS = 'Write LOW..HIGH:COUNT, with ":log" after it for equal ratios; or a list, as a,b,c'


def parse_values(written: object) -> tuple[Any, ...]:
    """The values in a list, "0.1..1:10", "1..100:3:log", "1..24" or "a,b,c". Raises ValueError."""
    if isinstance(written, str) and ".." in written:
        written = _expand_range(written)
    elif isinstance(written, str):
        written = text.parse_value(f"[{written.strip().removeprefix('[').removesuffix(']')}]")
    values = tuple(written) if isinstance(written, list | tuple) else ()
    are_plain = all(isinstance(each, int | float | str) for each in values)
    if not are_plain or not 0 < len(values) <= MAX_VALUES:
        raise ValueError(f"is not a series of 1 to {MAX_VALUES:,} values. {_FORMS}")
    return values


def _expand_range(written: str) -> list[float] | None:
    found = re.fullmatch(rf"{_NUMBER}\.\.{_NUMBER}(?::\s*(\d{{1,9}})\s*(:\s*log\s*)?)?", written)
    if not found or not all(math.isfinite(float(end)) for end in found.groups()[:2]):
        return None
    if not found[3]:
        if not (found[1].isdecimal() and found[2].isdecimal()):
            return None
        return list(range(int(found[1]), int(found[2]) + 1)[: MAX_VALUES + 1])
    low, high, count = float(found[1]), float(found[2]), min(int(found[3]), MAX_VALUES + 1)
    shares = [index / max(count - 1, 1) for index in range(count)]
    if not found[4]:
        values = [low * (1 - share) + high * share for share in shares]
    elif min(low, high) > 0:
        first, last = exact.log(low), exact.log(high)
        values = [exact.exp((1 - share) * first + share * last) for share in shares]
    else:
        raise ValueError("has equal ratios, so both ends must be above 0")
    # An end written as 18.000 stays marked as such, so that a count can refuse it.
    ends = {
        float(end): text.parse_value(end) for end in found.groups()[:2] if text.is_ambiguous(end)
    }
    return [ends.get(value, value) for value in (float(f"{each:.13g}") for each in values)]


class Variation(NamedTuple):
    """A dotted key, and the values that it is to take in turn."""

    key: str
    values: tuple[Any, ...]

    @classmethod
    def of(cls, key: str, values: Any) -> Self:
        key = str(key).strip()
        try:
            if not re.fullmatch(text.DOTTED_KEY, key):
                raise ValueError("is not a key. Write it as sim.friction=0.1..1:10")
            if isinstance(values, Iterable) and not isinstance(values, str):
                values = islice(values, MAX_VALUES + 1)
                values = [v.item() if isinstance(v, np.generic) else v for v in values]
            return cls(key, parse_values(values))
        except ValueError as error:
            raise InputError(f"Cannot vary {key[:100]}: what was given {error}.") from None

    @property
    def path(self) -> Key:
        parts = text.parse_key(self.key)
        return tuple(canonical(part) if isinstance(part, str) else part for part in parts)

    def suited_to(self, table: dict[str, Any]) -> Self:
        """A copy with its values rounded, if the key holds a whole number in a resolved recipe."""
        present: Any = table
        for part in self.path:
            present = dict(enumerate(present)) if isinstance(present, list) else present
            present = present.get(part) if isinstance(present, dict) else None
        if type(present) is not int:
            return self
        if unclear := tuple(filter(text.is_ambiguous, self.values)):  # So that no run is made.
            return self._replace(values=unclear)
        values = (round(v) if isinstance(v, float) and math.isfinite(v) else v for v in self.values)
        return self._replace(values=tuple(dict.fromkeys(values)))


class Sweep(Section):
    """The `[sweep]` table: several runs, overlaid as one picture."""

    key: str = setting(
        "seed", 'What varies: "seed", or a key of the system such as "sim.friction".'
    )
    values: Annotated[tuple[Any, ...], BeforeValidator(parse_values)] = setting(
        (1, 2, 3), 'A list, or "LOW..HIGH:COUNT".'
    )
    palette: tuple[InkColor, ...] = setting(
        ("accent", "ink"),
        "The runs pass through these, first to last.",
        min_length=1,
        max_length=64,
    )
    shift: Point = setting((0.0, 0.0), "From the first run to the last, in shares of the frame.")
    layers: tuple[str, ...] = setting(
        (),
        "Those drawn for every run; by default all. The rest show the recipe's own.",
        max_length=64,
    )

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        return {"key": "seed", "values": "1..3"}

    def check(self) -> None:
        is_of_the_simulation = re.match(r"seed$|sim\.(?!kind$)", self.key)
        if not is_of_the_simulation or not re.fullmatch(text.DOTTED_KEY, self.key):
            raise SettingError(("key",), 'only the simulation can vary. Write "seed" or "sim.KEY".')
        if len(self.values) > MAX_OVERLAID:
            problem = f"at most {MAX_OVERLAID} runs can be overlaid. Use fewer."
            raise SettingError(("values",), problem)

    def repeats(self, layer: str) -> bool:
        """Whether a layer is drawn for every run."""
        return not self.layers or layer in self.layers

    def with_only(self, layers: Collection[str]) -> Self | None:
        """The sweep for a drawing of just some layers; or None, if it repeats none of them."""
        kept = tuple(name for name in self.layers if name in layers)
        return self.model_copy(update={"layers": kept}) if kept or not self.layers else None

    def ink(self, inks: Inks, share: float) -> str:
        """The color of the run that is a share of the way from the first to the last."""
        place = share * (len(self.palette) - 1)
        first = min(int(place), max(len(self.palette) - 2, 0))
        ends = self.palette[first : first + 2]
        return color.mix(inks.named(ends[0]), inks.named(ends[-1]), place - first)
