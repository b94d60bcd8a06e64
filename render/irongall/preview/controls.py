"""The page's controls, described from the declarations of whatever the recipe holds."""

import functools
from collections.abc import Container, Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from irongall.core.attachment import Attachment
from irongall.core.errors import Key, dotted
from irongall.core.page import Size
from irongall.core.revisions import revisions_of
from irongall.core.settings import (
    IS_COLOR,
    IS_FILE,
    IS_GRID,
    IS_HIDDEN,
    IS_SWITCHES,
    Point,
    Section,
    hints,
    sections_in,
)
from irongall.core.signals import Wave, is_signal
from irongall.layers import LAYERS
from irongall.layers.inks import IS_INK, ROLES
from irongall.layers.layer import Layer
from irongall.preview import varying
from irongall.preview.composing import PARTS_OWN_FILM
from irongall.preview.draft import Draft
from irongall.preview.picking import can_draw
from irongall.preview.sliders import slider
from irongall.recipe.editing.changes import REMOVED, lookup, owner_of
from irongall.recipe.editing.writing import inline
from irongall.recipe.loading.signals import SOUNDS, SoundKeys, WaveKeys
from irongall.recipe.loading.values import (
    can_animate,
    describe_limits,
    is_mapped,
    is_varying,
)
from irongall.recipe.tables.declarations import section_in
from irongall.recipe.tables.parts import describe_part
from irongall.recipe.tables.recipe import Recipe

Control = dict[str, Any]

_MOST_MEMBERS = 64  # A longer list is shown as text.
_LONGEST_TEXT = 2000


def describe(draft: Draft, focus: Key = ()) -> list[Control]:
    """The controls for a draft, or for one of its parts.

    There is a group for each table, holding controls and further groups.
    """
    recipe, describer = draft.now.recipe, _Describer(draft)
    if not focus:
        groups = describer.tables(recipe, ())
        if not recipe.grid:
            return groups
        grid = describer.group(None, ("grid",), recipe.grid, recipe.grid.table())
        return [grid | {"removable": False}, *groups]
    entry = recipe.entry(focus)
    own = describer.group(None, focus, entry, entry.table())
    own["title"] = describe_part(focus, None).partition(" (")[0]
    if getattr(entry, "detail_of", None):
        return [own]
    of_the_whole = () if recipe.is_filled_by_parts else ("paper", "medium")
    groups = describer.tables(recipe.parts[focus], focus)
    film = next(each for each in groups if each["name"] == "video")
    film["members"] = [each for each in film["members"] if each["name"] in PARTS_OWN_FILM]
    return [own, *(each for each in groups if each["name"] not in of_the_whole)]


def _with_minor(controls: list[Control], names: Container[str]) -> list[Control]:
    """Some controls, with those of some names put last and under "more"."""
    minor = [each | {"minor": True} for each in controls if each["name"] in names]
    return [*(each for each in controls if each["name"] not in names), *minor]


