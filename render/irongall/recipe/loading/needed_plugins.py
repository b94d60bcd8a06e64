"""The plugins that a recipe uses, and those that an output says it was made with."""

from collections.abc import Iterable, Mapping
from typing import Any

from irongall.core.errors import InputError
from irongall.core.log import logger
from irongall.recipe.tables.recipe import Recipe
from irongall.registry.installed import load_installed
from irongall.registry.plugins import PLUGINS, Plugin


def plugins_of(recipe: Recipe) -> list[Plugin]:
    """The registered systems, layers and filters that a recipe or any of its parts names."""
    named: list[tuple[Any, Any]] = []
    for _, each in recipe.with_all_parts():
        named.append(("system", each.sim.kind))
        for layer in each.style.layers.values():
            named += [("layer", layer.kind), ("filter", layer.own_filter)]
    return [PLUGINS[key] for key in dict.fromkeys(named) if key in PLUGINS]


def ask_for(recorded: Iterable[Mapping[str, str]], output: str) -> None:
    """Raise InputError unless an output's plugins are registered. Warn of any that has changed."""
    load_installed()
    changed: dict[str, None] = {}
    for each in recorded:
        role, name, file = (f"{each[key]!r:.100}".strip("'") for key in ("role", "name", "file"))
        found = PLUGINS.get((role, name))  # type: ignore[arg-type]
        if found is None:
            place = f"the plugin {file}" if file else "a notebook or a prompt"
            cure = f"--plugin {file}" if file else "--plugin FILE, or irongall.register"
            raise InputError(
                f"{output} was made with the {role} {name}, from {place} (SHA-256 "
                f"{each['sha256'][:12]!a}). If you trust that code, give it with {cure}."
            )
        if found.origin.sha256 != each["sha256"]:
            changed[found.origin.name or f"the {role} {name}"] = None
    for name in changed:
        logger.warning(
            "The code of %s has changed since %s was made, and may differ.", name, output
        )
