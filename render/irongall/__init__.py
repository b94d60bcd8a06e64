"""Films and prints of physical simulations, in ink on paper, from a seeded recipe.

The names in `__all__` are the public interface. Every submodule but `plugin` is private.
"""

import importlib
from typing import TYPE_CHECKING, Any

from irongall.core.errors import InputError, IrongallError, WorkError
from irongall.core.version import VERSION as __version__

if TYPE_CHECKING:
    # Relative, so that they stay out of the cache key of any kernel that imports this package.
    from .artwork import Artwork, check, load
    from .registry.plugins import register

__all__ = [
    "Artwork",
    "InputError",
    "IrongallError",
    "WorkError",
    "__version__",
    "check",
    "load",
    "register",
]
_HOMES = {
    "Artwork": "artwork",
    "check": "artwork",
    "load": "artwork",
    "register": "registry.plugins",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `irongall --help` does not wait for numba.
    if name in _HOMES:
        return getattr(importlib.import_module(f"irongall.{_HOMES[name]}"), name)
    if name == "plugin":
        return importlib.import_module("irongall.plugin")
    raise AttributeError(f"module 'irongall' has no attribute {name!r}")
