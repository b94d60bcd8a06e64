"""A JSON Schema of recipes, for editors. It describes the clean spellings only."""

from typing import Any, Literal, get_args, get_origin

from pydantic import BeforeValidator, TypeAdapter
from pydantic.fields import FieldInfo

from irongall.core.animation import EASES
from irongall.core.medium import Medium
from irongall.core.revisions import revisions_of
from irongall.core.settings import Section, hints, sections_in
from irongall.core.signals import SIGNAL_FORMS
from irongall.layers import LAYERS
from irongall.layers.layer import Layer
from irongall.recipe.loading.draws import SPREADS
from irongall.recipe.loading.values import can_animate, limits_of
from irongall.recipe.tables.declarations import section_in
from irongall.recipe.tables.parts import Part
from irongall.recipe.tables.recipe import PART_KEYS, Recipe
from irongall.recipe.tables.style import Style
from irongall.registry.installed import load_installed

Schema = dict[str, Any]

_LIMITS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_SHORT_FORMS: Schema = {"type": ["string", "array"]}


def _table(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


_DEFINITIONS = {
    "seeded": _table(
        random={"type": "array", "minItems": 2, "maxItems": 2},
        spread={"enum": list(SPREADS)},
        mean={"type": "number"},
        deviation={"type": "number"},
        choice={"type": "array"},
        weights={"type": "array", "items": {"type": "number", "minimum": 0}},
    )
    | {"anyOf": [{"required": ["random"]}, {"required": ["choice"]}]},
    "signal": {
        "type": "object",
        "required": ["range"],
        "anyOf": [{"required": [each]} for each in SIGNAL_FORMS],
    },
    "animated": _table(
        keys={"type": "array", "items": {"type": "array"}}, ease={"enum": list(EASES)}
    ),
}


def json_schema() -> Schema:
    load_installed()
    schema = _section(Recipe)
    schema["properties"]["seed"]["anyOf"].append({"const": "random"})
    video = schema["properties"]["video"]["anyOf"][0]
    video["properties"]["duration"]["anyOf"].append({"const": "track"})
    definitions = _DEFINITIONS | {"medium": _section(Medium)}  # Every layer may have one.
    definitions |= {each.__name__: _section(each) for each in Layer.mappable.values()}
    about = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "An irongall recipe"}
    # What a trait's option or a part says is only some of a recipe, so it is not checked here.
    schema["properties"]["traits"] = {"type": "object"}
    needs = [{"required": [name]} for name in ("sim", "traits", *PART_KEYS)]
    return about | schema | {"anyOf": needs, "definitions": definitions}


def _section(section: type[Section]) -> Schema:
    if not section.classes_by_kind:
        return _own_table(section)
    variants = []
    for kind, first in section.classes_by_kind.items():
        for table in _revisions(first):
            table["properties"]["kind"] = {"const": kind}
            variants.append(table)
    return {
        "anyOf": [
            *variants,
            *([{"enum": list(section.classes_by_kind)}] if section is Medium else []),
        ]
    }


def _revisions(first: type[Section]) -> list[Schema]:
    """A table for each revision of a section. One that names no revision is the first."""
    tables: list[Schema] = []
    for number, section in revisions_of(first).items():
        tables.append(_own_table(section) | ({"required": ["revision"]} if number > 1 else {}))
        if "revision" in section.model_fields:
            tables[-1]["properties"]["revision"]["anyOf"][0] = {"const": number}
    return tables


def _own_table(section: type[Section]) -> Schema:
    schema = _table(**{name: _field(field) for name, field in section.model_fields.items()})
    for name, drive in section.mappable.items():
        own = schema["properties"].setdefault(name, {"anyOf": []})
        own.setdefault("anyOf", []).append({"$ref": f"#/definitions/{drive.__name__}"})
    if issubclass(section, Part):
        schema["properties"] |= {name: {} for name in Recipe.model_fields}
    if section is Style:
        schema["properties"]["use"] = _SHORT_FORMS | {"description": "Styles to merge, in order."}
    is_short = section.short_form and not issubclass(section, Medium)  # That is one of its kinds.
    has_short_form = section is Style or is_short or "longhand" in vars(section)
    return {"anyOf": [schema, _SHORT_FORMS]} if has_short_form else schema


def _field(field: FieldInfo) -> Schema:
    member, holder = section_in(field.annotation), get_origin(field.annotation)
    if member is Layer:
        named = {kind: {"anyOf": _revisions(layer)} for kind, layer in LAYERS.items()}
        return {
            "type": "object",
            "properties": named,
            "additionalProperties": {"required": ["kind"]},
        }
    if member and holder is dict:
        return {"type": "object", "additionalProperties": _section(member)}
    unit = f" ({hints(field).unit})" if hints(field).unit else ""
    about: Schema = {"description": f"{field.description}{unit}"} if field.description else {}
    if member is None:
        forms = ["seeded", "animated", "signal"] if can_animate(field) else ["seeded"]
        if field.default not in (None, ()) and not sections_in(field.default):
            about["default"] = field.default
        references = ({"$ref": f"#/definitions/{each}"} for each in forms)
        return about | {"anyOf": [_plain(field), *references]}
    options = [{"$ref": "#/definitions/medium"} if member is Medium else _section(member)]
    if holder is tuple:
        options.append({"type": "array", "items": options[0]})
        options += [{"type": "integer"}] if member.can_be_counted else []
    elif field.default is None:
        options.append({"type": "boolean"})
    return about | {"anyOf": [*options, {"$ref": "#/definitions/seeded"}]}


def _plain(field: FieldInfo) -> Schema:
    kind: Any = field.annotation
    if get_origin(kind) is Literal:
        return {"enum": list(get_args(kind))}
    is_parsed = any(isinstance(each, BeforeValidator) for each in field.metadata)
    if is_parsed or "BeforeValidator" in repr(kind):  # It has several spellings.
        return {"type": ["string", "number", "array", "boolean"]}
    limits = {_LIMITS[name]: bound for name, bound in limits_of(field).items()}
    return TypeAdapter(kind).json_schema() | limits