class _Describer:
    def __init__(self, draft: Draft) -> None:
        self._now, self._saved = draft.now, draft.saved
        self._waiting = draft.waiting.values(draft.now)

    def tables(self, recipe: Recipe, key: Key) -> list[Control]:
        found = {each["name"]: each for each in self.contents(recipe, recipe.table(), key)}
        found["poster"]["members"].append(found.pop("painter"))
        style = {each["name"]: each for each in found.pop("style")["members"]}
        sim, main_keys = found.pop("sim"), ("kind", *type(recipe.sim).main_keys)
        if len(main_keys) > 1:
            by_name = {each["name"]: each for each in sim["members"]}
            first = [by_name.pop(name) for name in main_keys if name in by_name]
            sim["members"] = _with_minor([*first, *by_name.values()], by_name)
        groups = [style.pop("layers"), found.pop("maps"), *style.values(), *found.values()]
        return [sim, *groups] if recipe.has_system else groups

    def contents(self, section: Section, table: dict[str, Any], key: Key) -> Iterator[Control]:
        for name, field in type(section).model_fields.items():
            value, inner = getattr(section, name), (*key, name)
            if name == "kind":
                if key[-3:-1] != ("style", "layers"):
                    kinds = _choice(section.classes_by_kind)
                    yield self._control(field, inner, value, value) | kinds
            elif name == "revision":
                if len(numbers := revisions_of(type(section))) > 1:
                    yield self._control(field, inner, value) | _choice(numbers)
            elif IS_HIDDEN in field.metadata:
                continue
            elif _has_controls(field) and len(sections_in(value)) <= _MOST_MEMBERS:
                yield self.group(field, inner, value, table.get(name, {}))
            else:
                control = self._control(field, inner, value, table.get(name))
                yield control | {"forms": varying.forms_for(section, name)}

    def group(self, field: FieldInfo | None, key: Key, value: Any, table: Any) -> Control:
        _, owner = owner_of(self._now.recipe, key)
        group = _named(key) | {"type": "group", "help": field and field.description}
        if isinstance(value, Section):
            group["help"] = group["help"] or str(value.__doc__).splitlines()[0].replace("`", "")
            group["buttons"] = list(value.buttons())
            # What all layers share matters less than a layer's own.
            shared = Layer.model_fields if isinstance(value, Layer) else ()
            group["members"] = _with_minor(list(self.contents(value, table, key)), shared)
        else:
            members = sections_in(value).items()
            group["members"] = [self.group(None, (*key, n), v, table[n]) for (n,), v in members]
        if field is None:
            group["removable"] = True
            is_layer = key[-3:-1] == ("style", "layers")
            group["among"] = list(owner.style.layers) if is_layer else None
        elif isinstance(value, tuple) or key[-1] == "maps":
            group["adds"] = True
        elif isinstance(value, dict):
            group["kinds"] = [kind for kind in LAYERS if can_draw(owner.sim, kind)]
        elif field.default is None:
            group["switch"] = value is not None
            group["would_have"] = list((section_in(field.annotation) or Section).model_fields)
        return group

    def _control(self, field: FieldInfo, key: Key, value: Any, plain: Any = None) -> Control:
        place = self._now.place_of(key)
        own, saved = lookup(self._now.table, place), lookup(self._saved.table, place)
        written, inks = self._now.written(key), owner_of(self._now.recipe, key)[1].style.ink
        control = _named(key) | _declared(field) | {"changed": own != saved, "own": own is not None}
        if control["type"] == "number":
            control["slider"] = slider(field, value, saved)
        if isinstance(value, Size):
            value = f"{value.width}x{value.height}"
        elif control["type"] == "text":
            shown = written if written is not None and not is_varying(written) else plain
            value = _as_text(shown if section_in(field.annotation) or plain is None else plain)
            if len(value) > _LONGEST_TEXT or (value and "\n" in value):
                value = inline(value) if len(value) <= _LONGEST_TEXT else None
        if control["type"] == "color":
            control["swatch"] = inks.named(value)
        if is_varying(written):
            control["varies"] = "animated" if "keys" in written or is_signal(written) else "seeded"
            control["expression"] = inline({n: v for n, v in written.items() if n != "stored"})
        elif is_mapped(written):
            control |= {"varies": "mapped", "expression": inline(written)}
        if "varies" in control:
            control["form"] = varying.form_of(written)
            control["subcontrols"] = list(self._subcontrols(field, key, written))
        if key in self._waiting:
            held = self._waiting[key]
            control["waiting"] = {"text": "" if held is REMOVED else _as_text(held)}
        is_empty_grid = control["type"] == "grid" and not value
        if is_empty_grid or (control["type"] == "colors" and not _can_be_picked(value)):
            control["type"], value = "text", inline(list(value)) if value else ""
        if control["type"] == "grid":
            control["inks"] = inks.series(len(value))
        if control["type"] == "colors":
            control["expression"] = control.get("expression") or inline(list(value))
        return control | {"value": value}

    def _subcontrols(
        self, field: FieldInfo, key: Key, written: dict[str, Any]
    ) -> Iterator[Control]:
        """The controls of a draw, a signal or a drive: which it is, and the ends of its range."""
        _, owner = owner_of(self._now.recipe, key)
        menus = {"wave": get_args(Wave), "sound": SOUNDS, "map": list(owner.maps)}
        for name in filter(written.__contains__, menus):
            if written[name] in menus[name]:
                yield _named((*key, name)) | _choice(menus[name]) | {"value": written[name]}
        for name in filter(written.__contains__, ("range", "random")):
            ends = written[name]
            if len(ends) == 2 and not any(map(is_varying, ends)):
                for index, label in enumerate(("from", "to")):
                    end = _subcontrol(field, (*key, name, index), ends[index], *ends)
                    yield end | {"name": label, "swatch": owner.style.ink.named(ends[index])}
        for form, keys, name in (("wave", WaveKeys, "period"), ("sound", SoundKeys, "release")):
            timing = keys.model_fields[name]
            if form in written and not is_varying(value := written.get(name, timing.default)):
                yield _subcontrol(timing, (*key, name), value, value)


def _subcontrol(field: FieldInfo, key: Key, value: Any, *held: Any) -> Control:
    control = _named(key) | _declared(field) | {"value": value}
    return control | ({"slider": slider(field, *held)} if control["type"] == "number" else {})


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
        "takes_file": IS_FILE in field.metadata
        or issubclass(section_in(kind) or object, Attachment),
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
