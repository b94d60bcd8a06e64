"""Writes docs/parameters.md from the declarations."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from irongall.core.settings import Section, hints, sections_in
from irongall.layers.layer import Layer
from irongall.recipe.loading.values import can_animate, describe_limits
from irongall.recipe.tables.declarations import own_keys, tables
from irongall.registry.installed import load_installed

PAGE = Path(__file__).parent.parent / "docs" / "parameters.md"

INTRODUCTION = """\
# Parameters

Every key of a recipe. One marked ~ can be [animated](recipes.md#seeded-and-animated-values).
`scripts/regenerate reference` writes this page from the declarations in the source. A later
revision is listed with only the keys that it changes, and a layer without those that all have.
"""


def page() -> str:
    load_installed()  # The slime is added as a plugin is.
    every = list(tables())
    first_layer = next(n for n, (_, section) in enumerate(every) if issubclass(section, Layer))
    every.insert(first_layer, ("[style.layers.NAME], for any layer", Layer))
    return INTRODUCTION + "".join(f"{line}\n" for table in every for line in _table(*table))


def _table(heading: str, section: type[Section]) -> Iterator[str]:
    fields = {name: field for name, field in own_keys(section).items() if field.description}
    if issubclass(section, Layer) and section is not Layer:
        fields = {name: each for name, each in fields.items() if name not in Layer.model_fields}
    if not fields:
        return
    yield f"\n## {heading}\n\n| Key | Default | Values | Meaning |\n|---|---|---|---|"
    for name, field in fields.items():
        is_plain = field.default not in (None, "", ()) and not sections_in(field.default)
        default = f"`{json.dumps(field.default)}`" if is_plain else ""
        mark = " ~" if can_animate(field) else ""
        yield f"| `{name}`{mark} | {default} | {_values(field)} | {field.description} |"


def _values(field: FieldInfo) -> str:
    if get_origin(field.annotation) is Literal:
        return ", ".join(map(str, get_args(field.annotation)))
    return "; ".join(filter(None, [describe_limits(field), hints(field).unit]))


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
    print(PAGE)
