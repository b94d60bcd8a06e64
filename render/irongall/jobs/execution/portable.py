"""A recipe packed for another machine."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from irongall.core.attachment import Attachment
from irongall.core.errors import Key, WorkError
from irongall.core.settings import Section, sections_in
from irongall.jobs.execution.installation import installation
from irongall.recipe.loading.merge import SourceStack
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import Source
from irongall.recipe.tables.recipe import Recipe


class PortableRecipe(NamedTuple):
    """A recipe as another machine needs it."""

    table: dict[str, Any]
    files: dict[str, bytes]  # its fonts and color profile, by hash
    installation: str

    @classmethod
    def of(cls, recipe: Recipe) -> "PortableRecipe":
        files = {
            each.sha256: each.path(key).read_bytes()
            for key, each in _attachments(recipe)
            if each.is_at_hand
        }
        return cls(recipe.table(), files, installation())

    def unpack(self, folder: Path) -> Recipe:
        if self.installation != installation():
            raise WorkError(
                "A worker has another version of irongall or of its libraries, and might draw "
                "differently. Install the same on every machine."
            )
        recipe = resolve(SourceStack(Source("the recipe", self.table)))
        for _, each in _attachments(recipe):
            if each.sha256 in self.files:
                each.restore(self.files[each.sha256], folder)
        return recipe


def _attachments(section: Section, key: Key = ()) -> Iterator[tuple[Key, Attachment]]:
    for name, value in section:
        for inner in sections_in(value).values():
            if not isinstance(inner, Attachment):
                yield from _attachments(inner, (*key, name))
            elif inner.goes_to_workers:
                yield (*key, name), inner
