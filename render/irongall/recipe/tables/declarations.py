"""What can be told of a recipe's tables from their classes alone."""

from collections.abc import Iterator
from typing import Any, get_args, get_origin

from pydantic.fields import FieldInfo

from irongall.core.attachment import Attachment
from irongall.core.errors import Key, dotted
from irongall.core.medium import Medium
from irongall.core.revisions import revisions_of
from irongall.core.settings import IS_FILE, Section
from irongall.layers.layer import Layer
from irongall.maps.table import Map
from irongall.recipe.tables.parts import Part
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.traits import Trait


def section_in(annotation: Any) -> type[Section] | None:
    """The class of section that a field holds, by itself or in a collection."""
    for each in get_args(annotation) or (annotation,):
        if get_origin(each) is None and isinstance(each, type) and issubclass(each, Section):
            return each
    return None


def section_under(section: type[Section], name: str) -> type[Section] | None:
    """The class of section that a section holds under a key, or None."""
    field = section.model_fields.get(name)
    return field and section_in(field.annotation)


def holds_by_name(section: type[Section], name: str) -> bool:
    """Whether a key holds tables under names that their author picks, as `layers` does."""
    field = section.model_fields.get(name)
    return field is not None and get_origin(field.annotation) is dict


def likely_class(section: type[Section], table: dict[str, Any]) -> type[Section]:
    """The subclass that a table's kind picks. The table need not be sound."""
    if not section.classes_by_kind:
        return section
    table = section.longhand(table)
    kind = section.classes_by_kind.get(str(table.get("kind")).strip().lower(), section)
    revisions = {str(number): each for number, each in revisions_of(kind).items()}
    return revisions.get(str(table.get("revision")), kind)


def tables(section: type[Section] = Recipe, key: Key = ()) -> Iterator[tuple[str, type[Section]]]:
    """Every table that a recipe can have, under the heading that the manual gives it."""
    for kind, first in (section.classes_by_kind or {"": section}).items():
        # A layer is named for its kind, and a map or a trait by its author.
        own_key = (*key, "NAME") if section in (Map, Trait) else key
        own_key = (*key, kind) if section is Layer else own_key
        heading = f"[{dotted(own_key)}]" if key else "the top of the file"
        heading = f"[{heading}]" if issubclass(section, Part) else heading
        for number, variant in revisions_of(first).items():
            picks = [f'kind = "{kind}"'] if kind and section is not Layer else []
            picks += [f"revision = {number}"] if number > 1 else []
            yield (f"{heading} with {' and '.join(picks)}" if picks else heading), variant
            for name in variant.model_fields:
                member = section_under(variant, name)
                is_new = variant is first or member is not section_under(first, name)
                # A layer's medium has the keys of the style's, which are given once.
                if member and is_new and not (member is Medium and section is Layer):
                    yield from tables(member, (*own_key, name))
    for name in ("width", "color") if section is Layer else ():  # One of each form.
        yield from tables(Layer.mappable[name], (*key, "NAME", name))


def own_keys(section: type[Section]) -> dict[str, FieldInfo]:
    """A section's keys; or for a later revision, those that it adds or declares anew."""
    first = revisions_of(section)[1].model_fields if section is not revisions_of(section)[1] else {}
    fields = section.model_fields.items()
    return {
        name: each for name, each in fields if name not in first or repr(each) != repr(first[name])
    }


def file_keys() -> set[str]:
    """The keys, in any table, whose value may be a path."""
    return {
        name
        for _, section in tables()
        for name, field in section.model_fields.items()
        if IS_FILE in field.metadata
        or issubclass(section_in(field.annotation) or object, Attachment)
    }
