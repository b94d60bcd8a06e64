"""How a system or a layer names a map."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from irongall.core.errors import Key
from irongall.core.settings import Section, ShortForm, canonical, setting

MapName = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(canonical)]


class MapUse(Section):
    """A table that reads a map, or for short the map's name."""

    short_form: ClassVar = ShortForm(str, "map")

    map: MapName = setting("", "Its name under `[maps]`; by default the first.")

    def named_maps(self) -> dict[Key, str]:
        return {("map",): self.map}
