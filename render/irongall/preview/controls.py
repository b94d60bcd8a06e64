"""The page's controls, described from the declarations of whatever the recipe holds."""

import functools
import math
from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from irongall.core.animation import Instant
from irongall.core.errors import Key, dotted
from irongall.core.page import Size
from irongall.core.revisions import revisions_of
from irongall.core.settings import (
    IS_COLOR,
    IS_GRID,
    IS_HIDDEN,
    IS_SWITCHES,
    Point,
    Section,
    hints,
    sections_in,
)
from irongall.core.signals import is_signal
from irongall.layers import LAYERS
from irongall.layers.inks import IS_INK, ROLES
from irongall.preview.draft import Draft
from irongall.recipe.editing.changes import REMOVED, lookup
from irongall.recipe.editing.writing import inline
from irongall.recipe.loading.values import (
    can_animate,
    describe_limits,
    is_mapped,
    is_varying,
    limits_of,
)
from irongall.recipe.tables.declarations import section_in
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.empty import NoSystem
from irongall.sims.system import System

Control = dict[str, Any]

_MOST_MEMBERS = 64  # A longer list is shown as text.
_LONGEST_TEXT = 2000
_SLIDER_RATIO = 20  # A slider runs from the default over this, to the default times this.
_RANGES_BY_UNIT = {"degrees": (-180.0, 180.0), "s": (0.0, 30.0)}  # For a default of 0.


def describe(draft: Draft) -> list[Control]:
    """The controls for a draft: a group for each table, holding controls and further groups."""
    recipe, describer = draft.now.recipe, _Describer(draft)
    found = {each["name"]: each for each in describer.contents(recipe, recipe.table(), ())}
    found["poster"]["members"].append(found.pop("painter"))
    style = {each["name"]: each for each in found.pop("style")["members"]}
    sim = found.pop("sim")
    return [
        *([sim] if recipe.has_system else []),
        style.pop("layers"),
        found.pop("maps"),
        *style.values(),
        *found.values(),
    ]


def can_draw(sim: System, kind: str) -> bool:
    """Whether a system has all that a kind of layer needs."""
    if isinstance(sim, NoSystem):
        return not LAYERS[kind].draws_the_system
    revisions = LAYERS[kind].revisions.values()
    return not any(sim.lacks(each.needs, each.needs_samplers) for each in revisions)


def animated_values(recipe: Recipe, time: float) -> Iterator[tuple[str, Any]]:
    """Each animated value of a recipe at a time, with its dotted key."""
    now = recipe.video.instant(time)
    for key, each in recipe.animations().items():
        # The keyframes of the speed are in seconds of film.
        yield dotted(key), each.at(Instant(now.film, now.film) if key[0] == "video" else now)


class _Describer:
    def __init__(self, draft: Draft) -> None:
        self._now, self._saved = draft.now, draft.saved
        self._waiting = draft.waiting.values(draft.now)

    def contents(self, section: Section, table: dict[str, Any], key: Key) -> Iterator[Control]:
        for name, field in type(section).model_fields.items():
            value, inner = getattr(section, name), (*key, name)
            if name == "kind":
                if key[:-1] != ("style", "layers"):
                    kinds = _choice(section.classes_by_kind)
                    yield self._control(field, inner, value, value) | kinds
            elif name == "revision":
                if len(numbers := revisions_of(type(section))) > 1:
                    yield self._control(field, inner, value) | _choice(numbers)
            elif IS_HIDDEN in field.metadata:
                continue
            elif _has_controls(field) and len(sections_in(value)) <= _MOST_MEMBERS:
                yield self._group(field, inner, value, table.get(name, {}))
            else:
                yield self._control(field, inner, value, table.get(name))

    def _group(self, field: FieldInfo | None, key: Key, value: Any, table: Any) -> Control:
        group = _named(key) | {"type": "group", "help": field and field.description}
        if isinstance(value, Section):
            group["help"] = group["help"] or str(value.__doc__).splitlines()[0].replace("`", "")
            group["buttons"] = list(value.buttons())
            group["members"] = list(self.contents(value, table, key))
        else:
            members = sections_in(value).items()
            group["members"] = [self._group(None, (*key, n), v, table[n]) for (n,), v in members]
        if field is None:
            group["removable"] = True
            is_layer = key[:-1] == ("style", "layers")
            group["among"] = list(self._now.recipe.style.layers) if is_layer else None
        elif isinstance(value, tuple) or key == ("maps",):
            group["adds"] = True
        elif isinstance(value, dict):
            sim = self._now.recipe.sim
            group["kinds"] = [kind for kind in LAYERS if can_draw(sim, kind)]
        elif field.default is None:
            group["switch"] = value is not None
        return group

    def _control(self, field: FieldInfo, key: Key, value: Any, plain: Any = None) -> Control:
        own, saved = lookup(self._now.table, key), lookup(self._saved.table, key)
        written = lookup(self._now.stack.table, key)
        control = _named(key) | _declared(field) | {"changed": own != saved, "own": own is not None}
        if control["type"] == "number":
            control["slider"] = _slider(field, value, saved)
        if isinstance(value, Size):
            value = f"{value.width}x{value.height}"
        elif control["type"] == "text":
            shown = written if written is not None and not is_varying(written) else plain
            value = _as_text(shown if section_in(field.annotation) or plain is None else plain)
            if len(value) > _LONGEST_TEXT or (value and "\n" in value):
                value = inline(value) if len(value) <= _LONGEST_TEXT else None
        if control["type"] == "color":
            control["swatch"] = self._now.recipe.style.ink.named(value)
        if is_varying(written):
            control["varies"] = "animated" if "keys" in written or is_signal(written) else "seeded"
            control["expression"] = inline({n: v for n, v in written.items() if n != "stored"})
        elif is_mapped(written):
            control |= {"varies": "mapped", "expression": inline(written)}
        if key in self._waiting:
            held = self._waiting[key]
            control["waiting"] = {"text": "" if held is REMOVED else _as_text(held)}
        is_empty_grid = control["type"] == "grid" and not value
        if is_empty_grid or (control["type"] == "colors" and not _can_be_picked(value)):
            control["type"], value = "text", inline(list(value)) if value else ""
        if control["type"] == "grid":
            control["inks"] = self._now.recipe.style.ink.series(len(value))
        if control["type"] == "colors":
            control["expression"] = control.get("expression") or inline(list(value))
        return control | {"value": value}


