"""One value of a recipe: plain, drawn from the seed, or keyframed."""

import functools
import json
import math
import re
from itertools import pairwise
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from irongall.core.animation import EASES, Curve
from irongall.core.errors import Key, SettingError, dotted, suggest
from irongall.core.settings import IS_COLOR, MAX_TIME, Point, hints
from irongall.core.signals import SIGNAL_FORMS, is_signal
from irongall.maps.uses import MapName
from irongall.recipe.loading import draws
from irongall.recipe.tables import named_inks
from irongall.recipe.text import is_ambiguous

_FORMS = ("random", "choice", "keys")
_WHOLE = (int, int | None)
_NUMBERS = (float, float | None, Point, Point | None)
_EXPONENTIAL = r"\d+(\.\d+)?[eE]\+?\d+"
_LIMITS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_EXPECTED: dict[Any, str] = {
    float: "a number",
    float | None: "a number",
    int: "a whole number",
    int | None: "a whole number",
    str: "text",
    MapName | None: "the name of a map",
    bool: "true or false",
    Point: "a point, [x, y]",
    Point | None: "a point, [x, y]",
}


def is_varying(value: Any) -> bool:
    """Whether a value is written as a draw, as keyframes or as a signal."""
    return isinstance(value, dict) and (any(form in value for form in _FORMS) or is_signal(value))


def signal_range(table: dict[str, Any], field: FieldInfo, key: Key, seed: int) -> tuple[Any, Any]:
    """The two checked values between which a signal moves."""
    if not can_animate(field):
        raise SettingError(key, "this cannot change with time. Give it one value.")
    ends = table.get("range")
    if not (isinstance(ends, list) and len(ends) == 2):
        raise SettingError(
            (*key, "range"), "give the two values that it moves between, as [LOW, HIGH]."
        )
    low, high = (_drawn(end, field, (*key, "range", n), seed) for n, end in enumerate(ends))
    _refuse_unblendable([low, high], key)
    return low, high


def is_mapped(value: Any) -> bool:
    """Whether a value is written as { map = NAME }."""
    return isinstance(value, dict) and "map" in value


def read_value(value: Any, field: FieldInfo, key: Key, seed: int) -> Any:
    """A checked plain value, or a Curve of them."""
    if isinstance(value, dict) and "keys" in value:
        return _curve(value, field, key, seed)
    return _drawn(value, field, key, seed)


def _drawn(value: Any, field: FieldInfo, key: Key, seed: int, purpose: str = "") -> Any:
    """A checked plain value, drawn from the seed if it is written as a range or a choice.

    Only a draw within another is given a `purpose`. Any other's is its key.
    """
    if not isinstance(value, dict) or (key == named_inks.KEY and not is_varying(value)):
        return checked(value, field, key)
    if is_mapped(value):
        cure = "A map can drive a layer's width, length, size, opacity or color."
        raise SettingError(key, f"this cannot follow a map. {cure}")
    for spread in filter(value.__contains__, draws.SPREADS):
        raise SettingError(key, f'write {{ random = [LOW, HIGH], spread = "{spread}" }}.')
    allow_only(value, (*_FORMS, *SIGNAL_FORMS, *draws.CHOICE_KEYS, *draws.RANGE_KEYS), key)
    purpose = purpose or dotted(key)
    listed = enumerate(draws.listed_in(value, key))
    options = [_drawn(each, field, key, seed, f"{purpose}.{index}") for index, each in listed]
    if draws.is_choice(value):
        return options[draws.chosen_index(value, key, seed, purpose)]
    if field.annotation not in _WHOLE and not _has_in_betweens(field):
        raise SettingError(key, "there is nothing between such values. Use { choice = [A, B] }.")
    _refuse_unblendable(options, key)
    return draws.within_range(value, options, key, seed, purpose)


def _curve(table: dict[str, Any], field: FieldInfo, key: Key, seed: int) -> Curve:
    allow_only(table, ("keys", "ease"), key)
    ease, frames = str(table.get("ease", "linear")).lower(), table["keys"]
    if ease not in EASES:
        raise SettingError((*key, "ease"), f"{ease} is not an ease. {suggest(ease, EASES)}")
    if not can_animate(field):
        raise SettingError(key, "this cannot change with time. Give it one value.")
    pairs = isinstance(frames, list) and all(isinstance(f, list) and len(f) == 2 for f in frames)
    if not pairs or not frames:
        raise SettingError(key, "write keyframes as { keys = [[TIME, VALUE], [TIME, VALUE]] }.")
    times = tuple(checked(time, _TIME, (*key, "keys", i)) for i, (time, _) in enumerate(frames))
    if any(later <= earlier for earlier, later in pairwise(times)):
        raise SettingError(key, "the times of keyframes must rise. Put them in order.")
    values = [_drawn(value, field, (*key, "keys", i), seed) for i, (_, value) in enumerate(frames)]
    _refuse_unblendable(values, key)
    return Curve(times, tuple(values), ease, hints(field).geometric)


