"""Systems and layers that other installed packages offer by entry point."""

import functools
import importlib.metadata
import sys
from pathlib import Path
from typing import Any

from irongall.core.log import logger
from irongall.core.settings import canonical
from irongall.layers import LAYERS
from irongall.layers.layer import Layer
from irongall.sims import SYSTEMS
from irongall.sims.system import System

_GROUPS: dict[str, tuple[type, dict[str, Any]]] = {
    "irongall.systems": (System, SYSTEMS),
    "irongall.layers": (Layer, LAYERS),
}


@functools.cache
def load_plugins() -> None:
    """Register the systems and layers that installed packages offer.

    One that is broken is reported and passed over. None can replace an older built-in one.
    """
    offered = importlib.metadata.entry_points()
    for group, (family, known) in _GROUPS.items():
        for entry in sorted(offered.select(group=group), key=lambda each: each.value):
            try:
                name, found = canonical(entry.name), entry.load()
                if name in known and not (group == "irongall.layers" and _gives_way(name)):
                    raise ValueError("that name is taken")
                if not (isinstance(found, type) and issubclass(found, family)):
                    raise TypeError(f"it is not a subclass of {family.__name__}")
                known[name] = found
            except Exception as error:
                logger.warning("The plugin %s is passed over: %s", entry.value, error)


def _gives_way(layer: str) -> bool:
    """Whether a built-in layer is newer than plugins that may have its name, which keep working."""
    return layer in ("map", "text") and LAYERS[layer].__module__.startswith("irongall.")


def plugin_files() -> list[Path]:
    """The modules in which plugins are written."""
    load_plugins()
    found = (
        each
        for _, known in _GROUPS.values()
        for first in known.values()
        for each in first.revisions.values()
    )
    modules = {each.__module__ for each in found if not each.__module__.startswith("irongall.")}
    files = (getattr(sys.modules.get(name), "__file__", None) for name in sorted(modules))
    return [Path(file) for file in files if file and Path(file).is_file()]
