"""Values that vary, made and changed by hand: keyframes, draws, waves, sounds and maps."""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from irongall.core.animation import EASES, Curve, Instant
from irongall.core.errors import InputError, Key, dotted
from irongall.core.settings import IS_COLOR, MAX_TIME, Point, Section
from irongall.layers.layer import Layer
from irongall.preview.sliders import slider
from irongall.preview.times import own_time, playhead_time
from irongall.preview.version import DraftVersion
from irongall.recipe.editing.changes import REMOVED, built_at, owner_of
from irongall.recipe.loading.values import can_animate, is_mapped, is_varying
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.touch import Edits

Form = Literal["plain", "keys", "draw", "wave", "sound", "map"]

HERE = "here"
"""After a key, it stands for the keyframe at the playhead."""

_POINTS: tuple[Any, ...] = (Point, Point | None)
_NEAR = 0.02  # Seconds within which the playhead is on a keyframe.
_FORMS_BY_KEY: dict[str, Form] = {
    "keys": "keys",
    "random": "draw",
    "choice": "draw",
    "wave": "wave",
    "sound": "sound",
    "map": "map",
}


def form_of(written: Any) -> Form:
    names = written if isinstance(written, dict) else ()
    return next((form for name, form in _FORMS_BY_KEY.items() if name in names), "plain")


def forms_for(holder: Section, name: str) -> list[Form]:
    """The forms that one of a section's values can take."""
    field = type(holder).model_fields[name]
    is_drawn = _is_ordered(field) or (bool(_options(field)) and name not in ("kind", "revision"))
    forms: list[Form] = ["keys", "wave", "sound"] if can_animate(field) else []
    forms += ["draw"] if is_drawn else []
    forms += ["map"] if isinstance(holder, Layer) and name in holder.mappable else []
    return ["plain", *forms] if forms else []


def turned_into(version: DraftVersion, key: Key, form: Form, time: float) -> Edits:
    """The edits that give a value another form, which starts from what it is at the playhead."""
    holder, (within, owner) = built_at(version.recipe, key[:-1]), owner_of(version.recipe, key)
    name = str(key[-1])
    if not (isinstance(holder, Section) and name in type(holder).model_fields):
        raise InputError("There is no such value.")
    if form not in forms_for(holder, name):
        raise InputError(f"{dotted(key)} cannot take that form.")
    field, value = type(holder).model_fields[name], _value_at(version.recipe, key, time)
    if form == "plain":
        return {key: REMOVED if value is None else value}
    if options := _options(field):
        return {key: {"choice": options}}
    ends = _ends(version.written(key), field, value, owner)
    if form == "keys":
        first = ends[0] if value is None else value
        first = owner.style.ink.named(first) if isinstance(first, str) else first
        return {key: {"keys": [[own_time(version.recipe, key, time), first]], "ease": "smooth"}}
    if form == "sound" and not owner.video.soundtrack:
        raise InputError("There is no soundtrack to follow. Drop a sound file on the page first.")
    if form == "map":
        source = next(iter(owner.maps), "clouds")
        added = {} if owner.maps else {(*within, "maps", source): {"noise": 0.25}}
        ends = ends if isinstance(ends[0], str) else [float(f"{ends[0] / 10:.3g}"), max(ends)]
        return added | {key: {"map": source, "range": ends}}
    forms: dict[str, dict[str, Any]] = {
        "wave": {"wave": "sine", "period": 4},
        "sound": {"sound": "level"},
    }
    return {key: {"random": ends} if form == "draw" else forms[form] | {"range": ends}}


def as_whole(version: DraftVersion, key: Key, value: Any, time: float) -> tuple[Key, Any]:
    """A change to a part of a varying value, such as one end of its range, as one to all of it."""
    if key[-1] == HERE:
        is_whole = value is REMOVED or isinstance(value, dict)
        return key[:-1], value if is_whole else with_keyframe(version, key[:-1], time, value)
    for depth in (len(key) - 1, len(key) - 2):
        written: Any = version.written(key[:depth]) if depth > 0 else None
        if is_varying(written) or (is_mapped(written) and key[:depth][-3:-2] == ("layers",)):
            name, *place = key[depth:]
            ends = written.get(name)
            if place and isinstance(ends, list) and value is not REMOVED:
                value = [value if [index] == place else each for index, each in enumerate(ends)]
            changed = {n: v for n, v in (written | {name: value}).items() if v is not REMOVED}
            return key[:depth], changed
    return key, value


def with_keyframe(version: DraftVersion, key: Key, time: float, value: Any) -> Any:
    """Some keyframes, with a value at the playhead."""
    written, index = _keyframes(version, key), keyframe_at(version, key, time)
    frames = list(written["keys"])
    at = own_time(version.recipe, key, time) if index is None else frames.pop(index)[0]
    return written | {"keys": sorted([*frames, [at, value]], key=lambda each: float(each[0]))}


def toggled(version: DraftVersion, key: Key, time: float) -> Edits:
    """The edits that key a value at the playhead, or take out the keyframe that is there."""
    if form_of(version.written(key)) != "keys":
        return turned_into(version, key, "keys", time)
    if (index := keyframe_at(version, key, time)) is not None:
        return {key: without_keyframe(version, key, index)}
    return {key: with_keyframe(version, key, time, _value_at(version.recipe, key, time))}


