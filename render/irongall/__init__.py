"""Films and prints of physical simulations, in ink on paper, from a seeded recipe.

The names in `__all__` are the public interface. Every submodule is private.
"""

from typing import TYPE_CHECKING, Any

from irongall.core.errors import InputError, IrongallError, WorkError
from irongall.core.version import VERSION as __version__

if TYPE_CHECKING:
    from irongall.artwork import Artwork, load

__all__ = ["Artwork", "InputError", "IrongallError", "WorkError", "__version__", "load"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `irongall --help` does not wait for numba.
    if name in ("Artwork", "load"):
        from irongall import artwork

        return getattr(artwork, name)
    raise AttributeError(f"module 'irongall' has no attribute {name!r}")