def _named(key: Key) -> Control:
    return {"key": key, "id": dotted(key), "name": key[-1]}


def _has_controls(field: FieldInfo) -> bool:
    section = section_in(field.annotation)
    fields = section.model_fields.values() if section else ()
    return any(each.description or each.is_required() for each in fields)


def _can_be_picked(colors: tuple[str, ...]) -> bool:
    """Whether color pickers can show a list. One that is empty or has a role in it is typed."""
    return bool(colors) and all(each.startswith("#") for each in colors)


def _choice(options: Any) -> Control:
    return {"type": "choice", "options": list(options)}


def _as_text(value: Any) -> str:
    if isinstance(value, dict) and "sha256" in value:
        return str(value["name"])
    if value is None:
        return ""
    return value if isinstance(value, str) else inline(value)


@functools.cache
def _declared(field: FieldInfo) -> Control:
    kind: Any = field.annotation
    limits = describe_limits(field)
    control = {
        "help": field.description,
        "limits": limits and f"{limits.capitalize()}.",
        "unit": hints(field).unit,
        "animates": can_animate(field),
    }
    if get_origin(kind) is Literal:
        return control | _choice(get_args(kind))
    if IS_COLOR in field.metadata:
        return control | {"type": "color", "roles": ROLES if IS_INK in field.metadata else ()}
    if get_origin(kind) is tuple and any(IS_COLOR in get_args(each) for each in get_args(kind)):
        return control | {"type": "colors"}
    if IS_GRID in field.metadata:
        return control | {"type": "grid", "switches": IS_SWITCHES in field.metadata}
    if kind in (int, int | None, float, float | None):
        return control | {"type": "number", "whole": kind in (int, int | None)}
    if kind in (Point, Point | None):
        return control | {"type": "point"}
    return control | {"type": "toggle" if kind is bool else "text", "prose": kind is str}


def _slider(field: FieldInfo, *held: Any) -> dict[str, Any]:
    """A slider's range and scale, far narrower than the limits. It takes in the `held` values."""
    limits = limits_of(field)
    least = float(limits.get("ge", limits.get("gt", -math.inf)))
    most = float(limits.get("le", limits.get("lt", math.inf)))
    default, declared = field.default or 0, hints(field)
    scale = "linear"
    if declared.usual:
        low, high = declared.usual
    elif declared.geometric:
        low, high, scale = default / 10, default * 100, "log"
    elif most - least <= max(2, 12 * abs(default)):
        low, high = least, most
    elif default > 0 and least >= 0:
        low, high, scale = default / _SLIDER_RATIO, default * _SLIDER_RATIO, "log"
    else:
        span = 4 * abs(default) or 1
        low, high = _RANGES_BY_UNIT.get(declared.unit, (-span, span))
    numbers = [each for each in held if isinstance(each, int | float)]
    if scale == "log":
        numbers = [each for each in numbers if each > 0]
    low, high = max(min([low, *numbers]), least), min(max([high, *numbers]), most)
    is_open = limits.get("gt") == low
    return {
        "low": low + (high - low) / 100 if is_open else low,
        "high": high,
        "scale": scale,
        "zero": scale == "log" and limits.get("ge") == 0,  # at the very left
    }