def without_keyframe(version: DraftVersion, key: Key, index: int) -> Any:
    """Some keyframes but one. The last leaves its value behind."""
    written = _keyframes(version, key, index)
    frames = [each for place, each in enumerate(written["keys"]) if place != index]
    return written | {"keys": frames} if frames else written["keys"][0][1]


def with_keyframe_moved(version: DraftVersion, key: Key, index: int, time: float) -> Any:
    """Some keyframes, with one as near to a time of the playhead as its neighbours let it be."""
    written = _keyframes(version, key, index)
    frames = list(written["keys"])
    earlier, later = ([float(t) for t, _ in each] for each in (frames[:index], frames[index + 1 :]))
    low, high = max(earlier, default=-1e-3) + 1e-3, min(later, default=MAX_TIME) - 1e-3
    at = round(min(max(own_time(version.recipe, key, time), low), high), 4)
    frames[index] = [at, frames[index][1]]
    return written | {"keys": frames}


def keyframe_at(version: DraftVersion, key: Key, time: float) -> int | None:
    times = (float(each) for each, _ in _keyframes(version, key)["keys"])
    gaps = [abs(playhead_time(version.recipe, key, each) - time) for each in times]
    return gaps.index(min(gaps)) if min(gaps) < _near(version.recipe) else None


def _near(recipe: Recipe) -> float:
    return _NEAR * recipe.video.clock.usual_speed


def lanes(recipe: Recipe, focus: Key) -> Iterator[dict[str, Any]]:
    """Each keyed value of a recipe, and of the part that is being tuned, as the page shows it."""
    for key, each in _animations(recipe, focus):
        if isinstance(each, Curve):
            times = [playhead_time(recipe, key, time) for time in each.times]
            lane = {"key": key, "id": dotted(key), "times": times, "ease": each.ease}
            yield lane | {"near": _near(recipe), "eases": list(EASES)}


def animated_values(recipe: Recipe, focus: Key, time: float) -> Iterator[tuple[str, Any]]:
    """Each animated value of those at a time of the playhead, with its dotted key."""
    for key, each in _animations(recipe, focus):
        yield dotted(key), each.at(_instant(recipe, key, time))


def _animations(recipe: Recipe, focus: Key) -> Iterator[tuple[Key, Any]]:
    yield from recipe.animations().items()
    for key, each in recipe.parts[focus].animations().items() if focus else ():
        yield (*focus, *key), each


def _instant(recipe: Recipe, key: Key, time: float) -> Instant:
    within, owner = owner_of(recipe, key)
    own = own_time(recipe, key, time, digits=None)
    return Instant(own, own) if key[len(within)] == "video" else owner.video.instant(own)


def _value_at(recipe: Recipe, key: Key, time: float) -> Any:
    """A value at the playhead, as plain data. One in mid-motion has few digits."""
    holder, name = built_at(recipe, key[:-1]), str(key[-1])
    value = getattr(holder.as_of(_instant(recipe, key, time)), name)
    numbers = value if isinstance(value, tuple) else [value]
    if name in holder.animated_names() and not isinstance(value, str):
        numbers = [float(f"{each:.5g}") for each in numbers]
    return list(numbers) if isinstance(value, tuple) else numbers[0]


def _keyframes(version: DraftVersion, key: Key, index: int = 0) -> dict[str, Any]:
    written = version.written(key)
    if form_of(written) != "keys" or not 0 <= index < len(written["keys"]):
        raise InputError("That keyframe is no longer there.")
    return dict(written)


def _is_ordered(field: FieldInfo) -> bool:
    kinds = (int, int | None, float, float | None, *_POINTS)
    return field.annotation in kinds or IS_COLOR in field.metadata


def _options(field: FieldInfo) -> list[Any]:
    if field.annotation is bool:
        return [False, True]
    return [*get_args(field.annotation)] if get_origin(field.annotation) is Literal else []


def _ends(written: Any, field: FieldInfo, value: Any, owner: Recipe) -> list[Any]:
    """Two values to move between: those that it has already, or its own and one that differs."""
    had = written.get("range", written.get("random")) if isinstance(written, dict) else None
    if isinstance(had, list) and len(had) == 2:
        return [owner.style.ink.named(each) if isinstance(each, str) else each for each in had]
    if IS_COLOR in field.metadata:
        own, accent, ink = map(owner.style.ink.named, (value or "ink", "accent", "ink"))
        return [own, ink if own == accent else accent]
    if field.annotation in _POINTS:
        x, y = value or (0.0, 0.0)
        return [[x, y], [round(x + max(abs(x), 1) / 10, 6), y]]
    span = slider(field, value)
    own = span["low"] if value is None else value
    other = min(own + (abs(own) / 2 or (span["high"] - span["low"]) / 4), span["high"])
    other = other if other > own else (own + span["low"]) / 2
    return sorted([own, round(other) if isinstance(own, int) else float(f"{other:.3g}")])