def can_animate(field: FieldInfo) -> bool:
    return _has_in_betweens(field) and not hints(field).fixed


def _has_in_betweens(field: FieldInfo) -> bool:
    return field.annotation in _NUMBERS or IS_COLOR in field.metadata


def _refuse_unblendable(values: list[Any], key: Key) -> None:
    if None in values:
        raise SettingError(key, "nothing lies between false and a value. Put a value in its place.")
    if any(isinstance(value, str) and not value.startswith("#") for value in values):
        raise SettingError(key, 'to blend colors, spell each one out, as "#1a150e".')


def allow_only(table: dict[str, Any], names: tuple[str, ...], key: Key) -> None:
    """Raise SettingError at the first key of a table that is not among some names."""
    for name in table:
        if name not in names:
            cure = suggest(name, dict.fromkeys(names))
            raise SettingError((*key, name), f"there is no such key. {cure}")


def checked(value: Any, field: FieldInfo, key: Key) -> Any:
    """A plain value in its declared type, or a SettingError that says what would do."""
    kind = field.annotation
    if value is False and field.default is None:  # TOML has no word for none.
        return None
    if kind in _WHOLE and is_ambiguous(value):
        problem = f"{float(value):.3f} could be {float(value):g} or {float(value):g}000"
        raise SettingError(key, f"{problem}. Write whole numbers with no point.")
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    if isinstance(value, str) and choices:
        value = re.sub(r"[\s_]+", "-", value.strip().lower())
    if isinstance(value, str) and kind in _WHOLE and re.fullmatch(_EXPONENTIAL, value):
        value = float(value)
    parts = value if isinstance(value, list) else [value]
    try:
        if kind not in (*_WHOLE, *_NUMBERS) or not any(isinstance(part, bool) for part in parts):
            return _adapter(field).validate_python(value)
        problem = f"is not {_EXPECTED.get(kind, 'what belongs here')}"
    except ValidationError as error:
        problem = _explain(error.errors()[0], value, field, choices)
    ending = "" if problem.endswith("?") else "."
    raise SettingError(key, f"{_quote(value)} {problem.rstrip('.')}{ending}")


def _explain(fault: Any, value: Any, field: FieldInfo, choices: tuple[str, ...]) -> str:
    if fault["type"] == "value_error":
        return str(fault["ctx"]["error"])
    if choices:
        return f"is not a choice here. {suggest(str(value), map(str, choices))}"
    if fault["type"].startswith(("greater", "less")):
        return f"is out of range. Make it {describe_limits(field) or 'smaller'}"
    problem = f"is not {_EXPECTED.get(field.annotation, 'what belongs here')}"
    if fault["type"] == "finite_number":
        return f"{problem}. Give a finite one"
    if isinstance(value, str) and re.fullmatch(r"[-+\d\s]+,[\d,\s]+", value):
        return f"{problem}. Write decimals with a point, and thousands with no comma"
    if isinstance(value, str) and value.startswith("{"):
        return f'{problem}. Inside braces, put words in quotes, as in {{ sound = "bass" }}'
    if isinstance(value, list) and can_animate(field) and any(isinstance(x, list) for x in value):
        return f"{problem}. Write keyframes as {{ keys = [[TIME, VALUE], [TIME, VALUE]] }}"
    if field.is_required() or field.default is None:
        return f"{problem}. Give one"
    return f"{problem}. Give one, such as {_quote(field.default)}"


def describe_limits(field: FieldInfo) -> str:
    """A field's limits in words, such as "at least 0 and at most 1"."""
    return " and ".join(
        f"{_LIMITS[name]} {bound:,}" if isinstance(bound, int) else f"{_LIMITS[name]} {bound:g}"
        for name, bound in limits_of(field).items()
    )


def limits_of(field: FieldInfo) -> dict[str, float]:
    """Whichever of the limits ge, gt, le and lt a field has, in that order."""
    return {
        name: getattr(limit, name)
        for name in _LIMITS
        for limit in field.metadata
        if hasattr(limit, name)
    }


def _quote(value: Any) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, int) and abs(value) > 1e40:
        return "that"
    written = json.dumps(value, default=str, ensure_ascii=False)
    return written if len(written) <= 60 else f"{written[:57]}..."


@functools.cache
def _adapter(field: FieldInfo) -> TypeAdapter[Any]:
    declared: Any = Annotated[field.annotation, *field.metadata, None]
    return TypeAdapter(declared, config=ConfigDict(allow_inf_nan=False))


_TIME = FieldInfo.from_annotation(Annotated[float, Field(ge=0, le=MAX_TIME)])  # type: ignore[arg-type]
