"""A recipe packed for another machine."""

import platform
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from irongall.core.attachment import Attachment
from irongall.core.errors import Key, WorkError
from irongall.core.settings import Section, sections_in
from irongall.jobs.execution.installation import installation
from irongall.recipe.loading.needed_plugins import plugins_of
from irongall.recipe.loading.resolve import resolve
from irongall.recipe.loading.sources import Source
from irongall.recipe.loading.stack import SourceStack
from irongall.recipe.tables.recipe import Recipe
from irongall.registry.packing import PackedPlugin


class PortableRecipe(NamedTuple):
    """A recipe as another machine needs it."""

    table: dict[str, Any]
    files: dict[str, bytes]  # its fonts and color profile, by hash
    installation: dict[str, str]
    plugins: list[PackedPlugin]

    @classmethod
    def of(cls, recipe: Recipe) -> "PortableRecipe":
        files = {
            each.sha256: each.path(key).read_bytes()
            for key, each in _all_attachments(recipe)
            if each.is_available
        }
        return cls(
            recipe.table(), files, installation(), [*map(PackedPlugin.of, plugins_of(recipe))]
        )

    def unpack(self, folder: Path) -> Recipe:
        unlike = [
            f"{name} {installation().get(name)} where this machine has {version}"
            for name, version in self.installation.items()
            if installation().get(name) != version
        ]
        if unlike:
            raise WorkError(
                f"The worker on {platform.node()} might draw differently, since it has "
                f"{', and '.join(unlike)}. Install the same versions on every machine."
            )
        for plugin in self.plugins:
            plugin.register()
        recipe = resolve(SourceStack(Source("the recipe", self.table)))
        for _, each in _all_attachments(recipe):
            if each.sha256 in self.files:
                each.restore(self.files[each.sha256], folder)
        return recipe


def _all_attachments(recipe: Recipe) -> Iterator[tuple[Key, Attachment]]:
    for key, each in recipe.with_all_parts():
        yield from _attachments(each, key)


def _attachments(section: Section, key: Key = ()) -> Iterator[tuple[Key, Attachment]]:
    for name, value in section:
        for inner in sections_in(value).values():
            if not isinstance(inner, Attachment):
                yield from _attachments(inner, (*key, name))
            elif inner.goes_to_workers:
                yield (*key, name), inner
