"""Systems, layers and filters that other installed packages offer by entry point."""

import functools
import importlib.metadata
from collections.abc import Callable
from typing import Any

from irongall.core.log import logger
from irongall.core.settings import canonical
from irongall.layers.layer import Layer
from irongall.registry.plugins import Role, add, is_taken, origin_of
from irongall.sims.system import System

_GROUPS: dict[str, tuple[Role, Any]] = {
    "irongall.systems": ("system", System),
    "irongall.layers": ("layer", Layer),
    "irongall.filters": ("filter", Callable),
}


@functools.cache
def load_installed() -> None:
    """Register what installed packages offer. One that is broken is reported and passed over."""
    offered = importlib.metadata.entry_points()
    for group, (role, family) in _GROUPS.items():
        for entry in sorted(offered.select(group=group), key=lambda each: each.value):
            try:
                name, found = canonical(entry.name), entry.load()
                if is_taken(role, name):
                    raise ValueError("that name is taken")
                is_class = isinstance(found, type)
                if not (issubclass(found, family) if is_class else isinstance(found, family)):
                    raise TypeError(f"it is not a subclass of {family.__name__}")
                add(role, name, found, origin_of(found)._replace(is_installed=True))
            except Exception as error:
                logger.warning("The plugin %s is passed over: %s", entry.value, error)
